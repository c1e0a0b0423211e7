"""A node with one parameter of each shape, which reports them as its health."""

import gc

from pydantic import Field
from rclpy.signals import SignalHandlerGuardCondition

from lab_common.health import Health, Level
from lab_common.node import LabNode
from lab_common.settings import Settings
from lab_common.startup import run


class Group(Settings):
    pose: tuple[float, float] = Field((0.0, 0.0), description="Metres.")


class Parameters(Settings):
    rate: float = Field(1.0, gt=0, description="Hertz.")
    group: Group = Group()


class Probe(LabNode):
    def __init__(self):
        super().__init__("probe")
        self.settings = self.declare_settings(Parameters)
        self.create_timer(0.02, lambda: None)  # an executor that ends in mid-spin is in a reference cycle

    def health(self):
        return [Health("part", Level.OK, f"{self.settings.rate} at {self.settings.group.pose}")]

    def close(self):
        print(f"closed while ROS was up: {self.context.ok()}")


if __name__ == "__main__":
    gc.disable()
    run("__main__:Probe")
    # Python finalises garbage in no fixed order. This is the worst one for an executor that is still open.
    for guard in gc.get_objects():
        if isinstance(guard, SignalHandlerGuardCondition):
            guard.__del__()
    gc.collect()

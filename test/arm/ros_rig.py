"""A physical world on real topics, in front of the fake controller."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from cospal_agent.robot.ros.arm_world import physical_world
from cospal_agent.robot.settings import PhysicalSettings
from lab_common.health import Level
from test.arm.fake_controller import PARAMETERS, FakeController
from test.arm.fake_table import BOARD

ACROSS = (2, 0, 1, 0, 7, 1)


class Rig:
    """The world acts in a thread, as in the node, while the test's thread runs the fake controller."""

    def __init__(self, ros, pool, fake, world):
        self.ros, self.pool, self.fake, self.world = ros, pool, fake, world
        ros.wait(lambda: all(part.level == Level.OK for part in world.health()), "the topics")

    def finish(self, future):
        self.ros.wait(future.done, "the world")
        return future.result()

    def run(self, action, *arguments):
        return self.finish(self.pool.submit(action, *arguments))

    def carry(self):
        """Begin a long move, and stall the arm early in the carrying."""
        self.run(self.world.start)
        future = self.pool.submit(self.world.attempt, ACROSS)
        self.ros.wait(lambda: (self.fake.table.held and self.fake.table.hand[1] > 0.02) or future.done())
        self.fake.blocked = True
        return future

    def assert_holds(self):
        """The last command is to stay where the arm was stalled, with the piece in hand."""
        self.ros.wait(lambda: len(self.fake.received[-1].points) == 1, "a command to hold")
        self.fake.blocked = False
        self.ros.wait(lambda: not self.fake.steps)
        assert self.fake.table.hand[1] < 0.3
        assert self.fake.table.held
        assert not self.fake.table.crashes


def with_changes(**changes):
    return PhysicalSettings(
        **{group: values | changes.get(group, {}) for group, values in PARAMETERS.items()}
    )


@contextmanager
def running(ros, fake=None, **changes):
    fake, world = fake or FakeController(ros.node), physical_world(ros.node, with_changes(**changes), BOARD)
    with closing(world), ThreadPoolExecutor(1) as pool:
        try:
            yield Rig(ros, pool, fake, world)
        finally:
            world.halt()

"""A group of joints under a controller: the arm's, or the gripper's."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from cospal_agent.robot.arm import POLL, Check
from cospal_agent.robot.trajectory import Trajectory

FROZEN = (
    "its joint states repeat the very same values under new stamps. The driver may have died behind "
    "joint_state_publisher, or the controller is inactive, as when a pendant's program has stopped"
)


class JointReading(NamedTuple):
    time: float  # by the controller's clock, which in a simulator is not the wall's
    positions: np.ndarray


class CommandOutcome(NamedTuple):
    """What a controller has said of its last command."""

    is_running: bool = False
    failure: str = ""


class JointController(Protocol):
    """Another thread may call `read`; the acting thread calls the rest."""

    def read(self, joints: Sequence[str]) -> JointReading:
        """The newest state. HardwareFault if it is missing or stale, or if nothing listens for commands."""

    def send(self, trajectory: Trajectory) -> None:
        """Replace whatever is running, starting now."""

    def outcome(self) -> CommandOutcome:
        """A topic reports nothing, so its commands never run or fail. HardwareFault if one was rejected."""

    def stop(self, hold: Trajectory) -> None:
        """End the last command: by cancelling it where that can be done, and otherwise with `hold`."""

    def close(self) -> None: ...


def readings(controller: JointController, trajectory: Trajectory, check: Check) -> Iterator[JointReading]:
    """Send the trajectory, and give each new reading, with its time counted from then, for ever."""
    started = newest = controller.read(trajectory.joints).time
    controller.send(trajectory)
    while True:
        time.sleep(POLL)
        reading = controller.read(trajectory.joints)
        if reading.time != newest:
            newest = reading.time
            yield JointReading(
                abs(newest - started), reading.positions
            )  # a simulator's clock may be set back
        check()

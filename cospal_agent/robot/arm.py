"""What the physical world asks of an arm, whether it has six joints or three slides."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from lab_common.health import Health

POLL = 0.006  # seconds between looks at the joints and the pieces, while waiting for them

# Raises Interrupted when the arm must stop: someone halted it, or perception went stale.
Check = Callable[[], None]


class Pose(NamedTuple):
    """The point between the fingertips of a gripper that points down, in metres and radians, z up.

    At a yaw of 0 the fingers close along y. An arm with no wrist ignores yaw, and reports 0.
    """

    x: float
    y: float
    z: float
    yaw: float = 0.0


class Arm(Protocol):
    """Poses are in the arm's own frame. One thread acts; another may call `health`.

    A method that waits calls `check` before it moves anything, and then at least five times a second. If
    `check` raises, the arm stops, keeps its grip, and lets the exception pass. A failure of its own is a
    HardwareFault, raised after the same stop.
    """

    def start(self, check: Check) -> None:
        """Get ready, after a fault too: connect, home. The arm has not moved before the first call."""

    def pose(self) -> Pose:
        """Where the gripper is now."""

    def move(self, target: Pose, speed: float, check: Check) -> None:
        """Go in a straight line, at no more than `speed` m/s, and return once there."""

    def grip(self, closed: bool, check: Check) -> None:
        """Close or open the fingers, and return once they have stopped."""

    def health(self) -> Health:
        """The state of the arm, under the name `arm`. It does not wait."""

    def close(self) -> None:
        """Let go of the hardware. The acting thread has ended."""

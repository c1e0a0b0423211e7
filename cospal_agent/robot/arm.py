"""What the physical world asks of an arm, whether it has six joints or three slides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, runtime_checkable

from cospal_agent.world import HardwareFault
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

    def on_the_way(self) -> str:
        return f"on the way to x = {self.x:.3f} m, y = {self.y:.3f} m, z = {self.z:.3f} m"


class Refused(HardwareFault):
    """A move was not begun: it is out of reach, or the arm would hit something."""


class Obstacle(NamedTuple):
    """An upright box or cylinder in the arm's frame."""

    name: str  # as a message would have it: "the table"
    centre: Pose
    size: tuple[float, ...]  # along x, y and z
    is_round: bool = False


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


class Preview(Protocol):
    """An arm as it would stand after moves that have not been made."""

    @property
    def pose(self) -> Pose: ...

    def after(self, target: Pose, obstacles: Sequence[Obstacle]) -> "Preview":
        """The arm after one more move. Refused if the real one would refuse it."""


@runtime_checkable
class CheckedArm(Arm, Protocol):
    """An arm that can tell beforehand what it will refuse, and what its gripper holds."""

    has_wrist: bool

    def holds(self) -> bool:
        """Whether the fingers have closed on something, as far as they can tell."""

    def avoid(self, obstacles: Sequence[Obstacle]) -> None:
        """From now on, `move` raises Refused rather than let a link touch one of these."""

    def preview(self) -> Preview:
        """The arm as it stands now."""


@runtime_checkable
class Homes(Protocol):
    """An arm that makes one move of its own. It calls `before_homing` first, which may wait or raise."""

    before_homing: Callable[[Check], None]


@dataclass(frozen=True)
class PointPreview:
    """The preview of an arm whose links are not known. `check_reach` raises Refused for a pose too far."""

    pose: Pose
    check_reach: Callable[[Pose], None] = lambda _: None

    def after(self, target: Pose, obstacles: Sequence[Obstacle]) -> "PointPreview":
        self.check_reach(target)
        return replace(self, pose=target)

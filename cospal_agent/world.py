"""All that the agent may know of a world, and how a physical one says that it has no answer."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from cospal_agent.games.sorter.board import Board
    from lab_common.health import Health

Cell = tuple[int, int, int]  # x, y, z, counted from 0; z = 0 is the board with its holes
Move = tuple[int, ...]  # x1, y1, z1, x2, y2, z2: grasp at the first cell, release at the second
Fact = tuple[str, tuple]  # ("position", ("e3", 0, 2, 1))


class Scene(Protocol):
    """What can be seen at one moment. Every World is one, and so is a Board."""

    @property
    def shape(self) -> tuple[int, int, int]: ...

    def facts(self) -> Iterable[Fact]: ...


class World(Scene, Protocol):
    """A scene to act on. Any method may raise Interrupted."""

    def attempt(self, move: Move) -> bool:
        """Try the move and say whether it was legal. The board may change either way."""

    def reshuffle(self) -> None:
        """Rearrange the board. Costly on a real table: at most once in ten attempts."""


class Sorter(World, Protocol):
    """A world as `solve` and the node use it. One thread acts; another may call `halt` and `health`."""

    @property
    def board(self) -> "Board":
        """The board as it is seen now. It does not wait, and raises Interrupted if nothing is seen."""

    def start(self) -> None:
        """Allow movement, after a halt or a fault too. Called by the acting thread; it may take time."""

    def halt(self) -> None:
        """Stop moving and return at once. Whatever moves, now or before the next `start`, raises Halted."""

    def health(self) -> Iterable["Health"]:
        """The state of the arm and of perception."""

    def close(self) -> None:
        """Halt, and let go of the hardware."""


class Interrupted(Exception):
    """An attempt has no outcome, so there is nothing to learn from it. The message is for the operator."""


class Halted(Interrupted):
    """Someone asked the arm to stop."""


class HardwareFault(Interrupted):
    """The arm or its perception failed: an alarm, a missed deadline, a stale reading, a pulled plug."""


class NeedsOperator(Interrupted):
    """A person must act, say by putting a piece back, and then call `start`."""


class BoardReset(Interrupted):
    """A simulator lost a piece and has put the board back by itself. Work can carry on."""

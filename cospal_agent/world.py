"""All that the agent may know of a world, and how a physical one says that it has no answer."""

from collections.abc import Iterable
from typing import Protocol, runtime_checkable

from cospal_agent.games.sorter.board import Board, Cell, Fact, Move
from lab_common.health import Health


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


class Table(World, Protocol):
    """A board with pieces and something to move them, on which the sorter and other games are played.

    A move is legal if its piece comes to rest where it was sent. One thread acts; another may call `halt`
    and `health`.
    """

    @property
    def can_turn(self) -> bool: ...

    def symmetry(self, kind: str) -> int:
        """How often a piece of this kind looks the same in a full turn. The board is simplified by it."""

    def turn(self, cell: Cell, orientation: int) -> bool:
        """Lift the piece and set it down turned. Legal if it is then so in the same cell, and was not.

        It is never asked of a piece that touches a hole, which could jam or fall in.
        """

    @property
    def board(self) -> Board:
        """The board as it is seen now. It does not wait, and raises Interrupted if nothing is seen."""

    def start(self) -> None:
        """Allow movement, after a halt or a fault too. Called by the acting thread; it may take time."""

    def halt(self) -> None:
        """Stop moving and return at once. Whatever moves, now or before the next `start`, raises Halted."""

    def health(self) -> Iterable[Health]:
        """The state of the arm and of perception."""

    def close(self) -> None:
        """Halt, and let go of the hardware."""


@runtime_checkable
class Rehearses(Protocol):
    def rehearse(self) -> None:
        """Go over the board without touching it, and halt again. It needs no `start`."""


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

"""What the games for the table share: they are played with pieces on a Board, in the grid or by an arm."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence

from cospal_agent.games.sorter.board import Board, Fact
from cospal_agent.world import Interrupted, NeedsOperator, Table

BOARD_CHANGED = "the board changed while a move was being chosen: keep clear, and start it again"


class TableGame(ABC):
    """A Game whose objects and facts are read off the board."""

    name: str
    actions: Mapping[str, tuple[str, ...]]
    predicates: Mapping[str, tuple[str, ...]]

    def __init__(self, table: Table) -> None:
        self.table = table
        self.seen: Board | None = None  # the board whose facts were last shown
        self.tried_on: Board | None = None  # the board before the last attempt

    @abstractmethod
    def objects_of(self, board: Board) -> Mapping[str, Sequence[Hashable]]: ...

    @abstractmethod
    def facts_of(self, board: Board) -> tuple[Fact, ...]: ...

    @abstractmethod
    def piece(self, board: Board, action: tuple) -> str | None:
        """The name of the piece that the action takes hold of."""

    @abstractmethod
    def _perform(self, board: Board, action: tuple) -> bool: ...

    def objects(self) -> Mapping[str, Sequence[Hashable]]:
        try:
            return self.objects_of(self.table.board)
        except Interrupted:  # not seen at a glance; `facts` looks harder
            self.facts()
            return self.objects_of(self.table.board)

    def facts(self) -> tuple[Fact, ...]:
        at_rest = tuple(self.table.facts())  # a real table waits here until nothing moves
        self.seen = self.table.board
        if self.seen.facts() != at_rest:
            raise NeedsOperator(BOARD_CHANGED)
        return self.facts_of(self.seen)

    def attempt(self, action: tuple) -> bool:
        self.tried_on = self.table.board
        shown, self.seen = self.seen, None
        if shown not in (None, self.tried_on):  # the outcome would be blamed on another board
            raise NeedsOperator(BOARD_CHANGED)
        return self._perform(self.tried_on, action)

    def reshuffle(self) -> None:
        self.seen = None
        self.table.reshuffle()

"""The paper's simulated table."""

from collections.abc import Iterable
from random import Random

from cospal_agent.games.sorter.board import (
    PAPER_SHAPE,
    Board,
    Cell,
    Fact,
    Move,
    Symmetry,
    distinct_orientations,
    usual_symmetry,
)
from cospal_agent.games.sorter.random_boards import random_board, shuffled
from cospal_agent.games.sorter.rules import SORTERS, Rules, only, paper_rules
from lab_common.health import Health

__all__ = ["SORTERS", "GridWorld", "only", "paper_rules"]


class GridWorld:
    """A Table without physics. Only a legal action changes the board, and none does if it is `fixed`.

    Without a `board`, it deals random ones of `shape`. With one, `reshuffle` rearranges that board's pieces.
    `noise` is the share of outcomes that are reported wrongly.
    """

    can_turn = True

    def __init__(
        self,
        board: Board | None = None,
        *,
        shape: tuple[int, int, int] = PAPER_SHAPE,
        seed: int = 0,
        fixed: bool = False,
        rules: Rules = paper_rules,
        noise: float = 0.0,
        symmetry: Symmetry = usual_symmetry,
    ) -> None:
        self.symmetry = symmetry
        self._boards, self._flips = Random(f"boards {seed}"), Random(f"flips {seed}")
        self._keeps_pieces = board is not None
        self._fixed, self._rules, self._noise = fixed, rules, noise
        self._legal: tuple[Board, frozenset[Move]] | None = None
        self.board = board or random_board(self._boards, shape, symmetry=symmetry)

    @property
    def board(self) -> Board:
        return self._board

    @board.setter
    def board(self, board: Board) -> None:
        self._board = self._given = board.simplified(self.symmetry)

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.board.shape

    def facts(self) -> tuple[Fact, ...]:
        return self.board.facts()

    def attempt(self, move: Move) -> bool:
        legal = tuple(move) in self.legal_moves()
        if legal and not self._fixed:
            self._board = self.board.moved(tuple(map(int, move)))
        return self._reported(legal)

    def turn(self, cell: Cell, orientation: int) -> bool:
        legal = (*cell, orientation) in self.legal_turns()
        if legal and not self._fixed:
            self._board = self.board.turned(cell, int(orientation))
        return self._reported(legal)

    def reshuffle(self) -> None:
        if self._keeps_pieces:
            self.board = shuffled(self._boards, self._given)
        else:
            self.board = random_board(self._boards, self.shape, symmetry=self.symmetry)

    def legal_moves(self) -> frozenset[Move]:
        """The truth about the present board, for scoring only."""
        if self._legal is None or self._legal[0] is not self.board:
            self._legal = self.board, frozenset(self._rules(self.board))
        return self._legal[1]

    def legal_turns(self) -> set[tuple[int, ...]]:
        """Likewise, as a cell and an orientation each."""
        return {
            (*piece.cell, orientation)
            for piece in self.board.tops.values()
            for orientation in range(distinct_orientations(self.symmetry(piece.kind)))
            if orientation != piece.orientation and not self.board.touches_hole(piece)
        }

    def _reported(self, legal: bool) -> bool:
        return legal != (self._flips.random() < self._noise)

    # A simulated attempt takes no time and needs no hardware.

    def start(self) -> None: ...

    def halt(self) -> None: ...

    def close(self) -> None: ...

    def health(self) -> Iterable[Health]:
        return ()

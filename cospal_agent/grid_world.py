"""The paper's simulated shape sorter. Its rules are here, and nothing that learns may import them."""

from collections.abc import Callable, Iterable, Iterator
from random import Random

from cospal_agent.games.sorter.board import PAPER_SHAPE, Board, Column, Piece, ends, fits
from cospal_agent.games.sorter.random_boards import random_board, shuffled
from cospal_agent.world import Fact, Move
from lab_common.health import Health

Rules = Callable[[Board], Iterable[Move]]  # all the legal moves of a board


def paper_rules(board: Board) -> Iterator[Move]:
    """Section 1.2: an unencumbered piece goes somewhere else (utility), and stays there (stability)."""
    columns = board.columns()
    for source, piece in board.tops.items():
        for column in columns:
            # Within its own column a piece can only fall back to where it was.
            if column != source and (z := _resting_level(board, piece, column)) < board.shape[2]:
                yield (*piece.cell, *column, z)


def only(allowed: Callable[[Board, Move], bool], rules: Rules = paper_rules) -> Rules:
    """Another sorter: `rules`, less the moves that `allowed` refuses."""
    return lambda board: (move for move in rules(board) if allowed(board, move))


def _resting_level(board: Board, piece: Piece, column: Column) -> int:
    if column not in board.tops and fits(piece, board.hole_at.get(column)):
        return 0
    return board.height(column) + 1


def _on_no_piece(board: Board, move: Move) -> bool:
    return ends(move)[1][:2] not in board.tops


def _in_own_row(_board: Board, move: Move) -> bool:
    source, target = ends(move)
    return source[0] == target[0]


SORTERS: dict[str, Rules] = {
    "paper": paper_rules,
    "no-stacking": only(_on_no_piece),
    "same-row": only(_in_own_row),
}


class GridWorld:
    """A Sorter without physics. Only a legal move changes the board, and none does if it is `fixed`.

    Without a `board`, it deals random ones of `shape`. With one, `reshuffle` rearranges that board's pieces.
    `noise` is the share of outcomes that are reported wrongly.
    """

    def __init__(
        self,
        board: Board | None = None,
        *,
        shape: tuple[int, int, int] = PAPER_SHAPE,
        seed: int = 0,
        fixed: bool = False,
        rules: Rules = paper_rules,
        noise: float = 0.0,
    ) -> None:
        self._boards, self._flips = Random(f"boards {seed}"), Random(f"flips {seed}")
        self._keeps_pieces = board is not None
        self._fixed, self._rules, self._noise = fixed, rules, noise
        self._legal: tuple[Board, frozenset[Move]] | None = None
        self.board = board or random_board(self._boards, shape)

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.board.shape

    def facts(self) -> tuple[Fact, ...]:
        return self.board.facts()

    def attempt(self, move: Move) -> bool:
        legal = tuple(move) in self.legal_moves()
        if legal and not self._fixed:
            self.board = self.board.moved(tuple(map(int, move)))
        return legal != (self._flips.random() < self._noise)

    def reshuffle(self) -> None:
        if self._keeps_pieces:
            self.board = shuffled(self._boards, self.board)
        else:
            self.board = random_board(self._boards, self.shape)

    def legal_moves(self) -> frozenset[Move]:
        """The truth about the present board, for scoring only."""
        if self._legal is None or self._legal[0] is not self.board:
            self._legal = self.board, frozenset(self._rules(self.board))
        return self._legal[1]

    # A simulated attempt takes no time and needs no hardware.

    def start(self) -> None: ...

    def halt(self) -> None: ...

    def close(self) -> None: ...

    def health(self) -> Iterable[Health]:
        return ()

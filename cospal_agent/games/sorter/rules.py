"""The true rules of the simulated sorters. Nothing that learns may import them."""

from collections.abc import Callable, Iterable, Iterator

from cospal_agent.games.sorter.board import Board, Column, Move, Piece, ends, fits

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

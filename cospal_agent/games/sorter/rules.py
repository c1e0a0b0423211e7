"""The true rules of the simulated sorters. Nothing that learns may import them."""

from collections.abc import Callable, Iterable, Iterator

from cospal_agent.games.sorter.board import Board, Move, ends, fits

Rules = Callable[[Board], Iterable[Move]]  # all the legal moves of a board


def paper_rules(board: Board) -> Iterator[Move]:
    """Section 1.2: an unencumbered piece goes somewhere else (utility), and stays there (stability)."""
    levels = {column: board.height(column) + 1 for column in board.columns() if not board.is_full(column)}
    open_holes = [hole for hole in board.holes if hole.cell not in board.tops]
    for source, piece in board.tops.items():
        resting = levels | {hole.cell: 0 for hole in open_holes if fits(piece, hole)}
        resting.pop(source, None)  # within its own column a piece can only fall back to where it was
        yield from [(*piece.cell, *column, z) for column, z in resting.items()]


def only(allowed: Callable[[Board, Move], bool], rules: Rules = paper_rules) -> Rules:
    """Another sorter: `rules`, less the moves that `allowed` refuses."""
    return lambda board: (move for move in rules(board) if allowed(board, move))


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

"""A best-first search for moves that bring pieces to their holes, among those that a theory allows."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import count

from cospal_agent.games.sorter.board import Board, Column, Piece, ends
from cospal_agent.solving.goals import LegalMoves, pieces_above
from cospal_agent.world import Cell, Move

PATIENCE = 300  # boards examined without getting nearer to the goal, before the best so far has to do

# What remains to be done is weighed so that inserting comes before clearing, and that before approaching.
OUTSIDE, IN_THE_WAY, STEP_AWAY = 10_000, 100, 1


def plan(board: Board, goals: Mapping[str, Column], legal_moves: LegalMoves) -> list[Move]:
    """Moves that put as many pieces into holes as the search can; none if it cannot add one."""
    order = count(0, -1)  # among equals the newest first, which keeps the search on one track
    queue: list[tuple[int, int, Board, tuple[Move, ...]]] = []
    seen = {board}
    path: tuple[Move, ...] = ()
    best, most = path, _inserted(board)
    least_work, patience = _work(board, goals), PATIENCE
    while (work := _work(board, goals)) and patience:
        if work < least_work:
            least_work, patience = work, PATIENCE
        patience -= 1
        for change, move in _ranked(board, goals, legal_moves):
            heapq.heappush(queue, (work + change, next(order), board, (*path, move)))
        while board in seen:
            if not queue:
                return list(best)
            _, _, parent, path = heapq.heappop(queue)
            board = parent.moved(path[-1])
        seen.add(board)
        if _inserted(board) > most:
            best, most = path, _inserted(board)
    return list(best)


def _inserted(board: Board) -> int:
    return sum(piece.cell[2] == 0 for piece in board.pieces)


def _waiting(board: Board, goals: Mapping[str, Column]) -> list[Piece]:
    return [piece for piece in board.pieces if piece.name in goals and piece.cell != (*goals[piece.name], 0)]


def _work(board: Board, goals: Mapping[str, Column]) -> int:
    """An estimate of what remains to be done; 0 when every piece with a goal is there."""
    stacked = Counter(piece.cell[:2] for piece in board.pieces)
    return sum(
        _errand(piece.cell, goals[piece.name])
        + IN_THE_WAY * (pieces_above(board, piece) + stacked[goals[piece.name]])
        for piece in _waiting(board, goals)
    )


def _errand(cell: Cell, hole: Column) -> int:
    if cell == (*hole, 0):
        return 0
    return OUTSIDE + STEP_AWAY * (abs(cell[0] - hole[0]) + abs(cell[1] - hole[1]))


def _ranked(board: Board, goals: Mapping[str, Column], legal_moves: LegalMoves) -> Iterator[tuple[int, Move]]:
    """Each legal move with the change in `_work` that it should bring, found without making the move."""
    waiting = _waiting(board, goals)
    wanted = Counter(piece.cell[:2] for piece in waiting) + Counter(goals[piece.name] for piece in waiting)
    for move in sorted(legal_moves(board), reverse=True):
        source, target = ends(move)
        if not _imaginable(board, source, target):
            continue
        piece = board.piece_at[source]
        hole = goals.get(piece.name)
        is_waiting = hole is not None and source != (*hole, 0)
        hindered = wanted[target[:2]] - wanted[source[:2]] + is_waiting  # it is not in its own way
        change = IN_THE_WAY * hindered
        if hole:
            change += _errand(target, hole) - _errand(source, hole)
        if is_waiting and hindered < 0:
            change += IN_THE_WAY // 2  # clear other pieces first: this one may then go straight to its hole
        yield change, move


def _imaginable(board: Board, source: Cell, target: Cell) -> bool:
    """Whether a board can show the result. A young theory may allow moving a tile, or into a piece."""
    is_place = board.contains(target) and (target[2] > 0 or target[:2] in board.hole_at)
    return source in board.piece_at and target not in board.piece_at and is_place

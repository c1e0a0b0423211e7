"""How much is left to do on a board. It only orders the search: the theory says what is possible."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cospal_agent.games.sorter.assignment import pieces_above
from cospal_agent.games.sorter.board import Board, Cell, Column, Piece, ends

# Inserting comes before turning, that before clearing, and that before approaching.
OUTSIDE, TURNED, IN_THE_WAY, STEP_AWAY = 100_000, 5_000, 100, 1


class Target(NamedTuple):
    hole: Column
    orientation: int  # with which the piece goes in


def advice(board: Board, targets: Mapping[str, Target], actions: Sequence[tuple]) -> list[tuple[float, bool]]:
    """The work that each action should leave, found without making it."""
    waiting = [p for p in board.pieces if p.name in targets and p.cell != (*targets[p.name].hole, 0)]
    stacked = Counter(piece.cell[:2] for piece in board.pieces)
    wanted = Counter(piece.cell[:2] for piece in waiting) + Counter(targets[p.name].hole for p in waiting)
    work = sum(
        _errand(piece.cell, piece.orientation, targets[piece.name])
        + IN_THE_WAY * (pieces_above(board, piece) + stacked[targets[piece.name].hole])
        for piece in waiting
    )

    def change(action: tuple) -> float:
        piece: Piece | None = board.piece_at.get(action[1:4])
        if piece is None:  # a young theory may allow moving a tile
            return OUTSIDE
        target = targets.get(piece.name)
        before = _errand(piece.cell, piece.orientation, target)
        if action[0] == "turn":
            return _errand(piece.cell, action[4], target) - before or IN_THE_WAY
        source, goal = ends(action[1:])
        if goal in board.piece_at or not (goal[2] or goal[:2] in board.hole_at):
            return OUTSIDE
        hindered = wanted[goal[:2]] - wanted[source[:2]] + bool(before)  # it is not in its own way
        # Clear other pieces first: this one may then go straight to its hole.
        later = IN_THE_WAY // 2 if before and hindered < 0 else 0
        return IN_THE_WAY * hindered + later + _errand(goal, piece.orientation, target) - before

    return [(work + change(action), False) for action in actions]


def _errand(cell: Cell, orientation: int, target: Target | None) -> int:
    if target is None or cell == (*target.hole, 0):
        return 0
    distance = abs(cell[0] - target.hole[0]) + abs(cell[1] - target.hole[1])
    return OUTSIDE + TURNED * (orientation != target.orientation) + STEP_AWAY * distance

"""Taking a stack apart to see what is under or behind it, and building it again."""

from collections.abc import Callable
from dataclasses import replace

from cospal_agent.games.sorter.board import Board, Column, Piece
from cospal_agent.robot.handling import Handler
from cospal_agent.robot.perception import Buried, Perception, Pieces, Unseen

PATIENCE = 3  # times that each piece may be moved aside; more, and the arm is going round in circles


def uncover(board: Board, handler: Handler, perception: Perception, at_rest: Callable[[], Pieces]) -> Pieces:
    """All the pieces. Whatever had to be moved in order to see them is back where it was."""
    parked: list[tuple[Piece, Column]] = []  # each piece in its spare cell, and where it belongs
    moved = 0

    def carry(piece: Piece, column: Column) -> None:
        handler.plan_around(perception.glance())
        handler.carry(replace(board, pieces=(piece,)), piece.cell, column)

    while True:
        try:
            pieces = at_rest()
        except Buried as buried:
            if (moved := moved + 1) > PATIENCE * len(perception.glance()):
                raise Unseen(f"{buried.cover.name} keeps hiding a piece: take the stack apart") from None
            carry(buried.cover, buried.spare)
            parked.append((replace(buried.cover, cell=(*buried.spare, 1)), buried.cover.cell[:2]))
        else:
            if not parked:
                return pieces
            carry(*parked.pop())

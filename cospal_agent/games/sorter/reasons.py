"""Why a piece was left out. This is for people, and has no part in planning."""

from collections.abc import Container
from typing import NamedTuple

from cospal_agent.games.sorter.board import Board, Cell, Column, Piece, fits


class Reason(NamedTuple):
    text: str
    no_room: bool  # the board has no hole to spare for it, so the solver is not to blame


def why_left(
    board: Board, piece: Piece, allowed: Container[Column], failed: Container[tuple[str, Cell]], turning: bool
) -> Reason:
    """`allowed` holds the holes that the theory lets it into; `failed`, the pieces' failed targets."""
    # A person would also ask about a hole that looks right, whatever the theory says.
    holes = [
        h for h in board.holes if h.cell in allowed or fits(piece, h) or (turning and h.kind == piece.kind)
    ]
    for hole in holes:
        if (piece.name, (*hole.cell, 0)) in failed and (*hole.cell, 0) not in board.piece_at:
            return Reason(f"putting it into {hole} failed", no_room=False)
    for hole in holes:
        if (*hole.cell, 0) not in board.piece_at:
            if hole.cell in allowed:
                return Reason(f"no way was found to bring it to {hole}", no_room=False)
            return Reason(f"the rules learned so far do not let it into {hole}", no_room=False)
    if holes:
        owners = ", ".join(board.piece_at[*hole.cell, 0].name for hole in holes)
        return Reason(f"each hole for it is taken, by {owners}", no_room=True)
    if turns := sorted({hole.orientation for hole in board.holes if hole.kind == piece.kind}):
        needed = f"a {piece.kind} hole here needs {' or '.join(map(str, turns))}"
        return Reason(f"it has orientation {piece.orientation}, and {needed}", no_room=True)
    return Reason(f"the board has no {piece.kind} hole", no_room=True)

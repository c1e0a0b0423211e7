"""Which piece should go into which hole, according to a learned theory."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from cospal_agent.games.sorter.board import Board, Cell, Column, Move, Piece, ends

LegalMoves = Callable[[Board], Iterable[Move]]


def reachable_holes(board: Board, piece: Piece, legal_moves: LegalMoves, detours: bool) -> set[Column]:
    """The holes that the piece could enter if it were alone: in one move, or with `detours` in several."""
    start = (*piece.cell[:2], min(piece.cell[2], 1))
    reached: set[Cell] = {start}
    frontier = {start}
    while frontier:
        # Copies of the piece stand on many cells at once, so that one question to the theory serves for all.
        # Those that would cover a hole wait for the next round.
        asked = {cell for cell in frontier if cell[:2] not in board.hole_at} or frontier
        copies = tuple(Piece(piece.kind, cell, piece.orientation) for cell in asked)
        moves = map(ends, legal_moves(replace(board, pieces=copies)))
        found = {target for source, target in moves if source in asked and target[2] <= 1} - reached
        reached |= found
        frontier = frontier - asked | {cell for cell in found if detours and cell[2] == 1}
    return {(x, y) for x, y, z in reached if z == 0 and (x, y) in board.hole_at}


def assign(board: Board, options: Mapping[str, Iterable[Column]]) -> dict[str, Column]:
    """A hole for as many pieces as can have one: a maximum matching, which prefers what is easy to reach."""
    owners = {piece.cell[:2]: piece.name for piece in board.pieces if piece.cell[2] == 0}
    choices: dict[str, Sequence[Column]] = {
        name: sorted(holes, key=lambda hole: (hole in owners, board.height(hole), hole))
        for name, holes in options.items()
    }

    def claim(name: str, asked: set[Column]) -> bool:
        """Find the piece a hole, if need be by finding another for the piece that has it."""
        for hole in sorted(choices[name], key=owners.__contains__):
            if hole not in asked:
                asked.add(hole)
                if hole not in owners or claim(owners[hole], asked):
                    owners[hole] = name
                    return True
        return False

    for piece in sorted(board.pieces, key=lambda piece: pieces_above(board, piece)):
        if piece.cell[2] > 0:
            claim(piece.name, set())
    return {name: hole for hole, name in owners.items()}


def pieces_above(board: Board, piece: Piece) -> int:
    return board.height(piece.cell[:2]) - piece.cell[2]

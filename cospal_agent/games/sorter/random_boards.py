"""Random boards. At the paper's size, about 160 of their 14,400 moves are legal."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from cospal_agent.games.sorter.board import (
    KINDS,
    ORIENTATIONS,
    PAPER_SHAPE,
    Board,
    Hole,
    Piece,
    Symmetry,
    distinct_orientations,
    fits,
    usual_symmetry,
)

STACKED = 0.25  # the chance that a piece is put on another on purpose
INSERTED = 0.1  # the chance that a piece is put in a hole that it fits


def random_board(
    rng: Random,
    shape: tuple[int, int, int] = PAPER_SHAPE,
    solvable: bool = False,
    symmetry: Symmetry = usual_symmetry,
) -> Board:
    """Holes in about a quarter of the columns, and up to twice as many pieces, half of which fit a hole.

    A solvable board has instead one piece for each hole, which fits it, in a third of the columns.
    """
    columns = Board(shape).columns()
    count = max(1, round(len(columns) * (1 / 3 if solvable else rng.uniform(0.2, 0.27))))
    holes = [
        Hole(KINDS[n] if n < len(KINDS) else rng.choice(KINDS), cell, rng.randrange(ORIENTATIONS))
        for n, cell in enumerate(rng.sample(columns, count))
    ]
    if solvable:
        outlines = [(hole.kind, hole.orientation) for hole in holes]
    else:
        models = rng.choices(holes, k=max(1, round(len(columns) * rng.uniform(0.35, 0.52))))
        outlines = [
            (hole.kind, hole.orientation if rng.random() < 0.5 else rng.randrange(ORIENTATIONS))
            for hole in models
        ]
    pieces = [Piece(kind, (0, 0, 0), turn % distinct_orientations(symmetry(kind))) for kind, turn in outlines]
    empty = Board(shape, tuple(holes)).simplified(symmetry)
    return _scatter(rng, empty, pieces, inserted=0 if solvable else INSERTED)


def jumbled(rng: Random, board: Board, symmetry: Symmetry = usual_symmetry) -> Board:
    """The same holes and pieces, with the pieces turned at random, in new places, and none in a hole."""
    pieces = [
        replace(p, orientation=rng.randrange(distinct_orientations(symmetry(p.kind)))) for p in board.pieces
    ]
    return _scatter(rng, board, pieces, inserted=0)


def shuffled(rng: Random, board: Board) -> Board:
    """The same holes and pieces, with the pieces in new places."""
    return _scatter(rng, board, board.pieces, INSERTED)


def _scatter(rng: Random, board: Board, pieces: Sequence[Piece], inserted: float) -> Board:
    """Put each piece down where it would stay. `inserted` is the chance that one goes in a hole it fits."""
    columns = board.columns()
    levels: dict[tuple[int, int], int] = {}  # the z of each column's top piece
    placed = list(pieces)
    for index in rng.sample(range(len(pieces)), len(pieces)):
        piece = pieces[index]
        holes = [hole.cell for hole in board.holes if fits(piece, hole) and hole.cell not in levels]
        surfaces = [c for c in columns if c not in holes and levels.get(c, 0) + 1 < board.shape[2]]
        stacks = [column for column in surfaces if column in levels]
        if holes and (not surfaces or rng.random() < inserted):
            column, z = rng.choice(holes), 0
        elif surfaces:
            column = rng.choice(stacks if stacks and rng.random() < STACKED else surfaces)
            z = levels.get(column, 0) + 1
        else:
            return board  # so full that its pieces fit in hardly any other way
        levels[column] = z
        placed[index] = replace(piece, cell=(*column, z))
    return replace(board, pieces=tuple(placed))

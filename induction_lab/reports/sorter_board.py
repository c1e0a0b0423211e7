"""The sorter's board from above, one layer beside the next."""

import cmath
import math

from cospal_agent.games.sorter.board import ORIENTATIONS, Board, Hole, Piece
from lab_common.pictures.colours import FLOOR, INK, MUTED, RULE, WHITE, colour
from lab_common.pictures.drawing import Drawing, Shape, Text, box, circle, polygon

_CELL = 30
_AXIS = 20  # room for the numbers of the cells
_RADIUS = 12


def _ring(*radii: float, repeats: int) -> list[complex]:
    """Corners at even angles, the first one upwards."""
    count = len(radii) * repeats
    return [-1j * cmath.rect(radius, math.tau * n / count) for n, radius in enumerate(radii * repeats)]


_OUTLINES = {
    "square": [corner * cmath.rect(1, math.tau / 8) for corner in _ring(1, repeats=4)],
    "triangle": _ring(1, repeats=3),
    "star": _ring(1.05, 0.48, repeats=5),
    "cross": [corner * 1j**n for n in range(4) for corner in (0.95 - 0.3j, 0.95 + 0.3j, 0.3 + 0.3j)],
}


def kind_colours(board: Board) -> dict[str, str]:
    kinds = {hole.kind for hole in board.holes} | {piece.kind for piece in board.pieces}
    return {kind: colour(index) for index, kind in enumerate(sorted(kinds))}


def draw_layers(board: Board) -> list[Drawing]:
    """A drawing for each z, up to the highest piece."""
    highest = max((piece.cell[2] for piece in board.pieces), default=0)
    return [_draw_layer(board, z) for z in range(highest + 1)]


def _draw_layer(board: Board, z: int) -> Drawing:
    width, depth, _ = board.shape
    drawing = Drawing(_AXIS + width * _CELL + 1, _AXIS + depth * _CELL + 1)
    colours = kind_colours(board)

    def centre(x: int, y: int) -> complex:
        return complex(_AXIS + (x + 0.5) * _CELL, 1 + (depth - y - 0.5) * _CELL)

    for column in board.columns():
        drawing.shapes.append(Shape(box(centre(*column), _CELL, _CELL), WHITE if z else FLOOR, RULE))
    drawing.texts += (Text(centre(x, -1) - 4j, str(x), 11, MUTED) for x in range(width))
    drawing.texts += (Text(centre(-1, y) + 5, str(y), 11, MUTED) for y in range(depth))
    for hole in board.holes if z == 0 else ():
        outline = _outline(hole, centre(*hole.cell))
        drawing.shapes.append(Shape(outline, WHITE, colours[hole.kind], 2, _describe(hole)))
    for piece in board.pieces:
        if piece.cell[2] == z:
            outline = _outline(piece, centre(*piece.cell[:2]))
            drawing.shapes.append(Shape(outline, colours[piece.kind], INK, 0.75, _describe(piece)))
    return drawing


def _outline(thing: Hole | Piece, centre: complex) -> str:
    if thing.kind not in _OUTLINES:
        return circle(centre, 0.85 * _RADIUS)
    turn = cmath.rect(_RADIUS, -math.tau * thing.orientation / ORIENTATIONS)
    return polygon([centre + corner * turn for corner in _OUTLINES[thing.kind]])


def _describe(thing: Hole | Piece) -> str:
    return f"{thing}, orientation {thing.orientation}"

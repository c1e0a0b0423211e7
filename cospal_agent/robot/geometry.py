"""The sizes of a board and its pieces, for Gazebo, the camera and the files that a lab prints."""

import cmath
from itertools import product

from cospal_agent.games.sorter.board import Hole
from cospal_agent.robot.perception import STEP
from cospal_agent.robot.settings import TableSettings
from cospal_agent.robot.shapes import PLAY, ROUND, SHAPES, Box, Outline, hole_outline

DRAWN_PITCH = 0.09  # the outlines are drawn for cells of this size, and scale with the cells
KNOB = 0.024
PROUD = 0.002  # a plate stands this far out of its hole
ROUND_SIDES = 72  # a disc of 27 mm is then round to 0.03 mm

Corner = tuple[int, int]  # where four cells meet; (0, 0) is the outer corner of cell (0, 0)


def rectangle(centre: complex, width: float, length: float) -> Outline:
    return [centre + complex(x * width, y * length) / 2 for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


class Geometry:
    """A piece is a shaped plate with a square knob, by which it is gripped and on which the next one stands.

    A tag covers the top of each knob, and one of the same size lies on each corner of a cell. Lengths are in
    metres. Places are x + iy from the centre of cell (0, 0).
    """

    def __init__(self, shape: tuple[int, int, int], table: TableSettings) -> None:
        self.shape, self.table = shape, table
        self.scale = table.pitch / DRAWN_PITCH
        self.knob = KNOB * self.scale
        self.play = PLAY * self.scale
        self.plate = table.hole_depth + PROUD  # its thickness
        self.rim = table.pitch / 5  # around the outer cells, for the tags on their corners

    def edge(self) -> Outline:
        width, length = (cells * self.table.pitch for cells in self.shape[:2])
        middle = complex(width - self.table.pitch, length - self.table.pitch) / 2
        return rectangle(middle, width + 2 * self.rim, length + 2 * self.rim)

    def corners(self) -> dict[Corner, complex]:
        places = product(range(self.shape[0] + 1), range(self.shape[1] + 1))
        return {(x, y): complex(x - 0.5, y - 0.5) * self.table.pitch for x, y in places}

    def hole(self, hole: Hole) -> Outline:
        kind, centre = hole.kind if hole.kind in SHAPES else "circle", complex(*hole.cell) * DRAWN_PITCH
        return [corner * self.scale for corner in hole_outline(kind, centre, hole.orientation * STEP)]

    def outline(self, kind: str) -> Outline:
        """A plate at orientation 0, around its centre. A kind with no shape of its own is round."""
        if kind in SHAPES and kind not in ROUND:
            return [corner * self.scale for corner in SHAPES[kind].outline()]
        radius = ROUND.get(kind, ROUND["circle"]) * self.scale
        return [cmath.rect(radius, n * cmath.tau / ROUND_SIDES) for n in range(ROUND_SIDES)]

    def boxes(self, kind: str) -> list[Box]:
        """What stands for a plate in the physics."""
        scale = self.scale
        return [Box(b.centre * scale, b.length * scale, b.width * scale, b.angle) for b in SHAPES[kind].boxes]

    def top(self, layer: int, sunk: bool) -> float:
        """The height of a piece's top, in a stack whose lowest piece is or is not `sunk` in a hole."""
        return (layer + sunk) * self.table.piece_height - sunk * self.table.hole_depth

"""The board as RViz markers. Pieces and holes have the outlines of those in Gazebo; other kinds are round."""

import cmath
import colorsys
import math
import zlib
from itertools import pairwise

from geometry_msgs.msg import Point, Pose, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from cospal_agent.games.sorter.board import ORIENTATIONS, Board, Hole, Piece
from cospal_agent.robot.settings import TableSettings
from cospal_agent.robot.shapes import SHAPES

FRAME = "board"  # its origin is the centre of cell (0, 0), on the board's surface
OUTLINE_PITCH = TableSettings().pitch  # the outlines are drawn for cells of this size


def board_markers(board: Board | None, table: TableSettings) -> MarkerArray:
    """A whole picture, which replaces the last. It is empty for a board that cannot be seen."""
    markers = [Marker(header=Header(frame_id=FRAME), ns="clear", action=Marker.DELETEALL)]
    if board:
        markers.append(_slab(board, table))
        markers += [_prism(number, hole, 0.0, table) for number, hole in enumerate(board.holes)]
        for number, piece in enumerate(board.pieces):
            x, y, z = piece.cell
            lowest = -table.hole_depth if (x, y, 0) in board.piece_at else -table.piece_height
            markers.append(_prism(number, piece, lowest + z * table.piece_height, table))
    return MarkerArray(markers=markers)


def _slab(board: Board, table: TableSettings) -> Marker:
    width, depth, _ = board.shape
    centre = Point(x=(width - 1) * table.pitch / 2, y=(depth - 1) * table.pitch / 2, z=-table.hole_depth / 2)
    return Marker(
        header=Header(frame_id=FRAME),
        ns="board",
        type=Marker.CUBE,
        pose=Pose(position=centre),
        scale=Vector3(x=width * table.pitch, y=depth * table.pitch, z=table.hole_depth),
        color=ColorRGBA(r=0.8, g=0.75, b=0.65, a=1.0),
    )


def _prism(number: int, thing: Hole | Piece, base: float, table: TableSettings) -> Marker:
    """A piece; or a hole, as a dark patch on the board."""
    group, top, brightness = (
        ("holes", 0.0005, 0.35) if isinstance(thing, Hole) else ("pieces", table.piece_height, 0.9)
    )
    turn = cmath.rect(table.pitch / OUTLINE_PITCH, math.tau * thing.orientation / ORIENTATIONS)
    outline = [corner * turn for corner in SHAPES.get(thing.kind, SHAPES["circle"]).outline()]
    corners = []
    for a, b in pairwise([*outline, outline[0]]):
        corners += [(0j, top), (a, top), (b, top), (a, 0.0), (b, 0.0), (b, top), (a, 0.0), (b, top), (a, top)]
    red, green, blue = colorsys.hsv_to_rgb(zlib.crc32(thing.kind.encode()) / 2**32, 0.7, brightness)
    return Marker(
        header=Header(frame_id=FRAME),
        ns=group,
        id=number,
        type=Marker.TRIANGLE_LIST,
        pose=Pose(position=Point(x=thing.cell[0] * table.pitch, y=thing.cell[1] * table.pitch, z=base)),
        scale=Vector3(x=1.0, y=1.0, z=1.0),
        color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
        points=[Point(x=corner.real, y=corner.imag, z=z) for corner, z in corners],
    )

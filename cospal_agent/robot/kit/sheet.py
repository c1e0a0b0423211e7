"""The tags as a PDF, at true scale. A page is A4, and what it shows also fits on Letter."""

import io
import math
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch, Polygon
from matplotlib.path import Path

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.camera.tags import MODULES, Tags, pattern
from cospal_agent.robot.geometry import Geometry, rectangle
from cospal_agent.robot.shapes import Outline
from lab_common.errors import InputError
from lab_common.outputs import Kind

T = TypeVar("T")

CREATOR = "induction-lab kit"
SHEET = Kind("a sheet of tags", rf"%PDF.*/Creator \({CREATOR}\)")
PAGE = (0.210, 0.297)  # m, like every length here
CORNER, AREA = complex(0.015, 0.255), (0.18, 0.225)  # the top left of what is drawn on, and its size
RULER = 0.1
CAPTION = 0.0058
INCH = 0.0254


def sheet(board: Board, geometry: Geometry) -> bytes:
    file = io.BytesIO()
    with PdfPages(file, metadata={"Creator": CREATOR, "CreationDate": None}) as pdf:
        for figure in pages(board, geometry):
            pdf.savefig(figure)
    return file.getvalue()


def pages(board: Board, geometry: Geometry) -> Iterator[Figure]:
    tags, pitch = Tags(board, geometry), geometry.table.pitch
    if pitch > AREA[0] + 1e-9:
        raise InputError(f"table.pitch is {pitch} m, and a piece fits on a page only up to {AREA[0]} m")
    yield _map(board, geometry)
    for places in _lay_out(list(tags.corners.items()), geometry.knob + CAPTION):
        figure, axes = _page("The board's tags. Cut along the grey lines, and stick each in its pocket.")
        for (tag, corner), at in places:
            _tag(axes, tag, at, geometry.knob)
            _caption(axes, f"{corner[0]}, {corner[1]}", at - 0.5j * (geometry.knob + CAPTION))
        yield figure
    for spots in _lay_out(board.pieces, pitch):
        figure, axes = _page(
            "Turn each piece to match its outline, and stick its tag on the knob as it lies here."
        )
        for piece, at in spots:
            _outline(axes, [at + corner for corner in geometry.outline(piece.kind)])
            _tag(axes, tags.of_piece[piece.name], at, geometry.knob)
            _caption(axes, piece.name, at - 0.47j * pitch)
        yield figure


def _map(board: Board, geometry: Geometry) -> Figure:
    figure, axes = _page("Where the board's tags go, seen from above. Only this page is not to scale.")
    edge = geometry.edge()
    size = edge[2] - edge[0]
    scale = min(1, AREA[0] / size.real, AREA[1] / size.imag)

    def placed(at: complex) -> complex:
        return CORNER + (at - edge[3]) * scale

    for outline in (edge, *map(geometry.hole, board.holes)):
        _outline(axes, [placed(corner) for corner in outline])
    for (x, y), at in geometry.corners().items():
        _caption(axes, f"{x}, {y}", placed(at))
    return figure


def _lay_out(things: Sequence[T], spacing: float) -> Iterator[list[tuple[T, complex]]]:
    """For each page, its things and their centres."""
    across, down = (math.floor(length / spacing + 1e-9) for length in AREA)
    spots = [CORNER + complex(x + 0.5, -y - 0.5) * spacing for y in range(down) for x in range(across)]
    for first in range(0, len(things), len(spots)):
        yield list(zip(things[first:], spots, strict=False))


def _page(title: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(PAGE[0] / INCH, PAGE[1] / INCH))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, PAGE[0]), ylim=(0, PAGE[1]))
    axes.set_axis_off()
    left, top = CORNER.real, CORNER.imag
    axes.text(left, top + 0.017, title, size=10)
    axes.plot([left, left + RULER], [top + 0.008] * 2, "|-", color="black", linewidth=0.6)
    axes.text(left + RULER + 0.003, top + 0.007, "Print at 100% on matt paper: this line is 100 mm.", size=8)
    return figure, axes


def _tag(axes: Axes, tag: int, centre: complex, side: float) -> None:
    """One path for all the ink, so that no seam shows between its modules."""
    module, middle = side / MODULES, (MODULES - 1) / 2
    spots = (centre + complex(x - middle, middle - y) * module for y, x in np.argwhere(pattern(tag) == 0))
    squares = np.array([_points(rectangle(at, module, module)) for at in spots])
    axes.add_patch(PathPatch(Path.make_compound_path_from_polys(squares), color="black", linewidth=0))
    _outline(axes, rectangle(centre, side, side))


def _outline(axes: Axes, outline: Outline) -> None:
    axes.add_patch(Polygon(_points(outline), fill=False, edgecolor="0.6", linewidth=0.3))


def _caption(axes: Axes, text: str, at: complex) -> None:
    axes.text(at.real, at.imag, text, size=7, ha="center", va="center")


def _points(outline: Outline) -> list[tuple[float, float]]:
    return [(at.real, at.imag) for at in outline]

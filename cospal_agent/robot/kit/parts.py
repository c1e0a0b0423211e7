"""The board and the pieces as STL files, in millimetres."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, product

import numpy as np
from manifold3d import CrossSection, Manifold

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.geometry import Geometry, rectangle
from cospal_agent.robot.shapes import Outline
from lab_common.outputs import Kind

HEADER = "induction-lab kit, in millimetres"
SOLID = Kind("an STL file", HEADER)
FLOOR = 0.004  # m, under the holes
POCKET = 0.0002  # m; each tag lies in a pocket this deep, and this much wider, which marks its place
TILE = 0.18  # m of cells; with the rims, a tile fits a printer's bed of 220 mm
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("unused", "<u2")])


def solids(board: Board, geometry: Geometry) -> Iterator[tuple[str, Manifold]]:
    """One piece of each kind, the whole board, and a large board again in tiles. Each stands on z = 0."""
    for kind in sorted({piece.kind for piece in board.pieces}):
        knob = _prism(
            [rectangle(0, geometry.knob, geometry.knob)], geometry.plate, geometry.table.piece_height
        )
        yield f"piece_{kind}", _prism([geometry.outline(kind)], 0, geometry.plate) + knob
    top, pocket = FLOOR + geometry.table.hole_depth, geometry.knob + POCKET
    holes = _prism(map(geometry.hole, board.holes), FLOOR, 2 * top)
    pockets = _prism(
        (rectangle(at, pocket, pocket) for at in geometry.corners().values()), top - POCKET, 2 * top
    )
    whole = _prism([geometry.edge()], 0, top) - holes - pockets
    yield "board", whole
    spans = [list(enumerate(pairwise(_cuts(cells, geometry.table.pitch)))) for cells in board.shape[:2]]
    if len(spans[0]) * len(spans[1]) > 1:
        for (column, (left, right)), (row, (near, far)) in product(*spans):
            window = rectangle(complex(left + right, near + far) / 2, right - left, far - near)
            yield f"board_tile_{column}_{row}", whole ^ _prism([window], -top, 2 * top)


def stl(solid: Manifold) -> bytes:
    mesh = solid.to_mesh()
    facets = np.zeros(solid.num_tri(), FACET)
    facets["corners"] = corners = mesh.vert_properties[mesh.tri_verts, :3]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    facets["normal"] = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
    return HEADER.encode().ljust(80) + len(facets).to_bytes(4, "little") + facets.tobytes()


def _cuts(cells: int, pitch: float) -> list[float]:
    """Where tiles meet along an axis: between cells, so that no hole is cut."""
    step = max(1, int(TILE / pitch + 1e-9))
    return [(cell - 0.5) * pitch for cell in (-1, *range(step, cells, step), cells + 1)]


def _prism(outlines: Iterable[Outline], bottom: float, top: float) -> Manifold:
    section = CrossSection([[(1000 * at.real, 1000 * at.imag) for at in outline] for outline in outlines])
    return section.extrude(1000 * (top - bottom)).translate((0, 0, 1000 * bottom))

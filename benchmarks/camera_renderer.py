"""A quick renderer of the board as a webcam sees it, and random scenes for it. It needs no Gazebo."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

import cv2
import numpy as np

from cospal_agent.games.sorter.board import ORIENTATIONS, Board, Hole, Piece, fits
from cospal_agent.robot.camera.lens import Lens
from cospal_agent.robot.camera.tags import Tags, pattern
from cospal_agent.robot.geometry import Geometry, rectangle
from cospal_agent.robot.perception import STEP, nearest_orientation
from cospal_agent.robot.settings import TableSettings
from cospal_agent.robot.shapes import PLAY, SHAPES

T = TypeVar("T")

TABLE = TableSettings()  # another may differ in its heights, but not in its pitch
FINE = 4  # a tag is drawn this many times too large, and then shrunk
PAPER, INK, WOOD, SHADE, BENCH = 0.85, 0.06, 0.5, 0.08, 0.35  # shares of the light that each reflects

Poses = dict[str, tuple[float, float, float, float]]  # x, y, z and yaw of each piece's top


@dataclass(frozen=True)
class Shot:
    """A camera, where it is in the board's frame, and what spoils its picture."""

    place: tuple[float, float, float] = (0.2, 0.3, 0.85)
    aim: tuple[float, float] = (0.09, 0.315)
    roll: float = 0.0
    size: tuple[int, int] = (1280, 720)
    field: float = math.radians(60)  # from side to side
    barrel: float = 0.0
    light: float = 1.0
    slope: complex = 0j  # of the light, across the picture
    shadow: float = 0.0  # the share of the light that a shadow with a soft edge takes
    blur: float = 0.6  # pixels
    shake: int = 1  # pixels
    noise: float = 2.0  # grey levels
    jpeg: int = 0  # quality; 0 for none

    def lens(self) -> Lens:
        (width, height), focal = self.size, self.size[0] / 2 / math.tan(self.field / 2)
        matrix = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
        return Lens(matrix, np.array([self.barrel, 0, 0, 0, 0.0]))

    def calibrated(self, rng: np.random.Generator) -> Lens:
        """The lens as a chessboard calibration gives it: slightly wrong."""
        matrix, distortion, _ = self.lens()
        matrix[:2, :2] *= rng.normal(1, 0.003)
        matrix[:2, 2] += rng.normal(0, 3, 2)
        distortion[0] += rng.normal(0, 0.005)
        return Lens(matrix, distortion)

    def project(self, outline: list[complex], z: float) -> np.ndarray:
        forward = np.subtract((*self.aim, 0), self.place)
        forward /= np.linalg.norm(forward)
        down = np.cross(forward, (-math.sin(self.roll), math.cos(self.roll), 0))
        down /= np.linalg.norm(down)
        points = np.array([(at.real, at.imag, z) for at in outline]) - self.place
        seen = points @ np.column_stack([np.cross(down, forward), down, forward])
        lens = self.lens()
        return cv2.projectPoints(seen, np.zeros(3), np.zeros(3), lens.matrix, lens.distortion)[0][:, 0]


def random_shot(rng: np.random.Generator) -> Shot:
    """A webcam 0.8 to 1.2 m over the board of 3 x 8 cells, leaning by up to 25 degrees."""
    size = ((1280, 720), (1920, 1080))[rng.integers(2)]
    height = rng.uniform(0.8, 0.95 if size[0] == 1280 else 1.2)
    aside = cmath.rect(height * math.tan(math.radians(rng.uniform(0, 25))), rng.uniform(0, math.tau))
    aim = np.array((0.09, 0.315)) + rng.uniform(-0.02, 0.02, 2)
    return Shot(
        place=(aim[0] + aside.real, aim[1] + aside.imag, height),
        aim=tuple(aim),
        roll=rng.uniform(-0.25, 0.25) + math.pi * rng.integers(2),
        size=size,
        field=math.radians(rng.uniform(58, 66)),
        barrel=rng.uniform(-0.15, 0.05),
        light=math.exp(rng.uniform(math.log(0.15), math.log(1.4))),
        slope=cmath.rect(rng.uniform(0, 0.8), rng.uniform(0, math.tau)),
        shadow=rng.uniform(0, 0.6),
        blur=rng.uniform(0.4, 1.3),
        shake=int(rng.integers(1, 4)),
        noise=rng.uniform(1, 6),
        jpeg=int(rng.choice([0, 70, 90])),
    )


def random_board(rng: np.random.Generator) -> Board:
    """Six holes and eight pieces, six of which fit a hole, on 3 x 8 x 5 cells."""
    columns, kinds = _shuffled(Board().columns(), rng), [str(kind) for kind in rng.choice(list(SHAPES), 8)]
    holes = [
        Hole(kind, column, _orientation(kind, rng)) for kind, column in zip(kinds[:6], columns, strict=False)
    ]
    pieces = [Piece(kind, (*column, 1)) for kind, column in zip(kinds, columns, strict=False)]
    return scattered(Board(holes=tuple(holes), pieces=tuple(pieces)), rng)


def scattered(board: Board, rng: np.random.Generator) -> Board:
    """Its pieces in holes, on holes, on the board and in stacks, at any orientation."""
    columns = [*board.hole_at, *_shuffled(board.columns(), rng)[:4]]
    pieces, board = board.pieces, replace(board, pieces=())
    for piece in _shuffled(pieces, rng):
        piece = replace(piece, orientation=_orientation(piece.kind, rng))
        column = _shuffled([column for column in columns if not board.is_full(column)], rng)[0]
        own = [hole for hole in board.holes if hole.kind == piece.kind and hole.cell not in board.tops]
        if own and rng.random() < 0.4:
            piece, column = replace(piece, orientation=own[0].orientation), own[0].cell
        sinks = column not in board.tops and fits(piece, board.hole_at.get(column))
        piece = replace(piece, cell=(*column, 0 if sinks else board.height(column) + 1))
        board = replace(board, pieces=(*board.pieces, piece))
    return board


def lay_out(
    board: Board, rng: np.random.Generator, table: TableSettings = TABLE, in_holes: float = PLAY
) -> Poses:
    """The pieces as a hand leaves them: up to 3 mm off centre, or less `in_holes`, and as much twisted."""
    geometry, poses = Geometry(board.shape, table), {}
    for piece in board.pieces:
        x, y, layer = piece.cell
        loose = in_holes if layer == 0 else 0.003
        at = complex(x, y) * TABLE.pitch + cmath.rect(rng.uniform(0, loose), rng.uniform(0, math.tau))
        yaw = piece.orientation * STEP + rng.uniform(-loose, loose) * 15
        poses[piece.name] = (at.real, at.imag, geometry.top(layer, (x, y, 0) in board.piece_at), yaw)
    return poses


def draw(
    board: Board, poses: Poses, shot: Shot, table: TableSettings = TABLE, arm: list[complex] | None = None
) -> np.ndarray:
    """How much light each pixel reflects. `arm` is the outline of something 0.2 m above the board."""
    geometry = Geometry(board.shape, table)
    tags, scene = Tags(board, geometry), _bare(replace(board, pieces=()), shot).copy()

    def prism(outline: list[complex], bottom: float, top: float, shade: float) -> None:
        below, above = shot.project(outline, bottom), shot.project(outline, top)
        for a, b in pairwise([*range(len(outline)), 0]):
            _paint(scene, np.array([below[a], below[b], above[b], above[a]]), shade * 0.6)
        _paint(scene, above, shade)

    for piece in sorted((p for p in board.pieces if p.name in poses), key=lambda p: poses[p.name][2]):
        x, y, top, yaw = poses[piece.name]
        plate, knob = (
            [complex(x, y) + corner * cmath.rect(1, yaw) for corner in outline]
            for outline in (geometry.outline(piece.kind), rectangle(0, geometry.knob, geometry.knob))
        )
        bottom, shade = top - table.piece_height, 0.1 + 0.12 * list(SHAPES).index(piece.kind)
        prism(plate, max(0, bottom), bottom + geometry.plate, shade)
        prism(knob, bottom + geometry.plate, top, shade)
        _stick(scene, tags.of_piece[piece.name], shot.project(knob, top))
    if arm:
        _paint(scene, shot.project(arm, 0.2), SHADE)
    return scene


def expose(scene: np.ndarray, shot: Shot, rng: np.random.Generator) -> np.ndarray:
    """One grey frame of a drawn scene. Only its noise differs from one call to the next."""
    across, down = np.meshgrid(*(np.linspace(-0.5, 0.5, n // 4, dtype=np.float32) for n in shot.size))
    light = shot.light * (1 + across * shot.slope.real + down * shot.slope.imag)
    edge = across * math.cos(shot.roll * 40) + down * math.sin(shot.roll * 40)
    light *= 1 - shot.shadow * np.clip(edge * 50, 0, 1)
    image = cv2.GaussianBlur(scene * cv2.resize(light, shot.size), (0, 0), shot.blur)
    image = 255 * cv2.pow(cv2.blur(image, (shot.shake, 1)), 1 / 2.2)
    cv2.setRNGSeed(int(rng.integers(2**31)))
    grey = cv2.add(image, cv2.randn(np.empty_like(image), 0, shot.noise), dtype=cv2.CV_8U)
    if shot.jpeg:
        grey = cv2.imdecode(cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, shot.jpeg))[1], 0)
    return grey


def _shuffled(things: Sequence[T], rng: np.random.Generator) -> list[T]:
    return [things[n] for n in rng.permutation(len(things))]


def _orientation(kind: str, rng: np.random.Generator) -> int:
    return nearest_orientation(rng.integers(ORIENTATIONS) * STEP, TABLE.symmetry(kind))[0]


@lru_cache(maxsize=1)
def _bare(board: Board, shot: Shot) -> np.ndarray:
    geometry, scene = Geometry(board.shape, TABLE), np.full(shot.size[::-1], BENCH, np.float32)
    _paint(scene, shot.project(geometry.edge(), 0), WOOD)
    for hole in board.holes:
        _paint(scene, shot.project(geometry.hole(hole), 0), SHADE)
    for tag, place in Tags(board, geometry).places.items():
        _stick(scene, tag, shot.project(rectangle(place, geometry.knob, geometry.knob), 0))
    return scene


def _paint(scene: np.ndarray, corners: np.ndarray, shade: float) -> None:
    cv2.fillPoly(scene, [np.round(corners * 16).astype(np.int32)], shade, shift=4)


def _stick(scene: np.ndarray, tag: int, corners: np.ndarray) -> None:
    """Lay a tag on `corners`, which go anticlockwise from its bottom left."""
    left, top = np.floor(corners.min(0)).astype(int).clip(0)
    right, bottom = (np.ceil(corners.max(0)).astype(int) + 1).clip(0)
    patch = scene[top:bottom, left:right]
    if not patch.size:
        return
    ink = np.where(pattern(tag, 16), PAPER, INK).astype(np.float32)
    square = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], np.float32) * len(ink) - 0.5
    warp = cv2.getPerspectiveTransform(
        square, ((corners - (left, top) + 0.5) * FINE - 0.5).astype(np.float32)
    )
    fine = cv2.resize(patch, None, fx=FINE, fy=FINE, interpolation=cv2.INTER_NEAREST)
    cv2.warpPerspective(ink, warp, fine.shape[::-1], fine, borderMode=cv2.BORDER_TRANSPARENT)
    patch[:] = cv2.resize(fine, patch.shape[::-1], interpolation=cv2.INTER_AREA)

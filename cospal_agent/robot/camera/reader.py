"""From a frame to the pieces that it shows: their cells and orientations, or why those are in doubt.

The camera's pose comes from the board's tags in every frame, so a knock costs nothing. A tag is then traced
to the board's surface along its rays. A piece's tag, being nearer the camera, comes out too large, and that
gives its height. The board's own tags, whose height is known, measure the bias and the noise of this.
"""

import cmath
import math
from collections import Counter, deque
from typing import NamedTuple

import cv2
import numpy as np
from threadpoolctl import ThreadpoolController

from cospal_agent.games.sorter.board import Board, Piece
from cospal_agent.robot.camera.detection import Detection, Detector
from cospal_agent.robot.camera.lens import CameraPose, Lens
from cospal_agent.robot.camera.tags import Tags
from cospal_agent.robot.camera.view import TagFinding, View
from cospal_agent.robot.geometry import Geometry
from cospal_agent.robot.perception import NUDGE, Grid, LostPiece, Seen, Unseen
from cospal_agent.robot.settings import TableSettings, TrackerSettings

SQUARE = np.array([-1 + 1j, 1 + 1j, 1 - 1j, -1 - 1j]) / 2  # a tag's corners, in ArUco's order
FEWEST = 6  # of the board's tags, to find the camera and to measure the noise
MISPLACED = 0.2  # of its side; a board's tag further than this from its place is left out
SURE = 5.0  # standard deviations by which every other height must be ruled out
LEAST_NOISE = 0.0006  # m; no printed tag is truer than this, however clean the picture
FRAMES = 8  # that may be averaged for a piece that one frame leaves in doubt
CHECK_LAYOUT = "check the board's shape, where they are stuck, and the camera's calibration"


class Trace(NamedTuple):
    """A tag, traced to the board's surface."""

    centre: complex
    turn: complex  # its size over its printed size, at the angle of its yaw
    shear: complex  # 0 unless the tag leans
    misfit: float


class Noise(NamedTuple):
    """What the board's tags show, which should all have a size of 1 and no shear."""

    size: float
    spread: float  # of the size, for a tag with the usual misfit
    misfit: float

    @classmethod
    def of(cls, traces: list[Trace]) -> "Noise":
        _, turns, shears, misfits = map(np.array, zip(*traces, strict=True))
        size, misfit = float(np.median(abs(turns))), float(np.median(misfits)) + 1e-9
        errors = np.array([abs(turns) - size, shears.real, shears.imag]) / np.maximum(1, misfits / misfit)
        spread = max(np.sqrt(np.mean(errors[0] ** 2)), np.sqrt(np.mean(errors**2)))
        return cls(size, float(spread) * (1 + 2 / len(traces)), misfit)  # few tags may agree by chance


class Reader:
    def __init__(self, board: Board, table: TableSettings, settings: TrackerSettings) -> None:
        self._board, self._geometry = board, Geometry(board.shape, table)
        self._grid, self.tags = Grid(board, table, settings), Tags(board, self._geometry)
        self._detector = Detector([*self.tags.places, *self.tags.names])
        self._frames: deque[dict[int, Trace]] = deque(maxlen=FRAMES)  # the newest first
        self._libraries = ThreadpoolController()
        self.detections: list[tuple[int, Detection]] = []  # of the last frame

    def read(self, grey: np.ndarray, lens: Lens, stamp: float) -> View:
        try:
            with self._libraries.limit(limits=1, user_api="blas"):  # threads only slow such small matrices
                pose, traces = self._trace(grey, lens)
        except Unseen as trouble:
            self._frames.clear()
            return View(stamp=stamp, trouble=str(trouble))
        self._frames.appendleft(traces)
        noise, copies = self._noise(traces), Counter(tag for tag, _ in self.detections)
        pieces = {}
        for piece in self._board.pieces:
            tag = self.tags.of_piece[piece.name]
            if copies[tag] > 1:
                pieces[piece.name] = TagFinding(trouble=f"the tag of {piece.name} is in the picture twice")
            elif tag in traces:
                finding = self._find(piece, traces[tag], noise, pose)
                if not finding.cell and (mean := self._averaged(tag)):
                    finding = self._find(piece, mean[tag], self._noise(mean), pose)
                pieces[piece.name] = finding
        x, y, z = pose.place
        return View(stamp=stamp, camera=(x, y, z), noise=noise.spread * z, pieces=pieces)

    def _trace(self, grey: np.ndarray, lens: Lens) -> tuple[CameraPose, dict[int, Trace]]:
        self.detections = self._detector.detect(grey)
        found, places = dict(self.detections), self.tags.places
        rays = {tag: lens.rays(detection.corners) for tag, detection in found.items()}
        self._check_enough(anchors := [tag for tag in found if tag in places])
        at, towards = np.array([places[t] for t in anchors]), np.array([rays[t].mean(0) for t in anchors])
        flat = np.column_stack([at.real, at.imag])
        agree = cv2.findHomography(towards, flat, cv2.RANSAC, MISPLACED * self.tags.side)[1].ravel() > 0
        if agree.mean() < 0.75:
            raise Unseen(f"many of the board's tags are out of place: {CHECK_LAYOUT}")
        self._check_enough(anchors := [tag for tag, agrees in zip(anchors, agree, strict=True) if agrees])
        pose = CameraPose.fit(at[agree], towards[agree])
        traces = {}
        for tag in (*anchors, *(found.keys() - places.keys())):
            corners = pose.on_board(rays[tag])
            turn, shear = corners @ np.array([SQUARE.conj(), SQUARE]).T / (2 * self.tags.side)
            traces[tag] = Trace(corners.mean(), turn, shear, found[tag].misfit)
        self._check_calibration([abs(traces[tag].centre - places[tag]) for tag in anchors], traces)
        return pose, traces

    def _check_enough(self, anchors: list[int]) -> None:
        if len(anchors) < FEWEST:
            raise Unseen(f"only {len(anchors)} of the board's {len(self.tags.places)} tags can be read")
        for axis in zip(*(self.tags.corners[tag] for tag in anchors), strict=True):
            if len(anchors) - max(Counter(axis).values()) < 2:
                raise Unseen("the board's tags that can be read are nearly all in one row")

    def _check_calibration(self, errors: list[float], traces: dict[int, Trace]) -> None:
        if (error := math.sqrt(np.mean(np.square(errors)))) > NUDGE:
            raise Unseen(f"the board's tags are {error * 1000:.1f} mm out of place: {CHECK_LAYOUT}")
        if abs((size := self._noise(traces).size) - 1) > 0.05:
            raise Unseen(f"the tags are {size:.0%} of their size: print them at 100%, and check table.pitch")

    def _noise(self, traces: dict[int, Trace]) -> Noise:
        return Noise.of([trace for tag, trace in traces.items() if tag in self.tags.places])

    def _averaged(self, tag: int) -> dict[int, Trace]:
        """The mean of this tag and of the board's, over the last frames in which it has kept still."""
        now, frames = self._frames[0][tag], []
        for frame in self._frames:
            if tag not in frame or abs(frame[tag].centre - now.centre) > NUDGE / 2:
                break
            frames.append(frame)
        steady = [each for each in (tag, *self.tags.places) if all(each in frame for frame in frames)]
        if len(frames) < 2 or len(steady) <= FEWEST:
            return {}
        means = np.mean([[frame[each] for each in steady] for frame in frames], axis=0)
        return {
            each: Trace(centre, turn, shear, misfit.real)
            for each, (centre, turn, shear, misfit) in zip(steady, means, strict=True)
        }

    def _find(self, piece: Piece, trace: Trace, noise: Noise, pose: CameraPose) -> TagFinding:
        name, above = piece.name, pose.place[2]
        height = above * (1 - noise.size / abs(trace.turn))
        spread = max(LEAST_NOISE, noise.spread * above) * max(1, trace.misfit / noise.misfit)
        near = pose.lifted(trace.centre, height) / self._geometry.table.pitch
        column = round(near.real), round(near.imag)
        if not self._board.contains((*column, 0)):
            return TagFinding(trouble=f"{name} is off the board", lost=True)
        if abs(trace.shear) * above > SURE * spread:
            return TagFinding(trouble=f"{name} leans, in column {column}", lost=True)
        layers = self._board.shape[2]
        levels = [(layer, False) for layer in range(1, layers)]
        levels += [(layer, True) for layer in range(layers) if column in self._board.hole_at]
        possible = [level for level in levels if abs(self._geometry.top(*level) - height) < SURE * spread]
        if not possible:
            trouble = f"{name} is between layers in column {column}, its top at {height:.3f} m"
            return TagFinding(trouble=trouble, lost=True)
        if len(possible) > 1:
            return TagFinding(
                trouble=f"the picture is too poor to tell how high {name} is, in column {column}"
            )
        top = self._geometry.top(*possible[0])
        at = pose.lifted(trace.centre, top)
        seen = Seen(at.real, at.imag, top, cmath.phase(trace.turn), 0, 0)
        try:
            cell = (*self._grid.column(name, seen), possible[0][0])
            return TagFinding(cell=cell, orientation=self._grid.orientation(piece, seen), pose=seen[:4])
        except LostPiece as lost:
            return TagFinding(pose=seen[:4], trouble=str(lost), lost=True)

"""From a tracker's poses to a board: calibration, rest, and snapping to cells and orientations."""

import math
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple, Protocol

import numpy as np
from scipy.spatial.transform import Rotation

from cospal_agent.games.sorter.board import ORIENTATIONS, Board, Column, Piece
from cospal_agent.robot.arm import POLL, Check
from cospal_agent.robot.settings import TableSettings, TrackerSettings, required
from cospal_agent.world import NeedsOperator

STEP = math.tau / ORIENTATIONS
RESTLESS_AFTER = 5.0  # seconds of movement after which a piece is given up on


class LostPiece(NeedsOperator):
    """A piece is not where any cell is, or has moved when it should not have."""


class Unseen(NeedsOperator):
    """Part of the board cannot be vouched for. It may help to move the arm out of the way."""


class Buried(Unseen):
    """Pieces whose place is not known lie under a stack, or behind one. Only moving the stack helps."""


class Sighting(NamedTuple):
    """The centre of a piece's top, in the tracker's frame."""

    time: float
    position: tuple[float, float, float]
    quaternion: tuple[float, float, float, float]  # x, y, z, w


class Tracker(Protocol):
    def now(self) -> float:
        """The present, on the clock that stamps the sightings."""

    def sightings(self) -> Mapping[str, Sighting]:
        """The newest sighting of every piece, by name. HardwareFault if one is missing or stale."""


class Seen(NamedTuple):
    """The centre of a piece's top, in the board's frame."""

    x: float
    y: float
    z: float
    yaw: float
    tilt: float
    time: float
    hidden: bool = False  # it is out of sight, and this is where it was last seen

    def distance(self, other: "Seen") -> float:
        return math.dist(self[:3], other[:3])


Pieces = Mapping[str, Seen]


def wrapped(angle: float, period: float = math.tau) -> float:
    """The equivalent angle nearest to zero."""
    return math.remainder(angle, period)


def nearest_orientation(yaw: float, symmetry: int) -> tuple[int, float]:
    """The lowest orientation that looks most like `yaw`, and how far `yaw` is past it."""
    if symmetry == 0:
        return 0, 0.0
    distinct = ORIENTATIONS // math.gcd(ORIENTATIONS, symmetry)
    errors = [(n, wrapped(yaw - n * STEP, math.tau / symmetry)) for n in range(distinct)]
    return min(errors, key=lambda pair: abs(pair[1]))


class Perception:
    """Watches the pieces of `board`, whose holes are taken as given. Safe to use from two threads."""

    sees_hand = True  # whether a piece is seen while the gripper holds it

    def __init__(
        self, board: Board, tracker: Tracker, table: TableSettings, settings: TrackerSettings
    ) -> None:
        self._tracker, self._table, self._settings = tracker, table, settings
        holes = tuple(
            replace(hole, orientation=self._orient(hole.kind, hole.orientation * STEP)[0])
            for hole in board.holes
        )
        self._board = replace(board, holes=holes)
        pose = required(settings.board_pose, "tracker.board_pose")
        self._origin = np.array(pose[:3])
        self._axes = Rotation.from_euler("xyz", pose[3:], degrees=True).as_matrix()
        self._lock = threading.Lock()
        self._sightings: Mapping[str, Sighting] = {}
        self._seen: Pieces = {}
        self._at_rest_since: dict[str, Seen] = {}

    def glance(self) -> Pieces:
        """Where the pieces were last seen. It does not wait."""
        with self._lock:
            sightings = self._tracker.sightings()
            if sightings != self._sightings:
                self._sightings, self._seen = sightings, dict(self._on_board(sightings))
                for name, seen in self._seen.items():
                    if self._at_rest_since.setdefault(name, seen).distance(seen) > self._settings.noise:
                        self._at_rest_since[name] = seen
            return self._seen

    def look(self, check: Check) -> Pieces:
        """Where the pieces are, from poses taken after this call: a tracker's delay cannot mislead."""
        asked = self._tracker.now()
        while True:
            check()
            pieces = self.glance()
            if all(seen.time >= asked for seen in pieces.values()):
                return pieces
            time.sleep(POLL)

    def at_rest(self, check: Check) -> Pieces:
        """Where the pieces are, once none has moved for the settling time."""
        pieces = self.glance()
        deadline = self._tracker.now() + self._settings.settle + RESTLESS_AFTER
        while moving := [name for name, seen in pieces.items() if not self._has_rested(name, seen)]:
            if self._tracker.now() > deadline:
                raise LostPiece(f"{moving[0]} does not come to rest (see tracker.noise)")
            time.sleep(POLL)
            check()
            pieces = self.glance()
        return pieces

    def picked_up(self, name: str) -> None:
        """The fingers are closing on this piece, so its place is no longer known."""

    def released(self, name: str) -> None:
        """The fingers have let go of this piece. It must be seen again before the board is at rest."""

    def arm_moved(self) -> None:
        """The arm has stopped somewhere new, so earlier pictures say nothing of what it hides."""

    def snap(self, pieces: Pieces) -> Board:
        """The board with just these pieces on it. LostPiece if one is in no cell."""
        columns = {name: self._column(name, seen) for name, seen in pieces.items()}
        upwards = sorted(pieces, key=lambda name: (columns[name], pieces[name].z))
        cells = {}
        for column, names in groupby(upwards, key=columns.__getitem__):
            stack = {name: pieces[name].z for name in names}
            cells.update({name: (*column, layer) for name, layer in self._layers(column, stack)})
        snapped = (
            replace(piece, cell=cells[piece.name], orientation=self._orientation(piece, pieces[piece.name]))
            for piece in self._board.pieces
            if piece.name in pieces
        )
        return replace(self._board, pieces=tuple(snapped))

    def is_on_grid(self, pieces: Pieces) -> bool:
        try:
            self.snap(pieces)
        except LostPiece:
            return False
        return True

    def identify(self, name: str, seen: Seen) -> Piece:
        """The piece of that name, at the orientation nearest to how it is seen. Its cell means nothing."""
        piece = next(piece for piece in self._board.pieces if piece.name == name)
        return replace(piece, orientation=self._orient(piece.kind, seen.yaw)[0])

    def turn_error(self, piece: Piece, seen: Seen) -> float:
        """How far the piece is turned past `piece.orientation`, even if another is nearer."""
        symmetry = self._table.symmetry(piece.kind)
        return wrapped(seen.yaw - piece.orientation * STEP, math.tau / symmetry) if symmetry else 0.0

    def check_turn(self, piece: Piece, seen: Seen, strictly: bool = False) -> None:
        """LostPiece unless it is seen at `piece.orientation`; `strictly`, as far as the tracker can tell."""
        tolerance = self._settings.angle_tolerance
        if strictly:
            tolerance = min(tolerance, math.degrees(self._settings.noise / (self._table.pitch / 2)))
        if abs(error := math.degrees(self.turn_error(piece, seen))) > tolerance:
            raise LostPiece(
                f"{piece.name} is turned {error:+.0f} degrees from orientation {piece.orientation}"
            )

    def _on_board(self, sightings: Mapping[str, Sighting]) -> Iterator[tuple[str, Seen]]:
        times, positions, quaternions = zip(*sightings.values(), strict=True)
        places = (np.array(positions) - self._origin) @ self._axes
        frames = self._axes.T @ Rotation.from_quat(quaternions).as_matrix()
        yaws = np.arctan2(frames[:, 1, 0], frames[:, 0, 0])
        tilts = np.arccos(frames[:, 2, 2].clip(-1, 1))
        rows = np.column_stack([places, yaws, tilts, times]).tolist()
        return zip(sightings, (Seen(*row) for row in rows), strict=True)

    def _has_rested(self, name: str, seen: Seen) -> bool:
        return abs(seen.time - self._at_rest_since[name].time) >= self._settings.settle

    def _column(self, name: str, seen: Seen) -> Column:
        pitch = self._table.pitch
        x, y = round(seen.x / pitch), round(seen.y / pitch)
        if not self._board.contains((x, y, 0)):
            raise LostPiece(f"{name} is off the board, at x = {seen.x:.3f} m, y = {seen.y:.3f} m")
        if (off := math.hypot(seen.x - x * pitch, seen.y - y * pitch)) > self._settings.tolerance:
            raise LostPiece(f"{name} is {off * 1000:.0f} mm from the centre of column {x, y}")
        if seen.tilt > math.radians(self._settings.angle_tolerance):
            raise LostPiece(f"{name} is tilted by {math.degrees(seen.tilt):.0f} degrees in column {x, y}")
        return x, y

    def _layers(self, column: Column, tops: Mapping[str, float]) -> Iterator[tuple[str, int]]:
        """Layers for a stack, from the bottom. A piece in a hole carries those above it lower, too."""
        height, depth = self._table.piece_height, self._table.hole_depth
        sunk = column in self._board.hole_at and min(tops.values()) < height - depth / 2
        expected, layer = (height - depth, 0) if sunk else (height, 1)
        for name, top in tops.items():
            if abs(top - expected) > min(self._settings.tolerance, depth / 3):
                raise LostPiece(f"{name} is between layers in column {column}, its top at {top:.3f} m")
            if layer >= self._board.shape[2]:
                raise LostPiece(f"{name} is above the top layer in column {column}")
            yield name, layer
            expected, layer = top + height, layer + 1

    def _orientation(self, piece: Piece, seen: Seen) -> int:
        orientation = self._orient(piece.kind, seen.yaw)[0]
        self.check_turn(replace(piece, orientation=orientation), seen)
        return orientation

    def _orient(self, kind: str, yaw: float) -> tuple[int, float]:
        return nearest_orientation(yaw, self._table.symmetry(kind))

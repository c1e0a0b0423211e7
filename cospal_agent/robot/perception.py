"""What the physical world asks of its eyes, and snapping what they see to cells and orientations."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from cospal_agent.games.sorter.board import ORIENTATIONS, Board, Column, Piece, distinct_orientations
from cospal_agent.robot.arm import Check
from cospal_agent.robot.settings import TableSettings, TrackerSettings
from cospal_agent.world import HardwareFault, NeedsOperator
from lab_common.health import Health, Level

STEP = math.tau / ORIENTATIONS
NUDGE = 0.001  # m; a smaller shift is within the play of a hole, and does not count as movement


class LostPiece(NeedsOperator):
    """A piece is not where any cell is, or has moved when it should not have."""


class Unseen(NeedsOperator):
    """Part of the board cannot be vouched for. It may help to move the arm out of the way."""


class Buried(Unseen):
    """A piece whose place is not known lies under or behind `cover`, which could wait in column `spare`."""

    def __init__(self, message: str, cover: Piece, spare: Column) -> None:
        super().__init__(message)
        self.cover, self.spare = cover, spare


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
    orientations = range(distinct_orientations(symmetry))
    errors = [(n, wrapped(yaw - n * STEP, math.tau / symmetry)) for n in orientations]
    return min(errors, key=lambda pair: abs(pair[1]))


class Grid:
    """Puts the pieces of `board`, whose holes are taken as given, into cells and orientations."""

    def __init__(self, board: Board, table: TableSettings, settings: TrackerSettings) -> None:
        self._board, self._table, self._settings = board.simplified(table.symmetry), table, settings

    def snap(self, pieces: Pieces) -> Board:
        """The board with just these pieces on it. LostPiece if one is in no cell."""
        columns = {name: self.column(name, seen) for name, seen in pieces.items()}
        upwards = sorted(pieces, key=lambda name: (columns[name], pieces[name].z))
        cells = {}
        for column, names in groupby(upwards, key=columns.__getitem__):
            stack = {name: pieces[name].z for name in names}
            cells.update({name: (*column, layer) for name, layer in self._layers(column, stack)})
        snapped = (
            replace(piece, cell=cells[piece.name], orientation=self.orientation(piece, pieces[piece.name]))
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
            tolerance = min(tolerance, math.degrees(NUDGE / (self._table.pitch / 2)))
        if abs(error := math.degrees(self.turn_error(piece, seen))) > tolerance:
            raise LostPiece(
                f"{piece.name} is turned {error:+.0f} degrees from orientation {piece.orientation}"
            )

    def column(self, name: str, seen: Seen) -> Column:
        """LostPiece unless it lies flat, near the centre of a column."""
        pitch = self._table.pitch
        x, y = round(seen.x / pitch), round(seen.y / pitch)
        if not self._board.contains((x, y, 0)):
            raise LostPiece(f"{name} is off the board, at x = {seen.x:.3f} m, y = {seen.y:.3f} m")
        if (off := math.hypot(seen.x - x * pitch, seen.y - y * pitch)) > self._settings.tolerance:
            raise LostPiece(f"{name} is {off * 1000:.0f} mm from the centre of column {x, y}")
        if seen.tilt > math.radians(self._settings.angle_tolerance):
            raise LostPiece(f"{name} is tilted by {math.degrees(seen.tilt):.0f} degrees in column {x, y}")
        return x, y

    def orientation(self, piece: Piece, seen: Seen) -> int:
        """LostPiece unless it is turned to one of them."""
        orientation = self._orient(piece.kind, seen.yaw)[0]
        self.check_turn(replace(piece, orientation=orientation), seen)
        return orientation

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

    def _orient(self, kind: str, yaw: float) -> tuple[int, float]:
        return nearest_orientation(yaw, self._table.symmetry(kind))


class Perception(Grid, ABC):
    """Watches the pieces. One thread acts; another may call `glance`, `board` and `health`."""

    sees_hand = True  # whether a piece is seen while the gripper holds it

    @abstractmethod
    def glance(self) -> Pieces:
        """The pieces whose place is known. It does not wait. HardwareFault if the source is stale."""

    @abstractmethod
    def look(self, check: Check) -> Pieces:
        """Where the pieces are, from what is sensed after this call: a source's delay cannot mislead."""

    @abstractmethod
    def at_rest(self, check: Check) -> Pieces:
        """Where the pieces are, once they have settled. Unseen unless all but a held one are vouched for."""

    @abstractmethod
    def noise(self) -> float:
        """The standard deviation of one measurement of a piece's place, as measured lately, m."""

    def board(self) -> Board:
        """The board as it is known now. It does not wait."""
        return self.snap(self.glance())

    def health(self) -> Health:
        try:
            message, level = f"sees all {len(self.board().pieces)} pieces", Level.OK
        except HardwareFault as fault:
            return Health("tracker", Level.ERROR, str(fault))
        except (LostPiece, Unseen) as trouble:
            message, level = str(trouble), Level.WARN
        return Health("tracker", level, message, {"noise, mm": f"{self.noise() * 1000:.2f}"})

    def resume(self) -> None:
        """The arm starts after a halt, during which people may have touched the board."""

    def picked_up(self, name: str) -> None:
        """The fingers are closing on this piece, so its place is no longer known."""

    def released(self, name: str, column: Column | None = None) -> None:
        """The fingers have let go of this piece, over `column`. It must be seen again."""

    def arm_moved(self) -> None:
        """The arm has stopped somewhere new, so earlier pictures say nothing of what it hides."""

"""From sightings to positions in the room, and from those to tokens.

One rule covers every rig. Each coordinate that a sensor reports puts the robot on a line across the floor,
and the robot is at the point nearest to all of its fresh lines (weighted least squares).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lab_common.room import Room

Floats = NDArray[np.float64]

RATE = 5.0  # readings a second
STALE_AFTER = 1.0  # seconds
MIN_CROSSING = math.radians(15)  # lines that cross at less than this do not fix a point
MIN_WEIGHT = 1e-6  # keeps the equations well conditioned


@dataclass(frozen=True)
class Mount:
    """The pose of a sensor's frame in the room."""

    x: float = 0.0
    y: float = 0.0
    yaw_degrees: float = 0.0  # from the room's x axis to the sensor's, anticlockwise
    mirrored: bool = False  # the sensor's y axis is clockwise from its x axis, as in an image

    @property
    def axes(self) -> Floats:
        """The sensor's x and y directions in the room, one a row."""
        cos, sin = math.cos(math.radians(self.yaw_degrees)), math.sin(math.radians(self.yaw_degrees))
        return np.array([(cos, sin), (sin, -cos) if self.mirrored else (-sin, cos)])

    def to_sensor(self, positions: Floats) -> Floats:
        return (positions - (self.x, self.y)) @ self.axes.T

    def to_room(self, coordinates: Floats) -> Floats:
        return coordinates @ self.axes + (self.x, self.y)


class Fusion:
    """Fuses one stream of readings, given one at a time or many at once."""

    def __init__(
        self, room: Room, mounts: Sequence[Mount], stale_after: float = STALE_AFTER, rate: float = RATE
    ) -> None:
        self._room, self._stale_after = room, stale_after
        self._half_weight_age = 1.5 / rate
        self._second = RATE / rate  # of the robots' time
        # A coordinate c along an axis with direction n is the line n . p = c + offset.
        self._directions = np.concatenate([mount.axes for mount in mounts])
        self._offsets = np.concatenate([mount.axes @ (mount.x, mount.y) for mount in mounts])
        nx, ny = self._directions.T
        self._moments = np.stack([nx * nx, nx * ny, ny * ny], axis=-1)
        self._crossing = np.abs(np.outer(nx, ny) - np.outer(ny, nx)) >= math.sin(MIN_CROSSING)
        self._sections: list[int] | None = None

    def advance(self, coordinates: Floats, ages: Floats) -> tuple[Floats, NDArray[np.int32]]:
        """The positions and the tokens of the next readings. The arguments are those of `locate`."""
        positions = self.locate(coordinates, ages)
        sections = self._room.track(positions, self._sections)
        self._sections = sections[-1].tolist()
        return positions, self._room.tokens(sections)

    def offsets(self, positions: Floats, coordinates: Floats, ages: Floats) -> Floats:
        """For one reading, how far each robot is from each line of the last second; 0 for older lines."""
        expected = (positions @ self._directions.T - self._offsets).reshape(coordinates.shape)
        return np.where(ages <= min(self._second, self._stale_after), expected - coordinates, 0.0)

    def locate(self, coordinates: Floats, ages: Floats) -> Floats:
        """Positions shaped (readings, robots, 2), with NaN for a robot whose place is unknown.

        `coordinates`, shaped (readings, robots, sensors, 2), holds the newest x and y from each sensor in
        its own frame, and `ages` the seconds since each came: infinity for one that never did.
        """
        shape = (*coordinates.shape[:2], -1)
        ages = ages.reshape(shape)
        fresh = ages <= self._stale_after
        # A sensor that has just lost sight of a robot soon gives way to one that still sees it.
        weights = fresh * np.maximum(1 / (1 + np.square(np.square(ages / self._half_weight_age))), MIN_WEIGHT)
        distances = np.where(fresh, coordinates.reshape(shape) + self._offsets, 0.0)
        xx, xy, yy = (weights @ self._moments).T
        x, y = ((weights * distances) @ self._directions).T
        fixed = ((fresh @ self._crossing) & fresh).any(axis=-1).T
        determinant = np.where(fixed, xx * yy - xy * xy, np.nan)
        return (np.array([yy * x - xy * y, xx * y - xy * x]) / determinant).T

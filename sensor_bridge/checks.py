"""Signs that the fused positions are wrong, although every sensor works."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lab_common.room import Room
from sensor_bridge.fusion import Floats
from sensor_bridge.sensor import STAY, Sensor

QUARREL = 1.0  # seconds for which sensors must disagree; a single bad fix passes sooner
MIN_TOLERANCE = 0.1  # metres from a sighting to the fused position, for calibration and for delay
JITTERS = 2  # times a sensor's usual step between sightings, by which a sighting may be further off


class Checks:
    def __init__(self, room: Room, sensors: Sequence[Sensor]) -> None:
        self._room, self._sensors = room, sensors
        self._agreed = np.full(len(room.robots), -math.inf)  # when each robot was last well
        self._inside = np.full(len(room.robots), math.inf)
        self.disputed: NDArray[np.bool_] = np.zeros(len(room.robots), bool)
        self.errors: list[str] = []

    def update(self, now: float, positions: Floats, offsets: Floats) -> None:
        """`offsets`, shaped (robots, sensors, 2), are from each new coordinate to the fused position."""
        room = self._room
        tolerances = [
            max(MIN_TOLERANCE, 2 * room.margin) + JITTERS * sensor.jitter for sensor in self._sensors
        ]
        self._agreed[~(np.abs(offsets).max(axis=2) > tolerances).any(axis=1)] = now
        self._inside = np.where(room.outside(positions), np.minimum(self._inside, now), now)
        self.disputed = now - self._agreed > QUARREL
        self.errors = [self._dispute(robot, now) for robot in np.flatnonzero(self.disputed).tolist()]
        for robot in np.flatnonzero((now - self._inside > STAY) & ~self.disputed).tolist():
            name, (x, y) = room.robots[robot], positions[robot]
            self.errors.append(f"{name} is at {x:.2f}, {y:.2f}, outside {room}; check its size and origin")

    def _dispute(self, robot: int, now: float) -> str:
        views = (
            "{} at {:.2f}, {:.2f}".format(
                sensor.name, *sensor.settings.mount.to_room(sensor.coordinates[robot])
            )
            for sensor in self._sensors
            if now - sensor.times[robot].max() <= 2 * QUARREL
        )
        name = self._room.robots[robot]
        return f"sensors disagree about {name} ({'; '.join(views)}); calibrate them, and check their ids"

"""What one sensor has lately seen of each robot, and how it is doing."""

import math
from collections import Counter

import numpy as np

from lab_common.errors import InputError
from lab_common.health import Health, Level
from lab_common.room import Room
from sensor_bridge.protocols.base import Sighting
from sensor_bridge.settings import SensorSettings

RECENT = 2.0  # seconds for which an event shows in a sensor's health
STAY = 3.0  # seconds outside the room, after which that is no longer a bad fix
JITTER_WEIGHT = 0.05  # of each step in the running mean


class Sensor:
    """A source of sightings. Subclasses call `see`, and explain a silence."""

    def __init__(self, name: str, settings: SensorSettings, room: Room, stale_after: float) -> None:
        self._in_view = max(RECENT, stale_after)
        self.name, self.settings, self._room = name, settings, room
        try:
            self._robots = settings.robots_by_id(room)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        # The newest x and y of each robot, in the sensor's frame, and when each came.
        self.coordinates = np.zeros((len(room.robots), 2))
        self.times = np.full((len(room.robots), 2), -math.inf)
        self.counts = Counter(sightings=0, unknown_ids=0, out_of_room=0)
        self.jitter = 0.0  # the mean step from one coordinate to the next: noise, and some motion
        self._far: dict[int, tuple[float, float, str]] = {}  # robots outside: since, until, and where
        self._bounds = _bounds(settings, room)
        self._complaint, self._complained = "", -math.inf

    def poll(self, now: float) -> None:
        """Take in what the device has sent."""

    def close(self) -> None:
        """Let go of the device."""

    def see(self, sighting: Sighting, time: float) -> None:
        robot = self._robots.get(sighting.id.casefold())
        if robot is None:
            self.counts["unknown_ids"] += 1
            if sighting.id:
                self.complain(f"reports {sighting.id}, which is no robot's id; set {self.name}.ids", time)
            else:
                self.complain(f"reports a robot without an id; set {self.name}.robot", time)
            return
        _, x, y = sighting
        (x_low, x_high), (y_low, y_high) = self._bounds
        if x < x_low or x > x_high or y < y_low or y > y_high:
            self.counts["out_of_room"] += 1
            self.complain(
                f"puts {self._room.robots[robot]} far outside the room, at {x:g}, {y:g}; "
                "check that it reports metres, its calibration, and the room's size and origin",
                time,
            )
            self._far[robot] = self._far.get(robot, (time,))[0], time, self._complaint
        elif math.isnan(x) and math.isnan(y):
            self.complain(f"cannot see {self._room.robots[robot]}", time)
        else:
            self.counts["sightings"] += 1
            self._far.pop(robot, None)
            for axis, value in enumerate((x, y)):
                if not math.isnan(value):
                    if time - self.times[robot, axis] < RECENT:
                        self.jitter += JITTER_WEIGHT * (
                            abs(value - self.coordinates[robot, axis]) - self.jitter
                        )
                    self.coordinates[robot, axis], self.times[robot, axis] = value, time

    def complain(self, complaint: str, time: float) -> None:
        """Note why some input was of no use."""
        self._complaint, self._complained = complaint, time

    def health(self, now: float) -> Health:
        return Health(self.name, *self._state(now), dict(self.counts))

    def _state(self, now: float) -> tuple[Level, str]:
        lately = now - self.times.max(axis=1) < self._in_view
        seen = ", ".join(robot for robot, yes in zip(self._room.robots, lately, strict=True) if yes)
        complaint = self._complaint if now - self._complained < RECENT else ""
        for since, last, where in self._far.values():
            if last - since > STAY and now - last < RECENT:
                return Level.ERROR, where
        if not seen:
            return Level.WARN, self._trouble(now, complaint)
        if complaint and not all(lately[robot] for robot in self._robots.values()):
            return Level.OK, f"sees {seen}, but {complaint}"
        return Level.OK, f"sees {seen}"

    def _trouble(self, now: float, complaint: str) -> str:
        """Why the sensor sees no robot, and what to do."""
        raise NotImplementedError


def _bounds(settings: SensorSettings, room: Room) -> list[list[float]]:
    """The range of x, and of y, over the room and a wide border, in the sensor's frame."""
    corners = settings.mount.to_sensor(
        np.array([(x, y) for x in (0, room.width) for y in (0, room.depth)]) + room.origin
    )
    border = max(room.width, room.depth) / 2
    return np.stack([corners.min(axis=0) - border, corners.max(axis=0) + border], axis=1).tolist()

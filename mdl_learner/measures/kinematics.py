"""The quantities of motion. Each is shaped (robots, readings), and NaN until it has a value.

A point is a complex number, and a rate is in the positions' unit a second. Near the start of a track, a time
scale shrinks to the readings that there are. "The other" is the robot that is nearest at the reading.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab_common.room import Room
from mdl_learner.measures.source import Floats, Ints, String, Timeline
from mdl_learner.recordings import RATE

Points = NDArray[np.complex128]
Walls = tuple[float, float, float, float]  # left, near, right, far
# Positions keep this many digits after the first of the walls' size. Finer noise, such as a transform's
# rounding error, would give a parked robot a heading.
DIGITS = 4


def size_of(walls: Walls) -> float:
    left, near, right, far = walls
    return max(right - left, far - near) or 1.0


class MotionQuantities:
    """Each quantity is the method of its name, and takes a time scale in readings."""

    def __init__(self, tracks: Sequence[String], timeline: Timeline, room: Room, walls: Walls) -> None:
        self._time, self._room, self._walls = timeline, room, walls
        decimals = DIGITS - math.floor(math.log10(size_of(walls)))
        self._positions = np.concatenate(tracks, dtype=float).round(decimals) + 0.0  # no negative zero
        self._place: Points = np.ascontiguousarray(self._positions).view(complex)[..., 0].T.copy()
        self._known: dict[tuple[str, int], NDArray[Any]] = {}

    def __call__(self, quantity: str, scale: int = 0) -> NDArray[Any]:
        if (quantity, scale) not in self._known:
            with np.errstate(invalid="ignore", divide="ignore"):
                self._known[quantity, scale] = getattr(self, quantity)(scale)
        return self._known[quantity, scale]

    # One robot

    def velocity(self, scale: int) -> Points:
        return self._rate(self._place, scale)

    def heading(self, scale: int) -> Points:
        return self("velocity", scale) * (1 / self("speed", scale))

    def speed(self, scale: int) -> Floats:
        return np.abs(self("velocity", scale))

    def path_speed(self, scale: int) -> Floats:
        """Along the path, where `speed` is from its one end to the other."""
        return self._rate(np.cumsum(np.fmax(self("speed", 1), 0), axis=1) / RATE, scale)

    def top_speed(self, scale: int) -> Floats:
        return self._extreme(self("speed", 1), scale, np.fmax)

    def lowest_speed(self, scale: int) -> Floats:
        return self._extreme(self("speed", 3), scale, np.fmin)

    def straightness(self, scale: int) -> Floats:
        return self("speed", scale) / self("path_speed", scale)

    def steadiness(self, scale: int) -> Floats:
        return self("path_speed", scale) / self("top_speed", scale)

    def acceleration(self, scale: int) -> Floats:
        return np.abs(self("velocity", scale) - self._before("velocity", scale)) * (RATE / scale)

    def speeding_up(self, scale: int) -> Floats:
        return (self("speed", scale) - self._before("speed", scale)) * (RATE / scale)

    def turning(self, scale: int) -> Floats:
        return np.abs(self("turning_left", scale))

    def turning_left(self, scale: int) -> Floats:
        return _angle(self("heading", scale), self._before("heading", scale))

    def x(self, scale: int) -> Floats:
        return self._place.real

    def y(self, scale: int) -> Floats:
        return self._place.imag

    def x_velocity(self, scale: int) -> Floats:
        return self("velocity", scale).real

    def y_velocity(self, scale: int) -> Floats:
        return self("velocity", scale).imag

    def slant(self, scale: int) -> Floats:
        """The angle between the course and the x axis, whichever way along it."""
        return np.degrees(np.arccos(np.abs(self("heading", scale).real).clip(0, 1)))

    def wall(self, scale: int) -> Floats:
        left, near, right, far = self._walls
        x, y = self._place.real, self._place.imag
        return np.minimum(np.minimum(x - left, right - x), np.minimum(y - near, far - y))

    def zone(self, scale: int) -> Ints:
        """0 outside all zones, and else the number of the first that holds the robot."""
        number = np.zeros(self._place.shape, np.int16)
        for index, zone in reversed(list(enumerate(self._room.zones, 1))):
            number[self._room.in_zone(zone, self._positions).T] = index
        return number

    # A robot and the other

    def nearest(self, scale: int) -> Ints:
        apart = np.abs(self._place[:, None] - self._place)
        apart[np.diag_indices(len(apart))] = np.inf
        return apart.argmin(axis=1)

    def offset(self, scale: int) -> Points:
        """From the robot to the other, as both were `scale` readings ago."""
        return self._other(self._place, scale) - self._time.back(self._place, scale)

    def direction(self, scale: int) -> Points:
        return self("offset", scale) * (1 / self("distance", scale))

    def distance(self, scale: int) -> Floats:
        return np.abs(self("offset", scale))

    def least_distance(self, scale: int) -> Floats:
        return self._extreme(self("distance"), scale, np.fmin)

    def greatest_distance(self, scale: int) -> Floats:
        return self._extreme(self("distance"), scale, np.fmax)

    def closing(self, scale: int) -> Floats:
        return (self("distance", scale) - self("distance")) * self("per_second", scale)

    def approach(self, scale: int) -> Floats:
        """The robot's own speed towards where the other was."""
        return (self("velocity", scale) * self("direction", scale).conj()).real

    def sideways(self, scale: int) -> Floats:
        return np.abs((self("velocity", scale) * self("direction").conj()).imag)

    def bearing(self, scale: int) -> Floats:
        return np.abs(_angle(self("heading", scale), self("direction")))

    def alignment(self, scale: int) -> Floats:
        return np.abs(_angle(self("heading", scale), self._other(self("heading", scale))))

    def relative_speed(self, scale: int) -> Floats:
        return np.abs(self("velocity", scale) - self._other(self("velocity", scale)))

    def circling(self, scale: int) -> Floats:
        return np.abs(_angle(self("direction"), self("direction", scale))) * self("per_second", scale)

    def faster(self, scale: int) -> Floats:
        return self("path_speed", scale) - self._other(self("path_speed", scale))

    def share(self, scale: int) -> Floats:
        """The robot's part of the way that it and the other have covered."""
        return self("path_speed", scale) / (
            self("path_speed", scale) + self._other(self("path_speed", scale))
        )

    def copying(self, scale: int) -> Floats:
        """How much nearer the robot's velocity is to what the other's was than to what it is."""
        return self("relative_speed", 3) - np.abs(
            self("velocity", 3) - self._other(self("velocity", 3), scale)
        )

    def other_speed(self, scale: int) -> Floats:
        return self._other(self("speed", scale))

    def other_bearing(self, scale: int) -> Floats:
        return np.abs(_angle(self._other(self("heading", scale)), -self("direction")))

    def trailing(self, scale: int) -> Floats:
        """How much nearer the robot is to where the other was than to where it is."""
        return self("distance") - np.abs(self._other(self._place, scale) - self._place)

    def spread(self, scale: int) -> Floats:
        return np.abs(self._place - self._place.mean(axis=0))

    # Looking back

    def per_second(self, scale: int) -> Floats:
        readings = np.minimum(self._time.age, scale)
        return np.where(readings > 0, RATE / readings, np.nan)

    def _rate(self, series: NDArray[Any], scale: int) -> NDArray[Any]:
        return (series - self._time.back(series, scale)) * self("per_second", scale)

    def _before(self, quantity: str, scale: int) -> NDArray[Any]:
        """The quantity one time scale ago. At a track's first reading no rate has a value."""
        return self._time.back(self(quantity, scale), scale)

    def _other(self, series: NDArray[Any], lag: int = 0) -> NDArray[Any]:
        if len(series) == 2:
            return (self._time.back(series, lag) if lag else series)[::-1]
        return series[self("nearest"), self._time.earlier(lag)]

    def _extreme(self, series: Floats, scale: int, pick: Callable[[Floats, Floats], Floats]) -> Floats:
        for lag in _doublings(scale):
            series = pick(series, self._time.back(series, lag))
        return series


@cache
def _doublings(span: int) -> tuple[int, ...]:
    """Lags that, taken in turn, widen a window from one reading to `span`."""
    half = (span + 1) // 2
    return (*_doublings(half), span - half) if span > 1 else ()


def _angle(to: Points, since: Points) -> Floats:
    """In degrees, anticlockwise."""
    turn = to * since.conj()
    return np.degrees(np.arctan2(turn.imag, turn.real))

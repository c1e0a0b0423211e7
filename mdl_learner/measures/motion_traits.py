"""The profile of a track."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lab_common.room import Room
from mdl_learner.measures.kinematics import MotionQuantities, size_of
from mdl_learner.measures.motion import Motion
from mdl_learner.measures.profiles import SECOND, Grain, Profiler, Statistic, Trait
from mdl_learner.measures.source import Floats, String, Timeline

LEVEL, VARIATION, IMBALANCE = Statistic
LENGTH, SPEED, ANGLE, SPIN, RATIO = range(5)
PACE_READINGS = 2_000  # enough to tell the usual speed


class Series(NamedTuple):
    quantity: str
    scale: int  # readings
    lag: int  # seconds that it looks back in all
    unit: int


ALONE = {
    "speed": Series("speed", 3, 1, SPEED),
    "straightness": Series("straightness", 10, 2, RATIO),
    "directness": Series("straightness", 30, 6, RATIO),
    "turning": Series("turning", 3, 2, ANGLE),
    "veering": Series("turning", 10, 4, ANGLE),
    "slant": Series("slant", 10, 2, ANGLE),
    "skew": Series("skew", 10, 2, ANGLE),
    "wall": Series("wall", 0, 0, LENGTH),
    "wall speed": Series("wall_speed", 3, 1, SPEED),
    "middle": Series("from_middle", 0, 0, LENGTH),
}
IN_PAIRS = {
    "distance": Series("distance", 0, 0, LENGTH),
    "least distance": Series("least_distance", 30, 6, LENGTH),
    "bearing": Series("bearing", 3, 1, ANGLE),
    "alignment": Series("alignment", 10, 2, ANGLE),
    "relative speed": Series("relative_speed", 10, 2, SPEED),
    "looming": Series("looming", 3, 1, SPEED),
    "circling": Series("circling", 10, 2, SPIN),
    "trailing": Series("trailing", 10, 2, LENGTH),
    "balance": Series("group_from_middle", 0, 0, LENGTH),
}
UNCODED = ("directness", "least distance", "slant")  # too slow for discovery's steps, or a matter of layout
PRECISION = 0.05  # to which discovery codes a robot's own series; those of a pair vary more by chance

# Resolutions are in roots of a share of the unit: the room's size, the usual speed, or half a turn.
TRAITS = (
    Trait("speed", LEVEL, "slower", "faster", 0.04),
    Trait("speed", VARIATION, "steadier in speed", "more stop-and-go", 0.02),
    Trait("speed", IMBALANCE, "more equal in speed", "more unequal in speed", 0.03),
    Trait("straightness", LEVEL, "more on the spot", "straighter", 0.03),
    Trait("directness", LEVEL, "more winding", "straighter", 0.04),
    Trait("directness", VARIATION, "more evenly curved", "more unevenly curved", 0.02),
    Trait("turning", LEVEL, "smoother", "more jittery", 0.03),
    Trait("turning", VARIATION, "more even in turning", "more abrupt in turning", 0.015),
    Trait("veering", VARIATION, "more even in turning", "more abrupt in turning", 0.02),
    Trait("slant", LEVEL, "more along x", "more along y", 0.16, defining=False),
    Trait("slant", VARIATION, "more fixed in direction", "more varied in direction", 0.025),
    Trait("skew", LEVEL, "more parallel to the edges", "more diagonal", 0.03),
    Trait("wall", LEVEL, "nearer the edge", "further from the edge", 0.04),
    Trait("wall", VARIATION, "more evenly far from the edge", "less evenly far from the edge", 0.015),
    Trait("wall", IMBALANCE, "more equally far from the edge", "less equally far from the edge", 0.02),
    Trait("wall speed", LEVEL, "more along the edge", "faster to and from the edge", 0.04),
    Trait("middle", LEVEL, "nearer the middle", "further from the middle", 0.04),
    Trait("middle", VARIATION, "more evenly far from the middle", "less evenly far from the middle", 0.02),
    Trait("distance", LEVEL, "closer together", "further apart", 0.09),
    Trait("distance", VARIATION, "more constant in distance", "more varied in distance", 0.035),
    Trait("least distance", LEVEL, "closer together", "further apart", 0.1),
    Trait("least distance", VARIATION, "more constant in distance", "more varied in distance", 0.045),
    Trait("bearing", LEVEL, "more towards each other", "more away from each other", 0.02),
    Trait("bearing", IMBALANCE, "more mutual in approach", "more one-sided in approach", 0.035),
    Trait("alignment", LEVEL, "more in the same direction", "more in opposite directions", 0.08),
    Trait("alignment", VARIATION, "more in step", "less in step", 0.04),
    Trait("relative speed", LEVEL, "more in formation", "faster relative to each other", 0.1),
    Trait("looming", LEVEL, "more wary of each other", "more on a collision course", 0.04),
    Trait("looming", VARIATION, "more wary of each other", "more on a collision course", 0.03),
    Trait("circling", LEVEL, "less round each other", "more round each other", 0.045),
    Trait("trailing", LEVEL, "less in each other's tracks", "more in each other's tracks", 0.03),
    Trait("balance", LEVEL, "more balanced about the middle", "more to one side of the area", 0.07),
)


class MotionProfiler(Profiler):
    """It is the same whichever robot plays which part. A signed square root evens out each quantity."""

    def __init__(self, room: Room, tracks: Sequence[String]) -> None:
        walls = Motion.uncut(room, tracks).walls
        self._room, self._walls, several = room, walls, len(room.robots) > 1
        self.subjects = len(room.robots)
        self._series = ALONE | (IN_PAIRS if several else {})
        self.lags = {name: series.lag for name, series in self._series.items()}
        self.traits = [
            trait
            for trait in TRAITS
            if trait.series in self._series and (several or trait.statistic is not IMBALANCE)
        ]
        precision = {
            name: PRECISION * (1 if name in ALONE else 2) for name in self.lags if name not in UNCODED
        }
        self.grain = Grain(
            step=2, delay=2, precision=precision, own=ALONE, switch=34, price=0.0135, routine=5.7
        )
        size = size_of(walls)
        units = {LENGTH: size, SPEED: _pace(tracks) or size, ANGLE: 180, SPIN: 90, RATIO: 1}
        kinds = [series.unit for series in self._series.values()]
        self._units = np.array([units[kind] for kind in kinds], np.float32)[:, None, None]
        # A robot that stands exactly still has no heading. Give it the angles that sensor noise would.
        self._still = np.array([0.5 * (kind == ANGLE) for kind in kinds], np.float32)[:, None, None]

    def values(self, strings: Sequence[String], timeline: Timeline) -> Floats:
        numbers = _Quantities(strings, timeline, self._room, self._walls)
        values = np.array([numbers(s.quantity, s.scale) for s in self._series.values()], np.float32)
        values /= self._units
        np.copyto(values, self._still, where=~np.isfinite(values))
        return np.copysign(np.sqrt(np.abs(values)), values)


class _Quantities(MotionQuantities):
    def skew(self, scale: int) -> Floats:
        """From 0 along either axis to 180 along a diagonal."""
        return 180 - 4 * np.abs(self("slant", scale) - 45)

    def wall_speed(self, scale: int) -> Floats:
        return np.abs(self._rate(self("wall"), scale))

    def looming(self, scale: int) -> Floats:
        """The speed towards the other, which counts for more the nearer that is."""
        return np.maximum(self("approach", scale), 0) / (4 * self("distance") / size_of(self._walls) + 1 / 3)

    def from_middle(self, scale: int) -> Floats:
        return np.abs(self._place - self._middle())

    def group_from_middle(self, scale: int) -> Floats:
        return np.broadcast_to(np.abs(self._place.mean(axis=0) - self._middle()), self._place.shape)

    def _middle(self) -> complex:
        left, near, right, far = self._walls
        return complex(left + right, near + far) / 2


def _pace(tracks: Sequence[String]) -> float:
    """The mean distance that a robot covers in a second."""
    step = math.ceil(sum(map(len, tracks)) / PACE_READINGS)
    moves = np.concatenate([track[SECOND::step] - track[:-SECOND:step] for track in tracks])
    return float(np.hypot(*moves.T).mean()) if len(moves) else 0.0

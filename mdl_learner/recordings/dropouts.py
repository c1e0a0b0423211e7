"""Telling a tracker's failures from motion: values that stand for none, and impossible leaps."""

import numpy as np
from numpy.typing import NDArray

from lab_common.poses.links import Floats
from lab_common.room import METRES
from mdl_learner.recordings.dataset import MAX_DROPOUT, RATE

NINES = [10.0**digits - 1 for digits in range(2, 10)]
NO_VALUE = np.outer([*NINES, 32767, 32768, 65535], list(METRES.values()))  # of either sign, in any unit
NO_PLACE = (0, -1)  # as both x and y
MAX_COORDINATE = 1e12  # beyond any map, in any unit
LEAP = 6  # times the fastest steps that a robot keeps up; darting animals stay below that
MIN_LEAP = 0.1  # of the floor that a robot covers


def possible(points: Floats) -> Floats:
    """The points, with NaN for infinity and for numbers that stand for it."""
    too_far = np.abs(points) > MAX_COORDINATE
    return np.where(too_far, np.nan, points) if too_far.any() else points


def failures(times: Floats, points: Floats, usual: float) -> NDArray[np.bool_]:
    """Which of a robot's finite points are the tracker's failures. `usual` is the time between points.

    A leap after which the robot stays is the tracker correcting itself, as when it localises, and is kept.
    """
    x, y = np.abs(points.T)
    odd = _is_among(x, NO_VALUE) | _is_among(y, NO_VALUE)
    odd |= (points[:, 0] == points[:, 1]) & np.isin(points[:, 0], NO_PLACE)
    plain = np.flatnonzero(~odd)
    stride = max(1, round(1 / RATE / usual))  # steps are measured from one reading to the next
    if len(plain) < 4 * stride:  # too few to tell how the robot moves
        return odd & (np.maximum(x, y) > NINES[1])
    steps = _lengths(np.diff(points[plain[::stride]], axis=0))
    kept_up = np.minimum(np.minimum(steps[:-2], steps[1:-1]), steps[2:])  # a stray point makes only two
    fastest = float(np.quantile(kept_up, 0.99))
    low, high = np.quantile(points[plain[:: len(plain) // 10_000 + 1]], (0.1, 0.9), axis=0)
    least = MIN_LEAP * float((high - low).max())
    failed = _reached_by_leaps(odd, points, max(2 * fastest, least))
    rest = np.flatnonzero(~failed)
    failed[rest] = _excursions(times[rest], points[rest], usual, max(LEAP * fastest, least))
    return failed


def _reached_by_leaps(odd: NDArray[np.bool_], points: Floats, leap: float) -> NDArray[np.bool_]:
    """A robot may really be at 0, 0 or at -999 mm, but then it drives there, or away."""
    edges = np.flatnonzero(np.diff(odd, prepend=False, append=False))
    inside = edges[(edges > 0) & (edges < len(odd))]
    driven = inside[_lengths(points[inside] - points[inside - 1]) <= leap]
    real = np.isin(edges, driven).reshape(-1, 2).any(axis=1)
    failed = odd.copy()
    failed[odd] = ~real.repeat(edges[1::2] - edges[::2])
    return failed


def _excursions(times: Floats, points: Floats, usual: float, leap: float) -> NDArray[np.bool_]:
    """The points between a leap away and a leap back, within the time of a dropout."""
    steps = _lengths(np.diff(points, axis=0))
    leaps = np.flatnonzero(steps > leap * np.sqrt(np.maximum(np.diff(times) / max(usual, 1 / RATE), 1)))
    ends = times[leaps].searchsorted(times[leaps] + MAX_DROPOUT, "right")
    failed = np.zeros(len(points), bool)
    for index, (away, end) in enumerate(zip(leaps.tolist(), ends.tolist(), strict=True)):
        if not failed[away]:
            landings = leaps[index + 1 : end] + 1
            back = landings[_lengths(points[landings] - points[away]) < steps[away] / 2]
            if len(back):
                failed[away + 1 : back[0]] = True
    return failed


def _is_among(values: Floats, few: Floats) -> NDArray[np.bool_]:
    few = np.sort(few, axis=None)
    return np.asarray(few[few[:-1].searchsorted(values)] == values)


def _lengths(vectors: Floats) -> Floats:
    return np.hypot(vectors[:, 0], vectors[:, 1])

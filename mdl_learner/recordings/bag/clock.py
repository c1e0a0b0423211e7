"""The robots' time, from the recorder's. The two differ where a simulation ran slow or fast, or was reset."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lab_common.errors import InputError
from lab_common.poses.links import Floats
from mdl_learner.recordings.bag.storage import TopicSeries

JUMP = 1.0  # seconds by which a time must go back to start a lap; less is a message out of order
SKEW = 0.5  # seconds; stamps that lag by more are from a clock that is set differently
MAX_LAPS = 1000


@dataclass(frozen=True)
class Lap:
    """A stretch of a bag in which neither clock goes back."""

    recorded: Floats  # increasing times by the recorder's clock
    own: Floats  # the same moments by the robots'
    orders: tuple[float, float]  # where in the bag it begins and ends

    def part(self, series: TopicSeries) -> TopicSeries:
        return series.only(slice(*series.order.searchsorted(self.orders)))

    def robots_time(self, recorded: Floats) -> Floats:
        return _converted(recorded, self.recorded, self.own)

    def recorders_time(self, own: Floats) -> Floats:
        return _converted(own, self.own, self.recorded)

    def times(self, recorded: Floats, stamps: Floats) -> Floats:
        """When poses were true: by their stamps if those keep pace with the robots' time, else on arrival."""
        arrivals = self.robots_time(recorded)
        low, lag, high = np.quantile(arrivals - stamps, (0.1, 0.5, 0.9))
        if not _advances(stamps) or high - low > 2 * JUMP:
            return arrivals
        return stamps + (lag if abs(lag) > SKEW else 0.0)


def laps(clock: TopicSeries | None, lead: TopicSeries, source: object) -> Iterator[Lap]:
    """The robots' time is that on /clock, or else that of the stamps of `lead`, or else the recorder's."""
    if clock is None or not _advances(clock.values, share=0):
        stamps = lead.values[:, 0]
        clock = TopicSeries(lead.times, lead.order, stamps if _advances(stamps) else lead.times)
        clock = clock.only(slice(int(_is_latched(clock)), None))
    clock = clock.only(~strays(clock.values))
    jumps = np.flatnonzero((np.diff(clock.values) < -JUMP) | (np.diff(clock.times) < -JUMP)) + 1
    if len(jumps) > MAX_LAPS:
        raise InputError(f"{source}: the time goes back more than the limit of {MAX_LAPS:,} times")
    orders = pairwise([-np.inf, *clock.order[jumps], np.inf])
    for (start, end), order in zip(pairwise([0, *jumps, len(clock.times)]), orders, strict=True):
        lap = clock.only(slice(start, end))
        lap = lap.only(rising(lap.values))
        yield Lap(np.maximum.accumulate(lap.times), lap.values, order)


def place(times: Floats, restarts: Sequence[int], reading: int) -> str:
    """Where in a bag a reading is."""
    jumps = bisect_right(restarts, reading)
    return f"{times[reading] - times[0]:.1f} s" + (f" after jump {jumps}" if jumps else "")


def rising(times: Floats) -> np.ndarray:
    """Which times are later than all before. A tracker may repeat a lost robot's pose, stamp and all."""
    return np.append(True, times[1:] > np.maximum.accumulate(times)[:-1])


def strays(times: Floats) -> np.ndarray:
    """Single times that lie far from both of their neighbours, which agree with each other."""
    before, own, after = times[:-2], times[1:-1], times[2:]
    stray = np.zeros(len(times), bool)
    stray[1:-1] = (before <= after) & ((own < before - JUMP) | (own > after + JUMP))
    return stray


def _is_latched(clock: TopicSeries) -> bool:
    """Whether the first message is from long before the recording, as AMCL's may be."""
    own, recorded = np.diff(clock.values), np.diff(clock.times)
    pace = own[1:].sum() / recorded[1:].sum() if recorded[1:].sum() > 0 else 1.0
    return len(own) > 0 and pace > 0 and bool(own[0] > pace * recorded[0] + JUMP)


def _advances(stamps: Floats, share: float = 0.25) -> bool:
    return len(stamps) > 1 and bool((np.diff(stamps) > 0).mean() > share)


def _converted(times: Floats, known: Floats, other: Floats) -> Floats:
    """Between the known moments by interpolation, and beyond them at the mean pace."""
    pace = (other[-1] - other[0]) / (known[-1] - known[0]) if known[-1] > known[0] else 1.0
    return np.asarray(np.interp(times, known, other) + (times - times.clip(known[0], known[-1])) * pace)

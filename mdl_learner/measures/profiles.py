"""A profile sums up a window in a few dozen numbers, which are not cut into bands and owe nothing to labels.

Novelty and discovery compare profiles, since bands that were chosen for the taught behaviours may hide a new
one. Time here is in whole seconds.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdl_learner.measures.source import Floats, Ints, String, Timeline
from mdl_learner.recordings import RATE

SECOND = int(RATE)  # readings
BATCH = 20_000  # readings that are measured at once, which bounds the memory
AT_ONCE = 4_000  # whose profiles are taken at once, likewise
OVERLAP = 30 * SECOND  # readings of the past that a piece of a long string is given
ABSTRACT = 0.5  # how much a variation counts in choosing words, since a level is easier to picture
GRAININESS = 0.4  # the root of a Poisson count has a variance of a quarter, and moves come in bursts
MAX_LAG = 0.6  # of a window: a series that looks further back than this has too few values in it


class Statistic(IntEnum):
    LEVEL = 0  # the mean over time and robots
    VARIATION = 1  # the standard deviation over time
    IMBALANCE = 2  # the standard deviation of the robots' own means


class Trait(NamedTuple):
    """One number of a profile."""

    series: str
    statistic: Statistic
    less: str  # a lower value in words, to be followed by "than"
    more: str
    resolution: float  # by how much runs of one behaviour may be expected to differ
    defining: bool = True  # False where it tells how a run was laid out, more than which behaviour it shows


class Grain(NamedTuple):
    """How discovery reads one kind of string."""

    step: int  # seconds that it takes together
    delay: int  # seconds by which the series show a change late
    precision: Mapping[str, float]  # the series that it codes, and how finely
    own: Collection[str]  # those that are about one robot alone
    switch: float  # nats to change behaviour; many, since the steps of a stretch are far from independent
    price: float  # nats that a split must save in a step, for each series and each nat that naming it costs
    routine: float = 0.0  # how fast the log of that price rises as the steps get easier to predict


class Profiler(ABC):
    """The traits of one kind of string."""

    lags: Mapping[str, int]  # for each series, the seconds that it looks back
    traits: Sequence[Trait]
    subjects: int  # the robots, or 1 for plain symbols
    grain: Grain
    memory = 0  # seconds before a window that its series may draw on, where the string has them
    counts = False  # whether the series count events, whose rates vary evenly once their root is taken

    @abstractmethod
    def values(self, strings: Sequence[String], timeline: Timeline) -> Floats:
        """Each series at each reading, shaped (series, robots, readings), and all finite."""

    def graininess(self, seconds: int) -> float:
        """The least variance of a trait in a window: a rare event may yet happen once."""
        return GRAININESS / (seconds * SECOND) if self.counts else 0.0

    def within(self, seconds: int) -> list[Trait]:
        """The traits that a window of this length has."""
        return [trait for trait in self.traits if self.lags[trait.series] <= MAX_LAG * seconds]


class Tally:
    """Running sums over strings laid end to end, from which any window's profile is quick to take."""

    def __init__(self, profiler: Profiler, strings: Sequence[String]) -> None:
        self.profiler = profiler
        self.lengths = np.array([len(string) // SECOND for string in strings], np.intp)
        self.starts = np.cumsum(self.lengths) - self.lengths
        sums = [_sums(profiler, batch) for batch in _batches(strings)]
        origin = np.zeros((2, profiler.subjects, len(profiler.lags), 1), np.float32)
        running = np.cumsum(np.concatenate([origin, *sums], axis=3), axis=3, dtype=float)
        self._sums = running.reshape(2, profiler.subjects, -1)  # the series one after another

    def windows(self, seconds: int, hop: int) -> tuple[Ints, Ints]:
        """The start of a window every `hop` seconds along each string, and the string that it lies in."""
        return slide(self.starts, self.lengths, seconds, hop)

    def means(self, starts: Ints, ends: Ints, names: Sequence[str]) -> Floats:
        """Of some series, shaped (windows, series, robots)."""
        rows, sums = self._rows(names), self._sums[0]
        means = ((sums.take(rows + ends, axis=1) - sums.take(rows + starts, axis=1)) / (ends - starts)).T
        return np.sqrt(np.abs(means)) if self.profiler.counts else means

    def profiles(self, starts: Ints, ends: Ints, traits: Sequence[Trait]) -> Floats:
        """Shaped (windows, traits). A series counts only from where it looks back to the window's start."""
        if len(starts) > AT_ONCE:
            halves = zip(np.array_split(starts, 2), np.array_split(ends, 2), strict=True)
            return np.concatenate([self.profiles(*half, traits) for half in halves])
        rows = self._rows([trait.series for trait in traits])
        firsts = starts + np.array([self.profiler.lags[trait.series] for trait in traits])[:, None]
        sums = self._sums.take(rows + ends, axis=2) - self._sums.take(rows + firsts, axis=2)
        means, squares = sums / (ends - firsts)
        variation = np.sqrt(np.maximum(squares - means * means, 0)).mean(axis=0)
        if self.profiler.counts:
            means = np.sqrt(np.abs(means))
        choices = means.mean(axis=0), variation, means.std(axis=0)
        return np.array([choices[trait.statistic][index] for index, trait in enumerate(traits)]).T

    def _rows(self, names: Sequence[str]) -> Ints:
        """Where the sums of each series start."""
        order = list(self.profiler.lags)
        return np.array([order.index(name) for name in names])[:, None] * (self.lengths.sum() + 1)


def slide(starts: Ints, lengths: Ints, size: int | Ints, hop: int) -> tuple[Ints, Ints]:
    """The starts of the windows that fit in some stretches, and the stretch of each."""
    counts = np.maximum((lengths - size) // hop + 1, 0)
    owners = np.arange(len(counts)).repeat(counts)
    return starts[owners] + hop * (np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]), owners


def spans(marked: NDArray[np.bool_]) -> list[list[int]]:
    """The start and end of each unbroken stretch of marks."""
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2).tolist()


def contrast(traits: Sequence[Trait], deviations: Floats, most: int = 3) -> str:
    """The largest deviations in words, such as `closer together and faster`. Small ones are left out."""
    sizes = np.abs(deviations) * [
        ABSTRACT if trait.statistic is Statistic.VARIATION else 1 for trait in traits
    ]
    order = np.argsort(-sizes)
    telling = order[sizes[order] >= sizes.max() / 2]
    words = [traits[index].more if deviations[index] > 0 else traits[index].less for index in telling]
    *others, last = list(dict.fromkeys(words))[:most]
    return f"{', '.join(others)} and {last}" if others else last


def _batches(strings: Sequence[String]) -> Iterator[list[tuple[String, int]]]:
    """Pieces of whole seconds, each with the number of readings at its start that are only its past."""
    batch, size = [], 0
    for string in strings:
        whole = len(string) - len(string) % SECOND
        for start in range(0, whole, BATCH):
            past = min(start, OVERLAP)
            batch.append((string[start - past : min(start + BATCH, whole)], past))
            size += len(batch[-1][0])
            if size >= BATCH:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def _sums(profiler: Profiler, batch: list[tuple[String, int]]) -> Floats:
    """The mean of each series and of its square in each second, shaped (2, robots, series, seconds)."""
    strings, pasts = zip(*batch, strict=True)
    timeline = Timeline(strings)
    values = profiler.values(strings, timeline)
    values = values.reshape(*values.shape[:2], -1, SECOND)
    even = np.full(SECOND, 1 / SECOND, values.dtype)
    means = np.stack([values @ even, (values * values) @ even])
    return means.swapaxes(1, 2)[..., (timeline.age >= np.repeat(pasts, timeline.lengths))[::SECOND]]

"""What the learner needs of any source of symbols."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
String = NDArray[Any]  # symbols shaped (readings,), or a track shaped (readings, robots, 2)

MAX_ARCS = 8192  # of one machine, whose table is dense
NOT_KNOWN = -MAX_ARCS  # the symbol of a measure that has no value yet; it makes any arc's number negative
ALL = "all"  # the role that every robot has
TIE = 1e-7  # a value this near a cut, as a share of the cuts' range, is on it, whatever the rounding


@dataclass(frozen=True)
class Measure:
    """A quantity at one time scale. Its symbols are the bands between `cuts`, or else its named `values`."""

    quantity: str
    scale: int = 0  # readings that it looks back over, where that applies
    cuts: tuple[float, ...] = ()
    values: tuple[str, ...] = ()
    event: bool = False  # it tells what happens at a reading, so each reading is fresh evidence

    @property
    def name(self) -> str:
        return f"{self.quantity} {self.scale}" if self.scale else self.quantity

    @property
    def topic(self) -> str:
        """What it is about: the least distance and the greatest are both about distance."""
        return self.quantity.rpartition("_")[2]

    @property
    def size(self) -> int:
        return len(self.values) or len(self.cuts) + 1

    def bounds(self, first: int, last: int) -> tuple[float, float]:
        """Of the bands from `first` to `last`."""
        edges = (-math.inf, *self.cuts, math.inf)
        return edges[first], edges[last + 1]

    @cached_property
    def _thresholds(self) -> Floats:
        cuts = np.array(self.cuts)
        return cuts + TIE * (np.ptp(cuts) if len(cuts) > 1 else np.abs(cuts))

    def symbols(self, numbers: NDArray[Any]) -> Ints:
        """A number on a cut belongs to the band below. NaN, or a negative named value, is NOT_KNOWN."""
        if self.values:
            return np.where(numbers < 0, np.int16(NOT_KNOWN), numbers.astype(np.int16))
        above = numbers > self._thresholds.reshape(-1, *[1] * numbers.ndim)
        bands = above.sum(axis=0, dtype=np.int16)
        bands[np.isnan(numbers)] = NOT_KNOWN
        return bands


class Structure(NamedTuple):
    """The shape of a machine. Its state is the symbols that some measures had at the previous reading."""

    state: tuple[str, ...]
    reads: str  # the measure whose symbol an arc reads
    final: bool = False  # it weighs only the last reading of a window

    @property
    def measures(self) -> tuple[str, ...]:
        return (*self.state, self.reads)


class Timeline:
    """Strings laid end to end. Looking back stops at the start of a reading's own string."""

    def __init__(self, strings: Sequence[String]) -> None:
        self.lengths = np.fromiter(map(len, strings), np.intp, len(strings))
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.now = np.arange(self.lengths.sum())
        self.age = self.now - self.starts.repeat(self.lengths)  # readings since the string began
        self._earlier: dict[int, Ints] = {}

    def earlier(self, lag: int) -> Ints:
        if lag not in self._earlier:
            self._earlier[lag] = self.now - np.minimum(self.age, lag)
        return self._earlier[lag]

    def back(self, series: NDArray[Any], lag: int) -> NDArray[Any]:
        return series.take(self.earlier(lag), axis=-1)

    @property
    def lasts(self) -> Ints:
        return self.starts + self.lengths - 1

    def previous(self, symbols: Ints) -> Ints:
        """Each reading's symbol at the reading before it."""
        shifted = np.empty_like(symbols)
        shifted[..., 1:] = symbols[..., :-1]
        shifted[..., self.starts] = NOT_KNOWN
        return shifted


class Source(ABC):
    """Turns strings into symbols: one for each measure, subject and reading. It never looks ahead.

    A subject is what a machine follows: a robot, a robot along one axis, or the one string of plain symbols.
    """

    kind: str
    memory: int  # readings of the past that an arc may depend on
    pieces: tuple[int, int]  # the least and the most readings that training asks it to tell a behaviour from
    measures: Mapping[str, Measure]
    roles: Mapping[str, tuple[int, ...]]  # the subjects that a machine may be confined to, by name

    @abstractmethod
    def quantities(self, strings: Sequence[String], timeline: Timeline) -> Callable[[str, int], NDArray[Any]]:
        """A function from a quantity and a time scale to its numbers, shaped (subjects, readings)."""

    @abstractmethod
    def structures(self) -> list[Structure]:
        """The machines on offer."""

    @abstractmethod
    def title(self, measure: str, role: str) -> str:
        """What a measure is called, such as `robot1's speed over 0.6 s`."""

    @abstractmethod
    def label(self, measure: str, symbol: int) -> str:
        """A symbol in a few characters, for a picture."""

    @abstractmethod
    def subject(self, role: str) -> str:
        """Whom a sentence about the role is about."""

    @abstractmethod
    def predicate(self, measure: str, first: int, last: int, role: str) -> str:
        """The rest of a sentence that says that the measure's symbol is from `first` to `last`."""

    def pairable(self) -> list[str]:
        """Measures of which any two may share a machine, if the data suggest it."""
        return []

    def to_json(self) -> dict[str, Any]:
        """What, besides the measures and the alphabet, is needed to compute the symbols."""
        return {}

    def shape(self, structure: Structure) -> tuple[int, ...]:
        return tuple(self.measures[name].size for name in structure.measures)

    def fits(self, structure: Structure) -> bool:
        return set(structure.measures) <= set(self.measures) and math.prod(self.shape(structure)) <= MAX_ARCS

    def symbols(self, strings: Sequence[String], names: Iterable[str], timeline: Timeline) -> dict[str, Ints]:
        """For each named measure, its symbols shaped (subjects, readings)."""
        numbers = self.quantities(strings, timeline)
        wanted = (self.measures[name] for name in names)
        return {measure.name: measure.symbols(numbers(measure.quantity, measure.scale)) for measure in wanted}

    def arcs(self, structure: Structure, symbols: Mapping[str, Ints], timeline: Timeline) -> Ints:
        """The arc that each subject takes at each reading, as an index into the flat table; -1 for none."""
        numbers = symbols[structure.reads].astype(np.int32)
        stride = self.measures[structure.reads].size
        for name in reversed(structure.state):
            numbers += timeline.previous(symbols[name]) * np.int32(stride)
            stride *= self.measures[name].size
        return np.maximum(numbers[:, timeline.lasts] if structure.final else numbers, -1)


def span_in_words(low: float, high: float, unit: str) -> str:
    if low == -math.inf:
        return f"up to {high:.10g}{unit}"
    return f"over {low:.10g}{unit}" if high == math.inf else f"{low:.10g} to {high:.10g}{unit}"


def batches(strings: Iterable[String], readings: int) -> Iterator[slice]:
    """Neighbouring strings with up to so many readings in all. A longer string is a batch by itself."""
    start = end = size = 0
    for string in strings:
        if size and size + len(string) > readings:
            yield slice(start, end)
            start, size = end, 0
        end, size = end + 1, size + len(string)
    if size:
        yield slice(start, end)

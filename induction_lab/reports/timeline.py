"""Which behaviour holds at each reading, and that timeline cut into rows of bounded size."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdl_learner.recordings import RATE

NOTHING = -1  # where there is no reading, or no label
MAX_ROWS = 16
SLOTS = 600  # in a row: the finest detail that is drawn

_ROW_SECONDS = (10, 20, 60, 120, 300, 600, 1200, 1800, 3600)


class Bar(NamedTuple):
    start: int
    end: int  # exclusive
    behaviour: int  # an index into the report's list


class Lane:
    """Stretches in order, which do not overlap."""

    def __init__(self, stretches: Iterable[Bar]) -> None:
        self.stretches = list(stretches)
        self.starts, self.ends, self._behaviours = np.array([(-1, -1, NOTHING), *self.stretches]).T

    def at(self, readings: NDArray[np.int64]) -> NDArray[np.int64]:
        latest = np.searchsorted(self.starts, readings, side="right") - 1
        return np.where(readings < self.ends[latest], self._behaviours[latest], NOTHING)


@dataclass(frozen=True)
class Row:
    """Each band holds stretches that fill the row from `start` to `end`, blanks included."""

    start: int
    end: int
    found: list[Bar]
    labelled: list[Bar]
    differing: list[Bar]


def readings_each(found: Lane, labelled: Lane, count: int) -> tuple[list[int], list[int], list[int]]:
    """For each of `count` behaviours, the readings that are found as it, labelled as it, and both.

    A label counts only where something is found, since segmenting may leave out the labelled stretches.
    """
    edges = np.unique(np.concatenate([found.starts, found.ends, labelled.starts, labelled.ends]))
    ours, theirs = found.at(edges[:-1]), labelled.at(edges[:-1])

    def total(behaviours: NDArray[np.int64]) -> list[int]:
        return np.bincount(behaviours - NOTHING, np.diff(edges), count + 1)[1:].astype(int).tolist()

    return (
        total(ours),
        total(np.where(ours == NOTHING, NOTHING, theirs)),
        total(np.where(ours == theirs, ours, NOTHING)),
    )


def rows(found: Lane, labelled: Lane) -> list[Row]:
    total = int(max(found.ends[-1], labelled.ends[-1]))
    length = _row_length(total)
    slots = min(SLOTS, length)
    result = []
    for start in range(0, total, length):
        edges = start + np.arange(slots + 1) * length // slots
        middles = (edges[:-1] + edges[1:]) // 2
        ours, theirs = found.at(middles), labelled.at(middles)
        differing = np.where((ours != NOTHING) & (theirs != NOTHING) & (ours != theirs), 0, NOTHING)
        result.append(Row(start, start + length, *(_band(edges, band) for band in (ours, theirs, differing))))
    return result


def _row_length(total: int) -> int:
    """A round time: the shortest that needs few rows, or for a long run no more than MAX_ROWS."""
    for seconds in _ROW_SECONDS:
        length = round(seconds * RATE)
        if total <= length * (MAX_ROWS if seconds >= 600 else 4):
            return length
    return length * -(-total // (length * MAX_ROWS))


def _band(edges: NDArray[np.int64], behaviours: NDArray[np.int64]) -> list[Bar]:
    band, slot = [], 0
    for behaviour, run in groupby(behaviours.tolist()):
        first, slot = slot, slot + len(list(run))
        band.append(Bar(int(edges[first]), int(edges[slot]), behaviour))
    return band

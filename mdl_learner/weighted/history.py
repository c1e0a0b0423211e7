"""What an automaton may remember of the readings before the one that it codes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

HORIZON = 200  # readings; nothing older is remembered, so the automata are finite


class History:
    """Strings laid end to end, and cut into runs of one symbol."""

    def __init__(self, strings: Sequence[Ints]) -> None:
        readings = np.concatenate(strings)
        lengths = np.fromiter(map(len, strings), np.intp, len(strings))
        self.starts = np.cumsum(lengths) - lengths
        self.opening = np.zeros(len(readings), bool)  # for each reading: is it the first of its string?
        self.opening[self.starts] = True
        self.changing = self.opening.copy()  # for each reading: does it begin a run?
        self.changing[1:] |= readings[1:] != readings[:-1]
        self.run = np.cumsum(self.changing) - 1  # for each reading
        self.begins = np.flatnonzero(self.changing).astype(np.int32)  # for each run, as are the rest
        self.symbols = readings[self.begins]
        self.opens = self.opening[self.begins]
        self.opened = self.begins[self.latest(self.opens)]

    def latest(self, happened: Flags) -> Ints:
        """For each run, the last one up to it that began with this event, or else its string's first."""
        return np.maximum.accumulate(np.arange(len(self.opens)) * (happened | self.opens), axis=-1)

    def times(self, runs: Ints) -> Ints:
        """When these runs began. A string's first run began before anyone looked: beyond the horizon."""
        return np.where(self.opens, np.int32(-HORIZON), self.begins)[runs]


def ages(now: Ints, times: Ints) -> Ints:
    """Readings since `times`, up to HORIZON, which stands for never."""
    return np.minimum(now.astype(np.int32) - times, HORIZON).astype(np.int16)


def sums(groups: Ints, amounts: NDArray[Any], count: int = 0) -> Floats:
    """The total amount in each group, for at least `count` groups."""
    return np.bincount(groups, amounts, count).astype(float, copy=False)


def distinct(keys: Ints, size: int) -> tuple[Ints, Ints]:
    """Like `np.unique` with its inverse, for keys below `size`, and with no sorting where that is small."""
    keys = keys.astype(np.intp, copy=False)
    if size > 16 * len(keys):
        return np.unique(keys, return_inverse=True)
    present = np.zeros(size, bool)
    present[keys] = True
    values = np.flatnonzero(present)
    index = np.empty(size, np.intp)
    index[values] = np.arange(len(values))
    return values, index.take(keys)

"""The last two hours of readings, labelled or not, so that what has been seen can be labelled afterwards."""

import time
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lab_common.room import GAP
from mdl_learner.recordings.store import Readings

RECENT_READINGS = 36_000  # two hours, which discovery gets through in seconds; at most 5 MB

Span = tuple[int, int]  # the number of a first reading, and of the one after the last


class RecentReadings:
    """Readings are numbered from 0 as they arrive. One GAP stands for a whole stretch of them."""

    def __init__(self, robots: int) -> None:
        self.began, self.end = round(time.time(), 3), 0  # the numbers begin again when the node does
        self.placed = False  # whether the newest token came with positions
        self._tokens = np.full(RECENT_READINGS, GAP, np.int32)
        self._positions = np.full((RECENT_READINGS, robots, 2), np.nan)
        self._times = np.zeros(RECENT_READINGS)

    @property
    def start(self) -> int:
        return max(0, self.end - len(self._tokens))

    @property
    def arriving(self) -> bool:
        """Whether the newest reading is no gap."""
        return bool(self._tokens[(self.end - 1) % len(self._tokens)] != GAP)

    def add(self, token: int, positions: NDArray[np.float64] | None, now: float) -> bool:
        """Returns whether the reading got a number."""
        if token == GAP and not self.arriving:
            return False
        slot = self.end % len(self._tokens)
        self._tokens[slot], self._times[slot] = token, now
        self._positions[slot] = np.nan if positions is None else positions
        self.end += 1
        if token != GAP:
            self.placed = positions is not None
        return True

    def time(self, number: int) -> float:
        """In epoch seconds; of the oldest that is left, if the reading is gone."""
        return float(self._times[max(number, self.start) % len(self._times)])

    def part(self, start: int, end: int) -> Readings:
        """As much of it as is still here."""
        slots = np.arange(max(start, self.start), min(end, self.end)) % len(self._tokens)
        return self._tokens[slots], self._positions[slots]

    def runs(self, span: Span, without: Iterable[Span] = (), with_positions: bool = False) -> list[Span]:
        """The unbroken parts of a span that lie outside the others."""
        first = max(span[0], self.start)
        tokens, positions = self.part(*span)
        free = np.isfinite(positions[:, 0, 0]) if with_positions else tokens != GAP
        for start, end in without:
            free[max(0, start - first) : max(0, end - first)] = False
        edges = first + np.flatnonzero(np.diff(free, prepend=False, append=False))
        return list(pairwise(edges.tolist()))[::2]

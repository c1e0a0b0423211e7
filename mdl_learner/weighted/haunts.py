"""Where a behaviour happens.

The machines price moves, and carry over to mirrored places. By themselves they would hardly tell pacing
by the door from pacing by the window. So in a symbol that it never visited, a concept gives part of its
probability to the uniform code, and every ordinary reading there costs a little more.
"""

from typing import NamedTuple

import numpy as np

from mdl_learner.weighted.history import Flags, Floats, Ints, sums
from mdl_learner.weighted.sample import FOLDS, Sample

VISIT = 40  # readings in strange places that count as one surprise
EPISODE = 300  # readings of training that count as one chance to visit them


class Haunts(NamedTuple):
    symbols: Ints  # that the behaviour was seen in
    escape: float  # the uniform code's share in any other

    def __and__(self, other: "Haunts") -> "Haunts":
        return Haunts(np.intersect1d(self.symbols, other.symbols), max(self.escape, other.escape))


class Survey:
    """The time that a sample's pieces spend in each symbol."""

    def __init__(self, sample: Sample) -> None:
        history = sample.history
        self._sample = sample
        self._symbols, self._symbol = np.unique(history.symbols, return_inverse=True)
        self._stay = np.diff(history.begins, append=len(history.run))
        self._piece = sample.piece[history.begins]

    def haunts(self, behaviour: int, trusted: Flags) -> Haunts:
        """The less often one fold goes where no other does, the more a strange place costs."""
        time = self._time(behaviour, trusted)
        episodes = time.sum() / self._sample.cuts / EPISODE
        strange = time[:, np.count_nonzero(time, axis=0) == 1].sum() / time.sum()
        chance = (strange * episodes + 0.5) / (episodes + 1)
        escape = 1 - min(1, 2 * chance) ** (1 / VISIT)
        return Haunts(self._symbols[time.any(axis=0)], round(float(escape), 4))

    def held_out_bits(self, behaviour: int) -> Floats:
        """What each piece pays for being where the behaviour's other folds never were."""
        everything = np.ones(len(self._sample.fold), bool)
        seen = self._time(behaviour, everything) > 0
        strange = (seen.sum(axis=0) == seen)[self._sample.fold[self._piece], self._symbol]
        toll = -np.log2(1 - self.haunts(behaviour, everything).escape)
        return toll * sums(self._piece, self._stay * strange)

    def _time(self, behaviour: int, trusted: Flags) -> Floats:
        """Shaped (folds, symbols)."""
        runs = (trusted & (self._sample.behaviour == behaviour))[self._piece]
        place = self._sample.fold[self._piece[runs]] * len(self._symbols) + self._symbol[runs]
        return sums(place, self._stay[runs], FOLDS * len(self._symbols)).reshape(FOLDS, -1)

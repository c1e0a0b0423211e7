"""Whether a window or a stretch is unlike everything that was taught, and in what way.

The automata's costs only say which behaviour fits best. Novelty asks whether any fits at all, by comparing a
window's profile with those of the training windows.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from lab_common.room import Room
from mdl_learner.measures.motion_traits import MotionProfiler
from mdl_learner.measures.profiles import Profiler, Tally, contrast, slide
from mdl_learner.measures.source import Floats, Ints, String
from mdl_learner.measures.symbol_traits import PlainProfiler, TokenProfiler
from mdl_learner.recognition.norms import FEW, Norms
from mdl_learner.recordings import Alphabet

SCALES = (4, 7, 15, 30)  # seconds: the lengths of window that are judged. A shorter one is never novel
HOPS = 5  # training windows that overlap at any time; more would add little
WINDOWS = 250  # of each behaviour on average, beyond which they overlap less
MOST = 12_000  # readings of each behaviour that are used: 40 minutes, spread over all that was taught
PIECE = 600  # readings, in which a longer lesson is thinned out
STRIKING = 3.0  # standard deviations from the closest behaviour, for a trait to be worth naming alone


def profiler_for(alphabet: Alphabet, strings: Sequence[String]) -> Profiler:
    if not isinstance(alphabet, Room):
        return PlainProfiler(alphabet, strings)
    return (MotionProfiler if strings[0].ndim == 3 else TokenProfiler)(alphabet, strings)


class Novelty:
    """Each string has the number of its behaviour and of its recording."""

    def __init__(
        self,
        alphabet: Alphabet,
        names: Sequence[str],
        strings: Sequence[String],
        labels: Ints,
        recordings: Ints,
    ) -> None:
        pieces, owners = _thinned(strings, labels)
        self.profiler = profiler_for(alphabet, pieces)
        self._names, self._labels, self._recordings = (
            names,
            labels[owners],
            _units(labels, recordings)[owners],
        )
        self._training = Tally(self.profiler, pieces)
        self._reach = np.array([_reach(self._training.lengths[self._labels == n]) for n in range(len(names))])
        self._norms: dict[int, Norms] = {}

    def prepare(self, *lengths: int) -> None:
        """Fit now what windows of these lengths need, so that a live step never waits for it."""
        for scale in set(np.minimum.outer(self._reach, lengths).ravel().tolist()) - {0}:
            self._at(scale)

    def excess(self, tally: Tally, ends: Ints, seconds: int) -> Floats:
        """How far beyond each behaviour's limit lie the windows that end here, shaped (behaviours, windows).

        A behaviour that was taught in shorter windows judges only as much of their ends.
        """
        scales = np.minimum(self._reach, seconds)
        excess = np.full((len(scales), len(ends)), np.inf if scales.any() else -np.inf)
        for scale in set(scales.tolist()) - {0} if len(ends) else ():
            norms = self._at(scale)
            judged = scales[norms.labels] == scale
            excess[norms.labels[judged]] = norms.excess(tally.profiles(ends - scale, ends, norms.traits))[
                judged
            ]
        return excess

    def reasons(self, strings: Sequence[String], only: int | None = None) -> list[str]:
        """For each string, why it is unknown; empty if most of it is like some behaviour, or like `only`."""
        tally, reasons = Tally(self.profiler, strings), [""] * len(strings)
        scales = np.array([0, *SCALES])[np.searchsorted(SCALES, tally.lengths, side="right")]
        for scale in set(scales.tolist()) - {0}:
            alike = np.flatnonzero(scales == scale)
            starts, owners = slide(tally.starts[alike], tally.lengths[alike], scale, scale // 2)
            excess = self.excess(tally, starts + scale, scale)
            novel = excess.min(axis=0) > 0 if only is None else (excess[only] > 0) & (self._reach[only] > 0)
            for owner in np.flatnonzero(2 * np.bincount(owners, novel) > np.bincount(owners)).tolist():
                first, last = np.searchsorted(owners, [owner, owner + 1])
                reasons[alike[owner]] = self.in_words(tally, starts[first:last] + scale, scale, only)
        return reasons

    def describe(self, string: String) -> str:
        """How a string differs from what was taught, whether or not that is enough to make it unknown."""
        tally = Tally(self.profiler, [string])
        scale = max((scale for scale in SCALES if scale <= tally.lengths[0]), default=0)
        if not (scale and self._reach.any()):
            return "unlike anything taught"
        return self.in_words(tally, tally.windows(scale, scale // 2)[0] + scale, scale)

    def in_words(self, tally: Tally, ends: Ints, seconds: int, only: int | None = None) -> str:
        """How the windows that end here differ from everything taught, or else from the closest behaviour."""
        scale = min(seconds, int(self._reach.max() if only is None else self._reach[only]))
        norms = self._at(scale)
        profile = np.median(tally.profiles(ends - scale, ends, norms.traits), axis=0)
        distances = norms.excess(profile[None])[:, 0] + norms.limits
        own = distances.argmin() if only is None else norms.labels.searchsorted(only)
        deviations = (profile - norms.means[own]) / norms.deviations[own]
        extreme = ((profile < norms.lowest) | (profile > norms.highest)) & (np.abs(deviations) > STRIKING)
        if extreme.any():
            return f"{contrast(norms.traits, deviations * extreme)} than anything taught"
        closest = self._names[norms.labels[own]] + ", the closest match" * (only is None)
        return f"{contrast(norms.traits, deviations)} than {closest}"

    def _at(self, scale: int) -> Norms:
        if scale not in self._norms:
            tally, traits = self._training, self.profiler.within(scale)
            usable = np.where(self._reach[self._labels] >= scale, tally.lengths, 0)
            hop = max(1, scale // HOPS, int(usable.sum()) // (WINDOWS * len(self._names)))
            starts, owners = slide(tally.starts, usable, scale, hop)
            profiles = tally.profiles(starts, starts + scale, traits)
            noise = self.profiler.graininess(scale)
            self._norms[scale] = Norms(
                traits, profiles, self._labels[owners], self._recordings[owners], noise
            )
        return self._norms[scale]


def _units(labels: Ints, recordings: Ints) -> Ints:
    """What is held out together: a recording, or a window where a few recordings hold many behaviours."""
    recordings = np.unique(recordings, return_inverse=True)[1]
    pairs = np.unique(np.stack([recordings, labels]), axis=1)
    shared, few = np.bincount(pairs[0]) > 1, np.bincount(pairs[1]) < FEW
    return np.where(shared[recordings] & few[labels], -1 - np.arange(len(labels)), recordings)


def _reach(lengths: Ints) -> int:
    """The longest scale at which a behaviour's lessons can show most of it; 0 if they are all too short."""
    scales = [scale for scale in SCALES if 2 * lengths[lengths >= scale].sum() > lengths.sum()]
    return max(scales, default=SCALES[0] if lengths.max() >= SCALES[0] else 0)


def _thinned(strings: Sequence[String], labels: Ints) -> tuple[list[String], Ints]:
    """At most about MOST readings of each behaviour, in pieces, and the string that each piece is from."""
    totals = np.bincount(labels, list(map(len, strings)))
    pieces, owners, credit = [], [], np.zeros(len(totals))
    for owner, (string, label) in enumerate(zip(strings, labels.tolist(), strict=True)):
        count = max(1, len(string) // PIECE) if totals[label] > MOST else 1
        for start, end in pairwise(len(string) * index // count for index in range(count + 1)):
            if credit[label] >= 0:
                pieces.append(string[start:end])
                owners.append(owner)
                credit[label] -= end - start
            credit[label] += (end - start) * MOST / totals[label]
    return pieces, np.array(owners)

"""The training strings, cut into pieces that look like what will be recognised, and dealt into folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mdl_learner.measures.source import Floats, Ints, String
from mdl_learner.weighted.machine import discount

FOLDS = 5
WHOLE = 160  # readings; a longer string is cut, since most live windows start and end in mid-behaviour
MAX_CUTS = 4  # a small sample is cut several times over, in different places
AMPLE_PIECES = 750  # more than these say little more
MAX_READINGS = 120_000  # beyond these, pieces are drawn evenly from all the strings
DOMINANT = 0.45  # a recording with more than this share of its behaviour is spread over the folds


@dataclass(frozen=True)
class Pieces:
    """In the order of their folds. A piece in the extra fold FOLDS is all that its behaviour has."""

    strings: list[String]
    example: Ints  # which training string each is from
    behaviour: Ints
    fold: Ints
    length: Ints
    weight: Floats  # the share of one window's evidence that the piece is
    whole: NDArray[np.bool_]  # it ends where the user ended it

    @property
    def discount(self) -> Floats:
        return discount(self.length)


def cut(
    strings: Sequence[String], behaviours: Ints, recordings: Ints, weights: Floats, span: tuple[int, int]
) -> Pieces:
    """Each string has a behaviour, a recording and a weight. `span` bounds the lengths of the pieces."""
    random = np.random.default_rng(0)
    lengths = np.fromiter(map(len, strings), np.intp, len(strings))
    to_cut = (lengths > WHOLE) | (np.bincount(behaviours)[behaviours] == 1)
    short, long = np.flatnonzero(~to_cut), np.flatnonzero(to_cut)
    cuts = int(np.clip(AMPLE_PIECES * np.sqrt(np.prod(span)) // lengths.sum(), 1, MAX_CUTS))
    parts = [(short, 0 * short, lengths[short]), *(_cut(long, lengths, span, random) for _ in range(cuts))]
    example, start, end = map(np.concatenate, zip(*parts, strict=True))
    whole, behaviour = ~to_cut[example], behaviours[example]
    weight = weights[example] / np.where(whole, 1, cuts)

    # Each piece is scored as each behaviour, so a short one weighs on memory as a longer one would.
    burden = np.maximum(end - start, max(span[0], behaviours.max() + 1))
    load = np.bincount(behaviour, burden * weights[example])
    if burden.sum() > MAX_READINGS:
        chance = np.minimum(1, _level(1.0 * load) / load)[behaviour]
        kept = random.random(len(example)) < chance * weights[example]
        kept[np.unique(behaviour, return_index=True)[1]] = True
        weight /= weights[example]
        example, start, end, whole, weight = (column[kept] for column in (example, start, end, whole, weight))
    fold = _deal(lengths, behaviours, recordings, example, (start + end) // 2)
    order = np.argsort(fold, kind="stable")
    example, start, end = example[order], start[order], end[order]
    pieces = [strings[i][a:b] for i, a, b in zip(example.tolist(), start.tolist(), end.tolist(), strict=True)]
    return Pieces(pieces, example, behaviours[example], fold[order], end - start, weight[order], whole[order])


def _cut(
    which: Ints, lengths: Ints, span: tuple[int, int], random: np.random.Generator
) -> tuple[Ints, Ints, Ints]:
    """The strings are laid end to end, and cut at their ends and at random: each piece's string and ends."""
    ends = np.cumsum(lengths[which])
    starts, total = ends - lengths[which], int(lengths[which].sum())
    cuts = (
        np.exp(random.uniform(np.log(span[0]), np.log(span[1]), total // span[0] + 1))
        .astype(np.intp)
        .cumsum()
    )
    cuts = cuts[cuts < total]
    within = ends.searchsorted(cuts, "right")
    cuts = cuts[np.minimum(cuts - starts[within], ends[within] - cuts) >= span[0] // 2]  # no slivers
    edges = np.sort(np.concatenate([starts, cuts, [total]]))
    string = ends.searchsorted(edges[:-1], "right")
    return which[string], edges[:-1] - starts[string], edges[1:] - starts[string]


def _level(load: Floats) -> float:
    """The most readings of one behaviour such that all together have no more than MAX_READINGS."""
    ordered = np.sort(load)
    levels = (MAX_READINGS - np.cumsum(ordered) + ordered) / np.arange(len(load), 0, -1)
    return float(levels.max())


def _deal(lengths: Ints, behaviours: Ints, recordings: Ints, example: Ints, middle: Ints) -> Ints:
    """Each piece's fold. A recording stays in one, unless it is most of what its behaviour has."""
    fold = np.zeros(len(example), np.intp)
    for behaviour in range(behaviours.max() + 1):
        own = behaviours == behaviour
        recording = np.zeros(len(lengths), np.intp)
        recording[own] = np.unique(recordings[own], return_inverse=True)[1]
        total = lengths[own].sum()
        dominant = np.bincount(recording[own], lengths[own]) > DOMINANT * total
        pieces = own[example]
        position = (np.cumsum(lengths * own) - lengths)[example[pieces]] + middle[pieces]
        number = recording[example[pieces]]
        dealt = np.where(dominant[number], position * FOLDS // total, number % FOLDS)
        fold[pieces] = dealt if np.ptp(dealt) else FOLDS
    return fold

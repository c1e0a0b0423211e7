"""Cutting a quantity into bands. It starts in many, and neighbours merge while that shortens the labels."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mdl_learner.measures.source import Floats, Ints, Measure

FINE = 20  # bands at the start: one in twenty readings is the rarest thing that can have its own
MOST = 8  # bands that a person can still take in
PRICE = 0.1  # bits for each behaviour's weight in one more band; few, as it is blurred with its neighbours


def cut(measures: Mapping[Measure, Floats], labels: Ints, weights: Floats) -> list[Measure]:
    """Each measure comes with numbers shaped (subjects, readings). Each reading has a label and a weight."""
    fine = [replace(measure, cuts=_quantiles(numbers)) for measure, numbers in measures.items()]
    behaviours = int(labels.max()) + 1
    counts = np.zeros((len(fine), (FINE + 2) * behaviours))  # the first band is for no value
    for own, measure, numbers in zip(counts, fine, measures.values(), strict=True):
        for cells in (np.maximum(measure.symbols(numbers), -1) + 1) * np.intp(behaviours) + labels:
            own += np.bincount(cells, weights, len(own)) / len(numbers)
    kept = _merge(counts.reshape(len(fine), -1, behaviours)[:, 1:], np.array([m.size for m in fine]))
    return [replace(m, cuts=tuple(m.cuts[index] for index in own)) for m, own in zip(fine, kept, strict=True)]


def _quantiles(numbers: Floats) -> tuple[float, ...]:
    """Distinct cuts near the quantiles, each with no more digits than set it apart from its neighbours."""
    known = np.sort(numbers[np.isfinite(numbers)])
    if not len(known):
        return ()
    edges = np.unique(known[np.arange(FINE + 1) * (len(known) - 1) // FINE])
    gaps = np.diff(edges)
    edges = edges[np.append(True, gaps > 1e-6 * (edges[-1] - edges[0]) + 1e-9)]  # not mere rounding errors
    if len(edges) < 3:
        return tuple(((edges[1:] + edges[:-1]) / 2).tolist())
    gaps = np.diff(edges)
    cuts = zip(edges[1:-1].tolist(), np.minimum(gaps[1:], gaps[:-1]).tolist(), strict=True)
    tied = [(edges[0] + edges[1]) / 2] if known[len(known) // FINE] == edges[0] else []  # often exactly still
    rounded = [_rounded(edge, gap) for edge, gap in cuts]
    return tuple(sorted({*(_rounded(edge, gaps[0] / 2) for edge in tied), *rounded}))


def _rounded(number: float, gap: float) -> float:
    return round(float(number), -math.floor(math.log10(gap))) + 0.0


def _merge(counts: Floats, sizes: Ints) -> list[list[int]]:
    """The cuts that each measure keeps. Counts are shaped (measures, bands, behaviours), and padded."""
    kept, band = [list(range(size - 1)) for size in sizes], np.arange(counts.shape[1] - 1)
    while True:
        own, joined = _label_bits(counts), counts[:, 1:] + counts[:, :-1]
        loss = _label_bits(joined) - own[:, 1:] - own[:, :-1]
        if counts.shape[2] == 1:  # no label to code, so keep the bands even
            loss = joined[..., 0]
        loss[band >= sizes[:, None] - 1] = np.inf
        pays = (loss.min(axis=1) < PRICE * (counts.shape[2] - 1)) & (sizes > 2)
        if not len(merging := np.flatnonzero(pays | (sizes > MOST))):
            return kept
        for measure, index in zip(merging.tolist(), loss[merging].argmin(axis=1).tolist(), strict=True):
            counts[measure, index] = joined[measure, index]
            counts[measure, index + 1 : -1] = counts[measure, index + 2 :]
            del kept[measure][index]
        sizes[merging] -= 1


def _label_bits(counts: Floats) -> Floats:
    return -(counts * np.log2((counts + 1e-12) / (counts.sum(axis=-1, keepdims=True) + 1e-12))).sum(axis=-1)

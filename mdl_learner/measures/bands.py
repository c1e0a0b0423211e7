"""Cutting a quantity into bands. It starts in many, and neighbours merge while that shortens the labels."""

import math
from dataclasses import replace

import numpy as np

from mdl_learner.measures.source import Floats, Ints, Measure

FINE = 20  # bands at the start: one in twenty readings is the rarest thing that can have its own
MOST = 8  # bands that a person can still take in
PRICE = 0.1  # bits for each behaviour, to give it a weight in one more band


def cut(measure: Measure, numbers: Floats, labels: Ints, weights: Floats) -> Measure:
    """`numbers` are shaped (subjects, readings), and each reading has a label and a weight."""
    fine = replace(measure, cuts=_quantiles(numbers))
    symbols, behaviours = fine.symbols(numbers), int(labels.max()) + 1
    cells = (np.maximum(symbols, -1) + 1) * behaviours + labels
    counts = sum(np.bincount(row, weights, (fine.size + 1) * behaviours) for row in cells)
    kept = _merge(np.reshape(counts, (-1, behaviours))[1:] / len(cells))
    return replace(measure, cuts=tuple(fine.cuts[index] for index in kept))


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


def _merge(counts: Floats) -> list[int]:
    """The cuts that stay, given counts shaped (bands, behaviours)."""
    kept = list(range(len(counts) - 1))
    while len(kept) > 1:
        own = _label_bits(counts)
        loss = _label_bits(counts[1:] + counts[:-1]) - own[1:] - own[:-1]
        if counts.shape[1] == 1:  # no label to code, so keep the bands even
            loss = (counts[1:] + counts[:-1])[:, 0] + PRICE
        cheapest = int(loss.argmin())
        if len(counts) <= MOST and loss[cheapest] >= PRICE * (counts.shape[1] - 1):
            break
        counts[cheapest + 1] += counts[cheapest]
        counts = np.delete(counts, cheapest, axis=0)
        del kept[cheapest]
    return kept


def _label_bits(counts: Floats) -> Floats:
    return -(counts * np.log2((counts + 1e-12) / (counts.sum(axis=1, keepdims=True) + 1e-12))).sum(axis=1)

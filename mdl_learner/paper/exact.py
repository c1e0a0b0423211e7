"""The true total after a merge, with every string parsed afresh, in compiled code."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from mdl_learner.paper.automaton import Automaton, size_in_bits
from mdl_learner.paper.sample import Sample

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


def totals_after(machine: Automaton, sample: Sample, pairs: Integers) -> Floats:
    """The total once each pair (p, q), p < q, is merged. The start state must be 0."""
    states = np.array(sorted(machine.states))
    arcs = np.array(sorted(machine.ordered_arcs), np.int64).reshape(-1, 3)
    arcs[:, ::2] = np.searchsorted(states, arcs[:, ::2])
    pairs = np.searchsorted(states, pairs)
    final = np.isin(states, list(machine.finals))
    width = len(sample.symbols)
    first = np.searchsorted(arcs[:, 0] * width + arcs[:, 1], np.arange(len(states) * width + 1))
    parses, arc_counts = _parse_all(arcs, first, width, final, sample.text, sample.ends, sample.weights, pairs)
    marks = 1 + final.sum() - final[pairs].all(axis=1)
    return parses + size_in_bits(len(states) - 1, arc_counts, marks, sample.alphabet_size)


@njit(cache=True)
def _parse_all(arcs, first, width, final, text, ends, weights, pairs):
    n = len(final)
    parses = np.zeros(len(pairs))
    arc_counts = np.zeros(len(pairs), np.int64)
    degree = np.zeros(n, np.int64)
    price = np.zeros(n)
    touched = np.zeros(len(arcs), np.int64)
    alive, after = np.zeros(n, np.int64), np.zeros(n, np.int64)
    bits, best = np.zeros(n), np.full(n, np.inf)
    for i in range(len(pairs)):
        p, q = pairs[i]
        degree[:] = 0
        k = 0
        for a in range(len(arcs)):
            source = p if arcs[a, 0] == q else arcs[a, 0]
            target = p if arcs[a, 2] == q else arcs[a, 2]
            new = True
            if source == p or target == p:
                touched[k] = (source * width + arcs[a, 1]) * n + target
                for j in range(k):
                    new &= touched[j] != touched[k]
                k += 1
            degree[source] += new
            arc_counts[i] += new
        for s in range(n):
            price[s] = np.log2(max(degree[s], 1))
        start = 0
        for string in range(len(ends)):
            alive[0], bits[0], count = 0, 0.0, 1
            for t in range(start, ends[string]):
                reached = 0
                for j in range(count):
                    s = alive[j]
                    cost = bits[j] + price[s]
                    for half in range(2 if s == p else 1):
                        row = (q if half else s) * width + text[t]
                        for a in range(first[row], first[row + 1]):
                            target = p if arcs[a, 2] == q else arcs[a, 2]
                            if best[target] == np.inf:
                                after[reached] = target
                                reached += 1
                            best[target] = min(best[target], cost)
                count = reached
                for j in range(count):
                    alive[j], bits[j] = after[j], best[after[j]]
                    best[after[j]] = np.inf
            cheapest = np.inf
            for j in range(count):
                if final[alive[j]] or (alive[j] == p and final[q]):
                    cheapest = min(cheapest, bits[j])
            parses[i] += weights[string] * cheapest
            start = ends[string]
    return parses, arc_counts

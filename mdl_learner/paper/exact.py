"""The true total after a merge, with every string parsed afresh, in compiled code."""

import numpy as np
from numpy.typing import NDArray

from lab_common.compiled import njit
from mdl_learner.paper.automaton import Automaton, size_in_bits
from mdl_learner.paper.sample import Sample

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def totals_after(machine: Automaton, sample: Sample, pairs: Integers) -> Floats:
    """The total once each pair (p, q), p < q, is merged. The start state must be 0."""
    states = np.sort(np.array(machine.states))
    arcs = np.array(sorted(machine.ordered_arcs), np.int64).reshape(-1, 3)
    arcs[:, ::2] = np.searchsorted(states, arcs[:, ::2])
    pairs = np.searchsorted(states, pairs)
    final = np.array([state in machine.finals for state in states.tolist()])
    width = len(sample.symbols)
    # The arcs from a state on a symbol begin at first[state * width + symbol].
    first = np.searchsorted(arcs[:, 0] * width + arcs[:, 1], np.arange(len(states) * width + 1))
    parses, arc_counts = _parse_all(arcs, first, final, sample.text, sample.ends, sample.weights, pairs)
    marks = 1 + final.sum() - final[pairs].all(axis=1)
    return parses + size_in_bits(len(states) - 1, arc_counts, marks, sample.alphabet_size)


@njit(cache=True)
def _parse_all(
    arcs: Integers,
    first: Integers,
    final: Flags,
    text: Integers,
    ends: Integers,
    weights: Floats,
    pairs: Integers,
) -> tuple[Floats, Integers]:
    """For each merge: the bits of all the parses, and the number of arcs."""
    parses, arc_counts = np.zeros(len(pairs)), np.zeros(len(pairs), np.int64)
    for i, (p, q) in enumerate(pairs):
        degree = _degrees(arcs, len(final), p, q)
        arc_counts[i] = degree.sum()
        price = np.log2(np.maximum(degree, 1))
        targets = np.where(arcs[:, 2] == q, p, arcs[:, 2])
        parses[i] = _parse(targets, first, final, price, p, q, text, ends, weights)
    return parses, arc_counts


@njit(cache=True)
def _degrees(arcs: Integers, state_count: int, p: int, q: int) -> Integers:
    """The arcs that leave each state once q is merged into p, and equal arcs have fallen together."""
    degree = np.zeros(state_count, np.int64)
    at_p, found = np.empty(len(arcs), np.int64), 0
    for a in range(len(arcs)):
        source = p if arcs[a, 0] == q else arcs[a, 0]
        target = p if arcs[a, 2] == q else arcs[a, 2]
        new = True
        if p in (source, target):
            at_p[found] = (arcs[a, 1] * state_count + source) * state_count + target
            for earlier in range(found):
                new &= at_p[earlier] != at_p[found]
            found += 1
        degree[source] += new
    return degree


@njit(cache=True)
def _parse(
    targets: Integers,
    first: Integers,
    final: Flags,
    price: Floats,
    p: int,
    q: int,
    text: Integers,
    ends: Integers,
    weights: Floats,
) -> float:
    """The cheapest parses of all the strings, where p also has the arcs and the finality of q."""
    n = len(final)
    width = (len(first) - 1) // n
    alive, after = np.zeros(n, np.int64), np.zeros(n, np.int64)
    bits, best = np.zeros(n), np.full(n, np.inf)
    total, start = 0.0, 0
    for string, end in enumerate(ends):
        alive[0], bits[0], count = 0, 0.0, 1
        for t in range(start, end):
            reached = 0
            for j in range(count):
                state = alive[j]
                cost = bits[j] + price[state]
                for half in range(2 if state == p else 1):
                    row = (q if half else state) * width + text[t]
                    for a in range(first[row], first[row + 1]):
                        if best[targets[a]] == np.inf:
                            after[reached] = targets[a]
                            reached += 1
                        best[targets[a]] = min(best[targets[a]], cost)
            count = reached
            for j in range(count):
                alive[j], bits[j] = after[j], best[after[j]]
                best[after[j]] = np.inf
        cheapest = np.inf
        for j in range(count):
            if final[alive[j]] or (alive[j] == p and final[q]):
                cheapest = min(cheapest, bits[j])
        total += weights[string] * cheapest
        start = end
    return total

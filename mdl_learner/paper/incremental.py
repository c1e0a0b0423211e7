"""Greedy merging at incremental cost, for machines too large to parse afresh for every pair of states.

Each string is held to its parse. A merge then changes the total only at the merged states and the states
before them. A cheaper parse can only add to the saving, so each merge made here lowers the true total.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations_with_replacement, product
from math import log2
from typing import Any

from mdl_learner.paper.automaton import Automaton, size_in_bits
from mdl_learner.paper.sample import Sample

EPSILON = 1e-7  # bits; a smaller saving is rounding

Links = set[tuple[int, int]]  # (symbol, the state at the other end)


def count_departures(machine: Automaton, sample: Sample) -> Counter[Any]:
    """How often the cheapest parses leave each state."""
    departures: Counter[Any] = Counter()
    for string, times in sample.counts.items():
        frontiers = [machine.begin()]
        for symbol in string:
            frontiers.append(machine.step(frontiers[-1], symbol))
        last = frontiers.pop()
        state = min((s for s in last if s in machine.finals), key=last.__getitem__)
        for symbol, frontier in zip(reversed(string), reversed(frontiers), strict=True):
            sources = [s for s in frontier if (s, symbol, state) in machine.arcs]
            state = min(sources, key=lambda s: frontier[s] + machine.price[s])
            departures[state] += times
    return departures


class HeldParses:
    """A machine whose start state is 0, with a queue of the merges worth making."""

    def __init__(self, machine: Automaton, sample: Sample) -> None:
        self._alphabet_size = sample.alphabet_size
        self._departures = count_departures(machine, sample)
        states: list[Any] = sorted(machine.states)  # type: ignore[type-var]
        arcs: Any = machine.ordered_arcs
        self._out: dict[int, Links] = {state: set() for state in states}
        self._into: dict[int, Links] = {state: set() for state in states}
        for source, symbol, target in arcs:
            self._out[source].add((symbol, target))
            self._into[target].add((symbol, source))
        self._finals: set[Any] = set(machine.finals)
        self._arc_count = len(arcs)
        # Pairs, in one heap for each number of (arcs, final marks) saved: their price falls with every merge.
        self._pairs: dict[tuple[int, int], list[tuple[float, bool, int, int, int]]] = defaultdict(list)
        # States by (out-degree, final). Of unrelated states, the least used are the cheapest to merge.
        self._quietest: dict[tuple[int, bool], list[tuple[int, int]]] = defaultdict(list)
        self._latest_alike: dict[object, int] = {}
        self._loops: dict[int, set[int]] = defaultdict(set)
        for state in states:
            self._offer(state)

    @property
    def state_count(self) -> int:
        return len(self._out)

    def machine(self) -> Automaton:
        arcs = sorted((source, *link) for source, links in self._out.items() for link in links)
        return Automaton(arcs, [0], self._finals)

    def merge_best(self) -> bool:
        """Make the merge that saves most; False if none saves anything."""
        for p, q in self._unrelated_pairs():
            self._enqueue(p, q)
        best = None
        size = self._size(0, 0, 0)
        for saved in list(self._pairs):
            if top := self._fresh_top(saved):
                bits, *tie_break = top
                option = (round(bits + self._size(1, *saved) - size, 9), *tie_break)
                best = min(best or option, option)
        if best is None or best[0] > -EPSILON:
            return False
        self._merge(*best[-2:])  # type: ignore[arg-type]
        return True

    def _size(self, states_saved: int, arcs_saved: int, marks_saved: int) -> float:
        marks = 1 + len(self._finals) - marks_saved
        return size_in_bits(
            len(self._out) - states_saved, self._arc_count - arcs_saved, marks, self._alphabet_size
        )

    def _score(self, p: int, q: int) -> tuple[tuple[int, int], tuple[float, bool, int, int, int]]:
        """What merging p < q saves in arcs and marks; and its added parse bits, with the tie-break."""
        out, departures = self._out, self._departures
        degree = len({(symbol, p if target == q else target) for symbol, target in out[p] | out[q]})
        arcs_saved = len(out[p]) + len(out[q]) - degree
        bits = sum(departures[s] * log2(degree / len(out[s])) for s in (p, q) if departures[s])
        if shared := self._into[p] & self._into[q]:
            for source, lost in Counter(s for _, s in shared if s not in (p, q)).items():
                arcs_saved += lost
                bits += departures[source] * log2(1 - lost / len(out[source]))
        marks_saved = int(p in self._finals and q in self._finals)
        unlike = self._symbols(p) != self._symbols(q)
        return (arcs_saved, marks_saved), (round(bits, 9), unlike, q - p, p, q)

    def _symbols(self, state: int) -> tuple[frozenset[int], frozenset[int]]:
        return frozenset(s for s, _ in self._into[state]), frozenset(s for s, _ in self._out[state])

    def _enqueue(self, p: int, q: int) -> None:
        if p != q:
            saved, entry = self._score(min(p, q), max(p, q))
            heapq.heappush(self._pairs[saved], entry)

    def _fresh_top(self, saved: tuple[int, int]) -> tuple[float, bool, int, int, int] | None:
        """The best pair of one heap, dropping those that a merge has changed (it queued them anew)."""
        heap = self._pairs[saved]
        while heap:
            p, q = heap[0][-2:]
            if p in self._out and q in self._out and self._score(p, q) == (saved, heap[0]):
                return heap[0]
            heapq.heappop(heap)
        del self._pairs[saved]
        return None

    def _offer(self, state: int) -> None:
        """Queue the merges of a new or changed state in which arcs may fall together, and one look-alike."""
        out, into = self._out, self._into
        partners = {other for _, other in out[state] | into[state]}
        for near, far in ((out, into), (into, out)):
            for symbol, neighbour in near[state]:
                partners.update(other for s, other in far[neighbour] if s == symbol)
                if neighbour == state:  # two loops on one symbol become one
                    partners.update(self._loops[symbol])
                    self._loops[symbol].add(state)
        likeness = (self._symbols(state), len(out[state]))
        partners.add(self._latest_alike.get(likeness, state))
        self._latest_alike[likeness] = state
        for partner in partners & out.keys():
            self._enqueue(state, partner)
        heapq.heappush(self._quietest[self._kind(state)], (self._departures[state], state))

    def _kind(self, state: int) -> tuple[int, bool]:
        return len(self._out[state]), state in self._finals

    def _unrelated_pairs(self) -> Iterator[tuple[int, int]]:
        quietest = []
        for kind, heap in self._quietest.items():
            two: dict[int, int] = {}
            while heap and len(two) < 2:
                departures, state = heapq.heappop(heap)
                if state in self._out and (self._kind(state), self._departures[state]) == (kind, departures):
                    two[state] = departures
            for state, departures in two.items():
                heapq.heappush(heap, (departures, state))
            quietest.append(list(two))
        for left, right in combinations_with_replacement(quietest, 2):
            yield from product(left[:1], right[1:] if left is right else right[:1])

    def _merge(self, p: int, q: int) -> None:
        out, into = self._out, self._into
        arcs = {(q, *link) for link in out[q]} | {(source, symbol, q) for symbol, source in into[q]}
        for source, symbol, target in arcs:
            out[source].remove((symbol, target))
            into[target].remove((symbol, source))
        del out[q], into[q]
        changed = {p}
        for source, symbol, target in arcs:
            source, target = (p if end == q else end for end in (source, target))
            if (symbol, target) in out[source]:
                self._arc_count -= 1
                changed.update((source, target))
            out[source].add((symbol, target))
            into[target].add((symbol, source))
        self._departures[p] += self._departures.pop(q, 0)
        if q in self._finals:
            self._finals.remove(q)
            self._finals.add(p)
        # Arcs that now meet at p can fall together in a merge of their other ends.
        changed.update(end for arc in arcs for end in (arc[0], arc[2]) if end != q)
        changed.update(target for _, target in out[p])
        for state in sorted(changed):
            self._offer(state)

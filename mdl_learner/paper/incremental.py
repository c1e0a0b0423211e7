"""Greedy merging at incremental cost, for machines too large to parse afresh for every pair of states.

Each string is held to its parse. A merge then changes the total only at the merged states and the states
before them. A cheaper parse can only add to the saving, so each merge made here lowers the true total.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations_with_replacement, product
from math import inf, log2
from typing import Any, NamedTuple, cast

from mdl_learner.paper.automaton import Automaton, size_in_bits
from mdl_learner.paper.sample import Sample

EPSILON = 1e-7  # bits; a smaller saving is rounding

Links = set[tuple[int, int]]  # (symbol, the state at the other end)
Saved = tuple[int, int]  # arcs and final marks that a merge makes fall together


class Merge(NamedTuple):
    """In order of preference: the cheapest, then states that read alike, then near ones."""

    bits: float  # added to the parses
    unlike: bool
    distance: int
    p: int
    q: int
    scored_at: int  # the number of states at the time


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
        states = sorted(cast(tuple[int, ...], machine.states))
        arcs = cast(tuple[tuple[int, int, int], ...], machine.ordered_arcs)
        self._out: dict[int, Links] = {state: set() for state in states}
        self._into: dict[int, Links] = {state: set() for state in states}
        for source, symbol, target in arcs:
            self._out[source].add((symbol, target))
            self._into[target].add((symbol, source))
        self._finals: set[Any] = set(machine.finals)
        self._arc_count = len(arcs)
        # Pairs, in one heap for each number of (arcs, final marks) saved: their price falls with every merge.
        self._pairs: dict[Saved, list[Merge]] = defaultdict(list)
        self._scored_at: dict[tuple[int, int], int] = {}
        self._changed_at: dict[int, int] = {}
        self._symbols: dict[int, tuple[frozenset[int], frozenset[int]]] = {}
        # States by (out-degree, final). Of unrelated states, the least used are the cheapest to merge.
        self._quietest: dict[tuple[int, bool], list[tuple[int, int]]] = defaultdict(list)
        self._latest_alike: dict[object, int] = {}
        self._loops: dict[int, set[int]] = defaultdict(set)
        self._offer(states)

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
        size = self._size(0, 0, 0)
        options = [
            (round(top.bits + self._size(1, *saved) - size, 9), top[1:], top)
            for saved in list(self._pairs)
            if (top := self._fresh_top(saved))
        ]
        if not options or min(options)[0] > -EPSILON:
            return False
        best = min(options)[2]
        self._merge(best.p, best.q)
        return True

    def _size(self, states_saved: int, arcs_saved: int, marks_saved: int) -> float:
        marks = 1 + len(self._finals) - marks_saved
        return size_in_bits(
            len(self._out) - states_saved, self._arc_count - arcs_saved, marks, self._alphabet_size
        )

    def _score(self, p: int, q: int) -> tuple[Saved, Merge]:
        out, departures = self._out, self._departures
        degree = len({(symbol, p if target == q else target) for symbol, target in out[p] | out[q]})
        arcs_saved = len(out[p]) + len(out[q]) - degree
        bits = sum(departures[s] * log2(degree / len(out[s])) for s in (p, q) if departures[s])
        if shared := self._into[p] & self._into[q]:
            for source, lost in Counter(s for _, s in shared if s not in (p, q)).items():
                arcs_saved += lost
                bits += departures[source] * log2(1 - lost / len(out[source]))
        marks_saved = int(p in self._finals and q in self._finals)
        unlike = self._symbols[p] != self._symbols[q]
        return (arcs_saved, marks_saved), Merge(round(bits, 9), unlike, q - p, p, q, len(out))

    def _is_fresh(self, p: int, q: int, scored_at: float) -> bool:
        return scored_at <= self._changed_at[p] and scored_at <= self._changed_at[q]

    def _enqueue(self, p: int, q: int) -> None:
        p, q = min(p, q), max(p, q)
        if p != q and not self._is_fresh(p, q, self._scored_at.get((p, q), inf)):
            saved, merge = self._score(p, q)
            self._scored_at[p, q] = merge.scored_at
            heapq.heappush(self._pairs[saved], merge)

    def _fresh_top(self, saved: Saved) -> Merge | None:
        """The best merge of one heap, dropping those whose states have changed since."""
        heap = self._pairs[saved]
        while heap and not self._is_fresh(heap[0].p, heap[0].q, heap[0].scored_at):
            heapq.heappop(heap)
        if heap:
            return heap[0]
        del self._pairs[saved]
        return None

    def _offer(self, changed: list[int]) -> None:
        """Queue anew the merges of states that have changed."""
        out, into = self._out, self._into
        for state in changed:
            self._changed_at[state] = len(out)
            self._symbols[state] = frozenset(s for s, _ in into[state]), frozenset(s for s, _ in out[state])
            heapq.heappush(self._quietest[self._kind(state)], (self._departures[state], state))
        for state in changed:
            for partner in self._partners(state):
                self._enqueue(state, partner)

    def _partners(self, state: int) -> set[int]:
        """The states whose arcs may fall together with this one's, and the last one that read alike."""
        out, into = self._out, self._into
        partners = {other for _, other in out[state] | into[state]}
        for near, far in ((out, into), (into, out)):
            for symbol, neighbour in near[state]:
                partners.update(other for s, other in far[neighbour] if s == symbol)
                if neighbour == state:  # two loops on one symbol become one
                    self._loops[symbol].add(state)
                    self._loops[symbol] &= out.keys()
                    partners |= self._loops[symbol]
        likeness = (self._symbols[state], len(out[state]))
        partners.add(self._latest_alike.get(likeness, state))
        self._latest_alike[likeness] = state
        return partners & out.keys()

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
        self._changed_at[q] = 0
        changed, repriced = {p}, {p}
        for source, symbol, target in arcs:
            source, target = (p if end == q else end for end in (source, target))
            if (symbol, target) in out[source]:
                self._arc_count -= 1
                repriced.add(source)
            out[source].add((symbol, target))
            into[target].add((symbol, source))
            changed.update((source, target))
        self._departures[p] += self._departures.pop(q, 0)
        if q in self._finals:
            self._finals.remove(q)
            self._finals.add(p)
        # Merging two targets of one state can lower that state's price, so their scores depend on it.
        changed.update(target for source in repriced for _, target in out[source])
        self._offer(sorted(changed))

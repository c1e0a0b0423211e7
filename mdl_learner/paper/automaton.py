"""Non-deterministic automata with the paper's two costs, its prototypes, and its `and` and `or`."""

import heapq
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import count
from typing import Any

from lab_common.errors import InputError

State = Hashable
Symbol = Hashable
Arc = tuple[State, Symbol, State]
Frontier = dict[State, float]  # the bits of the cheapest way into each state that a prefix can reach

EMPTY = None  # the symbol of an arc that reads nothing
MAX_PRODUCT_ARCS = 500_000


def size_in_bits(states: int, arcs: Any, marks: Any, alphabet_size: int) -> Any:
    """The paper's size(M). `marks` counts the start states plus the final states. Counts may be arrays."""
    state_bits = math.log2(max(states, 1))
    return arcs * (2 * state_bits + math.log2(alphabet_size + 1)) + marks * state_bits


class Automaton:
    """Arcs are (source, symbol, target). States and symbols are any hashable values; None reads nothing."""

    def __init__(self, arcs: Iterable[Arc], starts: Iterable[State], finals: Iterable[State]) -> None:
        self.ordered_arcs = tuple(dict.fromkeys((source, symbol, target) for source, symbol, target in arcs))
        self.arcs = frozenset(self.ordered_arcs)
        self._starts = tuple(dict.fromkeys(starts))
        self.starts = frozenset(self._starts)
        self.finals = frozenset(finals)
        ends = (state for source, _, target in self.ordered_arcs for state in (source, target))
        self.states = tuple(dict.fromkeys((*self._starts, *ends, *self.finals)))
        self._targets: dict[State, dict[Symbol, list[State]]] = {state: {} for state in self.states}
        for source, symbol, target in self.ordered_arcs:
            self._targets[source].setdefault(symbol, []).append(target)
        # Leaving a state costs log2(z), for the z arcs that leave it.
        self.price = {s: math.log2(sum(map(len, out.values())) or 1) for s, out in self._targets.items()}
        self._has_empty_arcs = any(EMPTY in out for out in self._targets.values())

    def __repr__(self) -> str:
        return (
            f"Automaton(arcs={list(self.ordered_arcs)}, starts={set(self.starts)}, finals={set(self.finals)})"
        )

    def size(self, alphabet_size: int) -> float:
        """Bits to write the machine down."""
        used = len({symbol for _, symbol, _ in self.arcs} - {EMPTY})
        if alphabet_size < used:
            raise InputError(f"alphabet_size is {alphabet_size}, but there are {used} different symbols")
        marks = len(self.starts) + len(self.finals)
        return size_in_bits(len(self.states), len(self.arcs), marks, alphabet_size)

    def cost(self, string: Iterable[Symbol]) -> float:
        """The paper's enc: bits of the cheapest parse, or infinity outside the language."""
        frontier = self.begin()
        for symbol in string:
            if not (frontier := self.step(frontier, symbol)):
                break
        return self.finish(frontier)

    def begin(self) -> Frontier:
        """The frontier before any symbol. Choosing a start state is free."""
        return self._close(dict.fromkeys(self._starts, 0.0))

    def step(self, frontier: Frontier, symbol: Symbol) -> Frontier:
        """The frontier after one more symbol; empty once no parse is left."""
        after: Frontier = {}
        if symbol is not EMPTY:
            for state, bits in frontier.items():
                bits += self.price[state]
                for target in self._targets[state].get(symbol, ()):
                    if bits < after.get(target, math.inf):
                        after[target] = bits
        return self._close(after)

    def finish(self, frontier: Frontier) -> float:
        """The cost of stopping here. Stopping in a final state is free."""
        return min((bits for state, bits in frontier.items() if state in self.finals), default=math.inf)

    def prototypes(self, k: int) -> list[tuple[tuple[Symbol, ...], float]]:
        """The k most typical strings with their costs: the cheapest, and among equals the shortest."""
        to_go = self._cheapest_endings()
        found: list[tuple[tuple[Symbol, ...], float]] = []
        queue: list[tuple[float, int, int, int, tuple[Symbol, ...], Frontier | None]] = []
        order = count()

        def enqueue(prefix: tuple[Symbol, ...], frontier: Frontier) -> None:
            endings = [
                (round(bits + to_go[s][0], 9), to_go[s][1]) for s, bits in frontier.items() if s in to_go
            ]
            if endings:  # the estimate is exact, so following the longest prefix first wastes no step
                bits, length = min(endings)
                heapq.heappush(queue, (bits, len(prefix) + length, length, next(order), prefix, frontier))

        enqueue((), self.begin())
        while queue and len(found) < k:
            *_, prefix, frontier = heapq.heappop(queue)
            if frontier is None:
                found.append((prefix, self.cost(prefix)))
                continue
            if (bits := self.finish(frontier)) < math.inf:
                heapq.heappush(queue, (round(bits, 9), len(prefix), 0, next(order), prefix, None))
            for symbol in dict.fromkeys(symbol for state in frontier for symbol in self._targets[state]):
                enqueue((*prefix, symbol), self.step(frontier, symbol))
        return found

    def __and__(self, other: "Automaton") -> "Automaton":
        """The product of the two machines, less its dead states and arcs."""
        pairs = [(left, right) for left in self._starts for right in other._starts]
        number = {pair: index for index, pair in enumerate(pairs)}
        starts = list(number.values())
        arcs: list[Arc] = []
        for pair in pairs:  # grows as pairs are reached
            for symbol, target in self._joint_moves(other, *pair):
                if target not in number:
                    number[target] = len(pairs)
                    pairs.append(target)
                arcs.append((number[pair], symbol, number[target]))
                if len(arcs) > MAX_PRODUCT_ARCS:
                    raise InputError(f"the product has more than the limit of {MAX_PRODUCT_ARCS:,} arcs")
        finals = [
            number[left, right] for left, right in pairs if left in self.finals and right in other.finals
        ]
        alive = Automaton(arcs, starts, finals)._cheapest_endings()
        return Automaton((arc for arc in arcs if arc[2] in alive), filter(alive.__contains__, starts), finals)

    def __or__(self, other: "Automaton") -> "Automaton":
        """Both machines side by side, with a new start state and an empty arc from it to each old start."""
        arcs: list[Arc] = []
        finals: list[State] = []
        for first, machine in ((1, self), (1 + len(self.states), other)):
            number = {state: index for index, state in enumerate(machine.states, first)}
            arcs += [(0, EMPTY, number[start]) for start in machine._starts]
            arcs += [
                (number[source], symbol, number[target]) for source, symbol, target in machine.ordered_arcs
            ]
            finals += [number[final] for final in machine.finals]
        return Automaton(arcs, [0], finals)

    def _joint_moves(
        self, other: "Automaton", left: State, right: State
    ) -> Iterator[tuple[Symbol, tuple[State, State]]]:
        for symbol, targets in self._targets[left].items():
            partners = [right] if symbol is EMPTY else other._targets[right].get(symbol, [])
            yield from ((symbol, (target, partner)) for target in targets for partner in partners)
        yield from ((EMPTY, (left, target)) for target in other._targets[right].get(EMPTY, ()))

    def _close(self, frontier: Frontier) -> Frontier:
        """Follow the empty arcs."""
        pending = list(frontier) if self._has_empty_arcs else []
        for state in pending:  # grows while states get cheaper
            bits = frontier[state] + self.price[state]
            for target in self._targets[state].get(EMPTY, ()):
                if bits < frontier.get(target, math.inf):
                    frontier[target] = bits
                    pending.append(target)
        return frontier

    def _cheapest_endings(self) -> dict[State, tuple[float, int]]:
        """For each state that can reach a final one: the least bits, then symbols, that this takes."""
        entering = defaultdict(list)
        for source, symbol, target in self.ordered_arcs:
            entering[target].append((source, symbol))
        order = count()
        queue = [(0.0, 0, next(order), 0.0, final) for final in self.finals]
        endings: dict[State, tuple[float, int]] = {}
        while queue:
            _, length, _, bits, state = heapq.heappop(queue)
            if state not in endings:
                endings[state] = bits, length
                for source, symbol in entering[state]:
                    more = bits + self.price[source]
                    longer = length + (symbol is not EMPTY)
                    heapq.heappush(queue, (round(more, 9), longer, next(order), more, source))
        return endings

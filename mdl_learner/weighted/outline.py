"""A concept with its clocks merged away: one state for each symbol. This is what gets drawn."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mdl_learner.recognition.concept import Prototype
from mdl_learner.recognition.graph import Arc, Graph, State
from mdl_learner.weighted.history import Floats, History, Ints

MOVES = 6  # in a prototype
BEAM = 12
BRANCHES = 4  # the likeliest arcs out of a state are tried
FLICKER = 2  # readings; a stay no longer than this is a robot on a boundary
MAX_STAY = 150


@dataclass(frozen=True)
class Outline:
    shares: Mapping[tuple[int, int], float]  # of all steps, by (symbol, next symbol)
    stays: Mapping[int, Sequence[int]]  # for each symbol: a short, a middling and a long stay

    @classmethod
    def of(cls, strings: Sequence[Ints]) -> "Outline":
        history = History(strings)
        symbols = history.symbols.tolist()
        lengths = np.diff(history.begins, append=len(history.run)).tolist()
        counts: Counter[tuple[int, int]] = Counter()
        stays = defaultdict(list)
        for run, (symbol, length, opens) in enumerate(
            zip(symbols, lengths, history.opens.tolist(), strict=True)
        ):
            counts[symbol, symbol] += length - 1
            counts[symbols[run - 1], symbol] += not opens
            stays[symbol].append(length)
        shares = +counts or {(symbol, symbol): 1 for symbol in stays}
        return cls(_normalised(shares), {symbol: _quartiles(lengths) for symbol, lengths in stays.items()})

    def __and__(self, other: "Outline") -> "Outline":
        """The arcs that both have."""
        shares = {
            arc: math.sqrt(self.shares[arc] * other.shares[arc]) for arc in self.shares if arc in other.shares
        }
        stays = {s: sorted({*self.stays[s], *other.stays[s]}) for s in self.stays if s in other.stays}
        return Outline(_normalised(shares), stays)

    def graph(self, name: Callable[[int], str], part: Callable[[int], int] = int) -> Graph:
        """With `part`, the states that agree in that part of their symbol are merged."""
        shares: dict[tuple[int, int], float] = defaultdict(float)
        leaving: dict[int, float] = defaultdict(float)
        for (source, target), share in self.shares.items():
            shares[part(source), part(target)] += share
            leaving[part(source)] += share
        symbols = sorted({symbol for arc in shares for symbol in arc})
        return Graph(
            [State(symbol, name(symbol), symbol, leaving[symbol]) for symbol in symbols],
            [Arc(a, b, b, name(b), share / leaving[a], share) for (a, b), share in sorted(shares.items())],
        )

    def prototypes(self, k: int, cost: Callable[[Sequence[Ints]], Floats]) -> list[Prototype]:
        """The cheapest routes of MOVES moves with ordinary stays, by beam search under the full code.

        The cheapest strings of all would be the shortest, or never move, and show nothing.
        """
        onward = defaultdict(list)
        visits: dict[int, float] = defaultdict(float)
        for (source, target), share in sorted(self.shares.items(), key=lambda item: -item[1]):
            visits[source] += share
            if source != target:
                onward[source].append(target)
        width = max(k, BEAM)
        beam: list[tuple[tuple[int, ...], Prototype]] = [((), Prototype((), 0.0))]
        for _ in range(MOVES + 1):
            longer = [
                ((*route, symbol), found.symbols + (symbol,) * stay)
                for route, found in beam
                for symbol in (onward[route[-1]][:BRANCHES] if route else _most(visits, 2 * width))
                for stay in self.stays[symbol]
            ]
            if not longer:
                break
            bits = cost([np.array(symbols) for _, symbols in longer])
            cheapest: dict[tuple[int, ...], Prototype] = {}
            for index in np.argsort(bits, kind="stable"):
                route, symbols = longer[index]
                cheapest.setdefault(route, Prototype(symbols, float(bits[index])))
            beam = list(cheapest.items())[:width]
        return [found for route, found in beam[:k] if route]


def _most(amounts: Mapping[int, float], count: int) -> list[int]:
    return sorted(amounts, key=lambda key: -amounts[key])[:count]


def _normalised(amounts: Mapping[tuple[int, int], float]) -> dict[tuple[int, int], float]:
    total = sum(amounts.values())
    return {arc: amount / total for arc, amount in amounts.items()}


def _quartiles(lengths: list[int]) -> list[int]:
    real = [length for length in lengths if length > FLICKER]
    ordered = sorted(real if 2 * len(real) > len(lengths) else lengths)
    return sorted({min(ordered[len(ordered) * quarter // 4], MAX_STAY) for quarter in (1, 2, 3)})

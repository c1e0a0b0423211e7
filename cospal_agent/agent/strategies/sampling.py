"""Draw a short list of actions worth assessing, out of any number, without listing them all.

Arguments are filled in one at a time. Whenever the partial actions grow too many, a weighted draw keeps
those that are near a clause, of a rare kind, or linked, as far as their arguments so far can tell.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cospal_agent.agent.learning.describing import Describer, StateBatch
from cospal_agent.agent.learning.language import Language
from cospal_agent.agent.learning.literals import arguments_of

ROWS = 4000  # partial actions at one time
EVENNESS = 0.8  # 1 would draw every kind equally often, and 0 every action
MISS_BITS = 1.6  # against an action, for each literal that it fails in the nearest clause
LINK_BITS, MAX_LINKS = 3.0, 2  # for an action, for each link that it has


class Guide(NamedTuple):
    """Rows of the language that steer the draw."""

    clauses: Sequence[Sequence[int]]
    links: Sequence[int]
    others: Sequence[int]  # they only tell kinds apart


class Sampler:
    def __init__(
        self, language: Language, types: Sequence[str], guide: Guide, rng: np.random.Generator
    ) -> None:
        self._types, self._rng, half = types, rng, len(language.calls)
        rows = [*(row for clause in guide.clauses for row in clause), *guide.links, *guide.others]
        places = {row: place for place, row in enumerate(dict.fromkeys(row % half for row in rows))}
        self._calls = [language.calls[row] for row in places]
        self._needs = [arguments_of(call) for call in self._calls]
        # Each tally is a constant plus a weighted sum of the calls: misses of each clause, links, and kind.
        self._weights = np.zeros((len(guide.clauses) + 2, len(places)), np.float32)
        self._offsets = np.zeros_like(self._weights)
        for number, clause in enumerate(guide.clauses):
            for row in clause:
                self._weights[number, places[row % half]] += 1 if row >= half else -1
                self._offsets[number, places[row % half]] += row < half
        self._weights[-2, [places[row] for row in guide.links]] = 1
        self._weights[-1] = rng.integers(1 << 16, size=len(places))
        self._order = self._best_order()
        self._stages: dict[tuple[int, int], tuple[Describer, np.ndarray, np.ndarray]] = {}

    def draw(self, batch: StateBatch, count: int) -> np.ndarray:
        """Up to `count` bindings in the batch's states, which have the same objects."""
        bindings: np.ndarray = np.zeros((1 + len(self._types), len(batch.states)), np.intp)
        bindings[0] = np.arange(len(batch.states))
        tallies: np.ndarray = np.zeros((len(self._weights), len(batch.states)), np.float32)
        judged = -1
        for filled in range(len(self._order) + 1):
            place = self._order[filled] if filled < len(self._order) else None
            values = batch.code(() if place is None else batch.states[0].objects[self._types[place]])
            room = count if place is None else max(ROWS // max(len(values), 1), 8)
            if bindings.shape[1] > room:
                describer, weights, offsets = self._stage(judged, filled)
                tallies = tallies + weights @ describer.describe(batch, bindings) + offsets
                kept, judged = self._winners(tallies, room), filled
                bindings, tallies = bindings[:, kept], tallies[:, kept]
            if place is not None:
                times = bindings.shape[1]
                bindings, tallies = bindings.repeat(len(values), axis=1), tallies.repeat(len(values), axis=1)
                bindings[1 + place] = np.tile(values, times)
        return bindings

    def _winners(self, tallies: np.ndarray, count: int) -> np.ndarray:
        kinds = tallies[-1].astype(np.intp) & 0xFFFF
        handicap = EVENNESS * np.log2(np.bincount(kinds).take(kinds), dtype=np.float32)
        handicap += MISS_BITS * tallies[:-2].min(axis=0) - LINK_BITS * np.minimum(tallies[-2], MAX_LINKS)
        race = handicap + np.log2(self._rng.standard_exponential(len(kinds), np.float32) + 1e-12)
        return np.sort(np.argpartition(race, count)[:count])

    def _stage(self, judged: int, filled: int) -> tuple[Describer, np.ndarray, np.ndarray]:
        """The calls that can be answered with `filled` arguments, but not with `judged`."""
        if (judged, filled) not in self._stages:
            last = [max((self._order.index(place) + 1 for place in need), default=0) for need in self._needs]
            ready = [number for number, at in enumerate(last) if judged < at <= filled]
            describer = Describer([self._calls[number] for number in ready])
            offsets = self._offsets[:, ready].sum(axis=1, keepdims=True)
            self._stages[judged, filled] = describer, self._weights[:, ready], offsets
        return self._stages[judged, filled]

    def _best_order(self) -> list[int]:
        """Next comes the argument that brings the most literals nearest to an answer."""
        worth = 0.1 + np.abs(self._weights[:-2]).sum(axis=0)
        order: list[int] = []
        while rest := [place for place in range(len(self._types)) if place not in order]:
            gains = dict.fromkeys(rest, 0.0)
            for need, weight in zip(self._needs, worth.tolist(), strict=True):
                for place in (missing := need.difference(order)):
                    gains[place] += weight / 4 ** len(missing)
            order.append(max(rest, key=gains.__getitem__))
        return order

"""The variables of one table, with their values, and the ways to fill a mode with them."""

import math
from collections.abc import Mapping, Sequence
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from cospal_agent.ilp.bias import EQUALS, Bias, Mode
from cospal_agent.ilp.clauses import Call, Constant, Variable

RELATION_BITS = 1.0  # for each variable of a literal after the first
MAX_COMBINATIONS = 3000  # of variables, looked at for one mode


class Known(NamedTuple):
    variable: Variable
    values: np.ndarray  # a code for each binding
    bits: float = 0.0
    depth: int = 0
    goals: int = 0  # a bit for each goal that derives it


class Inputs(NamedTuple):
    """Variables for some places of a mode."""

    mode: Mode
    places: tuple[int, ...]
    known: tuple[Known, ...]
    bits: float
    goals: int

    @property
    def depth(self) -> int:
        return 1 + max((known.depth for known in self.known), default=0)

    def call(self, constants: Sequence[Any] = ()) -> Call:
        args: dict[int, Any] = {place: k.variable for place, k in zip(self.places, self.known, strict=True)}
        args.update(zip(self.mode.places("#"), map(Constant, constants), strict=False))
        return Call(self.mode.name, tuple(map(args.get, range(len(self.mode.signs)))))

    @property
    def open_places(self) -> list[int]:
        return [place for place in range(len(self.mode.signs)) if place not in self.places]

    def outputs(self, call: Call, values: Mapping[int, np.ndarray], bits: float, goal: int) -> list[Known]:
        """The variables that the call binds. One in the place of a constant has a type that starts with #."""
        kinds = [
            "#" * (sign == "#") + kind for sign, kind in zip(self.mode.signs, self.mode.types, strict=True)
        ]
        return [
            Known(Variable(kinds[place], place, call), codes, bits, self.depth, self.goals | goal)
            for place, codes in values.items()
        ]


class Variables:
    """`base` has a bit for each goal that every clause of the table has. `goals` counts the bits in use."""

    def __init__(self, bias: Bias, known: Sequence[Known] = (), base: int = 0, goals: int = 0) -> None:
        self._bias, self.base, self.goals = bias, base, goals
        self.known: list[Known] = []
        self.by_type: dict[str, list[int]] = {}  # numbers in `known`, the cheapest first
        self.add(known)

    def add(self, new: Sequence[Known]) -> None:
        for known in new:
            self.by_type.setdefault(known.variable.type, []).append(len(self.known))
            self.known.append(known)
        for numbers in self.by_type.values():
            numbers.sort(key=lambda number: self.known[number].bits)

    def new_goal(self) -> int:
        self.goals += 1
        return 1 << self.goals

    def fillings(self, mode: Mode, places: tuple[int, ...], since: int, limit: int) -> list[Inputs]:
        """The cheapest ways to fill the places, with some variable whose number is `since` or more."""
        options = [self.by_type.get(mode.types[place], []) for place in places]
        if not all(options) or max(map(max, options), default=0) < since:
            return []
        each = max(2, round(MAX_COMBINATIONS ** (1 / max(len(places), 1))))
        extra = self._bias.surcharges.get(mode.predicate, 0) + RELATION_BITS * max(len(places) - 1, 0)
        spare = (self._bias.length or math.inf) - 1 - (mode.name != EQUALS)
        found = []
        for numbers in islice(product(*(option[:each] for option in options)), 2 * MAX_COMBINATIONS):
            if max(numbers, default=0) >= since and (mode.name != EQUALS or numbers[0] < numbers[1]):
                chosen, bits, goals = [self.known[number] for number in numbers], extra, 0
                for known in chosen:
                    bits, goals = bits + known.bits, goals | known.goals
                if (goals | self.base).bit_count() <= spare:
                    found.append((bits, chosen, goals))
        found.sort(key=lambda filling: filling[0])
        return [Inputs(mode, places, tuple(chosen), bits, goals) for bits, chosen, goals in found[:limit]]

    def distinct(self, found: list[Known], limit: int) -> list[Known]:
        """The cheapest of `found` that differ, where they have a value, from the others of their type."""
        kept: list[Known] = []
        values = {kind: [self.known[n].values for n in numbers] for kind, numbers in self.by_type.items()}
        for known in sorted(found, key=lambda known: known.bits):
            others = values.setdefault(known.variable.type, [])
            defined = np.flatnonzero(known.values)
            own = known.values[defined]
            same = (other[defined[0]] == own[0] and (other[defined] == own).all() for other in others)
            if known.variable.type.startswith("#") or not any(same):
                kept.append(known)
                others.append(known.values)
                if len(kept) == limit:
                    break
        return kept

"""The truth of every literal of a language for every binding, with one look-up for each predicate."""

from collections.abc import Sequence

import numpy as np

from cospal_agent.ilp.bindings import Bindings
from cospal_agent.ilp.clauses import Call, Constant, Literal, Variable

_Pattern = tuple[tuple[str, int], tuple[int, ...]]  # a predicate, and its bound places


class Describer:
    def __init__(self, literals: Sequence[Literal]) -> None:
        self._slots: dict[Variable | Constant, int] = {}
        self._depths: list[int] = []
        self._given: list[Variable | Constant] = []  # the terms that the bindings supply
        steps: dict[tuple[int, _Pattern, int], list[list[int]]] = {}
        self._steps_found = steps
        tests: dict[_Pattern, dict[Call, list[int]]] = {}
        for literal in literals:
            tests.setdefault(_pattern(literal.call), {})[literal.call] = self._arguments(literal.call)
        calls = {call: row for row, call in enumerate(call for group in tests.values() for call in group)}
        self._steps = [(*key[1:], np.array(steps[key]).T) for key in sorted(steps)]
        self._tests = [
            (pattern, len(group), np.array(list(group.values())).T) for pattern, group in tests.items()
        ]
        self._rows = np.array([calls[literal.call] for literal in literals], np.intp)
        self._negated = np.array([literal.negated for literal in literals], bool)[:, None]

    def describe(self, bindings: Bindings) -> np.ndarray:
        """A row for each literal, a column for each binding."""
        facts, count = bindings.facts, len(bindings.owners)
        values = np.empty((len(self._slots), count), np.intp)
        for term in self._given:
            values[self._slots[term]] = bindings.value(term)
        for pattern, place, slots in self._steps:
            index = facts.index(*pattern)
            values[slots[0]] = index.columns[place].take(index.first(values[slots[1:]]))
        truth = [
            np.broadcast_to(facts.answer(*pattern, values[slots] if len(slots) else []) != 0, (size, count))
            for pattern, size, slots in self._tests
        ]
        return np.concatenate([*truth, np.empty((0, count), bool)])[self._rows] ^ self._negated

    def _arguments(self, call: Call) -> list[int]:
        return [self._slot(arg) for arg in call.args if arg is not None]

    def _slot(self, term: Variable | Constant) -> int:
        if term not in self._slots:
            depth = 0
            if isinstance(term, Variable) and term.call and not term.call.choice:
                inputs = self._arguments(term.call)
                depth = 1 + max((self._depths[slot] for slot in inputs), default=0)
                step = self._steps_found.setdefault((depth, _pattern(term.call), term.place), [])
                step.append([len(self._slots), *inputs])
            else:
                self._given.append(term)
            self._slots[term] = len(self._slots)
            self._depths.append(depth)
        return self._slots[term]


def _pattern(call: Call) -> _Pattern:
    return (call.name, len(call.args)), call.bound

"""Collect the tests that one table could have, and keep the cheapest."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from cospal_agent.ilp.bias import Bias, Mode
from cospal_agent.ilp.clauses import Call, Literal
from cospal_agent.ilp.facts import UNDEFINED
from cospal_agent.ilp.inducer.joined import JoinedTest
from cospal_agent.ilp.inducer.relations import Relations, distinct_rows
from cospal_agent.ilp.inducer.variables import Inputs

LITERAL_BITS = 3.0
NEGATION_BITS = 0.5


class Offer(NamedTuple):
    """A call that is made only if its test is kept."""

    call: Callable[[], Call]
    bits: float
    goals: int
    is_goal: bool  # it is written as a goal of its own, not as a shared variable or a goal among `goals`


class Candidates:
    """Of the `size` bindings, the first `positive` are those of positive examples."""

    def __init__(self, bias: Bias, relations: Relations, size: int, positive: int, constants: int) -> None:
        self._bias, self._relations = bias, relations
        self._size, self._positive, self._constants = size, positive, constants
        self._found: list[tuple[float, np.ndarray, Offer, bool]] = []

    def add(self, mode: Mode, truth: np.ndarray, offers: Sequence[Offer]) -> None:
        """Take the rows, or their negations, that hold for some positive example and not always."""
        for negated in [True] if mode.negated else [False, True][: 1 + self._bias.negation]:
            if negated and mode.predicate == self._bias.head.predicate:
                continue
            rows = ~truth if negated else truth
            for row in np.flatnonzero(rows[:, : self._positive].any(axis=1) & ~rows.all(axis=1)).tolist():
                bits = max(offers[row].bits + LITERAL_BITS + NEGATION_BITS * negated, 1)
                self._found.append((bits, rows[row], offers[row], negated))

    def add_constants(self, inputs: Inputs, bindings: np.ndarray, columns: np.ndarray, is_goal: bool) -> None:
        """A test for each of the commonest tuples of constants. `columns` has one for each of `bindings`."""
        keys, samples = distinct_rows(columns)
        counted = keys if inputs.mode.negated or self._bias.negation else keys[bindings < self._positive]
        counts = np.bincount(counted, minlength=len(samples)) * (columns[0, samples] != UNDEFINED)
        common = np.argsort(-counts, kind="stable")[: min(self._constants, np.count_nonzero(counts))]
        rows = np.full(len(samples), len(common))
        rows[common] = np.arange(len(common))
        truth = np.zeros((len(common) + 1, self._size), bool)
        truth[rows[keys], bindings] = True
        self.add(
            inputs.mode, truth[:-1], self.offers(inputs, columns[:, samples[common]], len(samples), is_goal)
        )

    def offers(self, inputs: Inputs, columns: np.ndarray, among: int, is_goal: bool) -> list[Offer]:
        """One for each column of constants, each chosen from `among` of them."""
        bits, constants = inputs.bits + math.log2(1 + among), self._relations.constants
        return [
            Offer(partial(inputs.call, [constants[code] for code in codes]), bits, inputs.goals, is_goal)
            for codes in columns.T.tolist()
        ]

    def cheapest(self, limit: int, new_goal: Callable[[], int]) -> tuple[list[JoinedTest], np.ndarray]:
        """The tests, no two alike on every binding, and their truth with the axes (test, binding)."""
        tests: list[JoinedTest] = []
        rows, seen = [], set()
        for bits, truth, offer, negated in sorted(self._found, key=lambda found: found[0]):
            if len(tests) < limit and (key := np.packbits(truth).tobytes()) not in seen:
                seen.add(key)
                goal = new_goal() if offer.is_goal or negated else 0
                tests.append(JoinedTest(Literal(offer.call(), negated), bits, offer.goals | goal))
                rows.append(truth)
        return tests, np.array(rows, bool).reshape(len(tests), self._size)

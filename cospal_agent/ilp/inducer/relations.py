"""The background's answers, listed or derived, with each value coded as a small integer."""

import math
from collections.abc import Collection, Iterable, Sequence
from copy import copy
from itertools import chain, count
from typing import Any

import numpy as np

from cospal_agent.ilp.background.program import Program
from cospal_agent.ilp.background.tabling import Tabling
from cospal_agent.ilp.facts import UNDEFINED, Index
from cospal_agent.ilp.syntax import Predicate


class TooManyBindingsError(Exception):
    """Some calls have more answers, or take more deriving, than the caller has room for."""


class DerivedIndex:
    """Like an Index, for a predicate with rules. It grows by the answers to each call that is new."""

    def __init__(self, predicate: Predicate, bound: tuple[int, ...], relations: "Relations") -> None:
        self._predicate, self._bound, self._relations = predicate, bound, relations
        self._firsts: dict[tuple[int, ...], int] = {}
        self.columns, self.counts = np.zeros((predicate[1], 1), np.intp), np.zeros(1, np.intp)

    def first(self, inputs: Sequence[np.ndarray]) -> np.ndarray:
        inputs = np.broadcast_arrays(*inputs)
        shape = inputs[0].shape if inputs else (1,)
        inverse, samples = distinct_rows([codes.ravel() for codes in inputs] or [np.zeros(1, np.intp)])
        calls = (
            list(zip(*(codes.flat[samples].tolist() for codes in inputs), strict=True)) if inputs else [()]
        )
        self._derive([call for call in calls if call not in self._firsts and UNDEFINED not in call])
        return np.array([self._firsts.get(call, 0) for call in calls], np.intp)[inverse].reshape(shape)

    def _derive(self, calls: list[tuple[int, ...]]) -> None:
        relations, args = self._relations, [None] * self._predicate[1]
        rows: list[tuple] = []
        counts: list[int] = []
        try:
            for call in calls:
                if relations.tables.steps > relations.step_limit:
                    raise TooManyBindingsError
                for place, code in zip(self._bound, call, strict=True):
                    args[place] = relations.constants[code]
                answers = relations.tables.answers(self._predicate[0], args)
                self._firsts[call] = len(self.counts) + len(rows) if answers else 0
                rows += answers
                counts += [len(answers)] * len(answers)
        finally:
            if rows:
                self.columns = np.hstack([self.columns, relations.rows_coded(rows, len(args)).T])
                self.counts = np.concatenate([self.counts, counts])


class Relations:
    def __init__(self, program: Program) -> None:
        self.program, self.tables = program, Tabling(program)
        self.step_limit = math.inf  # of the tables, past which nothing more is derived
        self.constants: list[Any] = [None]
        self._codes: dict[Any, int] = {}
        self._rows: dict[Predicate, np.ndarray] = {}
        self._indexes: dict[tuple[Predicate, tuple[int, ...]], Index | DerivedIndex] = {}

    def of(self, program: Program, max_steps: int) -> "Relations":
        """The answers of another program, in the same codes. The two may differ only in what they derive."""
        other = copy(self)
        other.program, other.tables = program, Tabling(program, max_steps)
        other._indexes = {key: index for key, index in self._indexes.items() if not program.derives(key[0])}
        return other

    def code(self, values: Iterable[Any]) -> np.ndarray:
        values, codes = list(values), self._codes
        new = [value for value in dict.fromkeys(values) if value not in codes]
        codes.update(zip(new, count(len(self.constants))))
        self.constants += new
        return np.fromiter(map(codes.__getitem__, values), np.intp, len(values))

    def rows_coded(self, rows: Collection[tuple], arity: int) -> np.ndarray:
        return self.code(chain.from_iterable(rows)).reshape(len(rows), arity)

    def index(self, predicate: Predicate, bound: tuple[int, ...]) -> Index | DerivedIndex:
        if (predicate, bound) not in self._indexes:
            if self.program.derives(predicate):
                self._indexes[predicate, bound] = DerivedIndex(predicate, bound, self)
            else:
                if predicate not in self._rows:
                    rows = dict.fromkeys(self.program.facts(predicate))
                    self._rows[predicate] = self.rows_coded(rows, predicate[1])
                self._indexes[predicate, bound] = Index(
                    predicate, self._rows[predicate], bound, len(self.constants)
                )
        return self._indexes[predicate, bound]

    def answer(
        self, predicate: Predicate, bound: tuple[int, ...], inputs: Sequence[np.ndarray]
    ) -> np.ndarray:
        """Nonzero where the call succeeds: the number of its first fact."""
        if predicate == ("=", 2):
            return (inputs[0] == inputs[1]) & (inputs[0] != UNDEFINED)
        return self.index(predicate, bound).first(inputs)


def distinct_rows(columns: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """A number for each row of codes, the same for equal rows; and for each number, a row that has it."""
    numbers: Any = 0
    for codes in columns:
        keys = numbers * (codes.max(initial=0) + 1) + codes
        if keys.max(initial=0) < 8 * len(keys) + 1000:  # few enough to tick off, which is faster than to sort
            present = np.bincount(keys) > 0
            numbers = (present.cumsum() - 1)[keys]
        else:
            numbers = np.unique(keys, return_inverse=True)[1]
    samples = np.zeros(numbers.max(initial=-1) + 1, np.intp)
    samples[numbers] = np.arange(len(numbers))
    return numbers, samples


def all_answers(index: Index | DerivedIndex, firsts: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """For each answer of each call: which call it is of, and its fact."""
    counts = index.counts[firsts]
    if counts.sum() > limit:
        raise TooManyBindingsError
    calls = np.repeat(np.arange(len(counts)), counts)
    return calls, (firsts - (counts.cumsum() - counts))[calls] + np.arange(len(calls))

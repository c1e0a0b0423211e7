"""Facts, indexed so that one call is answered for a whole array of bindings at once."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from cospal_agent.ilp.syntax import Predicate, indicator
from lab_common.errors import InputError

UNDEFINED = 0  # the code of a variable whose call failed
_DENSE = 1 << 22  # keys up to which an index is a plain array


class Index:
    """The facts of one predicate, found by the arguments at the `bound` places. Fact 0 stands for none.

    `columns` has the axes (place, fact). The `counts[first]` facts that answer a call follow each other.
    """

    def __init__(self, predicate: Predicate, rows: np.ndarray, bound: tuple[int, ...], codes: int) -> None:
        self._digits, size = [], 1
        for place in bound:
            digit = np.zeros(codes + 1, np.int64)  # the last stands for all that are coded later
            digit[rows[:, place]] = 1
            digit *= digit.cumsum()
            self._digits.append(digit * size)
            size *= int(digit.max()) + 1
            if math.log2(size) > 62:
                raise InputError(f"{indicator(predicate)} has too many distinct arguments to index")
        keys = np.broadcast_to(self._key([rows[:, place] for place in bound]), len(rows))
        order = np.argsort(keys, kind="stable")
        self._keys = np.concatenate([[-1], keys[order], [size]])
        self.columns = np.concatenate([np.zeros((1, rows.shape[1]), np.intp), rows[order]]).T
        self._dense = None
        if size <= _DENSE:
            self._dense = np.zeros(size, np.int32)
            self._dense[self._keys[-2:0:-1]] = np.arange(len(rows), 0, -1)

    @cached_property
    def counts(self) -> np.ndarray:
        counts = self._keys.searchsorted(self._keys, "right") - np.arange(len(self._keys))
        counts[0] = 0
        return counts

    def count(self, inputs: Sequence[np.ndarray]) -> np.ndarray:
        """How many facts answer each binding. They follow the first."""
        key = self._key(inputs)
        return self._keys.searchsorted(key, "right") - self._keys.searchsorted(key)

    def first(self, inputs: Sequence[np.ndarray]) -> np.ndarray:
        """The first fact that answers each binding, or 0."""
        key = self._key(inputs)
        if self._dense is not None:
            return self._dense.take(key)
        at = self._keys.searchsorted(key)
        return np.where(self._keys[at] == key, at, 0)

    def _key(self, inputs: Sequence[np.ndarray]) -> np.ndarray:
        parts = [digit.take(codes, mode="clip") for digit, codes in zip(self._digits, inputs, strict=True)]
        return sum(parts[1:], parts[0]) if parts else np.zeros(1, np.int64)


class Facts:
    """Constants are coded as small integers. `others` are constants that may occur in no fact."""

    def __init__(self, facts: Iterable[tuple[str, Sequence]], others: Iterable[Any] = ()) -> None:
        self._rows: dict[Predicate, dict[tuple, None]] = {}
        for name, args in facts:
            self._rows.setdefault((name, len(args)), {})[tuple(args)] = None
        known = dict.fromkeys(others)
        known.update(dict.fromkeys([value for rows in self._rows.values() for row in rows for value in row]))
        self.constants = [None, *known]
        self._codes = {value: code for code, value in enumerate(known, 1)}
        self._indexes: dict[tuple[Predicate, tuple[int, ...]], Index] = {}

    def code(self, values: Iterable[Any]) -> np.ndarray:
        return np.array([self._codes.get(value, UNDEFINED) for value in values], np.intp)

    def rows(self, predicate: Predicate) -> Iterable[tuple]:
        return self._rows.get(predicate, ())

    def index(self, predicate: Predicate, bound: tuple[int, ...]) -> Index:
        if (predicate, bound) not in self._indexes:
            rows = self.code([value for row in self.rows(predicate) for value in row])
            self._indexes[predicate, bound] = Index(
                predicate, rows.reshape(-1, predicate[1]), bound, len(self.constants)
            )
        return self._indexes[predicate, bound]

    def answer(
        self, predicate: Predicate, bound: tuple[int, ...], inputs: Sequence[np.ndarray]
    ) -> np.ndarray:
        """Nonzero where the call succeeds: the number of its first fact. Equality is built in."""
        if predicate == ("=", 2):
            return (inputs[0] == inputs[1]) & (inputs[0] != UNDEFINED)
        return self.index(predicate, bound).first(inputs)

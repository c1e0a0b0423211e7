"""Facts, indexed so that one call is answered for a whole array of bindings at once."""

import math
from collections.abc import Sequence
from functools import cached_property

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

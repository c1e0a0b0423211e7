"""Examples described by literals: what the search runs on."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from cospal_agent.ilp.clauses import length

Rows = frozenset[int]  # a clause, as rows of its table


class Counts(NamedTuple):
    """What some clauses cover. The arrays of additions have the axes (clause, addition)."""

    own: np.ndarray  # the positives of each clause, and its negatives
    rows: np.ndarray  # of each addition
    added: np.ndarray  # the positives after each addition, and the negatives
    useful: np.ndarray


class TruthTable:
    """`truth` has a row for each literal, and a column for each example. `owners` numbers the examples."""

    base_bits = 0.0  # of the literals that every clause of the table begins with

    def __init__(self, bits: Mapping[Any, float], truth: np.ndarray, owners: np.ndarray) -> None:
        self.literals = list(bits)
        self.bits = np.fromiter(bits.values(), np.float32, len(bits))
        self.truth, self.owners = truth, owners

    def clause(self, rows: Iterable[int]) -> tuple:
        return tuple(self.literals[row] for row in sorted(rows))

    def length(self, rows: Iterable[int]) -> int:
        return length(self.clause(rows))

    def holds(self, rows: Iterable[int]) -> np.ndarray:
        """The columns for which all of the rows hold."""
        return np.logical_and.reduce(self.truth[list(rows)])

    def covered(self, rows: Iterable[int], examples: int) -> np.ndarray:
        result = np.zeros(examples, bool)
        result[self.owners[self.holds(rows)]] = True
        return result

    def subspace(self, positives: np.ndarray, negatives: np.ndarray, seed: int | None) -> "Subspace":
        return Subspace(self, positives, negatives, seed)

    def extensions(self, rows: Rows, spare: Callable[[], float]) -> Iterator[tuple["TruthTable", Rows]]:
        """Tables with more variables, whose base costs under `spare()` bits, each with the clause in it."""
        return iter(())


class Subspace:
    """What one search needs of a table: the examples that count, and the seed's most specific clause."""

    def __init__(
        self, table: TruthTable, positives: np.ndarray, negatives: np.ndarray, seed: int | None
    ) -> None:
        self._table, self._live = table, (positives + negatives)[table.owners] > 0
        wanted = positives[table.owners] > 0 if seed is None else table.owners == seed
        self.bottom = np.logical_or.reduce(table.truth[:, wanted], axis=1)
        self._rows = np.flatnonzero(self.bottom & ~table.truth.all(axis=1))
        self._weights = np.array([positives, negatives], np.float32)[:, table.owners[self._live]]
        self._matrix = np.ones((self._weights.shape[1], 1 + len(self._rows)), np.float32)
        self._matrix[:, 1:] = table.truth[self._rows].compress(self._live, axis=1).T

    def mask(self, rows: Rows) -> np.ndarray | None:
        """The columns that count and satisfy the rows; None if they leave nothing to search."""
        return self._table.holds(rows)[self._live]

    def narrowed(self, mask: np.ndarray, row: int) -> np.ndarray:
        return mask & self._table.truth[row][self._live]

    def count(self, masks: list[np.ndarray], first: bool) -> Counts:
        """The `first` addition in a table with choices must depend on the latest of them."""
        weighted = (self._weights[:, None, :] * np.array(masks)).reshape(2 * len(masks), -1)
        counts = (weighted @ self._matrix).reshape(2, len(masks), -1)
        useful = (counts[1, :, 1:] < counts[1, :, :1]) & (counts[0, :, 1:] > 0)
        return Counts(counts[:, :, 0], np.broadcast_to(self._rows, useful.shape), counts[:, :, 1:], useful)

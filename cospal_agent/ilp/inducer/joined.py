"""Tables whose examples have many bindings: one for each answer of the calls that are choices."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cospal_agent.ilp.clauses import Clause, Literal
from cospal_agent.ilp.table import Counts, Rows, Subspace, TruthTable

COUNT_CELLS = 120_000  # the work of any count, however small


class JoinedTest(NamedTuple):
    literal: Literal
    bits: float
    goals: int  # a bit for each goal that it takes to write


class Scale(NamedTuple):
    """The thresholds on one number, from the loosest. A binding of rank r meets the first r of them."""

    literal: Callable[[int], Literal]
    bits: float
    goals: int
    size: int


class JoinedTable(TruthTable):
    """A row for each test, and after them one for each threshold of each scale.

    Every clause begins with `base`. The bindings are in order of their examples. `packed` has the axes
    (binding, test) with eight tests a byte, and `ranks` the axes (binding, scale).
    """

    def __init__(self, owners: np.ndarray, spend: Callable[[float], None]) -> None:
        self.owners, self.spend = owners, spend
        self.is_single = bool(np.diff(owners).all())  # no example has two bindings
        self.base: Sequence[JoinedTest] = ()
        self.tests: list[JoinedTest] = []
        self.scales: list[Scale] = []
        self.packed, self.ranks = np.zeros((len(owners), 0), np.uint8), np.zeros((len(owners), 0), np.intp)
        self.extend: Callable[[Rows, Callable[[], float]], Iterator[tuple[TruthTable, Rows]]] = (
            super().extensions
        )
        self._parent: JoinedTable | None = None

    def selected(self, origins: np.ndarray, base: Sequence[JoinedTest]) -> "JoinedTable":
        """A table of these bindings, repeats included, to `append` to."""
        table = JoinedTable(self.owners[origins], self.spend)
        table.base, table.base_bits, table._parent = base, sum(test.bits for test in base), self
        table.tests, table.packed = self.tests, self.packed.take(origins, axis=0)
        table.scales, table.ranks = self.scales, self.ranks.take(origins, axis=0)
        return table

    def append(
        self, tests: list[JoinedTest], truth: np.ndarray, scales: list[tuple[Scale, np.ndarray]]
    ) -> None:
        """Complete the table. `truth` has the axes (test, binding), and each scale comes with its ranks."""
        self.inherited = len(self.tests), len(self.scales)
        whole, rest = divmod(len(self.tests), 8)
        last = (
            np.unpackbits(self.packed[:, whole : whole + 1], axis=1, count=rest)
            if rest
            else self.packed[:, :0]
        )
        self.tests, self.scales = self.tests + tests, self.scales + [scale for scale, _ in scales]
        packed = np.hstack([self.packed[:, :whole], np.packbits(np.hstack([last, truth.T]), axis=1)])
        self.packed = np.zeros((len(packed), 8 * (1 + len(self.tests) // 64)), np.uint8)  # whole words
        self.packed[:, : packed.shape[1]] = packed
        self.ranks = np.column_stack([self.ranks, *(ranks for _, ranks in scales)])
        sizes = [scale.size for scale in self.scales]
        self.starts = len(self.tests) + np.cumsum([0, *sizes])  # the row of each scale's first threshold
        self._scale_of = np.repeat(np.arange(len(sizes)), sizes)
        thresholds = np.repeat([scale.bits for scale in self.scales], sizes)
        self.bits = np.concatenate([[test.bits for test in self.tests], thresholds]).astype(np.float32)

    def carried(self, table: "JoinedTable", rows: Rows) -> Rows:
        """Another table's clause in this one; no clause unless this was selected from that."""
        shift = len(self.tests) - len(table.tests)
        return frozenset(row + shift * (row >= len(table.tests)) for row in rows if table is self._parent)

    def test(self, row: int) -> JoinedTest:
        if row < len(self.tests):
            return self.tests[row]
        number = self._scale_of[row - len(self.tests)]
        scale = self.scales[number]
        return JoinedTest(scale.literal(row - self.starts[number]), scale.bits, scale.goals)

    def clause(self, rows: Iterable[int]) -> Clause:
        return tuple(test.literal for test in (*self.base, *map(self.test, sorted(rows))))

    def length(self, rows: Iterable[int]) -> int:
        goals = 0
        for test in (*self.base, *map(self.test, rows)):
            goals |= test.goals
        return 1 + goals.bit_count()

    def holds(self, rows: Iterable[int]) -> np.ndarray:
        result = np.ones(len(self.owners), bool)
        for row in rows:
            result &= self.row(row)
        return result

    def row(self, row: int) -> np.ndarray:
        if row < len(self.tests):
            return self.packed[:, row >> 3] & (128 >> (row & 7)) != 0
        number = self._scale_of[row - len(self.tests)]
        return self.ranks[:, number] > row - self.starts[number]

    def subspace(self, positives: np.ndarray, negatives: np.ndarray, seed: int | None) -> Subspace:
        return _JoinedSubspace(self, positives, negatives, seed)

    def extensions(self, rows: Rows, spare: Callable[[], float]) -> Iterator[tuple[TruthTable, Rows]]:
        return self.extend(rows, spare)


class _JoinedSubspace(Subspace):
    def __init__(self, table: JoinedTable, positives: np.ndarray, negatives: np.ndarray, seed: int | None):
        self._joined, self._seed = table, seed
        self._weights = np.array([positives, negatives], np.float32)
        self._live = (positives + negatives)[table.owners] > 0
        self._wanted = np.flatnonzero(positives[table.owners] if seed is None else table.owners == seed)
        tests = np.unpackbits(np.bitwise_or.reduce(table.packed[self._wanted]), count=len(table.tests))
        reached = table.ranks[self._wanted].max(axis=0, initial=0)
        thresholds = [np.arange(scale.size) < rank for scale, rank in zip(table.scales, reached, strict=True)]
        self.bottom = np.concatenate([tests.view(bool), *thresholds])

    def mask(self, rows: Rows) -> np.ndarray | None:
        mask = self._joined.holds(rows) & self._live
        return mask if mask[self._wanted].any() else None

    def narrowed(self, mask: np.ndarray, row: int) -> np.ndarray:
        return mask & self._joined.row(row)

    def count(self, masks: list[np.ndarray], first: bool) -> Counts:
        """An example counts for an addition if one binding meets both it and the clause."""
        table, examples = self._joined, self._weights.shape[1]
        clauses, bindings = np.divmod(np.flatnonzero(masks), len(table.owners))
        owners, words, ranks = table.owners[bindings], table.packed.view(np.uint64), table.ranks
        words, ranks = words.take(bindings, axis=0), ranks.take(bindings, axis=0)
        # A test that every binding of a clause meets adds nothing to it.
        always = np.bitwise_and.reduceat(words, clauses.searchsorted(np.arange(len(masks))))
        if not table.is_single:
            keys = clauses * examples + owners
            firsts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
            clauses, owners = clauses[firsts], owners[firsts]
            words = np.bitwise_or.reduceat(words, firsts)
            ranks = np.maximum.reduceat(ranks, firsts) if table.scales else ranks
        truth = np.unpackbits(words.view(np.uint8), axis=1, count=len(table.tests))
        table.spend(COUNT_CELLS + truth.size + 10 * len(bindings) * (1 + words.shape[1] + len(table.scales)))
        weights = self._weights[:, owners]
        ends = clauses.searchsorted(np.arange(len(masks) + 1))
        own = np.add.reduceat(weights, ends[:-1], axis=1)
        added = np.empty((2, len(masks), len(table.tests)), np.float32)
        for clause, (start, end) in enumerate(pairwise(ends.tolist())):
            added[:, clause] = weights[:, start:end] @ truth[start:end].astype(np.float32)
        rows = np.broadcast_to(np.arange(len(table.tests)), added.shape[1:])
        useful = (added[0] if self._seed is None else truth[owners == self._seed]) > 0
        useful &= np.unpackbits(always.view(np.uint8), axis=1, count=len(table.tests)) == 0
        if first:
            useful[:, : table.inherited[0]] = False
        if table.scales:
            reached = ranks[owners == self._seed] if self._seed is not None else None
            cut_rows, cut_counts = self._cuts(ranks, clauses, weights, len(masks), reached)
            is_new = cut_rows >= table.starts[table.inherited[1] * first]
            is_new[:, 1:] &= cut_rows[:, 1:] != cut_rows[:, :-1]
            rows, added = np.hstack([rows, cut_rows]), np.concatenate([added, cut_counts], axis=2)
            useful = np.hstack([useful, is_new & (cut_counts[0] > 0)])
        # Among many bindings, a literal may help only with the next, which must hold for the same one.
        useful &= added[1] < own[1, :, None] if table.is_single else own[1, :, None] > 0
        return Counts(own, rows, added, useful)

    def _cuts(
        self,
        ranks: np.ndarray,
        clauses: np.ndarray,
        weights: np.ndarray,
        count: int,
        reached: np.ndarray | None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each clause and scale, a few thresholds with their counts.

        Each leaves the fewest errors at one weight of a negative example: nothing, that which balances the
        two kinds, that of a positive example, and more than all of those together.
        """
        table = self._joined
        shape = count, len(table.scales), 1 + max(scale.size for scale in table.scales)
        cells = ((clauses[:, None] * shape[1] + np.arange(shape[1])) * shape[2] + ranks).ravel()
        tallies = [np.bincount(cells, kind.repeat(shape[1]), np.prod(shape)) for kind in weights]
        counts = np.reshape(tallies, (2, *shape))[..., ::-1].cumsum(
            axis=3, dtype=np.float32
        )  # tightest first
        table.spend(10 * counts.size)
        (p, n), (all_p, all_n) = counts[..., :-1], counts[..., -1:]
        if reached is not None:
            p = p * (np.arange(shape[2] - 1, 0, -1) <= reached[..., None])
        allowed = np.where(p > 0, p, np.float32(-np.inf))
        costs = 0, all_p / np.maximum(all_n, 1), 1, all_p + 1
        best = np.stack([(allowed - cost * n).argmax(axis=2) for cost in costs], axis=2)
        chosen = np.stack([np.take_along_axis(kind, best, axis=2) for kind in (p, n)])
        rows = np.minimum(table.starts[:-1, None] + shape[2] - 2 - best, table.starts[1:, None] - 1)
        return rows.reshape(count, -1), chosen.reshape(2, count, -1)

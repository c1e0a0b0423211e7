"""Search the subsets of one example's most specific clause for the one that compresses best."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from cospal_agent.ilp.clauses import length
from cospal_agent.ilp.table import Table

BEAM = 10
TABLE_BEAM = 4  # the most promising tables of a level are extended
TABLES_A_LEVEL = 16
CLAUSE_BITS = 6.0
MAX_WORTH = 12.0  # bits saved by covering one more positive example, which another clause could cover too


class Criteria(NamedTuple):
    error_bits: float  # the price of an example left as an exception
    length: int | None
    noise: float = np.inf  # negative examples that one clause may cover
    min_positives: int = 1


class Draft(NamedTuple):
    """A clause, as rows of a table."""

    table: Table
    rows: frozenset[int]


class Found(NamedTuple):
    draft: Draft | None
    compression: float
    promise: float  # of the best clause met, even one that covers too many negative examples


class _Node(NamedTuple):
    rows: frozenset[int]
    mask: np.ndarray  # the bindings that satisfy it
    bits: float


class ClauseSearch:
    """A beam search, from general to specific. `positives` and `negatives` weigh the examples."""

    def __init__(self, positives: np.ndarray, negatives: np.ndarray, criteria: Criteria) -> None:
        self._positives, self._negatives, self._criteria = positives, negatives, criteria
        self._surprise = np.log2(1 + negatives.sum() / positives.sum())
        self._worth = min(criteria.error_bits, MAX_WORTH)

    def best(
        self, root: Table, seed: int, prices: Callable[[Table], np.ndarray], hints: Sequence[Draft]
    ) -> Draft | None:
        """Try ever more choices, while they help. What the seed meets of each hint is a further start."""
        best, tables, stale = Found(None, -np.inf, -np.inf), [root], 0
        while tables:
            results = [
                (self._within(table, seed, prices(table), hints, best.compression), table) for table in tables
            ]
            top = max((found for found, _ in results), key=lambda found: found.compression)
            stale = 0 if top.compression > best.compression or best.draft is None else stale + 1
            best = max(best, top, key=lambda found: found.compression)
            results.sort(key=lambda pair: -pair[0].promise)
            hopeful = [table for found, table in results[:TABLE_BEAM] if found.promise > -np.inf]
            spare = self._worth * self._positives.sum() - CLAUSE_BITS - best.compression
            more = (larger for table in hopeful for larger in table.extensions(spare))
            tables = list(dict.fromkeys(islice(more, TABLES_A_LEVEL))) if stale < 2 else []
        return best.draft

    def _within(
        self, table: Table, seed: int, prices: np.ndarray, hints: Sequence[Draft], floor: float
    ) -> Found:
        """The best clause of one table, if it compresses more than `floor`."""
        of_seed = table.owners == seed
        base = CLAUSE_BITS + sum(table.choices.values())
        if not of_seed.any() or self._worth * self._positives.sum() - base <= floor:
            return Found(None, -np.inf, -np.inf)
        bottom = np.asarray(table.truth[:, of_seed].any(axis=1))  # the most specific clause
        space = _Subspace(table, bottom, self._positives, self._negatives, seed)
        starts = [frozenset(row for row in hint.rows if bottom[row]) for hint in hints if hint.table is table]
        beam = [
            _Node(rows, space.mask(rows), base + prices[list(rows)].sum())
            for rows in dict.fromkeys([frozenset(), *starts])
        ]
        best, promise = None, -np.inf
        while beam := [node for node in beam if node.mask[space.of_seed].any()]:
            (p, n), (more_p, more_n), useful = space.count([node.mask for node in beam])
            bits = np.array([node.bits for node in beam], np.float32)
            promise = max(promise, self._promise(p, n, bits).max())
            for node, compression in zip(beam, self._compression(p, n, bits), strict=True):
                if compression > floor and self._fits(table, node.rows) and table.uses_choices(node.rows):
                    best, floor = Draft(table, node.rows), compression
            more_bits = bits[:, None] + prices[space.rows]
            at = np.flatnonzero(useful & (self._worth * more_p - more_bits > floor))
            counts = more_p.take(at), more_n.take(at), more_bits.take(at)
            order = [*_largest(self._compression(*counts), 1), *_largest(self._promise(*counts), 4 * BEAM)]
            children = space.refine(beam, at[order], counts[2][order])
            beam = list(islice((node for node in children if self._fits(table, node.rows)), BEAM))
        return Found(best, floor if best else -np.inf, promise)

    def _compression(self, p: np.ndarray, n: np.ndarray, bits: np.ndarray | float) -> np.ndarray:
        allowed = (n <= self._criteria.noise) & (p >= self._criteria.min_positives)
        return np.where(allowed, self._worth * p - self._criteria.error_bits * n - bits, -np.inf)

    def _promise(self, p: np.ndarray, n: np.ndarray, bits: np.ndarray) -> np.ndarray:
        """The information gained so far, less the bits spent and a guess at those still to spend."""
        return 2 * p * (1 + self._surprise - np.log2(1 + n / p)) - 3 * np.log2(1 + n) - bits

    def _fits(self, table: Table, rows: Iterable[int]) -> bool:
        return self._criteria.length is None or length(table.clause(rows)) <= self._criteria.length


class _Subspace:
    """The part of a table that one search needs: the literals that can help, and the examples that count."""

    def __init__(
        self, table: Table, bottom: np.ndarray, positives: np.ndarray, negatives: np.ndarray, seed: int
    ) -> None:
        self._table, self._live = table, (positives + negatives)[table.owners] > 0
        self.rows = np.flatnonzero(bottom & ~table.truth.all(axis=1))
        self._truth = table.truth[self.rows].compress(self._live, axis=1)
        self._owners = table.owners[self._live]
        self.of_seed = self._owners == seed
        self._weights = np.array([positives, negatives, np.arange(len(positives)) == seed], np.float32)[
            :, self._owners
        ]
        self._single = bool(np.diff(self._owners).all())  # one binding for each example
        self._matrix = np.ones((len(self._owners), 1 + len(self.rows)), np.float32 if self._single else bool)
        self._matrix[:, 1:] = self._truth.T
        self._seen: set[bytes] = set()

    def mask(self, rows: Iterable[int]) -> np.ndarray:
        return np.logical_and.reduce(self._table.truth[list(rows)])[self._live]

    def count(self, masks: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each clause's positives and negatives; the same with each literal added; which additions help."""
        if self._single:
            weighted = (self._weights[:2, None, :] * np.array(masks)).reshape(2 * len(masks), -1)
            counts = (weighted @ self._matrix).reshape(2, len(masks), -1)
            useful = counts[1, :, 1:] < counts[1, :, :1]
        else:  # a literal may help only together with the next, which has to hold for the same binding
            counts = np.stack([self._by_example(np.flatnonzero(mask)) for mask in masks], axis=1)
            useful = (counts[2, :, 1:] > 0) & (counts[1, :, :1] > 0)
        return counts[:2, :, 0], counts[:2, :, 1:], useful

    def refine(self, parents: list[_Node], additions: np.ndarray, bits: np.ndarray) -> Iterator[_Node]:
        """The clauses that these additions make, unless an earlier one selected the same bindings."""
        self._seen.update(parent.mask.tobytes() for parent in parents)
        for addition, price in zip(additions.tolist(), bits.tolist(), strict=True):
            parent, column = divmod(addition, len(self.rows))
            mask = parents[parent].mask & self._truth[column]
            if (key := mask.tobytes()) not in self._seen:
                self._seen.add(key)
                yield _Node(parents[parent].rows | {int(self.rows[column])}, mask, price)

    def _by_example(self, bindings: np.ndarray) -> np.ndarray:
        firsts = np.flatnonzero(np.diff(self._owners[bindings], prepend=-1))
        return self._weights[:, bindings[firsts]] @ np.logical_or.reduceat(self._matrix[bindings], firsts)


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    """Ties go to the first. `argpartition` would settle them differently for each NumPy and processor."""
    least = np.partition(values, -count)[-count] if len(values) > count else -np.inf
    top = np.flatnonzero(values >= least)
    return top[np.argsort(-values[top], kind="stable")[:count]]

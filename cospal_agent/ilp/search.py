"""Search for the clause that compresses best: a beam within each table, and a walk from table to table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from cospal_agent.ilp.table import Rows, TruthTable

BEAM = 10
SCOUT_BEAM = 2  # in a table with choices, until it has shown promise
TABLE_BEAM = 4  # the most promising tables of a level are searched in full, and extended
TABLES_A_LEVEL = 24
MAX_STALE = 2  # levels in a row that bring no better clause
CLAUSE_BITS = 6.0
MAX_WORTH = 12.0  # bits saved by covering one more positive example, which another clause could cover too


class Criteria(NamedTuple):
    error_bits: float  # the price of an example left as an exception
    length: int | None
    noise: float = np.inf  # negative examples that one clause may cover
    min_positives: int = 1
    min_accuracy: float = 0.0

    def allow(self, p: np.ndarray, n: np.ndarray) -> np.ndarray:
        """Whether a clause may cover this many positive and negative examples."""
        return (n <= self.noise) & (p >= self.min_positives) & (p >= self.min_accuracy * (p + n) - 1e-3)


class Draft(NamedTuple):
    """A clause, as rows of a table."""

    table: TruthTable
    rows: Rows


class _Found(NamedTuple):
    draft: Draft | None
    compression: float
    hope: Draft  # the most promising clause met, even one that covers too many negative examples
    promise: float


class _Node(NamedTuple):
    rows: Rows
    mask: np.ndarray  # the columns that satisfy it
    bits: float


class ClauseSearch:
    """From general to specific. `positives` and `negatives` weigh the examples.

    With a seed, only subsets of that example's most specific clause are tried.
    """

    def __init__(
        self,
        positives: np.ndarray,
        negatives: np.ndarray,
        criteria: Criteria,
        seed: int | None,
        prices: Callable[[TruthTable], np.ndarray],
    ) -> None:
        self._positives, self._negatives, self._criteria = positives, negatives, criteria
        self._seed, self._prices = seed, prices
        self._surprise = np.log2(1 + negatives.sum() / positives.sum())
        self._worth = min(criteria.error_bits, MAX_WORTH)
        self._ceiling = self._worth * positives.sum() - CLAUSE_BITS  # on any clause's compression

    def best(self, root: TruthTable, hints: Sequence[Draft]) -> Draft | None:
        """Try ever more choices, while they help. What the seed meets of each hint is a further start."""
        least = (self._worth - self._criteria.error_bits) * self._positives.sum()  # that could still pay
        best = _Found(None, least, Draft(root, frozenset()), -np.inf)

        def search(start: Draft, width: int) -> _Found:
            nonlocal best
            starts = [start.rows, *(hint.rows for hint in hints if hint.table is start.table)]
            found = self._within(start.table, starts, best.compression, width)
            best = max(best, found, key=lambda found: found.compression)
            return found

        hopes, stale = [search(best.hope, BEAM).hope], 0
        while hopes and stale < MAX_STALE:
            before = best.compression
            larger = [
                table.extensions(rows, lambda: self._ceiling - best.compression) for table, rows in hopes
            ]
            scouted: dict[TruthTable, tuple[_Found, Draft]] = {}
            for table, rows in islice(_in_turn(larger), TABLES_A_LEVEL):
                if table not in scouted:
                    scouted[table] = search(Draft(table, rows), SCOUT_BEAM), Draft(table, rows)
            leading = sorted(scouted.values(), key=lambda pair: -pair[0].promise)[:TABLE_BEAM]
            hopes = [
                max(found, search(start, BEAM), key=lambda found: found.promise).hope
                for found, start in leading
                if found.promise > -np.inf
            ]
            stale = 0 if best.compression > before or best.draft is None else stale + 1
        return best.draft

    def _within(self, table: TruthTable, starts: Iterable[Rows], floor: float, width: int) -> _Found:
        """The best clause of one table, if it compresses more than `floor`."""
        best, hope, promise = None, Draft(table, frozenset()), -np.inf
        if self._ceiling - table.base_bits <= floor:
            return _Found(best, -np.inf, hope, promise)
        space, prices = table.subspace(self._positives, self._negatives, self._seed), self._prices(table)
        beam = [
            _Node(rows, mask, CLAUSE_BITS + table.base_bits + prices[list(rows)].sum())
            for rows in dict.fromkeys(frozenset(r for r in rows if space.bottom[r]) for rows in [(), *starts])
            if (mask := space.mask(rows)) is not None
        ]
        seen = {node.mask.tobytes() for node in beam}
        first = True
        while beam:
            (p, n), rows, (more_p, more_n), useful = space.count([node.mask for node in beam], first)
            bits = np.array([node.bits for node in beam], np.float32)
            promises = self._promise(p, n, bits)
            if promises.max() > promise:
                hope, promise = Draft(table, beam[promises.argmax()].rows), promises.max()
            for node, compression in zip(beam, self._compression(p, n, bits), strict=True):
                if compression > floor and self._fits(table, node.rows):
                    best, floor = Draft(table, node.rows), compression
            more_bits = bits[:, None] + prices[rows]
            at = np.nonzero(useful & (self._worth * more_p - more_bits > floor))
            counts = more_p[at], more_n[at], more_bits[at]
            order = [*_largest(self._compression(*counts), 1), *_largest(self._promise(*counts), 4 * BEAM)]
            parents, beam, first = beam, [], False
            for parent, row, price in zip(
                *(a[order].tolist() for a in (at[0], rows[at], counts[2])), strict=True
            ):
                mask, more = space.narrowed(parents[parent].mask, row), parents[parent].rows | {row}
                if (key := mask.tobytes()) not in seen and self._fits(table, more):
                    seen.add(key)
                    beam.append(_Node(more, mask, price))
                    if len(beam) == width:
                        break
        return _Found(best, floor if best else -np.inf, hope, promise)

    def _compression(self, p: np.ndarray, n: np.ndarray, bits: np.ndarray | float) -> np.ndarray:
        saved = self._worth * p - self._criteria.error_bits * n - bits
        return np.where(self._criteria.allow(p, n), saved, -np.inf)

    def _promise(self, p: np.ndarray, n: np.ndarray, bits: np.ndarray) -> np.ndarray:
        """The information gained so far, less the bits spent and a guess at those still to spend."""
        return 2 * p * (1 + self._surprise - np.log2(1 + n / p)) - 3 * np.log2(1 + n) - bits

    def _fits(self, table: TruthTable, rows: Iterable[int]) -> bool:
        return self._criteria.length is None or table.length(rows) <= self._criteria.length


def _in_turn(sources: list[Iterator[tuple[TruthTable, Rows]]]) -> Iterator[tuple[TruthTable, Rows]]:
    while sources:
        source, *sources = sources
        if item := next(source, None):
            sources.append(source)
            yield item


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    """Ties go to the first. `argpartition` would settle them differently for each NumPy and processor."""
    least = np.partition(values, -count)[-count] if len(values) > count else -np.inf
    top = np.flatnonzero(values >= least)
    return top[np.argsort(-values[top], kind="stable")[:count]]

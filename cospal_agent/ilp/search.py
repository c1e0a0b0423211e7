"""Search the subsets of one example's most specific clause for the one that compresses best."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cospal_agent.ilp.clauses import length
from cospal_agent.ilp.table import Table

BEAM = 10
CLAUSE_BITS = 3.0
MAX_WORTH = 8.0  # bits saved by covering one more positive example, which another clause could cover too


class Criteria(NamedTuple):
    error_bits: float  # the price of an example left as an exception
    length: int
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
        """Try ever more choices, while they help. The search also starts from what the seed keeps of `hints`."""
        best, tables, stale = Found(None, -np.inf, -np.inf), [root], 0
        while tables and stale < 2:
            results = [(self._within(table, seed, prices(table), hints, best), table) for table in tables]
            top = max((found for found, _ in results), key=lambda found: found.compression)
            stale = 0 if top.compression > best.compression or best.draft is None else stale + 1
            best = max(best, top, key=lambda found: found.compression)
            results.sort(key=lambda pair: -pair[0].promise)
            hopeful = [table for found, table in results[:4] if found.promise > -np.inf]
            tables = list(dict.fromkeys(more for table in hopeful for more in table.extensions()))
        return best.draft

    def _within(self, table: Table, seed: int, prices: np.ndarray, hints: Sequence[Draft], rival: Found) -> Found:
        of_seed = table.owners == seed
        base = CLAUSE_BITS + sum(table.choices.values())
        if not of_seed.any() or self._worth * self._positives.sum() - base <= rival.compression:
            return Found(None, -np.inf, -np.inf)
        bottom = table.truth[:, of_seed].any(axis=1)  # the most specific clause
        usable = np.flatnonzero(bottom & ~table.truth.all(axis=1))
        live = (self._positives + self._negatives)[table.owners] > 0
        truth, owners = table.truth[usable].compress(live, axis=1), table.owners[live]
        count = _Counter(truth, owners, [self._positives, self._negatives], seed)
        starts = [frozenset(row for row in hint.rows if bottom[row]) for hint in hints if hint.table is table]
        beam = [
            _Node(rows, table.truth[list(rows)].all(axis=0)[live], base + prices[list(rows)].sum())
            for rows in dict.fromkeys([frozenset(), *starts])
        ]
        best, promise = Found(None, -np.inf, -np.inf), -np.inf
        prices, seen = prices[usable], set[bytes]()
        while beam:
            totals, (positives, negatives, seeded) = count([node.mask for node in beam])
            for node, (p, n, has_seed) in zip(beam, totals.T, strict=True):
                value = float(self._compression(p, n, node.bits))
                if has_seed and value > best.compression and self._fits(table, node.rows):
                    best = Found(Draft(table, node.rows), value, 0)
            bits = np.array([node.bits for node in beam], np.float32)[:, None] + prices
            useful = (seeded > 0) & (negatives < totals[1][:, None])
            useful &= self._worth * positives - bits > max(best.compression, rival.compression)
            at = np.flatnonzero(useful)
            if not len(at):
                break
            p, n, bits = positives.take(at), negatives.take(at), bits.take(at)
            hope = self._promise(p, n, bits)
            promise = max(promise, hope.max())
            order = [*_largest(self._compression(p, n, bits), 1), *_largest(hope, 4 * BEAM)]
            parents, beam = beam, []
            for child in order:
                parent, column = divmod(int(at[child]), len(usable))
                mask = parents[parent].mask & truth[column]
                rows = parents[parent].rows | {int(usable[column])}
                if (key := mask.tobytes()) not in seen and self._fits(table, rows):
                    seen.add(key)
                    beam.append(_Node(rows, mask, float(bits[child])))
                    if len(beam) == BEAM:
                        break
        return best._replace(promise=max(promise, best.compression / self._worth - 1e3))

    def _compression(self, p: np.ndarray, n: np.ndarray, bits: np.ndarray | float) -> np.ndarray:
        allowed = (n <= self._criteria.noise) & (p >= self._criteria.min_positives)
        return np.where(allowed, self._worth * p - self._criteria.error_bits * n - bits, -np.inf)

    def _promise(self, p: np.ndarray, n: np.ndarray, bits: np.ndarray) -> np.ndarray:
        """The information gained so far, less the bits spent and a guess at those still to spend."""
        return 2 * p * (1 + self._surprise - np.log2(1 + n / p)) - 3 * np.log2(1 + n) - bits

    def _fits(self, table: Table, rows: Iterable[int]) -> bool:
        rows = list(rows)
        return 1 + len(table.choices) + 4 * len(rows) <= self._criteria.length or (
            length(table.clause(rows)) <= self._criteria.length
        )


class _Counter:
    """Weighs the examples that clauses cover, as they stand and with each literal added."""

    def __init__(self, truth: np.ndarray, owners: np.ndarray, weights: list[np.ndarray], seed: int) -> None:
        self._owners = owners
        self._weights = np.array([*(weight[owners] for weight in weights), owners == seed], np.float32)
        self._single = bool(np.diff(owners).all())  # one binding for each example
        self._truth = np.ones((len(owners), len(truth) + 1), np.float32 if self._single else bool)
        self._truth[:, 1:] = truth.T

    def __call__(self, masks: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        if self._single:
            weighted = (self._weights[:2, None, :] * np.array(masks)).reshape(2 * len(masks), -1)
            counts = (weighted @ self._truth).reshape(2, len(masks), -1)
            counts = np.concatenate([counts, np.ones_like(counts[:1])])
        else:
            counts = np.stack([self._by_example(np.flatnonzero(mask)) for mask in masks], axis=1)
        return counts[:, :, 0], counts[:, :, 1:]

    def _by_example(self, bindings: np.ndarray) -> np.ndarray:
        firsts = np.flatnonzero(np.diff(self._owners[bindings], prepend=-1))
        return self._weights[:, bindings[firsts]] @ np.logical_or.reduceat(self._truth[bindings], firsts)


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    top = np.argpartition(-values, count)[:count] if len(values) > count else np.arange(len(values))
    return top[np.lexsort((top, -values[top]))]

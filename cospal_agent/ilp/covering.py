"""Cover the positive examples clause by clause, then relearn parts of the theory while that shortens it."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from cospal_agent.ilp.search import CLAUSE_BITS, ClauseSearch, Criteria, Draft
from cospal_agent.ilp.table import TruthTable

REUSE_BITS = 1.0  # for a literal that another clause has already paid for
MAX_FAILURES = 3  # seeds in a row that yield no clause, before the rest count as noise


def prices(table: TruthTable, theory: Sequence[Draft]) -> np.ndarray:
    """The bits of each literal in one more clause."""
    bits = table.bits.copy()
    bits[[row for draft in theory if draft.table is table for row in draft.rows]] = REUSE_BITS
    return bits


def theory_bits(theory: Sequence[Draft]) -> float:
    total, paid = 0.0, set()
    for table, rows in theory:
        total += CLAUSE_BITS + table.base_bits
        for row in rows:
            total += REUSE_BITS if (table, row) in paid else float(table.bits[row])
            paid.add((table, row))
    return total


class Covering:
    """Minimises the bits of a theory and of its exceptions. An example may be both positive and negative."""

    def __init__(
        self,
        table: TruthTable,
        positives: np.ndarray,
        negatives: np.ndarray,
        criteria: Criteria,
        rng: np.random.Generator,
        seeded: bool = True,
    ) -> None:
        """Unless `seeded`, a search is tied to one example only after a search over all has failed."""
        self._seeded = seeded
        self._table, self._positives, self._negatives = table, positives, negatives
        self._criteria, self._rng = criteria, rng
        self._coverage: dict[Draft, np.ndarray] = {}

    def revise(self, theory: Sequence[Draft], effort: int, patience: int = MAX_FAILURES) -> list[Draft]:
        """Mend the theory, then make `effort` attempts to improve it. The widest clause comes first."""
        best = self.cover(theory, theory, self._positives > 0, patience)
        faulty = [draft for draft in best if self._negatives[self._covered([draft])].any()]
        plans = [(faulty, True)] * bool(faulty) + [(best, False)] * bool(theory)
        for attempt in range(effort):
            dropped, hinted = plans[attempt] if attempt < len(plans) else self._pick(best)
            kept = [draft for draft in best if draft not in dropped]
            rival = self.cover(kept, best if hinted else [], self._covered(dropped), MAX_FAILURES)
            if self.bits(rival) < self.bits(best) - 1e-3:
                best = rival
        return sorted(best, key=lambda draft: -self._positives[self._covered([draft])].sum())

    def bits(self, theory: Sequence[Draft]) -> float:
        return theory_bits(theory) + self._criteria.error_bits * self._errors(theory)

    def _errors(self, theory: Sequence[Draft]) -> float:
        covered = self._covered(theory)
        return float(self._positives[~covered].sum() + self._negatives[covered].sum())

    def _pick(self, theory: list[Draft]) -> tuple[list[Draft], bool]:
        """One to three clauses to learn afresh, and whether the old ones may serve as hints."""
        order = self._rng.permutation(len(theory))[: self._rng.integers(1, 4)]
        return [theory[number] for number in order], self._rng.random() < 0.4

    def cover(
        self, theory: Sequence[Draft], hints: Sequence[Draft], seeds: np.ndarray, patience: int
    ) -> list[Draft]:
        """Add clauses for the positives among `seeds`, until `patience` searches in a row find none."""
        theory, failures = list(theory), 0
        seeds = seeds & (self._positives > 0)
        while failures < patience and (seeds := seeds & ~self._covered(theory)).any():
            open_seeds = np.flatnonzero(seeds)
            seed = None
            if self._seeded or failures:
                # The latest example is the likeliest to have upset the theory.
                seed = int(open_seeds[-1] if hints and not failures else self._rng.choice(open_seeds))
                seeds[seed] = False
            positives, price = self._positives * ~self._covered(theory), partial(prices, theory=theory)
            search = ClauseSearch(positives, self._negatives, self._criteria, seed, price)
            draft = search.best(self._table, [*theory, *hints])
            if draft is not None and self.bits(longer := self._trim([*theory, draft])) < self.bits(theory):
                theory[:], failures = longer, 0
            else:
                failures += 1
        return self._simplify(theory)

    def _trim(self, theory: list[Draft]) -> list[Draft]:
        """Drop the literals of the last clause that do not pay for themselves, the dearest first."""
        *others, draft = theory
        bits, price = self.bits(theory), prices(draft.table, others)
        for row in sorted(draft.rows, key=lambda row: (-price[row], row)):
            shorter = Draft(draft.table, draft.rows - {row})
            covered = self._covered([shorter])
            sound = self._criteria.allow(self._positives[covered].sum(), self._negatives[covered].sum())
            if sound and (fewer := self.bits([*others, shorter])) < bits:
                draft, bits = shorter, fewer
        return [*others, draft]

    def _simplify(self, theory: list[Draft]) -> list[Draft]:
        """Drop the clauses that do not pay for themselves."""
        for draft in theory[::-1]:
            others = [other for other in theory if other is not draft]
            if self.bits(others) <= self.bits(theory):
                theory = others
        return theory

    def _covered(self, theory: Sequence[Draft]) -> np.ndarray:
        covered = np.zeros(len(self._positives), bool)
        for draft in theory:
            if draft not in self._coverage:
                self._coverage[draft] = draft.table.covered(draft.rows, len(covered))
            covered |= self._coverage[draft]
        return covered

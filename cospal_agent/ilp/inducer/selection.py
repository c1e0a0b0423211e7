"""Choose, from all clauses met so far, the theory that describes the examples in the fewest bits."""

from collections.abc import Iterable, Sequence
from functools import reduce
from heapq import nsmallest
from operator import or_

import numpy as np

from cospal_agent.ilp.covering import theory_bits
from cospal_agent.ilp.noise import exception_bits
from cospal_agent.ilp.search import Draft

# Many clauses say nearly the same, so a theory's own code overstates its cost, as RIPPER also assumes.
THEORY_WEIGHT = 0.3
SHORTLIST = 3
EXACT_BITS = 200.0  # the price of an exception where a task says that it has no noise: more than any clause


def total_bits(theory: float, exceptions: float, examples: float, exact: bool) -> float:
    return THEORY_WEIGHT * theory + (
        EXACT_BITS * exceptions if exact else exception_bits(exceptions, examples)
    )


class Pool:
    """`positive` marks the positive examples. With `exact`, every exception outweighs any theory."""

    def __init__(self, positive: np.ndarray, exact: bool) -> None:
        self._positive, self._exact = positive, exact
        self._covered: dict[Draft, int] = {}  # a bit for each example
        self._own_bits: dict[Draft, float] = {}
        self._wanted = _as_bits(positive)
        self.best: list[Draft] = []

    def errors(self, theory: Iterable[Draft]) -> int:
        return (self._union(theory) ^ self._wanted).bit_count()

    def false_alarms(self, draft: Draft) -> int:
        return (self._covered[draft] & ~self._wanted).bit_count()

    def bits(self, theory: Sequence[Draft]) -> float:
        total = total_bits(theory_bits(theory), self.errors(theory), len(self._positive), self._exact)
        return round(total, 3)  # the order of the clauses must not matter

    def offer(self, theory: Sequence[Draft]) -> bool:
        """Take in the theory's clauses. True if that leads to a better theory."""
        for draft in theory:
            self._covered[draft] = _as_bits(draft.table.covered(draft.rows, len(self._positive)))
            self._own_bits[draft] = theory_bits([draft])
        before = self.bits(self.best)
        self.best = min((self._improved(list(start)) for start in (self.best, theory)), key=self.bits)
        self.best.sort(key=lambda draft: -self._covered[draft].bit_count())
        return self.bits(self.best) < before

    def _improved(self, theory: list[Draft]) -> list[Draft]:
        """Drop, swap or add a clause, while that saves bits."""
        while True:
            start = theory
            for draft in [*start, None]:
                kept = [other for other in theory if other != draft]
                theory = min(theory, kept, *self._additions(kept), key=self.bits)
            if theory is start:
                return theory

    def _additions(self, theory: list[Draft]) -> list[list[Draft]]:
        """The theory with one more clause: the few likeliest to save bits, by a quick estimate."""
        covered, examples = self._union(theory), len(self._positive)

        def estimate(draft: Draft) -> float:
            errors = ((covered | self._covered[draft]) ^ self._wanted).bit_count()
            return total_bits(self._own_bits[draft], errors, examples, self._exact)

        helpful = [draft for draft, own in self._covered.items() if own & self._wanted & ~covered]
        return [[*theory, draft] for draft in nsmallest(SHORTLIST, helpful, key=estimate)]

    def _union(self, theory: Iterable[Draft]) -> int:
        return reduce(or_, map(self._covered.__getitem__, theory), 0)


def _as_bits(marks: np.ndarray) -> int:
    return int.from_bytes(np.packbits(marks).tobytes())

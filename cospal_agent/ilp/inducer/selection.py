"""Choose, from all clauses met so far, the theory that describes the examples in the fewest bits."""

from collections.abc import Iterable, Sequence

import numpy as np

from cospal_agent.ilp.covering import theory_bits
from cospal_agent.ilp.noise import exception_bits
from cospal_agent.ilp.search import Draft

# Many clauses say nearly the same, so a theory's own code overstates its cost, as RIPPER also assumes.
THEORY_WEIGHT = 0.3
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
        self._wanted = _as_bits(positive)
        self.best: list[Draft] = []

    def errors(self, theory: Iterable[Draft]) -> int:
        covered = 0
        for draft in theory:
            covered |= self._covered[draft]
        return (covered ^ self._wanted).bit_count()

    def false_alarms(self, draft: Draft) -> int:
        return (self._covered[draft] & ~self._wanted).bit_count()

    def bits(self, theory: Sequence[Draft]) -> float:
        return total_bits(theory_bits(theory), self.errors(theory), len(self._positive), self._exact)

    def offer(self, theory: Sequence[Draft]) -> bool:
        """Take in the theory's clauses. True if that leads to a better theory."""
        for draft in theory:
            self._covered[draft] = _as_bits(draft.table.covered(draft.rows, len(self._positive)))
        before = self.bits(self.best)
        self.best = min((self._improved(list(start)) for start in (self.best, theory)), key=self.bits)
        self.best.sort(key=lambda draft: -self._covered[draft].bit_count())
        return self.bits(self.best) < before - 1e-3

    def _improved(self, theory: list[Draft]) -> list[Draft]:
        """Add, drop or swap a clause, while that saves bits."""
        bits = self.bits(theory)
        while True:
            errors = self.errors(theory)
            fewer = [[other for other in theory if other is not draft] for draft in theory]
            others = [draft for draft in self._covered if draft not in theory]
            rivals = [[*kept, draft] for kept in (theory, *fewer) for draft in others]
            rivals = fewer + [rival for rival in rivals if self.errors(rival) <= errors]
            best = min(rivals, key=self.bits, default=theory)
            if self.bits(best) > bits - 1e-3:
                return theory
            theory, bits = best, self.bits(best)


def _as_bits(marks: np.ndarray) -> int:
    return int.from_bytes(np.packbits(marks).tobytes())

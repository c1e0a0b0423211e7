"""Try the move whose outcome is most in doubt."""

import numpy as np

from cospal_agent.ilp.clauses import Literal
from cospal_agent.learner import TRUSTED_BITS, Learner
from cospal_agent.strategies.doubt import P, certainty
from cospal_agent.trial import Trial
from cospal_agent.view import View
from cospal_agent.world import Move

CANDIDATES = int(P("CAND", 120))
KEPT = 20
CHEAP = int(P("CHEAP", 60))
MIX = int(P("MIX", 14))
PATIENCE = 10
WARM_UP = 50


class Curious:
    def __init__(self, learner: Learner, rng: np.random.Generator) -> None:
        self._learner, self._rng = learner, rng
        self._runners_up = np.zeros(0, np.intp)
        self._attempts = self._calm = 0
        self._last: Trial | None = None
        self.finished = False

    def wants_reshuffle(self, attempts_on_board: int) -> bool:
        return self._calm >= 4

    def choose(self, view: View) -> Move:
        last = self._last
        if last and self._attempts > WARM_UP and self._learner.error_bits == TRUSTED_BITS and last.facts == view.facts:
            return last.move
        numbers = np.union1d(self._sample(view), self._runners_up[self._runners_up < np.prod(view.sides)])
        moves = view.moves(numbers)
        bits, allowed = certainty(self._learner, self._learner.describer.describe(view.bind(moves)))
        order = np.argsort(bits + self._rng.random(len(bits)) * 0.01)
        self._runners_up = numbers[order[:KEPT]]
        self.bits = bits[order[0]]
        return tuple(moves[order[0]].tolist())

    def observe(self, trial: Trial) -> None:
        self._attempts += 1
        surprised = trial.legal != trial.predicted
        self._calm = 0 if surprised else self._calm + 1
        self._last = trial if surprised and not (self._last and self._last.move == trial.move) else None

    def _sample(self, view: View) -> np.ndarray:
        table, rng = self._learner.table, self._rng
        clauses = [rule.clause for rule in self._learner.theory.rules]
        misses = np.full(view.sides, 9 * bool(clauses), np.uint8)
        for clause in clauses:
            np.minimum(misses, _total([~view.grid.holds(literal) for literal in clause], np.uint8), out=misses)
        cheap = [literal for literal in table.literals if not literal.negated][:CHEAP]
        literals = {Literal(literal.call): None for clause in clauses for literal in clause}
        literals.update((cheap[row], None) for row in rng.permutation(len(cheap))[:MIX])
        salts = rng.integers(1 << 16, size=len(literals), dtype=np.uint16)
        kinds = _total([view.grid.holds(lit) * salt for lit, salt in zip(literals, salts, strict=True)], np.uint16)
        kinds = np.broadcast_to(kinds, view.sides).ravel()
        rarity = np.bincount(kinds).astype(np.float32).take(kinds) * (np.float32(P("NEAR", 3)) ** np.arange(256, dtype=np.float32).clip(0, 9)).take(misses.ravel())
        race = rng.standard_exponential(len(kinds), np.float32) * rarity
        return np.argpartition(race, min(CANDIDATES, len(race) - 1))[:CANDIDATES]


def _total(arrays: list[np.ndarray], dtype: type) -> np.ndarray:
    """The sum of arrays that broadcast. Those of one shape are added first, while they are small."""
    by_shape: dict[tuple[int, ...], np.ndarray] = {}
    for array in arrays:
        by_shape[array.shape] = np.add(by_shape.get(array.shape, dtype(0)), array, dtype=dtype)
    return sum(sorted(by_shape.values(), key=np.size), np.zeros(1, dtype))

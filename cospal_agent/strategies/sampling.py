"""Draw a short list of moves worth assessing from the thousands that a board offers."""

import numpy as np

from cospal_agent.ilp.clauses import Literal
from cospal_agent.learner import Learner
from cospal_agent.strategies.doubt import cheap_links
from cospal_agent.view import View

CANDIDATES = 120
CHEAP_LITERALS, MIXED_LITERALS = 60, 14  # kinds of move are told apart by a few of the cheapest literals
_EVENNESS = np.float32(0.7)  # 1 would draw every kind equally often, and 0 every move
# The handicap of a move, by the literals that it fails in the nearest rule and by the links that it has.
_BY_MISSES = np.float32(3) ** np.arange(256, dtype=np.float32).clip(max=9)
_BY_LINKS = np.float32(8) ** -np.arange(256, dtype=np.float32).clip(max=2)


def sample(learner: Learner, view: View, rng: np.random.Generator) -> np.ndarray:
    """Places in the grid of moves. Near misses, rare kinds and moves that relate two things are favoured."""
    table, grid = learner.table, view.grid
    clauses = [rule.clause for rule in learner.theory.rules]
    cheap = [literal for literal in table.literals[: 2 * CHEAP_LITERALS] if not literal.negated]
    telling = {Literal(literal.call): None for clause in clauses for literal in clause}
    telling.update((cheap[row], None) for row in rng.permutation(len(cheap))[:MIXED_LITERALS])
    salts = rng.integers(1 << 16, size=len(telling), dtype=np.uint16)
    kinds = _total(
        view, [grid.holds(lit) * salt for lit, salt in zip(telling, salts, strict=True)], np.uint16
    )
    handicap = (np.bincount(kinds).astype(np.float32) ** _EVENNESS).take(kinds)
    if clauses:
        misses = [_total(view, [~grid.holds(literal) for literal in clause], np.uint8) for clause in clauses]
        links = cheap_links(learner)
        handicap *= _BY_MISSES.take(np.min(misses, axis=0))
        handicap *= _BY_LINKS.take(_total(view, [grid.holds(table.literals[row]) for row in links], np.uint8))
    race = handicap * rng.standard_exponential(len(kinds), np.float32)
    return np.sort(np.argpartition(race, min(CANDIDATES, len(race) - 1))[:CANDIDATES])


def _total(view: View, arrays: list[np.ndarray], dtype: type) -> np.ndarray:
    """Their sum for each move. Arrays of one shape are added first, while they are small."""
    by_shape: dict[tuple[int, ...], np.ndarray] = {}
    for array in arrays:
        by_shape[array.shape] = np.add(by_shape.get(array.shape, dtype(0)), array, dtype=dtype)
    total: np.ndarray = sum(sorted(by_shape.values(), key=np.size), np.zeros(1, dtype))
    return np.broadcast_to(total, view.sides).ravel()

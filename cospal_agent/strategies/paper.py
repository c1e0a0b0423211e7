"""The paper's two learners (sections 4.2 and 5.1)."""

import numpy as np

from cospal_agent.learner import Learner
from cospal_agent.theory import Rule
from cospal_agent.trial import Trial
from cospal_agent.view import View
from cospal_agent.world import Move

ACTIVE_ACTIONS = 10
CYCLE = 60  # one active iteration, then five passive ones
MAX_DRAWS = 100


class Passive:
    """Moves drawn evenly from the a priori motor space. The board is reshuffled once a cycle."""

    finished = False

    def __init__(self, learner: Learner, rng: np.random.Generator) -> None:
        self._learner, self._rng = learner, rng

    def wants_reshuffle(self, attempts_on_board: int) -> bool:
        return attempts_on_board >= CYCLE

    def choose(self, view: View) -> Move:
        return tuple(self._rng.integers(view.sides).tolist())

    def observe(self, trial: Trial) -> None:
        """Outcomes reach these strategies through the theory alone."""


class Bootstrap(Passive):
    """From the first rule on, ten moves of each cycle are drawn in a rule's remapped percept space."""

    _actions = 0

    def choose(self, view: View) -> Move:
        rules = self._learner.theory.rules
        if rules and self._actions % CYCLE < ACTIVE_ACTIONS:
            for _ in range(MAX_DRAWS):
                move = self._draw(rules[self._rng.integers(len(rules))], view)
                if move is not None and view.contains(move):
                    return tuple(map(int, move))
        return super().choose(view)

    def observe(self, trial: Trial) -> None:
        self._actions += bool(self._learner.theory.rules)

    def _draw(self, rule: Rule, view: View) -> Move | None:
        sides = dict(zip(rule.written.head, view.sides, strict=True))
        percepts = {}
        for name in rule.percepts():
            values = range(sides[name]) if name in sides else rule.remapping.domain(name, view.index)
            if not values:
                return None
            percepts[name] = values[self._rng.integers(len(values))]
        return rule.remapping.action(percepts, view.index)

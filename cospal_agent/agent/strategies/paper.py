"""The paper's two learners (sections 4.2 and 5.1)."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from cospal_agent.agent.game import Action
from cospal_agent.agent.learning.describing import StateBatch
from cospal_agent.agent.learning.learner import RuleLearner
from cospal_agent.agent.matching import State
from cospal_agent.agent.rules import Rule
from cospal_agent.agent.trial import Trial

ACTIVE_ACTIONS = 10
CYCLE = 60  # one active iteration, then five passive ones
MAX_DRAWS = 100
T = TypeVar("T")


class Passive:
    """Actions drawn evenly from the a priori motor space. The game is reshuffled once a cycle."""

    finished = False

    def __init__(self, learner: RuleLearner, rng: np.random.Generator) -> None:
        self._learner, self._rng = learner, rng

    def wants_reshuffle(self, attempts_on_deal: int) -> bool:
        return attempts_on_deal >= CYCLE

    def choose(self, batch: StateBatch) -> Action:
        objects, actions = batch.states[0].objects, self._learner.signature.actions
        name = self._any([name for name, types in actions.items() if all(objects[type_] for type_ in types)])
        return (name, *(self._any(list(objects[type_])) for type_ in actions[name]))

    def observe(self, trial: Trial) -> None:
        """Outcomes reach these strategies through the theory alone."""

    def _any(self, options: Sequence[T]) -> T:
        return options[int(self._rng.integers(len(options)))]


class Bootstrap(Passive):
    """From the first rule on, ten actions of each cycle are drawn in a rule's remapped percept space."""

    _actions = 0

    def choose(self, batch: StateBatch) -> Action:
        rules, state = self._learner.theory.rules, batch.states[0]
        if rules and self._actions % CYCLE < ACTIVE_ACTIONS:
            for _ in range(MAX_DRAWS):
                action = self._draw(self._any(rules), state)
                if action and not self._learner.signature.fault(action, state):
                    return action
        return super().choose(batch)

    def observe(self, trial: Trial) -> None:
        self._actions += bool(self._learner.theory.rules)

    def _draw(self, rule: Rule, state: State) -> Action | None:
        domains = {percept: rule.remapping.domain(percept, state) for percept in rule.remapping.percepts}
        if not all(domains.values()):
            return None
        arguments = rule.remapping.arguments({p: self._any(values) for p, values in domains.items()}, state)
        return None if arguments is None else (rule.action, *arguments)

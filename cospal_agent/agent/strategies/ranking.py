"""Instances of each action, by how much in doubt their outcomes are."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cospal_agent.agent.game import Action
from cospal_agent.agent.learning.action_model import ActionModel
from cospal_agent.agent.learning.describing import StateBatch
from cospal_agent.agent.learning.learner import RuleLearner
from cospal_agent.agent.matching import State
from cospal_agent.agent.strategies.sampling import Guide, Sampler

CANDIDATES = 110  # of one action, assessed for one choice
RUNNERS_UP = 15  # carried over to the next choice
ACTIONS_A_STEP = 4  # ranked anew; the others wait their turn
FRESH = 4  # choices for which a ranking stands, while nothing changes
SUSPECTS, CHEAP_LITERALS, MIXED_LITERALS = 10, 80, 8  # the literals that tell kinds apart for the draw
NEGLECT_BITS = 0.7  # off the certainty about an action that has never worked, for each attempt without it
NEGLECT_GRACE, NEGLECT_FAILURES = 4, 15  # attempts before that begins; failures after which it slows


class Choice(NamedTuple):
    certainty: float  # less the action's neglect
    action: Action
    state: int  # its number in the batch
    allowed: bool


class Ranking:
    def __init__(self, learner: RuleLearner, rng: np.random.Generator) -> None:
        self._learner, self._rng = learner, rng
        self._choices: dict[str, list[Choice]] = {name: [] for name in learner.models}
        self._ranked: dict[str, tuple[State, int]] = {}  # in which state, and at which revision
        self._waited = dict.fromkeys(learner.models, 0)  # choices since each was ranked
        self._idle = dict.fromkeys(learner.models, 0)  # attempts since each was tried
        self._turns = deque(learner.models)

    def best_here(self, batch: StateBatch) -> Choice:
        """Actions that were doubtful when last ranked, or have waited long, are ranked first."""
        state, models = batch.states[0], self._learner.models
        current: list[Choice] = []
        ranked = 0
        for name in sorted(models, key=self._expected):
            model = models[name]
            model.prepare()
            self._waited[name] += 1
            if self._ranked.get(name) != (state, model.revision) or self._waited[name] > FRESH:
                if ranked >= ACTIONS_A_STEP and current and name in self._ranked:
                    continue
                carried = [choice.action for choice in self._choices[name][:RUNNERS_UP]]
                self._choices[name] = self._rank(model, batch, carried)
                self._ranked[name], self._waited[name], ranked = (state, model.revision), 0, ranked + 1
            current += self._choices[name][:1]
        return min(current, key=lambda choice: choice.certainty)

    def elsewhere(self, batch: StateBatch) -> Iterator[Choice]:
        """Choices in imagined states, for the actions whose turn it is."""
        for _ in range(min(ACTIONS_A_STEP, len(self._turns))):
            self._turns.rotate()
            yield from self._rank(self._learner.models[self._turns[0]], batch, [])

    def allowed(self, state: State) -> list[Action]:
        """Some actions that the theory allows in the state last ranked."""
        names = [name for name, (ranked, _) in self._ranked.items() if ranked == state]
        return [choice.action for name in names for choice in self._choices[name] if choice.allowed]

    def note_attempt(self, action: Action) -> None:
        self._idle = {name: (idle + 1) * (name != action[0]) for name, idle in self._idle.items()}

    def note_deal(self) -> None:
        """Every action is ranked in a new deal, before another uses up what it needs."""
        self._ranked.clear()

    def neglect(self, name: str) -> float:
        model = self._learner.models[name]
        rate = NEGLECT_BITS / max(1, len(model.trials) / NEGLECT_FAILURES)
        return 0 if model.clauses else rate * max(self._idle[name] - NEGLECT_GRACE, 0)

    def _expected(self, name: str) -> float:
        choices = self._choices[name]
        return (choices[0].certainty if choices else 0) / (1 + self._waited[name]) ** 2

    def _rank(self, model: ActionModel, batch: StateBatch, carried: list[Action]) -> list[Choice]:
        """Some of the action's instances, the most doubtful first."""
        bindings = Sampler(model.language, model.types, self._guide(model), self._rng).draw(batch, CANDIDATES)
        if moves := [a[1:] for a in carried if not self._learner.signature.fault(a, batch.states[0])]:
            bindings = np.hstack([bindings, batch.bind(moves)])
        if not bindings.shape[1]:
            return []
        descriptions = model.language.describer.literals(batch, bindings)
        ties = 0.01 * self._rng.random(bindings.shape[1])
        certainty = (model.certainty(descriptions) + ties - self.neglect(model.name)).tolist()
        allowed = model.concept.covered(model.clauses, descriptions).tolist()
        choices = (
            Choice(bits, (model.name, *map(batch.things.__getitem__, codes)), state, legal)
            for bits, (state, *codes), legal in zip(certainty, bindings.T.tolist(), allowed, strict=True)
        )
        return sorted(choices, key=lambda choice: choice.certainty)

    def _guide(self, model: ActionModel) -> Guide:
        doubt, bits = model.doubt, model.concept.bits
        cheap = np.argsort(bits[: len(bits) // 2], kind="stable")[:CHEAP_LITERALS]
        mixed = self._rng.permutation(cheap)[:MIXED_LITERALS].tolist()
        return Guide(doubt.clauses, doubt.links, doubt.suspects(SUSPECTS) + mixed)

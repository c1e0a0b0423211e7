"""The perception-action loop: choose an action, try it, and revise the theory."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from cospal_agent.agent.game import Action, Game, Signature
from cospal_agent.agent.learning.learner import RuleLearner
from cospal_agent.agent.matching import State
from cospal_agent.agent.strategies.curious import Curious
from cospal_agent.agent.strategies.paper import Bootstrap, Passive
from cospal_agent.agent.theory import Theory
from cospal_agent.agent.trial import STRATEGIES, Trial
from lab_common.errors import InputError

RESHUFFLE_SPACING = 10  # attempts, at least


class Agent:
    """Learns when a game's actions are legal and what they do, from its facts and from attempts alone."""

    def __init__(
        self, game: Game, strategy: str = "curious", seed: int = 0, modes: Path | str | None = None
    ) -> None:
        if strategy not in STRATEGIES:
            raise InputError(f"there is no strategy {strategy!r}; choose from {', '.join(STRATEGIES)}")
        self._game, self.signature = game, Signature(game, modes)
        rng = np.random.default_rng(seed)
        self._learner = RuleLearner(self.signature, rng)
        kinds: dict[str, type[Curious | Passive]] = {
            "curious": Curious,
            "bootstrap": Bootstrap,
            "passive": Passive,
        }
        self._strategy = kinds[strategy](self._learner, rng)
        self._attempts_on_deal = 0

    @property
    def game(self) -> Game:
        """What the agent acts on. Set it to carry on in another game with the same rules."""
        return self._game

    @game.setter
    def game(self, game: Game) -> None:
        self._game = self.signature.adapt(game)

    @property
    def theory(self) -> Theory:
        """The same object until the rules or the effects change."""
        return self._learner.theory

    @property
    def attempts(self) -> int:
        """The trials learned from, replayed ones included."""
        return len(self.signature.trials)

    @property
    def finished(self) -> bool:
        """Whether the strategy has nothing left to test. A surprise clears it."""
        return self._strategy.finished

    @property
    def noisy(self) -> bool:
        """Whether the trials have shown that the game's reports of success can be wrong."""
        return self._learner.reports.noisy

    def step(self) -> Trial:
        """One attempt, perhaps after a reshuffle. If the game raises instead, nothing is learned."""
        if self._attempts_on_deal >= RESHUFFLE_SPACING and self._strategy.wants_reshuffle(
            self._attempts_on_deal
        ):
            self._attempts_on_deal = (
                0  # first, so that a reshuffle that is interrupted is not asked for twice
            )
            self.game.reshuffle()
        state = self.signature.observe(self.game)
        if not any(all(state.objects[type_] for type_ in types) for types in self.signature.actions.values()):
            raise InputError("no action can be tried: each takes a type of which the game has no thing")
        with _one_thread():
            batch = self._learner.view(state)
            action = self._strategy.choose(batch)
        return self._attempt(action, batch.states[0])

    def attempt(self, action: Sequence) -> Trial:
        """Try an action of the caller's choice, and learn from it."""
        action, state = self.signature.action(action), self.signature.observe(self.game)
        if fault := self.signature.fault(action, state):
            raise InputError(f"cannot try {action}: {fault}")
        return self._attempt(action, self._learner.view(state).states[0])

    def replay(self, trials: Iterable[Trial], theory: Theory | None = None) -> None:
        """Learn from earlier trials, without touching the game. With the theory that they led to, at once."""
        with _one_thread():
            self._learner.replay(list(trials), theory)

    def _attempt(self, action: Action, before: State) -> Trial:
        predicted = self.theory.allows(before, action)
        if (legal := self.game.attempt(action)) is None:
            raise InputError(f"the game's attempt({action}) returned nothing; it must return True or False")
        trial = Trial(action, bool(legal), before, None, predicted)
        self._attempts_on_deal += 1
        try:
            after = self.signature.observe(self.game)
            trial = trial._replace(after=before if after == before else after)
        finally:  # the outcome is worth learning even if the state after it cannot be seen
            with _one_thread():
                self._learner.learn(trial)
            self._strategy.observe(trial)
        return trial


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def _one_thread() -> AbstractContextManager[Any]:
    """The agent's matrices are so small that BLAS threads only wait for each other."""
    return _libraries().limit(limits=1, user_api="blas")

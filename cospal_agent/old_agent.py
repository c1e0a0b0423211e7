"""The perception-action loop: choose a move, try it, and revise the theory."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from cospal_agent.ilp.task import read_bias
from cospal_agent.learner import Learner
from cospal_agent.strategies.curious import Curious
from cospal_agent.strategies.paper import Bootstrap, Passive
from cospal_agent.theory import Theory
from cospal_agent.trial import STRATEGIES, Trial
from cospal_agent.view import View, snapshot
from cospal_agent.world import Move, World
from lab_common.errors import InputError

MODES = Path(__file__).parent / "games/sorter/data/modes.pl"
RESHUFFLE_SPACING = 10  # attempts, at least
REVIEW_SPACING = 20  # attempts between searches for a shorter theory, when nothing surprises
SURPRISE_EFFORT, REVIEW_EFFORT, REPLAY_EFFORT = 4, 3, 20
REPLAY_PATIENCE = 15  # legal moves that yield no rule, before the rest count as noise


class Agent:
    """Learns which moves a world allows, from its facts and the outcomes of attempts alone."""

    def __init__(
        self, world: World, strategy: str = "curious", seed: int = 0, modes: Path | str | None = None
    ) -> None:
        if strategy not in STRATEGIES:
            raise InputError(f"there is no strategy {strategy!r}; choose from {', '.join(STRATEGIES)}")
        bias = read_bias(Path(modes or MODES))
        if len(bias.head.signs) != 6:
            raise InputError(f"{modes}: modeh must have a move's six arguments")
        rng = np.random.default_rng(seed)
        self.world = world
        self._learner = Learner(bias, rng)
        kinds: dict[str, type[Curious | Passive]] = {
            "curious": Curious,
            "bootstrap": Bootstrap,
            "passive": Passive,
        }
        self._strategy = kinds[strategy](self._learner, rng)
        self._attempts_on_board = 0

    @property
    def theory(self) -> Theory:
        """The same object until the rules change."""
        return self._learner.theory

    @property
    def attempts(self) -> int:
        """The trials learned from, replayed ones included."""
        return self._learner.attempts

    @property
    def finished(self) -> bool:
        """Whether the strategy has nothing left to test. A surprise clears it."""
        return self._strategy.finished

    def step(self) -> Trial:
        """One attempt, perhaps after a reshuffle. If the world raises, nothing is learned."""
        on_board = self._attempts_on_board
        if on_board >= RESHUFFLE_SPACING and self._strategy.wants_reshuffle(on_board):
            self._attempts_on_board = (
                0  # first, so that a reshuffle that is interrupted is not asked for twice
            )
            self.world.reshuffle()
        view = self._learner.view(*snapshot(self.world))
        return self._attempt(self._strategy.choose(view), view)

    def attempt(self, move: Move) -> Trial:
        """Try a move of the caller's choice, and learn from it."""
        view = self._learner.view(*snapshot(self.world))
        if not view.contains(move):
            raise InputError(f"{move} is not a move on a board of shape {view.shape}")
        return self._attempt(tuple(map(int, move)), view)

    def replay(self, trials: Iterable[Trial]) -> None:
        """Learn from earlier trials, without touching the world."""
        for trial in trials:
            self._learner.add(trial)
        for _ in range(2):  # the first pass finds out whether outcomes can be trusted
            self._learner.revise(REPLAY_EFFORT, REPLAY_PATIENCE)

    def _attempt(self, move: Move, view: View) -> Trial:
        trial = Trial(move, bool(self.world.attempt(move)), view.facts, view.shape)
        trial = trial._replace(predicted=self._learner.add(trial))
        self._attempts_on_board += 1
        if trial.legal != trial.predicted:
            self._learner.revise(SURPRISE_EFFORT)
        elif self.attempts % REVIEW_SPACING == 0:
            self._learner.revise(REVIEW_EFFORT)
        self._strategy.observe(trial)
        return trial

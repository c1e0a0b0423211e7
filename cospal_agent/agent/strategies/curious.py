"""Try the action whose outcome is most in doubt, or make for a state where one is far more so."""

import math

import numpy as np

from cospal_agent.agent.game import Action
from cospal_agent.agent.learning.describing import StateBatch
from cospal_agent.agent.learning.learner import RuleLearner
from cospal_agent.agent.matching import State
from cospal_agent.agent.strategies.finishing import Finishing
from cospal_agent.agent.strategies.imagination import Imagination, Path
from cospal_agent.agent.strategies.ranking import Choice, Ranking
from cospal_agent.agent.trial import Trial

PLAN_BITS = 2.0  # a choice this doubtful is taken without looking ahead
PLAN_MARGIN = 0.5  # by which a plan must beat the best choice here, beyond the price of its length
IMAGINED, MAX_WAIT = 30, 6  # states for each attempt since the last look ahead; attempts between two at most
IMAGINED_FACTS = 4000  # of all the imagined states that are assessed
BUSY_FACTS = 60  # for each so many in a state, a look ahead waits one attempt more: it takes longer
ROAMING_BITS = 7.0  # while an action has never worked, a new state is worth a choice this doubtful
CALM_TO_RESHUFFLE = 4  # attempts in a row that taught nothing
FIRST_DEAL_BITS = 4.0  # with nothing more doubtful, it is time to see what a reshuffle does
STALE_BITS = 6.0  # with nothing more doubtful within reach, going back to the start is worth it
REPEAT_BITS = 4.0  # a surprise this great is tried again; as much more after each that came out alike
WARM_UP = 40  # attempts in which surprises are taken at face value


class Curious:
    def __init__(self, learner: RuleLearner, rng: np.random.Generator) -> None:
        self._learner, self._theory = learner, learner.theory
        self._ranking, self._imagination, self._finishing = (
            Ranking(learner, rng),
            Imagination(rng),
            Finishing(),
        )
        self._certainty = 0.0  # about the last choice
        self._plan: list[tuple[State, Action]] = []
        self._since_looking = self._wait = 0
        self._ahead = math.inf  # the certainty of the best plan at the last vain look ahead
        self._deal: State | None = None
        self._deals_differ: bool | None = None  # unknown until the second
        self._dealt, self._stale = True, False
        self._repeat: Trial | None = None
        self._repeating, self._confirmed = False, 0

    @property
    def finished(self) -> bool:
        return self._finishing.reached(self._all_known())

    def wants_reshuffle(self, attempts_on_deal: int) -> bool:
        if self._plan or self._repeat:
            return False
        if self._deals_differ is None:
            self._dealt = self._certainty > FIRST_DEAL_BITS
        else:
            self._dealt = self._stale or (self._deals_differ and self._finishing.calm >= CALM_TO_RESHUFFLE)
        return self._dealt

    def choose(self, batch: StateBatch) -> Action:
        state = batch.states[0]
        if self._dealt:
            self._deals_differ = None if self._deal is None else state != self._deal
            self._deal, self._dealt, self._stale, self._wait = state, False, False, 0
            self._ranking.note_deal()
        repeat, self._repeat = self._repeat, None
        self._repeating = repeat is not None and repeat.before == state
        if repeat and self._repeating:
            return repeat.action
        if not self._plan or self._plan[0][0] != state:
            self._decide(batch)
        if len(self._plan) == 1:
            self._finishing.note_choice(self._certainty)
        return self._plan.pop(0)[1]

    def observe(self, trial: Trial) -> None:
        reports, theory = self._learner.reports, self._learner.theory
        surprise = trial.legal != trial.predicted
        taught = theory is not self._theory and (surprise or theory.effects != self._theory.effects)
        self._finishing.note_attempt(taught, theory.rules != self._theory.rules)
        self._ranking.note_attempt(trial.action)
        self._imagination.note_attempt(trial, theory)
        self._theory, self._since_looking = theory, self._since_looking + 1
        if taught:
            self._plan, self._wait, self._stale = [], min(self._wait, 1), False
        self._confirmed += self._repeating and not reports.noisy
        great = self._finishing.attempts > WARM_UP and self._certainty > REPEAT_BITS * (1 + self._confirmed)
        suspect = (surprise and (great or reports.noisy)) or reports.unconfirmed(trial)
        if suspect and trial.after == trial.before and not self._repeating:
            self._repeat = trial

    def _decide(self, batch: StateBatch) -> None:
        state, best = batch.states[0], self._ranking.best_here(batch)
        self._aim((), state, best)
        due = self._since_looking >= self._wait or best.certainty > self._ahead + PLAN_MARGIN
        rested = self._since_looking >= min(len(state.facts) // BUSY_FACTS, MAX_WAIT)
        if best.certainty > PLAN_BITS and due and rested:
            self._look_ahead(state, best.certainty)

    def _aim(self, steps: tuple[tuple[State, Action], ...], end: State, choice: Choice) -> None:
        self._plan = [*steps, (end, choice.action)]
        self._certainty = choice.certainty + self._ranking.neglect(choice.action[0])

    def _look_ahead(self, state: State, here: float) -> None:
        """Plan for the imagined state with the most doubtful action, if that is worth the steps to it."""
        budget = IMAGINED * min(max(self._since_looking - len(state.facts) // BUSY_FACTS, 1), MAX_WAIT)
        paths = self._imagination.paths(self._learner.theory, state, self._ranking.allowed(state), budget)
        paths = sorted(paths, key=lambda path: path.visits)[
            : max(3, IMAGINED_FACTS // (1 + len(state.facts)))
        ]
        options: list[tuple[float, Path | None, Choice | None]] = [(math.inf, None, None)]
        for choice in self._ranking.elsewhere(StateBatch([path.end for path in paths])) if paths else ():
            way = paths[choice.state]
            options.append((choice.certainty + math.log2(1 + len(way.steps)), way, choice))
        if paths and not paths[0].visits and not self._deals_differ and not self._all_known():
            options.append((ROAMING_BITS, paths[0], None))
        bits, path, goal = min(options, key=lambda option: option[0])
        self._since_looking, self._stale = 0, min(bits, here) > STALE_BITS
        if path is None or bits >= here - PLAN_MARGIN:
            self._wait, self._ahead = min(2 * self._wait + 1, MAX_WAIT), bits
        elif goal:
            self._aim(path.steps, path.end, goal)
            self._wait = 0
        else:
            self._plan, self._wait, self._certainty = list(path.steps), 0, bits

    def _all_known(self) -> bool:
        return all(model.rules for model in self._learner.models.values())

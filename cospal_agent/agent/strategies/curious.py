"""Try the action whose outcome is most in doubt, or make for a state where one is far more so."""

import math
from collections import Counter, deque
from statistics import median
from typing import NamedTuple

import numpy as np

from cospal_agent.agent.game import Action
from cospal_agent.agent.learning.action_model import ActionModel
from cospal_agent.agent.learning.describing import Batch
from cospal_agent.agent.learning.doubt import UNTRIED_BITS, UNTRIED_DROP_BITS
from cospal_agent.agent.learning.learner import Learner
from cospal_agent.agent.matching import Fact, State
from cospal_agent.agent.strategies.imagining import Path, imagine
from cospal_agent.agent.strategies.sampling import Guide, Sampler
from cospal_agent.agent.trial import Trial

CANDIDATES = 110  # of one action, assessed for one choice
RUNNERS_UP = 15  # carried over to the next choice
ACTIONS_A_STEP = 4  # assessed anew; the others wait their turn
SUSPECTS, CHEAP_LITERALS, MIXED_LITERALS = 10, 80, 8  # the literals that tell kinds apart for the draw
PLAN_BITS = 2.0  # a choice this doubtful is taken without looking ahead
PLAN_MARGIN = 0.5  # by which a plan must beat the best choice here, beyond the price of its length
IMAGINED, MAX_WAIT = 30, 6  # states for each attempt since the last look ahead; attempts after a vain one
IMAGINED_FACTS = 5000  # of all the imagined states that are assessed
ROAMING_BITS = 7.0  # while an action has never worked, a new state is worth a choice this doubtful
NEGLECT_BITS, NEGLECT_GRACE, NEGLECT_FAILURES = 0.7, 4, 15  # see `_neglect`
CALM_TO_RESHUFFLE = 4  # attempts in a row that taught nothing
FIRST_DEAL_BITS = 4.0  # with nothing more doubtful, it is time to see what a reshuffle does
STALE_BITS = 6.0  # with nothing more doubtful within reach, going back to the start is worth it
REPEAT_BITS = 4.0  # a surprise this great is tried again; twice that after each that came out alike
WARM_UP = 40  # attempts in which surprises are taken at face value
RECENT = 30  # attempts whose certainty counts towards finishing
MIN_CALM, MAX_CALM = 200, 300  # attempts for which the rules must stand
CERTAINTY_TO_FINISH = 13.8  # at the median
NEAR_MISS_CERTAINTY = UNTRIED_BITS + UNTRIED_DROP_BITS  # of an untried kind that misses a rule by one literal


class _Choice(NamedTuple):
    certainty: float
    action: Action
    state: int  # its number in the batch
    allowed: bool


class Curious:
    def __init__(self, learner: Learner, rng: np.random.Generator) -> None:
        self._learner, self._rng = learner, rng
        self._rankings: dict[str, list[_Choice]] = {name: [] for name in learner.models}
        self._ranked: dict[str, tuple[State, int]] = {}  # the state and the revision of each ranking
        self._turns = deque(learner.models)  # in which to look ahead
        self._waited = dict.fromkeys(learner.models, 0)  # choices since each was ranked
        self._tried: dict[str, int] = {}  # the attempt in which each was last tried
        self._plan: list[tuple[State, Action]] = []
        self._visits: Counter[Fact] = Counter()
        self._certainties: deque[float] = deque(maxlen=RECENT)
        self._certainty = 0.0  # of the last choice
        self._attempts = self._calm = self._since_looking = self._wait = self._confirmed = 0
        self._ahead = math.inf  # the certainty of the best plan at the last vain look ahead
        self._deal: State | None = None
        self._dealt, self._deals_differ, self._stale = True, None, False
        self._theory = learner.theory
        self._repeat: Trial | None = None
        self._repeating = False

    @property
    def finished(self) -> bool:
        """The rules have stood as long as they took to find, and the last states offered nothing new."""
        learning = self._attempts - self._calm
        return (
            self._calm >= min(max(learning, MIN_CALM), MAX_CALM)
            and len(self._certainties) == RECENT
            and median(self._certainties) >= CERTAINTY_TO_FINISH
            and min(self._certainties) > NEAR_MISS_CERTAINTY
        )

    def wants_reshuffle(self, attempts_on_deal: int) -> bool:
        if self._plan or self._repeat:
            return False
        self._dealt = self._stale or (bool(self._deals_differ) and self._calm >= CALM_TO_RESHUFFLE)
        self._dealt |= self._deals_differ is None and self._certainty > FIRST_DEAL_BITS
        return self._dealt

    def choose(self, batch: Batch) -> Action:
        state = batch.states[0]
        if self._dealt:
            self._deals_differ = None if self._deal is None else state != self._deal
            self._deal, self._dealt, self._stale, self._wait = state, False, False, 0
            self._ranked.clear()
        repeat, self._repeat = self._repeat, None
        self._repeating = repeat is not None and repeat.before == state
        if repeat and self._repeating:
            return repeat.action
        if self._plan and self._plan[0][0] == state:
            return self._plan.pop(0)[1]
        self._plan = []
        best = self._best_here(batch)
        self._certainty = best.certainty + self._neglect(best.action[0])
        due = self._since_looking >= self._wait or best.certainty > self._ahead + PLAN_MARGIN
        if best.certainty > PLAN_BITS and due:
            self._look_ahead(state, best.certainty)
        self._certainties.append(self._certainty)
        return self._plan.pop(0)[1] if self._plan else best.action

    def observe(self, trial: Trial) -> None:
        reports, theory = self._learner.reports, self._learner.theory
        surprise = trial.legal != trial.predicted
        taught = theory is not self._theory and (surprise or theory.effects != self._theory.effects)
        if theory.rules != self._theory.rules:
            self._certainties.clear()
        self._attempts, self._calm, self._theory = self._attempts + 1, 0 if taught else self._calm + 1, theory
        self._since_looking += 1
        self._tried[trial.action[0]] = self._attempts
        if taught:
            self._plan, self._wait, self._stale = [], min(self._wait, 1), False
        if trial.after is not None:
            self._visits.update(trial.after.facts.keys() - trial.before.facts.keys())
        self._confirmed += self._repeating and not reports.noisy
        startled = self._attempts > WARM_UP and self._certainty > REPEAT_BITS * (1 + self._confirmed)
        great = surprise and (reports.noisy or startled)
        if trial.after == trial.before and not self._repeating and (great or reports.unconfirmed(trial)):
            self._repeat = trial

    def _best_here(self, batch: Batch) -> _Choice:
        """Actions that were doubtful when last ranked, or have waited long, are ranked anew."""
        state, models = batch.states[0], self._learner.models
        current, ranked = [], 0
        for name in sorted(models, key=self._expected):
            model = models[name]
            model.prepare()
            self._waited[name] += 1
            if self._ranked.get(name) != (state, model.revision) or self._waited[name] > NEGLECT_GRACE:
                if ranked >= ACTIONS_A_STEP and current and name in self._ranked:
                    continue
                carried = [choice.action for choice in self._rankings[name][:RUNNERS_UP]]
                self._rankings[name] = self._rank(model, batch, carried)
                self._ranked[name], self._waited[name], ranked = (state, model.revision), 0, ranked + 1
            current += self._rankings[name][:1]
        return min(current)

    def _expected(self, name: str) -> float:
        ranking = self._rankings[name]
        return (ranking[0].certainty if ranking else 0) / (1 + self._waited[name]) ** 2

    def _look_ahead(self, state: State, here: float) -> None:
        """Plan for the imagined state with the most doubtful action, if that is worth the steps to it."""
        learner, budget = self._learner, IMAGINED * min(max(self._since_looking, 1), MAX_WAIT)
        known = [c.action for ranking in self._rankings.values() for c in ranking if c.allowed]
        paths = imagine(learner.theory, state, known, self._visits, budget, self._rng)
        room = max(3, IMAGINED_FACTS // (1 + len(state.facts)))
        paths = sorted(paths, key=lambda path: path.visits)[:room]
        options: list[tuple[float, Path, _Choice | None]] = []
        if paths:
            batch = Batch([path.end for path in paths])
            for _ in range(min(ACTIONS_A_STEP, len(self._turns))):
                self._turns.rotate()
                for choice in self._rank(learner.models[self._turns[0]], batch, []):
                    path = paths[choice.state]
                    options.append((choice.certainty + math.log2(1 + len(path.steps)), path, choice))
            if not paths[0].visits and not all(model.rules for model in learner.models.values()):
                options.append((ROAMING_BITS, paths[0], None))
        bits, path, goal = min(options, key=lambda option: option[0], default=(math.inf, None, None))
        self._since_looking, self._stale = 0, min(bits, here) > STALE_BITS
        if path and bits < here - PLAN_MARGIN:
            self._plan, self._wait = list(path.steps), 0
            if goal:
                self._plan.append((path.end, goal.action))
                self._certainty = goal.certainty + self._neglect(goal.action[0])
        else:
            self._wait, self._ahead = min(2 * self._wait + 1, MAX_WAIT), bits

    def _rank(self, model: ActionModel, batch: Batch, carried: list[Action]) -> list[_Choice]:
        """Some of the action's instances, the most doubtful first."""
        bindings = Sampler(model.language, model.types, self._guide(model), self._rng).draw(batch, CANDIDATES)
        if carried := [a[1:] for a in carried if not self._learner.signature.fault(a, batch.states[0])]:
            bindings = np.hstack([bindings, batch.bind(carried)])
        descriptions = model.language.describer.literals(batch, bindings)
        certainty = model.certainty(descriptions) + 0.01 * self._rng.random(bindings.shape[1])
        certainty -= self._neglect(model.name)
        allowed = model.concept.covered(model.clauses, descriptions).tolist()
        choices = (
            _Choice(bits, (model.name, *map(batch.things.__getitem__, codes)), state, legal)
            for bits, (state, *codes), legal in zip(
                certainty.tolist(), bindings.T.tolist(), allowed, strict=True
            )
        )
        return sorted(choices, key=lambda choice: choice.certainty)

    def _neglect(self, name: str) -> float:
        """An action that has never worked gains doubt while it waits, the slower the more it has failed."""
        model, waited = self._learner.models[name], self._attempts - self._tried.get(name, 0)
        rate = NEGLECT_BITS / max(1, len(model.trials) / NEGLECT_FAILURES)
        return 0 if model.clauses else rate * max(waited - NEGLECT_GRACE, 0)

    def _guide(self, model: ActionModel) -> Guide:
        doubt, bits = model.doubt, model.concept.bits
        cheap = np.argsort(bits[: len(bits) // 2], kind="stable")[:CHEAP_LITERALS]
        mixed = self._rng.permutation(cheap)[:MIXED_LITERALS].tolist()
        return Guide(doubt.clauses, doubt.links, doubt.suspects(SUSPECTS) + mixed)

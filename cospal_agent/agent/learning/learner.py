"""Keep the trials, decide how far their outcomes can be trusted, and keep the theory in step with them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cospal_agent.agent.game import Signature
from cospal_agent.agent.learning.action_model import ActionModel
from cospal_agent.agent.learning.concept import NOISY_BITS, TRUSTED_BITS
from cospal_agent.agent.learning.describing import Batch
from cospal_agent.agent.learning.effects import Transition, foreseeable
from cospal_agent.agent.learning.noise import Reports
from cospal_agent.agent.learning.vocabulary import Vocabulary
from cospal_agent.agent.matching import State
from cospal_agent.agent.theory import Theory
from cospal_agent.agent.trial import Trial

REVIEW_SPACING = 15  # trials of an action between searches for shorter rules, when nothing surprises
SURPRISE_EFFORT, REVIEW_EFFORT, REPLAY_EFFORT = 3, 3, 12
REPLAY_ROUNDS = 4  # each with a language built around the variables of the round before


class Learner:
    def __init__(self, signature: Signature, rng: np.random.Generator) -> None:
        self.signature, self._vocabulary = signature, Vocabulary(signature)
        self.models = {name: ActionModel(name, self._vocabulary, rng) for name in signature.actions}
        self.reports = Reports()
        self.theory = Theory(signature)
        self._batch: Batch | None = None
        self._puzzles: Counter[tuple[str, str]] = Counter()  # by action and predicate

    def view(self, state: State) -> Batch:
        """Take note of a real state, and index it. One that equals the last is replaced by it."""
        last = self._batch.states[0] if self._batch else None
        if self._batch is None or (state is not last and state != last):
            self._vocabulary.observe(state)
            self._batch = Batch([state])
        return self._batch

    def learn(self, trial: Trial) -> None:
        model, batch = self.models[trial.action[0]], self.view(trial.before)
        self.signature.trials.append(trial)
        novel = model.add([trial], batch)
        if trial.after is not None:
            self.view(trial.after)
        noisy = self.reports.noisy
        self.reports.add(trial, self._foreseen(trial))
        self._weigh(model)
        wrong = self._take_transition(model, trial, novel)
        if wrong:
            self._revise_effects(model, wrong)
        if not model.explains_last() or trial.predicted != self.reports.believed(trial):
            model.revise(SURPRISE_EFFORT)
        elif len(model.trials) % REVIEW_SPACING == 0:
            model.prepare(refocus=True)
            model.revise(REVIEW_EFFORT)
            self.reports.review(model.lone_successes())
        elif wrong:
            model.write_rules()
        if self.reports.noisy != noisy:
            self._relearn(SURPRISE_EFFORT)
        self._publish()

    def replay(self, trials: Sequence[Trial], theory: Theory | None) -> None:
        """Learn from many trials at once. A given theory stands, but for what the trials contradict."""
        for state in dict.fromkeys(
            s for trial in trials for s in (trial.before, trial.after) if s is not None
        ):
            self._vocabulary.observe(state)
        self.signature.trials += trials
        for model in self.models.values() if trials else ():
            if theory:
                model.adopt([r for r in theory.rules if r.action == model.name], theory.effects[model.name])
            model.add([trial for trial in trials if trial.action[0] == model.name])
        self._publish()
        wrong: dict[str, dict[str, None]] = {name: {} for name in self.models}
        for trial in trials:
            self.reports.add(trial, self._foreseen(trial))
        for trial in trials:
            wrong[trial.action[0]] |= dict.fromkeys(
                self._take_transition(self.models[trial.action[0]], trial, True)
            )
        for name, model in self.models.items() if trials else ():
            self._weigh(model)
            if wrong[name] and not theory:
                self._revise_effects(model, list(wrong[name]))
            if not theory or (model.concept.exceptions().any() and not self.reports.noisy):
                self._study(model)
        self._publish()

    def _study(self, model: ActionModel) -> None:
        for _ in range(REPLAY_ROUNDS):
            model.prepare(refocus=True)
            model.revise(REPLAY_EFFORT)
            self.reports.review(model.lone_successes())
            self._weigh(model)

    def _foreseen(self, trial: Trial) -> State:
        """The state that the theory expects after the action, were it legal."""
        return self.theory.dynamics(trial.before).after(trial.before, trial.action)

    def _weigh(self, model: ActionModel) -> None:
        model.weigh(
            map(self.reports.weights, model.trials), NOISY_BITS if self.reports.noisy else TRUSTED_BITS
        )

    def _take_transition(self, model: ActionModel, trial: Trial, novel: bool) -> list[str]:
        """Keep a transition that has something to teach. Gives the predicates that the theory got wrong."""
        if trial.after is None or not self.reports.shows_effects(trial):
            return []
        missed = self._foreseen(trial).facts.keys() ^ trial.after.facts.keys()
        wrong = sorted({fact[0] for fact in missed if foreseeable(fact, trial.before, self.signature)})
        if wrong or novel:
            model.transitions.append(Transition(trial.move, trial.before, trial.after))
        return wrong

    def _revise_effects(self, model: ActionModel, predicates: Sequence[str]) -> None:
        """Changes that no effect explained are taken up again only when their number has doubled."""
        self._puzzles.update((model.name, p) for p in predicates if self._puzzles[model.name, p])
        due = [p for p in predicates if self._puzzles[model.name, p].bit_count() <= 1]
        model.prepare()
        unexplained = model.revise_effects(due) if due else set()
        for predicate in due:
            key = model.name, predicate
            self._puzzles[key] = max(self._puzzles[key], 1) * (predicate in unexplained)

    def _relearn(self, effort: int) -> None:
        for model in self.models.values():
            if model.trials:
                self._weigh(model)
                if len(kept := [t for t in model.transitions if t.changes()]) < len(model.transitions):
                    model.transitions = kept  # a success that changed nothing may have been a failure
                    if kept:
                        model.revise_effects(list(model.effects))
                model.revise(effort)

    def _publish(self) -> None:
        rules = tuple(rule for model in self.models.values() for rule in model.rules)
        effects = {
            name: tuple(effect for _, each in sorted(model.effects.items()) for effect in each)
            for name, model in self.models.items()
        }
        if rules != self.theory.rules or effects != self.theory.effects:
            self.theory = Theory(self.signature, rules, effects)
            precedents: dict[str, list[bool]] = {}
            for model in self.models.values():
                for predicate, needed in model.needs().items():
                    precedents.setdefault(predicate, []).append(needed)
            for model in self.models.values():
                model.follow(precedents)

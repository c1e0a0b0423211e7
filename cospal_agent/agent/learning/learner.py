"""Keep the trials, decide how far their outcomes can be trusted, and keep the theory in step with them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cospal_agent.agent.game import Signature
from cospal_agent.agent.learning.action_model import ActionModel
from cospal_agent.agent.learning.describing import StateBatch
from cospal_agent.agent.learning.effects import Transition
from cospal_agent.agent.learning.reports import Reports
from cospal_agent.agent.learning.vocabulary import Vocabulary
from cospal_agent.agent.matching import State
from cospal_agent.agent.theory import Theory
from cospal_agent.agent.trial import Trial

REVIEW_SPACING = 15  # trials of an action between searches for shorter rules, when nothing surprises
EFFORT, REPLAY_EFFORT = 3, 15  # attempts to shorten the rules in one search
REPLAY_ROUNDS = 4  # searches, each in a language built around the variables of the one before
MAX_TRANSITIONS = 200  # of one action; beyond them, only those that the theory got wrong are kept


class RuleLearner:
    def __init__(self, signature: Signature, rng: np.random.Generator) -> None:
        self.signature, self._vocabulary = signature, Vocabulary(signature)
        self.models = {name: ActionModel(name, self._vocabulary, rng) for name in signature.actions}
        self.reports = Reports()
        self.theory = Theory(signature)
        self._batch: StateBatch | None = None
        self._puzzles: Counter[tuple[str, str]] = Counter()  # unexplained changes, by action and predicate

    def view(self, state: State) -> StateBatch:
        """Take note of a real state, and index it. One that equals the last is replaced by it."""
        last = self._batch.states[0] if self._batch else None
        if self._batch is None or (state is not last and state != last):
            self._vocabulary.observe(state)
            self._batch = StateBatch([state])
        return self._batch

    def learn(self, trial: Trial) -> None:
        model, noisy = self.models[trial.action[0]], self.reports.noisy
        self.signature.trials.append(trial)
        model.add([trial], self.view(trial.before))
        if trial.after is not None:
            self.view(trial.after)
        mistaken = self._take_outcome(trial)
        if mistaken:
            self._revise_effects(model, mistaken)
        if self.reports.noisy:
            self._weigh(model)
        if not model.explains_last() or trial.predicted != self.reports.believed(trial):
            model.revise(EFFORT)
        elif len(model.trials) % REVIEW_SPACING == 0:
            self._review(model, EFFORT)
        elif mistaken:
            model.write_rules()
        if self.reports.noisy != noisy:
            self._relearn()
        self._publish()

    def replay(self, trials: Sequence[Trial], theory: Theory | None) -> None:
        """Learn from many trials at once. A given theory stands, but for rules that trusted trials refute."""
        if not trials:
            return
        self.signature.trials += trials
        for state in dict.fromkeys(state for trial in trials for state in (trial.before, trial.after)):
            if state is not None:
                self._vocabulary.observe(state)
        for name, model in self.models.items():
            if theory:
                model.adopt([rule for rule in theory.rules if rule.action == name], theory.effects[name])
            model.add([trial for trial in trials if trial.action[0] == name])
        self._publish()
        for trial in trials:
            if (mistaken := self._take_outcome(trial)) and not theory:
                self._revise_effects(self.models[trial.action[0]], mistaken)
                self._publish()
        for model in self.models.values():
            self.reports.review(model.lone_successes() if theory else [])
            self._weigh(model)
            if not theory or (not self.reports.noisy and self._refuted(theory, model)):
                for _ in range(REPLAY_ROUNDS):
                    self._review(model, REPLAY_EFFORT)
        self._publish()

    def _refuted(self, theory: Theory, model: ActionModel) -> bool:
        """The table finds the suspects quickly. The theory has the last word: it may use other literals."""
        suspects = model.mistaken_trials()
        return any(theory.allows(trial.before, trial.action) != trial.legal for trial in suspects)

    def _review(self, model: ActionModel, effort: int) -> None:
        model.prepare(refocus=True)
        model.revise(effort)
        self.reports.review(model.lone_successes())
        if self.reports.noisy:
            self._weigh(model)

    def _weigh(self, model: ActionModel) -> None:
        model.weigh(map(self.reports.weights, model.trials), self.reports.error_bits())

    def _take_outcome(self, trial: Trial) -> list[str]:
        """Gives the predicates whose changes the theory got wrong."""
        if trial.after is None:
            self.reports.add(trial, None)
            return []
        telling = trial.legal or trial.after != trial.before
        foreseen = self.theory.dynamics(trial.before).after(trial.before, trial.action) if telling else None
        self.reports.add(trial, foreseen)
        if foreseen is None or not self.reports.shows_effects(trial):
            return []
        transition = Transition(trial.move, trial.before, trial.after)
        mistaken = sorted({name for name, _ in transition.differences(foreseen)})
        transitions = self.models[trial.action[0]].transitions
        if mistaken or len(transitions) < MAX_TRANSITIONS:
            transitions[transition] = None
        return mistaken

    def _revise_effects(self, model: ActionModel, predicates: Sequence[str]) -> None:
        """Changes that no effect explained are taken up again only when their number has doubled."""
        self._puzzles.update((model.name, name) for name in predicates if self._puzzles[model.name, name])
        if due := [name for name in predicates if self._puzzles[model.name, name].bit_count() <= 1]:
            unexplained = model.revise_effects(due)
            for name in due:
                key = model.name, name
                self._puzzles[key] = max(self._puzzles[key], 1) if name in unexplained else 0

    def _relearn(self) -> None:
        """Reports have just lost the agent's trust, or regained it."""
        for model in self.models.values():
            if model.trials:
                self._weigh(model)
                changing = dict.fromkeys(each for each in model.transitions if each.after != each.before)
                if 0 < len(changing) < len(model.transitions):  # the others may have been failures
                    model.transitions = changing
                    model.revise_effects(list(model.effects))
                model.revise(EFFORT)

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

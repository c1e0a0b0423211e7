"""All that has been learned of one action: its examples, the clauses of its legality, and its effects."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from cospal_agent.agent.learning.concept import MIN_BITS, Clause, Hypothesis, column_keys
from cospal_agent.agent.learning.describing import StateBatch
from cospal_agent.agent.learning.doubt import Doubt
from cospal_agent.agent.learning.effects import Change, EffectSearch, Transition
from cospal_agent.agent.learning.guessing import FirstGuess
from cospal_agent.agent.learning.language import Language
from cospal_agent.agent.learning.literals import Writer, focus
from cospal_agent.agent.learning.vocabulary import Vocabulary
from cospal_agent.agent.rules import Rule
from cospal_agent.agent.schemas import Effect
from cospal_agent.agent.trial import Trial
from cospal_agent.ilp.clauses import Literal

LANGUAGE_SIZE = 700  # calls
CONSUMED_BITS = -3.0  # the price of a fact that the action deletes: it nearly always needs it too
SETTLED = 8  # successes, before which the variables in use are too much a matter of chance to build on
FACTS_A_BATCH = 40_000  # of the states of trials that are described together


class ActionModel:
    """Trials that no literal tells apart are one example, with a weight for each outcome."""

    def __init__(self, name: str, vocabulary: Vocabulary, rng: np.random.Generator) -> None:
        self.name, self._vocabulary, self._rng = name, vocabulary, rng
        self._signature = vocabulary.signature
        self.types = self._signature.actions[name]
        self.trials: list[Trial] = []
        self.transitions: dict[Transition, None] = {}
        self.rules: tuple[Rule, ...] = ()
        self.effects: dict[str, tuple[Effect, ...]] = {}  # by predicate
        self.clauses: list[Clause] = []  # those of the rules
        self.concept = Hypothesis(np.zeros(0), np.zeros((0, 0), bool), rng)
        self._changes: dict[str, list[Change]] = {}
        self._weights: list[tuple[float, float]] = []  # for and against legality, by trial
        self._examples: list[int] = []  # by trial
        self._numbers: dict[bytes, int] = {}
        self._precedents: Mapping[str, list[bool]] = {}
        self._edition = 0
        self.revision = 0  # counts the changes that bear on doubt
        self._doubt: Doubt | None = None
        self._condition_doubts: list[tuple[int, Doubt]] | None = None
        self._certainties: dict[bytes, float] = {}  # by description

    def prepare(self, refocus: bool = False) -> None:
        """Bring the language up to date with the vocabulary and, if asked, with the variables in use."""
        refocus = refocus and self.concept.positives.sum() >= SETTLED
        if self._edition == self._vocabulary.edition and not refocus:
            return
        used = [literal for rule in self.rules for literal in rule.literals]
        for change in (c for changes in self._changes.values() for c in changes if not c.free):
            used += [Literal(change.atom), *(literal for way in change.condition for literal in way)]
        if (
            self._edition == self._vocabulary.edition
            and focus(lit.call for lit in used) == self.language.focus
        ):
            return
        drafts = [[*map(self.language.literal, clause)] for clause in self.concept.clauses]
        groups = self._signature.groups.get(self.name, ())
        self.language: Language = Language(self._vocabulary, self.types, groups, LANGUAGE_SIZE, used)
        self._edition, self._examples, self._numbers = self._vocabulary.edition, [], {}
        self.concept.truth = np.zeros((len(self.language.bits), 0), bool)
        self._describe(self.trials)
        self.concept.clauses = [frozenset(self.language.rows(draft)) for draft in drafts]
        self.clauses = [frozenset(self.language.rows(rule.literals)) for rule in self.rules]
        self._guess = FirstGuess(self.concept, self.language, self._precedents)
        self._set_prices()
        self._count()
        if not all(map(self.language.can_say, (lit for rule in self.rules for lit in rule.literals))):
            self.revise(effort=2)

    def add(self, trials: Sequence[Trial], batch: StateBatch | None = None) -> None:
        """Store trials, all in the batch's state if one is given."""
        self.prepare()
        self.trials += trials
        self._weights += [(float(trial.legal), float(not trial.legal)) for trial in trials]
        self._describe(trials, batch)
        self._count()

    def weigh(self, weights: Iterable[tuple[float, float]], error_bits: float) -> None:
        """Say anew how much each trial speaks for and against legality."""
        self._weights, self.concept.error_bits = list(weights), error_bits
        self._count()

    def adopt(self, rules: Sequence[Rule], effects: Iterable[Effect]) -> None:
        """Take over what an earlier run had learned."""
        self.rules, self.effects, self._edition = tuple(rules), {}, 0
        for effect in effects:
            self.effects[effect.atom.predicate] = (*self.effects.get(effect.atom.predicate, ()), effect)
        self.concept.clauses = []
        self.prepare()
        self.concept.clauses = list(self.clauses)

    def revise(self, effort: int) -> None:
        self.concept.revise(effort)
        self.write_rules()

    def write_rules(self) -> None:
        """A clause also keeps the likely literals, and the widest clause's, that its successes all had."""
        concept, positive = self.concept, self.concept.positives > self.concept.negatives
        self.clauses = []
        for clause in concept.clauses:
            shared = concept.shared(concept.covered([clause]) & positive)
            widest = self.clauses[0].intersection(shared.tolist()) if self.clauses else frozenset()
            inherited = self.language.grounded(widest, clause)
            self.clauses.append(clause.union(shared[concept.bits[shared] < 0].tolist(), inherited))
        bodies = [tuple(map(self.language.literal, sorted(clause))) for clause in self.clauses]
        if {frozenset(body) for body in bodies} != {frozenset(rule.literals) for rule in self.rules}:
            head, signature = self._signature.parameters(self.name), self._signature
            self.rules = tuple(Rule(self.name, Writer(signature, head).body(b), signature, b) for b in bodies)
        self._forget_doubts()

    def revise_effects(self, predicates: Iterable[str]) -> set[str]:
        """Learn anew what the action does to these predicates. Gives those with changes left unexplained."""
        self.prepare()
        search = EffectSearch(self._vocabulary, self.language, list(self.transitions), self._rng)
        unexplained = set()
        for predicate in predicates:
            changes, complete = search.explain(predicate)
            self._changes[predicate] = changes
            self.effects[predicate] = tuple(e for c in changes for e in c.effects(self._signature, self.name))
            if not complete:
                unexplained.add(predicate)
        self._set_prices()
        return unexplained

    def needs(self) -> dict[str, bool]:
        """For each predicate that can be said plainly of the arguments, whether a rule does so."""
        used = frozenset().union(*self.clauses)
        needs: dict[str, bool] = {}
        for row in np.flatnonzero(self.language.bits < 0).tolist() if self.clauses else ():
            name = self.language.calls[row].name
            needs[name] = needs.get(name, False) or row in used
        return needs

    def follow(self, precedents: Mapping[str, list[bool]]) -> None:
        """Until its first success, an action is taken to need what the known actions need."""
        if not self.clauses and precedents != self._precedents:
            self._precedents = precedents
            self.prepare()
            self._guess = FirstGuess(self.concept, self.language, precedents)
            self._forget_doubts()

    def explains_last(self) -> bool:
        return not self.concept.exceptions()[self._examples[-1]]

    def mistaken_trials(self) -> list[Trial]:
        allowed = self.concept.covered(self.clauses)[self._examples].tolist()
        return [trial for trial, legal in zip(self.trials, allowed, strict=True) if trial.legal != legal]

    def lone_successes(self) -> list[Trial]:
        """Those that no clause covers, or only one that covers no other."""
        concept = self.concept
        wide = [c for c in concept.clauses if concept.positives[concept.covered([c])].sum() > 1]
        lone = ~concept.covered(wide) & (concept.positives == 1)
        return [
            t for t, example in zip(self.trials, self._examples, strict=True) if t.legal and lone[example]
        ]

    @property
    def doubt(self) -> Doubt | FirstGuess:
        """About legality."""
        if self._doubt is None and self.clauses:
            self._doubt = Doubt(self.concept, self.clauses, self.language, self._rng)
        return self._doubt or self._guess

    def certainty(self, descriptions: np.ndarray) -> np.ndarray:
        """For each column, about -log2 of the chance that the theory is wrong about its outcome."""
        if not self.clauses:
            return self._guess.certainty(descriptions)
        keys = column_keys(descriptions[: len(descriptions) // 2])
        if new := {key: column for column, key in enumerate(keys) if key not in self._certainties}:
            truth = descriptions[:, list(new.values())]
            bits, allowed = self.doubt.certainty(truth), self.concept.covered(self.clauses, truth)
            if self._condition_doubts is None:
                self._condition_doubts = list(self._doubt_conditions())
            for row, doubt in self._condition_doubts:
                if (telling := allowed & truth[row]).any():
                    bits[telling] = np.minimum(bits[telling], doubt.certainty(truth[:, telling]))
            self._certainties.update(zip(new, bits.tolist(), strict=True))
        return np.array([self._certainties[key] for key in keys])

    def _doubt_conditions(self) -> Iterator[tuple[int, Doubt]]:
        """For each conditional effect, the literal under which it would show, and the doubt about it."""
        language, concept = self.language, self.concept
        for change in chain.from_iterable(self._changes.values()):
            if any(change.condition) and not change.free:
                for row in language.rows([Literal(change.atom, negated=change.adds)]):
                    shown = concept.truth[:, concept.truth[row] & (concept.positives > concept.negatives)]
                    condition = Hypothesis(np.maximum(language.bits, MIN_BITS), shown, self._rng)
                    clauses = [frozenset(language.rows(way)) for way in change.condition]
                    condition.positives = condition.covered(clauses).astype(np.float32)
                    condition.negatives = 1 - condition.positives
                    yield row, Doubt(condition, clauses, language, self._rng)

    def _forget_doubts(self) -> None:
        self.revision += 1
        self._doubt, self._condition_doubts, self._certainties = None, None, {}

    def _set_prices(self) -> None:
        changes = (change for changes in self._changes.values() for change in changes)
        consumed = self.language.rows(
            Literal(c.atom) for c in changes if not (c.adds or c.free or any(c.condition))
        )
        self.concept.bits = bits = self.language.bits.copy()
        bits[[row for row in consumed if bits[row] < 0]] = CONSUMED_BITS
        self._forget_doubts()

    def _describe(self, trials: Sequence[Trial], batch: StateBatch | None = None) -> None:
        columns = [self.concept.truth]
        size = 1 + FACTS_A_BATCH // (1 + max((len(trial.before.facts) for trial in trials), default=0))
        for start in range(0, len(trials), size):
            part = trials[start : start + size]
            numbers = {state: n for n, state in enumerate(dict.fromkeys(trial.before for trial in part))}
            states = batch or StateBatch(list(numbers))
            bindings = states.bind([trial.move for trial in part], [numbers[trial.before] for trial in part])
            for column in self.language.describer.literals(states, bindings).T:
                known = len(self._numbers)
                self._examples.append(self._numbers.setdefault(np.packbits(column).tobytes(), known))
                columns += [column[:, None]] * (self._examples[-1] == known)
        self.concept.truth = np.hstack(columns)

    def _count(self) -> None:
        weights = np.reshape(self._weights, (-1, 2)).T
        examples = np.array(self._examples, np.intp)
        self.concept.positives, self.concept.negatives = (
            np.bincount(examples, w, len(self._numbers)).astype(np.float32) for w in weights
        )
        self._forget_doubts()

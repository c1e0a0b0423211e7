"""Keep the trials as examples, and the shortest theory found for them."""

from collections.abc import Callable

import numpy as np

from cospal_agent.ilp.bias import Bias
from cospal_agent.ilp.clauses import Literal
from cospal_agent.ilp.covering import MAX_FAILURES, Covering
from cospal_agent.ilp.describing import Describer
from cospal_agent.ilp.language import Language, find_constants
from cospal_agent.ilp.search import Criteria, Draft
from cospal_agent.ilp.table import Table
from cospal_agent.theory import Theory
from cospal_agent.trial import Trial
from cospal_agent.view import View

LANGUAGE_SIZE = 900
TRUSTED_BITS = 32.0  # the price of an exception, until outcomes prove unreliable
NOISY_BITS = 7.0
MAX_TRUSTED_EXCEPTIONS = 1


class Learner:
    """Trials that no literal tells apart are one example, with a count of each outcome."""

    def __init__(self, bias: Bias, rng: np.random.Generator) -> None:
        self._bias, self._rng = bias, rng
        self._trials: list[Trial] = []
        self._constants: dict = {}
        self._view: View | None = None
        self.theory = Theory([], bias)
        self.drafts: list[Draft] = []
        self.noisy = False

    @property
    def attempts(self) -> int:
        return len(self._trials)

    @property
    def error_bits(self) -> float:
        return NOISY_BITS if self.noisy else TRUSTED_BITS

    def mark(self, test: Callable[[Literal], bool]) -> np.ndarray:
        """Which of the table's literals pass the test."""
        if test not in self._marks:
            self._marks[test] = np.array([test(literal) for literal in self.table.literals], bool)
        return self._marks[test]

    def view(self, facts: tuple, shape: tuple[int, int, int]) -> View:
        """Index a board, unless it is the last one, and widen the language if it brings new constants."""
        if self._view is None or self._view.facts != facts or self._view.shape != shape:
            view = View(facts, shape)
            extremes = [[min(number, side - 1) for side in view.sides] for number in range(max(shape))]
            found = find_constants(self._bias, view.index, extremes)
            if self._view is None or any(set(found[key]) - set(self._constants[key]) for key in found):
                self._constants = {
                    k: sorted({*v, *self._constants.get(k, ())}, key=repr) for k, v in found.items()
                }
                self._start_language()
            self._view = view
        return self._view

    def add(self, trial: Trial) -> bool:
        """Store the trial, and return what the theory predicts for it."""
        example = self._store(trial, self.view(trial.facts, trial.shape))
        self._trials.append(trial)
        return any(self.table.truth[list(draft.rows), example].all() for draft in self.drafts)

    def revise(self, effort: int, patience: int = MAX_FAILURES) -> None:
        """Search for a shorter theory, starting from the present one."""
        if not self._trials or not self.legal.any():
            return
        criteria = Criteria(self.error_bits, self._bias.length)
        covering = Covering(self.table, self.legal, self.illegal, criteria, self._rng)
        self.drafts = covering.revise(self.drafts, effort, patience)
        exceptions = np.where(self.predictions(), self.illegal, self.legal).sum()
        self.noisy = bool((self.legal * self.illegal).any() or exceptions > MAX_TRUSTED_EXCEPTIONS)
        clauses = [draft.table.clause(draft.rows) for draft in self.drafts]
        if set(clauses) != {rule.clause for rule in self.theory.rules}:
            self.theory = Theory(clauses, self._bias)

    def predictions(self) -> np.ndarray:
        """What the theory says of each example."""
        covered = np.zeros(len(self.legal), bool)
        for draft in self.drafts:
            covered |= self.table.covered(draft.rows, len(covered))
        return covered

    def _start_language(self) -> None:
        language = Language(self._bias, self._constants, LANGUAGE_SIZE)
        self._marks: dict[Callable, np.ndarray] = {}
        self.describer = Describer(language.literals)
        self._truth = np.zeros((len(language.literals), 64), bool)
        self._outcomes = np.zeros((2, 64), np.float32)
        self._examples: dict[bytes, int] = {}
        self.table = Table(language.bits, self._truth[:, :0], np.arange(0))
        self.illegal, self.legal = self._outcomes[:, :0]
        for trial in self._trials:
            self._store(trial, View(trial.facts, trial.shape))
        rows = {literal: row for row, literal in enumerate(language.literals)}
        self.drafts = [
            Draft(self.table, frozenset(rows[literal] for literal in rule.clause if literal in rows))
            for rule in self.theory.rules
        ]

    def _store(self, trial: Trial, view: View) -> int:
        description = self.describer.describe(view.bind([trial.move]))[:, 0]
        example = self._examples.setdefault(np.packbits(description).tobytes(), len(self._examples))
        if example == self._truth.shape[1]:
            self._truth, self._outcomes = (
                np.hstack([a, np.zeros_like(a)]) for a in (self._truth, self._outcomes)
            )
        self._truth[:, example] = description
        self._outcomes[int(trial.legal), example] += 1
        size = len(self._examples)
        self.table.truth, self.table.owners = self._truth[:, :size], np.arange(size)
        self.illegal, self.legal = self._outcomes[:, :size]
        return example

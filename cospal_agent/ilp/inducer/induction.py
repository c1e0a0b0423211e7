"""Learn a theory for each target of a task."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cospal_agent.ilp.background.program import Program
from cospal_agent.ilp.background.tabling import MAX_STEPS
from cospal_agent.ilp.bias import Bias
from cospal_agent.ilp.clauses import Clause, positive_calls
from cospal_agent.ilp.inducer import recursion
from cospal_agent.ilp.inducer.fitting import Theory, fit
from cospal_agent.ilp.inducer.proving import covers, trimmed
from cospal_agent.ilp.inducer.relations import Relations, TooManyBindingsError
from cospal_agent.ilp.inducer.selection import total_bits
from cospal_agent.ilp.inducer.tables import Tables
from cospal_agent.ilp.inducer.work import Progress, Work
from cospal_agent.ilp.printing import WrittenClause, comment, program
from cospal_agent.ilp.reader import PrologFile
from cospal_agent.ilp.search import Criteria
from cospal_agent.ilp.syntax import Predicate, indicator
from cospal_agent.ilp.task import Task
from lab_common.errors import InputError

WINDOW = 1000  # examples of each kind to start from, and mistakes to add in each round
MAX_ROUNDS = 5
RECURSION_WINDOW = 75  # examples of each kind: a recursive theory is run on them one by one
RECURSION_ROUNDS = 2
TRIAL_STEPS = 20_000  # for one example, past which a recursive theory is taken not to end
PLAN_SHARE = 0.1  # of the work, for the base of each guessed recursion


class InducedTheory(NamedTuple):
    """The theory of one target."""

    clauses: list[Clause]
    bias: Bias
    positives: tuple[int, int]  # covered, of all
    negatives: tuple[int, int]
    truncated: bool  # some clauses had too many bindings to be tried
    tabled: bool  # its recursion comes round in a circle

    @property
    def text(self) -> str:
        """Prolog, with English in comments."""
        table = f":- table {indicator(self.bias.head.predicate)}.\n\n" * self.tabled
        counts = "Covers {} of {} positive and {} of {} negative examples.".format(
            *self.positives, *self.negatives
        )
        return f"{table}{_written(self.clauses, self.bias)}\n{comment(counts)}\n"


class _Judged(NamedTuple):
    theory: Theory
    bits: float
    mistakes: int


def induce(
    task: Task, seed: int = 0, effort: int = 1, progress: Progress | None = None
) -> list[InducedTheory]:
    """A target that other targets may call is learned before them, and joins their background."""
    rng, background = np.random.default_rng(seed), task.bias.background
    waiting = {target: task.bias.about(target) for target in task.positives}
    results = []
    while waiting:
        target = min(waiting, key=lambda t: sum(m.predicate in waiting.keys() - {t} for m in waiting[t].body))
        bias = waiting.pop(target)
        bias = replace(bias, body=[m for m in bias.body if m.predicate not in waiting], background=background)
        learner = _Learner(bias, task.positives[target], task.negatives[target], rng, effort, progress)
        try:
            results.append(learner.learn())
        except TooManyBindingsError:
            raise InputError(f"an example of {indicator(target)} has too many proofs to check") from None
        background = _extended(bias, results[-1].clauses) if waiting else background
    return results


class _Learner:
    def __init__(
        self,
        bias: Bias,
        positives: list[tuple],
        negatives: list[tuple],
        rng: np.random.Generator,
        effort: int,
        progress: Progress | None,
    ) -> None:
        self._bias, self._rng, self._effort, self._progress = bias, rng, effort, progress
        self._target: Predicate = bias.head.predicate
        self._plain = replace(bias, body=[mode for mode in bias.body if mode.predicate != self._target])
        self._relations = Relations(bias.background)
        self._examples = self._relations.rows_coded([*positives, *negatives], self._target[1])
        self._positive = np.arange(len(self._examples)) < len(positives)
        self._truncated = False

    def learn(self) -> InducedTheory:
        theory, covered, looped = self._recursive() or (*self._in_windows(), False)
        kinds = self._positive, ~self._positive
        positives, negatives = ((int(covered[kind].sum()), int(kind.sum())) for kind in kinds)
        return InducedTheory(list(theory), self._bias, positives, negatives, self._truncated, looped)

    def _in_windows(self) -> tuple[Theory, np.ndarray]:
        """Learn from a window of the examples, and widen it by those that the theory then gets wrong."""
        given = np.zeros(len(self._examples), bool)
        if self._bias.background.rules(self._target):  # what these prove needs no clause
            given = self._run({}, np.arange(len(given)), MAX_STEPS)[0]
        window, wanted = np.zeros_like(given), ~given
        results: list[tuple[float, Theory, np.ndarray]] = []
        for _ in range(MAX_ROUNDS):
            window[self._sample(wanted, WINDOW)] = True
            fitted, inside = (
                self._fit(self._plain, self._relations, np.flatnonzero(window)),
                self._examples[window],
            )
            theory = {trimmed(clause, self._relations, inside): bits for clause, bits in fitted.items()}
            coverage = {clause: covers(clause, self._relations, self._examples) for clause in theory}
            results.append(self._sound(theory, coverage, given))
            wrong = np.any([given, *coverage.values()], axis=0) != self._positive
            wanted = wrong & ~window & ~given
            is_whole = results[-1][1] == theory
            is_stale = len(results) > 1 and results[-1][0] >= results[-2][0]
            if not wanted.any() or (is_whole and (is_stale or wanted.sum() < wrong[window].sum())):
                break
        return min(results, key=lambda result: result[0])[1:]

    def _sound(
        self, theory: Theory, coverage: dict[Clause, np.ndarray], given: np.ndarray
    ) -> tuple[float, Theory, np.ndarray]:
        """The clauses that all examples bear out, after their bits and before what they cover."""
        bias, kept = self._bias, {}
        criteria = Criteria(
            0, None, np.inf if bias.noise is None else bias.noise, 1, max(bias.min_accuracy, 0.5)
        )
        for clause, covered in coverage.items():
            if criteria.allow(covered[self._positive].sum(), covered[~self._positive].sum()):
                kept[clause] = theory[clause]
        covered = np.any([given, *map(coverage.__getitem__, kept)], axis=0)
        return self._bits(kept, covered != self._positive), kept, covered

    def _recursive(self) -> tuple[Theory, np.ndarray, bool] | None:
        """A recursive theory, what it covers, and whether it loops; None if a plain one is better."""
        if self._plain == self._bias:
            return None
        window = self._sample(np.ones(len(self._examples), bool), RECURSION_WINDOW)
        best = self._judged(self._fit(self._plain, self._relations, window, 2 * PLAN_SHARE), window)
        proposals = chain(self._guesses(window), self._callers(lambda: best.theory, window))
        while best.mistakes or (len(best.theory) > 1 and not any(map(self._is_recursive, best.theory))):
            if (proposal := next(proposals, None)) is None:
                break
            best = min(best, self._pruned(proposal, window), key=lambda judged: judged.bits)
        if any(map(self._is_recursive, best.theory)):
            theory = dict(sorted(best.theory.items(), key=lambda entry: self._is_recursive(entry[0])))
            with suppress(InputError):  # it does not end on some example outside the window
                return theory, *self._run(theory, np.arange(len(self._examples)), MAX_STEPS)
        return None

    def _callers(self, best: Callable[[], Theory], window: np.ndarray) -> Iterator[Theory]:
        """The best theory with clauses that may call it, for as long as that changes it."""
        calls = [
            m._replace(signs=m.signs.replace("-", "+")) for m in self._bias.body if m not in self._plain.body
        ]
        bias = replace(self._bias, body=self._plain.body + calls)
        called: Theory = {}
        with suppress(InputError):  # it does not end on some call that no example makes
            for _ in range(RECURSION_ROUNDS):
                if called == (called := best()):
                    return
                relations = self._relations.of(_extended(self._bias, list(called)), TRIAL_STEPS)
                yield called | self._fit(bias, relations, window, 2 * PLAN_SHARE)

    def _guesses(self, window: np.ndarray) -> Iterator[Theory]:
        for plan in recursion.plans(self._bias):
            with suppress(
                TooManyBindingsError, InputError
            ):  # the steps lead on for ever, or where rules fail
                rows = recursion.unrolled(plan, self._relations, self._examples[window])
                if base := self._fit(self._plain, self._relations, window, PLAN_SHARE, rows):
                    yield base | recursion.as_theory(plan, self._bias)

    def _pruned(self, theory: Theory, window: np.ndarray) -> _Judged:
        """Drop the clauses that do not pay, the dearest first."""
        best = self._judged(theory, window)
        for clause in sorted(theory, key=theory.__getitem__, reverse=True):
            others = {other: bits for other, bits in best.theory.items() if other != clause}
            best = min(self._judged(others, window), best, key=lambda judged: judged.bits)
        return best

    def _judged(self, theory: Theory, window: np.ndarray) -> _Judged:
        with suppress(InputError):  # it does not end
            covered, looped = self._run(theory, window, TRIAL_STEPS)
            wrong = covered != self._positive[window]
            if self._bias.noise is None or (wrong & covered).sum() <= self._bias.noise * len(theory):
                return _Judged(theory, self._bits(theory, wrong) + looped, int(wrong.sum()))
        return _Judged(theory, np.inf, len(window))

    def _run(self, theory: Theory, window: np.ndarray, steps: int) -> tuple[np.ndarray, bool]:
        """Which examples the printed theory proves, and whether a call came round to itself."""
        relations = self._relations.of(_extended(self._bias, sorted(theory, key=self._is_recursive)), steps)
        bound = tuple(range(self._target[1]))
        proved = relations.answer(self._target, bound, list(self._examples[window].T)) != 0
        return proved, self._target in relations.tables.looped

    def _fit(
        self,
        bias: Bias,
        relations: Relations,
        window: np.ndarray,
        share: float = 1,
        rows: np.ndarray | None = None,
    ) -> Theory:
        """`rows` gives an example many bindings: its place in the window, and then the head's arguments."""
        if not (positive := self._positive[window]).any():
            return {}
        if rows is None:
            rows = np.column_stack([np.arange(len(window)), self._examples[window]])
        work = Work(share * self._effort, self._progress)
        tables = Tables(bias, relations, rows[:, 0], rows[:, 1:], int(positive.sum()), work)
        theory = fit(tables, bias, positive, self._rng, self._effort)
        self._truncated |= tables.truncated and share == 1
        return theory

    def _sample(self, wanted: np.ndarray, size: int) -> np.ndarray:
        """`size` examples of each kind; or all of a kind, if that is cheaper than a second round would be."""
        kinds = [np.flatnonzero(wanted & kind) for kind in (self._positive, ~self._positive)]
        chosen = [kind if len(kind) <= 2 * size else self._rng.permutation(kind)[:size] for kind in kinds]
        return np.sort(np.concatenate(chosen))

    def _bits(self, theory: Theory, wrong: np.ndarray) -> float:
        return total_bits(sum(theory.values()), int(wrong.sum()), len(wrong), exact=self._bias.noise == 0)

    def _is_recursive(self, clause: Clause) -> bool:
        return any((call.name, len(call.args)) == self._target for call in positive_calls(clause))


def _written(clauses: list[Clause], bias: Bias) -> str:
    return program([WrittenClause(clause, bias) for clause in clauses], bias)


def _extended(bias: Bias, clauses: list[Clause]) -> Program:
    """The background with the clauses, read back as they are printed."""
    target, source = bias.head.predicate, PrologFile(Path("the learned theory"), text=_written(clauses, bias))
    extended = Program(bias.background | {target: list(bias.background.get(target, ()))})
    for clause in source.clauses():
        extended.add(clause, source)
    return extended

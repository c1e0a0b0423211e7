"""Learn a theory for a whole task, with calls that have many answers."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from cospal_agent.ilp.bias import EQUALS, Bias, indicator
from cospal_agent.ilp.bindings import Bindings, TooManyBindingsError, covers
from cospal_agent.ilp.clauses import Call, Clause, Literal, length
from cospal_agent.ilp.covering import Covering
from cospal_agent.ilp.describing import Describer
from cospal_agent.ilp.facts import Facts
from cospal_agent.ilp.language import Language, find_constants
from cospal_agent.ilp.search import Criteria, Draft
from cospal_agent.ilp.table import Table
from cospal_agent.ilp.task import Task
from lab_common.errors import InputError

LANGUAGE_SIZE, CHOICE_LANGUAGE_SIZE = 1500, 300  # literals, without choices and with them
WINDOW = 1000  # examples of each kind to start from, and mistakes to add in each round
MAX_ROUNDS = 8
MAX_CHOICES = 4  # calls with many answers in one clause
MAX_EXTENSIONS = 8
MAX_TABLES = 400
MAX_BINDINGS = 100_000  # in one table
MAX_CELLS = 400_000_000  # in all tables
EXACT_BITS, NOISY_BITS = 200.0, 8.0  # the price of an exception
STARTS, EFFORT = 6, 8
PATIENCE = 10


class Induced(NamedTuple):
    clauses: list[Clause]
    positives: tuple[int, int]  # covered, of all
    negatives: tuple[int, int]
    truncated: bool  # some clauses had too many bindings to be tried


def induce(task: Task, seed: int = 0) -> Induced:
    """Learn from a window of the examples, and widen it by those that the theory then gets wrong."""
    rng = np.random.default_rng(seed)
    target = next(iter(task.positives))
    rows = [*task.positives[target], *task.negatives[target]]
    values = [value for row in rows for value in row]
    facts = Facts(
        [(p[0], row) for p in task.bias.background for row in task.bias.background.facts(p)], values
    )
    examples = facts.code(values).reshape(len(rows), -1)
    positive = np.arange(len(rows)) < len(task.positives[target])
    bias = task.bias.about(target)
    bias.noise = bias.noise or 0
    bias.body = [
        mode._replace(
            determinate=mode.name == EQUALS or facts.index(mode.predicate, mode.places("+")).determinate
        )
        for mode in bias.body
    ]
    space = _Space(bias, facts, task.positives[target])
    criteria = Criteria(NOISY_BITS if bias.noise else EXACT_BITS, bias.length, bias.noise, bias.min_positives)
    window, wanted = np.zeros(len(rows), bool), np.ones(len(rows), bool)
    for _ in range(MAX_ROUNDS):
        for kind in (positive, ~positive):
            window[rng.permutation(np.flatnonzero(wanted & kind))[:WINDOW]] = True
        weights = positive[window].astype(np.float32)
        covering = Covering(space.root(examples[window]), weights, 1 - weights, criteria, rng)
        drafts = covering.learn(STARTS, EFFORT, PATIENCE)
        clauses = [
            _with_ties(_with_shared(d, drafts, len(weights), bias), len(weights), bias) for d in drafts
        ]
        coverage = [_covers(clause, facts, examples, bias) for clause in clauses]
        wanted = (np.any([*coverage, np.zeros_like(window)], axis=0) != positive) & ~window
        if not wanted.any():
            break
    sound = [n for n, covered in enumerate(coverage) if covered[~positive].sum() <= bias.noise]
    covered = np.any([*(coverage[n] for n in sound), np.zeros_like(window)], axis=0)
    positives, negatives = ((int(covered[kind].sum()), int(kind.sum())) for kind in (positive, ~positive))
    return Induced([clauses[n] for n in sound], positives, negatives, space.truncated)


def _with_shared(draft: Draft, theory: list[Draft], examples: int, bias: Bias) -> Draft:
    """A clause with few examples keeps those conditions of the widest clause that all of them meet."""
    table, rows = draft
    covered = table.covered(rows, examples)
    for row in sorted(theory[0].rows) if theory[0].table is table else ():
        more = rows | {row}
        fits = length(table.clause(more)) <= (bias.length or np.inf)
        if fits and np.array_equal(table.covered(more, examples), covered):
            rows = more
    return Draft(table, rows)


def _with_ties(draft: Draft, examples: int, bias: Bias) -> Clause:
    """Where the examples cannot choose between two literals of one price, keep both rather than guess."""
    table, rows = draft
    covered = table.covered(rows, examples)
    for row in sorted(draft.rows):
        for twin in np.flatnonzero(table.bits == table.bits[row]).tolist():
            both = rows | {twin}
            if (
                all(np.array_equal(table.covered(some, examples), covered) for some in (both, both - {row}))
                and not np.array_equal(table.truth[twin], table.truth[row])
                and not np.array_equal(table.covered(rows - {row}, examples), covered)
                and length(table.clause(both)) <= (bias.length or np.inf)
            ):
                rows = both
    return table.clause(rows)


def _covers(clause: Clause, facts: Facts, examples: np.ndarray, bias: Bias) -> np.ndarray:
    try:
        return covers(clause, facts, examples)
    except TooManyBindingsError:
        raise InputError(
            f"an example of {indicator(bias.head.predicate)} has too many proofs to check"
        ) from None


class _Space:
    """Makes one table for each set of choices, when the search first asks for it."""

    def __init__(self, bias: Bias, facts: Facts, positives: Sequence[tuple]) -> None:
        self._bias, self._facts = bias, facts
        self._constants = find_constants(bias, facts, positives)
        self._languages: dict[tuple[Call, ...], tuple[Language, Describer]] = {}
        self._tables: dict[frozenset[Literal], Table | None] = {}
        self._cells = 0
        self.truncated = False

    def root(self, examples: np.ndarray) -> Table:
        self._tables, self._cells = {}, 0
        return self._table(Bindings(self._facts, list(examples.T)), {})

    def _table(self, bindings: Bindings, choices: Mapping[Literal, float]) -> Table:
        key = tuple(literal.call for literal in choices)
        if key not in self._languages:
            size = CHOICE_LANGUAGE_SIZE if choices else LANGUAGE_SIZE
            language = Language(self._bias, self._constants, size, key)
            self._languages[key] = language, Describer(language.literals)
        language, describer = self._languages[key]
        parts = np.array_split(np.arange(len(bindings.owners)), 1 + len(bindings.owners) // 4000)
        truth = np.hstack([describer.describe(bindings.select(part)) for part in parts])
        self._cells += truth.size
        is_full = len(choices) == MAX_CHOICES or len(choices) + 1 == self._bias.length
        options = [] if is_full else sorted(language.further_choices(), key=lambda pair: pair[1])
        extend = partial(self._extend, bindings, choices, options[:MAX_EXTENSIONS])
        return Table(language.bits, truth, bindings.owners, choices, extend)

    def _extend(
        self,
        bindings: Bindings,
        choices: Mapping[Literal, float],
        options: list[tuple[Call, float]],
        spare: float,
    ) -> Iterator[Table]:
        for call, bits in options:
            more = {**choices, Literal(call): bits}
            if sum(more.values()) >= spare:
                return
            if frozenset(more) not in self._tables:
                try:
                    has_room = self._cells < MAX_CELLS and len(self._tables) < MAX_TABLES
                    table = self._table(bindings.choose(call, MAX_BINDINGS), more) if has_room else None
                except TooManyBindingsError:
                    table = None
                self._tables[frozenset(more)] = table
                self.truncated |= table is None
            if table := self._tables[frozenset(more)]:
                yield table

"""How far a goal is: the length of a plan in which no fact, once true, is lost (Hoffmann and Nebel's FF)."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import count, product
from typing import NamedTuple

import numpy as np

from cospal_agent.agent.matching import Fact, Query, State, TooManyAnswers
from cospal_agent.agent.schemas import (
    And,
    Atom,
    Exists,
    Formula,
    Not,
    Or,
    Parameter,
    Schema,
    atoms,
    conjuncts,
    negation,
    substituted,
)

MAX_OPERATORS = 100_000  # with more, one estimate costs as much as looking at a hundred states
MAX_ALTERNATIVES = 64  # of one condition; parts that would make more are taken to hold

Literal = tuple[Atom, bool]  # and whether it is true


class RelaxedOperator(NamedTuple):
    """One way to bring about some literals. With no `action`, it meets a part of the goal."""

    action: tuple | None
    tests: Formula  # what can be settled while grounding
    needs: list[Literal]
    gives: list[Literal]


class RelaxedPlans:
    """A guide for the planner. TooManyAnswers if the game is too large to ground."""

    def __init__(self, schemas: Sequence[Schema], start: State, goals: Sequence[Formula]) -> None:
        self._fluent = {effect.atom.predicate for schema in schemas for effect in schema.effects}
        self._names = count()
        marks = [Atom("", (number,)) for number in range(len(goals))]  # each says that a goal is met
        operators = [operator for schema in schemas for operator in self._operators(schema)]
        for mark, goal in zip(marks, goals, strict=True):
            operators += [self._operator(None, way, [(mark, True)]) for way in self._ways(goal)]
        self._numbers: dict[tuple[Fact, bool], int] = {(("", ()), False): 0}  # always reached, for padding
        self._actions: list[tuple | None] = []
        needs, gives = [], []
        for operator, rows in zip(operators, _ground(operators, start), strict=True):
            for row in rows:
                values = iter(row)
                action = tuple(next(values) for _ in operator.action or ())
                self._actions.append(action or None)
                needs.append([self._number(*pair) for pair in _filled(operator.needs, values)])
                gives.append([self._number(*pair) for pair in _filled(operator.gives, values)])
        self._goals = [self._number(("", mark.args), True) for mark in marks]
        self._need_lists = needs
        self._needs, self._gives = _padded(needs), _padded(gives)
        self._when_absent = np.array([not true for _, true in self._numbers])

    def __call__(self, state: State, actions: Sequence[tuple]) -> list[tuple[float, bool]]:
        """The state's estimate for every action, and whether the relaxed plan has that action."""
        supporters = self._supporters(state)
        if supporters is None:
            return []
        used: set[int] = set()
        wanted = list(self._goals)
        while wanted:
            if (operator := supporters[wanted.pop()]) >= 0 and operator not in used:
                used.add(operator)
                wanted += self._need_lists[operator]
        helpful = {self._actions[operator] for operator in used} - {None}
        return [(len(helpful), action in helpful) for action in actions]

    def _supporters(self, state: State) -> list[int] | None:
        """For each literal, the easiest operator of those that first give it; -1 if it needs none."""
        reached = self._when_absent.copy()
        for true in (True, False):
            reached[[n for fact in state.facts if (n := self._numbers.get((fact, true)))]] = true
        supporters, effort = np.full(len(reached), -1), np.zeros(len(reached))
        waiting = np.ones(len(self._actions), bool)
        while not reached[self._goals].all():
            ready = np.flatnonzero(reached[self._needs].all(0) & waiting)
            if not len(ready):
                return None
            waiting[ready] = False
            efforts = effort[self._needs[:, ready]].sum(0) + 1
            order = np.argsort(-efforts, kind="stable")  # the easiest last, so that it is the one that stays
            given = self._gives[:, ready[order]].T
            rows, places = np.nonzero(~reached[given])
            new = given[rows, places]
            supporters[new], effort[new], reached[new] = ready[order][rows], efforts[order][rows], True
        return supporters.tolist()

    def _number(self, fact: Fact, true: bool) -> int:
        return self._numbers.setdefault((fact, true), len(self._numbers))

    def _operators(self, schema: Schema) -> Iterator[RelaxedOperator]:
        by_condition: dict[Formula, list[Literal]] = {}
        for effect in schema.effects:
            by_condition.setdefault(effect.condition, []).append((effect.atom, effect.adds))
        for condition, gives in by_condition.items():
            for way in self._ways(And((schema.precondition, condition))):
                yield self._operator((schema.name, *schema.parameters), way, gives)

    def _operator(self, action: tuple | None, way: list[Formula], gives: list[Literal]) -> RelaxedOperator:
        tests, needs = [], []
        for part in way:
            if isinstance(part, Atom) or self._is_fixed(part):
                tests.append(part)
            if not self._is_fixed(part):
                needs.append((atoms(part)[0], isinstance(part, Atom)))
        return RelaxedOperator(action, And(tuple(tests)), needs, gives)

    def _ways(self, formula: Formula) -> list[list[Formula]]:
        """Alternatives, each a list of literals and of tests of what never changes."""
        match formula:
            case _ if self._is_fixed(formula) and not isinstance(formula, And):
                return [[formula]]
            case Atom() | Not(Atom()):
                return [[formula]]
            case Or(parts):
                return [way for part in parts for way in self._ways(part)]
            case Exists(variables, part):
                apart: dict[Hashable, Hashable] = {
                    variable: Parameter(f" {next(self._names)}", variable.type) for variable in variables
                }
                return self._ways(substituted(part, apart))
            case And(parts):
                ways: list[list[Formula]] = [[]]
                for more in map(self._ways, parts):
                    if len(ways) * len(more) <= MAX_ALTERNATIVES:
                        ways = [way + other for way in ways for other in more]
                return ways
        return [[]]

    def _is_fixed(self, formula: Formula) -> bool:
        return not any(atom.predicate in self._fluent for atom in atoms(formula))


def subgoals(goal: Formula, state: State) -> Iterator[Formula]:
    """The parts of a goal that must all hold, with one for each case of a "for all"."""
    for part in conjuncts(goal):
        match part:
            case Not(Exists(variables, body)):
                for things in product(*(state.objects.get(variable.type, ()) for variable in variables)):
                    case = substituted(body, dict(zip(variables, things, strict=True)))
                    yield from subgoals(negation(case), state)
            case _:
                yield part


def _ground(operators: Sequence[RelaxedOperator], start: State) -> list[list[tuple]]:
    """For each operator that facts can be gathered for, rows of its action's and literals' arguments."""
    state = start.changed((), ())
    while True:
        state.max_rows = MAX_OPERATORS
        grounded, found = [], []
        for operator in operators:
            before = [*(operator.action or ()), *(arg for atom, _ in operator.needs for arg in atom.args)]
            terms = [*before, *(arg for atom, _ in operator.gives for arg in atom.args)]
            grounded.append(Query(operator.tests, (), terms, state)(state))
            if sum(map(len, grounded)) > MAX_OPERATORS:
                raise TooManyAnswers
            for given in dict.fromkeys(row[len(before) :] for row in grounded[-1]):
                found += [fact for fact, true in _filled(operator.gives, iter(given)) if true]
        if all(fact in state.facts for fact in found):
            return grounded
        state = state.changed(found, ())


def _filled(literals: Iterable[Literal], values: Iterator[Hashable]) -> list[tuple[Fact, bool]]:
    return [((atom.predicate, tuple(next(values) for _ in atom.args)), true) for atom, true in literals]


def _padded(lists: list[list[int]]) -> np.ndarray:
    """Shape (longest list, lists)."""
    width = max(map(len, lists), default=0)
    rows = [numbers + [0] * (width - len(numbers)) for numbers in lists]
    return np.array(rows, np.intp).reshape(len(lists), width).T.copy()

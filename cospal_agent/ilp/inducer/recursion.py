"""Guess the step of a recursion, and unroll it, so that its base can be learned like any other clause."""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from cospal_agent.ilp.bias import Bias, Mode
from cospal_agent.ilp.clauses import Call, Clause, Literal, Variable, head_variables, length
from cospal_agent.ilp.inducer.candidates import LITERAL_BITS
from cospal_agent.ilp.inducer.fitting import Theory
from cospal_agent.ilp.inducer.relations import Relations, TooManyBindingsError, all_answers, distinct_rows
from cospal_agent.ilp.inducer.saturation import LOOKUP_BITS
from cospal_agent.ilp.search import CLAUSE_BITS

MAX_PLANS = 12
MAX_STEPS = 150  # in a row, from one example
MAX_ROWS = 30_000  # that the steps reach from all examples

Step = tuple[Variable, ...]  # the arguments of the recursive call: each the head's, or one call away from it


def plans(bias: Bias) -> Iterator[list[Step]]:
    """Sets of steps, the simplest first. All changes of one argument make a set, as father and mother do."""
    head = head_variables(bias.head)
    moves = [[moved for mode in bias.body for moved in _moves(variable, mode, bias)] for variable in head]
    steps = list(islice(product(*([own, *others] for own, others in zip(head, moves, strict=True))), 1, 1000))
    steps.sort(key=_changes)
    alike = [
        [step for step in steps if _changes(step) == 1 and step[variable.place].call] for variable in head
    ]
    singles = [[step] for step in steps if length(as_clause(step, bias)) <= (bias.length or np.inf)]
    return islice([*(plan for plan in alike if len(plan) > 1 and singles), *singles], MAX_PLANS)


def as_clause(step: Step, bias: Bias) -> Clause:
    return (Literal(Call(bias.head.name, step)),)


def as_theory(plan: list[Step], bias: Bias) -> Theory:
    return {as_clause(step, bias): CLAUSE_BITS + LITERAL_BITS + LOOKUP_BITS * _changes(step) for step in plan}


def unrolled(plan: list[Step], relations: Relations, examples: np.ndarray) -> np.ndarray:
    """All calls that the steps lead to: a row of the example's number and the arguments for each, in order.

    A clause that holds for one of them, as the base of the recursion, proves the example.
    """
    reached = latest = np.column_stack([np.arange(len(examples)), examples])
    for _ in range(MAX_STEPS):
        rows = np.vstack([reached, *(_taken(step, relations, latest) for step in plan)])
        numbers, samples = distinct_rows(rows.T)
        if len(samples) > MAX_ROWS:
            break
        reached, latest = rows[samples], rows[np.delete(samples, numbers[: len(reached)])]
        if not len(latest):
            return reached
    raise TooManyBindingsError


def _taken(step: Step, relations: Relations, rows: np.ndarray) -> np.ndarray:
    for column, (_, place, call) in enumerate(step, 1):
        if call:
            index = relations.index((call.name, len(call.args)), call.bound)
            origins, facts = all_answers(index, index.first([rows[:, column]]), MAX_ROWS)
            rows = rows[origins]
            rows[:, column] = index.columns[place][facts]
    return rows


def _moves(variable: Variable, mode: Mode, bias: Bias) -> Iterator[Variable]:
    inputs = [mode.types[place] for place in mode.places("+#")]
    if (
        inputs == [variable.type]
        and "#" not in mode.signs
        and not mode.negated
        and mode.predicate != bias.head.predicate
    ):
        call = Call(mode.name, tuple(variable if sign == "+" else None for sign in mode.signs), choice=1)
        yield from (
            Variable(variable.type, p, call) for p in mode.places("-") if mode.types[p] == variable.type
        )


def _changes(step: Step) -> int:
    return sum(variable.call is not None for variable in step)

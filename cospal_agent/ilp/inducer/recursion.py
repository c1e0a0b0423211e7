"""Guess the step of a recursion, and unroll it, so that its base can be learned like any other clause."""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from cospal_agent.ilp.bias import Bias
from cospal_agent.ilp.clauses import Call, Clause, Literal, Variable, head_variables, length
from cospal_agent.ilp.inducer.candidates import LITERAL_BITS
from cospal_agent.ilp.inducer.fitting import Theory
from cospal_agent.ilp.inducer.relations import Relations, TooManyBindingsError, all_answers, distinct_rows
from cospal_agent.ilp.inducer.saturation import LOOKUP_BITS
from cospal_agent.ilp.search import CLAUSE_BITS

MAX_PLANS = 12
MAX_COMBINATIONS = 1000  # of moves, from which the simplest are taken
MAX_STEPS = 150  # in a row, from one example
MAX_ROWS = 30_000  # that the steps reach from all examples

Step = tuple[Variable, ...]  # the arguments of the recursive call: each the head's, or derived from it


def plans(bias: Bias) -> Iterator[list[Step]]:
    """Sets of steps, the simplest first. All changes of one argument make a set, as father and mother do."""
    head = head_variables(bias.head)
    moves = [list(_moves(variable, bias)) for variable in head]
    options = ([own, *others] for own, others in zip(head, moves, strict=True))
    steps = sorted(islice(product(*options), 1, MAX_COMBINATIONS), key=_changes)
    alike = [[step for step in steps if _changes(step) == 1 and step[own.place].call] for own in head]
    if len(head) == 1:  # as from one even number to the next
        steps += [(twice,) for once in moves[0] for twice in _moves(once, bias)]
    allowed = [step for step in steps if length(as_clause(step, bias)) <= (bias.length or np.inf)]
    sets = [plan for plan in alike if len(plan) > 1 and allowed]
    return islice([*sets, *([step] for step in allowed)], MAX_PLANS)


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
    for column, variable in enumerate(step, 1):
        rows = _moved(variable, column, relations, rows)
    return rows


def _moved(variable: Variable, column: int, relations: Relations, rows: np.ndarray) -> np.ndarray:
    """The rows with each value of `variable` in place of the argument that it derives from."""
    if not (call := variable.call):
        return rows
    rows = _moved(call.inputs[0], column, relations, rows)
    index = relations.index((call.name, len(call.args)), call.bound)
    origins, facts = all_answers(index, index.first([rows[:, column]]), MAX_ROWS)
    rows = rows[origins]
    rows[:, column] = index.columns[variable.place][facts]
    return rows


def _moves(variable: Variable, bias: Bias) -> Iterator[Variable]:
    """The variables of its type that are one call away from it."""
    for mode in bias.body:
        inputs = [mode.signs[place] + mode.types[place] for place in mode.places("+#")]
        if inputs == [f"+{variable.type}"] and not mode.negated and mode.predicate != bias.head.predicate:
            call = Call(mode.name, tuple(variable if sign == "+" else None for sign in mode.signs), choice=1)
            outputs = [place for place in mode.places("-") if mode.types[place] == variable.type]
            yield from (Variable(variable.type, place, call) for place in outputs)


def _changes(step: Step) -> int:
    return sum(variable.call is not None for variable in step)

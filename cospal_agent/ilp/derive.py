"""What the rules of a modes file add to the facts of one state."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from cospal_agent.ilp.background.program import Program
from cospal_agent.ilp.background.tabling import Tabling
from cospal_agent.ilp.bias import EQUALS, Bias, Mode
from cospal_agent.ilp.syntax import Predicate, Real, indicator
from lab_common.errors import InputError

MAX_CALLS = 100_000  # of one mode in one state

Fact = tuple[str, tuple]


def derive(
    bias: Bias,
    facts: Iterable[tuple[str, Sequence]],
    objects: Mapping[str, Iterable[Any]] | None = None,
    predicates: Iterable[Predicate] = (),
) -> list[Fact]:
    """The facts that the file lists or derives for its body modes. InputError names a rule that fails.

    An input ranges over the `objects` of its type; failing those, over the values that the modes show to be
    of that type, or over all. A rule may call `predicates` even where the state has no fact of them.
    """
    program = Program({predicate: [] for predicate in predicates})
    program.update({mode.predicate: [] for mode in bias.body if not bias.background.derives(mode.predicate)})
    for name, args in facts:
        program.add_fact(name, tuple(map(_as_term, args)))
    given = {predicate: set(program.facts(predicate)) for predicate in program}
    for predicate, parts in bias.background.items():
        program[predicate] = [*program.get(predicate, ()), *parts]
    values = _typed_values(bias, program) | {k: list(map(_as_term, v)) for k, v in (objects or {}).items()}
    tables = Tabling(program)
    derived: dict[Fact, None] = {}
    for mode in bias.body:
        if mode.name != EQUALS and (mode.predicate in bias.background or program.derives(mode.predicate)):
            for row in _answers(mode, tables, values):
                if row not in given.get(mode.predicate, ()):
                    derived[mode.name, tuple(v.value if isinstance(v, Real) else v for v in row)] = None
    return list(derived)


def _answers(mode: Mode, tables: Tabling, values: Mapping[str, list]) -> list[tuple]:
    if not tables.program.derives(mode.predicate):
        return tables.program.facts(mode.predicate)
    ranges = [
        values.get(kind, values[""]) if sign == "+" or (sign == "#" and kind in values) else [None]
        for sign, kind in zip(mode.signs, mode.types, strict=True)
    ]
    if prod(map(len, ranges)) > MAX_CALLS:
        raise InputError(
            f"the mode of {indicator(mode.predicate)} has over {MAX_CALLS:,} inputs in one state"
        )
    return [row for args in product(*ranges) for row in tables.answers(mode.name, args)]


def _typed_values(bias: Bias, program: Program) -> dict[str, list]:
    """The values of each type that a mode of listed facts has. Under "", all values."""
    values: dict[str, dict] = defaultdict(dict)
    values[""] = {value: None for predicate in program for row in program.facts(predicate) for value in row}
    for mode in bias.body:
        for row in program.facts(mode.predicate):
            for kind, value in zip(mode.types, row, strict=True):
                values[kind][value] = None
    return {kind: list(found) for kind, found in values.items()}


def _as_term(value: Any) -> Any:
    return Real(value) if isinstance(value, float) else value

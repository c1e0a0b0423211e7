"""Action schemas, as in PDDL: formulas that say when an action is legal, and what it then changes."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias, assert_never

EQUALS = "="


@dataclass(frozen=True, slots=True)
class Parameter:
    """A variable. Any other argument of an atom is a constant."""

    name: str
    type: str
    loose: bool = False  # it may also be a number that only facts mention, such as a layer of air


@dataclass(frozen=True, slots=True)
class Atom:
    predicate: str
    args: tuple[Hashable, ...]


@dataclass(frozen=True, slots=True)
class Not:
    part: "Formula"


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple["Formula", ...] = ()


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Formula", ...] = ()


@dataclass(frozen=True, slots=True)
class Exists:
    variables: tuple[Parameter, ...]
    part: "Formula"


Formula: TypeAlias = Atom | Not | And | Or | Exists
TRUE = And()


@dataclass(frozen=True, slots=True)
class Effect:
    """The atom is added or deleted, for all values of `variables` that met the condition before."""

    atom: Atom
    adds: bool
    condition: Formula = TRUE
    variables: tuple[Parameter, ...] = ()


@dataclass(frozen=True, slots=True)
class Schema:
    """A fact that is both added and deleted is added."""

    name: str
    parameters: tuple[Parameter, ...]
    precondition: Formula
    effects: tuple[Effect, ...] = ()


def negation(formula: Formula) -> Formula:
    """The opposite, with `Not` moved inwards until it stands before an atom or an `Exists`."""
    match formula:
        case Not(part):
            return part
        case And(parts):
            return Or(tuple(map(negation, parts)))
        case Or(parts):
            return And(tuple(map(negation, parts)))
    return Not(formula)


def conjuncts(formula: Formula) -> list[Formula]:
    if isinstance(formula, And):
        return [conjunct for part in formula.parts for conjunct in conjuncts(part)]
    return [formula]


def conjunction(parts: Iterable[Formula]) -> Formula:
    flat = tuple(dict.fromkeys(conjuncts(And(tuple(parts)))))
    return flat[0] if len(flat) == 1 else And(flat)


def subformulas(formula: Formula) -> Iterator[Formula]:
    """The formula itself, and all that it is made of."""
    yield formula
    if not isinstance(formula, Atom):
        for part in formula.parts if isinstance(formula, And | Or) else [formula.part]:
            yield from subformulas(part)


def atoms(formula: Formula) -> list[Atom]:
    return [part for part in subformulas(formula) if isinstance(part, Atom)]


def constants(formula: Formula) -> list[Hashable]:
    args = (arg for atom in atoms(formula) for arg in atom.args)
    return list(dict.fromkeys(arg for arg in args if not isinstance(arg, Parameter)))


def free_variables(formula: Formula) -> list[Parameter]:
    """In order of first mention."""
    match formula:
        case Atom(_, args):
            return list(dict.fromkeys(arg for arg in args if isinstance(arg, Parameter)))
        case Not(part):
            return free_variables(part)
        case And(parts) | Or(parts):
            return list(dict.fromkeys(variable for part in parts for variable in free_variables(part)))
        case Exists(variables, part):
            return [variable for variable in free_variables(part) if variable not in variables]
    assert_never(formula)


def substituted(formula: Formula, values: Mapping[Hashable, Hashable]) -> Formula:
    """The formula with other terms in the place of free variables."""
    match formula:
        case Atom(predicate, args):
            return Atom(predicate, tuple(values.get(arg, arg) for arg in args))
        case Not(part):
            return Not(substituted(part, values))
        case And(parts) | Or(parts):
            return type(formula)(tuple(substituted(part, values) for part in parts))
        case Exists(variables, part):
            free = {term: value for term, value in values.items() if term not in variables}
            return Exists(variables, substituted(part, free))
    assert_never(formula)


def type_test(formula: Formula) -> tuple[Hashable, str] | None:
    """The term and the type, if the formula says no more than that the one is of the other."""
    match formula:
        case Exists((variable,), Atom(predicate, (first, term))) if (predicate, first) == (EQUALS, variable):
            return term, variable.type
    return None

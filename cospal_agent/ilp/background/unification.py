"""Give variables their values. A substitution is a dict, whose values may hold other variables."""

from collections.abc import Sequence
from typing import Any

from cospal_agent.ilp.syntax import CONS, LIST, MAX_NESTING, OPEN, Name, Pattern, Term, compound

MAX_PARTS = 10_000  # of a term that a rule builds

Substitution = dict[Name, Any]


class RuleError(Exception):
    """Why a goal cannot be evaluated. Whoever catches it knows the rule to name."""


def resolve(term: Any, values: Substitution) -> Any:
    """The term with each known variable replaced."""
    while type(term) is Name:
        if term not in values:
            return term
        term = values[term]
    if type(term) is Pattern:
        return limited(compound(term.name, [resolve(argument, values) for argument in term.args]))
    return term


def limited(term: Term) -> Term:
    """Refuse a term that has outgrown any data, as those of an endless rule do."""
    layer, parts = [term], 0
    for _ in range(MAX_NESTING):
        parts += sum(len(each.args) for each in layer)
        if parts > MAX_PARTS:
            break
        if not (layer := [part for each in layer for part in each.args if isinstance(part, Term)]):
            return term
    raise RuleError(f"it may never end: it builds a term of over {MAX_PARTS:,} parts or {MAX_NESTING} levels")


def unified(lefts: Sequence[Any], rights: Sequence[Any], values: Substitution) -> Substitution | None:
    """`values`, extended so that each left equals its right; None if that cannot be."""
    values = values.copy()
    return values if _unify_all(lefts, rights, values) else None


def renamed(term: Any, names: Substitution, first: int = 0) -> Any:
    """The term with its variables numbered from `first`, in order. `names` collects the new names."""
    if type(term) is Name:
        return names.setdefault(term, Name(f"_#{first + len(names)}"))
    if type(term) is Pattern:
        return Pattern(term.name, tuple([renamed(argument, names, first) for argument in term.args]))
    return term


def _unify_all(lefts: Sequence[Any], rights: Sequence[Any], values: Substitution) -> bool:
    for left, right in zip(lefts, rights, strict=True):
        while type(left) is Name and left in values:
            left = values[left]
        while type(right) is Name and right in values:
            right = values[right]
        if left == right:
            continue
        if type(left) is Name:
            values[left] = right
        elif type(right) is Name:
            values[right] = left
        elif not _unify_compounds(left, right, values):
            return False
    return True


def _unify_compounds(left: Any, right: Any, values: Substitution) -> bool:
    if not (type(left) in OPEN or type(right) in OPEN) or not isinstance(left, Term):
        return False
    if not isinstance(right, Term):
        return False
    if left.predicate == right.predicate:
        return _unify_all(left.args, right.args, values)
    for short, long in ((left, right), (right, left)):
        heads = len(short.args) - 1
        if short.name == CONS and long.name in (LIST, CONS) and heads + (long.name == CONS) <= len(long.args):
            tail = compound(long.name, long.args[heads:])
            return _unify_all(short.args, (*long.args[:heads], tail), values)
    return False

"""Formulas as standard Prolog."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import assert_never

from cospal_agent.agent.schemas import (
    EQUALS,
    And,
    Atom,
    Exists,
    Formula,
    Not,
    Or,
    Parameter,
    atoms,
    conjuncts,
)
from cospal_agent.ilp.printing import ANONYMOUS
from cospal_agent.ilp.syntax import operand, quote


def clause(head: Atom, body: Formula) -> str:
    """Prolog runs the body in the order given, so each negation must follow what binds its variables."""
    uses = Counter(arg for atom in (head, *atoms(body)) for arg in atom.args)
    goals = [_goal(part, uses) for part in conjuncts(body.part if isinstance(body, Exists) else body)]
    return _goal(head, uses) + " :-\n    " * bool(goals) + ",\n    ".join(goals) + "."


def _goal(formula: Formula, uses: Counter) -> str:
    match formula:
        case Atom(predicate, args) if predicate == EQUALS:
            return " = ".join(map(operand, _terms(args, uses)))
        case Not(Atom(predicate, args)) if predicate == EQUALS:
            return " \\== ".join(map(operand, _terms(args, uses)))
        case Atom(predicate, args):
            return quote(predicate) + (f"({', '.join(_terms(args, uses))})" if args else "")
        case Not(part):
            return f"\\+ {_goal(part, uses)}"
        case Exists(_, part):
            return _goal(part, uses)
        case And(parts) | Or(parts):
            joint, empty = (", ", "true") if isinstance(formula, And) else (" ; ", "fail")
            return f"({joint.join(_goal(part, uses) for part in parts)})" if parts else empty
    assert_never(formula)


def _terms(args: Sequence[Hashable], uses: Counter) -> list[str]:
    return [
        (arg.name if uses[arg] > 1 else ANONYMOUS) if isinstance(arg, Parameter) else quote(arg)
        for arg in args
    ]

"""Literals whose variables are named by how they derive from the head.

Two variables that happen to be equal in one example stay two variables; their equality is a literal.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cospal_agent.ilp.bias import EQUALS, Mode


class Constant(NamedTuple):
    value: Any


class Variable(NamedTuple):
    type: str
    place: int  # among the arguments of `call`
    call: "Call | None" = None  # None for the head


class Call(NamedTuple):
    name: str
    args: tuple[Variable | Constant | None, ...]  # None is an output
    choice: int = 0  # above 0 if its variables range over many answers; tells repeats of one call apart

    @property
    def inputs(self) -> list[Variable]:
        return [arg for arg in self.args if isinstance(arg, Variable)]

    @property
    def bound(self) -> tuple[int, ...]:
        return tuple(place for place, arg in enumerate(self.args) if arg is not None)

    def derivation(self) -> Iterator["Call"]:
        """The calls that bind the inputs, each after those that it needs, and then this one."""
        for variable in self.inputs:
            if variable.call:
                yield from variable.call.derivation()
        yield self


class Literal(NamedTuple):
    """The call succeeds, with its derivation. Negation denies the two together."""

    call: Call
    negated: bool = False


Clause = tuple[Literal, ...]  # the body


def head_variables(head: Mode) -> list[Variable]:
    return [Variable(kind, place) for place, kind in enumerate(head.types)]


def positive_calls(clause: Clause) -> list[Call]:
    """Every call that must succeed, each after those that it needs."""
    return list(
        dict.fromkeys(c for literal in clause if not literal.negated for c in literal.call.derivation())
    )


def length(clause: Clause) -> int:
    """Literals as Progol counts them: the head is one, and an equality is only a shared variable."""
    return (
        1 + sum(call.name != EQUALS for call in positive_calls(clause)) + sum(lit.negated for lit in clause)
    )

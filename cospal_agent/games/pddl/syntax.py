"""PDDL's nested lists. The `pddl` library cannot read them for us: its lark overwrites the one that ROS's
wheels install, and it refuses the many published domains that leave out a requirement."""

import re
from pathlib import Path
from typing import TypeAlias

import pyparsing as pp

from lab_common.errors import InputError

MAX_BYTES = 2_000_000  # some 60,000 facts, which is more than the agent can learn from

Expression: TypeAlias = "str | list[Expression]"

_LISTS = pp.Forward()
_LISTS <<= pp.Group(pp.Suppress("(") - (pp.Regex(r"[^\s()]+") | _LISTS)[...] + pp.Suppress(")"))


def read_definition(path: Path, kind: str) -> list[list]:
    """The sections of `(define (KIND name) ...)`, that heading first, in lower case."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(MAX_BYTES + 1)
    if len(text) > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
    try:
        [whole] = _LISTS.parse_string(re.sub(";.*", "", text).lower(), parse_all=True).as_list()
    except pp.ParseBaseException as error:
        raise InputError(f"{path}: line {error.lineno}: not PDDL, or its brackets do not match") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None
    match whole:
        case ["define", [str(found), str()], *rest] if all(isinstance(part, list) and part for part in rest):
            if found != kind:
                raise InputError(f"{path}: defines a {found}, where a {kind} is needed")
            return whole[1:]
    raise InputError(f"{path}: not of the form (define ({kind} NAME) (:SECTION ...) ...)")


def typed_list(items: list) -> list[tuple[str, tuple[str, ...]]]:
    """`a b - t c` as names with their types: one, or the several of an `either`."""
    typed: list[tuple[str, tuple[str, ...]]] = []
    names: list[str] = []
    rest = iter(items)
    for item in rest:
        if not isinstance(item, str):
            raise InputError(f"{shown(item)} is not a name")
        if not item.startswith("-"):
            names.append(item)
            continue
        match item[1:] or next(rest, None):
            case str(type_):
                types: tuple[str, ...] = (type_,)
            case ["either", *several] if several and all(isinstance(type_, str) for type_ in several):
                types = tuple(several)
            case _:
                raise InputError(f"a type must follow the dash in {shown(items)}")
        typed += [(name, types) for name in names]
        names = []
    return typed + [(name, ("object",)) for name in names]


def shown(expression: Expression) -> str:
    """For a message."""
    text = expression if isinstance(expression, str) else f"({' '.join(map(shown, expression))})"
    return text if len(text) <= 60 else f"{text[:56]} ..."

"""The built-in predicates that rules may call. None of them reads, writes or changes anything.

A test says whether it holds. A relation gives the argument lists for which it does.
"""

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import count, takewhile
from typing import Any

from cospal_agent.ilp.background.arithmetic import as_term, evaluate
from cospal_agent.ilp.background.unification import RuleError, limited, unified
from cospal_agent.ilp.syntax import (
    CONS,
    LIST,
    OPEN,
    Name,
    Predicate,
    PrologString,
    Real,
    Term,
    compound,
    quote,
)

MAX_TEXT = 10_000  # characters in an atom that a rule builds


def order(term: Any) -> tuple:
    """A key for Prolog's standard order of terms."""
    if isinstance(term, Name):
        return 0, term.text
    if isinstance(term, int | Real):
        return 1, evaluate(term), isinstance(term, int)
    if isinstance(term, PrologString):
        return 2, term.value
    if isinstance(term, str) or not term.args:
        return (4, term) if isinstance(term, str) else (3,)
    shape = (2, CONS) if term.name == LIST else (len(term.args), term.name)
    return 5, *shape, *map(order, term.args)


def as_list(members: Iterable[Any]) -> Term:
    return limited(compound(LIST, list(members)))


def _is_list(term: Any) -> bool:
    return isinstance(term, Term) and term.name == LIST


def _members(term: Any) -> tuple:
    if not _is_list(term):
        raise RuleError(f"it needs a list where it has {quote(term):.60}")
    return term.args


def _whole(term: Any) -> int:
    if not isinstance(term, int):
        raise RuleError(f"it needs a whole number where it has {quote(term):.60}")
    return term


def _spelling(term: Any) -> str:
    if isinstance(term, Name | Term):
        raise RuleError(f"it needs an atom or a number where it has {quote(term):.60}")
    return term if isinstance(term, str) else term.value if isinstance(term, PrologString) else quote(term)


def _number_or_atom(text: str) -> Any:
    if number := re.fullmatch(r"-?[0-9]{1,100}(\.[0-9]{1,100})?", text):
        return Real(float(text)) if number[1] else int(text)
    return text


def _spelt(part: Callable[[str], Any], whole: Callable[[str], Any]) -> Callable[[Any, Any], list]:
    """A relation between an atomic term and the list of its characters, or of their codes."""

    def relation(term: Any, parts: Any) -> list[tuple]:
        if not isinstance(term, Name):
            return [(term, as_list(map(part, _spelling(term))))]
        letters = [chr(c) if isinstance(c, int) and 0 < c < 0xD800 else _spelling(c) for c in _members(parts)]
        return [(whole(_joined(letters)), parts)]

    return relation


def _joined(texts: Iterable[str]) -> str:
    if len(text := "".join(texts)) > MAX_TEXT:
        raise RuleError(f"it may never end: it builds an atom of over {MAX_TEXT:,} characters")
    return text


def _atom_concat(left: Any, right: Any, both: Any) -> Iterable[tuple]:
    if isinstance(both, Name):
        return [(left, right, _joined(map(_spelling, (left, right))))]
    text = _spelling(both)
    return ((text[:cut], text[cut:], both) for cut in range(len(text) + 1))


def _succ(low: Any, high: Any) -> list[tuple]:
    if isinstance(low, Name):
        return [(high - 1, high)] if _whole(high) > 0 else []
    return [(low, low + 1)] if _whole(low) >= 0 else []


def _between(low: Any, high: Any, value: Any) -> Iterable[tuple]:
    last = evaluate("inf" if high == "infinite" else high)
    numbers = count(_whole(low)) if isinstance(value, Name) else [value] * (_whole(value) >= _whole(low))
    return ((low, high, number) for number in takewhile(lambda number: number <= last, numbers))


def _univ(term: Any, parts: Any) -> list[tuple]:
    if isinstance(term, Name):
        name, *args = _members(parts) or [Name("_")]
        return [(compound(_spelling(name), args) if args else name, parts)]
    if isinstance(term, Term) and term.name in (LIST, CONS) and term.args:
        rest = term.args[1:]
        tail = rest[0] if term.name == CONS and len(rest) == 1 else compound(term.name, rest)
        return [(term, as_list([CONS, term.args[0], tail]))]
    return [(term, as_list([term.name, *term.args] if isinstance(term, Term) and term.args else [term]))]


def _append(front: Any, back: Any, both: Any) -> Iterable[tuple]:
    if _is_list(front):
        return [(front, back, limited(compound(CONS, (*front.args, back))) if front.args else back)]
    members = _members(both)
    return ((as_list(members[:cut]), as_list(members[cut:]), both) for cut in range(len(members) + 1))


def _nth(first: int) -> Callable[[Any, Any, Any], Iterator[tuple]]:
    return lambda _, members, __: ((n, members, member) for n, member in enumerate(_members(members), first))


def _of_list(function: Callable[[tuple], Any]) -> Callable[[Any, Any], list[tuple]]:
    return lambda members, _: [(members, function(_members(members)))]


def _comparing(compare: Callable[[Any, Any], bool], key: Callable[[Any], Any]) -> Callable[[Any, Any], bool]:
    return lambda left, right: compare(key(left), key(right))


def _dif(left: Any, right: Any) -> bool:
    if left != right and unified([left], [right], {}) is not None:
        raise RuleError("it calls dif/2 before the arguments have their values")
    return left != right


def _compare(_: Any, left: Any, right: Any) -> list[tuple]:
    return [("=" if left == right else "<" if order(left) < order(right) else ">", left, right)]


_ORDERS = {"<": operator.lt, ">": operator.gt, "=<": operator.le, ">=": operator.ge}
_NUMERIC = _ORDERS | {"=:=": operator.eq, "=\\=": operator.ne}
_NUMERIC |= {f"#{name}": compare for name, compare in (_ORDERS | {"\\=": operator.ne}).items()}

TESTS: dict[Predicate, Callable[..., bool]] = {
    **{(name, 2): _comparing(compare, evaluate) for name, compare in _NUMERIC.items()},
    **{(f"@{name}", 2): _comparing(compare, order) for name, compare in _ORDERS.items()},
    ("true", 0): lambda: True,
    ("fail", 0): lambda: False,
    ("false", 0): lambda: False,
    ("==", 2): operator.eq,
    ("\\==", 2): operator.ne,
    ("\\=", 2): lambda left, right: unified([left], [right], {}) is None,
    ("dif", 2): _dif,
    ("var", 1): lambda term: isinstance(term, Name),
    ("nonvar", 1): lambda term: not isinstance(term, Name),
    ("ground", 1): lambda term: type(term) not in OPEN,
    ("atom", 1): lambda term: isinstance(term, str),
    ("number", 1): lambda term: isinstance(term, int | Real),
    ("integer", 1): lambda term: isinstance(term, int),
    ("float", 1): lambda term: isinstance(term, Real),
    ("string", 1): lambda term: isinstance(term, PrologString),
    ("atomic", 1): lambda term: not isinstance(term, Name | Term) or term == (LIST, ()),
    ("compound", 1): lambda term: isinstance(term, Term) and bool(term.args),
    ("is_list", 1): _is_list,
}
RELATIONS: dict[Predicate, Callable[..., Iterable[tuple]]] = {
    ("=", 2): lambda _, right: [(right, right)],
    ("is", 2): lambda _, expression: [(as_term(evaluate(expression)), expression)],
    ("succ", 2): _succ,
    ("between", 3): _between,
    ("compare", 3): _compare,
    ("=..", 2): _univ,
    ("name", 2): _spelt(ord, _number_or_atom),
    ("atom_codes", 2): _spelt(ord, str),
    ("atom_chars", 2): _spelt(str, str),
    ("number_codes", 2): _spelt(ord, _number_or_atom),
    ("atom_length", 2): lambda atom, _: [(atom, len(_spelling(atom)))],
    ("atom_concat", 3): _atom_concat,
    ("member", 2): lambda _, members: ((member, members) for member in _members(members)),
    ("append", 3): _append,
    ("nth0", 3): _nth(0),
    ("nth1", 3): _nth(1),
    ("length", 2): _of_list(len),
    ("reverse", 2): _of_list(lambda members: as_list(members[::-1])),
    ("msort", 2): _of_list(lambda members: as_list(sorted(members, key=order))),
    ("sort", 2): _of_list(lambda members: as_list(sorted(set(members), key=order))),
    ("list_to_set", 2): _of_list(lambda members: as_list(dict.fromkeys(members))),
    ("sum_list", 2): _of_list(lambda members: as_term(sum(map(evaluate, members)))),
}

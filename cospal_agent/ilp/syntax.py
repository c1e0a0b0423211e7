"""Prolog's terms and operators, and how a term is written."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

Predicate = tuple[str, int]  # name and arity
LIST, CONS = "[]", "[|]"
MAX_NESTING = 150  # keeps every walk over a term within Python's own limit of recursion


class Term(NamedTuple):
    """A compound term. An atom is a `str`, and an integer an `int`.

    A list is a Term named `LIST`. One whose tail is no list is named `CONS`, and has the tail last.
    """

    name: str
    args: tuple[Any, ...]

    @property
    def predicate(self) -> Predicate:
        return self.name, len(self.args)


class Pattern(Term):
    """A compound term with a variable in it."""

    __slots__ = ()


class Name(NamedTuple):
    """A Prolog variable. One that no file names has a # in its text."""

    text: str


class Real(NamedTuple):
    """A float, wrapped because Prolog tells 1.0 from 1."""

    value: float


class PrologString(NamedTuple):
    """A string in double quotes."""

    value: str
    quotes: str = '"'  # keeps it unequal to a Name


class Printed(str):
    """A term that has been written already."""


OPEN = frozenset({Name, Pattern})  # the types of terms that are not ground

_STANDARD = {
    (1200, "xfx"): ":- --> =>",
    (1200, "fx"): ":- ?-",
    (1150, "fx"): "dynamic discontiguous initialization meta_predicate module_transparent multifile public "
    "table thread_initialization thread_local volatile",
    (1100, "xfy"): "; |",
    (1050, "xfy"): "-> *->",
    (1000, "xfy"): ",",
    (900, "fy"): "\\+ not tnot",
    (700, "xfx"): "= \\= == \\== < > =< >= =:= =\\= is =.. @< @> @=< @>= =@= \\=@= as #= #\\= #< #> #=< #>=",
    (500, "yfx"): "+ - /\\ \\/ xor",
    (400, "yfx"): "* / // mod rem div divmod rdiv tdiv << >>",
    (200, "xfx"): "**",
    (200, "xfy"): "^ :",
    (200, "fy"): "+ - \\ #",
}
INFIX, PREFIX = (
    {name: form for form, names in _STANDARD.items() for name in names.split() if len(form[1]) == size}
    for size in (3, 2)
)
_WRITTEN_BETWEEN = {name for name in INFIX if name not in ("|", ",") and name[0] != "#"}  # in any Prolog
_SYMBOLS = re.compile(r"'[-+*/\\^<>=~:.?@#&$,;|]+'")
_ESCAPES = {"\n": "\\n", "\t": "\\t", "\r": "\\r", "\\": "\\\\"}


def compound(name: str, args: Sequence[Any]) -> Term:
    """The term, with a list in its one form."""
    if name == CONS and isinstance(tail := args[-1], Term) and tail.name in (LIST, CONS):
        name, args = tail.name, (*args[:-1], *tail.args)
    return (Term if OPEN.isdisjoint(map(type, args)) else Pattern)(name, tuple(args))


def variables(term: Any) -> Iterator[Name]:
    if type(term) is Name:
        yield term
    elif type(term) is Pattern:
        for argument in term.args:
            yield from variables(argument)


def conjuncts(term: Any) -> list[Any]:
    """The terms that commas join."""
    if isinstance(term, Term) and term.predicate == (",", 2):
        return [*conjuncts(term.args[0]), *conjuncts(term.args[1])]
    return [term]


def indicator(predicate: Predicate) -> str:
    return f"{quote(predicate[0])}/{predicate[1]}"


def quote(term: Any) -> str:
    """A term as Prolog reads it back, wherever it stands."""
    if isinstance(term, Term):
        return f"({unbracketed(term)})" if _is_infix(term) else unbracketed(term)
    if isinstance(term, Printed):
        return term
    if isinstance(term, Name):
        return "_" if "#" in term.text else term.text
    if isinstance(term, Real | float):
        mantissa, e, exponent = repr(getattr(term, "value", term)).partition("e")
        return f"{mantissa}{'' if '.' in mantissa else '.0'}{e}{exponent}"
    if isinstance(term, int):
        return str(term)
    text, mark = (term.value, '"') if isinstance(term, PrologString) else (str(term), "'")
    if mark == "'" and re.fullmatch(r"[a-z][A-Za-z0-9_]*", text):
        return text
    escaped = text.translate(str.maketrans(_ESCAPES | {mark: f"\\{mark}"}))
    return f"{mark}{escaped}{mark}"


def unbracketed(term: Term) -> str:
    """A compound term as it is written among the goals of a clause."""
    args = list(map(quote, term.args))
    if term.name == LIST:
        return f"[{', '.join(args)}]"
    if term.name == CONS:
        return f"[{', '.join(args[:-1])}|{args[-1]}]"
    if _is_infix(term):
        return f" {term.name} ".join(map(operand, args))
    return quote(term.name) + f"({', '.join(args)})" * bool(args)


def operand(printed: str) -> str:
    """A printed term as it must stand beside an operator: in brackets, if it is one itself."""
    return f"({printed})" if printed in INFIX or printed in PREFIX or _SYMBOLS.fullmatch(printed) else printed


def _is_infix(term: Term) -> bool:
    return len(term.args) == 2 and term.name in _WRITTEN_BETWEEN

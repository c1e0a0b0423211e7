"""A reader for the part of Prolog that Progol and Aleph tasks are written in."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lab_common.errors import InputError

MAX_MEGABYTES = 64
MAX_NESTING = 50
MAX_TOKENS = 10_000  # in one clause
MAX_DIGITS = 100


class Term(NamedTuple):
    """A compound term. An atom is a `str`, an integer an `int`, and a list a Term named `[]`."""

    name: str
    args: tuple[Any, ...]


class Name(NamedTuple):
    """A Prolog variable."""

    text: str


class Real(NamedTuple):
    """A float, wrapped because Prolog tells 1.0 from 1."""

    value: float


class Text(NamedTuple):
    """A string in double quotes."""

    value: str
    quotes: str = '"'  # keeps it unequal to a Name


_PLAIN = r"(?:[a-z][A-Za-z0-9_]*+|[0-9]{1,18}+)"
_LAYOUT = r"(?:\s++|%[^\n]*+|/\*.*?\*/)*+"
_SKIP = re.compile(_LAYOUT, re.DOTALL)
# Nearly every clause of a task is a plain fact, which one match reads whole.
_FACT = re.compile(
    rf"([a-z][A-Za-z0-9_]*+)\(({_PLAIN}(?:, ?{_PLAIN}){{0,99}}+)\)\.(?!\S){_LAYOUT}", re.DOTALL
)
_TOKEN = re.compile(
    r"""(?P<end>\.(?![^\s%]))
    |(?P<real>[0-9]++(?:\.[0-9]++(?:[eE][+-]?[0-9]++)?|[eE][+-]?[0-9]++))
    |(?P<integer>[0-9]++)
    |(?P<word>\w++)
    |(?P<quoted>'(?:[^'\\\n]|\\[^\n]|'')*+')
    |(?P<text>"(?:[^"\\\n]|\\[^\n]|"")*+")
    |(?P<symbol>(?!/\*)[-+*/\\^<>=~:.?@\#&$]++|[;!])
    |(?P<mark>[()\[\],|])""",
    re.VERBOSE,
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"', "`": "`"}
_INFIX = {
    **dict.fromkeys([":-", "-->"], 1200),
    ";": 1100,
    "->": 1050,
    ",": 1000,
    **dict.fromkeys(["=", "\\=", "==", "\\==", "<", ">", "=<", ">=", "=:=", "=\\=", "is"], 700),
    "+": 500,
    "-": 500,
    "*": 400,
    "/": 400,
    ":": 200,
}
_PREFIX = {
    **dict.fromkeys([":-", "?-"], 1200),
    **dict.fromkeys(["dynamic", "discontiguous", "multifile"], 1150),
    "\\+": 900,
    "not": 900,
    "+": 200,
    "-": 200,
    "#": 200,
}
# Also those that only other Prologs know: words, and in quotes anything made of symbols.
_OPERATOR = re.compile(
    r"as|discontiguous|div|divmod|dynamic|initialization|is|meta_predicate|mod|module_transparent|multifile"
    r"|not|public|rdiv|rem|table|tdiv|thread_initialization|thread_local|tnot|volatile|xor"
    r"|'[-+*/\\^<>=~:.?@#&$,;|]+'"
)


class _Token(NamedTuple):
    kind: str
    text: str
    touches: bool  # no space before it


class Source:
    """One Prolog file. `error` names the line of the clause last read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            content = file.read(MAX_MEGABYTES * 2**20 + 1)
        if len(content) > MAX_MEGABYTES * 2**20:
            raise InputError(f"{path}: larger than the limit of {MAX_MEGABYTES} MB")
        try:
            self._text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig"))
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise InputError(f"{path}: line {line}: not UTF-8 text; save it as UTF-8") from None
        self._start = 0

    @property
    def place(self) -> str:
        line = self._text.count("\n", 0, self._start) + 1
        return f"{self.path}: line {line}"

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def clauses(self) -> Iterator[Term]:
        text, at = self._text, self._skip(0)
        while at < len(text):
            self._start = at
            if fact := _FACT.match(text, at):
                words = fact[2].replace(" ", "").split(",")
                yield Term(fact[1], tuple([int(word) if word < "a" else sys.intern(word) for word in words]))
                at = fact.end()
            else:
                tokens, at = self._tokens(at)
                yield _Parser(tokens, self).clause()

    def _skip(self, at: int) -> int:
        layout = _SKIP.match(self._text, at)
        return layout.end() if layout else at

    def _tokens(self, at: int) -> tuple[list[_Token], int]:
        tokens: list[_Token] = []
        touches = False
        while not tokens or tokens[-1].kind != "end":
            if at == len(self._text):
                raise self.error("the clause has no full stop")
            if len(tokens) == MAX_TOKENS:
                raise self.error(f"the clause is longer than the limit of {MAX_TOKENS} tokens")
            match = _TOKEN.match(self._text, at)
            if not match:
                found = self._text[at]
                opened = {"'": "quote", '"': "quote", "/": "comment"}.get(found)
                raise self.error(
                    f"a {opened} is never closed" if opened else f"unexpected character {found!r}"
                )
            token = _Token(str(match.lastgroup), match[0], touches)
            tokens.append(_Token("end", ".", touches) if _ends_directive(token, tokens) else token)
            at = self._skip(match.end())
            touches = at == match.end()
        return tokens, at


def _ends_directive(token: _Token, before: list[_Token]) -> bool:
    """Progol ends a directive with a question mark, which could not otherwise follow a whole term."""
    if token.text != "?" or not before or before[0].text not in (":-", "?-"):
        return False
    return before[-1].text in (")", "]") or before[-1].kind not in ("symbol", "mark")


class _Parser:
    """Precedence climbing over the tokens of one clause."""

    def __init__(self, tokens: list[_Token], source: Source) -> None:
        self._tokens, self._source = tokens[::-1], source

    def clause(self) -> Term:
        term = self._term(1200, 0)
        self._expect(".")
        if isinstance(term, str):
            return Term(term, ())
        if not isinstance(term, Term):
            raise self._source.error("a clause must begin with a predicate's name")
        return term

    def _term(self, limit: int, depth: int) -> Any:
        if depth > MAX_NESTING:
            raise self._source.error(f"terms are nested deeper than the limit of {MAX_NESTING}")
        left = self._operand(depth)
        while _INFIX.get(operator := self._tokens[-1].text, limit + 1) <= limit:
            operands = [left]
            while self._take(operator):  # a chain stays flat
                operands.append(self._term(_INFIX[operator] - 1, depth + 1))
            left = Term(operator, tuple(operands))
            depth += 1
        return left

    def _operand(self, depth: int) -> Any:
        if self._take("("):
            inner = self._term(1200, depth + 1)
            self._expect(")")
            return inner
        if self._take("["):
            return Term("[]", () if self._take("]") else self._arguments("]", depth))
        if self._tokens[-1].kind in ("end", "mark"):
            raise self._unexpected("a term")
        kind, text, _ = self._tokens.pop()
        following = self._tokens[-1]
        if kind in ("integer", "real"):
            return self._number(kind, text)
        if text == "-" and following.kind in ("integer", "real") and following.touches:
            return self._number(following.kind, "-" + self._tokens.pop().text)
        if kind == "text":
            return Text(self._unquote(text))
        if kind == "word" and (text[0] == "_" or text[0].isupper()):
            return Name(text)
        name = self._unquote(text) if kind == "quoted" else text
        if following.touches and self._take("("):
            return Term(name, self._arguments(")", depth))
        if text in _PREFIX and (following.kind not in ("end", "mark") or following.text in "(["):
            return Term(name, (self._term(_PREFIX[text], depth + 1),))
        return name

    def _arguments(self, closing: str, depth: int) -> tuple[Any, ...]:
        arguments = [self._term(999, depth + 1)]
        while self._take(",") or (closing == "]" and self._take("|")):
            arguments.append(self._term(999, depth + 1))
        self._expect(closing)
        return tuple(arguments)

    def _number(self, kind: str, text: str) -> int | Real:
        if len(text) > MAX_DIGITS or abs(float(text)) == float("inf"):
            raise self._source.error(f"a number is too large, or has over {MAX_DIGITS} digits")
        return int(text) if kind == "integer" else Real(float(text))

    def _unquote(self, text: str) -> str:
        def plain(match: re.Match[str]) -> str:
            if match[0][1] not in _ESCAPES:
                raise self._source.error(f"the escape {match[0]} is not supported")
            return _ESCAPES[match[0][1]]

        return re.sub(rf"\\.|{text[0] * 2}", plain, text[1:-1])

    def _take(self, text: str) -> bool:
        found = self._tokens[-1].text == text
        if found:
            self._tokens.pop()
        return found

    def _expect(self, text: str) -> None:
        if not self._take(text):
            raise self._unexpected("a full stop" if text == "." else f"'{text}'")

    def _unexpected(self, wanted: str) -> InputError:
        return self._source.error(f"expected {wanted} but found {self._tokens[-1].text[:40]!r}")


def quote(constant: Any) -> str:
    """A constant as Prolog reads it back."""
    if isinstance(constant, Real | float):
        mantissa, e, exponent = repr(getattr(constant, "value", constant)).partition("e")
        return f"{mantissa}{'' if '.' in mantissa else '.0'}{e}{exponent}"
    if isinstance(constant, int):
        return str(constant)
    text, mark = (constant.value, '"') if isinstance(constant, Text) else (str(constant), "'")
    if mark == "'" and re.fullmatch(r"[a-z][A-Za-z0-9_]*", text):
        return text
    escapes = {ord(plain): f"\\{code}" for code, plain in _ESCAPES.items() if plain in f"\n\t\r\\{mark}"}
    return f"{mark}{text.translate(escapes)}{mark}"


def operand(printed: str) -> str:
    """A printed term as it must stand beside an operator: in brackets, if it is one itself."""
    return f"({printed})" if _OPERATOR.fullmatch(printed) else printed

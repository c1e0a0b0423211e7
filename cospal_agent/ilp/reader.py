"""Read the clauses of a Prolog file, as data."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cospal_agent.ilp.syntax import (
    CONS,
    INFIX,
    LIST,
    MAX_NESTING,
    PREFIX,
    Name,
    PrologString,
    Real,
    Term,
    compound,
)
from lab_common.errors import InputError

MAX_MEGABYTES = 64
MAX_TOKENS = 10_000  # in one clause
MAX_DIGITS = 100

_LAYOUT = r"(?:\s++|%[^\n]*+|/\*.*?\*/)*+"
_SKIP = re.compile(_LAYOUT, re.DOTALL)
# Nearly every clause of a task is a fact of plain values or lists of them, which one match reads whole.
_PLAIN = r"(?:[a-z][A-Za-z0-9_]*+|-?[0-9]{1,18}+(?:\.[0-9]{1,18}+)?+)"
_VALUE = rf"(?:{_PLAIN}|\[{_PLAIN}(?:, ?{_PLAIN}){{0,999}}+\])"
_FACT = re.compile(
    rf"([a-z][A-Za-z0-9_]*+)\(({_VALUE}(?:, ?{_VALUE}){{0,99}}+)\)\.(?!\S){_LAYOUT}", re.DOTALL
)
_VALUES = re.compile(r" ?\[[^]]*+]|[^,]++")
_ESCAPE = r"\\(?:x[0-9a-fA-F]{1,5}\\|[0-7]{1,6}\\|u[0-9a-fA-F]{4}|.)"
_TOKEN = re.compile(
    rf"""(?P<end>\.(?![^\s%]))
    |(?P<real>[0-9]++(?:\.[0-9]++(?:[eE][+-]?[0-9]++)?|[eE][+-]?[0-9]++))
    |(?P<character>0'(?:{_ESCAPE}|''|[^'\n]))
    |(?P<integer>0x[0-9a-fA-F]++|0o[0-7]++|0b[01]++|[0-9]++)
    |(?P<word>\w++)
    |(?P<quoted>'(?:[^'\\\n]|{_ESCAPE}|'')*+')
    |(?P<text>"(?:[^"\\\n]|{_ESCAPE}|"")*+")
    |(?P<symbol>(?!/\*)[-+*/\\^<>=~:.?@\#&$]++|[;!])
    |(?P<mark>[()\[\]{{}},|])""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPES = dict(zip("abefnrstv\\'\"`\n", [*"\a\b\x1b\f\n\r \t\v\\'\"`", ""], strict=True))


class _Token(NamedTuple):
    kind: str
    text: str
    touches: bool  # no space before it


class _PlainValues(dict[str, Any]):
    """Each spelling is converted once."""

    def __missing__(self, word: str) -> Any:
        bare = word.lstrip()
        if bare[0] == "[":
            self[word] = Term(LIST, tuple(map(self.__getitem__, bare[1:-1].split(","))))
        else:
            self[word] = sys.intern(bare) if bare >= "a" else Real(float(bare)) if "." in bare else int(bare)
        return self[word]


class Operators:
    """The standard operators, and those that a task's files declare."""

    def __init__(self) -> None:
        self.infix, self.prefix = dict(INFIX), dict(PREFIX)


class PrologFile:
    """One Prolog file. `place` and `error` name the line of the clause last read."""

    def __init__(self, path: Path, operators: Operators | None = None, text: str | None = None) -> None:
        self.path, self.operators = path, operators or Operators()
        self._text = _read(path) if text is None else text
        self._start, self._counted, self._line = 0, 0, 1

    @property
    def place(self) -> str:
        self._line += self._text.count("\n", self._counted, self._start)
        self._counted = self._start
        return f"{self.path}: line {self._line}"

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def clauses(self) -> Iterator[Term]:
        text, at, value = self._text, self._skip(0), _PlainValues().__getitem__
        while at < len(text):
            self._start = at
            if fact := _FACT.match(text, at):
                name, args = fact.groups()
                yield Term(name, tuple(map(value, _VALUES.findall(args) if "[" in args else args.split(","))))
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


def _read(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(MAX_MEGABYTES * 2**20 + 1)
    if len(content) > MAX_MEGABYTES * 2**20:
        raise InputError(f"{path}: larger than the limit of {MAX_MEGABYTES} MB")
    try:
        return re.sub(r"\r\n?", "\n", content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line}: not UTF-8 text; save it as UTF-8") from None


def _ends_directive(token: _Token, before: list[_Token]) -> bool:
    """Progol ends a directive with a question mark, which could not otherwise follow a whole term."""
    if token.text != "?" or not before or before[0].text not in (":-", "?-"):
        return False
    return before[-1].text in (")", "]") or before[-1].kind not in ("symbol", "mark")


class _Parser:
    """Precedence climbing over the tokens of one clause."""

    def __init__(self, tokens: list[_Token], source: PrologFile) -> None:
        self._tokens, self._source = tokens[::-1], source
        self._infix, self._prefix = source.operators.infix, source.operators.prefix

    def clause(self) -> Term:
        term = self._term(1200, 0)
        self._expect(".")
        if isinstance(term, str):
            return Term(term, ())
        if not isinstance(term, Term):
            raise self._source.error("a clause must begin with a predicate's name")
        return term

    def _term(self, limit: int, depth: int, is_argument: bool = False) -> Any:
        """A term whose operators bind at least as tightly as `limit`. A comma or a bar ends an argument."""
        if depth > MAX_NESTING:
            raise self._source.error(f"terms are nested deeper than the limit of {MAX_NESTING}")
        left = self._operand(depth, is_argument)
        while (token := self._tokens[-1]).kind != "end" and not (is_argument and token.kind == "mark"):
            priority, form = self._infix.get(token.text, (limit + 1, ""))
            if priority > limit:
                break
            self._tokens.pop()
            depth += 1
            right = self._term(priority - (form != "xfy"), depth, is_argument)
            left = compound(";" if token.text == "|" else token.text, (left, right))
        return left

    def _operand(self, depth: int, is_argument: bool) -> Any:
        if self._take("("):
            return self._enclosed(")", depth)
        if self._take("{"):
            return "{}" if self._take("}") else compound("{}", (self._enclosed("}", depth),))
        if self._take("["):
            if self._take("]"):
                return Term(LIST, ())
            items = self._arguments(depth)
            tail = self._term(1200, depth + 1, True) if self._take("|") else Term(LIST, ())
            self._expect("]")
            return compound(CONS, (*items, tail))
        if self._tokens[-1].kind in ("end", "mark"):
            raise self._unexpected("a term")
        kind, text, _ = self._tokens.pop()
        following = self._tokens[-1]
        if kind in ("integer", "real"):
            return self._number(kind, text)
        if text == "-" and following.kind in ("integer", "real") and following.touches:
            return self._number(following.kind, "-" + self._tokens.pop().text)
        if kind == "character":
            return ord(self._unescape(text[2:], "'") or "\n")
        if kind == "text":
            return PrologString(self._unescape(text[1:-1], '"'))
        if kind == "word" and (text[0] == "_" or text[0].isupper()):
            return Name(f"_##{len(self._tokens)}" if text == "_" else text)
        name = self._unescape(text[1:-1], "'") if kind == "quoted" else text
        if following.touches and self._take("("):
            arguments = self._arguments(depth)
            self._expect(")")
            return compound(name, arguments)
        if text in self._prefix and self._starts_term():
            return compound(name, (self._term(self._prefix[text][0], depth + 1, is_argument),))
        return name

    def _starts_term(self) -> bool:
        kind, text, _ = self._tokens[-1]
        if kind in ("end", "mark"):
            return text in "([{"
        return text in self._prefix or text not in self._infix or self._tokens[-2][1:] == ("(", True)

    def _enclosed(self, closing: str, depth: int) -> Any:
        inner = self._term(1200, depth + 1)
        self._expect(closing)
        return inner

    def _arguments(self, depth: int) -> list[Any]:
        arguments = [self._term(1200, depth + 1, True)]
        while self._take(","):
            arguments.append(self._term(1200, depth + 1, True))
        return arguments

    def _number(self, kind: str, text: str) -> int | Real:
        if len(text) > MAX_DIGITS or (kind == "real" and abs(float(text)) == float("inf")):
            raise self._source.error(f"a number is too large, or has over {MAX_DIGITS} digits")
        if kind == "real":
            return Real(float(text))
        return int(text, 10 if text.lstrip("-").isdigit() else 0)

    def _unescape(self, text: str, mark: str) -> str:
        def plain(match: re.Match[str]) -> str:
            code = match[0][1:]
            if code in _ESCAPES:
                return _ESCAPES[code]
            if len(code) > 1:
                number = int(code.strip("xu\\"), 16 if code[0] in "xu" else 8)
                if not 0xD800 <= number < 0xE000:  # half of a surrogate pair is no character
                    return chr(number)
            raise self._source.error(f"the escape {match[0]} is not supported")

        return re.sub(f"{_ESCAPE}|{mark * 2}", plain, text, flags=re.DOTALL)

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

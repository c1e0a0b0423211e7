"""The facts and rules of each predicate, in the order of their files."""

from collections.abc import Iterator, Sequence
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from cospal_agent.ilp.background.builtins import RELATIONS, TESTS
from cospal_agent.ilp.background.grammar import expanded
from cospal_agent.ilp.reader import PrologFile
from cospal_agent.ilp.syntax import OPEN, Predicate, Term

# Goals that a rule may commit to or deny, or that look at whether a variable has a value.
_ORDER_MATTERS = {"!", "->", "\\+", "not", "var", "nonvar", "==", "\\==", "\\=", "once", "memberchk"}


class BackgroundRule(NamedTuple):
    head: tuple[Any, ...]  # its arguments
    body: Any
    place: str  # in its file


class Rows(list[tuple]):
    """Ground facts that follow each other."""

    def __init__(self) -> None:
        self._indexes: dict[tuple[int, ...], dict[Any, list[tuple]]] = {}

    def matching(self, args: Sequence[Any]) -> Sequence[tuple]:
        """Those that agree with the ground arguments."""
        bound = tuple([place for place, arg in enumerate(args) if type(arg) not in OPEN])
        if not bound:
            return self
        key = itemgetter(*bound)
        if bound not in self._indexes:
            index = self._indexes[bound] = {}
            for row in self:
                index.setdefault(key(row), []).append(row)
        return self._indexes[bound].get(key(args), ())


class Program(dict[Predicate, list[BackgroundRule | Rows]]):
    """A predicate that is declared dynamic has an entry, even if it is empty."""

    def add_fact(self, name: str, args: tuple) -> None:
        parts = self.setdefault((name, len(args)), [])
        if not parts or not isinstance(rows := parts[-1], Rows):
            parts.append(rows := Rows())
        rows.append(args)

    def add(self, clause: Term, source: PrologFile) -> None:
        if clause.name == "-->" and len(clause.args) == 2:
            clause = expanded(clause, source)
        if type(clause) is Term and clause.name not in (":-", ","):
            return self.add_fact(*clause)
        if clause.name == ",":
            raise source.error("facts are joined by a comma; end each with a full stop")
        if clause == (":-", ()):
            raise source.error("nothing follows :-")
        head, body = clause.args if clause.predicate == (":-", 2) else (clause, "true")
        if not isinstance(head, Term | str):
            raise source.error("a rule must begin with a predicate's name")
        head = Term(head, ()) if isinstance(head, str) else head
        return self.setdefault(head.predicate, []).append(BackgroundRule(head.args, body, source.place))

    def definition(self, predicate: Predicate) -> list[BackgroundRule | Rows] | None:
        return self[predicate] if predicate in self else _library().get(predicate)

    def facts(self, predicate: Predicate) -> list[tuple]:
        return [row for part in self.get(predicate, ()) if isinstance(part, Rows) for row in part]

    def take_facts(self, predicate: Predicate) -> list[tuple]:
        """Remove the predicate's ground facts, and leave its rules."""
        facts = self.facts(predicate)
        self[predicate] = [part for part in self.get(predicate, ()) if isinstance(part, BackgroundRule)]
        return facts

    def rules(self, predicate: Predicate) -> list[BackgroundRule]:
        return [part for part in self.definition(predicate) or () if isinstance(part, BackgroundRule)]

    def derives(self, predicate: Predicate) -> bool:
        """Whether the predicate has answers that are not listed as facts."""
        is_built_in = predicate not in self and (predicate in TESTS or predicate in RELATIONS)
        return is_built_in or bool(self.rules(predicate))

    def reach(self, predicate: Predicate) -> set[Predicate]:
        """All that the predicate's rules may call, however indirectly."""
        found: set[Predicate] = set()
        waiting = [predicate]
        while waiting:
            called = {other for rule in self.rules(waiting.pop()) for other in _mentions(rule.body)} - found
            found |= called
            waiting += [other for other in called if other in self]
        return found if predicate in self else found & {predicate}

    def is_logical(self, predicate: Predicate) -> bool:
        """Whether to give an argument before a call is sure to be the same as to compare it afterwards."""
        return not any(name in _ORDER_MATTERS for name, _ in {predicate, *self.reach(predicate)})


def _mentions(term: Any) -> Iterator[Predicate]:
    if isinstance(term, str):
        yield term, 0
    elif isinstance(term, Term):
        yield term.predicate
        for argument in term.args:
            yield from _mentions(argument)


@cache
def _library() -> Program:
    program, source = Program(), PrologFile(Path(__file__).parent / "data" / "library.pl")
    for clause in source.clauses():
        program.add(clause, source)
    return program

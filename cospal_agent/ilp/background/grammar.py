"""Grammar rules, written with `-->`, as the clauses that Prolog makes of them."""

from itertools import count
from typing import Any

from cospal_agent.ilp.reader import PrologFile
from cospal_agent.ilp.syntax import CONS, LIST, Name, PrologString, Term, compound, quote


def expanded(rule: Term, source: PrologFile) -> Term:
    """Each nonterminal gains two arguments: the list before it, and what it leaves of that."""
    names = (Name(f"rest#{number}") for number in count())

    def goal(part: Any, before: Name, after: Name) -> Any:
        match part:
            case Term("," | "->" as name, (first, second)):
                between = next(names)
                return compound(name, (goal(first, before, between), goal(second, between, after)))
            case Term(";" | "|", (either, other)):
                return compound(";", (goal(either, before, after), goal(other, before, after)))
            case Term("\\+", (denied,)):
                return taking_none(compound("\\+", (goal(denied, before, next(names)),)), before, after)
            case Term("{}", (plain,)) | ("!" as plain):
                return taking_none(plain, before, after)
            case PrologString(text):
                return goal(Term(LIST, tuple(map(ord, text))), before, after)
            case Term(name, words) if name == LIST:
                return compound("=", (before, compound(CONS, (*words, after)) if words else after))
        return nonterminal(part, before, after)

    def taking_none(plain: Any, before: Name, after: Name) -> Term:
        return compound(",", (plain, compound("=", (before, after))))

    def nonterminal(part: Any, before: Name, after: Name) -> Term:
        term = Term(part, ()) if isinstance(part, str) else part
        if not isinstance(term, Term) or term.name in (",", LIST, CONS):
            raise source.error(f"a grammar rule needs a nonterminal's name where it has {quote(part):.60}")
        return compound(term.name, (*term.args, before, after))

    (head, body), ends = rule.args, (next(names), next(names))
    return compound(":-", (nonterminal(head, *ends), goal(body, *ends)))

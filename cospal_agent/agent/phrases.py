"""A rule's conditions in English, one by one and with their variables."""

import re
from collections.abc import Hashable, Sequence
from typing import assert_never

from cospal_agent.agent.game import Signature
from cospal_agent.agent.schemas import EQUALS, And, Atom, Exists, Formula, Not, Or, Parameter, type_test


def sentence(head: Atom, conditions: Sequence[Formula], signature: Signature) -> str:
    worded = (head.predicate, len(head.args)) in signature.bias.english
    start = phrase(head, signature) if worded else f"{_call(head)} is legal"
    *most, last = [phrase(condition, signature) for condition in conditions] or [""]
    text = f"{start} if {', '.join([*most, 'and ' * bool(most) + last])}." if last else f"{start}, always."
    return text[0].upper() + text[1:] if worded else text


def phrase(formula: Formula, signature: Signature, holds: bool = True) -> str:
    match formula:
        case Atom(predicate, args) if predicate == EQUALS:
            return (" is " if holds else " is not ").join(map(_name, args))
        case Atom():
            return _worded(formula, signature, holds)
        case Not(part):
            return phrase(part, signature, not holds)
        case Exists() if test := type_test(formula):
            return f"{_name(test[0])} is {'not ' * (not holds)}of the type {test[1]}"
        case Exists(variables, Atom() as atom):
            return _worded(atom, signature, holds, variables)
        case Exists(_, part):
            return phrase(part, signature, holds)
        case And(parts) | Or(parts):
            joint = " and " if isinstance(formula, And) else " or "
            return "it is not so that " * (not holds) + joint.join(phrase(p, signature) for p in parts)
    assert_never(formula)


def _worded(atom: Atom, signature: Signature, holds: bool, unnamed: Sequence[Parameter] = ()) -> str:
    args = [("something" if holds else "anything") if arg in unnamed else _name(arg) for arg in atom.args]
    wording = signature.bias.english.get((atom.predicate, len(args)))
    if wording is None:
        return f"{_call(Atom(atom.predicate, tuple(args)))} {'holds' if holds else 'does not hold'}"
    if not holds and args and atom.args[0] in unnamed and wording.holds.startswith(f"{wording.names[0]} "):
        args[0], holds = "nothing", True
    words = dict(zip(wording.names, args, strict=True))
    return re.sub(r"\w+", lambda word: words.get(word[0], word[0]), wording.holds if holds else wording.fails)


def _call(atom: Atom) -> str:
    return atom.predicate + (f"({', '.join(map(_name, atom.args))})" if atom.args else "")


def _name(term: Hashable) -> str:
    return term.name if isinstance(term, Parameter) else str(term)

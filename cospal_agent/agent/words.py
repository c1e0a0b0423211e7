"""A game's own words for its actions, its predicates, and the groups of literals that it has a name for."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from string import Formatter

from cospal_agent.agent.game import Signature
from cospal_agent.agent.schemas import EQUALS, TRUE, Atom, Formula, Not, Parameter, negation, substituted
from lab_common.errors import InputError

PREPOSITIONS = {"above", "at", "behind", "below", "in", "inside", "near", "of", "on", "than", "to", "under"}
NEED_AN_OBJECT = {"at", "can", "has", "is", "of", "than", "to"}  # a lamp can be on, but not at


@dataclass(frozen=True)
class Phrase:
    """`text` speaks of `things` as {0}, {1}, ..., and is true when `meaning` is.

    In a phrase for an action, `meaning` remaps: it says how the things fix the action's `arguments`. Those
    are spoken of by their names, should a rule need them.
    """

    text: str
    things: tuple[Parameter, ...]
    meaning: Formula = TRUE
    opposite: str = ""
    arguments: tuple[Parameter, ...] = ()

    def of(self, terms: Sequence[Hashable]) -> Formula:
        return substituted(self.meaning, dict(zip(self.things, terms, strict=True)))

    def said(self, holds: bool) -> str:
        if holds or self.opposite:
            return self.text if holds else self.opposite
        text, found = re.subn(r"\b(is|are|can)\b", r"\1 not", self.text, count=1)
        return text.replace("can not", "cannot") if found else f"it is not so that {self.text}"


class Words:
    """Read from the game's optional `words`, a mapping. A type has a noun; a predicate or an action has a
    text such as "{0} is on {1}"; an action may instead have several Phrases; any other name has one Phrase.
    """

    def __init__(self, signature: Signature) -> None:
        self._signature = signature
        given = getattr(signature.game, "words", None)
        self._given: Mapping = given if isinstance(given, Mapping) else {}
        self.groups = {key: said for key, said in self._given.items() if isinstance(said, Phrase)}
        for key, said in self._given.items():
            if isinstance(said, str):
                self._check(key, said)

    def noun(self, type_: str) -> str:
        said = self._given.get(type_)
        return said if isinstance(said, str) and "{" not in said else _plain(type_)

    def heads(self, action: str) -> list[Phrase]:
        """The ways to speak of an action. The last suits any rule."""
        said, parameters = self._given.get(action, ()), self._signature.parameters(action)
        if isinstance(said, str):
            return [Phrase(said, parameters)]
        return [*said, Phrase("", parameters)]

    def phrase(self, atom: Atom) -> Phrase:
        """For a group's name, a predicate or an equality."""
        name, arity = atom.predicate, len(atom.args)
        if name in self.groups:
            return self.groups[name]
        things = tuple(Parameter(str(place), "") for place in range(arity))
        text, opposite = self._texts(name, arity)
        return Phrase(text, things, Atom(name, things), opposite)

    def meaning(self, condition: Formula) -> Formula:
        """In the game's predicates, if the condition says or denies a group's name."""
        match condition:
            case Not(part):
                return negation(self.meaning(part))
            case Atom(name, args) if name in self.groups:
                return self.groups[name].of(args)
        return condition

    def _texts(self, name: str, arity: int) -> tuple[str, str]:
        slots = [f"{{{place}}}" for place in range(arity)]
        if name == EQUALS:
            return "{0} is {1}", ""
        if isinstance(said := self._given.get(name), str):
            return said, ""
        if wording := self._signature.bias.english.get((name, arity)):
            places = dict(zip(wording.names, slots, strict=True))
            holds, fails = (
                re.sub(r"\w+", lambda word: places.get(word[0], word[0]), literally(text))
                for text in (wording.holds, wording.fails)
            )
            return holds, fails
        return _guessed(name, self._signature.predicates[name], slots)

    def _check(self, key: str, text: str) -> None:
        signature = self._signature
        types = signature.actions.get(key, signature.predicates.get(key))
        if types is None and key not in signature.types:
            raise InputError(f"words: the game has no action, predicate or type {key!r}")
        try:
            fields = {field for _, field, _, _ in Formatter().parse(text) if field is not None}
        except ValueError as error:
            raise InputError(f"words: {key}: {error}") from None
        if extra := fields - set(map(str, range(len(types or ())))):
            raise InputError(f"words: {key} has no argument {{{min(extra)}}}; they count from {{0}}")


def _guessed(name: str, types: Sequence[str], slots: Sequence[str]) -> tuple[str, str]:
    """How a predicate with no words of its own reads. `car_clear(car)` says that the car is clear."""
    whole = literally(_plain(name))
    words = whole.split()
    if types:
        words = [word for word in words if word not in _plain(types[-1]).split()] or words
    said, (first, *_, last) = " ".join(words), words * 2 or ("", "")
    if len(types) == 2 or (len(types) == 1 and said not in NEED_AN_OBJECT):
        if first in ("is", "has", "can"):
            return " ".join([slots[0], said, *slots[1:]]), ""
        is_state = first in ("not", *PREPOSITIONS) or (len(words) == 1 and not last.endswith("ing"))
        if is_state if len(types) == 1 else last in PREPOSITIONS:
            return " ".join([slots[0], "is", said, *slots[1:]]), ""
        if len(types) == 1 and last in PREPOSITIONS:
            return f"the {' '.join(words[:-1])} is {last} {slots[0]}", ""
    whom = f" for {listed(slots)}" * bool(slots)
    return f"“{whole}” holds{whom}", f"“{whole}” does not hold{whom}"


def listed(items: Sequence[str], joint: str = "and") -> str:
    """With a comma before the joint if the items are more than two."""
    if len(items) < 3:
        return f" {joint} ".join(items)
    return f"{', '.join(items[:-1])}, {joint} {items[-1]}"


def literally(text: str) -> str:
    """A name, made fit to stand in a phrase's text."""
    return text.replace("{", "{{").replace("}", "}}")


def _plain(name: str) -> str:
    return re.sub(r"[_-]+", " ", name)

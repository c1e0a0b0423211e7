"""A rule restated for people: about percepts, in the game's words, and without what goes without saying.

Each change is checked on the states of the agent's trials: there, the reading allows what the rule allows.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import permutations
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cospal_agent.agent.evidence import Evidence
from cospal_agent.agent.game import Signature
from cospal_agent.agent.matching import Query
from cospal_agent.agent.schemas import (
    EQUALS,
    And,
    Atom,
    Exists,
    Formula,
    Not,
    Or,
    Parameter,
    conjuncts,
    free_variables,
    negation,
    substituted,
    type_test,
)
from cospal_agent.agent.words import Phrase, Words


class Reading(NamedTuple):
    head: Phrase
    conditions: list[Formula]
    implied: list[Formula]  # these add nothing, but may give a thing its noun


_made: WeakKeyDictionary[Signature, dict[tuple, list[Reading]]] = WeakKeyDictionary()


def read(signature: Signature, words: Words, action: str, bodies: Sequence[Formula]) -> list[Reading]:
    """Readings that together allow what the rules do. They are kept until there is another trial."""
    made = _made[signature] = {
        k: v for k, v in _made.get(signature, {}).items() if k[0] == len(signature.trials)
    }

    def cached(readers: Sequence[FormulaReader]) -> list[Reading]:
        key = (len(signature.trials), action, *(reader.body for reader in readers))
        if key not in made and len(readers) == 1:
            made[key] = readers[0].in_names() or [readers[0].in_literals()]
        elif key not in made:  # rules that divide a case oddly may still have a plain sum
            together = FormulaReader(signature, words, action, Or(tuple(reader.body for reader in readers)))
            made[key] = together.in_names() or [reading for reader in readers for reading in cached([reader])]
        return made[key]

    readers = [FormulaReader(signature, words, action, body) for body in bodies]
    groups = ([reader for reader in readers if reader.head == head] for head in words.heads(action))
    return [reading for group in groups if group for reading in cached(group)]


class FormulaReader:
    """Reads one formula about an action's arguments, with the first head that suits all its cases."""

    def __init__(self, signature: Signature, words: Words, action: str, body: Formula) -> None:
        self.body, self._words = body, words
        self._evidence, parameters = Evidence(signature, action, body), signature.parameters(action)
        self._own = conjuncts(body.part if isinstance(body, Exists) and not type_test(body) else body)
        self._is_seen = any(self._evidence.answers(body, ()))
        for head in words.heads(action)[0 if self._is_seen else -1 :]:
            self.head = head
            pairs = list(zip(self.head.arguments, parameters, strict=False))
            self._remapping = substituted(self.head.meaning, dict(pairs))
            self._things = [dict(pairs).get(thing, thing) for thing in self.head.things]
            self._as_in_head: dict[Hashable, Hashable] = {parameter: name for name, parameter in pairs}
            percepts = tuple(thing for thing in self._things if thing not in parameters)
            if not percepts or not self._evidence.refutes(self._own, Exists(percepts, self._remapping)):
                break

    def in_names(self) -> list[Reading]:
        """As "these hold, unless those do", all in the game's names; nothing if that cannot be done."""
        named, exceptions = self._named, []
        if named and not self._suffice(named):
            wrong = self._implied([self._remapping, *map(self._words.meaning, named), negation(self.body)])
            exceptions = [name for name in wrong if name not in named]
            if not self._exclude(exceptions):
                return []
            exceptions = _fewest(exceptions, lambda rest, _: self._exclude(rest))
        unless = [negation(And(tuple(map(self._words.meaning, exceptions))))] if exceptions else []
        kept = _fewest(named, lambda rest, _: self._suffice([*rest, *unless]))
        ways = [[negation(exception)] for exception in exceptions] or [[]]
        return [self._reading([*kept, *way]) for way in ways if named]

    def in_literals(self) -> Reading:
        """With as few of its own literals as the names leave necessary."""
        if not self._is_seen:
            return self._reading(self._own)
        whole = [self._remapping, *self._own]
        same: dict[Hashable, Hashable] = {
            variable: thing
            for variable in (self.body.variables if isinstance(self.body, Exists) else ())
            for thing in self._things
            if self._named and variable.type == thing.type
            if not self._evidence.refutes(whole, Atom(EQUALS, (variable, thing)))
        }
        known = [*self._things, *free_variables(self._remapping)]

        def enough(rest: list[Formula], dropped: Formula) -> bool:
            if not self._named and set(free_variables(dropped)) <= set(known):
                return False  # it reads easily, and may matter in a larger game than this one
            return not _introduces(dropped, rest, known) and self._suffice(rest)

        own = (substituted(condition, same) for condition in self._own)
        return self._reading(_fewest(list(dict.fromkeys([*self._named, *own])), enough))

    @cached_property
    def _named(self) -> list[Formula]:
        return self._implied([self._remapping, *self._own])

    def _implied(self, premises: list[Formula]) -> list[Formula]:
        """The names that are true of the things in every case of the premises."""
        candidates = list(_candidates(self._words, self._things))
        cases = list(self._evidence.answers(And(tuple(premises)), self._things)) if candidates else []

        def follows(name: Formula) -> bool:
            exceptions = Query(negation(self._words.meaning(name)), self._things, (), cases[0][0])
            return not any(exceptions.of_all(state, rows) for state, rows in cases)

        return list(filter(follows, candidates)) if cases else []

    def _suffice(self, conditions: Sequence[Formula]) -> bool:
        return not self._evidence.refutes([self._remapping, *map(self._words.meaning, conditions)], self.body)

    def _exclude(self, names: Sequence[Formula]) -> bool:
        """Whether they never all hold where the formula does."""
        together = And(tuple(map(self._words.meaning, names)))
        return not self._evidence.refutes([self._remapping, *self._own], Not(together))

    def _reading(self, conditions: Sequence[Formula]) -> Reading:
        implied = [name for name in self._named if name not in conditions]
        return Reading(
            self.head, *([substituted(c, self._as_in_head) for c in part] for part in (conditions, implied))
        )


def _fewest(conditions: list[Formula], enough: Callable[[list[Formula], Formula], bool]) -> list[Formula]:
    """Drop each, from the last to the first, if the rest are `enough` without it."""
    for condition in conditions[::-1]:
        if enough(rest := [other for other in conditions if other != condition], condition):
            conditions = rest
    return conditions


def _candidates(words: Words, things: Sequence[Parameter]) -> Iterator[Formula]:
    """Each of the game's names, said or denied of the things. Of two that will do, the earlier stays."""
    atoms = [
        Atom(name, chosen)
        for name, phrase in words.groups.items()
        for chosen in permutations(things, len(phrase.things))
        if all(thing.type == slot.type for thing, slot in zip(chosen, phrase.things, strict=True))
    ]
    if atoms:
        pairs = [(a, b) for n, a in enumerate(things) for b in things[n + 1 :] if a.type == b.type]
        yield from (Not(Atom(EQUALS, pair)) for pair in pairs)
    for atom in atoms:
        yield from (atom, Not(atom))


def _introduces(condition: Formula, rest: Sequence[Formula], known: Sequence[Parameter]) -> bool:
    """Whether the rest deny something of a variable that only this condition finds."""
    found = {*known, *free_variables(And(tuple(other for other in rest if not isinstance(other, Not))))}
    return any(v not in found and v in free_variables(And(tuple(rest))) for v in free_variables(condition))

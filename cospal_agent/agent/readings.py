"""A rule restated for people: about percepts, in the game's words, and without what goes without saying.

Each change is checked on the states of the agent's trials: there, the reading allows what the rule allows.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import permutations
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cospal_agent.agent.game import Signature
from cospal_agent.agent.matching import Query, Row, State, TooManyAnswers
from cospal_agent.agent.schemas import (
    EQUALS,
    And,
    Atom,
    Exists,
    Formula,
    Not,
    Parameter,
    conjuncts,
    free_variables,
    negation,
    substituted,
    type_test,
)
from cospal_agent.agent.words import Phrase, Words

MAX_TRIALS = 150  # of one action, whose own arguments are checked
SURVEYED = 4  # states in which all arguments are checked: so many where the rule applied, and so many others
SMALL = 1000  # facts; in a larger state, only arguments that share their start or their end with the trial's


class Reading(NamedTuple):
    head: Phrase
    conditions: list[Formula]
    implied: list[Formula]  # these add nothing, but may give a thing its noun


class Evidence:
    """Searches the trials of one action for arguments with which a formula holds."""

    def __init__(self, signature: Signature, action: str, body: Formula) -> None:
        self._parameters = signature.parameters(action)
        trials = _spread([trial for trial in signature.trials if trial.action[0] == action], MAX_TRIALS)
        every = tuple(range(len(self._parameters)))
        self._probes: dict[tuple[int, ...], list[tuple[State, tuple]]] = {}  # by the places that they fix
        covered = []
        if trials:
            applies = Query(body, self._parameters, (), trials[0].before)
            covered = [trial for trial in trials if applies(trial.before, trial.move)]
        groups = [tuple(sorted(group)) for group in signature.groups.get(action, ())] or [
            every[:1],
            every[-1:],
        ]
        for trial in [*_spread(covered, SURVEYED), *_spread(signature.trials, SURVEYED)]:
            if len(trial.before.facts) <= SMALL:
                self._add((), trial.before, ())
            elif trial.action[0] == action:
                for places in (groups[0], groups[-1]):
                    self._add(places, trial.before, trial.move)
        for trial in trials:
            self._add(every, trial.before, trial.move)

    def refutes(self, premises: Sequence[Formula], conclusion: Formula) -> bool:
        """Whether the conclusion has been seen to fail while the premises held."""
        try:
            return any(self.answers(And((*premises, negation(conclusion))), ()))
        except TooManyAnswers:
            return True

    def answers(self, formula: Formula, wanted: Sequence[Parameter]) -> Iterator[tuple[State, list[Row]]]:
        """Each state in which the formula holds, with the values of the variables `wanted`."""
        for places, probes in self._probes.items():
            given = [self._parameters[place] for place in places]
            query = Query(formula, given, wanted, probes[0][0])
            yield from ((state, rows) for state, values in probes if (rows := query(state, values)))

    def _add(self, places: tuple[int, ...], state: State, arguments: tuple) -> None:
        self._probes.setdefault(places, []).append((state, tuple(arguments[place] for place in places)))


_made: WeakKeyDictionary[Signature, dict[tuple[int, str, Formula], Reading]] = WeakKeyDictionary()


def read(signature: Signature, words: Words, action: str, body: Formula) -> Reading:
    """A reading is kept until there is another trial to check it on."""
    key = (len(signature.trials), action, body)
    made = _made[signature] = {k: v for k, v in _made.get(signature, {}).items() if k[0] == key[0]}
    if key not in made:
        made[key] = _read(signature, words, action, body)
    return made[key]


def _read(signature: Signature, words: Words, action: str, body: Formula) -> Reading:
    evidence, parameters = Evidence(signature, action, body), signature.parameters(action)
    own = conjuncts(body.part) if isinstance(body, Exists) and not type_test(body) else conjuncts(body)
    *heads, plain = words.heads(action)
    if not any(evidence.answers(body, ())):
        return Reading(plain, own, [])
    for head in heads:
        remapping = substituted(head.meaning, dict(zip(head.arguments, parameters, strict=True)))
        percepts = tuple(thing for thing in head.things if thing not in head.arguments)
        if not evidence.refutes(own, Exists(percepts, remapping)):
            names: dict[Hashable, Hashable] = dict(zip(parameters, head.arguments, strict=True))
            things = [dict(zip(head.arguments, parameters, strict=True)).get(t, t) for t in head.things]
            parts = _reduced(evidence, words, body, own, things, remapping)
            return Reading(head, *([substituted(c, names) for c in part] for part in parts))
    return Reading(plain, *_reduced(evidence, words, body, own, parameters, plain.meaning))


def _reduced(
    evidence: Evidence,
    words: Words,
    body: Formula,
    own: list[Formula],
    things: Sequence[Parameter],
    remapping: Formula,
) -> tuple[list[Formula], list[Formula]]:
    """The fewest conditions, of the rule's own and the names that follow from them; and the other names."""

    def suffice(conditions: Sequence[Formula]) -> bool:
        return not evidence.refutes([remapping, *map(words.meaning, conditions)], body)

    whole = [remapping, *own]
    candidates = list(_candidates(words, things))
    cases = list(evidence.answers(And(tuple(whole)), things)) if candidates else []

    def follows(name: Formula) -> bool:
        exceptions = Query(negation(words.meaning(name)), things, (), cases[0][0])
        return not any(exceptions.of_all(state, rows) for state, rows in cases)

    named = list(filter(follows, candidates))
    kept = named
    if not (named and suffice(named)):
        same: dict[Hashable, Hashable] = {
            variable: thing
            for variable in (body.variables if isinstance(body, Exists) else ())
            for thing in things
            if variable.type == thing.type and not evidence.refutes(whole, Atom(EQUALS, (variable, thing)))
        }
        kept = list(dict.fromkeys([*named, *(substituted(condition, same) for condition in own)]))
    for condition in kept[::-1]:
        if not named and set(free_variables(condition)) <= set(things):
            continue  # it is easy to read, and may matter in a larger game than the one that was played
        rest = [other for other in kept if other != condition]
        if not _introduces(condition, rest, [*things, *free_variables(remapping)]) and suffice(rest):
            kept = rest
    return kept, [name for name in named if name not in kept]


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


def _spread(items: Sequence, most: int) -> Sequence:
    """At even distances, from the last backwards."""
    return items[:: -max(1, -(-len(items) // most))]

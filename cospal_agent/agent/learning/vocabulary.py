"""The modes that a game's literals follow: those declared for it, or else those that its states bear out."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations
from numbers import Number
from operator import itemgetter

from cospal_agent.agent.game import Signature
from cospal_agent.agent.matching import State
from cospal_agent.ilp.bias import EQUALS, Mode

MAX_CONSTANTS = 32  # of one type; among more, no single thing is likely to have a rule of its own
MAX_OPEN_PLACES = 3  # outputs of one mode, which keeps the modes of a wide predicate few
NARROWING_BITS = 2.0  # for a variable in a place that only some of its values can take
NUMBER_BITS = 8.0  # for a number in a place of another type: the 1 of a row is seldom the 1 of a column
SAME_NUMBERS_BITS = 4.0  # instead, where both types hold the same numbers


class Vocabulary:
    """`edition` counts its changes, after each of which the literals have to be found anew."""

    def __init__(self, signature: Signature) -> None:
        self.signature, self.edition = signature, 0
        self._declared = signature.bias.body
        self._things: dict[str, dict[Hashable, None]] = {type_: {} for type_ in signature.types}
        self._tables: dict[str, list[tuple]] = {}  # as last checked
        self._keys: dict[str, list[tuple[int, ...]]] = {}  # places that have always fixed the rest of a fact
        self._casts: dict[tuple[str, str], float] = {}
        self.subtypes: dict[str, list[str]] = {}  # the types that only some things of a type have

    @property
    def negation(self) -> bool:
        """Whether any literal may be negated."""
        return not self._declared or self.signature.bias.negation

    def modes(self) -> Iterator[Mode]:
        if self._declared:
            yield from (mode for mode in self._declared if mode.name != EQUALS)
            return
        for name, types in self.signature.predicates.items():
            for inputs in _input_places(len(types)):
                signs = "".join("+" if place in inputs else "-" for place in range(len(types)))
                yield Mode(name, signs, types, inputs in self.signature.keys.get(name, ()))

    def lookups(self) -> set[tuple[str, tuple[int, ...]]]:
        """The predicates and input places that have at most one answer."""
        return {
            (mode.name, mode.places("+")) for mode in self.modes() if mode.determinate and "-" in mode.signs
        }

    def constants(self, type_: str, mode: Mode | None = None, place: int = 0) -> Sequence[Hashable]:
        """The things that may stand in a place of a mode or, with no mode, be compared with a variable."""
        if self._declared:
            compared = any(
                m.name == EQUALS and "#" in m.signs and m.types[0] == type_ for m in self._declared
            )
            return list(self._things[type_]) if (mode.signs[place] == "#" if mode else compared) else ()
        return list(self._things[type_]) if len(self._things[type_]) <= MAX_CONSTANTS else ()

    def cast_bits(self, given: str, wanted: str) -> float | None:
        """The price of a variable of one type in a place of another; None if they share no thing."""
        return 0.0 if given == wanted else self._casts.get((given, wanted))

    def observe(self, state: State) -> None:
        before = self._outline()
        if any(not things.keys() >= state.objects[type_].keys() for type_, things in self._things.items()):
            for type_, things in self._things.items():
                things.update(state.objects[type_])
            self._relate_types()
        for name, rows in state.tables.items():
            if not self._declared and rows != self._tables.get(name):
                self._tables[name] = rows
                self._find_keys(name, rows)
        self.edition += self._outline() != before or not self.edition

    def _outline(self) -> tuple:
        few = [min(len(things), MAX_CONSTANTS + 1) for things in self._things.values()]
        return few, dict(self._casts), dict(self.signature.keys)

    def _find_keys(self, name: str, rows: list[tuple]) -> None:
        arity = len(rows[0])
        alive = self._keys.setdefault(name, _input_places(arity)[:-1])
        smallest: list[tuple[int, ...]] = []
        for key in list(alive):  # the shortest come first
            if not any(set(other) < set(key) for other in smallest):
                if len(rows) == (len(set(map(itemgetter(*key), rows))) if key else 1):
                    smallest.append(key)
                else:
                    alive.remove(key)
        self.signature.keys[name] = smallest

    def _relate_types(self) -> None:
        numeric = {
            t: all(isinstance(thing, Number) for thing in things) for t, things in self._things.items()
        }
        self.subtypes = {type_: [] for type_ in self._things}
        for given, mine in self._things.items():
            for wanted, theirs in self._things.items():
                if given == wanted or mine.keys().isdisjoint(theirs):
                    continue
                if numeric[given] and numeric[wanted]:
                    bits = SAME_NUMBERS_BITS if mine.keys() == theirs.keys() else NUMBER_BITS
                elif mine.keys() <= theirs.keys():
                    bits = 0.0
                else:
                    bits = NARROWING_BITS
                    self.subtypes[given].append(wanted)
                self._casts[given, wanted] = bits


def _input_places(arity: int) -> list[tuple[int, ...]]:
    sizes = range(max(0, arity - MAX_OPEN_PLACES), arity + 1)
    return [places for size in sizes for places in combinations(range(arity), size)]

"""The literals that may be said of an action's arguments, each with its price in bits.

A literal of b bits is taken to be part of a rule with odds of 1 to 2^b. Prices depend on a literal's form
alone, never on a name or on the order of arguments, unless the game declares surcharges or groups.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, permutations, product
from typing import NamedTuple

import numpy as np

from cospal_agent.agent.learning.describing import Describer
from cospal_agent.agent.learning.literals import BEYOND, MEETS, arguments_of, type_test
from cospal_agent.agent.learning.vocabulary import Vocabulary
from cospal_agent.ilp.bias import EQUALS, Mode
from cospal_agent.ilp.clauses import Call, Constant, Literal, Variable

PLAIN_BITS = -0.5  # a fact about the arguments themselves that held at each success is more likely needed
TEST_BITS = 2.0  # any other literal
NEGATION_BITS = 0.75
LOOKUP_BITS = 1.25  # for each call that finds one of its variables
STEP_BITS = 1.5  # instead, for a call that stays within a type; twice this for a second in a row
LINK_BITS = 2.0  # less, if both were looked up: they are then the percepts that the arguments stand for
RELATION_BITS = 1.5  # for a literal that relates two variables of one type
OPEN_BITS = 1.5  # for an unnamed output that has many answers, or a call with no input
REPEAT_BITS = 4.0  # for one variable in two places
CONSTANT_BITS, NUMBER_BITS = 1.0, 2.0  # for a constant, beyond saying which; more for a number
SET_BITS = 4.5  # for comparing the many answers of two calls
APART_BITS = 8.0  # for inputs from several of the groups that the game declares
FAMILIAR = 0.5  # the share of its price that a variable keeps once the theory uses it
CROWDING = (
    1.2  # the n-th cheapest literal costs at least this times log2(n), less 3, so that odds sum to little
)
MAX_BITS = 13.0
MAX_VARIABLES = 120
MAX_DEPTH = 4
WIDER_SIZE = 250
LINKS_A_RELATION, MAX_LINKS, MAX_LINK_BITS = 4, 12, 9.0
NEVER = 100.0  # the price of a literal that the modes forbid


class _Known(NamedTuple):
    variable: Variable
    bits: float
    roots: frozenset[int]  # the arguments that it derives from


class _Test(NamedTuple):
    call: Call
    bits: float  # when it is asserted
    denial_bits: float


class Language:
    """About `size` calls, each asserted (the first half of the rows) and negated (the second half).

    `used` are the literals of the present theory. They stay in the language, and their variables are cheap.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        types: Sequence[str],
        groups: Sequence[set[int]],
        size: int,
        used: Iterable[Literal] = (),
    ) -> None:
        self._vocabulary, self.types, self._groups = vocabulary, types, groups
        self._surcharges = vocabulary.signature.bias.surcharges
        self._modes = list(vocabulary.modes())
        self._lookups = {(m.name, m.places("+")) for m in self._modes if m.determinate and "-" in m.signs}
        kept = list(dict.fromkeys(literal.call for literal in used if self.can_say(literal)))
        self.focus = focus(kept)
        self._together = {arguments_of(call) for call in self.focus}
        self._wider: dict[tuple[str, ...], Language] = {}
        self._offers: dict[str, list[_Known]] = {}
        self._known = [_Known(Variable(t, place), 0, frozenset([place])) for place, t in enumerate(types)]
        self._derive()
        self.variables = {known.variable: known.bits for known in self._known}
        tests = self._cheapest(size)
        tests |= {call: _Test(call, MAX_BITS, MAX_BITS) for call in kept if call not in tests}
        self.calls = list(tests)
        self._rows = {call: row for row, call in enumerate(self.calls)}
        bits = np.array([[test.bits, test.denial_bits] for test in tests.values()], np.float32).T.ravel()
        crowd = np.sort(bits).searchsorted(bits, "right")
        self.bits = np.where(bits > 0, np.maximum(bits, CROWDING * np.log2(crowd) - 3), bits).astype(
            np.float32
        )
        self.plain = np.array([_is_plain(call) for call in self.calls] * 2, bool)
        self.likely = self.bits < 0
        self.likely[: len(self.calls)] |= [self._is_as_plain_as_can_be(test) for test in tests.values()]
        self.links = np.array([_is_link(call) for call in self.calls] + [False] * len(self.calls), bool)

    @cached_property
    def describer(self) -> Describer:
        return Describer(self.calls)

    @cached_property
    def simplest_links(self) -> list[int]:
        """The cheapest few rows of each relation. They set kinds of action apart."""
        taken: Counter[tuple[str, str]] = Counter()
        rows = []
        for row in np.flatnonzero(self.links & (self.bits <= MAX_LINK_BITS)).tolist():
            taken[relation := (self.calls[row].name, self.calls[row].inputs[0].type)] += 1
            rows += [row] * (taken[relation] <= LINKS_A_RELATION)
        return rows[:MAX_LINKS]

    def with_more(self, types: tuple[str, ...]) -> "Language":
        """A smaller language about the same arguments and some more."""
        if types and types not in self._wider:
            self._wider[types] = Language(self._vocabulary, (*self.types, *types), self._groups, WIDER_SIZE)
        return self._wider.get(types, self)

    def literal(self, row: int) -> Literal:
        return Literal(self.calls[row % len(self.calls)], row >= len(self.calls))

    def rows(self, literals: Iterable[Literal]) -> list[int]:
        """Of those that the language has."""
        known = (literal for literal in literals if literal.call in self._rows)
        return [self._rows[literal.call] + literal.negated * len(self.calls) for literal in known]

    def grounded(self, rows: Iterable[int], clause: Iterable[int]) -> list[int]:
        """The rows, but for negations about a thing that neither they nor the clause say is there."""
        literals = {row: self.literal(row) for row in rows}
        everything = [*literals.values(), *map(self.literal, clause)]
        there = focus(literal.call for literal in everything if not literal.negated)
        return [
            row for row, (call, negated) in literals.items() if not negated or focus([call]) - {call} <= there
        ]

    def can_say(self, literal: Literal) -> bool:
        """Whether each variable of the literal still has at most one value."""
        *steps, _ = literal.call.derivation()
        return all(step.choice or (step.name, step.bound) in self._lookups for step in steps)

    def _is_as_plain_as_can_be(self, test: _Test) -> bool:
        """Whether the call says that several arguments name a thing, of a type that no argument has."""
        call = test.call
        if None not in call.args or len(call.inputs) < 2 or (call.name, call.bound) not in self._lookups:
            return False
        types = self._vocabulary.signature.predicates[call.name]
        named = any(types[place] in self.types for place, arg in enumerate(call.args) if arg is None)
        return not named and test.bits < APART_BITS and not any(variable.call for variable in call.inputs)

    def _derive(self) -> None:
        """Find the cheapest variables, a layer at a time."""
        known = {known.variable: known for known in self._known}
        for _ in range(min(self._vocabulary.signature.bias.depth, MAX_DEPTH)):
            dearest = self._known[-1].bits if len(self._known) == MAX_VARIABLES else MAX_BITS / 2
            layer = [found for found in self._next_layer(dearest) if found.variable not in known]
            if not layer:
                return
            known.update((found.variable, found) for found in layer)
            self._known, self._offers = sorted(known.values(), key=lambda k: k.bits)[:MAX_VARIABLES], {}

    def _next_layer(self, budget: float) -> Iterator[_Known]:
        for mode in self._modes:
            if mode.determinate and not mode.negated and "-" in mode.signs and "#" not in mode.signs:
                for call, inputs, bits in self._calls(mode, mode.places("+"), budget):
                    roots = frozenset().union(*(known.roots for known in inputs))
                    own = bits - sum(known.bits for known in inputs) + self._spread(inputs)
                    for place in mode.places("-"):
                        variable = Variable(mode.types[place], place, call)
                        step = max(own + _lookup_bits(variable), 1) * (FAMILIAR if call in self.focus else 1)
                        if (total := sum(known.bits for known in inputs) + step) <= budget:
                            yield _Known(variable, total, roots)

    def _cheapest(self, size: int) -> dict[Call, _Test]:
        """Raise the ceiling until there are enough, since all those under the highest may be very many."""
        for ceiling in np.arange(MAX_BITS - 8, MAX_BITS + 1).tolist():
            found = [*self._atoms(ceiling), *self._comparisons(ceiling), *self._sets(ceiling)]
            found = [test for test in found if min(test.bits, test.denial_bits) <= ceiling]
            if len(found) >= 0.8 * size:
                break
        tests: dict[Call, _Test] = {}
        for test in sorted(found, key=lambda test: min(test.bits, test.denial_bits)):
            if twin := tests.get(test.call):  # modes may declare a call and its negation apart
                tests[test.call] = _Test(test.call, *map(min, test[1:], twin[1:]))
            elif len(tests) < size:
                tests[test.call] = test
        return tests

    def _test(self, call: Call, bits: float, negated: bool = False) -> _Test:
        either, bits = self._vocabulary.negation, bits + TEST_BITS - LINK_BITS * _is_link(call)
        return _Test(
            call,
            bits if either or not negated else NEVER,
            bits + NEGATION_BITS if either or negated else NEVER,
        )

    def _atoms(self, ceiling: float) -> Iterator[_Test]:
        declared = self._vocabulary.signature.bias.body
        for mode, inputs in dict.fromkeys(self._patterns()):
            outputs = len(mode.signs) - len(inputs)
            extra = OPEN_BITS * outputs * (not mode.determinate and len(inputs) > 0)
            extra += RELATION_BITS * (len(set(mode.types)) < len(mode.types))
            for call, known, bits in self._calls(
                mode,
                inputs,
                ceiling + LINK_BITS * (len(inputs) == len(mode.signs) == 2) - TEST_BITS - extra,
                constants=True,
            ):
                if not _is_plain(call) or (mode.determinate and "-" in mode.signs and declared):
                    if not self._is_comparison(call):
                        yield self._test(call, bits + extra + self._spread(known), mode.negated)
                else:
                    test = self._test(call, bits, mode.negated)
                    yield test._replace(bits=test.bits - TEST_BITS + PLAIN_BITS)

    def _patterns(self) -> Iterator[tuple[Mode, tuple[int, ...]]]:
        """Each mode with its outputs unnamed, and with all places filled."""
        seen = set()
        for mode in self._modes:
            for places in (mode.places("+#"), mode.places("+#-")):
                if (key := (mode.name, places, mode.places("#"), mode.negated)) not in seen:
                    seen.add(key)
                    yield mode, places

    def _is_comparison(self, call: Call) -> bool:
        """Whether the call only compares a looked-up variable with another, as an equality does."""
        others = range(len(call.args))
        return None not in call.args and any(
            isinstance(arg, Variable)
            and arg.call
            and arg.call.name == call.name
            and arg.place == place
            and (call.name, tuple(other for other in others if other != place)) in self._lookups
            for place, arg in enumerate(call.args)
        )

    def _comparisons(self, ceiling: float) -> Iterator[_Test]:
        for number, left in enumerate(self._known):
            variable, type_ = left.variable, left.variable.type
            for right in self._known[number + 1 :]:
                if (bits := left.bits + right.bits + RELATION_BITS) + TEST_BITS > ceiling + LINK_BITS:
                    break
                casts = [
                    self._vocabulary.cast_bits(*pair) for pair in permutations((type_, right.variable.type))
                ]
                if (
                    casts[0] is not None
                    and casts[1] is not None
                    and bool(variable.call) == bool(right.variable.call)
                ):
                    test = self._test(
                        Call(EQUALS, (variable, right.variable)), bits + min(casts[0], casts[1])
                    )
                    # That two things differ is a commoner condition than that they are one.
                    yield test._replace(denial_bits=test.denial_bits - 2 * NEGATION_BITS)
            for subtype in self._vocabulary.subtypes[type_]:
                yield self._test(type_test(variable, subtype), left.bits + RELATION_BITS)
            if not variable.call:
                for thing in (things := self._vocabulary.constants(type_)):
                    yield self._test(Call(EQUALS, (variable, Constant(thing))), _constant_bits(things))

    def _sets(self, ceiling: float) -> Iterator[_Test]:
        """That some answer of one call is, or is not, an answer of another."""
        budget = ceiling + LINK_BITS - TEST_BITS - SET_BITS
        sets = []
        for mode in self._modes:
            places = (0,) if mode.signs == "+" else mode.places("-")
            inputs = tuple(place for place in mode.places("+") if place not in places)
            if not mode.negated and "#" not in mode.signs and (mode.signs == "+" or not mode.determinate):
                extra = OPEN_BITS * (len(places) - 1) - OPEN_BITS * (not inputs)
                for call, _, bits in self._calls(mode, inputs, budget - extra) if places else ():
                    sets += [
                        (Variable(mode.types[p], p, call._replace(choice=1)), bits + extra) for p in places
                    ]
        sets = sorted(dict(sets).items(), key=lambda pair: pair[1])[:MAX_VARIABLES]
        for (left, first), (right, second) in combinations(sets, 2):
            if first + second <= budget and self._vocabulary.cast_bits(left.type, right.type) in (0, 2):
                bits = first + second + SET_BITS
                yield self._test(Call(MEETS, (left, right)), bits)
                yield from (self._test(Call(BEYOND, pair), bits) for pair in ((left, right), (right, left)))

    def _calls(
        self, mode: Mode, places: Sequence[int], budget: float, constants: bool = False
    ) -> Iterator[tuple[Call, tuple[_Known, ...], float]]:
        """Each way to fill the places within the budget: the call, its variables and their price."""
        base = self._surcharges.get(mode.predicate, 0) + OPEN_BITS * (not places and bool(mode.signs))
        fixed = [place for place in places if mode.signs[place] == "#"]
        choices = [fixed] + [[place] for place in places if constants and not fixed]
        for named in choices:
            values = [self._vocabulary.constants(mode.types[place], mode, place) for place in named]
            free = [place for place in places if place not in named]
            start = base + sum(map(_constant_bits, values))
            for inputs, bits in (
                self._fill([mode.types[p] for p in free], start, budget) if all(values) else ()
            ):
                args: list = [None] * len(mode.signs)
                for place, known in zip(free, inputs, strict=True):
                    args[place] = known.variable
                if not _retraces(mode.name, args):
                    for things in product(*values):
                        for place, thing in zip(named, things, strict=True):
                            args[place] = Constant(thing)
                        yield Call(mode.name, tuple(args)), inputs, bits

    def _fill(
        self, types: Sequence[str], bits: float, budget: float
    ) -> list[tuple[tuple[_Known, ...], float]]:
        ways: list[tuple[tuple[_Known, ...], float]] = [((), bits)] * (bits <= budget)
        for type_ in types:
            longer = []
            for chosen, spent in ways:
                for known in self._offered(type_):
                    if (total := spent + known.bits) > budget:
                        break
                    total += REPEAT_BITS * any(known.variable is other.variable for other in chosen)
                    if self._groups and self._apart((*chosen, known)) and not self._apart(chosen):
                        total += APART_BITS
                    if total <= budget:
                        longer.append(((*chosen, known), total))
            ways = sorted(longer, key=lambda way: way[1])[: 20 * MAX_VARIABLES]
        return ways

    def _offered(self, type_: str) -> list[_Known]:
        """The variables that can stand in a place of this type, the cheapest first."""
        if type_ not in self._offers:
            casts = ((known, self._vocabulary.cast_bits(known.variable.type, type_)) for known in self._known)
            offers = [known._replace(bits=known.bits + bits) for known, bits in casts if bits is not None]
            self._offers[type_] = sorted(offers, key=lambda known: known.bits)
        return self._offers[type_]

    def _apart(self, inputs: Sequence[_Known]) -> bool:
        """Whether arguments of several types, from several groups, are made to name one thing."""
        single = [known for known in inputs if len(known.roots) == 1]
        roots = {root for known in single for root in known.roots}
        grouped = roots & set().union(*self._groups)
        return len({self.types[root] for root in roots}) > 1 and not any(grouped <= g for g in self._groups)

    def _spread(self, inputs: Sequence[_Known]) -> float:
        """The price of saying which arguments belong together, unless the game or the theory has said so."""
        if self._groups or len(inputs) < 2 or any(len(known.roots) != 1 for known in inputs):
            return 0
        roots = frozenset().union(*(known.roots for known in inputs))
        ways = math.prod(self.types.count(self.types[root]) for root in roots)
        return 0 if len(roots) < 2 or roots in self._together else math.log2(ways) / 2


def focus(calls: Iterable[Call]) -> frozenset[Call]:
    """The look-ups that these calls make."""
    steps = (step for call in calls for step in call.derivation())
    return frozenset(step for step in steps if None in step.args and not step.choice)


def _retraces(name: str, args: Sequence) -> bool:
    """Whether the call only finds again the fact that one of its inputs came from."""
    for variable in args:
        if variable and (source := variable.call) and source.name == name:
            if all(
                arg is None or arg is earlier or arg[1:] == (place, source)
                for place, (arg, earlier) in enumerate(zip(args, source.args, strict=True))
            ):
                return True
    return False


def _is_step(variable: Variable) -> bool:
    return variable.call is not None and [given.type for given in variable.call.inputs] == [variable.type]


def _lookup_bits(variable: Variable) -> float:
    if variable.call and _is_step(variable):
        return STEP_BITS * (1 + _is_step(variable.call.inputs[0]))
    return LOOKUP_BITS


def _is_plain(call: Call) -> bool:
    """Whether the call speaks of the action's own arguments, and of nothing else."""
    return all(isinstance(arg, Variable) and not arg.call for arg in call.args)


def is_identity(link: Call) -> bool:
    """Whether the link says that the two things are one, which makes any other link between them idle."""
    return link.name == EQUALS and not any(
        v.call for side in link.inputs if side.call for v in side.call.inputs if not _is_step(v)
    )


def _is_link(call: Call) -> bool:
    """Whether the call relates two things that were looked up, each from other arguments."""
    sources = [variable.call for variable in call.inputs if variable.call and not _is_step(variable)]
    if len(sources) != 2 or len(call.args) != 2 or call.name == BEYOND:
        return False
    return arguments_of(sources[0]).isdisjoint(arguments_of(sources[1]))


def _constant_bits(things: Sequence) -> float:
    return (
        CONSTANT_BITS
        + 1.5 * math.log2(len(things) or 1)
        + NUMBER_BITS * isinstance(next(iter(things), 0), int)
    )

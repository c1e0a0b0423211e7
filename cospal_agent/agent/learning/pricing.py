"""Find the cheapest calls about an action's arguments, and price each in bits.

A literal of b bits is taken to be part of a rule with odds of 1 to 2^b. Prices depend on a literal's form
alone, never on a name or on the order of arguments, unless the game declares surcharges or groups.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from cospal_agent.agent.learning.literals import (
    BEYOND,
    MEETS,
    arguments_of,
    is_link,
    is_plain,
    is_step,
    type_test,
)
from cospal_agent.agent.learning.vocabulary import NARROWING_BITS, Vocabulary
from cospal_agent.ilp.bias import EQUALS, Mode
from cospal_agent.ilp.clauses import Call, Constant, Variable

PLAIN_BITS = -0.5  # a fact about the arguments themselves that held at each success is more likely needed
TEST_BITS = 2.0  # any other literal
NEGATION_BITS = 0.75
LOOKUP_BITS = 1.25  # for each call that finds one of its variables
STEP_BITS = 1.5  # instead, for a call that stays within a type; twice this for a second in a row
RELATION_BITS = 1.5  # for a literal that relates two variables of one type, or two that were looked up
LINK_BITS = 2.0  # less for a link: its two things are the percepts that the arguments stand for
OPEN_BITS = 1.5  # for an unnamed output that has many answers, or a call with no input
REPEAT_BITS = 4.0  # for one variable in two places
CONSTANT_BITS, NUMBER_BITS = 1.0, 2.0  # for a constant, beyond saying which; more for a number
NAME_WEIGHT = 1.5  # on the bits of saying which: a rule about one thing seldom holds in the next problem
SET_BITS = 4.5  # for comparing the many answers of two calls
APART_BITS = 8.0  # for inputs from several of the groups that the game declares
FAMILIAR = 0.5  # the share of its price that a variable keeps once the theory uses it
MIN_CEILING, MAX_BITS = 5, 13  # the search for calls begins with those up to the one, and ends at the other
MAX_VARIABLES, MAX_WAYS = 120, 2400  # kept for building calls; of filling one mode
MAX_DEPTH = 4
NEVER = 100.0  # the price of a literal that the modes forbid


class _Known(NamedTuple):
    variable: Variable
    bits: float
    roots: frozenset[int]  # the arguments that it derives from


class Test(NamedTuple):
    call: Call
    bits: float  # when it is asserted
    denial_bits: float


class Pricing:
    """`focus` are the look-ups that the present theory makes."""

    def __init__(
        self, vocabulary: Vocabulary, types: Sequence[str], groups: Sequence[set[int]], focus: frozenset[Call]
    ) -> None:
        self._vocabulary, self._types, self._groups, self._focus = vocabulary, types, groups, focus
        self._surcharges = vocabulary.signature.bias.surcharges
        self._modes, self._lookups = list(vocabulary.modes()), vocabulary.lookups()
        self._together = {arguments_of(call) for call in focus}
        self._offers: dict[str, list[_Known]] = {}
        self._known = [_Known(Variable(t, place), 0, frozenset([place])) for place, t in enumerate(types)]
        self._derive()
        self.variables = {known.variable: known.bits for known in self._known}

    def cheapest(self, size: int) -> dict[Call, Test]:
        """Raise the ceiling until there are enough, since all those under the highest may be very many."""
        for ceiling in range(MIN_CEILING, MAX_BITS + 1):
            found = [*self._atoms(ceiling), *self._comparisons(ceiling), *self._sets(ceiling)]
            found = [test for test in found if min(test.bits, test.denial_bits) <= ceiling]
            if len(found) >= 0.8 * size:
                break
        tests: dict[Call, Test] = {}
        for test in sorted(found, key=lambda test: min(test.bits, test.denial_bits)):
            if twin := tests.get(test.call):  # modes may declare a call and its negation apart
                tests[test.call] = Test(test.call, *map(min, test[1:], twin[1:]))
            elif len(tests) < size:
                tests[test.call] = test
        return tests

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
                        step = max(own + _lookup_bits(variable), 1) * (FAMILIAR if call in self._focus else 1)
                        if (total := sum(known.bits for known in inputs) + step) <= budget:
                            yield _Known(variable, total, roots)

    def _test(self, call: Call, bits: float, negated: bool = False) -> Test:
        either, bits = self._vocabulary.negation, bits + TEST_BITS
        bits = max(bits - LINK_BITS, TEST_BITS) if is_link(call) else bits
        return Test(
            call,
            bits if either or not negated else NEVER,
            bits + NEGATION_BITS if either or negated else NEVER,
        )

    def _atoms(self, ceiling: float) -> Iterator[Test]:
        declared = self._vocabulary.signature.bias.body
        for mode, inputs in dict.fromkeys(self._patterns()):
            outputs = len(mode.signs) - len(inputs)
            extra = OPEN_BITS * outputs * (not mode.determinate and len(inputs) > 0)
            extra += RELATION_BITS * (alike := len(set(mode.types)) < len(mode.types))
            budget = ceiling + LINK_BITS * (len(inputs) == len(mode.signs) == 2) - TEST_BITS - extra
            for call, known, bits in self._calls(mode, inputs, budget, constants=True):
                if not is_plain(call) or (mode.determinate and "-" in mode.signs and declared):
                    if not self._is_comparison(call):
                        bits += extra + self._spread(known) + RELATION_BITS * (is_link(call) and not alike)
                        yield self._test(call, bits, mode.negated)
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

    def _comparisons(self, ceiling: float) -> Iterator[Test]:
        for number, left in enumerate(self._known):
            variable, type_ = left.variable, left.variable.type
            for right in self._known[number + 1 :]:
                if (bits := left.bits + right.bits + RELATION_BITS) + TEST_BITS > ceiling + LINK_BITS:
                    break
                other = right.variable
                casts = (
                    self._vocabulary.cast_bits(type_, other.type),
                    self._vocabulary.cast_bits(other.type, type_),
                )
                if None not in casts and bool(variable.call) == bool(other.call):
                    test = self._test(
                        Call(EQUALS, (variable, other)), bits + min(cast or 0 for cast in casts)
                    )
                    # That two things differ is a commoner condition than that they are one.
                    yield test._replace(denial_bits=test.denial_bits - 2 * NEGATION_BITS)
            for subtype in self._vocabulary.subtypes[type_]:
                yield self._test(type_test(variable, subtype), left.bits + RELATION_BITS)
            if not variable.call:
                for thing in (things := self._vocabulary.constants(type_)):
                    yield self._test(Call(EQUALS, (variable, Constant(thing))), _constant_bits(things))

    def _sets(self, ceiling: float) -> Iterator[Test]:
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
            if first + second <= budget and self._vocabulary.cast_bits(left.type, right.type) in (
                0,
                NARROWING_BITS,
            ):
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
            if not all(values):
                continue
            for inputs, bits in self._fill([mode.types[place] for place in free], start, budget):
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
            ways = sorted(longer, key=lambda way: way[1])[:MAX_WAYS]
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
        return len({self._types[root] for root in roots}) > 1 and not any(grouped <= g for g in self._groups)

    def _spread(self, inputs: Sequence[_Known]) -> float:
        """The price of saying which arguments belong together, unless the game or the theory has said so."""
        if self._groups or len(inputs) < 2 or any(len(known.roots) != 1 for known in inputs):
            return 0
        roots = frozenset().union(*(known.roots for known in inputs))
        ways = math.prod(self._types.count(self._types[root]) for root in roots)
        return 0 if len(roots) < 2 or roots in self._together else math.log2(ways) / 2


def _retraces(name: str, args: Sequence) -> bool:
    """Whether the call only finds again the fact that one of its inputs came from."""
    sources = (
        variable.call for variable in args if variable and variable.call and variable.call.name == name
    )
    return any(
        all(
            arg is None or arg == earlier or arg[1:] == (place, source)
            for place, (arg, earlier) in enumerate(zip(args, source.args, strict=True))
        )
        for source in sources
    )


def _lookup_bits(variable: Variable) -> float:
    if variable.call and is_step(variable):
        return STEP_BITS * (1 + is_step(variable.call.inputs[0]))
    return LOOKUP_BITS


def _constant_bits(things: Sequence) -> float:
    numbers = isinstance(next(iter(things), None), int)
    return CONSTANT_BITS + NAME_WEIGHT * math.log2(len(things) or 1) + NUMBER_BITS * numbers

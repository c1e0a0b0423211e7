"""The literals that the modes allow, each with its price in bits.

Those that hold for an example are its most specific clause.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, pairwise, product
from typing import Any, NamedTuple

from cospal_agent.ilp.bias import EQUALS, Bias, Mode, Predicate
from cospal_agent.ilp.clauses import Call, Constant, Literal, Variable, head_variables
from cospal_agent.ilp.facts import Facts

LITERAL_BITS = 1.0
LOOKUP_BITS = 1.0  # for each call that derives one of its inputs
STEP_BITS = 2.0  # instead, for a call that stays within a type; twice this for a second in a row
NEGATION_BITS = 0.5
RELATION_BITS = 2.0  # for a literal that relates two variables of one type
SCATTER_BITS = 8.0  # for inputs of several types that do not stand side by side in the head
ANONYMOUS_BITS = 8.0  # for an unnamed output that has many answers
CHOICE_BITS = 3.0  # for a call with many answers, whose outputs other literals may use
MAX_BITS = 30
MAX_VARIABLES = 300
MAX_CALLS = 4000  # of one mode
MAX_CONSTANTS = 200  # the commonest, for each argument

Column = tuple[Predicate, int]
Constants = Mapping[str | Column, Sequence[Any]]  # by type for equalities, otherwise by argument


class _Derived(NamedTuple):
    variable: Variable
    bits: float
    depth: int
    root: int | None  # the one head argument that it derives from


class Language:
    """The cheapest literals, about `size` at most, over the head and the answers to `choices`."""

    def __init__(self, bias: Bias, constants: Constants, size: int, choices: Sequence[Call] = ()) -> None:
        self._bias, self._constants, self._choices = bias, constants, choices
        self._modes = [mode for mode in bias.body if mode.name != EQUALS]
        found = list(islice(self._literals(MAX_BITS), size))
        if len(found) == size:  # too many to keep all
            for ceiling in range(6, MAX_BITS + 1, 2):
                found = list(islice(self._literals(ceiling), 4 * size))
                if len(dict(found)) >= size:
                    break
        bits: dict[Literal, float] = {}
        for literal, price in sorted(found, key=lambda pair: pair[1]):
            bits.setdefault(literal, price)
        self.bits = dict(islice(bits.items(), size))
        self.literals = list(self.bits)

    def further_choices(self) -> Iterator[tuple[Call, float]]:
        """The calls with many answers that a clause could make next, with their prices."""
        for mode in self._modes:
            if not mode.determinate and not mode.negated and "-" in mode.signs:
                for inputs, bits in self._inputs(mode, mode.places("+"), MAX_BITS):
                    if _depth(inputs) <= self._bias.depth:
                        call = _call(mode, inputs)
                        repeats = sum(call[:2] == made[:2] for made in self._choices)
                        yield call._replace(choice=repeats + 1), bits + CHOICE_BITS

    def _literals(self, ceiling: float) -> Iterator[tuple[Literal, float]]:
        self._derive(ceiling - LITERAL_BITS)
        for call, bits, negated in self._tests(ceiling - LITERAL_BITS):
            bits += LITERAL_BITS + RELATION_BITS * self._relates(call)
            if bits <= ceiling:
                if not negated:
                    yield Literal(call), bits
                if negated or self._bias.negation:
                    yield Literal(call, True), bits + NEGATION_BITS

    def _derive(self, budget: float) -> None:
        """Find the variables within the budget, a layer at a time."""
        known = {v: _Derived(v, 0, 0, v.place) for v in head_variables(self._bias.head)}
        for call in self._choices:
            for mode in self._modes:
                if mode.predicate == (call.name, len(call.args)) and mode.places("+") == call.bound:
                    known.update((v, _Derived(v, 0, _call_depth(call), None)) for v in _outputs(mode, call))
        for _ in range(min(self._bias.depth, MAX_BITS) + 1):
            self._by_type: dict[str, list[_Derived]] = {}
            for derived in sorted(known.values(), key=lambda derived: derived.bits)[:MAX_VARIABLES]:
                self._by_type.setdefault(derived.variable.type, []).append(derived)
            before = len(known)
            for derived in islice(self._next_layer(budget), 4 * MAX_VARIABLES):
                known.setdefault(derived.variable, derived)
            if len(known) == before:
                return

    def _next_layer(self, budget: float) -> Iterator[_Derived]:
        for mode in self._modes:
            if mode.determinate and not mode.negated and "-" in mode.signs:
                for inputs, bits in self._inputs(mode, mode.places("+"), budget - LOOKUP_BITS):
                    call, depth = _call(mode, inputs), _depth(inputs)
                    if depth <= self._bias.depth and not self._retraces(call):
                        root = next(iter(inputs.values())).root if len(inputs) == 1 else None
                        for variable in _outputs(mode, call):
                            yield _Derived(variable, bits + _step_bits(variable), depth, root)

    def _tests(self, budget: float) -> Iterator[tuple[Call, float, bool]]:
        for mode in self._modes:
            yield from ((call, bits, mode.negated) for call, bits in self._calls(mode, budget))
        head = self._bias.head
        declared = [mode for mode in self._bias.body if mode.name == EQUALS]
        declared += [Mode(EQUALS, "+#", (head.types[place],) * 2) for place in head.places("#")]
        for mode in [Mode(EQUALS, "++", (kind, kind)) for kind in self._by_type] + declared:
            yield from ((call, bits, mode.negated) for call, bits in self._equalities(mode, budget))

    def _calls(self, mode: Mode, budget: float) -> Iterator[tuple[Call, float]]:
        """The mode's calls as tests: outputs unnamed or, where there are many answers, already known."""
        many = not mode.determinate and "-" in mode.signs
        for places in [mode.places("+"), mode.places("+-")][: 1 + many]:
            unnamed = ANONYMOUS_BITS * (many and places == mode.places("+") and not mode.negated)
            values = [self._constants.get((mode.predicate, place), ()) for place in mode.places("#")]
            extra = unnamed + sum(_choice_bits(choices) for choices in values)
            for inputs, bits in self._inputs(mode, places, budget - extra):
                call = _call(mode, inputs)
                if self._retraces(call):
                    continue
                for chosen in product(*values):
                    args = list(call.args)
                    for place, value in zip(mode.places("#"), chosen, strict=True):
                        args[place] = Constant(value)
                    yield call._replace(args=tuple(args)), bits + extra

    def _equalities(self, mode: Mode, budget: float) -> Iterator[tuple[Call, float]]:
        variables = self._by_type.get(mode.types[0], [])
        for number, left in enumerate(variables):
            variable, call = left.variable, left.variable.call
            if variable.type.startswith("#") and call:  # the place of a constant in a call with outputs
                values = self._constants.get(((call.name, len(call.args)), variable.place), ())
            elif mode.signs == "+#":
                values = (
                    ()
                    if call and left.root is not None and _is_step(variable)
                    else self._constants[variable.type]
                )
            else:
                values = ()
                for right in variables[number + 1 :]:
                    if left.bits + right.bits > budget:
                        break
                    yield Call(EQUALS, (variable, right.variable)), left.bits + right.bits
            if left.bits + _choice_bits(values) <= budget:
                for value in values:
                    yield Call(EQUALS, (variable, Constant(value))), left.bits + _choice_bits(values)

    def _inputs(self, mode: Mode, places: Sequence[int], budget: float) -> Iterator[tuple[dict, float]]:
        """Each way to fill the places with variables, within the budget."""

        def fill(chosen: tuple[_Derived, ...], bits: float) -> Iterator[tuple[dict, float]]:
            if len(chosen) == len(places):
                yield dict(zip(places, chosen, strict=True)), bits
                return
            for derived in self._by_type.get(mode.types[places[len(chosen)]], ()):
                if bits + derived.bits > budget:
                    return
                more = (*chosen, derived)
                total = bits + derived.bits + SCATTER_BITS * (_scattered(more) and not _scattered(chosen))
                if total <= budget:
                    yield from fill(more, total)

        if all(mode.types[place] in self._by_type for place in places):
            yield from islice(fill((), self._bias.surcharges.get(mode.predicate, 0)), MAX_CALLS)

    def _relates(self, call: Call) -> bool:
        """Whether the call has two variables of one type, be they inputs or outputs."""
        if call.name == EQUALS:
            return len(call.inputs) == 2
        mode = next(mode for mode in self._modes if mode.predicate == (call.name, len(call.args)))
        return len(set(mode.types)) < len(mode.types)

    def _retraces(self, call: Call) -> bool:
        """Whether the call only finds again the fact that one of its inputs came from."""
        return any(
            variable.call is not None
            and variable.call.name == call.name
            and len(variable.call.args) == len(call.args)
            and all(
                arg is None
                or arg == earlier
                or (isinstance(arg, Variable) and arg[1:] == (place, variable.call))
                for place, (arg, earlier) in enumerate(zip(call.args, variable.call.args, strict=True))
            )
            for variable in call.inputs
        )


def find_constants(bias: Bias, facts: Facts, examples: Iterable[Sequence]) -> dict[str | Column, list]:
    """The values that each # of the modes may take, the commonest first."""
    counts: dict[str | Column, Counter] = {}
    compared = {mode.types[0] for mode in bias.body if mode.name == EQUALS and "#" in mode.signs}
    compared |= {bias.head.types[place] for place in bias.head.places("#")}
    counts.update((kind, Counter()) for kind in compared)
    for mode, rows in [(bias.head, list(examples))] + [(m, facts.rows(m.predicate)) for m in bias.body]:
        for place, kind in enumerate(mode.types):
            if kind in compared:
                counts[kind].update(row[place] for row in rows)
            if mode.signs[place] == "#":
                counts[mode.predicate, place] = Counter(row[place] for row in rows)
    return {key: [value for value, _ in count.most_common(MAX_CONSTANTS)] for key, count in counts.items()}


def _call(mode: Mode, inputs: Mapping[int, _Derived]) -> Call:
    return Call(mode.name, tuple(inputs[p].variable if p in inputs else None for p in range(len(mode.signs))))


def _outputs(mode: Mode, call: Call) -> Iterator[Variable]:
    for place in mode.places("-#"):
        yield Variable("#" * (mode.signs[place] == "#") + mode.types[place], place, call)


def _depth(inputs: Mapping[int, _Derived]) -> int:
    return 1 + max((derived.depth for derived in inputs.values()), default=0)


def _call_depth(call: Call) -> int:
    return 1 + max((_call_depth(variable.call) for variable in call.inputs if variable.call), default=0)


def _is_step(variable: Variable) -> bool:
    """Whether the variable derives from another of its type, which a constant would pin down as well."""
    return variable.call is not None and [v.type for v in variable.call.inputs] == [variable.type]


def _step_bits(variable: Variable) -> float:
    if not variable.call or not _is_step(variable):
        return LOOKUP_BITS
    return STEP_BITS * (1 + _is_step(variable.call.inputs[0]))


def _scattered(inputs: Sequence[_Derived]) -> bool:
    return any(
        left.root is not None
        and right.root is not None
        and left.variable.type != right.variable.type
        and right.root != left.root + 1
        for left, right in pairwise(inputs)
    )


def _choice_bits(values: Sequence[Any]) -> float:
    return 2 + 2 * math.log2(len(values) or 1)

"""The literals that may be said of an action's arguments, as the rows of its examples' descriptions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from cospal_agent.agent.learning.describing import Describer
from cospal_agent.agent.learning.literals import focus, is_link, is_plain, singles_out
from cospal_agent.agent.learning.pricing import MAX_BITS, TEST_BITS, Pricing, Test
from cospal_agent.agent.learning.vocabulary import Vocabulary
from cospal_agent.ilp.clauses import Literal

# The n-th cheapest literal costs at least CROWDING * log2(n) - ROOM_BITS, so that all odds sum to little.
CROWDING, ROOM_BITS = 1.2, 3.0
WIDER_SIZE = 250  # calls, for the condition of an effect with free variables
LINKS_A_RELATION, MAX_LINKS, MAX_LINK_BITS = 4, 12, 9.0  # of those that set kinds of action apart
SINGLING_BITS = 8.0  # more for naming one thing outright, so that even two rules about its facts come first
NAMING_BITS = TEST_BITS + 1.6  # the dearest look-up that is still taken for what the arguments name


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
        self._lookups = vocabulary.lookups()
        self._wider: dict[tuple[str, ...], Language] = {}
        kept = list(dict.fromkeys(literal.call for literal in used if self.can_say(literal)))
        self.focus = focus(kept)
        pricing = Pricing(vocabulary, types, groups, self.focus)
        self.variables, tests = pricing.variables, pricing.cheapest(size)
        tests |= {call: Test(call, MAX_BITS, MAX_BITS) for call in kept if call not in tests}
        self.calls = list(tests)
        self._rows = {call: row for row, call in enumerate(self.calls)}
        bits = np.array([[test.bits, test.denial_bits] for test in tests.values()], np.float32).T.ravel()
        crowd = np.sort(bits).searchsorted(bits, "right")
        floor = (CROWDING * np.log2(crowd) - ROOM_BITS).astype(np.float32)
        self.bits = np.where(bits > 0, np.maximum(bits, floor), bits)
        self.bits += SINGLING_BITS * np.array([singles_out(call) for call in self.calls] * 2, np.float32)
        self.plain = np.array([is_plain(call) for call in self.calls] * 2, bool)
        self.likely = self.bits < 0
        self.likely[: len(self.calls)] |= [self._is_as_plain_as_can_be(test) for test in tests.values()]
        self.links = np.array([is_link(call) for call in self.calls] + [False] * len(self.calls), bool)

    @cached_property
    def describer(self) -> Describer:
        return Describer(self.calls)

    @cached_property
    def simplest_links(self) -> list[int]:
        """The cheapest few rows of each relation. They set kinds of action apart."""
        taken: Counter[tuple[str, str]] = Counter()
        turns = []
        for row in np.flatnonzero(self.links & (self.bits <= MAX_LINK_BITS)).tolist():
            taken[relation := (self.calls[row].name, self.calls[row].inputs[0].type)] += 1
            turns.append((taken[relation], row))
        return [row for turn, row in sorted(turns)[:MAX_LINKS] if turn <= LINKS_A_RELATION]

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

    def _is_as_plain_as_can_be(self, test: Test) -> bool:
        """Whether the call says that several arguments name a thing, of a type that no argument has."""
        call = test.call
        if None not in call.args or len(call.inputs) < 2 or (call.name, call.bound) not in self._lookups:
            return False
        types = self._vocabulary.signature.predicates[call.name]
        named = any(types[place] in self.types for place, arg in enumerate(call.args) if arg is None)
        return not named and test.bits <= NAMING_BITS and not any(variable.call for variable in call.inputs)

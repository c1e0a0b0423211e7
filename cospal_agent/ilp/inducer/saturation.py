"""Saturate all examples at once: find the variables and tests that the modes allow and positives meet."""

import math
from collections.abc import Iterator
from itertools import combinations, islice, product
from typing import NamedTuple

import numpy as np

from cospal_agent.ilp.bias import EQUALS, Bias, Mode
from cospal_agent.ilp.clauses import Literal
from cospal_agent.ilp.facts import UNDEFINED
from cospal_agent.ilp.inducer.candidates import LITERAL_BITS, Candidates, Offer
from cospal_agent.ilp.inducer.joined import JoinedTest, Scale
from cospal_agent.ilp.inducer.relations import Relations, TooManyBindingsError, all_answers, distinct_rows
from cospal_agent.ilp.inducer.scales import thresholds
from cospal_agent.ilp.inducer.variables import Inputs, Known, Variables
from lab_common.errors import InputError

LOOKUP_BITS = 2.0  # for each call with one answer that derives an input
MIN_FILLINGS = 8  # of one mode, however many bindings there are
MAX_ANSWERS = 500_000  # from which the constants of one call are collected
MAX_TRIED_CONSTANTS = 30  # for a predicate with rules, which must be run with each


class Allowance(NamedTuple):
    """How much one table may add."""

    variables: int  # at each depth
    tests: int
    constants: int  # of one call, the commonest
    cells: int  # calls of one mode, times bindings
    steps: int  # of the rules of one mode
    first_steps: int  # the same, for its cheapest call


class Saturation:
    """What the `new` variables add to the known ones. The first `positive` bindings are of positive examples.

    `many` collects the modes that have shown many answers, in any table.
    """

    def __init__(
        self,
        bias: Bias,
        relations: Relations,
        room: Allowance,
        variables: Variables,
        new: list[Known],
        positive: int,
        many: set[Mode],
    ) -> None:
        self._bias, self._relations, self._room, self.variables = bias, relations, room, variables
        self._size, self._positive, self._many = len(new[0].values), positive, many
        self._candidates = Candidates(bias, relations, self._size, positive, room.constants)
        self._old, self._found = len(variables.known), new
        self.choices: list[Inputs] = []  # calls with many answers
        self.scales: list[tuple[Scale, np.ndarray]] = []  # each with the ranks of the bindings
        self.cells, self.truncated = 0, False

    def saturate(self) -> tuple[list[JoinedTest], np.ndarray]:
        """The tests, and their truth with the axes (test, binding)."""
        modes, new = [mode for mode in self._bias.body if mode.name != EQUALS], self._found
        while new:
            since, self._found = len(self.variables.known), []
            self.variables.add(new)
            for mode in modes:
                for places in self._patterns(mode) if "-" in mode.signs and not mode.negated else ():
                    self._apply(mode, places, since)
            new = self.variables.distinct(self._found, self._room.variables)
        for mode in modes:
            if mode.negated or "-" not in mode.signs:
                self._apply(mode, mode.places("+"), self._old)
            elif mode in self._many:
                self._apply(mode, mode.places("+-"), self._old)
        for mode in self._equalities():
            self._compare(mode)
        return self._candidates.cheapest(self._room.tests, self.variables.new_goal)

    def _patterns(self, mode: Mode) -> Iterator[tuple[int, ...]]:
        """The places to fill. Where the inputs leave many answers, one or two outputs may be given."""
        given, outputs = mode.places("+"), mode.places("-")
        yield given
        for size in range(1, min(len(outputs), 3) if mode in self._many else 0):
            for more in combinations(outputs, size):
                yield tuple(sorted(given + more))

    def _apply(self, mode: Mode, places: tuple[int, ...], since: int) -> None:
        limit = min(self._room.tests, max(self._room.cells // self._size, MIN_FILLINGS))
        fillings, relations = self.variables.fillings(mode, places, since, limit), self._relations
        if mode.predicate == self._bias.head.predicate:  # the head's own call would prove nothing
            own = [(place, None) for place in places]
            fillings = [each for each in fillings if [known.variable[1:] for known in each.known] != own]
        if not relations.program.derives(mode.predicate):
            self._look_up(fillings)
            return
        # Rules take time, so the cheapest calls go first, in growing batches, while there is room.
        start, done = relations.tables.steps, 0
        try:
            while batch := fillings[done : 2 * done + 1]:
                is_needed = not done and mode.predicate != self._bias.head.predicate
                relations.step_limit = start + (self._room.first_steps if is_needed else self._room.steps)
                if "#" in mode.signs and "-" not in mode.signs:
                    for inputs in batch:
                        if not self._add_scale(inputs):
                            self._try_constants(inputs)
                else:
                    self._look_up(batch)
                done += len(batch)
        except TooManyBindingsError:
            self.truncated |= not done
        finally:
            relations.step_limit = math.inf

    def _look_up(self, fillings: list[Inputs]) -> None:
        if fillings:
            mode, places = fillings[0][:2]
            values = [np.array([each.known[n].values for each in fillings]) for n in range(len(places))]
            firsts = self._relations.answer(mode.predicate, places, values)
            self._add_answers(fillings, np.broadcast_to(firsts, (len(fillings), self._size)))

    def _add_answers(self, fillings: list[Inputs], firsts: np.ndarray) -> None:
        mode, places = fillings[0][:2]
        self.cells += firsts.size * (1 + len(places))
        goals = [0] * len(fillings)
        if not mode.negated and not set(mode.places("-")) <= set(places):
            goals = [self._bind(inputs, first) for inputs, first in zip(fillings, firsts, strict=True)]
        if "#" not in mode.signs:
            offers = [
                Offer(each.call, each.bits, each.goals | goal, mode.name != EQUALS and not goal)
                for each, goal in zip(fillings, goals, strict=True)
            ]
            self._candidates.add(mode, firsts != 0, offers)
            return
        index = self._relations.index(mode.predicate, places)
        for inputs, first, goal in zip(fillings, firsts, goals, strict=True):
            if not goal and 0 < index.counts.take(first).sum() <= MAX_ANSWERS:
                bindings, facts = all_answers(index, first, MAX_ANSWERS)
                columns = index.columns[list(mode.places("#"))].take(facts, axis=1)
                self._candidates.add_constants(inputs, bindings, columns, is_goal=True)
                self.cells += 10 * len(facts)

    def _bind(self, inputs: Inputs, first: np.ndarray) -> int:
        """Note a choice; or, for a call that never has two answers, its outputs, and return its goal."""
        if inputs.depth > self._bias.depth or not first[: self._positive].any():
            return 0
        index = self._relations.index(inputs.mode.predicate, inputs.places)
        if index.counts.take(first).max() > 1:
            self._many.add(inputs.mode)
            self.choices.append(inputs)
            return 0
        goal = self.variables.new_goal()
        outputs = {place: index.columns[place].take(first) for place in inputs.open_places}
        self._found += inputs.outputs(inputs.call(), outputs, inputs.bits + LOOKUP_BITS, goal)
        return goal

    def _add_scale(self, inputs: Inputs) -> bool:
        found = len(inputs.known) == 1 and thresholds(inputs.mode, inputs.known[0].values, self._relations)
        if found:
            cuts, ranks = found
            bits, goal = LITERAL_BITS + inputs.bits + math.log2(len(cuts)), self.variables.new_goal()
            scale = Scale(
                lambda number: Literal(inputs.call([cuts[number]])), bits, inputs.goals | goal, len(cuts)
            )
            self.scales.append((scale, ranks))
        return bool(found)

    def _try_constants(self, inputs: Inputs) -> None:
        """Rules need not answer alike with a constant and without, so each constant is tried."""
        mode, columns = inputs.mode, self._suggested(inputs)
        keys, samples = distinct_rows(columns)
        chosen = columns[:, samples[np.argsort(-np.bincount(keys), kind="stable")[:MAX_TRIED_CONSTANTS]]]
        values = [*(known.values for known in inputs.known), *chosen[:, :, None]]
        args = [values[number] for number in np.argsort(inputs.places + mode.places("#"))]
        found = self._relations.answer(mode.predicate, mode.places("+#"), args)
        truth = np.broadcast_to(found != 0, (chosen.shape[1], self._size))
        self._candidates.add(mode, truth, self._candidates.offers(inputs, chosen, len(samples), is_goal=True))

    def _suggested(self, inputs: Inputs) -> np.ndarray:
        """The constants that the rules give. Failing that, those of the type, or the inputs' values."""
        mode, relations, places = inputs.mode, self._relations, inputs.mode.places("#")
        values = [known.values[: self._positive] for known in inputs.known]
        try:
            index = relations.index(mode.predicate, inputs.places)
            facts = all_answers(index, index.first(values), MAX_ANSWERS)[1]
            return index.columns[list(places)].take(facts, axis=1)
        except InputError:
            if all(listed := [relations.program.facts((mode.types[place], 1)) for place in places]):
                rows = [sum(row, ()) for row in islice(product(*listed), MAX_TRIED_CONSTANTS)]
                return relations.rows_coded(rows, len(places)).T
            if len(places) > 1 or not values:
                raise
            return np.concatenate([each[each != UNDEFINED] for each in values])[None]

    def _equalities(self) -> list[Mode]:
        """Variables of one type may be equal. A constant of the head or a call is an equality too."""
        mentioned = {kind for mode in self._bias.body for kind in mode.types}
        fixed = {
            kind
            for head in self._bias.heads
            for sign, kind in zip(head.signs, head.types, strict=True)
            if sign == "#" or (sign == "-" and kind not in mentioned)  # nothing else could give that output
        }
        modes = [mode for mode in self._bias.body if mode.name == EQUALS]
        for kind in self.variables.by_type:
            signs = ["+#"] if kind.startswith("#") else ["++", *["+#"] * (kind in fixed)]
            modes += [Mode(EQUALS, each, (kind, kind)) for each in signs]
        return list(dict.fromkeys(modes))

    def _compare(self, mode: Mode) -> None:
        if mode.signs == "++":
            self._apply(mode, (0, 1), self._old)
            return
        for known in self.variables.known[self._old :]:
            if known.variable.type == mode.types[0]:
                is_written_inside = known.variable.type.startswith("#")
                inputs = Inputs(
                    mode, (0,), (known,), known.bits - is_written_inside * LITERAL_BITS / 2, known.goals
                )
                self._candidates.add_constants(
                    inputs, np.arange(self._size), known.values[None], is_goal=False
                )
                self.cells += 20 * self._size

"""Make one table for each set of choices, when the search first asks for it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from cospal_agent.ilp.bias import Bias, Mode
from cospal_agent.ilp.clauses import Literal, head_variables
from cospal_agent.ilp.inducer.joined import JoinedTable, JoinedTest
from cospal_agent.ilp.inducer.relations import Relations, TooManyBindingsError, all_answers
from cospal_agent.ilp.inducer.saturation import Allowance, Saturation
from cospal_agent.ilp.inducer.variables import Inputs, Known, Variables
from cospal_agent.ilp.inducer.work import Work
from cospal_agent.ilp.search import MAX_WORTH
from cospal_agent.ilp.table import Rows

ROOT_ROOM = Allowance(
    variables=40, tests=1500, constants=200, cells=1_000_000, steps=40_000, first_steps=2_000_000
)
CHOICE_ROOM = Allowance(
    variables=12, tests=200, constants=50, cells=300_000, steps=10_000, first_steps=20_000
)
CHOICE_BITS = 3.0  # for a call with many answers, whose outputs other literals may use
MAX_CHOICES = 5  # in one clause
SHARED_BINDINGS = 20_000  # a larger table is made only for the bindings that satisfy one clause
MAX_BINDINGS = 30_000
MAX_FIRST_BINDINGS = 150_000  # for a clause's first choice, without which nothing could be said of the parts
FULL_STAKE = 0.25  # of the positive examples: with that much left to gain, a walk is worth its whole work
TABLE_CELLS, STEP_CELLS = 400_000, 5000  # the work of making any table, and of one step of a rule


class _Made(NamedTuple):
    table: JoinedTable
    variables: Variables
    choices: list[Inputs]  # that it could make next, the cheapest first


class Tables:
    """`heads` has a row of codes for each binding, and `owners` its example. The positives come first."""

    def __init__(
        self,
        bias: Bias,
        relations: Relations,
        owners: np.ndarray,
        heads: np.ndarray,
        positives: int,
        work: Work,
    ) -> None:
        self._bias, self._relations, self._positives = bias, relations, positives
        self.work, self.truncated = work, False
        self._many: set[Mode] = set()
        self._made: dict[frozenset[Literal], JoinedTable | None] = {}
        variables = dict.fromkeys(variable for head in bias.heads for variable in head_variables(head))
        new = [Known(variable, heads[:, variable.place]) for variable in variables]
        self.root = self._saturated(JoinedTable(owners, work.spend), Variables(bias), new, [])

    def _extend(
        self, made: _Made, rows: Rows, spare: Callable[[], float]
    ) -> Iterator[tuple[JoinedTable, Rows]]:
        table = made.table
        if table is self.root:
            self.work.start_walk()
        if sum(test.literal.call.choice > 0 for test in table.base) == MAX_CHOICES:
            return
        for inputs in made.choices:
            stake = spare() / (FULL_STAKE * MAX_WORTH * self._positives)
            if table.base_bits + inputs.bits + CHOICE_BITS >= spare() or not self.work.may_walk(stake):
                return
            for narrowing in dict.fromkeys([frozenset(), rows]):
                if larger := self._chosen(made, inputs, narrowing, is_last_try=narrowing == rows):
                    yield larger, larger.carried(table, rows - narrowing)
                    break

    def _chosen(self, made: _Made, inputs: Inputs, rows: Rows, is_last_try: bool) -> JoinedTable | None:
        """The table with one more choice, for the bindings that satisfy `rows`."""
        table, call = made.table, inputs.call()
        repeats = sum(test.literal.call[:2] == call[:2] for test in table.base)
        literal = Literal(call._replace(choice=repeats + 1))
        base, goals = [*table.base, *map(table.test, sorted(rows))], inputs.goals
        for test in base:
            goals |= test.goals
        if self._bias.length and goals.bit_count() + 2 > self._bias.length:
            return None
        if (key := frozenset([*(test.literal for test in base), literal])) in self._made:
            return self._made[key]
        values = {known.variable: known.values for known in made.variables.known}
        kept = np.flatnonzero(table.holds(rows))
        index = self._relations.index(inputs.mode.predicate, inputs.places)
        firsts = index.first([values[known.variable][kept] for known in inputs.known])
        limit = SHARED_BINDINGS if not is_last_try else MAX_BINDINGS if table.base else MAX_FIRST_BINDINGS
        self.work.spend(10 * len(kept))
        try:
            calls, facts = all_answers(index, np.broadcast_to(firsts, kept.shape), limit)
        except TooManyBindingsError:
            self.truncated |= is_last_try and not table.base
            return None
        origins = kept[calls]
        if not len(origins) or table.owners[origins[0]] >= self._positives:
            return self._made.setdefault(key, None)
        known = [each._replace(values=each.values[origins]) for each in made.variables.known]
        variables = Variables(self._bias, known, goals, made.variables.goals)
        variables.base |= (goal := variables.new_goal())
        outputs = {place: index.columns[place].take(facts) for place in inputs.open_places}
        larger = table.selected(
            origins, [*base, JoinedTest(literal, inputs.bits + CHOICE_BITS, inputs.goals | goal)]
        )
        new = inputs.outputs(literal.call, outputs, 0, goal)
        return self._made.setdefault(key, self._saturated(larger, variables, new, made.choices))

    def _saturated(
        self, table: JoinedTable, variables: Variables, new: list[Known], choices: list[Inputs]
    ) -> JoinedTable:
        steps, positive = self._relations.tables.steps, int(table.owners.searchsorted(self._positives))
        room = CHOICE_ROOM if table.base else ROOT_ROOM
        saturation = Saturation(self._bias, self._relations, room, variables, new, positive, self._many)
        tests, truth = saturation.saturate()
        table.append(tests, truth, saturation.scales)
        choices = sorted(saturation.choices + choices, key=lambda inputs: inputs.bits)
        table.extend = partial(self._extend, _Made(table, variables, choices))
        steps = self._relations.tables.steps - steps
        self.work.spend(TABLE_CELLS + 2 * saturation.cells + truth.size + STEP_CELLS * steps)
        self.truncated |= saturation.truncated and len(table.base) < 2
        return table

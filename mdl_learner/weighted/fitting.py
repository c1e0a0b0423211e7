"""Choosing machines by description length, and weighting their states by counts.

Each machine in turn is fitted to what all the others leave unexplained. It is offered once to all
behaviours together, and then to each by itself, so a behaviour pays only for where it differs.
"""

from collections.abc import Iterator

import numpy as np

from mdl_learner.weighted import evidence
from mdl_learner.weighted.code import CHUNK, Weights, answer_bits, totals
from mdl_learner.weighted.history import Floats, Ints, distinct, sums
from mdl_learner.weighted.questions import Asked, Machine, Question
from mdl_learner.weighted.sample import Sample

MIN_WEIGHT = 0.02  # bits; states that weigh less are merged into one that weighs nothing
ROUNDS = 2
STRIDE = 0.55  # machines overlap, so each round moves a weight only part of the way
FREE_REGISTERS = 2  # naming a machine costs a bit for each register; one with this many starts at evens
# A few strings may agree by chance on which robot does what, and along which axis.
ASYMMETRY = 12  # further bits for each register of a scope
FADE = 0.75  # the part of those that is left after each string of the behaviour
TINY = 1e-7


class QuestionFit:
    """The weights for one question, refined a round at a time."""

    def __init__(self, asked: Asked, sample: Sample) -> None:
        self._question, self._answer, self._sample = asked.question, asked.answer, sample
        self._piece = sample.piece[asked.reading]
        self._weight = sample.weight[asked.reading]
        self._behaviour, self._behaviours = sample.behaviour[self._piece], len(sample.lessons)
        yes, no = (self._weight[answers].sum(dtype=float) + 0.5 for answers in (asked.answer, ~asked.answer))
        self._base = np.float32(np.log2(yes / no))
        panels = range(len(asked.question.panels))
        self._panels = [_Panel(asked, panel, self._behaviour, sample.lessons) for panel in panels]
        self._fits = [fit for panel in self._panels for fit in panel.fits]

    def start(self, trust: Floats) -> None:
        """Forget all weights, and fit the shared machines, so that no behaviour pays for what all do."""
        self._odds = np.full(len(self._answer), self._base)
        for fit in self._fits:
            fit.bits[:] = 0
        self.count(trust)
        self.refine(shared_only=True)

    def count(self, trust: Floats) -> None:
        """From now on, count each piece as much as it is trusted."""
        self._counted = self._weight * (trust / self._sample.cuts)[self._piece]
        yes = np.flatnonzero(self._answer)
        for panel in self._panels:
            panel.count(self._counted, yes)

    def refine(self, shared_only: bool = False) -> None:
        for panel in self._panels * ROUNDS:
            self._odds += panel.refine(self._counted * _chance(self._odds), shared_only)

    def piece_bits(self) -> Floats:
        """What each piece costs as each behaviour, shaped (behaviours, pieces)."""
        tables = [(panel, panel.table()) for panel in self._panels]
        bits = np.zeros((self._behaviours, len(self._sample.length)))
        for first in range(0, len(self._answer), CHUNK):
            rows = slice(first, first + CHUNK)
            odds = np.full((len(self._answer[rows]), self._behaviours), self._base)
            for panel, table in tables:
                odds += table.take(panel.states(rows), axis=0)
            costs = answer_bits(odds.T.copy(), self._answer[rows]) * self._weight[rows]
            bits += totals(costs, self._piece[rows], bits.shape[1])
        return bits

    def data_bits(self) -> Floats:
        """What each behaviour's pieces cost."""
        bits = answer_bits(self._odds.copy(), self._answer) * self._weight
        return sums(self._behaviour, bits, self._behaviours)

    def model_bits(self) -> Floats:
        """What each behaviour's machines cost, with an equal part of the shared ones."""
        bits = np.zeros(self._behaviours)
        for fit in self._fits:
            bits += fit.price.sum() / len(bits) if fit.shared else sums(fit.owner, fit.price, len(bits))
        return bits

    def weights(self, behaviour: int | None) -> Iterator[Weights]:
        """A behaviour's own machines, or for None those that all share."""
        if behaviour is None:
            yield Weights(self._question, (), np.zeros(1, np.int64), np.array([self._base]).round(2))
        for fit in self._fits:
            if fit.shared == (behaviour is None):
                kept = (fit.owner == (behaviour or 0)) & (np.abs(fit.bits) >= MIN_WEIGHT)
                if kept.any():
                    states, bits = fit.states[fit.state[kept]], fit.bits[kept].round(2).astype(np.float32)
                    yield Weights(self._question, fit.machine, states, bits)


class _Panel:
    """Rows that agree in behaviour and in the panel's state are pooled into one cell."""

    def __init__(self, asked: Asked, panel: int, behaviour: Ints, lessons: Ints) -> None:
        question, behaviours = asked.question, len(lessons)
        finest = question.finest(question.machines(panel))
        states, state = distinct(asked.states(finest), question.size(finest))
        cells, self._cell = distinct(state * behaviours + behaviour, len(states) * behaviours)
        self._shape = (len(states), behaviours)
        self._state, owner = np.divmod(cells, behaviours)
        values = question.values(finest, states)
        offers = [((), True), *((scope, False) for scope in question.scopes)]
        self.fits = [
            _MachineFit(question, scope, machine, shared, values, (self._state, owner), lessons)
            for scope, shared in offers
            for machine in question.panels[panel]
        ]

    def count(self, weight: Floats, yes: Ints) -> None:
        self._asked = sums(self._cell, weight) + TINY
        answered = sums(self._cell[yes], weight[yes], len(self._asked))
        for fit in self.fits:
            fit.count(self._asked, answered)

    def refine(self, expected: Floats, shared_only: bool) -> Floats:
        """Refit each machine in turn. Returns the change in each row's odds."""
        chance = (sums(self._cell, expected) / self._asked).clip(TINY, 1 - TINY)
        before = odds = np.log2(chance / (1 - chance))
        for fit in self.fits:
            if fit.shared or not shared_only:
                odds = fit.refine(odds)
        return (odds - before).astype(np.float32).take(self._cell)

    def states(self, rows: slice) -> Ints:
        return self._state.take(self._cell[rows])

    def table(self) -> Floats:
        """What the panel adds to the odds, shaped (states, behaviours)."""
        odds = np.zeros(self._shape, np.float32)
        for fit in self.fits:
            if fit.bits.any():
                table = np.zeros((len(fit.states), 1 if fit.shared else self._shape[1]), np.float32)
                table[fit.state, fit.owner] = fit.bits
                odds += table.take(fit.state_of_panel, axis=0)
        return odds


class _MachineFit:
    """One machine, with a copy for each owner and scope. Each copy is judged by itself.

    An entry is one state of one owner's machine.
    """

    def __init__(
        self,
        question: Question,
        scope: Machine,
        registers: Machine,
        shared: bool,
        values: dict[str, Ints],
        cells: tuple[Ints, Ints],
        lessons: Ints,
    ) -> None:
        self.machine, self.shared = (*scope, *registers), shared
        panel_state, behaviour = cells
        states = np.broadcast_to(question.state(self.machine, values.__getitem__), panel_state[-1] + 1)
        self.states, self.state_of_panel = distinct(states, question.size(self.machine))
        state = self.state_of_panel[panel_state]
        owned = state + len(self.states) * behaviour
        entries, self._entry = distinct(owned, int(owned.max()) + 1)
        if shared:
            self._own_entry = self._entry  # what each cell's entry would be if it were not
            entries, self._entry = np.arange(len(self.states)), state
        self.owner, self.state = np.divmod(entries, len(self.states))
        copy = self.owner * question.size(scope) + self.states[self.state] // question.size(registers)
        new_copy = np.diff(copy, prepend=-1) != 0
        self._copy_starts, self._copy = np.flatnonzero(new_copy), np.cumsum(new_copy) - 1
        doubt = ASYMMETRY * FADE ** lessons[self.owner[new_copy]]
        self._naming = len(self.machine) - FREE_REGISTERS + len(scope) * doubt
        self.bits = np.zeros(len(entries))

    def count(self, asked: Floats, yes: Floats) -> None:
        """What one behaviour alone does is not shared: none may outweigh the others in a shared state."""
        self._cell_asked = asked
        if self.shared:
            own = sums(self._own_entry, asked).take(self._own_entry)
            part = (sums(self._entry, asked).take(self._entry) / own - 1).clip(TINY, 1)
            self._cell_asked, yes = asked * part, yes * part
        self._asked, self._yes = sums(self._entry, self._cell_asked), sums(self._entry, yes)

    def refine(self, odds: Floats) -> Floats:
        """The cells' odds after this machine is refitted."""
        without = odds - self.bits.take(self._entry)
        expected = sums(self._entry, self._cell_asked * _chance(without))
        self._chance = (expected / self._asked).clip(TINY, 1 - TINY)
        counts = self._yes, self._asked, self._chance
        saved = np.add.reduceat(evidence.saving(*counts), self._copy_starts, axis=1)
        shares, self._saved = evidence.mixture(saved, self._naming)
        self._best = (shares.take(self._copy, axis=1) * evidence.weights(*counts)).sum(axis=0)
        self.bits += STRIDE * (self._best - self.bits)
        return without + self.bits.take(self._entry)

    @property
    def price(self) -> Floats:
        """By entry: what the weights would save if they came free, less what they do save."""
        free = self._yes * self._best - self._asked * np.log2(1 + self._chance * (np.exp2(self._best) - 1))
        price = np.zeros(len(free))
        price[self._copy_starts] = (np.add.reduceat(free, self._copy_starts) - self._saved).clip(0)
        return price


def _chance(odds: Floats) -> Floats:
    return 1 / (1 + np.exp2(-odds))

"""Choosing machines by description length, and weighting their states by counts.

A state's weight is the ratio of the answers counted in it to those that all the other machines expect,
with `prior` answers added to both. A machine is judged by the bits that it saves on each fold of the
recordings when its weights come from the other folds, less a price for naming it.
"""

from collections.abc import Iterator

import numpy as np

from mdl_learner.weighted.code import Weights, answer_bits, totals
from mdl_learner.weighted.history import Floats, Ints, distinct
from mdl_learner.weighted.questions import Asked, Machine, Question
from mdl_learner.weighted.sample import FOLDS, Sample

PRIORS = np.array([0.1, 0.5, 2, 8, 40], np.float32)
PRICE = 3.0  # bits, for using a machine at all
MIN_SHARE = 0.1  # a machine less likely than this to pay its price is dropped
MIN_WEIGHT = 0.03  # bits; states that weigh less are merged into one that weighs nothing
STRIDE = 0.6  # machines overlap, so each round moves a weight only part of the way
MODE = "loo"


class QuestionFit:
    """The weights for one question, refined a round at a time."""

    def __init__(self, asked: Asked, sample: Sample, behaviours: int) -> None:
        self._question, self._answer, self._pieces = asked.question, asked.answer, len(sample.length)
        self._piece = sample.piece[asked.reading]
        self._weight = sample.weight[asked.reading]
        self._cuts = sample.cuts
        yes, no = (self._weight[answers].sum(dtype=float) + 0.5 for answers in (asked.answer, ~asked.answer))
        self._base = np.float32(np.log2(yes / no))
        self._odds = np.full(len(asked.answer), self._base)  # of each row, by the weights of the other folds
        fold, behaviour = sample.fold[self._piece], sample.behaviour[self._piece]
        self._panels = [
            _Panel(asked, panel, fold, behaviour, behaviours) for panel in range(len(asked.question.panels))
        ]
        self._behaviours = behaviours
        self.trust(np.ones(self._pieces))

    def trust(self, trust: Floats) -> None:
        """Count each piece this much from now on."""
        self._counted = self._weight * (trust / self._cuts).astype(np.float32)[self._piece]
        for panel in self._panels:
            panel.count(self._counted, self._answer)

    def refine(self) -> None:
        for panel in self._panels:
            self._odds += panel.refine(self._counted * _chance(self._odds))

    def held_out_bits(self) -> Floats:
        """Shaped (behaviours, pieces): what each piece costs with weights that have not seen its fold."""
        odds = np.full((len(self._answer), self._behaviours), self._base)
        for panel in self._panels:
            odds += panel.held_out_odds()
        return totals(answer_bits(odds.T.copy(), self._answer) * self._weight, self._piece, self._pieces)

    def weights(self, behaviour: int | None) -> Iterator[Weights]:
        """A behaviour's own machines, or for None those that all share."""
        if behaviour is None:
            yield Weights(self._question, (), np.zeros(1, np.int64), np.array([self._base]).round(2))
        for panel in self._panels:
            for fit in panel.fits:
                if fit.shared == (behaviour is None):
                    kept = (fit.owner == (behaviour or 0)) & (np.abs(fit.bits) >= MIN_WEIGHT)
                    if kept.any():
                        states = fit.states[fit.state[kept]]
                        yield Weights(self._question, fit.machine, states, fit.bits[kept].round(2))


class _Panel:
    """Rows that agree in fold, behaviour and the panel's state are pooled into one cell."""

    def __init__(self, asked: Asked, panel: int, fold: Ints, behaviour: Ints, behaviours: int) -> None:
        question = asked.question
        finest = question.finest(question.machines(panel))
        states, state = distinct(asked.states(finest), question.size(finest))
        self._shape = (FOLDS, len(states), behaviours)
        self._place = (fold * len(states) + state).astype(np.int32)
        cells, self._cell = distinct(
            self._place * np.int64(behaviours) + behaviour, int(np.prod(self._shape))
        )
        values = question.values(finest, states)
        where = np.unravel_index(cells, self._shape)
        self.fits = [
            _MachineFit(question, (), machine, True, values, where) for machine in question.panels[panel]
        ] + [
            _MachineFit(question, scope, machine, False, values, where)
            for scope in question.scopes
            for machine in question.panels[panel]
        ]

    def count(self, weight: Floats, answer: np.ndarray) -> None:
        self._asked = np.bincount(self._cell, weight).astype(np.float32) + np.float32(1e-6)
        yes = np.bincount(self._cell, weight * answer)
        for fit in self.fits:
            fit.count(self._asked, yes)

    def refine(self, expected: Floats) -> Floats:
        """Refit each machine in turn. Returns the change in each row's odds."""
        chance = (np.bincount(self._cell, expected) / self._asked).clip(1e-7, 1 - 1e-7)
        before = np.log2(chance / (1 - chance)).astype(np.float32)
        odds = before
        for fit in self.fits:
            odds = fit.refine(odds, self._asked)
        return (odds - before).take(self._cell)

    def held_out_odds(self) -> Floats:
        odds = np.zeros(self._shape, np.float32)
        for fit in self.fits:
            if fit.bits.any():
                table = np.zeros((FOLDS, len(fit.states), 1 if fit.shared else self._shape[2]), np.float32)
                table[:, fit.state, fit.owner] = fit.held_out
                odds += table.take(fit.state_in_panel, axis=1)
        return odds.reshape(-1, self._shape[2]).take(self._place, axis=0)


class _MachineFit:
    """One machine, shared or with a copy for each behaviour. Each copy in each scope is judged by itself."""

    def __init__(
        self,
        question: Question,
        scope: Machine,
        registers: Machine,
        shared: bool,
        values: dict[str, Ints],
        cells: tuple[Ints, ...],
    ) -> None:
        self.machine, self.shared = (*scope, *registers), shared
        fold, panel_state, behaviour = cells
        states = np.broadcast_to(question.state(self.machine, values.__getitem__), panel_state.max() + 1)
        self.states, self.state_in_panel = distinct(states, question.size(self.machine))
        count = len(self.states)
        owned = self.state_in_panel[panel_state] + (0 if shared else count * behaviour)
        entries, entry = distinct(owned, int(owned.max()) + 1)
        self.owner, self.state = np.divmod(entries, count)
        copy = self.owner * question.size(scope) + self.states[self.state] // question.size(registers)
        new_copy = np.diff(copy, prepend=-1) != 0
        self._copy_starts, self._copy = np.flatnonzero(new_copy), np.cumsum(new_copy) - 1
        self._slot = fold * len(entries) + entry
        self.held_out = np.zeros((FOLDS, len(entries)), np.float32)  # the weights without each fold
        self.bits = np.zeros(len(entries), np.float32)  # the weights from all folds

    def count(self, asked: Floats, yes: Floats) -> None:
        self._asked, self._yes = self._pool(asked) + np.float32(1e-6), self._pool(yes)

    def refine(self, odds: Floats, asked: Floats) -> Floats:
        """The cells' odds after this machine is refitted to what the others leave unexplained."""
        without = odds - self.held_out.take(self._slot)
        counts = np.stack([self._yes, self._pool(asked * _chance(without)), self._asked])
        everything = counts.sum(axis=1)
        ratios = _ratios(*(everything[:, None] - counts))
        held_out = np.log2(ratios)
        yes, expected, asked = counts
        if MODE == "preq":
            r = _ratios(*(np.cumsum(counts, axis=1) - counts))
            saved = (yes * np.log2(r) - asked * np.log2(1 + expected / asked * (r - 1))).sum(axis=1)
        else:
            saved = (yes * held_out - asked * np.log2(1 + expected / asked * (ratios - 1))).sum(axis=1)
        shares = _shares(np.add.reduceat(saved, self._copy_starts, axis=1)).take(self._copy, axis=1)
        self.held_out += STRIDE * (np.einsum("pe,pfe->fe", shares, held_out) - self.held_out)
        self.bits += STRIDE * ((shares * np.log2(_ratios(*everything))).sum(axis=0) - self.bits)
        return without + self.held_out.take(self._slot)

    def _pool(self, by_cell: Floats) -> Floats:
        return np.bincount(self._slot, by_cell, self.held_out.size).astype(np.float32).reshape(FOLDS, -1)


def _chance(odds: Floats) -> Floats:
    return 1 / (1 + np.exp2(-odds))


def _ratios(yes: Floats, expected: Floats, asked: Floats) -> Floats:
    """For each prior, the factor by which the counts correct the odds."""
    prior = PRIORS.reshape(-1, *[1] * yes.ndim)
    no, expected_no = (asked - yes).clip(0), (asked - expected).clip(0)
    return (prior + yes) * (prior + expected_no) / ((prior + expected) * (prior + no))


def _shares(saved: Floats) -> Floats:
    """Mix each copy's priors, and doing without it, by their description lengths."""
    best = np.maximum(saved.max(axis=0), PRICE)
    shares = np.exp2(saved - best) / len(PRIORS)
    shares /= shares.sum(axis=0) + np.exp2(PRICE - best)
    return shares * (shares.sum(axis=0) >= MIN_SHARE)

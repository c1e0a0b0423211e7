"""Try the move whose outcome is most in doubt, or move a piece so that such a move arises."""

from collections import deque
from statistics import median
from typing import NamedTuple

import numpy as np

from cospal_agent.learner import Learner
from cospal_agent.strategies.doubt import UNTRIED_BITS, UNTRIED_DROP_BITS, assess
from cospal_agent.strategies.sampling import sample
from cospal_agent.trial import Trial
from cospal_agent.view import View
from cospal_agent.world import Move

RUNNERS_UP = 20  # carried over to the next choice
CALM_TO_RESHUFFLE = 4  # attempts in a row that taught nothing
WARM_UP = 45  # attempts in which surprises are taken at face value
SET_UP_SPACING, SET_UP_TRIES = 5, 3
SET_UP_BITS = 2.0  # by which an imagined board must beat the real one
RECENT = 30  # attempts whose certainty counts towards finishing
MIN_CALM, MAX_CALM = 200, 300  # attempts for which the rules must stand
CERTAINTY_TO_FINISH = 13.8  # at the median
NEAR_MISS_CERTAINTY = UNTRIED_BITS + UNTRIED_DROP_BITS  # of an untried kind that misses a rule by one literal


class _Ranking(NamedTuple):
    """Moves, the most doubtful first."""

    moves: np.ndarray
    certainty: np.ndarray
    allowed: np.ndarray


class Curious:
    def __init__(self, learner: Learner, rng: np.random.Generator) -> None:
        self._learner, self._rng = learner, rng
        self._runners_up: list[Move] = []
        self._certainties: deque[float] = deque(maxlen=RECENT)
        self._theory = learner.theory
        self._attempts = self._calm = 0
        self._last: Trial | None = None
        self._repeating = self._setting_up = self._pieces_move = False

    @property
    def finished(self) -> bool:
        """The rules have stood as long as they took to find, and the last boards offered nothing new."""
        learning = self._attempts - self._calm
        return (
            self._calm >= min(max(learning, MIN_CALM), MAX_CALM)
            and median(self._certainties or [0]) >= CERTAINTY_TO_FINISH
            and min(self._certainties) > NEAR_MISS_CERTAINTY
        )

    def wants_reshuffle(self, attempts_on_board: int) -> bool:
        return self._calm >= CALM_TO_RESHUFFLE and not self._setting_up

    def choose(self, view: View) -> Move:
        last, self._setting_up = self._last, False
        if last and last.legal:
            self._pieces_move = last.facts != view.facts
        self._repeating = self._worth_repeating(view)
        if last and self._repeating:
            return last.move
        ranking = self._rank(view, self._runners_up)
        move = _move(ranking.moves[0])
        self._certainties.append(float(ranking.certainty[0]) if self._learner.drafts else 0)
        if self._pieces_move and self._calm and self._calm % SET_UP_SPACING == 0:
            move, ranking = self._set_up(view, ranking) or (move, ranking)
        self._runners_up = [_move(row) for row in ranking.moves[:RUNNERS_UP]]
        return move

    def observe(self, trial: Trial) -> None:
        taught = trial.legal != trial.predicted and self._learner.theory is not self._theory
        self._calm = 0 if taught else self._calm + 1
        self._attempts += 1
        self._last, self._theory = trial, self._learner.theory

    def _worth_repeating(self, view: View) -> bool:
        """A surprise is tried again where the board allows, to learn whether outcomes can be wrong."""
        last = self._last
        if last is None or last.legal == last.predicted or self._repeating or self._learner.noisy:
            return False
        return self._learner.attempts > WARM_UP and (last.facts, last.shape) == (view.facts, view.shape)

    def _rank(self, view: View, extras: list[Move]) -> _Ranking:
        drawn = view.moves(sample(self._learner, view, self._rng))
        moves = np.vstack([drawn, *filter(view.contains, extras)])
        doubt = assess(self._learner, self._learner.describer.describe(view.bind(moves)), self._rng)
        order = np.argsort(doubt.certainty + 0.01 * self._rng.random(len(moves)), kind="stable")
        return _Ranking(moves[order], doubt.certainty[order], doubt.allowed[order])

    def _set_up(self, view: View, now: _Ranking) -> tuple[Move, _Ranking] | None:
        """A legal move after which a far more doubtful one can be tried, and the ranking then."""
        by_source: dict[Move, Move] = {}
        for move in map(_move, now.moves[now.allowed]):
            if move[2] and move[5]:  # what becomes of the board itself, at z = 0, cannot be foreseen
                by_source.setdefault(move[:3], move)
        plans = [
            (move, self._rank(_after(move, view), [])) for move in list(by_source.values())[:SET_UP_TRIES]
        ]
        plans = [plan for plan in plans if plan[1].certainty[0] < now.certainty[0] - SET_UP_BITS]
        self._setting_up = bool(plans)
        return min(plans, key=lambda plan: plan[1].certainty[0], default=None)


def _after(move: Move, view: View) -> View:
    """The board imagined after a move: what was said of either cell is said of the other."""
    swap = {move[:3]: move[3:], move[3:]: move[:3]}
    facts = [(name, (*args[:-3], *swap.get(tuple(args[-3:]), args[-3:]))) for name, args in view.facts]
    return View(tuple(facts), view.shape)


def _move(row: np.ndarray) -> Move:
    return tuple(row.tolist())

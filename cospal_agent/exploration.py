"""A whole run in the grid world, and how good its theories were on boards that it never saw."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from cospal_agent.games.sorter.board import Board
from cospal_agent.games.sorter.rules import Rules
from cospal_agent.grid_world import GridWorld
from cospal_agent.running.session import Session

if TYPE_CHECKING:
    from cospal_agent import Theory

UNSEEN_BOARDS = 20


class Point(NamedTuple):
    attempts: int
    wrong_moves: float  # on one board, on average
    precision: float
    recall: float
    f1: float
    accuracy: float


@dataclass(frozen=True)
class Exploration:
    strategy: str
    seed: int
    attempts: int
    legal: int
    finished: bool  # the strategy has nothing left to test
    board: Board  # at the end
    seconds: float
    theories: Sequence[tuple[int, "Theory"]]  # after how many attempts: the first, each change, the last
    unseen: Sequence[GridWorld]

    @property
    def theory(self) -> "Theory":
        return self.theories[-1][1]

    @cached_property
    def result(self) -> Point:
        return score(self.attempts, self.theory, self.unseen)

    @cached_property
    def curve(self) -> list[Point]:
        return [score(attempts, theory, self.unseen) for attempts, theory in self.theories]


def explore(
    session: Session,
    attempts: int,
    unseen: Sequence[GridWorld],
    seed: int,
    progress: Callable[[float, float], None] = lambda done, total: None,
) -> Exploration:
    """Make `attempts` more attempts, or fewer if the strategy finishes. `seed` is only recorded."""
    began = time.perf_counter()
    theories = [(session.tally.attempts, session.theory)]
    for done in range(attempts):
        session.step()
        if session.theory is not theories[-1][1] or session.finished or done == attempts - 1:
            theories.append((session.tally.attempts, session.theory))
        if session.finished:
            break
        progress(done + 1, attempts)
    tally, seconds = session.tally, time.perf_counter() - began
    board = session.world.board
    return Exploration(
        session.strategy,
        seed,
        tally.attempts,
        tally.legal,
        session.finished,
        board,
        seconds,
        theories,
        unseen,
    )


def unseen_worlds(shape: tuple[int, int, int], rules: Rules) -> list[GridWorld]:
    """Boards to score on. Their seeds are negative, which those of a run never are."""
    return [GridWorld(shape=shape, seed=-1 - number, rules=rules) for number in range(UNSEEN_BOARDS)]


def score(attempts: int, theory: "Theory", worlds: Sequence[GridWorld]) -> Point:
    """The theory against the truth, over every move of each world."""
    right = allowed = legal = moves = 0
    for world in worlds:
        predicted, truth = theory.legal_moves(world), world.legal_moves()
        right += len(predicted & truth)
        allowed += len(predicted)
        legal += len(truth)
        moves += math.prod(world.shape) ** 2
    wrong = allowed + legal - 2 * right
    return Point(
        attempts,
        wrong_moves=wrong / len(worlds),
        precision=right / allowed if allowed else 1.0,
        recall=right / legal if legal else 1.0,
        f1=2 * right / (allowed + legal) if allowed + legal else 1.0,
        accuracy=1 - wrong / moves,
    )

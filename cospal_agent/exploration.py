"""A whole run in a simulated game, and how good its theories were in states that it was not taught in."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from cospal_agent.agent.agent import Agent
from cospal_agent.agent.matching import State
from cospal_agent.agent.theory import Theory
from cospal_agent.games.choice import SORTER
from cospal_agent.games.simulation import Simulation
from cospal_agent.games.sorter.board import Board
from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.games.sorter.rules import SORTERS, Rules
from cospal_agent.games.table import TableGame
from cospal_agent.grid_world import GridWorld
from cospal_agent.running.session import Session

CASES = 20
CASE_CELLS = 4000  # of all boards together: the moves of a board grow with the square of its cells
CHECKPOINT_GROWTH = 1.2  # between the trials at which lost theories are learned again, for a curve


class Case(NamedTuple):
    state: State
    legal: set[tuple]


class Point(NamedTuple):
    attempts: int
    wrong_moves: float  # in one case, on average
    precision: float | None  # None if the theory allows nothing
    recall: float
    f1: float
    accuracy: float


@dataclass(frozen=True)
class Exploration:
    session: Session
    seed: int
    seconds: float
    theories: Sequence[tuple[int, Theory]]  # after how many attempts: the first, each change, the last
    cases: Sequence[Case]  # none if the game does not tell which actions are legal

    @property
    def board(self) -> Board | None:
        game = self.session.game
        return game.table.board if isinstance(game, TableGame) else None

    @property
    def is_sorter(self) -> bool:
        return isinstance(self.session.game, SorterGame)

    @cached_property
    def result(self) -> Point | None:
        return score(*self.theories[-1], self.cases) if self.cases else None

    @cached_property
    def curve(self) -> list[Point]:
        """From the first trial of the log."""
        theories = [*_earlier_theories(self.session), *self.theories] if self.cases else []
        return [score(attempts, theory, self.cases) for attempts, theory in theories]


def explore(
    session: Session,
    attempts: int,
    cases: Sequence[Case],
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
    return Exploration(session, seed, time.perf_counter() - began, theories, cases)


def cases_of(simulation: Simulation) -> list[Case]:
    if simulation.game == SORTER:
        return unseen_boards(simulation.cells, SORTERS[simulation.sorter], simulation.turning)
    return random_walk(replace(simulation, noise=0.0).make(-1))


def unseen_boards(shape: tuple[int, int, int], rules: Rules, turning: bool = False) -> list[Case]:
    """Their seeds are negative, which those of a run never are."""
    cases = []
    for number in range(min(CASES, CASE_CELLS // math.prod(shape))):
        world = GridWorld(shape=shape, seed=-1 - number, rules=rules)
        game = SorterGame(world, turning)
        legal = {("move", *move) for move in world.legal_moves()}
        legal |= {("turn", *turn) for turn in world.legal_turns() if turning}
        cases.append(Case(State(game.objects(), game.facts()), legal))
    return cases


def random_walk(game: Any) -> list[Case]:
    """The states of random play, in a game that has `legal_actions()`; otherwise none."""
    cases: list[Case] = []
    rng = Random(0)
    while hasattr(game, "legal_actions") and len(cases) < CASES:
        game.reshuffle()
        for _ in range(2 * len(cases)):  # from the start itself to far from it
            if legal := sorted(game.legal_actions(), key=repr):
                game.attempt(rng.choice(legal))
        cases.append(Case(State(game.objects(), game.facts()), set(game.legal_actions())))
    return cases


def score(attempts: int, theory: Theory, cases: Sequence[Case]) -> Point:
    """The theory against the truth, over every action of each case."""
    right = allowed = legal = actions = 0
    for state, truth in cases:
        predicted = theory.legal_actions(state)
        right += len(predicted & truth)
        allowed += len(predicted)
        legal += len(truth)
        for types in theory.signature.actions.values():
            actions += math.prod(len(state.objects[type_]) for type_ in types)
    wrong = allowed + legal - 2 * right
    return Point(
        attempts,
        wrong_moves=wrong / len(cases),
        precision=right / allowed if allowed else None,
        recall=right / legal if legal else 1.0,
        f1=2 * right / (allowed + legal) if allowed + legal else 1.0,
        accuracy=1 - wrong / max(actions, 1),
    )


def _earlier_theories(session: Session) -> Iterator[tuple[int, Theory]]:
    """Those in the log. Before the first of them, as in a log of version 1, what the trials teach now."""
    trials, stored = session.history.trials, session.history.theories()
    agent, done = Agent(session.game, modes=session.modes), 0
    while done < (stored[0][0] if stored else len(trials)):
        agent.replay(trials[agent.attempts : done])
        yield done, agent.theory
        done = int(done * CHECKPOINT_GROWTH) + 2
    yield from stored

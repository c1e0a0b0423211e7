"""Reaching a goal with a learned theory: plan, act, look, and plan again when the game is not as expected."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, Protocol

from cospal_agent.agent.goals import FormulaGoal, Goal, Solution, Step, goal_formula
from cospal_agent.agent.matching import Fact, State
from cospal_agent.agent.schemas import Formula
from cospal_agent.agent.theory import Theory
from cospal_agent.agent.trial import Trial
from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.games.sorter.goal import SorterGoal
from cospal_agent.games.sorter.world_game import WorldGame
from cospal_agent.world import BoardReset
from lab_common.errors import InputError

MAX_SURPRISES = 100  # each is followed by a new plan; a theory that needs more should explore instead


class Player(Protocol):
    """An Agent, or a Session around one."""

    game: Any

    @property
    def theory(self) -> Theory: ...

    def attempt(self, action: tuple) -> Trial: ...


class Solver:
    """Iterating makes one move at a time. The learner makes the moves, and so learns from those that fail."""

    def __init__(
        self,
        learner: Player,
        goal: Formula | Iterable[Fact] | None = None,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        """`check` is called while planning and before each move, and may raise to stop both."""
        self._check = check
        self._game, self._learner = learner.game, learner
        self._steps: list[Step] = []
        self._state = self._look()
        self._goal = self._chosen(getattr(self._game, "goal", None) if goal is None else goal)

    def __iter__(self) -> Iterator[Step]:
        surprises = 0
        while surprises < MAX_SURPRISES:
            actions = self._goal.plan(self._learner.theory.schemas, self._state, self._check)
            if not actions:
                return
            for action in actions:
                self._check()
                expected = self._learner.theory.predict(self._state, action)
                yield self._make(action, expected)
                if self._state.facts.keys() != expected:
                    surprises += 1
                    break

    def solution(self) -> Solution:
        return self._goal.solution(self._state, tuple(self._steps))

    def _chosen(self, goal: Formula | Iterable[Fact] | None) -> Goal:
        if goal is not None:
            goal = goal() if callable(goal) else goal  # a game's own may be a method
            return FormulaGoal(
                goal_formula(goal, self._learner.theory.signature.predicates, self._state.objects)
            )
        if not has_goal(self._game):
            raise InputError(
                f"{type(self._game).__name__} has no goal of its own, so solve must be given one"
            )
        if isinstance(self._game, SorterGame):
            return SorterGoal(self._game)
        return SorterGoal(SorterGame(self._game.world, turning=False))

    def _make(self, action: tuple, expected: set[Fact]) -> Step:
        before, legal = self._state, False
        with suppress(BoardReset):
            legal = self._learner.attempt(action).legal
        self._state = self._look()
        facts = self._state.facts.keys()
        done = facts == expected or (legal and facts != before.facts.keys())
        self._steps.append(self._goal.judge(before, action, done))
        return self._steps[-1]

    def _look(self) -> State:
        return self._learner.theory.signature.observe(self._game)


def has_goal(game: Any) -> bool:
    is_sorter = isinstance(game, SorterGame) or (isinstance(game, WorldGame) and hasattr(game.world, "board"))
    return is_sorter or getattr(game, "goal", None) is not None


def solve(game: Any, learner: Player, goal: Formula | Iterable[Fact] | None = None) -> Solution:
    """Act until the `goal` holds: some facts, or by default the game's own. It may be another game than the
    one in which the learner learned.
    """
    own, learner.game = learner.game, game
    try:
        solver = Solver(learner, goal)
        for _ in solver:
            pass
    finally:
        learner.game = own
    return solver.solution()

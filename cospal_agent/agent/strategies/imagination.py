"""States that the theory says can be reached, sought towards facts that have seldom been true."""

from collections import Counter
from collections.abc import Sequence
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from cospal_agent.agent.game import Action
from cospal_agent.agent.matching import Fact, State, TooManyAnswers
from cospal_agent.agent.theory import Theory
from cospal_agent.agent.trial import Trial

BRANCHES = 14  # actions followed from one state
MAX_ROWS = 3000  # of a join; where more actions are legal, only the first state is expanded, from `known`
ROWS_A_STATE = 20  # legal actions that take as long to find as one state takes to make


class Path(NamedTuple):
    steps: tuple[tuple[State, Action], ...]
    end: State
    visits: int  # how often the rarest fact that the last step adds has been made true, in play or in thought


class Imagination:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._visits: Counter[Fact] = Counter()
        self._trust: Counter[tuple] = Counter()  # right less wrong predictions, by the outline of the change

    def note_attempt(self, trial: Trial, theory: Theory) -> None:
        """`theory` has learned from the trial. What it still gets wrong must not be built on."""
        if trial.legal and trial.after is not None:
            self._visits.update(trial.after.facts.keys() - trial.before.facts.keys())
            foreseen = theory.dynamics(trial.before).after(trial.before, trial.action)
            self._trust[_outline(trial.before, trial.action, foreseen)] += (
                1 if foreseen == trial.after else -1
            )

    def paths(self, theory: Theory, start: State, known: Sequence[Action], budget: int) -> list[Path]:
        """About `budget` paths to distinct states. `known` are some actions that are legal at the start."""
        dynamics, imagined = theory.dynamics(start), Counter[Fact]()
        paths, seen = [Path((), start, 0)], {start}
        queue, spent = [(0, 0, 0)], 0
        while queue and spent < budget:
            path = paths[heappop(queue)[2]]
            path.end.max_rows = MAX_ROWS
            try:
                actions = dynamics.legal_actions(path.end)
            except TooManyAnswers:
                actions, spent = [] if path.steps else list(known), budget
            finally:
                del path.end.max_rows
            spent += 1 + len(actions) // ROWS_A_STATE
            for action in _varied(actions, self._rng):
                spent += 1
                state = dynamics.after(path.end, action)
                if state not in seen and self._trust[_outline(path.end, action, state)] >= 0:
                    seen.add(state)
                    added = state.facts.keys() - path.end.facts.keys()
                    visits = min((self._visits[fact] + imagined[fact] for fact in added), default=1)
                    heappush(queue, (min((imagined[fact] for fact in added), default=1), visits, len(paths)))
                    imagined.update(added)
                    paths.append(Path((*path.steps, (path.end, action)), state, visits))
        return paths[1:]


def _outline(before: State, action: Action, after: State) -> tuple:
    """The action's name, and the predicates of the facts that change."""
    return action[0], *sorted(name for name, _ in before.facts.keys() ^ after.facts.keys())


def _varied(actions: Sequence[Action], rng: np.random.Generator) -> list[Action]:
    """A few at random, as evenly as can be from each name."""
    taken: Counter[str] = Counter()
    turns: list[tuple[int, int, Action]] = []
    for number in rng.permutation(len(actions)).tolist():
        taken[actions[number][0]] += 1
        turns.append((taken[actions[number][0]], len(turns), actions[number]))
    return [action for _, _, action in sorted(turns)[:BRANCHES]]

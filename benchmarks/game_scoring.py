"""Judge a theory of a PDDL domain on states of problems that it was not learned in."""

from collections.abc import Iterator
from copy import copy
from pathlib import Path
from random import Random
from typing import NamedTuple

from cospal_agent.agent.matching import State
from cospal_agent.games.pddl import PddlGame

WALKS, WALK_LENGTH = 3, 40  # in each problem
PREDICTIONS = 12  # next states compared in each state, with each action's name among them


class Case(NamedTuple):
    state: State
    legal: set[tuple]
    outcomes: dict[tuple, set]


def cases(domain: Path, problems: list[Path]) -> list[Case]:
    return [case for problem in problems for case in walks(PddlGame(domain, problem))]


def walks(start: PddlGame) -> Iterator[Case]:
    """States on random walks. A name is drawn before its arguments, so that rare actions are taken too."""
    rng, seen = Random(0), set()
    for _ in range(WALKS):
        game = copy(start)
        for _ in range(WALK_LENGTH):
            legal = sorted(game.legal_actions())
            by_name = {name: [action for action in legal if action[0] == name] for name, *_ in legal}
            if (state := State(game.objects(), game.facts())) not in seen:
                seen.add(state)
                some = [
                    a
                    for each in by_name.values()
                    for a in rng.choices(each, k=-(-PREDICTIONS // len(by_name)))
                ]
                yield Case(state, set(legal), {action: game.predict(action) for action in some})
            if legal:
                game.attempt(rng.choice(rng.choice(list(by_name.values()))))


def first_fault(theory, tests: list[Case]) -> str | None:
    """What the theory first gets wrong. It needs `legal_actions(state)` and `predict(state, action)`."""
    for state, legal, outcomes in tests:
        if wrong := theory.legal_actions(state) ^ legal:
            action = min(wrong)
            return f"{'refuses' if action in legal else 'allows'} {action}"
        for action, facts in outcomes.items():
            if missed := theory.predict(state, action) ^ facts:
                return f"{action} mispredicts {min(missed)}"
    return None


class Noisy:
    """A game that reports a share of its outcomes wrongly. What an action does is not affected."""

    def __init__(self, game: PddlGame, share: float, seed: int) -> None:
        self.actions, self.predicates = game.actions, game.predicates
        self.objects, self.facts, self.reshuffle = game.objects, game.facts, game.reshuffle
        self._game, self._share, self._rng = game, share, Random(f"flips {seed}")

    def attempt(self, action: tuple) -> bool:
        return self._game.attempt(action) != (self._rng.random() < self._share)

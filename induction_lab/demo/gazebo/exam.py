"""Learning a sorter, and then trying the frozen theory on attempts that it has not met."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from random import Random

from cospal_agent import Agent, Trial
from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.world import BoardReset

TURNS = 0.25  # the share of turns among the fresh attempts, where the theory has any to offer


def explore(agent: Agent, attempts: int) -> Iterator[Trial]:
    """Until nothing is left to test, or the attempts are used up."""
    for _ in range(attempts):
        if agent.finished:
            return
        with suppress(BoardReset):
            yield agent.step()


def examine(game: SorterGame, agent: Agent, attempts: int, rng: Random) -> Iterator[tuple[Trial, bool]]:
    """Each fresh attempt, and whether the theory foretold its legality and, if legal, every fact after."""
    theory, observe = agent.theory, agent.signature.observe
    tried = {(trial.before, trial.action) for trial in agent.signature.trials}
    for number in range(attempts):
        before = observe(game)
        allowed = theory.legal_actions(before)
        choices = _candidates(game, allowed, number, rng)
        action = rng.choice([each for each in choices if (before, each) not in tried] or choices)
        tried.add((before, action))
        try:
            trial = Trial(action, game.attempt(action), before, after := observe(game), action in allowed)
        except BoardReset:
            yield Trial(action, False, before, None, action in allowed), False
        else:
            is_right = trial.legal == trial.predicted
            yield (
                trial,
                is_right and (not trial.legal or after.facts.keys() == theory.predict(before, action)),
            )


def _candidates(game: SorterGame, allowed: set[tuple], number: int, rng: Random) -> list[tuple]:
    """Every other attempt is allowed. Half of the rest are near misses: a piece, to about a surface."""
    board, wanted = game.table.board, "turn" if game.turning and rng.random() < TURNS else "move"
    if number % 2 == 0 and allowed:
        return sorted(action for action in allowed if action[0] == wanted) or sorted(allowed)
    sources = targets = list(product(*map(range, board.shape)))
    if number % 4 == 1:
        sources = list(board.piece_at)
        targets = [(x, y, z) for x, y, z in targets if 0 <= z - board.height((x, y)) <= 2]
    ends = [(orientation,) for orientation in game.objects()["orientation"]] if wanted == "turn" else targets
    actions = [(wanted, *source, *end) for source in sources for end in ends]
    return [action for action in actions if action not in allowed] or actions

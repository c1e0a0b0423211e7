"""Learning a game and reaching its goal, as a user does it."""

import json
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from cospal_agent import Agent
from cospal_agent.agent.schemas import TRUE
from cospal_agent.games.sorter.board import Board, Hole, Piece
from cospal_agent.games.towers import Hanoi, Stacking
from cospal_agent.grid_world import GridWorld
from cospal_agent.solving import solve
from cospal_agent.world import NeedsOperator
from lab_common.errors import InputError
from test.games.examples import HOUSE, LAMPS, Lamps, pddl_game


def taught(game, attempts):
    agent = Agent(game)
    while agent.attempts < attempts and not agent.finished:
        agent.step()
    return agent


def test_a_goal_is_reached_in_a_game_with_other_things():
    agent, other = taught(own := Lamps(), 40), Lamps(range(5))
    solution = solve(other, agent, goal=[("lit", (3,)), ("lit", (4,))])
    assert (str(solution), set(other.lit)) == ("solved: the goal is reached after 3 moves", {3, 4})
    assert agent.game is own


def test_a_plan_that_fails_is_learned_from():
    agent, game = Agent(Lamps()), Lamps()
    for action in [("light", "Hall"), ("mend",)]:
        agent.attempt(action)
    hasty = agent.theory.allows(game, ("light", "attic"))
    agent.replay(
        [], type(agent.theory)(agent.signature, rules_without_conditions(agent), agent.theory.effects)
    )
    solution = solve(game, agent, goal=[("lit", (lamp,)) for lamp in game.lamps])
    assert hasty and solution.complete
    assert not all(step.done for step in solution.steps)


def rules_without_conditions(agent):
    return [replace(rule, body=TRUE, literals=()) for rule in agent.theory.rules]


def test_an_action_that_keeps_failing_is_given_up():
    class Burnt(Lamps):
        def attempt(self, action):
            return action != ("light", "attic") and super().attempt(action)

    solution = solve(Burnt(), taught(Lamps(), 40), goal=[("lit", ("attic",))])
    assert str(solution).startswith("stuck: the rules learned so far give no way to the goal")


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        (None, "Lamps has no goal of its own"),
        ([("lite", ("Hall",))], "there is no predicate lite"),
        ([("lit", ("cellar",))], "no lamp called 'cellar'"),
        ([("lit", ())], r"lit takes \(lamp\)"),
        ([("lit", "Hall")], "a goal is a list of facts"),
    ],
)
def test_a_mistaken_goal_is_named(goal, message):
    with pytest.raises(InputError, match=message):
        solve(Lamps(), Agent(Lamps()), goal)


@pytest.mark.parametrize(("kind", "moves"), [(Hanoi, 15), (Stacking, 5)])
def test_games_of_towers_are_learned_exported_and_solved(tmp_path, kind, moves):
    theory = (agent := taught(kind(GridWorld(kind.BOARD)), 80)).theory
    game, rng = kind(GridWorld(kind.BOARD), seed=1), Random(0)
    twin = pddl_game(tmp_path, theory.to_pddl(), theory.to_pddl_problem(game, game.goal))
    for _ in range(30):
        assert theory.legal_actions(game) == game.legal_actions() == twin.legal_actions()
        action = rng.choice(sorted(game.legal_actions()))
        expected = theory.predict(game, action)
        assert game.attempt(action) and twin.attempt(action)
        assert expected == set(game.facts()) == set(twin.facts())
    solution = solve(kind(GridWorld(kind.BOARD)), agent)
    assert solution.complete and len(solution.steps) <= moves


def test_the_referee_refuses_without_moving_and_sees_a_stray_disc():
    table = GridWorld(replace(Hanoi.BOARD, shape=(2, 3, 5)))
    game = Hanoi(table)
    assert game.attempt(("move", "disc_1", "peg_2"))
    table.attempt = None
    assert not game.attempt(("move", "disc_2", "disc_1"))
    table.board = table.board.moved((0, 1, 1, 1, 1, 1))
    with pytest.raises(NeedsOperator, match=r"disc_1 at \(1, 1, 1\) is on no peg"):
        game.facts()


@pytest.mark.parametrize(
    ("kind", "board", "message"),
    [
        (Hanoi, replace(Hanoi.BOARD, holes=[Hole("circle", (0, 1))]), "without holes"),
        (Hanoi, Board((1, 3, 2), (), [Piece("circle", (0, y, 1)) for y in range(2)]), "3 along z"),
        (Stacking, replace(Stacking.BOARD, shape=(2, 3, 3)), "4 cells along z"),
    ],
)
def test_a_board_that_does_not_suit_is_refused(kind, board, message):
    with pytest.raises(InputError, match=message):
        kind(GridWorld(board), board)


def test_the_commands_take_pddl(cli, tmp_path):
    pddl_game(tmp_path, LAMPS, HOUSE)
    game = ["--game", "domain.pddl", "--problem", "problem.pddl"]
    outputs = ["--log", "t.jsonl", "--pddl", "learned.pddl", "--report", "r.html", "--json"]
    assert json.loads(cli("explore", *game, "--attempts", 40, *outputs).stdout)["wrong_moves"] == 0
    assert "“light” is legal for a lamp" in (tmp_path / "r.html").read_text()
    solved = cli("solve", "t.jsonl", "--game", "learned.pddl", *game[2:]).stdout
    assert solved.endswith("solved: the goal is reached after 5 moves\n")
    assert "domain.pddl: exists already" in cli("explore", *game, "--pddl", "domain.pddl", status=2).stderr


def test_the_commands_take_a_class(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        Path(__file__).with_name("examples.py").read_text() + "\nclass Broken(Lamps): __init__ = 1"
    )
    solved = cli("solve", "--game", "mine.py:Lamps", "--goal", "(lit hall)", "--json").stdout
    assert json.loads(solved)["steps"] == [{"action": "light", "move": ["Hall"], "done": True}]
    assert "mine.py:Broken: TypeError" in cli("explore", "--game", "mine.py:Broken", status=2).stderr

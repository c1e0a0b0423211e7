"""The planner apart from the learner: it is handed the true schemas."""

import pytest

from cospal_agent.agent import relaxation
from cospal_agent.agent.planning import plan
from cospal_agent.games.pddl import PddlGame
from cospal_agent.games.pddl.reader import PddlTask
from test.games.examples import HOTEL, pddl_game

GOAL = "(and (at ann roof) (busy) (not (lift-at lobby)))"


def played(folder, problem="problem.pddl", goal=None, **options):
    """The plan, once the game has accepted each of its actions; and the game."""
    paths = folder / "domain.pddl", folder / problem
    task, game = PddlTask(*paths), PddlGame(*paths)
    actions = plan(list(task.schemas.values()), game.objects(), game.facts(), goal or game.goal, **options)
    assert all(game.attempt(action) for action in actions or ())
    return actions, game


@pytest.mark.parametrize(
    ("goal", "length"),
    [
        (GOAL, 5),
        ("(forall (?p - person) (at ?p roof))", 4),
        ("(or (at ann roof) (at ann first))", 2),
        ("(exists (?p - staff) (not (at ?p first)))", 3),
        ("(at ann lobby)", 0),
    ],
)
@pytest.mark.parametrize("too_large_to_ground", [False, True])
def test_goals_of_every_form(tmp_path, monkeypatch, goal, length, too_large_to_ground):
    if too_large_to_ground:
        monkeypatch.setattr(relaxation, "MAX_OPERATORS", 3)
    pddl_game(tmp_path, problem=HOTEL.replace(GOAL, goal))
    assert len(played(tmp_path)[0]) == length


@pytest.mark.parametrize("goal", ["(private lobby)", "(and (lift-at roof) (lift-at first))"])
def test_no_plan_for_a_goal_out_of_reach(tmp_path, goal):
    pddl_game(tmp_path, problem=HOTEL.replace(GOAL, goal))
    assert played(tmp_path)[0] is None


def test_a_goal_may_be_a_function_and_actions_may_be_ruled_out(tmp_path):
    def on_roof(state):
        return ("lift-at", ("roof",)) in state.facts

    pddl_game(tmp_path)
    assert [action[0] for action in played(tmp_path, goal=on_roof)[0]] == ["go", "board", "go"]
    assert played(tmp_path, goal=on_roof, allowed=lambda state, action: "bob" not in action)[0] is None
    assert played(tmp_path, goal=on_roof, patience=2)[0] is None


def test_the_planning_competitions_problems(shared_data):
    for folder in (shared_data / "games").iterdir():
        _, game = played(folder, "test1.pddl")
        assert {(atom.predicate, atom.args) for atom in game.goal.parts} <= set(game.facts()), folder.name

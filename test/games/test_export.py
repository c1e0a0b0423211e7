"""Exported schemas are read back, and must play as they did."""

from random import Random
from types import SimpleNamespace

from cospal_agent.agent.export import Export
from cospal_agent.agent.matching import State
from cospal_agent.agent.schemas import And, Atom, Effect, Not, Parameter, Schema
from cospal_agent.games.pddl import PddlGame
from cospal_agent.games.pddl.reader import PddlTask
from test.games.examples import HOTEL, LIFT, pddl_game


def exported(folder, problem="problem.pddl"):
    task = PddlTask(folder / "domain.pddl", folder / problem)
    game = PddlGame(folder / "domain.pddl", folder / problem)
    return Export(game, [State(game.objects(), game.facts())], list(task.schemas.values()))


def assert_same_play(game, twin, steps=30):
    rng = Random(0)
    for _ in range(steps):
        assert twin.legal_actions() == game.legal_actions()
        if legal := game.legal_actions():
            action = rng.choice(sorted(legal))
            assert game.attempt(action) and twin.attempt(action)
        assert set(game.facts()) == set(twin.facts())


def test_all_of_adl_survives(tmp_path):
    game, export = pddl_game(tmp_path), exported(tmp_path)
    twin = pddl_game(
        tmp_path, export.domain(), export.problem(State(game.objects(), game.facts()), game.goal)
    )
    assert twin.goal == game.goal
    assert_same_play(game, twin)


def test_a_domain_suits_the_problems_that_were_written_for_the_original(shared_data, tmp_path):
    for folder in (shared_data / "games").iterdir():
        domain = exported(folder, "learn.pddl").domain()
        assert "(:requirements :strips :typing)" in domain
        twin = pddl_game(tmp_path, domain, (folder / "test1.pddl").read_text())
        assert_same_play(PddlGame(folder / "domain.pddl", folder / "test1.pddl"), twin, 10)


def test_names_numbers_and_overlapping_types_that_pddl_lacks(tmp_path):
    objects = {"Red one": ["A", "a", "and"], "heavy": ["a", "b) (c"], "x": [0, 1], "y": [0, 1, 2]}
    game = SimpleNamespace(actions={}, predicates={"not": ("Red one", "x"), "Lit?": ("y",)})
    state = State(objects, [("not", (name, x)) for name in ("A", "a") for x in (0, 1, 2)])
    thing, x = Parameter("It", "heavy"), Parameter("X", "x")
    rule = And((Atom("not", (thing, x)), Not(Atom("=", (x, 0)))))
    export = Export(game, [state], [Schema("Pick up", (thing, x), rule, (Effect(Atom("Lit?", (2,)), True),))])
    twin = pddl_game(tmp_path, export.domain(), export.problem(state, Atom("Lit?", (2,))))
    assert twin.legal_actions() == {("pick_up", "a_2", "x_1")}
    assert ("lit_", ("y_2",)) in twin.predict(("pick_up", "a_2", "x_1"))


def test_declared_supertypes_are_kept_where_the_things_do_not_show_them(tmp_path):
    pddl_game(
        tmp_path, LIFT.replace("(either Guest Staff)", "Person"), HOTEL.replace("bob - STAFF", "bob - guest")
    )
    assert "staff - person" in exported(tmp_path).domain()


def test_durative_actions_for_plansys2(tmp_path):
    pddl_game(tmp_path)
    domain = " ".join(exported(tmp_path).domain(durative=True).split())
    assert ":duration (= ?duration 1) :condition (and (at start (at ?p ?f))" in domain
    assert ":effect (and (at end (inside ?p))))" in domain

import pytest

from cospal_agent.games.pddl import PddlGame
from lab_common.errors import InputError
from test.games.examples import HOTEL, LIFT, pddl_game


def test_a_task_is_played_by_its_rules(tmp_path):
    game = pddl_game(tmp_path)
    start = game.facts()
    assert game.actions == {"board": ("person", "floor"), "go": ("floor", "floor"), "rest": (), "ring": ()}
    assert game.objects()["person"] == game.objects()["guest_or_staff"] == ("ann", "bob")
    assert game.legal_actions() == {("board", "ann", "lobby"), ("go", "lobby", "first"), ("rest",), ("ring",)}
    assert not game.attempt(("go", "lobby", "roof")) and not game.attempt(("go", "lobby", "ann"))
    assert game.facts() == start

    assert game.attempt(("board", "ann", "lobby")) and game.attempt(("go", "lobby", "first"))
    assert game.legal_actions() == {("board", "bob", "first"), ("go", "first", "lobby"), ("ring",)}
    assert game.attempt(("board", "bob", "first"))
    expected = game.predict(("go", "first", "roof"))
    assert game.attempt(("go", "first", "roof")) and set(game.facts()) == expected
    assert {args for name, args in expected if name == "at"} == {("ann", "roof"), ("bob", "roof")}
    game.reshuffle()
    assert game.facts() == start


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(Busy)))\n", "(Busy))\n", r"domain.pddl: line \d+: .* brackets do not match"),
        ("(NOT (Busy))", "(NOT (Bussy))", r"action rest: \(bussy\): there is no predicate bussy"),
        ("(Private ?to)", "(Private ?to ?to)", r"private is declared as \(private floor\)"),
        ("(Private ?to)", "(Private ?t)", r"action go: \?t is not declared"),
        ("?p - Staff", "?p - Stuff", "the type stuff is not declared"),
        ("(Private ?to)", "(> (fuel) 0)", "a game has no numbers"),
        (":ACTION Ring", ":DURATIVE-ACTION Ring", ":durative-action is not supported"),
        ("(at ann lobby)", "(at lobby ann)", "problem.pddl: .*lobby is not of the type person"),
        ("(DOMAIN Lift)", "(PROBLEM Lift)", "defines a problem, where a domain is needed"),
        ("(NOT (Busy))", "(" * 5000, "nested too deeply"),
    ],
    ids=range(10),
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        pddl_game(tmp_path, LIFT.replace(old, new), HOTEL.replace(old, new))


def test_published_domains_open(shared_data):
    folders = sorted((shared_data / "games").iterdir())
    assert folders
    for folder in folders:
        game = PddlGame(folder / "domain.pddl", folder / "test1.pddl")
        assert game.attempt(min(game.legal_actions())), folder.name

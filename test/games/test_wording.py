"""Sentences apart from the learner: the theories are written out, and the trials are random play."""

from dataclasses import replace
from random import Random

import pytest

from cospal_agent import Theory, Trial
from cospal_agent.agent.game import Signature
from cospal_agent.agent.matching import Query
from cospal_agent.agent.readings import read
from cospal_agent.agent.schemas import And, Exists, Not, Parameter, Schema, substituted
from cospal_agent.agent.wording import sentences
from cospal_agent.agent.words import Words, _guessed
from cospal_agent.games.pddl.reader import PddlTask
from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.grid_world import GridWorld
from lab_common.errors import InputError
from test.games.examples import Lamps, pddl_game
from test.sorter.truth import (
    ALIGNED,
    CLAUSES,
    INTO,
    MATCH,
    ONTO,
    TURN,
    X1,
    X2,
    Y2,
    Z2,
    Believer,
    each_with,
    fact,
)

HOLE = Parameter("H", "entity")


def played(clauses=CLAUSES, turns=True):
    rng, learner = Random(0), Believer(SorterGame(GridWorld()), clauses, turns)
    for _ in range(12):
        learner.game.reshuffle()
        legal = sorted(learner.theory.legal_actions(learner.game))
        insertions = [action for action in legal if action[6:] == (0,)]
        for action in [*insertions[:1], *rng.sample(legal, min(2, len(legal)))]:
            learner.attempt(action)
    return learner.theory


def test_the_sorters_rules():
    assert played().sentences() == [
        "An uncovered piece goes into an uncovered hole of its shape, if both are turned the same way.",
        "It goes onto another uncovered thing, unless that thing is a hole of its shape and both are turned "
        "the same way.",
        "It can be turned to a new orientation, unless it is in or on a hole.",
    ]


def test_rules_that_divide_a_case_oddly_are_said_as_one():
    fitting = Exists((HOLE,), And((fact("hole_at", HOLE, X2, Y2), fact("orientation", HOLE, TURN))))
    odd = [(*ONTO, Not(MATCH)), (*ONTO, Not(fitting))]
    assert played(odd, turns=False).sentences() == [
        "An uncovered piece goes onto another uncovered thing, unless that thing is a hole of its shape and "
        "both are turned the same way."
    ]


@pytest.mark.parametrize(
    ("clause", "sentence"),
    [
        ((*INTO, MATCH), "An uncovered piece goes into an uncovered hole of its shape."),
        ((*INTO, MATCH, Not(ALIGNED)), "of its shape, unless both are turned the same way."),
        ((*INTO, MATCH, fact("=", X1, X2)), "of its shape, if both are in the same row."),
        ((*CLAUSES[0], fact("=", Z2, 2)), ", if the new z is 2."),
    ],
    ids=["any orientation", "another orientation", "same row", "no name for it"],
)
def test_another_theory_reads_otherwise(clause, sentence):
    (said,) = played([clause], turns=False).sentences()
    assert said.endswith(sentence)


@pytest.mark.parametrize("clauses", [CLAUSES, each_with(fact("=", X1, X2)), each_with(Not(fact("=", Z2, 2)))])
def test_a_reading_allows_what_its_rule_does_on_unseen_boards(clauses):
    theory = played(clauses)
    words = Words(theory.signature)
    for rule in theory.rules:
        ((head, conditions, _),) = read(theory.signature, words, rule.action, [rule.body])
        meant = And((head.meaning, *map(words.meaning, conditions)))
        for seed in range(1, 6):
            state = theory.signature.observe(SorterGame(GridWorld(seed=seed)))
            allowed = Theory(theory.signature, [rule]).legal_actions(state)
            assert {
                (rule.action, *args) for args in Query(meant, (), head.arguments, state)(state)
            } == allowed


def test_a_game_with_no_words_is_told_with_its_effects(tmp_path):
    game = pddl_game(tmp_path)
    signature = Signature(game)
    signature.trials.append(Trial(("ring",), True, signature.observe(game)))
    schemas = []
    for schema in PddlTask(tmp_path / "domain.pddl", tmp_path / "problem.pddl").schemas.values():
        schemas.append(renamed(schema, signature.parameters(schema.name)))
    assert sentences(signature, schemas)[1:3] == [
        "“go” is legal for a floor and another floor, if the lift is at the first floor and either the "
        "second floor is not private or a staff is inside. Then the lift is at the second floor and the "
        "lift is no longer at the first floor. If any person is inside beforehand, then the person is at "
        "the second floor and the person is no longer at the first floor.",
        "“rest” is legal, if the lift is at lobby, or if no person is inside. Then “busy” does not hold.",
    ]


def renamed(schema, parameters):
    names = dict(zip(schema.parameters, parameters, strict=True))
    effects = [
        replace(e, atom=substituted(e.atom, names), condition=substituted(e.condition, names))
        for e in schema.effects
    ]
    return Schema(schema.name, parameters, substituted(schema.precondition, names), tuple(effects))


def test_a_games_own_words():
    game = Lamps()
    game.words = {"lamp": "bulb", "light": "{0} can be lit", "blown": "the fuse is blown"}
    rule = And((Not(fact("lit", Parameter("A", "lamp"))), Not(fact("blown"))))
    assert sentences(Signature(game), [Schema("light", (), rule)]) == [
        "A bulb can be lit, if the bulb is not lit and the fuse is not blown."
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ({"lite": "{0} shines"}, "no action, predicate or type 'lite'"),
        ({"lit": "{1} shines"}, r"no argument \{1\}"),
    ],
)
def test_mistaken_words_are_named(words, message):
    game = Lamps()
    game.words = words
    with pytest.raises(InputError, match=message):
        Words(Signature(game))


@pytest.mark.parametrize("name", ["at", "has"])
def test_a_word_that_needs_an_object_is_quoted_when_it_has_none(name):
    assert _guessed(name, ["room"], ["the room"])[0] == f"“{name}” holds for the room"

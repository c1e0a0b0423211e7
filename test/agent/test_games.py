"""Learning games that the agent is told nothing about."""

import os
import subprocess
import sys
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.game_scoring import Noisy, cases, first_fault
from benchmarks.games import OWN_DOMAINS
from cospal_agent import Agent
from cospal_agent.agent.game import Signature
from cospal_agent.agent.learning.describing import StateBatch
from cospal_agent.agent.learning.language import Language
from cospal_agent.agent.learning.literals import Writer
from cospal_agent.agent.learning.vocabulary import Vocabulary
from cospal_agent.agent.matching import Query
from cospal_agent.games.pddl import PddlGame
from lab_common.errors import InputError


def game_in(folder, problem="learn"):
    return PddlGame(folder / "domain.pddl", folder / f"{problem}.pddl")


def learn_until_right(agent, folder, attempts):
    tests, theory = cases(folder / "domain.pddl", [folder / "test1.pddl"]), None
    while agent.attempts < attempts:
        agent.step()
        if agent.theory is not theory and not first_fault(theory := agent.theory, tests):
            return None
    return first_fault(agent.theory, tests)


@pytest.mark.parametrize("domain", ["blocksworld", "hanoi", "parking"])
def test_a_planning_domain_is_learned(shared_data, domain):
    folder = shared_data / "games" / domain
    agent = Agent(game_in(folder))
    assert learn_until_right(agent, folder, 100) is None
    assert not agent.noisy


@pytest.mark.parametrize("domain", ["workshop", "lift"])
def test_negation_alternatives_and_conditional_effects_are_learned_through_noise(domain):
    folder = OWN_DOMAINS / domain
    agent = Agent(Noisy(game_in(folder), 0.05, 0))
    assert learn_until_right(agent, folder, 300) is None
    for _ in range(40):
        agent.step()
    assert agent.noisy


@pytest.mark.parametrize("domain", ["vault", "lift"])
def test_each_literal_means_the_same_to_the_learner_and_to_the_theory(domain):
    """The learner looks literals up in arrays, and the theory runs them as formulas."""
    game, rng = game_in(OWN_DOMAINS / domain), Random(0)
    signature = Signature(game)
    vocabulary = Vocabulary(signature)
    states = [
        case.state
        for case in cases(OWN_DOMAINS / domain / "domain.pddl", [OWN_DOMAINS / domain / "learn.pddl"])
    ]
    for state in states:
        vocabulary.observe(state)
    head, batch = signature.parameters("go"), StateBatch(states)
    language = Language(vocabulary, signature.actions["go"], (), 400)
    moves = [tuple(rng.choice(list(state.objects[p.type])) for p in head) for state in states]
    truth = language.describer.literals(batch, batch.bind(moves, range(len(states))))
    for rows in ([rng.randrange(len(truth)) for _ in range(size)] for size in [1, 2] * 100):
        query = Query(Writer(signature, head).body([*map(language.literal, rows)]), head, (), states[0])
        answers = [bool(query(state, move)) for state, move in zip(states, moves, strict=True)]
        assert np.array_equal(answers, truth[rows].all(axis=0))


class Chain:
    """An action with 40^6 instances, of which one is legal at a time."""

    def __init__(self):
        self.actions = {"hop": ("node",) * 6}
        self.predicates = {"here": ("node",), "next": ("node", "node")}
        self.reshuffle()

    def objects(self):
        return {"node": {f"n{n}" for n in range(40)}}

    def facts(self):
        return {("here", (f"n{self.at}",)), *(("next", (f"n{n}", f"n{(n + 1) % 40}")) for n in range(40))}

    def attempt(self, action):
        legal = action == self.legal()
        self.at = (self.at + 5 * legal) % 40
        return legal

    def legal(self):
        return ("hop", *(f"n{(self.at + n) % 40}" for n in range(6)))

    def reshuffle(self):
        self.at = 0


def test_a_success_among_billions_of_actions_is_generalised():
    agent = Agent(game := Chain())
    agent.attempt(game.legal())
    for _ in range(40):
        agent.step()
    game.at = 17
    assert agent.theory.legal_actions(game) == {game.legal()}
    assert ("here", ("n22",)) in agent.theory.predict(game, game.legal())


def test_a_run_does_not_depend_on_the_order_of_sets():
    program = (
        "from test.agent.test_games import *; a = Agent(g := Chain()); a.attempt(g.legal())\n"
        "print([a.step().action for _ in range(6)])"
    )
    runs = {
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(runs) == 1


def lamps(**changes):
    """A lamp can be lit if its wattage is under 50."""
    watts = {"hall": 40, "porch": 100, "attic": 15, "yard": 60, "desk": 25}
    declared = {
        "actions": {"light": ("lamp",)},
        "predicates": {"watts": ("lamp", "power")},
        "objects": lambda: {"lamp": list(watts), "power": list(watts.values())},
        "facts": lambda: [("watts", pair) for pair in watts.items()],
        "attempt": lambda action: watts[action[1]] < 50,
        "reshuffle": lambda: None,
    }
    return SimpleNamespace(**declared | changes)


def test_a_background_rule_of_the_modes_is_used(tmp_path):
    (tmp_path / "modes.pl").write_text(":- modeb(1, dim(+lamp)).\ndim(L) :- watts(L, W), W < 50.\n")
    agent = Agent(lamps(), modes=tmp_path / "modes.pl")
    for _ in range(10):
        agent.step()
    assert [rule.prolog for rule in agent.theory.rules] == ["light(A) :-\n    dim(A)."]
    assert agent.theory.predict(lamps(), ("light", "hall")) == set(lamps().facts())
    assert "(dim " in agent.theory.to_pddl()


def test_a_small_game_is_soon_tried_through():
    agent = Agent(lamps())
    while not agent.finished and agent.attempts < 150:
        agent.step()
    assert agent.finished
    assert agent.theory.legal_moves(lamps()) == {("hall",), ("attic",), ("desk",)}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"actions": {"light": "lamp"}}, "light needs a tuple of types"),
        ({"actions": {}}, "actions is empty"),
        ({"predicates": ["watts"]}, "predicates must map each name"),
        ({"attempt": lambda action: None}, "must return True or False"),
        ({"reshuffle": None}, "no method reshuffle"),
        ({"actions": {"light": ("lmap",)}}, "lacks the type 'lmap'; did you mean lamp"),
        ({"facts": lambda: [("wats", ("hall", 40))]}, "undeclared predicate 'wats'; did you mean watts"),
        ({"facts": lambda: [("watts", ("hall",))]}, "should have 2 arguments"),
        ({"facts": lambda: [("watts", "hall")]}, "arguments of a fact are a tuple"),
        ({"facts": lambda: [("watts", "hall", 40)]}, "each fact a pair"),
        ({"facts": lambda: [("watts", ("cellar", 40))]}, "'cellar', which is no lamp"),
        ({"objects": lambda: {"lamp": [], "power": []}, "facts": list}, "no action can be tried"),
        ({"groups": {"light": [(0, 1)]}}, "light has 1 arguments"),
    ],
)
def test_a_wrong_declaration_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        Agent(lamps(**changes)).step()

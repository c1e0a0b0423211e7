"""The sorter as a World, as the manual of 0.1 shows it."""

import json
from functools import cache
from itertools import pairwise
from types import SimpleNamespace

import networkx as nx
import pytest

from benchmarks.plain_sorter import PlainSorter
from cospal_agent import Agent
from cospal_agent.agent.storing import theory_from_dict, theory_to_dict
from cospal_agent.agent.trial import STRATEGIES
from cospal_agent.exploration import score, unseen_boards
from cospal_agent.games.sorter.board import Board, Hole, Piece
from cospal_agent.games.sorter.rules import paper_rules
from cospal_agent.games.sorter.world_game import MODES
from cospal_agent.grid_world import GridWorld
from cospal_agent.ilp.syntax import quote
from cospal_agent.world import HardwareFault
from lab_common.errors import InputError
from test.ilp.prolog import ask, needs_prolog


class Sealed:
    """Offers the World protocol and no more, and notes the calls."""

    def __init__(self, world):
        self.shape, self.facts, self.calls = world.shape, lambda: iter(world.facts()), []
        self.attempt = lambda move: self.calls.append("attempt") or world.attempt(move)
        self.reshuffle = lambda: self.calls.append("reshuffle") or world.reshuffle()


@cache
def learned():
    agent, trials = Agent(Sealed(GridWorld())), []
    while not agent.finished and agent.attempts < 1000:
        trials.append(agent.step())
    return agent, trials


def wrong_moves(theory):
    return score(0, theory, unseen_boards((3, 8, 5), paper_rules)).wrong_moves


def test_curious_learns_the_exact_rules_and_stops():
    agent, _ = learned()
    assert agent.finished and not agent.noisy
    assert wrong_moves(agent.theory) == 0
    world = GridWorld(shape=(6, 4, 3), seed=5)
    assert agent.theory.legal_moves(world) == world.legal_moves()


def test_what_a_move_does_is_learned_insertion_included():
    world = GridWorld(seed=3)
    moves = [move for move in world.legal_moves() if move[2] > 0]  # a hole that reappears cannot be foreseen
    assert any(move[5] == 0 for move in moves)
    for move in moves:
        assert learned()[0].theory.predict(world, move) == set(world.board.moved(move).facts())


def test_a_sorter_with_no_modes_and_meaningless_names_is_learned():
    agent, world = Agent(PlainSorter(GridWorld(), 0)), GridWorld(seed=-1)
    for _ in range(90):
        agent.step()
    other = PlainSorter(world, 0)
    assert len(agent.theory.legal_actions(other) ^ other.legal_actions()) < len(other.legal_actions()) / 4


def test_replay_finds_the_rules_again_without_acting():
    agent = Agent(world := Sealed(GridWorld()))
    agent.replay(iter(learned()[1]))
    assert (agent.attempts, world.calls, agent.noisy) == (learned()[0].attempts, [], False)
    assert wrong_moves(agent.theory) == 0


def test_a_stored_theory_is_resumed_as_it_was():
    agent, (old, trials) = Agent(GridWorld(seed=9), seed=9), learned()
    agent.replay(
        trials, theory_from_dict(json.loads(json.dumps(theory_to_dict(old.theory))), agent.signature)
    )
    assert (agent.theory.rules, agent.theory.effects) == (old.theory.rules, old.theory.effects)
    assert all(trial.legal == trial.predicted for trial in (agent.step() for _ in range(20)))
    assert wrong_moves(agent.theory) == 0


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_step_is_one_attempt_and_reshuffles_are_ten_apart(strategy):
    world = Sealed(GridWorld(seed=1))
    agent = Agent(world=world, strategy=strategy)
    trials = [agent.step() for _ in range(65)]
    assert world.calls.count("attempt") == agent.attempts == 65
    assert all(type(value) is int for trial in trials for value in trial.move)
    reshuffles = [-1, *(number for number, call in enumerate(world.calls) if call == "reshuffle")]
    assert len(reshuffles) > 1
    assert all(later - earlier > 10 for earlier, later in pairwise(reshuffles))


def test_the_same_seed_gives_the_same_run():
    agent = Agent(GridWorld())
    assert [agent.step() for _ in range(40)] == learned()[1][:40]


def test_the_move_is_remapped_to_two_things():
    rule = learned()[0].theory.rules[0]
    graph, (grasped, support) = rule.graph(), rule.percepts()
    assert {node for node, percept in graph.nodes(data="percept") if percept} == {grasped, support}
    assert f"position({grasped}, X1, Y1, Z1)" in rule.prolog
    labels = [graph.nodes[node]["label"] for node in nx.shortest_path(graph, "Z2", support)]
    assert labels[1::2] == ["inc_z", "position"]


def test_bootstrap_draws_ten_moves_in_sixty_from_the_remapped_space():
    agent = Agent(GridWorld(fixed=True), "bootstrap")
    agent.replay(learned()[1], learned()[0].theory)
    trials = [agent.step() for _ in range(70)]
    grasps = [any(name == "position" and args[1:] == t.move[:3] for name, args in t.facts) for t in trials]
    assert all(grasps[:10] + grasps[60:])
    assert sum(grasps[10:60]) < 30


def test_a_fault_teaches_nothing_and_the_agent_carries_on():
    world = Sealed(GridWorld())
    agent, working = Agent(world), world.attempt

    def fail(_move):
        raise HardwareFault("unplugged")

    world.attempt = fail
    with pytest.raises(HardwareFault):
        agent.step()
    assert agent.attempts == 0
    world.attempt = working
    agent.step()
    assert agent.attempts == 1


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_board_without_pieces_has_no_legal_move(strategy):
    agent = Agent(GridWorld(Board((2, 1, 2))), strategy)
    assert not any(agent.step().legal for _ in range(15))
    assert agent.theory.to_prolog().endswith("move(_, _, _, _, _, _) :- fail.\n")


def test_why_not_names_what_fails():
    pieces = Piece("square", (0, 0, 1)), Piece("square", (0, 0, 2))
    board, theory = Board(holes=(Hole("square", (2, 2)),), pieces=pieces), learned()[0].theory
    assert "(0, 0, 2)" in theory.why_not(board, (0, 0, 1, 1, 1, 1))
    assert theory.why_not(board, (0, 0, 2, 1, 1, 3)) in ("nothing is at (1, 1, 2)", "(1, 1, 2) is free")
    assert theory.why_not(board, (0, 0, 2, 1, 1, -1)) == "there is no z -1"
    assert theory.allows(board, (0, 0, 2, 2, 2, 0))


@needs_prolog
@pytest.mark.parametrize("attempts", [30, 120])
def test_prolog_gives_the_same_moves(attempts, tmp_path):
    agent, world = Agent(GridWorld()), GridWorld(seed=3)
    agent.replay(learned()[1][:attempts])
    facts = "".join(f"{name}({', '.join(map(quote, args))}).\n" for name, args in world.facts())
    cells = "between(0,2,A), between(0,7,B), between(0,4,C), between(0,2,D), between(0,7,E), between(0,4,F)"
    goal = f"forall(({cells}, once(move(A,B,C,D,E,F))), format('~d~d~d~d~d~d~n', [A,B,C,D,E,F]))"
    answers = ask(tmp_path, facts + agent.theory.to_prolog(), goal)
    assert {tuple(map(int, line)) for line in answers.split()} == agent.theory.legal_moves(world)


def test_a_predicate_added_to_the_modes_is_used(tmp_path):
    """Only pieces that are light can be moved, and which are changes with each board."""
    modes = tmp_path / "modes.pl"
    modes.write_text(MODES.read_text() + ":- modeb(1, weight(+entity, #weight)).\n")
    grid = GridWorld(fixed=True)

    def facts():
        places = [args for name, args in grid.facts() if name == "position"]
        return [*grid.facts(), *(("weight", (e, "light" if light(e) else "heavy")) for e, *_ in places)]

    def light(entity):
        return (int(entity[1:]) + len(grid.board.pieces)) % 3 > 0

    def attempt(move):
        grasped = [args[0] for name, args in grid.facts() if name == "position" and args[1:] == move[:3]]
        return grid.attempt(move) and light(grasped[0])

    agent = Agent(
        SimpleNamespace(shape=grid.shape, facts=facts, attempt=attempt, reshuffle=grid.reshuffle), modes=modes
    )
    for _ in range(110):
        agent.step()
    assert "weight(A, " in agent.theory.rules[0].prolog


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (":- modeh(1, move(+x)).", "six arguments"),
        (":- modeb(1, is_hoel(+entity)).", "no facts of is_hoel; did you mean is_hole"),
        (":- modeb(1, is_hole(+entty)).", "no type 'entty'; did you mean entity"),
        (":- surcharge(inc_w/2, 3).", "no inc_w/2"),
    ],
)
def test_a_wrong_mode_is_refused(tmp_path, text, message):
    (tmp_path / "modes.pl").write_text(text)
    with pytest.raises(InputError, match=message):
        Agent(GridWorld(), modes=tmp_path / "modes.pl")


def test_bad_arguments_are_refused():
    with pytest.raises(InputError, match="no strategy 'eager'"):
        Agent(GridWorld(), "eager")
    with pytest.raises(InputError, match="there is no x 3"):
        Agent(GridWorld()).attempt((0, 0, 0, 3, 0, 0))
    with pytest.raises(InputError, match="1 to 2000 cells"):
        Agent(SimpleNamespace(shape=(100, 100, 5), facts=list)).step()

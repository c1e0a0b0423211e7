from functools import cache
from itertools import pairwise
from types import SimpleNamespace

import pytest

from benchmarks.exploration_worlds import VARIANTS
from cospal_agent import Agent
from cospal_agent.exploration import score, unseen_worlds
from cospal_agent.games.sorter.board import Board, Hole, Piece
from cospal_agent.games.sorter.world_game import MODES
from cospal_agent.grid_world import GridWorld, paper_rules
from cospal_agent.ilp.syntax import quote
from cospal_agent.trial import STRATEGIES
from cospal_agent.world import HardwareFault
from lab_common.errors import InputError
from test.ilp.prolog import ask, needs_prolog


class Sealed:
    """Offers the World protocol and no more, and notes the calls."""

    def __init__(self, world):
        self.shape, self.facts, self.calls = world.shape, lambda: iter(world.facts()), []
        self.attempt = lambda move: self.calls.append("attempt") or world.attempt(move)
        self.reshuffle = lambda: self.calls.append("reshuffle") or world.reshuffle()


def explore(world, attempts=1000):
    agent, trials = Agent(Sealed(world)), []
    while not agent.finished and agent.attempts < attempts:
        trials.append(agent.step())
    return agent, trials


@cache
def learned():
    return explore(GridWorld())


def result(theory, rules=paper_rules):
    return score(0, theory, unseen_worlds((3, 8, 5), rules))


def test_curious_learns_the_exact_rules_and_stops():
    agent, _ = learned()
    assert agent.finished is True
    assert result(agent.theory).wrong_moves == 0


def test_the_theory_holds_on_a_board_of_another_size():
    world = GridWorld(shape=(6, 4, 3), seed=5)
    assert learned()[0].theory.legal_moves(world) == world.legal_moves()


def test_other_rules_are_learned_with_the_same_modes():
    agent, _ = explore(GridWorld(rules=VARIANTS["any-orientation"]), 200)
    assert result(agent.theory, VARIANTS["any-orientation"]).wrong_moves == 0


def test_a_class_of_legal_moves_that_hides_among_failures_is_found():
    # Putting a piece on itself fails, and is a case of "on a piece turned the same way" too.
    rules = VARIANTS["stack-like-on-like"]
    agent, _ = explore(GridWorld(rules=rules), 300)
    assert result(agent.theory, rules).wrong_moves == 0


def test_wrong_outcomes_are_tolerated():
    agent, _ = explore(GridWorld(noise=0.03), 400)
    assert result(agent.theory).f1 >= 0.99


def test_replay_restores_the_rules_without_the_world():
    agent = Agent(None)
    agent.replay(iter(learned()[1]))
    assert agent.attempts == learned()[0].attempts
    assert result(agent.theory).wrong_moves == 0


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_step_is_one_attempt_and_reshuffles_are_ten_apart(strategy):
    world = Sealed(GridWorld(seed=1))
    agent = Agent(world, strategy)
    trials = [agent.step() for _ in range(70)]
    assert world.calls.count("attempt") == agent.attempts == 70
    assert all(type(value) is int for trial in trials for value in trial.move)
    reshuffles = [-1, *(number for number, call in enumerate(world.calls) if call == "reshuffle")]
    assert len(reshuffles) > 1
    assert all(later - earlier > 10 for earlier, later in pairwise(reshuffles))


def test_the_same_seed_gives_the_same_run():
    agent = Agent(GridWorld())
    assert [agent.step() for _ in range(50)] == learned()[1][:50]


def test_bootstrap_draws_ten_moves_in_sixty_from_the_remapped_space():
    agent = Agent(GridWorld(fixed=True), "bootstrap")
    agent.replay(learned()[1])
    trials = [agent.step() for _ in range(120)]
    grasps = [any(name == "position" and args[1:] == t.move[:3] for name, args in t.facts) for t in trials]
    assert all(grasps[:10] + grasps[60:70])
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


@pytest.mark.parametrize("board", [Board((2, 1, 2))])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_board_without_pieces_has_no_legal_move(board, strategy):
    agent = Agent(GridWorld(board), strategy)
    assert not any(agent.step().legal for _ in range(15))
    assert agent.theory.to_prolog().endswith("move(_, _, _, _, _, _) :- fail.\n")


def test_why_not_names_what_fails():
    pieces = Piece("square", (0, 0, 1)), Piece("square", (0, 0, 2))
    board, theory = Board(holes=(Hole("square", (2, 2)),), pieces=pieces), learned()[0].theory
    assert theory.why_not(board, (0, 0, 1, 1, 1, 1)) == "(0, 0, 2) is not free"
    assert theory.why_not(board, (0, 0, 2, 1, 1, 3)) in ("nothing is at (1, 1, 2)", "(1, 1, 2) is free")
    assert theory.why_not(board, (0, 0, 2, 1, 1, -1)) == "the move leaves the board"
    assert theory.allows(board, (0, 0, 2, 2, 2, 0))


@needs_prolog
@pytest.mark.parametrize("attempts", [30, 60, 100])
def test_prolog_gives_the_same_moves(attempts, tmp_path):
    agent, world = Agent(None), GridWorld(seed=3)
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

    world = SimpleNamespace(shape=grid.shape, facts=facts, attempt=attempt, reshuffle=grid.reshuffle)
    agent = Agent(world, modes=modes)
    for _ in range(130):
        agent.step()
    assert "weight(A, " in agent.theory.rules[0].prolog


def test_bad_arguments_are_refused(tmp_path):
    (tmp_path / "modes.pl").write_text(":- modeh(1, move(+x)). :- modeb(1, p(+x)).")
    with pytest.raises(InputError, match="no strategy 'eager'"):
        Agent(GridWorld(), "eager")
    with pytest.raises(InputError, match="six arguments"):
        Agent(GridWorld(), modes=tmp_path / "modes.pl")
    with pytest.raises(InputError, match="not a move on a board"):
        Agent(GridWorld()).attempt((0, 0, 0, 3, 0, 0))
    with pytest.raises(InputError, match="1 to 2000 cells"):
        Agent(SimpleNamespace(shape=(100, 100, 5), facts=list)).step()

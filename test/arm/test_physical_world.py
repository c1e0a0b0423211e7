"""The physical world, on a table that has sizes and gravity but no dynamics."""

from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cospal_agent import Agent
from cospal_agent.games.sorter.board import Board, Piece
from cospal_agent.games.sorter.random_boards import random_board
from cospal_agent.grid_world import GridWorld
from cospal_agent.robot.arm import Refused
from cospal_agent.robot.settings import PhysicalSettings
from cospal_agent.robot.tracking import PoseTracking
from cospal_agent.robot.world import PhysicalWorld
from cospal_agent.world import Halted, NeedsOperator
from lab_common.errors import InputError
from lab_common.settings import validated
from test.arm.fake_table import BOARD, FakeRig, Table
from test.arm.fake_world import INSERTION, set_up


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.booleans())
def test_any_attempt_is_harmless_and_judged_as_in_the_grid(seed, wrist):
    rng = Random(seed)
    world, _, table = set_up(random_board(rng), wrist)
    for _ in range(10):
        board = world.board
        source = rng.choice([*board.piece_at, (*rng.choice(board.columns()), rng.randrange(5))])
        column = rng.choice([source[:2], rng.choice(board.columns()), *board.hole_at, *board.tops])
        move = (*source, *column, rng.choice([0, rng.randrange(5), min(4, board.height(column) + 1)]))
        legal = move in GridWorld(board).legal_moves()
        assert world.attempt(move) == legal
        assert not legal or world.board == board.moved(move)
    assert not table.crashes
    assert table.longest_fall < 0.018


@pytest.mark.parametrize(
    ("move", "legal", "ends_at"),
    [
        (INSERTION, True, (0, 1, 0)),
        ((2, 0, 1, 0, 1, 1), False, (0, 1, 0)),  # its own hole does not hold it up
        ((2, 0, 1, 2, 5, 0), False, (2, 5, 1)),  # a turned hole does
        ((2, 0, 1, 0, 0, 4), False, (0, 0, 1)),
        ((2, 0, 1, 1, 5, 1), False, (1, 5, 3)),
        ((2, 0, 1, 2, 0, 1), False, (2, 0, 1)),
        ((2, 0, 0, 0, 0, 1), False, (2, 0, 1)),
    ],
)
def test_the_verdict_is_where_the_piece_comes_to_rest(move, legal, ends_at):
    world, _, table = set_up()
    assert world.attempt(move) == legal
    assert world.board.pieces[0].cell == ends_at
    assert not table.crashes


def test_the_verdict_follows_the_table_not_the_rules():
    world, _, table = set_up()
    table.kinds["square_1"] = "too large for its hole"
    assert not world.attempt(INSERTION)


def test_a_piece_is_not_put_on_a_full_stack():
    board = Board(pieces=[Piece("bar", (2, 2, 1)), *(Piece("bar", (0, 0, z)) for z in range(1, 5))])
    world, _, table = set_up(board)
    assert not world.attempt((2, 2, 1, 0, 0, 4))
    assert world.board == board
    assert not table.crashes


def test_a_move_outside_the_grid_is_refused_before_anything_moves():
    world, rig, _ = set_up()
    steps = rig.steps
    with pytest.raises(InputError, match="leaves the 3 x 8 x 5 cells"):
        world.attempt((2, 0, 1, 3, 0, 1))
    assert rig.steps == steps


def test_nothing_moves_before_start():
    world, rig, _ = set_up(start=False)
    assert world.facts() == BOARD.facts()
    for action in (lambda: world.attempt(INSERTION), world.reshuffle):
        with pytest.raises(Halted):
            action()
    assert rig.steps == 0


def test_an_arm_outside_the_workspace_is_not_moved():
    world, rig, table = set_up(start=False)
    table.hand[0] = -0.5
    with pytest.raises(NeedsOperator, match="outside the workspace"):
        world.start()
    assert rig.steps == 0


def test_an_arm_with_only_the_six_methods_is_kept_out_of_the_listed_boxes():
    rig = FakeRig(Table())
    six = {name: getattr(rig, name) for name in ("start", "pose", "move", "grip", "health", "close")}
    config = PhysicalSettings(
        tracker={"board_pose": rig.TRACKER_POSE},
        motion={"board_pose": rig.ARM_POSE, "boxes": ["lamp = 0, -1, 0.25, 1, 1, 0.26"]},
    )
    tracking = PoseTracking(BOARD, rig, config.table, config.tracker)
    world = PhysicalWorld(BOARD, SimpleNamespace(**six), tracking, config)
    with pytest.raises(Refused, match="would hit the box lamp"):
        world.start()
    assert (rig.steps, world.can_turn) == (0, False)


def test_reshuffle_is_the_arms_own_legal_moves(monkeypatch):
    world, _, table = set_up(reshuffle_moves=12)
    attempt, outcomes = world.attempt, []
    monkeypatch.setattr(world, "attempt", lambda move: outcomes.append(attempt(move)))
    world.reshuffle()
    assert outcomes == [True] * 12
    assert world.board != BOARD
    assert not table.crashes


def test_reshuffle_can_ask_the_operator():
    world, rig, _ = set_up(reshuffle="operator")
    steps = rig.steps
    with pytest.raises(NeedsOperator, match="rearrange"):
        world.reshuffle()
    with pytest.raises(Halted):
        world.attempt(INSERTION)
    assert rig.steps == steps


def test_the_agent_goes_on_after_the_operators_reshuffle():
    world, _, table = set_up(reshuffle="operator")
    agent = Agent(world, strategy="passive")
    with pytest.raises(NeedsOperator, match="rearrange"):
        for _ in range(200):
            agent.step()
    table.board = BOARD.moved((1, 1, 1, 0, 0, 1))
    table.lay_out()
    world.start()
    assert agent.step().facts == table.board.facts()


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"table": {"grip_depth": 0.022}}, "the fingers would touch the board"),
        ({"table": {"symmetries": ["square:4"]}}, "kind=N"),
        ({"tracker": {"topic": "pose"}}, "must hold {piece}"),
        ({"motion": {"boxes": ["lamp = 0 0 0 500 500 500"]}}, "x y z x y z, in metres"),
        ({"motion": {"boxes": ["0 0 0 1 1 1"]}}, "name = x y z"),
        ({"gripper": {"open": 0.002}}, "must differ"),
    ],
)
def test_unsafe_settings_are_refused(values, cause):
    with pytest.raises(InputError, match=cause):
        validated(PhysicalSettings, values, "parameters")


def test_there_is_no_default_calibration():
    rig = FakeRig(Table())
    with pytest.raises(InputError, match=r"motion\.board_pose is required"):
        PhysicalWorld(BOARD, rig, None, PhysicalSettings())

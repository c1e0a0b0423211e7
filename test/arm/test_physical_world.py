"""The physical world, on a table that has sizes and gravity but no dynamics."""

import math
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from cospal_agent import Agent
from cospal_agent.games.sorter.board import Board, Piece
from cospal_agent.games.sorter.random_boards import random_board
from cospal_agent.grid_world import GridWorld
from cospal_agent.robot.arm import Refused
from cospal_agent.robot.perception import STEP, nearest_orientation
from cospal_agent.robot.settings import PhysicalSettings
from cospal_agent.robot.tracking import PoseTracking
from cospal_agent.robot.world import PhysicalWorld
from cospal_agent.world import BoardReset, Halted, HardwareFault, NeedsOperator
from lab_common.errors import InputError
from lab_common.health import Level
from lab_common.settings import validated
from test.arm.fake_table import BOARD, FakeRig, Table

INSERTION = (2, 0, 1, 0, 1, 0)


def set_up(board=BOARD, wrist=True, reset=False, start=True, **motion):
    table = Table(board)
    rig = FakeRig(table, wrist)
    world = world_of(rig, reset, **motion)
    if start:
        world.start()
    return world, rig, table


def world_of(rig, reset=False, **motion):
    config = PhysicalSettings(
        tracker={"board_pose": rig.TRACKER_POSE}, motion={"board_pose": rig.ARM_POSE, **motion}
    )
    table = rig.table
    eyes = PoseTracking(table.board, rig, config.table, config.tracker)
    return PhysicalWorld(table.board, rig, eyes, config, reset=(lambda _: table.lay_out()) if reset else None)


def when_carrying(rig, action):
    def step():
        if rig.table.held and rig.table.hand[2] > 0.1:
            rig.on_step = lambda: None
            action()

    rig.on_step = step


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


def halted_at_each_moment(move):
    """A fresh set-up for each step of the move, halted at that step."""
    world, rig, _ = set_up()
    first = rig.steps
    world.attempt(move)
    for moment in range(first + 1, rig.steps + 1):
        world, rig, table = set_up()
        rig.on_step = lambda: rig.steps == moment and world.halt()  # noqa: B023
        with pytest.raises(Halted):
            world.attempt(move)
        assert rig.steps == moment
        yield world, rig, table


def test_a_halt_at_any_moment_stops_the_arm_and_start_recovers():
    for world, _, table in halted_at_each_moment(INSERTION):
        world.start()
        assert world.board in (BOARD, BOARD.moved(INSERTION))
        assert world.attempt((1, 1, 1, 1, 0, 1))
        assert not table.crashes


@pytest.mark.parametrize("move", [INSERTION, (1, 5, 2, 1, 1, 2)])
def test_after_a_restart_at_any_moment_start_sets_a_held_piece_down(move):
    for _, rig, table in halted_at_each_moment(move):
        restarted = world_of(rig)
        restarted.start()
        assert [p.orientation for p in restarted.board.pieces] == [p.orientation for p in BOARD.pieces]
        assert (table.held, table.crashes) == (None, [])
        assert table.longest_fall < 0.018


@pytest.mark.parametrize(
    ("outside", "cause"), [(True, "outside the workspace"), (False, "square_1 leans between the fingers")]
)
def test_a_held_piece_that_cannot_be_set_down_safely_waits_for_the_operator(outside, cause, monkeypatch):
    world, rig, table = set_up()
    when_carrying(rig, world.halt)
    with pytest.raises(Halted):
        world.attempt(INSERTION)
    if outside:
        table.move_hand(table.hand + np.array([1, 0, 0.1, 0]))
    else:
        sightings = rig.sightings
        leaning = (
            Rotation.from_quat(sightings()["square_1"].quaternion) * Rotation.from_euler("x", 0.3)
        ).as_quat()

        def lean():
            seen = sightings()
            return {**seen, "square_1": seen["square_1"]._replace(quaternion=tuple(leaning))}

        monkeypatch.setattr(rig, "sightings", lean)
    steps = rig.steps
    with pytest.raises(NeedsOperator, match=cause):
        world_of(rig).start()
    assert rig.steps == steps


def test_stale_perception_halts_the_arm_until_start():
    world, rig, table = set_up()
    when_carrying(rig, lambda: setattr(rig, "blind", True))
    with pytest.raises(HardwareFault, match="stale"):
        world.attempt(INSERTION)
    assert table.held
    assert [part.level for part in world.health()] == [Level.OK, Level.ERROR]
    rig.blind = False
    with pytest.raises(Halted):
        world.attempt(INSERTION)
    world.start()
    assert world.board == BOARD


def test_a_failed_grasp_is_no_illegal_move():
    world, _, table = set_up()
    table.slippery = True
    with pytest.raises(NeedsOperator, match="square_1 has slipped"):
        world.attempt(INSERTION)


def test_a_piece_that_someone_moves_halts_the_arm():
    world, rig, table = set_up()
    when_carrying(rig, lambda: table.pieces["bar_1"].__setitem__(0, 0.0))  # into the target's column
    with pytest.raises(NeedsOperator, match="bar_1 moved while the arm was not holding it"):
        world.attempt(INSERTION)
    assert not table.crashes


def test_a_held_piece_is_not_put_back_until_the_others_are_on_the_grid():
    world, rig, table = set_up()
    world.attempt((1, 1, 1, 2, 1, 1))
    board = world.board
    when_carrying(rig, lambda: table.pieces["bar_1"].__setitem__(1, 0.05))  # towards where square_1 was
    with pytest.raises(NeedsOperator, match="bar_1 moved"):
        world.attempt((2, 0, 1, 0, 7, 1))
    steps = rig.steps
    with pytest.raises(NeedsOperator, match="bar_1 is 40 mm from the centre"):
        world.start()
    assert (rig.steps, table.held) == (steps, "square_1")
    table.pieces["bar_1"][1] = 0.09
    world.start()
    assert world.board == board
    assert not table.crashes


def test_a_piece_moved_between_the_facts_and_the_attempt_gives_no_verdict():
    world, _, table = set_up()
    world.facts()
    table.pieces["square_1"][0] = 0.0
    for _ in range(5):  # the node goes on looking, and sees it settle
        assert world.board != BOARD
    with pytest.raises(NeedsOperator, match="square_1 moved"):
        world.attempt(INSERTION)


@pytest.mark.parametrize(
    ("shift", "cause"),
    [
        ((0.5, 0, 0, 0), "bar_1 is off the board"),
        ((0.02, 0, 0, 0), r"bar_1 is 20 mm from the centre of column \(1, 1\)"),
        ((0, 0, 0.01, 0), "bar_1 is between layers"),
        ((0, 0, 0, 0.2), r"bar_1 is turned \+11 degrees from orientation 2"),
    ],
)
def test_a_piece_off_the_grid_waits_for_the_operator(shift, cause):
    world, rig, table = set_up(start=False)
    table.pieces["bar_1"] += shift
    with pytest.raises(NeedsOperator, match=cause):
        world.start()
    assert rig.steps == 0
    assert [part.level for part in world.health()] == [Level.OK, Level.WARN]
    table.lay_out()
    world.start()
    assert world.attempt(INSERTION)


def test_a_simulator_puts_a_lost_piece_back_and_carries_on():
    world, rig, table = set_up(reset=True)
    when_carrying(rig, lambda: table.pieces["bar_1"].__setitem__(0, 1.0))
    with pytest.raises(BoardReset):
        world.attempt(INSERTION)
    assert world.board == BOARD
    assert world.attempt(INSERTION)


def test_a_wrist_straightens_a_piece_that_is_a_little_turned():
    world, _, table = set_up(start=False)
    table.pieces["square_1"][3] += math.radians(4)
    world.start()
    assert world.attempt(INSERTION)


def twist(table, name, degrees):
    table.pieces[name][3] += math.radians(degrees)


def uncovered_triangle(wrist=True):
    """A triangle's orientations are 12 degrees apart, so a twist easily looks like the next one."""
    return set_up(BOARD.moved((1, 5, 2, 0, 0, 1)), wrist)


@pytest.mark.parametrize("degrees", [4, 8, 24])
@pytest.mark.parametrize("past_x", [0.0, 0.1], ids=["lifting", "travelling"])
def test_a_wrist_undoes_a_twist_in_the_gripper(degrees, past_x):
    world, rig, table = uncovered_triangle()

    def step():
        if table.held and table.hand[0] > past_x:
            rig.on_step = lambda: None
            twist(table, "triangle_1", degrees)

    rig.on_step = step
    assert world.attempt((1, 5, 1, 2, 2, 0))


@pytest.mark.parametrize(("target", "degrees"), [((2, 2, 0), 4), ((2, 2, 0), 8), ((0, 7, 3), 8)])
def test_a_twist_that_cannot_be_undone_is_no_illegal_move(target, degrees):
    world, rig, table = uncovered_triangle(wrist=False)
    rig.on_step = lambda: table.held and table.pieces["triangle_1"].__setitem__(3, math.radians(degrees))
    with pytest.raises(NeedsOperator, match=rf"triangle_1 is turned \+{degrees} degrees from orientation 0"):
        world.attempt((1, 5, 1, *target))
    assert (table.held, table.crashes) == (None, [])


def test_a_piece_may_turn_as_it_lands_except_at_a_hole_of_its_kind(monkeypatch):
    world, _, table = uncovered_triangle()
    set_fingers = table.set_fingers

    def turn_on_release(closed):
        if table.held and not closed:
            twist(table, table.held, 12)
        set_fingers(closed)

    monkeypatch.setattr(table, "set_fingers", turn_on_release)
    assert not world.attempt((1, 5, 1, 1, 5, 1))
    assert not world.attempt((1, 5, 1, 0, 1, 0))
    with pytest.raises(NeedsOperator, match=r"triangle_1 is turned \+12 degrees"):
        world.attempt((0, 1, 1, 2, 2, 0))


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


@given(st.integers(0, 9), st.sampled_from([1, 2, 3, 4, 5]), st.integers(-5, 5), st.floats(-0.08, 0.08))
def test_orientation_is_seen_modulo_symmetry(orientation, symmetry, turns, error):
    seen, off = nearest_orientation(orientation * STEP + turns * math.tau / symmetry + error, symmetry)
    assert seen == orientation % {1: 10, 2: 5, 3: 10, 4: 5, 5: 2}[symmetry]
    assert off == pytest.approx(error, abs=1e-9)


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

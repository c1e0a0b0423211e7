"""The physical world halts on a fault, and recovers at `start`."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cospal_agent.world import BoardReset, Halted, HardwareFault, NeedsOperator
from lab_common.health import Level
from test.arm.fake_table import BOARD
from test.arm.fake_world import INSERTION, set_up, when_carrying, world_of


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

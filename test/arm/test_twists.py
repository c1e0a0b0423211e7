"""Pieces that lie, or are gripped, a little turned."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cospal_agent.robot.perception import STEP, nearest_orientation
from cospal_agent.world import NeedsOperator
from test.arm.fake_table import BOARD
from test.arm.fake_world import INSERTION, set_up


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


@given(st.integers(0, 9), st.sampled_from([1, 2, 3, 4, 5]), st.integers(-5, 5), st.floats(-0.08, 0.08))
def test_orientation_is_seen_modulo_symmetry(orientation, symmetry, turns, error):
    seen, off = nearest_orientation(orientation * STEP + turns * math.tau / symmetry + error, symmetry)
    assert seen == orientation % {1: 10, 2: 5, 3: 10, 4: 5, 5: 2}[symmetry]
    assert off == pytest.approx(error, abs=1e-9)

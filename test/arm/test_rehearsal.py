"""A rehearsal with a camera, and what the agent's controller allows around one."""

import time
from contextlib import closing

import pytest

from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.grid_world import GridWorld
from cospal_agent.running.controller import Controller
from cospal_agent.running.session import Session
from cospal_agent.world import NeedsOperator
from test.camera.rig import set_up


def test_a_rehearsal_takes_no_stack_apart_to_see_under_it():
    world, rig, _, table = set_up()
    heights, grips = [], []
    rig.on_step = lambda: (heights.append(table.hand[2]), grips.append(table.closed))
    world.rehearse()
    assert min(heights) > 4 * table.sizes.piece_height
    assert not any(grips)


def test_fingers_that_hold_an_unknown_piece_open_only_once_the_operator_has_been_told():
    world, rig, _, table = set_up()
    table.held, table.closed = "bar_1", True
    with pytest.raises(NeedsOperator, match="may hold a piece"):
        world.rehearse()
    assert (rig.steps, table.closed) == (0, True)
    table.held = None
    world.rehearse()
    assert not table.closed


def test_start_after_a_broken_rehearsal_rehearses_again_and_grasps_nothing():
    world, rig, camera, table = set_up()
    session = Session(SorterGame(world))

    def ends_in(state):
        deadline = time.monotonic() + 60
        while controller.status.state == "rehearsing" and time.monotonic() < deadline:
            time.sleep(0.005)
        assert controller.status.state == state, controller.status.message

    with closing(Controller(session, hardware=True)) as controller:
        camera.dead = True
        assert controller.rehearse().success
        ends_in("fault")
        camera.dead = False
        assert controller.start() == (True, "rehearsing")
        ends_in("idle")
        assert not controller.reshuffle().success
    assert rig.steps
    assert (session.tally.attempts, table.closed) == (0, False)


def test_only_an_arm_rehearses():
    assert not Controller(Session(SorterGame(GridWorld())), hardware=False).rehearse().success

"""The physical world on the GRBL driver: the emulator's steps and spindle pin work a simulated table."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.grid_world import GridWorld
from cospal_agent.robot.grbl import link
from cospal_agent.robot.grbl.gantry import Gantry
from cospal_agent.robot.grbl.settings import GrblSettings
from cospal_agent.robot.settings import PhysicalSettings
from cospal_agent.robot.tracking import PoseTracking
from cospal_agent.robot.world import PhysicalWorld
from cospal_agent.solving import solve
from cospal_agent.world import Halted
from test.arm.fake_table import BOARD, FakeRig, Table
from test.sorter.grbl_emulator import GrblEmulator
from test.sorter.truth import Believer

ORIGIN = (-0.3, -0.7, -0.3)


@pytest.fixture
def rig(tmp_path, monkeypatch):
    table, grbl = Table(), GrblEmulator(tmp_path / "ttyUSB0")
    monkeypatch.setattr(link, "POLL_TIME", 0.005)

    def follow():
        table.move_hand(np.array([*(np.divide(grbl.position, 1000) - ORIGIN), 0.0]))
        table.set_fingers(closed=grbl.pwm > 0)

    grbl.on_change = follow
    settings = PhysicalSettings(
        tracker={"board_pose": FakeRig.TRACKER_POSE}, motion={"board_pose": (*ORIGIN, 0), "margin": 1}
    )
    gantry = Gantry(GrblSettings(port=str(grbl.port), grip_seconds=0.01))
    eyes = PoseTracking(BOARD, FakeRig(table), settings.table, settings.tracker)
    with closing(PhysicalWorld(BOARD, gantry, eyes, settings)) as world:
        world.start()
        yield world, table, grbl
    grbl.unplug()
    assert table.crashes == []


def test_the_gantry_finishes_a_board(rig):
    world, _, _ = rig
    game = SorterGame(world)
    assert list(game.actions) == ["move"]  # a gantry has no wrist
    solution = solve(game, Believer(game))
    assert solution.complete
    assert len(solution.steps) > 2
    assert all(step.done for step in solution.steps)


def test_a_piece_held_at_a_halt_is_put_back_before_homing(rig):
    world, table, grbl = rig
    board, follow = world.board, grbl.on_change
    move = min(GridWorld(board).legal_moves())

    def halt_in_the_air():
        follow()
        if table.held and table.hand[2] > 0.06:
            grbl.on_change = follow
            world.halt()

    grbl.on_change = halt_in_the_air
    with pytest.raises(Halted):
        world.attempt(move)
    assert table.held
    world.start()
    assert (world.board, table.held, grbl.homings, grbl.pwm_cuts) == (board, None, 2, 0)
    assert world.attempt(move)


def test_in_single_step_mode_homing_waits_for_a_press(rig):
    world, _, grbl = rig
    stepper = world.single_step
    stepper.step()

    def start_until_a_move_waits(pool):
        started = pool.submit(world.start)
        while not (stepper.next_move or started.done()):
            time.sleep(0.005)
        return started, stepper.next_move.text, grbl.homings

    with ThreadPoolExecutor() as pool:
        started, text, homings = start_until_a_move_waits(pool)
        world.halt()
        assert isinstance(started.exception(), Halted)
        assert (text[:4], homings, grbl.homings) == ("home", 1, 1)
        started, _, _ = start_until_a_move_waits(pool)
        stepper.resume()
        started.result()
    assert grbl.homings == 2

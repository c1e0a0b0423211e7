"""The physical world with a camera for its only eyes."""

from dataclasses import replace
from random import Random

import pytest

from cospal_agent.games.sorter.board import Board, Hole, Piece
from cospal_agent.grid_world import GridWorld
from cospal_agent.robot.perception import Unseen
from cospal_agent.world import Halted, HardwareFault, NeedsOperator
from lab_common.health import Level
from test.arm.fake_table import BOARD
from test.camera.rig import OVERHEAD, set_up

INSERTION = (2, 0, 1, 0, 1, 0)
TOWER = Board(
    holes=[Hole("square", (1, 7))],
    pieces=[*(Piece("cross", (1, 6, z), z % 3) for z in (1, 2, 3, 4)), Piece("square", (0, 0, 1))],
)


def tracker_health(world):
    return next(part for part in world.health() if part.name == "tracker")


def picks(rig):
    """A list that fills with the name of each piece that the gripper takes."""
    names, set_fingers = [], rig.table.set_fingers

    def recording(closed):
        set_fingers(closed)
        names.extend([rig.table.held] if closed and rig.table.held else [])

    rig.table.set_fingers = recording
    return names


def test_a_stack_is_taken_apart_and_built_again_whatever_the_file_says():
    elsewhere = [replace(piece, cell=(2, y, 1), orientation=0) for y, piece in enumerate(TOWER.pieces)]
    world, _, _, table = set_up(TOWER, file=replace(TOWER, pieces=elsewhere))
    assert tracker_health(world).level == Level.WARN
    world.start()
    assert world.board == TOWER
    assert (tracker_health(world).message, table.crashes) == ("sees all 5 pieces", [])


def test_attempts_are_judged_as_in_the_grid_from_one_frame_each_while_the_camera_is_knocked_about():
    world, rig, camera, table = set_up()
    world.start()
    rng, taken, frames = Random(0), picks(rig), camera.frames
    levels = set()
    rig.on_step = lambda: levels.add(tracker_health(world).level)
    for _ in range(12):
        board = world.board
        move = rng.choice(sorted(GridWorld(board).legal_moves()))
        camera.shot = replace(OVERHEAD, place=(rng.uniform(0.05, 0.2), rng.uniform(0.25, 0.4), 0.85))
        assert world.attempt(move)
        assert world.board == board.moved(move)
    assert (len(taken), table.crashes) == (12, [])  # what was hidden was remembered, not dug out
    assert camera.frames - frames <= 14
    assert levels == {Level.OK}


def test_a_piece_that_lands_behind_a_stack_is_seen_before_its_verdict():
    world, rig, _, table = set_up(TOWER, replace(OVERHEAD, place=(0.09, 0.05, 0.8), field=1.1))
    world.start()
    taken = picks(rig)
    assert world.attempt((0, 0, 1, 1, 7, 0))
    assert taken[:2] == ["square_1", "cross_4"]
    assert (world.board, table.crashes) == (TOWER.moved((0, 0, 1, 1, 7, 0)), [])


def test_an_attempt_that_cannot_be_seen_has_no_verdict():
    world, rig, camera, table = set_up()
    world.start()
    rig.on_step = lambda: table.held and setattr(camera, "shot", replace(OVERHEAD, light=0.0))
    with pytest.raises(Unseen, match="0 of the board's 36 tags"):
        world.attempt(INSERTION)
    with pytest.raises(Halted):
        world.attempt(INSERTION)
    camera.shot, rig.on_step = OVERHEAD, lambda: None
    world.start()
    assert world.board == BOARD.moved(INSERTION)


def test_a_missing_piece_is_named_and_no_stack_is_moved_while_it_could_be_anywhere():
    world, rig, _, _ = set_up(replace(BOARD, pieces=[p for p in BOARD.pieces if p.kind != "bar"]), file=BOARD)
    taken = picks(rig)
    with pytest.raises(Unseen, match="triangle_1 and bar_1 are not in view, and only 1 of them"):
        world.start()
    assert not taken


def test_memory_outlasts_a_halt_only_if_the_camera_saw_the_stacks_left_alone():
    world, rig, camera, table = set_up()
    world.start()
    taken = picks(rig)
    world.halt()
    world.start()
    assert not taken

    world.halt()
    cover = table.pieces.pop("cross_1")  # someone lifts it, turns the piece under it, and puts it back
    camera.trigger()
    tracker_health(world)
    table.pieces["triangle_1"][3] += 0.63
    table.pieces["cross_1"] = cover
    world.start()
    assert world.board == BOARD.turned((1, 5, 1), 1)


def test_a_piece_on_something_else_stops_the_arm():
    world, _, _, table = set_up(replace(BOARD, pieces=BOARD.pieces[:1]))
    table.pieces["square_1"][2] += 0.036
    with pytest.raises(NeedsOperator, match="square_1 stands on something that is not a piece"):
        world.start()


@pytest.mark.parametrize("moment", [2, 14, 20])
def test_a_dead_camera_stops_the_arm_and_start_recovers(moment):
    world, rig, camera, table = set_up()
    world.start()
    last = rig.steps + moment
    rig.on_step = lambda: setattr(camera, "dead", rig.steps == last)
    with pytest.raises(HardwareFault, match="stale"):
        world.attempt((2, 0, 1, 1, 5, 3))
    assert rig.steps == last
    camera.dead = False
    world.start()
    assert world.board in (BOARD, BOARD.moved((2, 0, 1, 1, 5, 3)))
    assert (table.held, table.crashes) == (None, [])

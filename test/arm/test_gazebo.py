"""The arm in Gazebo: real contact, friction and gravity."""

import json
import math
import os
import pty
import signal
import subprocess
import sys
import termios
from collections import Counter
from itertools import islice
from random import Random

import numpy as np
import psutil
import pytest
import yaml

pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from benchmarks.gazebo import BOARD, CONFIG, PLACES, SPEED, gazebo_lab, harm, legal_moves
from cospal_agent.games.sorter.board import Board
from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.grid_world import GridWorld
from cospal_agent.robot.arm import Pose
from cospal_agent.robot.parameter_file import read_parameters
from cospal_agent.robot.ros.arm_world import connect
from cospal_agent.running.trial_log import read_log
from cospal_agent.world import BoardReset, HardwareFault
from lab_common.node import LATCHED
from test.ros_harness import Process

pytestmark = [pytest.mark.gazebo, pytest.mark.timeout(1200)]

BRIDGE = "cospal_agent.robot.gazebo"
SMALL_BOARD = """
shape: [2, 3, 3]
holes: [{kind: star, cell: [0, 0], orientation: 1}, {kind: triangle, cell: [1, 2], orientation: 7}]
pieces: [{kind: star, cell: [1, 1, 1], orientation: 5}, {kind: triangle, cell: [1, 1, 2], orientation: 4}]
"""
FLAT_BOARD = """
shape: [2, 3, 3]
pieces: [{kind: star, cell: [0, 0, 1], orientation: 1}, {kind: bar, cell: [1, 2, 1], orientation: 3}]
"""


def test_illegal_moves_are_harmless_and_gravity_answers():
    cases = [  # move, verdict, and where square_1 then is
        ((2, 0, 1, 2, 2, 0), False, (2, 2, 1)),  # on top of a wrong hole
        ((2, 2, 1, 2, 5, 0), False, (2, 5, 1)),  # on top of a turned hole
        ((2, 5, 1, 0, 1, 1), False, (0, 1, 0)),  # its own hole does not hold it up
        ((1, 7, 1, 0, 1, 1), True, (0, 1, 0)),  # it stands proud enough to be stacked on
        ((0, 1, 0, 0, 0, 1), False, (0, 1, 0)),  # buried
        ((0, 1, 1, 1, 5, 1), False, (0, 1, 0)),  # into the middle of a stack
        ((0, 1, 0, 1, 5, 4), True, (1, 5, 4)),  # out of its hole, and to the top layer
        ((1, 1, 1, 1, 5, 4), False, (1, 5, 4)),  # onto a full stack
        ((1, 4, 0, 0, 0, 1), False, (1, 5, 4)),  # the floor, beside that stack
        ((1, 5, 4, 2, 0, 4), False, (2, 0, 1)),  # into the air
    ]
    with gazebo_lab() as lab:
        assert lab.world.board == Board.load(BOARD)
        for move, legal, cell in cases:
            assert (lab.world.attempt(move), lab.world.board.pieces[0].cell) == (legal, cell), move
        assert harm(lab) == ("0", "0")


def test_random_legal_moves_succeed_from_the_camera_alone_before_and_after_a_knock():
    with gazebo_lab(camera_seed=1) as lab:
        assert lab.world.board == Board.load(BOARD)
        assert not lab.node.count_publishers("pieces/bar_1/pose")
        moves, place = legal_moves(lab, Random(1)), lab.status("board_camera")["camera, m"]
        outcomes = Counter(islice(moves, 13))
        lab.call("knock")
        outcomes.update(islice(moves, 12))
        assert lab.status("board_camera")["camera, m"] != place
        assert set(outcomes) == {(place, True) for place in PLACES}
        assert harm(lab) == ("0", "0")


def test_a_lost_piece_resets_the_board_and_a_touch_is_counted():
    with gazebo_lab() as lab:
        arm, unchecked = lab.world._arm, lambda: None  # the arm alone, past the world's guards
        over = Pose(0.58, -0.315, 0.15)
        for pose, closed in (
            (over, False),
            (over._replace(z=0.054), True),
            (over, True),
            (over._replace(x=0.7), False),
        ):
            arm.move(pose, 0.5, unchecked)
            arm.grip(closed, unchecked)
        with pytest.raises(BoardReset, match="square_1"):
            lab.world.facts()
        assert lab.world.board == Board.load(BOARD)
        assert lab.world.attempt((2, 0, 1, 0, 1, 0))
        assert harm(lab) == ("0", "1")
        arm.avoid([])
        arm.move(over, 0.5, unchecked)
        with pytest.raises(HardwareFault, match="has not arrived"):
            arm.move(over._replace(z=0.029), 0.1, unchecked)  # a millimetre into the board
        assert harm(lab)[0] != "0"


def test_the_agents_node_explores_and_finishes_a_turned_stack_from_the_camera_alone(ros, cli, tmp_path):
    """To save minutes, its first attempts are in the grid. `make gazebo` learns from nothing."""
    board, log = tmp_path / "board.yaml", tmp_path / "trials.jsonl"
    board.write_text(SMALL_BOARD.replace("[2, 3, 3]", "[3, 8, 4]"))
    cli("explore", "--shape", "3x8x4", "--attempts", 400, "--log", log)
    log.write_text(log.read_text().replace('"grid"', '"ros2_control"'))
    given = yaml.safe_load((CONFIG / "gazebo.yaml").read_text())["/**/cospal_agent"]["ros__parameters"]
    given["tracker"]["source"] = "camera"
    bridge = ros.start(BRIDGE, {"board": board, "speed": SPEED, "board_camera": True, "poses": False})
    ros.start("cospal_agent.robot.camera", {"board": board, "config": CONFIG / "gazebo.yaml"})
    agent = ros.start("cospal_agent", {**given, "board": board, "log": log, "max_attempts": 6})
    progress = ros.listen(String, "cospal_agent/progress", LATCHED)

    def ends_in(*states):
        ros.wait(lambda: json.loads(progress[-1].data)["state"] in (*states, "fault", "paused"), timeout=1000)
        last = json.loads(progress[-1].data)
        assert last["state"] in states, last["message"]
        return last

    ros.says("board_camera", "sees the board")
    ros.says("cospal_agent: tracker", "star_1")  # it lies under the other
    ros.says("cospal_agent: arm", "connected")
    assert ros.trigger("cospal_agent/start").success
    assert ends_in("learned", "stopped")["rules"]
    assert ros.trigger("cospal_agent/solve").success
    assert sorted(ends_in("solved", "stuck")["solution"]["inserted"]) == ["star_1", "triangle_1"]
    assert all(t.legal == SorterGame(GridWorld(t.before)).attempt(t.action) for t in read_log(log))
    values = {pair.key: pair.value for pair in ros.says("gazebo_bridge", "running").values}
    assert (values["gripper contacts with the board"], values["resets"]) == ("0", "0")
    agent.stop()
    bridge.stop()


def test_locate_finds_the_board_from_an_operators_keys(ros, tmp_path):
    """The operator knows where the pieces are, but each touch misses by a millimetre or two."""
    (board := tmp_path / "board.yaml").write_text(FLAT_BOARD)
    config = yaml.safe_load((CONFIG / "gazebo.yaml").read_text())
    given = config["/**/cospal_agent"]["ros__parameters"]
    given |= {"board": str(board), "tracker": {"source": "camera", "stale_after": 10.0}}
    truth = given["motion"].pop("board_pose")
    (file := tmp_path / "arm.yaml").write_text(yaml.safe_dump(config))
    bridge = ros.start(BRIDGE, {"board": board, "speed": SPEED, "board_camera": True, "poses": False})
    ros.says("gazebo_bridge", "running")
    arm, _ = connect(ros.node, read_parameters(file), Board.load(board), None)
    arm.health()
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "induction_lab", "locate", file, "--namespace", ros.namespace]
    ros.processes.append(locate := Process(command, tmp_path / "locate.log", stdin=terminal))

    def answer(request, *guided_to):
        ros.wait(lambda: request in locate.output, request, timeout=300)
        for place in guided_to:
            arm.move(Pose(*place, arm.pose().yaw), 0.5, lambda: None)
        ros.wait(lambda: not termios.tcgetattr(terminal)[3] & termios.ICANON, "locate to wait for a key")
        os.write(keyboard, b"\r")

    answer("The fingers will close")
    answer("out of the camera's view", (0.3, 0.0, 0.2))
    answer("the tag of star_1", (0.402, -0.314, 0.1), (0.402, -0.314, 0.0665))
    answer("the tag of bar_1", (0.402, -0.314, 0.1), (0.491, -0.133, 0.1), (0.491, -0.133, 0.0665))
    answer("Stand clear")
    ros.wait(lambda: locate.poll() is not None, timeout=600)
    assert locate.returncode == 0, locate.output
    *place, yaw = read_parameters(file).motion.board_pose
    assert place == pytest.approx(truth[:3], abs=0.0008)
    assert yaw == pytest.approx(truth[3], abs=0.25)
    bridge.stop()


def test_the_camera_renders_without_a_display(ros):
    bridge = ros.start(BRIDGE, {"board": BOARD, "camera": True})
    images = ros.listen(Image, "gazebo_bridge/image", 1)
    ros.wait(lambda: images, "an image", timeout=300)
    red, green, blue = np.array(images[0].data, int).reshape(-1, 3).T
    assert ((red > 150) & (green < 110) & (blue < 110)).sum() > 1000  # the two squares
    bridge.stop(signal.SIGTERM)


def test_the_bridge_names_its_faults_and_is_silent_beside_another_arm(ros):
    other = ros.node.create_publisher(JointState, "joint_states", 1)
    bridge = ros.start(BRIDGE, {"board": BOARD})
    poses, states = ros.listen(PoseStamped, "pieces/bar_1/pose"), ros.listen(JointState, "joint_states")
    ros.wait(lambda: float(ros.says("gazebo_bridge", "another arm is on").values[0].value) > 3)  # simulated s
    assert not poses
    assert not states
    ros.node.destroy_publisher(other)
    ros.wait(lambda: poses and states)
    assert math.isclose(poses[-1].pose.position.x, 0.49, abs_tol=1e-3)

    commands = ros.publisher(JointTrajectory, "gripper_controller/joint_trajectory")
    ros.wait(
        lambda: (
            commands.publish(JointTrajectory(joint_names=["thumb"]))
            or "must name the joints" in bridge.output
        )
    )
    (server,) = psutil.Process(bridge.pid).children()
    server.kill()
    ros.says("gazebo_bridge", "Gazebo has ended")
    bridge.stop()


def test_gazebo_does_not_outlive_a_killed_bridge(ros):
    bridge = ros.start(BRIDGE, {"board": BOARD})
    ros.says("gazebo_bridge", "running")
    (server,) = psutil.Process(bridge.pid).children()
    bridge.kill()
    ros.wait(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)


def test_the_demo_ends_by_itself(tmp_path):
    (tmp_path / "board.yaml").write_text(SMALL_BOARD)
    arguments = [
        CONFIG / "gazebo.yaml",
        tmp_path / "board.yaml",
        "--attempts",
        "8",
        "--fresh",
        "4",
        "--no-window",
    ]
    command = [sys.executable, "-m", "induction_lab.demo.gazebo", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    for line in ("of 4 fresh attempts", "pieces are in holes", "with the board: 0", "Pieces lost: 0"):
        assert line in result.stdout

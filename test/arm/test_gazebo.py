"""The arm in Gazebo: real contact, friction and gravity."""

import json
import math
import signal
import subprocess
import sys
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

from benchmarks.gazebo import PLACES, SPEED, harm, legal_moves
from benchmarks.gazebo_lab import BOARD, CONFIG, GazeboLab
from cospal_agent.games.sorter.board import Board
from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.grid_world import GridWorld
from cospal_agent.robot.arm import Pose
from cospal_agent.running.trial_log import read_log
from cospal_agent.world import BoardReset, HardwareFault
from lab_common.node import LATCHED

pytestmark = [pytest.mark.gazebo, pytest.mark.timeout(1200)]

BRIDGE = "cospal_agent.robot.gazebo"
SMALL_BOARD = """
shape: [2, 3, 3]
holes: [{kind: star, cell: [0, 0], orientation: 1}, {kind: triangle, cell: [1, 2], orientation: 7}]
pieces: [{kind: star, cell: [1, 1, 1], orientation: 5}, {kind: triangle, cell: [1, 1, 2], orientation: 7}]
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
    with GazeboLab(speed=SPEED) as lab:
        assert lab.world.board == Board.load(BOARD)
        for move, legal, cell in cases:
            assert (lab.world.attempt(move), lab.world.board.pieces[0].cell) == (legal, cell), move
        assert harm(lab) == ("0", "0")


def test_random_legal_moves_succeed():
    with GazeboLab(speed=SPEED) as lab:
        outcomes = Counter(islice(legal_moves(lab, Random(1)), 25))
        assert set(outcomes) == {(place, True) for place in PLACES}
        assert harm(lab) == ("0", "0")


def test_a_lost_piece_resets_the_board_and_a_touch_is_counted():
    with GazeboLab(speed=SPEED) as lab:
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
        arm.move(over, 0.5, unchecked)
        with pytest.raises(HardwareFault, match="has not arrived"):
            arm.move(over._replace(z=0.029), 0.1, unchecked)  # a millimetre into the board
        assert harm(lab)[0] != "0"


def test_the_agents_node_learns_from_nothing_and_solves(ros, tmp_path):
    board, log = tmp_path / "board.yaml", tmp_path / "trials.jsonl"
    board.write_text(SMALL_BOARD)
    given = yaml.safe_load((CONFIG / "gazebo.yaml").read_text())["/**/cospal_agent"]["ros__parameters"]
    bridge = ros.start(BRIDGE, {"board": board, "speed": SPEED})
    agent = ros.start("cospal_agent", {**given, "board": board, "log": log, "max_attempts": 70})
    progress = ros.listen(String, "cospal_agent/progress", LATCHED)

    def ends_in(*states):
        ros.wait(lambda: json.loads(progress[-1].data)["state"] in (*states, "fault", "paused"), timeout=1000)
        last = json.loads(progress[-1].data)
        assert last["state"] in states, last["message"]
        return last

    ros.says("cospal_agent: tracker", "sees all 2 pieces")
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
    arguments = [CONFIG / "gazebo.yaml", tmp_path / "board.yaml", "--attempts", "12", "--no-window"]
    command = [sys.executable, "-m", "induction_lab.demo.gazebo", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert "pieces are in holes" in result.stdout

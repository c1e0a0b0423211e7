"""The node on an emulated gantry, with a tracker that sees pieces at rest."""

import json
import signal
from pathlib import Path

import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import Point, Pose, PoseStamped
from std_msgs.msg import String

from cospal_agent.running.trial_log import read_log
from lab_common.node import LATCHED
from test.sorter.grbl_emulator import GrblEmulator

SAMPLE_LOG = Path(__file__).parents[1] / "samples" / "trials_v1.jsonl"


def test_nothing_moves_before_start_and_everything_stops_it(ros, tmp_path, request):
    grbl = GrblEmulator(tmp_path / "ttyUSB0")
    request.addfinalizer(grbl.unplug)
    board, log = tmp_path / "board.yaml", tmp_path / "t.jsonl"
    board.write_text("{shape: [2, 3, 4], pieces: [{kind: star, cell: [0, 0, 1]}]}")
    log.write_text(SAMPLE_LOG.read_text().replace('"grid"', '"grbl"'))  # as after a restart
    tracker = ros.node.create_publisher(PoseStamped, "pieces/star_1/pose", 1)
    ros.node.create_timer(0.05, lambda: tracker.publish(PoseStamped(pose=Pose(position=Point(z=0.036)))))
    parameters = {
        "world": "grbl",
        "board": board,
        "log": log,
        "autostart": True,
        "grbl.port": grbl.port,
        "grbl.grip_seconds": 0.01,
        "motion.board_pose": [-0.4, -0.4, -0.3, 0.0],
        "motion.margin": 0.5,
        "tracker.board_pose": [0.0] * 6,
        "tracker.stale_after": 30.0,
    }
    node = ros.start("cospal_agent", parameters)
    progress = ros.listen(String, "cospal_agent/progress", LATCHED)

    def start_moving():
        grbl.creep = False
        grbl.on_change = lambda: setattr(grbl, "creep", True)  # once it has homed, or switched the gripper
        assert ros.trigger("cospal_agent/start").success
        ros.wait(lambda: grbl.state == "Jog", "a move")

    def reaches(state):
        ros.wait(lambda: progress and json.loads(progress[-1].data)["state"] == state, state)

    ros.says("cospal_agent: tracker", "sees all")
    assert "before start" in ros.trigger("cospal_agent/solve").message
    assert grbl.lines == []

    twin = ros.node.create_publisher(String, "cospal_agent/progress", LATCHED)  # as a simulated agent has
    ros.says("cospal_agent", "another cospal_agent")
    assert not ros.trigger("cospal_agent/start").success
    ros.node.destroy_publisher(twin)
    ros.says("cospal_agent", "waiting for start")
    assert grbl.lines == []

    start_moving()
    ros.trigger("cospal_agent/stop")
    reaches("stopped")
    assert (grbl.state, grbl.queue) == ("Idle", [])

    start_moving()
    grbl.hit_limit()
    reaches("fault")
    ros.says("cospal_agent: arm", "ALARM:1")

    start_moving()
    node.stop(signal.SIGINT)
    assert (grbl.state, grbl.queue, grbl.homings) == ("Idle", [], 3)
    assert len(read_log(log)) == 3  # none of the three interrupted attempts had an outcome


def test_a_misspelt_limit_on_movement_is_refused(ros):
    given = {"world": "grbl", "board": "board.yaml", "grbl.port": "none", "motion.sped": 0.01}
    node = ros.start("cospal_agent", given)
    ros.wait(lambda: node.poll() is not None, "the node's end")
    assert node.returncode
    assert "no parameter is called motion.sped; did you mean motion.speed?" in node.output

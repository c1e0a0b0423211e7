"""A second arm in Gazebo: seven joints, its URDF from robot_description, and real action servers."""

import json

import pytest
import yaml

pytest.importorskip("rclpy")

from std_msgs.msg import String

from lab_common.node import LATCHED
from test.arm.fake_table import CONFIG

pytestmark = [pytest.mark.gazebo, pytest.mark.timeout(1200)]

BOARD = """
shape: [3, 8, 4]
holes:
  - {kind: star, cell: [0, 0], orientation: 1}
  - {kind: triangle, cell: [2, 7], orientation: 7}
  - {kind: bar, cell: [0, 7], orientation: 2}
pieces:
  - {kind: star, cell: [1, 4, 1], orientation: 1}
  - {kind: triangle, cell: [1, 4, 2], orientation: 4}
  - {kind: bar, cell: [2, 0, 1], orientation: 0}
"""


def test_the_agent_finishes_a_board_with_an_fr3_through_action_servers(ros, cli, tmp_path):
    """To save minutes, it has made its first attempts in the grid. Only the last few are the FR3's."""
    board, log = tmp_path / "board.yaml", tmp_path / "trials.jsonl"
    board.write_text(BOARD)
    cli("explore", "--shape", "3x8x4", "--attempts", 400, "--log", log)
    log.write_text(log.read_text().replace('"grid"', '"ros2_control"'))
    given = yaml.safe_load((CONFIG / "gazebo.yaml").read_text())["/**/cospal_agent"]["ros__parameters"]
    given["tracker"] = {"board_pose": [0.4, -0.315, 0.03, 0.0, 0.0, 0.0], "stale_after": 10.0}
    given["arm"] |= {"urdf": "", "base_link": "fr3_link0", "tool_link": "fr3_hand"}
    given["gripper"] |= {"action": "gripper_controller/gripper_cmd"}
    bridge = ros.start(
        "cospal_agent.robot.gazebo", {"board": board, "speed": 5.0, "arm": "fr3", "actions": True}
    )
    agent = ros.start("cospal_agent", {**given, "board": board, "log": log, "max_attempts": 8})
    progress = ros.listen(String, "cospal_agent/progress", LATCHED)

    def call(service, *ends):
        assert ros.trigger(f"cospal_agent/{service}").success
        ros.wait(lambda: json.loads(progress[-1].data)["state"] in (*ends, "fault", "paused"), timeout=1000)
        last = json.loads(progress[-1].data)
        assert last["state"] in ends, last["message"]
        return last

    ros.says("cospal_agent: tracker", "sees all 3 pieces")
    ros.says("cospal_agent: arm", "connected")
    assert not ros.node.count_subscribers(f"{ros.namespace}/joint_trajectory_controller/joint_trajectory")
    assert call("start", "learned", "stopped")["rules"]
    solution = call("solve", "solved", "stuck")["solution"]
    assert (sorted(solution["inserted"]), solution["failed"]) == (["bar_1", "star_1", "triangle_1"], 0)
    values = {pair.key: pair.value for pair in ros.says("gazebo_bridge", "running").values}
    assert (values["gripper contacts with the board"], values["resets"]) == ("0", "0")
    agent.stop()
    bridge.stop()

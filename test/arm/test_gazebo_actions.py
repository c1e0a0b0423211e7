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
shape: [2, 3, 3]
holes: [{kind: star, cell: [0, 0], orientation: 1}, {kind: triangle, cell: [1, 2], orientation: 7}]
pieces: [{kind: star, cell: [1, 1, 1], orientation: 5}, {kind: triangle, cell: [1, 1, 2], orientation: 4}]
"""


def test_the_agent_finishes_a_board_with_an_fr3_through_action_servers(ros, tmp_path):
    board = tmp_path / "board.yaml"
    board.write_text(BOARD)
    given = yaml.safe_load((CONFIG / "gazebo.yaml").read_text())["/**/cospal_agent"]["ros__parameters"]
    given["tracker"] = {"board_pose": [0.4, -0.315, 0.03, 0.0, 0.0, 0.0], "stale_after": 10.0}
    given["arm"] |= {"urdf": "", "base_link": "fr3_link0", "tool_link": "fr3_hand"}
    given["gripper"] |= {"action": "gripper_controller/gripper_cmd"}
    bridge = ros.start(
        "cospal_agent.robot.gazebo", {"board": board, "speed": 5.0, "arm": "fr3", "actions": True}
    )
    agent = ros.start("cospal_agent", {**given, "board": board, "log": tmp_path / "log", "max_attempts": 70})
    progress = ros.listen(String, "cospal_agent/progress", LATCHED)

    def call(service, *ends):
        assert ros.trigger(f"cospal_agent/{service}").success
        ros.wait(lambda: json.loads(progress[-1].data)["state"] in (*ends, "fault", "paused"), timeout=1000)
        last = json.loads(progress[-1].data)
        assert last["state"] in ends, last["message"]
        return last

    ros.says("cospal_agent: tracker", "sees all 2 pieces")
    ros.says("cospal_agent: arm", "connected")
    assert not ros.node.count_subscribers(f"{ros.namespace}/joint_trajectory_controller/joint_trajectory")
    assert call("start", "learned", "stopped")["rules"]
    assert sorted(call("solve", "solved", "stuck")["solution"]["inserted"]) == ["star_1", "triangle_1"]
    values = {pair.key: pair.value for pair in ros.says("gazebo_bridge", "running").values}
    assert (values["gripper contacts with the board"], values["resets"]) == ("0", "0")
    agent.stop()
    bridge.stop()

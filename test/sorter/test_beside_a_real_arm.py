"""A simulator's agent, started by mistake on the topics of a real arm."""

import pytest
import yaml

pytest.importorskip("rclpy")

from std_srvs.srv import Trigger

from test.arm.fake_controller import FakeController
from test.arm.fake_table import CONFIG


def test_a_simulators_agent_does_not_drive_another_arm(ros, tmp_path):
    real = FakeController(ros.node)
    given = yaml.safe_load((CONFIG / "gazebo.yaml").read_text())["/**/cospal_agent"]["ros__parameters"]
    ros.start("cospal_agent", {**given, "board": CONFIG / "gazebo_board.yaml", "log": tmp_path / "t.jsonl"})
    ros.says("cospal_agent", "another arm publishes")
    assert not ros.trigger("cospal_agent/start").success
    assert not real.received

    ros.node.create_service(Trigger, "gazebo_bridge/reset", lambda _, reply: reply)  # now it is the simulator
    ros.says("cospal_agent", "waiting for start")

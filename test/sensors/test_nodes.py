"""The real nodes, as processes, over real topics and pseudo-terminals."""

import json
import signal

import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Float64MultiArray, Int32, String

from lab_common.node import LATCHED


def test_any_start_order_and_restarts(ros, tmp_path):
    tokens, poses = ros.listen(Int32, "room/token"), ros.listen(PoseStamped, "room/robot2/pose")
    ports = {f"sensor_{n}.port": tmp_path / f"sensor_{n}" for n in (1, 2)} | {"rate": 20, "stale_after": 5}
    simulator_parameters = {"folder": tmp_path, "speed": 4, "behaviours": ["chasing"], "seconds": 0}

    bridge = ros.start("sensor_bridge", ports)
    ros.says("sensor_bridge: sensor_1", "is missing")
    ros.wait(lambda: tokens)
    assert {token.data for token in tokens} == {-1}
    assert not poses

    simulator = ros.start("sensor_bridge.simulation", simulator_parameters)
    ros.wait(lambda: poses and tokens[-1].data >= 0)
    assert poses[-1].header.frame_id == "room"
    layouts, truth = (
        ros.listen(String, "room/layout", LATCHED),
        ros.listen(String, "simulated_room/behaviour", LATCHED),
    )
    ros.wait(lambda: layouts and truth)
    assert json.loads(layouts[0].data)["robots"] == ["robot1", "robot2"]
    commands = ros.publisher(String, "simulated_room/command")
    commands.publish(String(data="dancing"))
    commands.publish(String(data="Circling"))
    ros.wait(lambda: len(truth) > 1)
    assert [message.data for message in truth] == ["chasing", "circling"]

    simulator.kill()
    ros.says("sensor_bridge: sensor_2", "unplugged")
    ros.wait(lambda: tokens[-1].data == -1)
    simulator = ros.start("sensor_bridge.simulation", simulator_parameters)
    ros.says("sensor_bridge: sensor_2", "reconnected")

    bridge.kill()
    bridge.wait()
    bridge = ros.start("sensor_bridge", ports)
    ros.wait(lambda: ros.health["sensor_bridge: sensor_2"].message == "sees robot1, robot2")
    ros.wait(lambda: tokens[-1].data >= 0)
    bridge.stop(signal.SIGTERM)
    simulator.stop()
    assert not (tmp_path / "sensor_1").is_symlink()


def test_pose_topics_as_a_sensor(ros):
    tokens = ros.listen(Int32, "room/token")
    sensor = {"protocol": "pose", "topics": ["mocap/a", "mocap/b"], "x": 2, "y": 1.5}
    bridge = ros.start("sensor_bridge", {f"sensor_1.{name}": value for name, value in sensor.items()})
    reliable = ros.publisher(PoseStamped, "mocap/a")
    best_effort = ros.publisher(PoseStamped, "mocap/b", qos_profile_sensor_data)
    frozen = []

    def track():
        for publisher, x in ((reliable, 1.0), (best_effort, -1.0)):
            message = PoseStamped()
            message.header.stamp = frozen[0] if frozen else ros.node.get_clock().now().to_msg()
            message.pose.position.x, message.pose.position.y = x, 1.0
            publisher.publish(message)

    ros.node.create_timer(0.05, track)
    ros.wait(lambda: tokens and tokens[-1].data == 4)  # ba
    frozen.append(ros.node.get_clock().now().to_msg())
    ros.says("sensor_bridge: sensor_1", "repeats an old pose")
    ros.wait(lambda: tokens[-1].data == -1)
    bridge.stop()


def test_parked_robots_are_found_by_their_latched_amcl_poses(ros):
    publishers = []
    for robot, x in (("robot1", 3.0), ("robot2", 1.0)):
        publishers.append(
            ros.publisher(PoseWithCovarianceStamped, f"/{robot}/amcl_pose", LATCHED, subscribers=0)
        )
        message = PoseWithCovarianceStamped()
        message.header.frame_id, message.pose.pose.position.x = "map", x
        publishers[-1].publish(message)
    positions = ros.listen(Float64MultiArray, "room/positions")
    bridge = ros.start("sensor_bridge", {"stale_after": 0.3})
    ros.wait(lambda: sum(list(reading.data) == [3, 0, 1, 0] for reading in positions) > 5)
    ros.node.destroy_publisher(publishers[1])
    ros.says("sensor_bridge", "no sensor sees robot2")
    bridge.stop()


def test_the_bridge_refuses_to_feed_on_its_own_poses(ros):
    bridge = ros.start(
        "sensor_bridge", {"sensor_1.protocol": "pose", "sensor_1.topics": ["room/robot1/pose", ""]}
    )
    assert bridge.wait(60) == 2
    assert "sensor_1.topics: room/robot1/pose is the bridge's own output" in bridge.output

"""ROS 2 as the distribution layer: nodes on two hosts, and ten rooms on one network."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("rclpy")

from std_msgs.msg import Int32, String

from lab_common.node import LATCHED


def ip(*arguments):
    subprocess.run(["ip", *arguments], check=True)


@pytest.fixture
def hosts():
    """Two network namespaces, joined by a veth pair and to nothing else."""
    names = [f"induction_lab_{os.getpid()}_{side}" for side in "ab"]
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", names[0]], check=False).returncode:
        pytest.skip("needs iproute2, and the right to make network namespaces")
    try:
        ip("netns", "add", names[1])
        ip("-n", names[0], "link", "add", "wire", "type", "veth", "peer", "name", "wire", "netns", names[1])
        for number, name in enumerate(names, 1):
            ip("-n", name, "address", "add", f"192.0.2.{number}/24", "dev", "wire")
            ip("-n", name, "link", "set", "wire", "up")
            ip("-n", name, "link", "set", "lo", "up")
        yield names
    finally:
        for name in names:
            ip("netns", "delete", name)


def test_bridge_and_learner_on_two_hosts_recover_from_a_cut_link(hosts, cli, tmp_path):
    cli("simulate", "-o", "runs.tsv", "--minutes", 3)
    cli("learn", "runs.tsv", "-o", "model.json")
    # Shared memory would get round the wire.
    network = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}
    command = [
        "ip",
        "netns",
        "exec",
        hosts[0],
        sys.executable,
        "-m",
        "test.front.two_hosts",
        tmp_path,
        hosts[1],
    ]
    result = subprocess.run(
        command,
        cwd=Path(__file__).parents[2],
        env=os.environ | network,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr


def test_ten_rooms_in_ten_namespaces_do_not_cross_talk(ros):
    from geometry_msgs.msg import PoseStamped

    from lab_common.room import Room

    spaces = [f"{ros.namespace}/room_{number}" for number in range(10)]
    for space in spaces:
        tracker = {"sensor_1.protocol": "pose", "sensor_1.topics": ["mocap/one", "mocap/two"]}
        ros.start("sensor_bridge", tracker, namespace=space)
        ros.start("mdl_learner", namespace=space)
    sightings = []
    for number, space in enumerate(spaces):  # the robots of room n stand where they make token n
        for topic, section in zip(("one", "two"), Room().sections(number), strict=True):
            pose = PoseStamped()
            pose.pose.position.x, pose.pose.position.y = Room().centre(int(section))
            sightings.append((ros.publisher(PoseStamped, f"{space}/mocap/{topic}"), pose))
        ros.publisher(String, f"{space}/behaviour/label").publish(String(data=f"label {number}"))
    ros.node.create_timer(0.2, lambda: [publisher.publish(pose) for publisher, pose in sightings])
    tokens = [ros.listen(Int32, f"{space}/room/token") for space in spaces]
    stores = [ros.listen(String, f"{space}/mdl_learner/windows", LATCHED) for space in spaces]

    for number in range(10):
        ros.wait(lambda n=number: stores[n] and json.loads(stores[n][-1].data)["count"], "a stored window")
        ros.wait(lambda n=number: sum(token.data >= 0 for token in tokens[n]) >= 10, "tokens")
        ros.wait(lambda n=number: f"room_{n}/mdl_learner: tokens" in ros.health, "the learner's health")
    for number in range(10):
        assert {token.data for token in tokens[number]} - {-1} == {number}
        assert list(json.loads(stores[number][-1].data)["minutes"]) == [f"label {number}"]

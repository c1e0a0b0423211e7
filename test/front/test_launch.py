"""The launch files, under the real `ros2 launch`, from a package built by colcon."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("launch_ros", reason="needs ROS 2's launch_ros, which has no wheel")
pytest.importorskip("colcon_ros", reason="needs colcon")

from std_msgs.msg import Int32, String

from lab_common.node import LATCHED
from test.ros_harness import Process


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    command = [sys.executable, "-m", "colcon", "build", "--paths", Path(__file__).parents[2]]
    subprocess.run(command, cwd=folder, check=True)
    return folder


@pytest.fixture
def launch(workspace, ros, tmp_path):
    def start(file, *arguments):
        script = f'source {workspace}/install/setup.bash && exec ros2 launch induction_lab "$@"'
        command = ["bash", "-c", script, "-", file, f"namespace:={ros.namespace}", "page_port:=0", *arguments]
        ros.processes.append(Process(command, tmp_path / "launch.log", cwd=tmp_path, start_new_session=True))
        return ros.processes[-1]

    yield start
    for process in ros.processes:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)


def interrupt(process, nodes):
    """Ctrl-C as a terminal sends it: to the launcher and to every node."""
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(60) == 0
    assert process.output.count("process has finished cleanly") == nodes, process.output
    assert "Traceback" not in process.output


def test_lab_names_a_missing_port(launch, ros, tmp_path):
    process = launch("lab.launch.py", f"sensor_1:={tmp_path}/absent")
    tokens, page = ros.listen(Int32, "room/token"), ros.listen(String, "lab_page/url", LATCHED)
    ros.says("sensor_bridge: sensor_1", "missing")
    ros.wait(lambda: tokens and page and {"cospal_agent", "mdl_learner: model"} <= ros.health.keys())
    assert {token.data for token in tokens} == {-1}
    interrupt(process, nodes=4)


def test_lab_starts_the_camera_for_an_arm_that_has_one(launch, ros):
    config = Path(__file__).parents[2] / "config"
    files = f"agent_config:={config}/ur5e.yaml", f"board:={config}/arm_board.yaml"
    launch("lab.launch.py", *files, "image_topic:=webcam/image")
    ros.says("board_camera", "/webcam/image")


def test_sim_runs_the_room_and_the_agent(launch, ros):
    process = launch("sim.launch.py", "sorter:=grid")
    tokens, progress = ros.listen(Int32, "room/token"), ros.listen(String, "cospal_agent/progress", LATCHED)
    current, page = ros.listen(String, "behaviour/current"), ros.listen(String, "lab_page/url", LATCHED)
    assert ros.trigger("cospal_agent/start").success
    ros.wait(lambda: current and page and any(token.data >= 0 for token in tokens))
    ros.wait(lambda: progress and json.loads(progress[-1].data)["attempts"] > 10)
    interrupt(process, nodes=5)


def test_sim_ends_beside_a_running_lab(launch, ros):
    ros.node.create_publisher(Int32, "room/token", 10)
    process = launch("sim.launch.py", "sorter:=grid")
    process.wait(60)
    assert "a running lab already publishes" in process.output


def test_replay_classifies_a_bag(launch, ros, cli):
    cli("simulate", "-o", "my bag", "--minutes", 2)
    cli("learn", "my bag", "-o", "model.json")
    current = ros.listen(String, "behaviour/current")
    process = launch("replay.launch.py", "bag:=my bag", "model:=model.json", "rate:=50")
    ros.wait(lambda: "finished cleanly" in process.output and len(current) >= 3000, "the end of the bag")
    assert len({message.data for message in current} - {"unknown"}) == 5
    interrupt(process, nodes=3)


def test_a_missing_parameter_file_is_refused(launch):
    process = launch("lab.launch.py", "agent_config:=absent.yaml")
    assert process.wait(60) != 0
    assert "agent_config:=absent.yaml is not a file" in process.output

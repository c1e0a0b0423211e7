"""The whole lab in simulation: the simulated room on pseudo-terminals, and the arm in Gazebo."""

from launch import LaunchDescription
from launch.actions import Shutdown
from launch_ros.actions import Node

from lab_common.files import state_folder
from lab_common.launching import Lab, config, describe_launch


def nodes(lab: Lab) -> list[Node]:
    values = lab.values
    # What is learned in simulation is kept apart from what the real lab has stored.
    folder = state_folder(values["namespace"]) / "sim"
    ports = {f"sensor_{n}.port": str(folder / f"sensor_{n}") for n in (1, 2)}
    room = {"room": values["room"], "folder": str(folder), "alone": "true"}
    return [
        lab.node("simulated_room", [], room, on_exit=Shutdown()),  # as it does beside a real lab
        lab.node("sensor_bridge", [], {"room": values["room"], **ports}),
        lab.learner(model=str(folder / "model.json"), windows=str(folder / "windows.jsonl")),
        *sorter(lab, str(folder)),
        *lab.page(),
    ]


def sorter(lab: Lab, folder: str) -> list[Node]:
    values = lab.values
    world = lab.choice("sorter", ("gazebo", "grid"))
    agent = {
        "strategy": values["strategy"],
        "board": values["board"],
        "log": f"{folder}/trials_{world}.jsonl",
    }
    if world == "grid":
        return [lab.node("cospal_agent", [config("cospal_agent.yaml")], agent)]
    board = {"board": values["board"] or config("gazebo_board.yaml")}
    file, bridge, camera = config("gazebo.yaml"), board | {"window": values["window"]}, []
    if lab.choice("tracker", ("poses", "camera")) == "camera":
        bridge |= {"board_camera": "true", "poses": "false"}
        agent |= {"tracker.source": "camera"}
        camera = [lab.node("board_camera", [], board | {"config": file})]
    return [
        lab.node("gazebo_bridge", [file], bridge),
        *camera,
        lab.node("cospal_agent", [file], agent | board),
    ]


def generate_launch_description() -> LaunchDescription:
    arguments = {
        "sorter": ("gazebo", "gazebo, or grid to do without physics."),
        "tracker": ("poses", "What the agent sees by in Gazebo: poses, or camera."),
        "window": ("false", "Whether Gazebo opens its window."),
        "strategy": ("", "How the agent explores: curious, bootstrap or passive."),
        "board": ("", "The sorter's YAML file."),
    }
    return describe_launch(arguments, nodes)

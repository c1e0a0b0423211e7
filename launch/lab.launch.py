"""The whole lab on real devices: sensor bridge, learner, agent and live page."""

from pathlib import Path

import yaml
from launch import LaunchDescription
from launch_ros.actions import Node

from lab_common.launching import Lab, config, describe_launch


def nodes(lab: Lab) -> list[Node]:
    values = lab.values
    bridge = {
        "room": values["room"],
        "sensor_1.port": values["sensor_1"],
        "sensor_2.port": values["sensor_2"],
    }
    agent = {"strategy": values["strategy"], "board": values["board"]}
    return [
        lab.node("sensor_bridge", [lab.file("bridge_config")], bridge),
        lab.learner(),
        lab.node("cospal_agent", [lab.file("agent_config")], agent),
        *camera(lab),
        *lab.page(),
    ]


def camera(lab: Lab) -> list[Node]:
    file = lab.file("agent_config")
    given = {"config": file, "board": lab.values["board"], "image_topic": lab.values["image_topic"]}
    return (
        [lab.node("board_camera", [file], given)]
        if wants_camera(yaml.safe_load(Path(file).read_bytes()))
        else []
    )


def wants_camera(values: object, name: str = "") -> bool:
    if isinstance(values, dict):
        return any(wants_camera(value, f"{name}.{key}") for key, value in values.items())
    return name.endswith(".tracker.source") and values == "camera"


def generate_launch_description() -> LaunchDescription:
    arguments = {
        "sensor_1": ("", "The first sensor's serial port."),
        "sensor_2": ("", "The second sensor's serial port."),
        "bridge_config": (config("sensor_bridge.yaml"), "The sensor bridge's parameter file."),
        "strategy": ("", "How the agent explores: curious, bootstrap or passive."),
        "board": ("", "The sorter's YAML file."),
        "image_topic": ("", "The camera's Image topic, if agent_config has tracker.source: camera."),
        "agent_config": (config("cospal_agent.yaml"), "The agent's parameter file, which chooses the arm."),
    }
    return describe_launch(arguments, nodes)

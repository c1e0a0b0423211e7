"""Play a recording to the learner, and watch it on the live page. Needs no rosbag2 player."""

import time

from launch import LaunchDescription
from launch_ros.actions import Node

from lab_common.files import state_folder
from lab_common.launching import Lab, describe_launch


def nodes(lab: Lab) -> list[Node]:
    if not lab.values["bag"]:
        raise ValueError("name the recording to play: bag:=PATH")
    player = {
        name: lab.values[name] for name in ("bag", "rate", "room", "labels", "token_topic", "label_topic")
    }
    # Each replay stores its windows apart: in one store they would be counted twice.
    folder = state_folder(lab.values["namespace"]) / "replay"
    windows = folder / time.strftime("windows_%Y%m%d_%H%M%S.jsonl")
    learner = lab.learner(model=str(folder / "model.json"), windows=str(windows))
    return [learner, *lab.page(), lab.node("bag_replay", [], player)]


def generate_launch_description() -> LaunchDescription:
    arguments = {
        "bag": ("", "A rosbag2 (folder, .mcap or .db3), CSV or TSV."),
        "rate": ("", "How many times faster than real time to play."),
        "labels": ("", "A CSV of start, end and label, in place of the recording's labels."),
        "token_topic": ("", "The bag's topic of tokens."),
        "label_topic": ("", "The bag's topic of labels."),
    }
    return describe_launch(arguments, nodes)

"""The `bag_replay` executable: a recording on the lab's topics, with no need of rosbag2's player."""

from lab_common.startup import run


def main() -> None:
    run("mdl_learner.replay.node:BagReplay")

import signal
from pathlib import Path

import pytest

PROBE, ROOT = "test.common.probe_node", Path(__file__).parents[2]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_whole_numbers_stand_for_floats_and_signals_end_a_node_cleanly(ros, number):
    node = ros.start(PROBE, {"rate": 5, "group.pose": [1, 2], "group.poze": 0}, cwd=ROOT)
    ros.says("probe: part", "5.0 at (1.0, 2.0)")
    node.send_signal(number)  # under ros2 launch, Ctrl-C comes from the terminal and from the launcher
    node.stop(number)
    assert "closed while ROS was up: True" in node.output
    assert "did you mean group.pose?" in node.output


def test_a_bad_parameter_is_refused_at_start(ros):
    node = ros.start(PROBE, {"rate": -5}, cwd=ROOT)
    assert node.wait() == 2
    assert node.output.endswith("/probe parameters: rate: Input should be greater than 0 (got -5)\n")

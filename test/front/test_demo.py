import re

import pytest


def test_the_demo_learns_classifies_and_solves(cli):
    pytest.importorskip("rclpy")
    output = cli("demo", "--minutes", 3).stdout
    right, shown = map(int, re.search(r"(\d+) of (\d+) agree", output).groups())
    assert len(re.findall(r"^ +\d+ s  [a-d]{2} +\w+ +\w+$", output, re.MULTILINE)) == shown
    assert right > shown / 5  # what one fixed answer would get
    assert "nothing left to test" in output
    assert "cospal_agent/solve: " in output

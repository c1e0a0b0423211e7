import re

import pytest

BEHAVIOURS = ["avoiding", "chasing", "patrolling", "random_walking", "wall_following"]


def test_the_demo_learns_classifies_and_solves(cli):
    """The nodes run on the wall clock, so the accuracy varies from run to run; it has tests of its own."""
    pytest.importorskip("rclpy")
    output = cli("demo", "--minutes", 2).stdout
    assert f"learned {', '.join(BEHAVIOURS)};" in output
    rows = re.findall(r"^ +\d+ s  \S+ +(\w+) +(\w+)$", output, re.MULTILINE)
    assert {truth for truth, _ in rows} == set(BEHAVIOURS)
    assert any(truth == answer for truth, answer in rows)
    assert f"{sum(truth == answer for truth, answer in rows)} of {len(rows)} agree" in output
    assert "cospal_agent/solve: solved: 8 of 8 pieces" in output
    rules = output.partition("Its rules:")[2].partition("cospal_agent/solve")[0]
    assert "goes into an uncovered hole" in " ".join(rules.split())
    assert len(re.findall(r"\w+", rules)) <= 80

"""The page, the real agent, and an arm behind a fake controller."""

import pytest

pytest.importorskip("playwright.sync_api")
pytest.importorskip("rclpy")

from visualization_msgs.msg import Marker, MarkerArray

from cospal_agent.running.trial_log import read_log
from lab_common.node import LATCHED
from test.arm.fake_controller import PARAMETERS, FakeController
from test.arm.fake_table import CONFIG
from test.page.browser import press_twice


@pytest.fixture
def shows(ros, tab):
    def wait(selector, text):
        """The controller runs only while the harness waits, and then should not wait for the browser."""
        ros.wait(lambda: ros.spin(0.1) or text in tab.locator(selector).inner_text(), f"{text} in {selector}")

    return wait


def test_the_arm_moves_only_on_a_second_press_and_stop_halts_it_during_a_move(ros, start_page, tab, shows):
    fake, log = FakeController(ros.node), ros.folder / "trials.jsonl"
    given = {"world": "ros2_control", "board": CONFIG / "gazebo_board.yaml", "log": log}
    ros.start("cospal_agent", {**PARAMETERS, **given})
    tab.goto(start_page().url)
    ros.says("cospal_agent: arm", "connected")
    ros.says("cospal_agent: tracker", "sees all 6 pieces")

    shows("#agent-state", "Idle")
    start = tab.locator("#start")
    start.evaluate("button => { button.focus(); button.click(); button.click(); button.blur() }")
    ros.spin(0.5)
    assert not fake.received  # a double click is no second press

    for stop in (tab.get_by_role("button", name="Stop arm").click, lambda: tab.keyboard.press("Escape")):
        assert press_twice(start) == "Move the arm?"
        ros.wait(lambda: len(fake.steps) > 3, "a move")
        fake.blocked, sent = True, len(fake.received)  # so the move lasts however slow the browser is
        stop()
        ros.wait(lambda sent=sent: len(fake.received) > sent, "a command to hold")
        (hold,) = fake.received[-1].points
        assert hold.positions == pytest.approx(fake.joints)
        fake.blocked = False
        shows("#agent-state", "Stopped")
        ros.wait(lambda: not fake.steps)
        assert fake.joints == pytest.approx(hold.positions)
    assert read_log(log) == []


def test_a_rehearsal_in_single_step_shows_each_move_and_waits_for_a_press(ros, start_page, tab, shows):
    fake, log = FakeController(ros.node), ros.folder / "trials.jsonl"
    given = {"world": "ros2_control", "board": CONFIG / "gazebo_board.yaml", "log": log}
    ros.start("cospal_agent", {**PARAMETERS, **given, "motion": PARAMETERS["motion"] | {"single_step": True}})
    pictures = ros.listen(MarkerArray, "cospal_agent/next_move", LATCHED)
    tab.goto(start_page().url)
    ros.says("cospal_agent: arm", "connected")
    ros.says("cospal_agent: tracker", "sees all 6 pieces")

    shows("#agent-state", "Idle")
    assert press_twice(tab.locator("#rehearse")) == "Move the arm?"
    shows("#next-move", "open the fingers")
    assert not fake.received
    tab.locator("#step").click()
    shows("#next-move", "above cell (0, 0)")
    assert len(fake.received) == 1
    assert tab.locator("#board .next line").count() == 1
    (arrow,) = ros.wait(lambda: [marker for marker in pictures[-1].markers if marker.points])
    assert (arrow.type, arrow.points[0].x) == (Marker.ARROW, pytest.approx(fake.table.hand[0], abs=1e-3))
    assert (arrow.points[1].x, arrow.points[1].y) == (0, 0)

    assert press_twice(tab.locator("#resume")) == "Move without waiting?"
    shows("#agent-message", "Rehearsed")
    assert "before start" in ros.trigger("cospal_agent/reshuffle").message
    assert (fake.table.closed, fake.table.crashes, read_log(log)) == (False, [], [])

"""Behaviours that nobody has taught, from the simulator's tracks to a name on the page."""

import re
import time

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
pytest.importorskip("rclpy")

from lab_common.room import Room  # noqa: E402
from sensor_bridge.simulation.recording import record  # noqa: E402
from test.learner.helpers import Lab  # noqa: E402


def play(lab, script, seed):
    """Returns the last answer to each behaviour of the script."""
    return [lab.send(run.tokens, run.positions)[-1] for run in record(Room(), script, seed)]


def shown_during(lab, tab, behaviour, expected):
    """Let the robots go on until the page gives the answer, and return its words on that."""
    runs = record(Room(), [(behaviour, 3000)], seed=9)
    readings = ((token, at) for run in runs for token, at in zip(run.tokens, run.positions, strict=True))

    def shown():
        lab.send(*zip(next(readings), strict=True))
        answer, *words = tab.locator("#current, #reason").all_inner_texts()
        return answer == expected and not re.match("No readings|$", words[0]) and words

    return lab.ros.wait(shown, f"{expected} on the page")[0]


def name_group(group, name):
    expect(group.locator(".tracks path").first).to_have_attribute("d", re.compile(r"M[\d.,]+L"))
    group.get_by_label("Name this behaviour").fill(name)
    group.get_by_text("Teach").click()


def test_behaviours_are_discovered_and_named_then_a_new_one_is_noticed_named_and_recognised(
    ros, start_page, tab
):
    page, lab = start_page(), Lab(ros)
    tab.goto(page.url)
    groups = tab.locator("#groups > li")

    def learned(*names):
        expect(tab.locator("#lanes bdi")).to_have_text(list(names))
        expect(tab.locator("#learn")).to_be_enabled()

    play(lab, [("wall_following", 300), ("chasing", 300)] * 4, seed=1)
    tab.locator("#discover").click()
    for left, name in [(2, "first"), (1, "second")]:
        expect(groups).to_have_count(left)
        name_group(groups.first, name)
    learned("first", "second")

    began = time.time()
    walls, chase, new = play(lab, [("wall_following", 200), ("chasing", 200), ("circling", 450)], seed=2)
    assert ({walls, chase}, new) == ({"first", "second"}, "unknown")
    assert " than " in shown_during(lab, tab, "circling", "unknown")
    expect(groups.first).to_contain_text("Unknown")
    name_group(groups.last, "orbiting")
    learned("first", "second", "orbiting")
    assert play(lab, [("wall_following", 200), ("circling", 200)], seed=4) == [walls, "orbiting"]
    assert "robot" in shown_during(lab, tab, "circling", "orbiting")

    statuses = [status for event in lab.events for status in event.status]
    changes = [(status.name, status.message) for status in statuses]
    alarm = changes.index(("unknown", "started"))
    assert changes[alarm - 1] in [(walls, "ended"), (chase, "ended")]
    stamps = [event.header.stamp.sec for event in lab.events for _ in event.status]
    assert int(began) <= stamps[alarm] <= time.time()
    assert {("unknown", "ended"), ("orbiting", "started")} <= set(changes[alarm:])

    tab.get_by_text("3 behaviours learned").click()
    known = tab.locator("#known .group", has_text="orbiting")
    expect(known.locator(".sentences")).to_contain_text("robot")
    expect(known.locator(".tracks").first).to_be_visible()
    known.get_by_text("Automata").click()
    expect(tab.get_by_alt_text("The automata of orbiting")).not_to_have_js_property("naturalWidth", 0)
    known.get_by_label("Other name").fill("first")
    tab.keyboard.press("Enter")
    learned("first", "second")

"""A lab whose robots are known only by /tf: the real bridge, learner and page, with no sensor configured."""

import importlib.util
import math
import os
import threading
from itertools import count
from pathlib import Path

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
pytest.importorskip("rclpy")

from rosgraph_msgs.msg import Clock  # noqa: E402
from std_msgs.msg import Float64MultiArray  # noqa: E402

from lab_common.node import LATCHED  # noqa: E402
from test.page.browser import add_behaviour  # noqa: E402
from test.robots import nav2_tf, serialised, tf  # noqa: E402

ROOM = """
width: 7
depth: 5
origin: [-3.5, -2.5]
robots: [tb1, tb2]
zones: {dock: [[-3, -2], [-2, -2], [-2, -1]]}
"""
STEP, SPEED = 0.2, 8  # simulated seconds between transforms, and their pace
MOTIONS = {
    "circling": lambda robot, t: (2.5 * math.cos(t / 3 + 3 * robot), 1.8 * math.sin(t / 3 + 3 * robot)),
    "parked": lambda robot, t: (-2.5 + 5 * robot, -1.5),
}


@pytest.fixture
def robots(ros, monkeypatch):
    """A fast simulation that publishes /tf, /tf_static and /clock, and acts out `robots["motion"]`."""
    if not importlib.util.find_spec("tf2_msgs"):
        stand_ins = Path(__file__).parents[1] / "sensors" / "stand_ins"
        monkeypatch.syspath_prepend(stand_ins)
        monkeypatch.setenv("PYTHONPATH", str(stand_ins), prepend=os.pathsep)
    from tf2_msgs.msg import TFMessage

    moving, clock = (
        ros.node.create_publisher(TFMessage, "/tf", 100),
        ros.node.create_publisher(Clock, "/clock", 1),
    )
    fixed = ros.node.create_publisher(TFMessage, "/tf_static", LATCHED)
    fixed.publish(serialised(tf(0, ("map", "floor", 1, 0, 0), ("world", "map", 9, 9, 1))))
    state, ended = {"motion": "circling"}, threading.Event()

    def simulate():
        for step in count(1):
            now = Clock()
            now.clock.sec, now.clock.nanosec = divmod(round(step * STEP * 1e9), 10**9)
            for robot in range(2):
                place = MOTIONS[state["motion"]](robot, step * STEP)
                for _, message in nav2_tf(robot, step * STEP, place, prefix=f"tb{robot + 1}/"):
                    moving.publish(serialised(message))
            clock.publish(now)
            if ended.wait(STEP / SPEED):
                return

    (thread := threading.Thread(target=simulate)).start()
    yield state
    ended.set()
    thread.join()


def test_label_learn_and_see_the_answer_and_the_robots(ros, robots, start_page, tab):
    (room := ros.folder / "room.yaml").write_text(ROOM)
    bridge = ros.start("sensor_bridge", {"room": room})
    ros.start("mdl_learner", {"room": room})
    tab.goto(start_page().url)
    positions = ros.listen(Float64MultiArray, "room/positions", qos=1)
    ros.says("sensor_bridge: sensor_1", "tb2 from tf frame tb2/base_footprint in map")
    ros.wait(lambda: "readings follow it" in bridge.output, "the bridge to go over to /clock")
    expect(tab.locator("#floor .zone")).to_have_text("dock")

    buttons = {motion: add_behaviour(tab, motion) for motion in MOTIONS}
    for motion in MOTIONS:
        robots["motion"] = motion
        if motion == "parked":  # the bridge may lag behind on a busy machine
            ros.wait(lambda: list(positions[-1].data) == pytest.approx([-2.5, -1.5, 2.5, -1.5]), "parking")
        buttons[motion].click()
        expect(buttons[motion]).to_have_attribute("aria-pressed", "true")
        positions.clear()
        ros.wait(lambda: sum(math.isfinite(sum(reading.data)) for reading in positions) > 120, "a window")
        tab.locator("#end-label").click()
        expect(buttons[motion]).to_have_attribute("aria-pressed", "false")
    assert list(positions[-1].data) == pytest.approx([-2.5, -1.5, 2.5, -1.5])
    floor = tab.locator("#floor").bounding_box()
    left, right = (robot.bounding_box() for robot in tab.locator("#floor .robot").all())
    assert (
        left["x"]
        < floor["x"] + floor["width"] / 3
        < floor["x"] + floor["width"] * 2 / 3
        < right["x"] + right["width"]
    )
    assert min(left["y"], right["y"]) > floor["y"] + floor["height"] / 2

    tab.locator("#learn").click()
    for motion in MOTIONS:
        robots["motion"] = motion
        expect(tab.locator("#current")).to_have_text(motion)

"""The page in headless Chromium, against the real nodes."""

import json
import re
import signal
from urllib.parse import urlsplit

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
pytest.importorskip("rclpy")

from std_msgs.msg import Int32, String  # noqa: E402

from lab_common.health import Level  # noqa: E402
from lab_common.node import LATCHED  # noqa: E402
from test.page.browser import add_behaviour, overflows  # noqa: E402

TOKEN = "0123456789abcdef"
MARKUP = "<img src=x onerror=alert(1)>"
ODD_LABELS = [MARKUP, '"it\'s" مطاردة 追跡', "__proto__", "W" * 200]


def start_room(ros, speed):
    ports = {f"sensor_{n}.port": ros.folder / f"sensor_{n}" for n in (1, 2)}
    ros.start("sensor_bridge.simulation", {"folder": ros.folder, "speed": speed, "seconds": 0})
    return ros.start("sensor_bridge", {"rate": 5 * speed, **ports})


def test_label_learn_classify_then_start_and_stop_the_agent(ros, start_page, tab):
    start_room(ros, speed=40)
    ros.start("mdl_learner")
    ros.start("cospal_agent", {"strategy": "passive", "rate": 10})
    tab.goto(start_page().url)
    perform = ros.publisher(String, "simulated_room/command")
    tokens = ros.listen(Int32, "room/token", qos=1)
    progress = ros.listen(String, "cospal_agent/progress", LATCHED)
    expect(tab.locator("#floor .robot")).to_have_count(2)
    expect(tab.locator("#health")).to_contain_text("Every robot is in view")
    expect(tab.locator("#reason")).to_contain_text("Nothing has been learned yet")

    def record(behaviour, begin):
        perform.publish(String(data=behaviour))
        begin()
        expect(buttons[behaviour]).to_have_attribute("aria-pressed", "true")
        tokens.clear()
        ros.wait(lambda: sum(token.data >= 0 for token in tokens) > 200, "a window of tokens")
        tab.locator("#end-label").click()
        expect(buttons[behaviour]).to_have_attribute("aria-pressed", "false")

    buttons = {name: add_behaviour(tab, name) for name in ("standing_still", "wall_following")}
    for key, (behaviour, button) in enumerate(buttons.items(), 1):
        record(behaviour, button.click)
        record(behaviour, lambda key=key: tab.keyboard.press(str(key)))
        expect(button).to_contain_text(re.compile(r"[1-9]\d*\.\d min"))
    tab.locator("#learn").click()
    expect(tab.locator("#accuracy")).to_contain_text(re.compile(r"\d+%.*cross-validated accuracy"))
    for behaviour in ("standing_still", "wall_following"):
        perform.publish(String(data=behaviour))
        expect(tab.locator("#current")).to_have_text(behaviour)
    expect(tab.locator("#lanes .line")).to_have_count(2)
    expect(tab.locator("#lanes .line").first).to_have_attribute("d", re.compile(r"M[\d.,]+ "))

    expect(tab.locator("#agent-state")).to_have_text("Idle")
    expect(tab.locator("#board .piece").first).to_be_visible()
    for stop in (tab.get_by_role("button", name="Stop arm").click, lambda: tab.keyboard.press("Escape")):
        tab.get_by_role("button", name="Start").click()
        expect(tab.locator("#agent-state")).to_have_text("Exploring")
        expect(tab.locator("#attempts tbody tr").first).to_contain_text("legal")
        stop()
        expect(tab.locator("#agent-state")).to_have_text("Stopped")
    attempts = int(tab.locator("#tally dd").first.inner_text())
    ros.wait(lambda: progress and json.loads(progress[-1].data)["attempts"] == attempts, "the same count")

    tab.set_viewport_size({"width": 360, "height": 640})
    tab.locator("#health").scroll_into_view_if_needed()
    expect(tab.get_by_role("button", name="Stop arm")).to_be_in_viewport(ratio=1)
    assert not overflows(tab)


def test_odd_labels_stay_text_and_a_window_can_be_discarded(ros, start_page, tab):
    start_room(ros, speed=6)
    ros.start("mdl_learner")
    tab.set_viewport_size({"width": 360, "height": 640})
    tab.goto(start_page().url)
    labels = ros.listen(String, "behaviour/label")
    ros.says("sensor_bridge", "every robot is in view")
    for name in ODD_LABELS:
        button = add_behaviour(tab, name)
        button.click()
        expect(tab.locator("#recording")).to_have_text(f"Recording {name}")
        expect(button).not_to_contain_text("0.0 min")
    assert not overflows(tab)
    tab.keyboard.press("0")
    ros.wait(lambda: [label.data for label in labels] == [*ODD_LABELS, ""], "the labels, unchanged")
    tab.keyboard.press("l")
    expect(tab.locator("#lanes bdi")).to_have_text(ODD_LABELS)
    assert tab.locator("main img[onerror]").count() == 0
    assert not overflows(tab)

    tab.get_by_text("4 windows stored").click()
    tab.locator("#windows li", has_text=MARKUP).get_by_text("Discard").click()
    expect(tab.locator("#windows bdi")).to_have_text(ODD_LABELS[:0:-1])
    assert not overflows(tab)
    names = tab.locator("#labels bdi, #lanes bdi, #windows bdi")
    assert not any(names.evaluate_all("names => names.map(name => name.scrollWidth > name.clientWidth)"))


def test_nothing_stale_is_shown_when_nodes_die_or_the_connection_is_lost(ros, start_page, tab):
    nodes = [start_room(ros, speed=1), ros.start("mdl_learner"), ros.start("cospal_agent")]
    page = start_page()
    tab.goto(page.url)
    live = [tab.locator(part).first for part in ("#floor .robot", "#current", "#learn", "#board", "#tally")]

    def expect_live(visible):
        for part in live:
            expect(part).to_be_visible(visible=visible)

    expect_live(True)
    page.send_signal(signal.SIGSTOP)  # as when a cable is cut: nothing closes, and nothing comes
    expect(tab.locator("#offline")).to_contain_text("No connection")
    expect_live(False)
    expect(tab.get_by_role("button", name="Stop arm")).to_be_enabled()
    page.send_signal(signal.SIGCONT)
    expect_live(True)

    for node in nodes:
        node.kill()
    expect_live(False)
    expect(tab.locator("#health-summary")).to_have_text("3 faults")
    expect(tab.locator("#sorter")).to_contain_text("cospal_agent has stopped answering")
    expect(tab.locator("#connection")).to_have_text("Live")
    ros.start("cospal_agent")
    expect(tab.locator("#board")).to_be_visible()

    page.stop()
    expect(tab.locator("#connection")).to_have_text("Offline")
    tab.keyboard.press("Escape")
    expect(tab.locator("#notice")).to_contain_text("Stop is NOT confirmed")
    start_page(port=urlsplit(page.url).port)
    expect(tab.locator("#board")).to_be_visible()
    expect(tab.locator("#notice")).to_be_hidden()  # the agent is seen to be still


def test_the_token_is_asked_for_and_damaged_data_stays_in_its_panel(ros, start_page, tab):
    """The agent is played by the test, which also publishes damaged data and another room's health."""
    from diagnostic_msgs.msg import DiagnosticArray

    from lab_common.node import json_message, status

    page = start_page(host="127.0.0.2", token=TOKEN)
    assert page.url.startswith("http://127.0.0.2:")
    health = ros.publisher(DiagnosticArray, "/diagnostics")
    statuses = [
        status(f"{ros.namespace}/cospal_agent: arm", f"{MARKUP}; call start", {}, Level.ERROR),
        status(f"{ros.namespace}0/sensor_bridge", "of another room", {}),
    ]
    ros.node.create_timer(0.1, lambda: health.publish(DiagnosticArray(status=statuses)))
    progress = ros.publisher(String, "cospal_agent/progress", LATCHED)
    progress.publish(String(data='{"state": NaN}'))
    ros.publisher(String, "room/layout", LATCHED).publish(String(data="[1"))

    def shows(selector, text):
        ros.wait(lambda: text in tab.locator(selector).inner_text(), f"{text} in {selector}")

    tab.goto(page.url)
    for token, selector, text in [
        ("wrong" * 1000, "#offline", "token is wrong"),
        (TOKEN, "#health", f"{MARKUP}; press Start"),
    ]:
        tab.get_by_label("Token").fill(token)
        tab.keyboard.press("Enter")
        shows(selector, text)
    assert "of another room" not in tab.locator("#health").inner_text()
    shows("#sorter", "cannot be read")

    rules = [{"english": MARKUP, "prolog": "move(A, B) :- a<b."}]
    agent = {"state": "idle", "message": "", "world": "grbl", "strategy": "curious", "recent": []}
    progress.publish(json_message({**agent, "rules": rules, "sentences": [MARKUP]}))
    shows("#sentences", MARKUP)
    tab.get_by_text("Show as Prolog").click()
    shows("#rules", f"{MARKUP}\n\nmove(A, B) :- a<b.")
    shows("#sorter", "The board cannot be seen")

    page.stop(signal.SIGTERM)
    assert page.url in page.output
    assert "room/layout: a message was skipped" in page.output
    assert TOKEN not in page.output

"""Teaching and reviewing on the page, against the real learner. The test plays the sensors."""

import re
from contextlib import closing

import numpy as np
import pytest

expect = pytest.importorskip("playwright.sync_api").expect
pytest.importorskip("rclpy")

from lab_common.room import Room  # noqa: E402
from mdl_learner.live.store_writer import StoreWriter  # noqa: E402
from test.learner.helpers import Lab, stored, tokens_of  # noqa: E402
from test.page.browser import add_behaviour, press_twice  # noqa: E402


def write_store(path, windows):
    with closing(StoreWriter(path, Room())) as store:
        for label, tokens in windows:
            window = store.begin(label, 1_800_000_000)
            store.add(window, (np.array(tokens), np.full((len(tokens), 2, 2), np.nan)))
            store.write({"closed": window.id})


def keys_and_colours(tab):
    buttons = tab.locator("#labels .label")
    return buttons.evaluate_all("all => all.map(b => [b.title, b.ariaKeyShortcuts, b.className].join())")


def test_names_keys_and_presses_mean_the_same_to_everyone(ros, start_page, tab):
    page, lab = start_page(), Lab(ros)
    other = tab.context.browser.new_page()
    tab.clock.install()
    for device in (tab, other):
        device.goto(page.url)
    tab.get_by_label("Remove hello").click()
    tab.get_by_label("New behaviour").click()
    for name in ("zig", "lap 1", "ant"):  # with keys that would start Learn and a label
        tab.keyboard.type(f"{name}\n")
        expect(other.locator("#labels bdi").last).to_have_text(name)
    tab.get_by_label("Remove lap 1").click()
    for device in (tab, other):
        expect(device.locator("#labels bdi")).to_have_text(["zig", "ant"])
    assert (lab.state("windows")["open"], lab.state("model")["failed"]) == (None, False)
    before = keys_and_colours(tab)
    assert before == keys_and_colours(other) == ["zig,1,label colour-0", "ant,3,label colour-2"]

    def freeze_presses():
        """All presses until the next call come at one moment, long after those before."""
        for device in (tab, other):
            device.evaluate("() => { const now = performance.now() + 1e7; performance.now = () => now }")

    freeze_presses()
    ant = [device.locator("#labels").get_by_title("ant") for device in (tab, other)]
    tab.keyboard.press("3")
    expect(tab.locator("#recording")).to_have_text("No readings for ant")
    ant[0].click()  # the second of a double click
    lab.send([1, 2, 3])
    expect(other.locator("#recording")).to_have_text("Recording ant")
    freeze_presses()
    ant[0].click()
    expect(ant[1]).to_have_attribute("aria-pressed", "false")
    ant[1].click()  # the other person, a moment later
    expect(other.locator("#notice")).to_contain_text("ant has just been ended")
    other.context.close()

    add_behaviour(tab, "Unknown")
    expect(tab.locator("#notice")).to_contain_text("is reserved")
    tab.clock.fast_forward(10_000)
    expect(tab.locator("#notice")).to_be_hidden()

    tab.locator("#labels").get_by_title("zig").click()
    expect(tab.locator("#recording")).to_contain_text("zig")
    lab.send([4])
    lab.process.stop()
    ros.start("mdl_learner", {"windows": lab.store, "model": lab.model})
    tab.reload()
    expect(tab.locator("#label-note")).to_have_text("The learner was restarted, which ended the label 'zig'.")
    expect(tab.locator("#recording")).to_have_text("Not recording")
    assert keys_and_colours(tab) == before
    assert stored(lab.store) == [("ant", [1, 2, 3]), ("zig", [4])]


def test_any_window_is_found_seen_relabelled_trimmed_discarded_and_restored(ros, start_page, tab):
    store = ros.folder / "windows.jsonl"
    good = [(name, tokens_of(name, 40, seed)) for seed in range(101) for name in ("pacing", "circling")]
    write_store(
        store, [("pacing", tokens_of("circling", seed=999)), ("crossing", tokens_of("crossing")), *good]
    )
    ros.start("mdl_learner", {"windows": store})
    tab.goto(start_page().url)
    tab.locator("#learn").click()
    expect(tab.locator("#accuracy")).to_contain_text(
        re.compile(r"\d+% cross-validated .* not counting crossing")
    )
    tab.locator("#doubted").click()
    tile = tab.get_by_label("Window 1", exact=True)
    expect(tile).to_have_class(re.compile("doubted"))
    expect(tile).to_contain_text(re.compile(r"#1 pacing.*Jan 1[45].*0:20"))
    expect(tile.locator(".tracks path").last).to_have_attribute("d", re.compile(r"M[\d.,]+L"))

    tab.get_by_label("Find a window").fill("1")
    tile.get_by_text("Relabel").click()
    tab.keyboard.type("circling\n")
    expect(tile.locator("bdi")).to_have_text("circling")
    expect(tab.locator("#accuracy")).to_have_text("The windows have changed: press Learn.")
    expect(tab.locator("#learn-note")).to_be_hidden()
    tile.get_by_text("Trim").click()
    tile.get_by_label("From").fill("50")
    tile.get_by_text("Keep this part").click()
    expect(tile).to_contain_text("0:10 · trimmed")
    tile.get_by_role("button", name="Discard").click()
    expect(tab.locator("#stored summary")).to_contain_text("203 windows")
    tile.get_by_text("Restore").click()
    expect(tab.locator("#stored summary")).to_contain_text("204 windows")
    assert stored(store)[0] == ("circling", tokens_of("circling", seed=999)[50:])

    store.unlink()
    expect(tab.locator("#accuracy")).to_have_text("No windows are left, but the model remains.")
    press_twice(tab.locator("#clear-model"))
    expect(tab.locator("#accuracy")).to_have_text("No model yet.")


def test_a_stretch_of_the_timeline_is_labelled_after_it_has_happened(ros, start_page, tab):
    page, lab = start_page(), Lab(ros)
    tab.goto(page.url)
    tokens = [*tokens_of("pacing", 200), *tokens_of("circling", 200)]
    lab.send(tokens)
    expect(tab.locator("#timeline-axis")).to_contain_text("1:20")
    tab.get_by_text("Last 15 s").click()
    tab.keyboard.type("circling\n")
    expect(tab.locator("#notice")).to_contain_text("15 s are stored as circling")

    strip = tab.locator("#timeline")
    width = strip.bounding_box()["width"]
    strip.drag_to(
        strip, source_position={"x": width / 8, "y": 9}, target_position={"x": width * 3 / 8, "y": 9}
    )
    expect(tab.locator("#chosen .tracks path")).to_have_count(2)
    tab.get_by_label("What was this?").fill("pacing")
    tab.keyboard.press("Enter")
    expect(strip.locator("title")).to_have_text(["Labelled circling", "Labelled pacing"])
    circling, (label, pacing) = stored(lab.store)
    assert circling == ("circling", tokens[-75:])
    assert (label, len(pacing)) == ("pacing", pytest.approx(100, abs=2))
    assert bytes(pacing) in bytes(tokens[48:152])

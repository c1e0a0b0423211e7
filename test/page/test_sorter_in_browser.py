"""The agent's panels on a phone, with a real node that has just resumed from its log."""

import pytest

pytest.importorskip("rclpy")
expect = pytest.importorskip("playwright.sync_api").expect

from test.conftest import ROOT  # noqa: E402
from test.page.browser import overflows  # noqa: E402


def test_pieces_attempts_and_rules_can_be_read_after_a_restart(ros, start_page, tab, tmp_path):
    log = tmp_path / "t.jsonl"
    log.write_bytes((ROOT / "test" / "samples" / "trials_v2.jsonl").read_bytes())
    ros.start("cospal_agent", {"log": log, "board": ROOT / "config" / "board.yaml"})
    tab.set_viewport_size({"width": 375, "height": 667})
    tab.goto(start_page().url)

    expect(tab.locator("#attempts tbody tr")).to_have_count(12)
    expect(tab.locator("#tally dd").first).to_have_text("12")
    expect(tab.locator("#sentences li").first).to_contain_text("piece")
    expect(tab.locator("#rules pre").first).to_be_hidden()
    tab.get_by_text("Show as Prolog").click()
    expect(tab.locator("#rules pre").first).to_contain_text(":-")

    assert sorted(tab.locator("#board .tag").all_text_contents()) == ["1", "1", "1", "1", "t"]
    tab.locator("#board .piece", has_text="triangle_1").click()
    expect(tab.locator("#board-pick")).to_have_text(
        "At 2, 5: triangle_1 (turned 2), over a cross hole (turned 1)."
    )
    assert not overflows(tab)

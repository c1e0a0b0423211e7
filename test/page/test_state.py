import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from induction_lab.page.state import HISTORY_SECONDS, MAX_DOCUMENT_LENGTH, DiagnosticEntry, LabState
from induction_lab.page.viewers import NOTHING, frame

BOARD = "cospal_agent/board"


def health(state, now):
    return {entry.pop("node"): entry for entry in state.view(now).parts["health"]}


def test_robots_are_placed_until_their_tokens_and_poses_lapse():
    state = LabState("/")
    state.token(7, now=0)
    state.pose("robot2", 3.0, 0.5, now=1)
    assert state.view(1).parts["robots"] == {
        "token": "bd",
        "sections": [1, 3],
        "positions": [None, [3, 0.5]],
        "zones": [[], []],
    }
    assert state.view(2).parts["robots"] is None
    state.token(7, now=3)
    assert state.view(3).parts["robots"]["positions"] == [None, None]


@pytest.mark.parametrize("token", [-1, -5, 16])
def test_a_gap_or_a_token_out_of_range_places_nobody(token):
    state = LabState("/")
    state.token(token, now=0)
    state.pose("robot1", math.nan, 1, now=0)
    assert state.view(0).parts["robots"] == {
        "token": None,
        "sections": [None] * 2,
        "positions": [None] * 2,
        "zones": [[], []],
    }


def test_the_layout_gives_another_room():
    state = LabState("/")
    state.layout(json.dumps({"columns": 3, "rows": 1, "robots": ["a", "b", "c"]}))
    state.token(5, now=0)
    parts = state.view(0).parts
    assert (parts["room"]["sections"], parts["robots"]["token"]) == (["a", "b", "c"], "abc")


@pytest.mark.parametrize("text", ["5", '{"columns": 2.5}', '{"width": NaN}', '{"robots": ["a/b"]}'])
def test_a_damaged_layout_leaves_the_room_as_it_was(text):
    state = LabState("/")
    with pytest.raises(ValueError, match=r"iterable|columns|width|robot"):
        state.layout(text)
    assert state.view(0).parts["room"]["sections"] == ["a", "b", "c", "d"]


def test_the_behaviour_lapses_and_its_history_is_bounded():
    state = LabState("/")
    for tick in range(5000):
        state.current("chase", tick / 5)
        state.scores({"chase": 0.75, "flee": 0.25, "broken": math.nan}, "", tick / 5)
    view = state.view(1000)
    assert view.parts["behaviour"] == {
        "name": "chase",
        "probability": {"chase": 0.75, "flee": 0.25},
        "reason": "",
    }
    assert [sample.time for sample in view.history] == list(range(999 - HISTORY_SECONDS, 1000))
    assert state.view(1002).parts["behaviour"] is None


def test_a_latched_topic_is_shown_only_while_its_node_reports():
    state = LabState("/")
    state.document(BOARD, '{"pieces": []}')
    assert state.view(0).parts["board"] is None
    assert health(state, 0)["cospal_agent"] == {"state": "absent"}
    state.diagnostics([DiagnosticEntry("/cospal_agent", 0, "exploring")], now=1)
    state.diagnostics([DiagnosticEntry("/mdl_learner: model", 0, "loaded")], now=5)
    assert state.view(2).parts["board"] == {"pieces": []}
    assert state.view(6).parts["board"] is None
    assert health(state, 6)["cospal_agent"] == {"state": "silent", "seconds": 5}


def test_a_report_replaces_the_last_one():
    state = LabState("/")
    state.diagnostics(
        [DiagnosticEntry("/cospal_agent", 0, "idle"), DiagnosticEntry("/cospal_agent: arm", 2, "alarm")],
        now=0,
    )
    state.diagnostics([DiagnosticEntry("/cospal_agent", 0, "exploring")], now=1)
    assert health(state, 1)["cospal_agent"]["statuses"] == [{"part": "", "level": 0, "message": "exploring"}]


ROOMS = ["/", "/room", "/room1", "/room10", "/room/inner", "/a/room", "/room_", "/b", "/c", "/sensor_bridge"]


@pytest.mark.parametrize("namespace", ROOMS)
def test_ten_rooms_do_not_see_each_others_health(namespace):
    state = LabState(namespace)
    for room in ROOMS:
        state.diagnostics([DiagnosticEntry(f"{room.rstrip('/')}/sensor_bridge: /dev/x", 1, room)], now=0)
    state.diagnostics([DiagnosticEntry("another_package: status", 2, "not of any room")], now=0)
    nodes = health(state, 0)
    assert list(nodes) == ["sensor_bridge", "mdl_learner", "cospal_agent"]
    assert nodes["sensor_bridge"]["statuses"] == [{"part": "/dev/x", "level": 1, "message": namespace}]


@pytest.mark.parametrize("text", ["", "{", "[" * 100_000, " " * MAX_DOCUMENT_LENGTH + "1"], ids=len)
def test_a_damaged_document_withdraws_the_last_one(text):
    state = LabState("/")
    state.diagnostics([DiagnosticEntry("/cospal_agent", 0, "idle")], now=0)
    state.document(BOARD, "{}")
    with pytest.raises(ValueError, match=r"EOF|limit"):
        state.document(BOARD, text)
    assert state.view(0).parts["board"] is None


@given(st.lists(st.tuples(st.integers(-1, 16), st.text(max_size=5), st.floats(0.1, 3), st.booleans())))
def test_a_browser_that_skips_frames_still_has_the_whole_view(steps):
    state, shown, parts, samples, now = LabState("/"), NOTHING, {}, [], 0
    for token, name, pause, asks in steps:
        state.token(token, now)
        state.current(name, now)
        state.scores({name: 0.5}, "", now)
        now += pause
        if asks:
            before, shown = shown, state.view(now)
            content = json.loads(frame(before, shown))
            parts |= content["changed"]
            samples += content["samples"]
            assert parts == json.loads(json.dumps(shown.parts))
            assert samples == [list(sample) for sample in shown.history]

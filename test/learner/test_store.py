"""The stored windows: recording, editing and damage."""

import re
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lab_common.errors import InputError
from lab_common.health import Level
from lab_common.room import GAP, Room
from mdl_learner.live import recorder
from mdl_learner.live.store_writer import StoreWriter
from mdl_learner.recordings import read
from mdl_learner.recordings.writer import write_recording
from test.learner.helpers import answer, ask, stored, teach, tokens_of

SAMPLES = Path(__file__).parents[1] / "samples"
reusing_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def names(learner):
    return {entry["name"]: entry["number"] for entry in learner.recorder.summary()["names"]}


@reusing_fixtures
@given(st.lists(st.tuples(st.sampled_from(["", "a", "b"]), st.integers(GAP, 3)), max_size=40))
def test_live_windows_are_those_of_the_same_readings_in_a_file(start, tmp_path_factory, readings):
    folder = tmp_path_factory.mktemp("live")
    labels, tokens = zip(("a", 0), *readings, strict=True)
    learner = start(windows=str(folder / "windows.jsonl"))
    for label, token in zip(labels, tokens, strict=True):
        learner.recorder.label(label)
        learner.token(token, 0)
    write_recording(folder / "run.tsv", Room(), tokens, labels, np.zeros((len(tokens), 2, 2)))
    assert stored(learner.store.path) == [window for window in stored(folder / "run.tsv") if window[0]]


def test_replayed_windows_count_as_one_recording(start):
    learner, tokens = start(), tokens_of("circling")
    for copy in (tokens, tokens[2:], [7, *tokens[:-2]], tokens_of("circling", seed=1)):
        teach(learner, "circling", copy)
    data = read(learner.store.path)
    assert [window.recording[-1] for window in data.windows] == ["1", "1", "1", "4"]
    assert "2 window(s) repeat" in data.notes[0]


def test_labels_are_one_behaviour_in_any_case_and_bad_ones_record_nothing(start):
    learner = start()
    for label in ("Chase", " chase ", "Unknown"):
        teach(learner, label, [1] * 30)
    assert learner.recorder.summary()["minutes"] == {"Chase": 0.2}
    learner.recorder.label("x" * 201)
    assert "over the limit of 200 characters" in learner.recorder.health().message
    learner.recorder.label("")
    assert learner.recorder.health().level == Level.OK


def test_a_store_at_its_limit_says_so_until_windows_are_discarded(start, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_STORED_READINGS", 10)
    learner = start()
    learner.recorder.label("a")
    answer(learner, [1] * 20)
    assert "at the limit of 10 readings" in learner.recorder.health().message
    learner.recorder.discard(1)
    teach(learner, "b", [2] * 3)
    assert stored(learner.store.path) == [("b", [2] * 3)]


@pytest.mark.parametrize(
    ("room", "named"), [("columns: 3", "3 x 2 sections"), ("robots: [robot2, robot1]", "robot2, robot1")]
)
def test_another_rooms_windows_and_swapped_robots_are_refused(start, tmp_path, room, named):
    teach(start(), "pacing")
    (tmp_path / "room.yaml").write_text(room)
    with pytest.raises(InputError, match=f"holds windows of .* robot1, robot2, not of .*{named}"):
        start(room=str(tmp_path / "room.yaml"))
    start().recorder.discard(1)
    assert named in ask(start(room=str(tmp_path / "room.yaml")), "restore", success=False, window=1)


def test_a_restart_says_that_it_ended_the_label(start):
    (learner := start()).recorder.label("a")
    answer(learner, [1, 2])
    learner = start()
    assert "restarted, which ended the label 'a'" in learner.recorder.summary()["stopped"]
    assert learner.recorder.health().level == Level.WARN
    assert (start().recorder.summary()["stopped"], stored(learner.store.path)) == ("", [("a", [1, 2])])


@pytest.mark.parametrize(
    ("command", "left"),
    [
        ("sed -i s/first/other/ windows.jsonl", [("other", [1, 2])]),
        ("rm windows.jsonl", []),
        (": > windows.jsonl", []),
        (f"cp {SAMPLES}/windows_v1.jsonl windows.jsonl", stored(SAMPLES / "windows_v1.jsonl")),
    ],
)
def test_labelling_goes_on_when_the_store_is_edited_or_removed(start, tmp_path, command, left):
    teach(learner := start(), "first", [1, 2])
    learner.recorder.label("open")
    answer(learner, [3, 4])
    subprocess.run(command, shell=True, cwd=tmp_path, check=True)
    answer(learner, [5])
    teach(learner, "later", [6])
    assert stored(learner.store.path) == [*left, ("open", [3, 4, 5]), ("later", [6])]
    assert "was changed or removed" in learner.recorder.health().message
    assert not read(learner.store.path).notes


def test_windows_that_an_editors_late_save_loses_can_be_restored(start):
    teach(learner := start(), "first", [1, 2])
    opened = learner.store.path.read_text()
    teach(learner, "meanwhile", [3, 4])
    learner.store.path.write_text(opened.replace("first", "edited"))
    (lost,) = ask(learner, "windows", show="discarded")["windows"]
    ask(learner, "restore", window=lost["id"])
    assert stored(learner.store.path) == [("edited", [1, 2]), ("meanwhile", [3, 4])]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("crashed", [False, True])
@pytest.mark.parametrize("stand_in", ["", '{"tok\n'], ids=["deleted", "damaged"])
def test_no_lost_line_gives_tokens_to_another_window(start, version, crashed, stand_in):
    learner = start()
    for token in (1, 2, 3):
        teach(learner, f"only {token}", [token] * 3)
    path, text = learner.store.path, learner.store.path.read_text()
    text = re.sub(r'"window":\d,', "", text) if version == 1 else text
    lines = (text.replace('{"closed":1}\n', "") if crashed else text).splitlines(keepends=True)
    for number in range(1, len(lines)):
        path.write_text("".join([*lines[:number], stand_in, *lines[number + 1 :]]))
        windows = stored(path)
        assert all(label == f"only {token}" for label, tokens in windows for token in tokens)
        kept = sum(len(tokens) for _, tokens in windows)
        assert kept >= (3 if crashed and version == 1 and not stand_in else 6)
        if stand_in or kept < 8:
            assert re.search("damaged, and was skipped|are left out", read(path).notes[0])


def test_the_damaged_store_of_a_lab_opens_without_its_nameless_minute(start, shared_data, tmp_path):
    (path := tmp_path / "windows.jsonl").write_bytes(
        (shared_data / "faults/damaged_store.jsonl").read_bytes()
    )
    assert [(label, len(tokens)) for label, tokens in stored(path)] == [
        ("chasing", 300),
        ("random_walking", 300),
    ]
    assert (
        "line 5 is damaged, and was skipped; 300 readings are left out" in start().recorder.health().message
    )


def test_a_store_torn_at_any_byte_gives_the_tokens_before_the_tear(tmp_path):
    whole, path = (SAMPLES / "windows_v1.jsonl").read_bytes(), tmp_path / "windows.jsonl"
    for size in range(whole.index(b"[5]") + 5, whole.index(b"[-1]")):
        path.write_bytes(whole[:size])
        assert stored(path) == [("chase", [5, 5, 6][: whole[:size].count(b"]}") - whole.count(b'"]}')])]


def test_the_version_1_sample_opens_whole_and_is_added_to(start, tmp_path):
    windows = [("chase", [5, 5, 6]), ("chase", [7]), ("évite", [0, 15])]
    assert (read(SAMPLES / "windows_v1.jsonl").alphabet, stored(SAMPLES / "windows_v1.jsonl")) == (
        Room(),
        windows,
    )
    (tmp_path / "windows.jsonl").write_bytes((SAMPLES / "windows_v1.jsonl").read_bytes())
    learner = start()
    assert learner.store.contents.learned["0f" * 32]["base"] == "given-model-5a5a5a5a5a5a.json"
    first = {"id": 1, "label": "chase", "started": 1750000000.0, "readings": 4, "seconds": 0.8}
    assert learner.recorder.summary()["windows"][0] == first
    teach(learner, "new", [3])
    assert stored(learner.store.path) == [*windows, ("new", [3])]


def test_the_version_2_sample_opens_whole(tmp_path):
    data = read(SAMPLES / "windows_v2.jsonl")
    assert (data.alphabet.origin, data.notes) == ((-2, -1.5), [])
    assert stored(SAMPLES / "windows_v2.jsonl") == [("following", [5, 6]), ("évite", [1]), ("évite", [0, 15])]
    assert data.windows[0].positions.tolist() == [[[1.1, 1], [0.5, 0.5]], [[1.2, 1], [-0.5, -0.5]]]
    (tmp_path / "copy.jsonl").write_bytes((SAMPLES / "windows_v2.jsonl").read_bytes())
    with closing(StoreWriter(tmp_path / "copy.jsonl", data.alphabet)) as store:
        assert sorted(store.contents.names.values()) == [(0, "following"), (2, "évite"), (3, "docking")]


def test_a_name_keeps_its_number_through_discards_renaming_and_restarts(start):
    learner = start()
    for name in ("zebra", "typo", "ant"):
        ask(learner, "add_name", name=name)
    teach(learner, "ANT", [1])
    learner.recorder.discard(1)
    ask(learner, "rename", name="typo", to=None)
    ask(learner, "rename", name="zebra", to="horse")
    assert names(start()) == {"horse": 0, "ant": 2}


def test_every_window_can_be_found_by_page_number_or_name(start):
    learner = start()
    for number in range(1, 206):
        teach(learner, "rare" if number == 3 else "common", [6, GAP, 6])
    last = ask(learner, "windows", page=999)
    assert (last["count"], [window["id"] for window in last["windows"]]) == (205, [5, 4, 3, 2, 1])
    for search in ("3", "#3", " RAR"):
        (window,) = ask(learner, "windows", search=search)["windows"]
        assert (window["id"], window["tracks"][0]) == (3, [[3, 2.25], None, [3, 2.25]])


@pytest.mark.parametrize(
    ("action", "arguments", "cause"),
    [
        ("magic", {}, "must be one of"),
        ("discard", {"window": 9}, "no window 9"),
        ("discard", {}, "window: Missing"),
        ("discard", {"window": 1, "self": 2}, "self"),
        ("trim", {"window": 1, "start": 2, "end": 9}, "within the window's 0.6 s"),
        ("relabel", {"window": 1, "label": "Unknown"}, "reserved"),
        ("add_name", {"name": " "}, "needs a name"),
        ("label_recent", {"label": "b", "start": -(10**30)}, "no readings without a label"),
        ("teach", {"group": 1, "label": "b"}, "no longer on offer"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause_and_changes_nothing(start, action, arguments, cause):
    teach(learner := start(), "a", [1, 2, 3])
    before = learner.store.path.read_bytes()
    assert cause in ask(learner, action, success=False, **arguments)
    assert learner.store.path.read_bytes() == before

"""The learner without ROS."""

import json
import os
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab_common.errors import InputError
from lab_common.room import GAP, Room
from mdl_learner.live import recorder
from mdl_learner.live.learner import Learner
from mdl_learner.live.settings import LearnerSettings
from mdl_learner.recognition import Model, combine
from mdl_learner.recognition import learn as learn_offline
from mdl_learner.recordings import read
from mdl_learner.recordings.writer import write_recording
from test.learner.helpers import save_model, stored, tokens_of

SAMPLE = Path(__file__).parents[1] / "samples" / "windows_v1.jsonl"


@pytest.fixture
def start(tmp_path):
    """Start a learner, in place of the one before."""
    running = []

    def start(**settings):
        while running:
            running.pop().close()
        paths = {"windows": str(tmp_path / "windows.jsonl"), "model": str(tmp_path / "model.json")}
        running.append(Learner(LearnerSettings(**paths | settings), "/"))
        return running[0]

    yield start
    for learner in running:
        learner.close()


def teach(learner, behaviour, tokens=None):
    learner.recorder.label(behaviour)
    for token in tokens or tokens_of(behaviour):
        learner.token(token, 0)
    learner.recorder.label("")


def answer(learner, tokens):
    for token in tokens:
        learner.token(token, 0)
    return learner.verdicts()[-1]


def learn(learner):
    learner.trainer.start()
    while learner.trainer.learning:
        time.sleep(0.01)
        learner.trainer.poll()
    return learner.trainer.message


@given(st.lists(st.tuples(st.sampled_from(["", "a", "b"]), st.integers(GAP, 3)), max_size=40))
def test_live_windows_are_those_of_the_same_readings_in_a_file(tmp_path_factory, readings):
    folder = tmp_path_factory.mktemp("live")
    labels, tokens = zip(("a", 0), *readings, strict=True)
    live = recorder.Recorder(folder / "windows.jsonl", Room())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: None)
        for label, token in zip(labels, tokens, strict=True):
            live.label(label)
            live.token(token)
        live.close()
        write_recording(folder / "run.csv", Room(), tokens, labels, np.zeros((len(tokens), 2, 2)))
    assert stored(live.path) == [window for window in stored(folder / "run.csv") if window[0]]


def test_silence_lost_tokens_and_strays_each_end_a_window(start):
    learner = start()
    learner.recorder.label("a")
    for token, now, lost in [(1, 0, 0), (2, 0.9, 0), (3, 2.0, 0), (4, 2.2, 3), (99, 2.4, 0), (5, 2.6, 0)]:
        learner.token(token, now, lost)
    assert stored(learner.recorder.path) == [("a", [1, 2]), ("a", [3]), ("a", [4]), ("a", [5])]
    assert learner.health(3)[0].values == {"received": 6, "out_of_range": 1, "lost": 3, "time_jumps": 0}
    learner.notice_silence(9)
    learner.notice_silence(10)
    reasons = " ".join(verdict.reason.split()[1] for verdict in learner.verdicts())
    assert reasons == "model model have model model 99 model have"  # "no model", "tokens have stopped"


def test_tokens_that_queue_up_get_the_answers_of_tokens_that_come_singly(start, tmp_path):
    save_model(tmp_path / "model.json", "pacing", "circling")
    tokens = [*tokens_of("pacing", 40), GAP, *tokens_of("circling", 40)]
    learner = start()
    singly = [answer(learner, [token]) for token in tokens]
    learner = start()
    for token in tokens:
        learner.token(token, 0)
    for queued, single in zip(learner.verdicts(), singly, strict=True):
        assert (queued.behaviour, queued.bits) == (single.behaviour, pytest.approx(single.bits, abs=0.01))


def test_a_label_that_outruns_the_news_of_a_loop_stays_open(start):
    learner = start()
    learner.clock(100, 0)
    learner.recorder.label("a")
    learner.token(1, 0)
    learner.clock(0, 0)
    learner.token(2, 0)
    assert stored(learner.recorder.path) == [("a", [1]), ("a", [2])]


def test_replayed_windows_count_as_one_recording(start):
    learner, tokens = start(), tokens_of("circling")
    for copy in (tokens, tokens[2:], [7, *tokens[:-2]], tokens_of("circling", seed=1)):
        teach(learner, "circling", copy)
    data = read(learner.recorder.path)
    assert [window.recording[-1] for window in data.windows] == ["1", "1", "1", "4"]
    assert "2 window(s) repeat" in data.notes[0]


def test_labels_are_one_behaviour_in_any_case_and_bad_ones_record_nothing(start):
    learner = start()
    for label in ("Chase", " chase ", "Unknown", "x" * 201):
        teach(learner, label, [1] * 30)
    assert learner.recorder.summary()["minutes"] == {"Chase": 0.2}
    assert "over the limit of 200 characters" in learner.recorder.health().message


def test_a_store_at_its_limit_says_so_until_windows_are_discarded(start, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_STORED_READINGS", 10)
    learner = start()
    teach(learner, "a", [1] * 20)
    assert "at the limit of 10 readings" in learner.recorder.health().message
    learner.recorder.discard(1)
    teach(learner, "b", [2] * 3)
    assert stored(learner.recorder.path) == [("b", [2] * 3)]


def test_learn_keeps_a_given_models_behaviours_and_counts_no_window_twice(start, tmp_path):
    original = save_model(tmp_path / "model.json", "crossing", "pacing").read_bytes()
    learner = start()
    teach(learner, "pacing")
    teach(learner, "circling")
    assert "added to the given model" in learn(learner)
    assert Model.load(tmp_path / "model.json").readings == {"crossing": 300, "pacing": 400, "circling": 100}
    learner = start()
    learner.recorder.discard(2)
    assert "dropped circling" in learn(learner)
    assert learner.trainer.summary()["notes"][0].startswith("dropped circling")
    assert Model.load(tmp_path / "model.json").readings == {"crossing": 300, "pacing": 400}
    assert [path.read_bytes() for path in tmp_path.glob("given-model-*")] == [original]


def test_a_given_model_that_was_learned_from_the_store_counts_no_window_twice(start, tmp_path):
    learner = start()
    teach(learner, "pacing")
    learn_offline(read(learner.recorder.path).labelled, Room()).save(tmp_path / "model.json")
    teach(learner, "circling")
    learn(learner)
    assert Model.load(tmp_path / "model.json").readings == {"circling": 100, "pacing": 100}


def test_a_model_stays_the_nodes_own_after_combine(start, tmp_path):
    learner, path = start(), tmp_path / "model.json"
    for behaviour in ("pacing", "circling", "crossing"):
        teach(learner, behaviour)
    learn(learner)
    combine(Model.load(path), "or", ["pacing", "circling"], "moving", replaces=True).save(path)
    learner = start()
    learner.recorder.discard(3)
    teach(learner, "Moving", [1, 2, 3])
    assert "window 4: left out, since 'Moving' is combined" in learn(learner)
    assert Model.load(path).readings == {"moving": 200}
    learner.recorder.discard(2)
    assert "'moving' is no longer combined" in learn(learner)


def test_a_crash_while_saving_leaves_the_old_model_and_the_next_learn_is_right(start, tmp_path, monkeypatch):
    original = save_model(tmp_path / "model.json", "crossing").read_bytes()
    learner = start()
    teach(learner, "pacing")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Path, "replace", lambda *_: 1 / 0)  # the last step: all else is on disk
        learn(learner)
    assert (tmp_path / "model.json").read_bytes() == original
    learn(start())
    assert Model.load(tmp_path / "model.json").readings == {"crossing": 300, "pacing": 100}


def test_a_model_that_cannot_be_saved_is_not_swapped_in(start, tmp_path):
    (tmp_path / "file").touch()
    learner = start(model=str(tmp_path / "file" / "model.json"))
    teach(learner, "pacing")
    assert learn(learner).startswith(f"not learned: {tmp_path}/file/")
    assert answer(learner, [2]).behaviour == "unknown"


def test_learn_sets_a_damaged_model_aside(start, tmp_path):
    (tmp_path / "model.json").write_text('{"format": ')
    learner = start()
    teach(learner, "pacing")
    assert "the unreadable model is kept as" in learn(learner)
    assert next(tmp_path.glob("model.json.damaged-*")).read_text() == '{"format": '
    assert answer(learner, tokens_of("pacing")).behaviour == "pacing"


def test_another_rooms_model_is_refused_by_name_and_never_overwritten(start, tmp_path):
    original = save_model(tmp_path / "model.json", "pacing", room=Room(columns=3)).read_bytes()
    learner = start()
    assert "3 x 2 sections" in answer(learner, [2]).reason
    teach(learner, "pacing")
    assert "3 x 2 sections" in learn(learner)
    assert (tmp_path / "model.json").read_bytes() == original


def test_another_rooms_windows_are_refused_by_name(start, tmp_path):
    teach(start(), "pacing")
    (tmp_path / "room.yaml").write_text("columns: 3")
    with pytest.raises(InputError, match=r"holds windows of .* 2 x 2 sections .* not of .* 3 x 2 sections"):
        start(room=str(tmp_path / "room.yaml"))


def test_a_store_torn_at_any_byte_gives_the_tokens_before_the_tear(tmp_path):
    whole, path = SAMPLE.read_bytes(), tmp_path / "windows.jsonl"
    for size in range(whole.index(b"[5]") + 5, whole.index(b"[-1]")):
        path.write_bytes(whole[:size])
        assert stored(path) == [("chase", [5, 5, 6][: whole[:size].count(b"]}") - whole.count(b'"]}')])]


def test_a_damaged_record_is_named(tmp_path):
    path = tmp_path / "windows.jsonl"
    path.write_text(SAMPLE.read_text() + json.dumps({"tokens": "many"}) + "\n")
    with pytest.raises(InputError, match=r"windows\.jsonl: line 16 is damaged"):
        read(path)


def test_the_stored_sample_opens(tmp_path):
    data = read(SAMPLE)
    assert data.alphabet == Room()
    assert stored(SAMPLE) == [("chase", [5, 5, 6]), ("chase", [7]), ("évite", [0, 15])]
    (tmp_path / "copy.jsonl").write_bytes(SAMPLE.read_bytes())
    store = recorder.Recorder(tmp_path / "copy.jsonl", Room())
    store.close()
    assert store.contents.bases == {"0f" * 32: "given-model-5a5a5a5a5a5a.json"}
    assert store.summary()["windows"][0] == {
        "id": 1,
        "label": "chase",
        "started": 1750000000.0,
        "readings": 4,
        "seconds": 0.8,
    }

"""The learner without ROS: its answers, and Learn."""

from pathlib import Path

import numpy as np
import pytest

from lab_common.health import Level
from lab_common.room import GAP, Room
from mdl_learner.recognition import Model, combine
from mdl_learner.recognition import learn as learn_offline
from mdl_learner.recordings import ReadOptions, read
from sensor_bridge.simulation.recording import record
from test.learner.helpers import answer, ask, drive, learn, save_model, stored, teach, tokens_of

CENTRED = Room(origin=(-2, -2))


def test_silence_lost_tokens_and_strays_each_end_a_window(start):
    learner = start()
    learner.recorder.label("a")
    for token, now, lost in [(1, 0, 0), (2, 0.9, 0), (3, 2.0, 0), (4, 2.2, 3), (99, 2.4, 0), (5, 2.6, 0)]:
        learner.token(token, now, lost)
    assert stored(learner.store.path) == [("a", [1, 2]), ("a", [3]), ("a", [4]), ("a", [5])]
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
    assert stored(learner.store.path) == [("a", [1]), ("a", [2])]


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
    learn_offline(read(learner.store.path).labelled, Room()).save(tmp_path / "model.json")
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


@pytest.mark.parametrize(
    ("action", "arguments", "readings"),
    [
        ("discard", {}, {"crossing": 300, "pacing": 100}),
        ("relabel", {"label": "pacing"}, {"crossing": 300, "pacing": 185}),
        ("trim", {"start": 10, "end": 70}, {"crossing": 300, "pacing": 100, "circling": 60}),
    ],
)
def test_the_store_has_the_last_word_on_a_model_that_went_through_the_command_line(
    start, tmp_path, action, arguments, readings
):
    learner, path = start(), save_model(tmp_path / "model.json", "crossing")
    teach(learner, "pacing")
    teach(learner, "circling")
    ask(learner, "trim", window=2, start=5, end=90)
    learn_offline(read(learner.store.path).labelled, Room(), base=Model.load(path)).save(path)
    ask(learner, action, window=2, **arguments)
    for _ in range(2):
        learn(learner := start())
        assert Model.load(path).readings == readings


def test_a_given_models_behaviours_are_renamed_merged_and_dropped_for_good(start, tmp_path):
    path = save_model(tmp_path / "model.json", "crossing", "pacing", "circling")
    learner = start()
    ask(learner, "rename", name="pacing", to="walking")
    ask(learner, "rename", name="crossing", to="Walking")
    assert Model.load(path).readings == {"circling": 300, "walking": 600}
    ask(learner, "rename", name="circling", to=None)
    teach(learner := start(), "pacing", tokens_of("pacing", seed=1))
    learn(learner)
    assert Model.load(path).readings == {"walking": 600, "pacing": 100}


def test_the_accuracy_says_what_it_leaves_out_and_outlasts_a_restart_but_not_a_change(start):
    learner = start()
    for seed in range(2):
        teach(learner, "pacing", tokens_of("pacing", seed=seed))
    teach(learner, "crossing")
    assert "accuracy is measured once" in learn(learner)
    assert learner.trainer.summary()["accuracy"] is None
    for seed in range(2):
        teach(learner, "circling", tokens_of("circling", seed=seed))
    assert "accuracy 100%, not counting crossing" in learn(learner)
    learner = start()
    assert [learner.trainer.summary()[key] for key in ("accuracy", "untested")] == [1, ["crossing"]]
    for action, stale in [("discard", True), ("restore", False)]:
        ask(learner, action, window=1)
        assert learner.trainer.summary()["stale"] == stale


def test_a_mislabelled_window_is_doubted_until_it_is_relabelled(start):
    learner = start()
    for seed, (label, behaviour) in enumerate(
        [("pacing",) * 2, ("circling",) * 2] * 5 + [("pacing", "circling")]
    ):
        teach(learner, label, tokens_of(behaviour, seed=seed))
    learn(learner)
    (window,) = ask(learner, "windows", show="doubted")["windows"]
    assert (window["id"], bool(window["doubt"])) == (11, True)
    ask(learner, "relabel", window=11, label="circling")
    assert learner.trainer.summary()["doubted"] == []


def test_a_cleared_model_is_kept_aside_and_adds_nothing_to_the_next(start, tmp_path):
    original = save_model(tmp_path / "model.json", "crossing").read_bytes()
    learner = start()
    ask(learner, "clear_model")
    assert "no model yet" in answer(learner, [5]).reason
    assert next(tmp_path.glob("model.json.cleared-*")).read_bytes() == original
    teach(learner, "pacing")
    learn(learner)
    assert learner.trainer.behaviours == ("pacing",)


def test_a_failed_learn_is_withdrawn_once_its_cause_is_gone(start):
    learner = start()
    assert "no labelled windows" in learn(learner)
    teach(learner, "pacing")
    learner.poll()
    assert (learner.trainer.summary()["failed"], learner.trainer.health().level) == (False, Level.WARN)


def test_each_token_gets_the_positions_that_were_sent_just_before_it(start):
    learner = start()
    learner.recorder.label("a")
    for sent in (1, 2, 4):  # they have all arrived ahead of the tokens, but for one that is lost
        learner.positions([sent, 0, 0, 0], sent)
    for sent in range(11):
        learner.token(1, 0, sent=sent + 0.5)
    before, placed, after = read(learner.store.path).windows
    assert before.positions is after.positions is None
    assert np.array_equal(placed.positions[:, 0, 0], [1, 2, 2, *[4] * 6])


def test_a_model_of_motion_from_recordings_with_no_room_runs_live_and_is_added_to(start, tmp_path):
    runs = record(CENTRED, [("chasing", 300), ("patrolling", 300)] * 3)
    rows = [f"{','.join(map(str, at.ravel()))},{run.behaviour}\n" for run in runs for at in run.positions]
    (tmp_path / "tracks.csv").write_text("".join(["x1,y1,x2,y2,label\n", *rows]))
    data = read(tmp_path / "tracks.csv", ReadOptions(motion=True, rate=5))
    learn_offline(data.labelled, data.alphabet).save(tmp_path / "model.json")
    assert not data.alphabet.same_tokens(CENTRED)

    (tmp_path / "room.yaml").write_text("origin: [-2, -2]")
    learner = start(room=str(tmp_path / "room.yaml"))
    assert drive(learner, "chasing", seed=1) == "chasing"
    assert "robot" in learner.why("chasing", 1)
    assert "needs positions" in answer(learner, [1] * 9).reason
    drive(learner, "wall_following", seed=2, labelled=True)
    drive(learner, "wall_following", seed=3, labelled=True)
    learn(learner)
    assert drive(learner, "patrolling", seed=4) == "patrolling"
    known = ask(learner, "behaviour", name="wall_following")
    assert "robot" in known["sentences"][0]
    assert np.shape(known["excerpts"][0])[::2] == (2, 2)

    own = Model.load(tmp_path / "model.json")
    learn_offline(own.training.windows[1:], CENTRED).save(tmp_path / "model.json")  # now it is not the node's
    ask(learner, "discard", window=1)
    learn(learner)
    assert learner.trainer.model.readings["wall_following"] == 300

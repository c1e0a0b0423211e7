"""What was never taught is unknown, with a reason: in windows, in a run and live."""

from dataclasses import replace

import numpy as np
import pytest

from lab_common.room import Room
from mdl_learner.measures import profiles
from mdl_learner.measures.profiles import Tally
from mdl_learner.recognition import UNKNOWN, Model, Recogniser, classify, combine, learn, novelty, segment
from mdl_learner.recordings import Window
from test.recognition.examples import routes
from test.recognition.simulation import TAUGHT, run_of, runs_of, taught

RUN = ("wall_following", "circling", "patrolling", "random_walking")


def unknown_share(model, windows):
    return np.mean([not answer.known for answer in classify(model, windows)])


def test_taught_behaviours_are_known_and_others_are_not():
    assert unknown_share(taught(), runs_of(TAUGHT, 12, 150, seed=50)) < 0.1
    assert unknown_share(taught(), runs_of(("chasing", "circling", "guarding"), 4, 150, seed=50)) > 0.9


def test_the_reason_names_what_differs():
    track = run_of("wall_following", each=450, seed=70).positions
    stuck = track[:150].copy()
    stuck[:, 1] = stuck[0, 1]
    usual, fast, halted = classify(taught(), [track[:150], track[::3], stuck])
    assert (usual.known, usual.reason) == (True, "")
    assert "faster" in fast.reason
    assert fast.reason.endswith("than anything taught")
    assert "more unequal in speed" in halted.reason
    assert halted.to_json()["reason"] == halted.reason


def test_robots_that_move_as_taught_but_in_step_are_unknown():
    one = run_of("random_walking", seed=71).positions[:, 0]
    assert not classify(taught(), [np.stack([one, (4, 3) - one], axis=1)])[0].known


def test_the_answer_is_the_same_in_any_frame_and_unit_for_either_robot_and_after_saving(tmp_path):
    def moved(window):
        return Window(window.symbols, window.label, window.recording, positions=window.positions * 1000 + 5e6)

    windows = runs_of(("patrolling", "circling"), 2, 150, seed=50)
    reasons = [answer.reason for answer in classify(taught(), windows)]
    taught().save(tmp_path / "model.json")
    for model, given in (
        (learn(map(moved, runs_of(TAUGHT, 10)), Room()), list(map(moved, windows))),
        (Model.load(tmp_path / "model.json"), [window.positions[:, ::-1] for window in windows]),
    ):
        assert [answer.reason for answer in classify(model, given)] == reasons


def test_one_recording_of_a_behaviour_is_enough_to_know_it_again():
    model = learn([run_of("circling", seed=1)], Room(), base=taught())
    assert unknown_share(model, runs_of(["circling"], 4, 150, seed=50)) <= 0.25
    assert unknown_share(model, runs_of(["standing_still"], 2, 150, seed=50)) == 1


def test_the_stretches_of_one_long_recording_are_held_out_in_turn():
    model = learn([replace(window, recording="video") for window in runs_of(TAUGHT, 10)], Room())
    assert model.novelty._at(30).limits == pytest.approx(taught().novelty._at(30).limits, abs=0.3)


def test_windows_too_short_to_judge_are_known():
    brief = learn(
        [Window(w.symbols[:9], w.label, positions=w.positions[:9]) for w in runs_of(TAUGHT, 3)], Room()
    )
    track = run_of("circling").positions
    assert classify(taught(), [track[:19]])[0].known
    assert classify(brief, [track])[0].known
    assert UNKNOWN not in {
        found.behaviour for found in [*segment(brief, track), *Recogniser(brief).steps(track)]
    }


def test_a_behaviour_taught_in_short_windows_is_known_in_a_long_one():
    clips = [Window(w.symbols[:40], w.label, positions=w.positions[:40]) for w in runs_of(["circling"], 10)]
    model = learn(clips, Room(), base=taught())
    assert unknown_share(model, runs_of(["circling"], 4, 150, seed=50)) <= 0.25


def test_an_and_knows_only_what_all_its_members_know():
    model = combine(taught(), "and", TAUGHT, "all", replaces=True)
    answer = classify(model, [run_of("wall_following", seed=50)])[0]
    assert (answer.behaviour, answer.known) == ("all", False)


def test_segment_cuts_out_the_untaught_stretch_and_no_mere_change():
    segments = segment(taught(), run_of(*RUN, seed=3))
    assert [found.behaviour for found in segments] == [RUN[0], UNKNOWN, *RUN[2:]]
    assert segments[1][:2] == pytest.approx((300, 600), abs=40)


def test_the_live_alarm_is_prompt_is_dated_back_and_ends():
    verdicts = Recogniser(taught()).steps(run_of(*RUN, seed=3).positions)
    alarmed = np.flatnonzero([verdict.behaviour == UNKNOWN for verdict in verdicts])
    first, last = alarmed[[0, -1]]
    assert len(alarmed) == last + 1 - first
    assert (300 < first <= 425, 600 < last < 700) == (True, True)
    assert first - verdicts[first].since == pytest.approx(300, abs=25)
    assert last - verdicts[last + 1].since == pytest.approx(600, abs=40)
    assert " than " in verdicts[first].reason


@pytest.mark.parametrize("kind", ["positions", "symbols"])
def test_the_alarm_is_the_same_however_the_readings_are_batched(kind):
    readings = getattr(run_of("wall_following", "standing_still", each=200, seed=3), kind)
    recogniser, cuts = Recogniser(taught()), np.unique(np.random.default_rng(0).integers(1, 400, 90))
    pieces = [verdict for piece in np.split(readings, cuts) for verdict in recogniser.steps(piece)]
    whole = Recogniser(taught()).steps(readings)
    assert [(v.behaviour, v.reason, v.since) for v in pieces] == [
        (v.behaviour, v.reason, v.since) for v in whole
    ]
    assert whole[-1].behaviour == UNKNOWN


def test_what_only_a_long_window_shows_raises_the_alarm_later(monkeypatch):
    monkeypatch.setattr("mdl_learner.recognition.alarm.AGAINST", 0.0)
    track = run_of("wall_following", "circling", "circling", "patrolling", seed=3).positions
    answers = [verdict.behaviour for verdict in Recogniser(taught()).steps(track)]
    assert (answers[800], answers[-1]) == (UNKNOWN, "patrolling")
    assert answers.index(UNKNOWN) > 450
    assert [s[:2] for s in segment(taught(), track) if s.behaviour == UNKNOWN] == [
        pytest.approx((300, 900), abs=100)
    ]


def test_tokens_in_a_section_that_was_never_visited_are_unknown():
    model = learn(routes(6, named={"far": [0, 5], "across": [1, 4]}), Room())
    (window,) = routes(1, named={"near": [10, 15]})
    assert "unusual sections" in classify(model, [window])[0].reason


def test_plain_symbols_in_a_new_order_or_never_seen_are_unknown():
    model = learn(routes(6, named={"up": [0, 1, 2], "pacing": [2, 3]}), tuple("abcd"))
    known, backwards, foreign = classify(
        model, routes(1, seed=1, named={"a": [0, 1, 2], "b": [2, 1, 0], "c": [7]})
    )
    assert (known.known, backwards.known, foreign.known) == (True, False, False)
    assert "steps" in backwards.reason


def test_a_long_track_is_measured_in_batches_with_the_same_result(monkeypatch):
    profiler, track = taught().novelty.profiler, run_of(*RUN, seed=3).positions

    def measured():
        tally = Tally(profiler, [track[:3], track, track[:203]])
        starts, _ = tally.windows(30, 7)
        return tally.profiles(starts, starts + 30, profiler.traits)

    whole = measured()
    monkeypatch.setattr(profiles, "BATCH", 170)
    monkeypatch.setattr(profiles, "AT_ONCE", 5)
    assert measured() == pytest.approx(whole, abs=1e-3)


def test_much_training_is_thinned_evenly():
    strings, labels = (
        [np.arange(90_000), np.arange(500), *[np.arange(300)] * 100],
        np.array([0, 1] + [2] * 100),
    )
    pieces, owners = novelty._thinned(strings, labels)
    assert np.bincount(labels[owners], list(map(len, pieces))) == pytest.approx(
        [12_000, 500, 12_000], rel=0.06
    )
    assert max(piece[-1] for piece in pieces) > 80_000


@pytest.mark.parametrize("noise", [(1e-15, 0), (0, 1e-15), (1e-6, 1e-6)])
def test_rounding_errors_do_not_make_parked_robots_unknown(noise):
    circling = run_of("circling", each=300, seed=3)
    parked = np.full_like(circling.positions, 1.0) * [[1], [2]]
    lessons = [replace(circling, label="circling"), replace(circling, label="parked", positions=parked)]
    recogniser = Recogniser(learn(lessons, taught().alphabet))
    live = parked + np.random.default_rng(0).normal(size=parked.shape) * noise
    answers = [recogniser.step(positions).behaviour for positions in live]
    assert set(answers[25:]) == {"parked"}  # the first readings show no motion yet

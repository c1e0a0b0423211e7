"""Learning from positions: any frame, unit and number of robots, in words, and through the estimator."""

import pickle
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner import BehaviourClassifier
from mdl_learner.recognition import Model, Recogniser, classify, evaluate, explain, is_good_example, learn
from mdl_learner.recognition.training import Training
from mdl_learner.recordings import Window
from test.recognition.examples import simulated

BEHAVIOURS = ["chasing", "circling", "patrolling", "random_walking"]
ROOM = Room(robots=("ada", "bob"))


@pytest.fixture(scope="module")
def taught():
    return simulated(ROOM, BEHAVIOURS, 5, 250, 0, positions=True)


@pytest.fixture(scope="module")
def fresh():
    return simulated(ROOM, BEHAVIOURS, 6, 100, 500, positions=True)


@pytest.fixture(scope="module")
def model(taught):
    return learn(taught, ROOM)


def test_motion_is_the_default_and_tokens_still_work(model, taught, fresh):
    assert model.motion
    assert evaluate(model, fresh).accuracy >= 0.9
    of_tokens = learn(taught, ROOM, input="tokens")
    strings = [window.symbols for window in fresh]
    assert not of_tokens.motion
    assert classify(model, strings) == classify(of_tokens, strings) == classify(of_tokens, fresh)


def test_the_frame_and_the_unit_do_not_matter(model, taught, fresh):
    def moved(windows):
        return [replace(w, positions=w.positions * 1000 + (4.5e8, -5.2e9)) for w in windows]

    other = learn(moved(taught), replace(ROOM, unit="mm"))
    assert evaluate(other, moved(fresh)).accuracy >= 0.9
    assert any(" mm" in sentence for sentence in other.sentences("chasing"))


@pytest.mark.parametrize("robots", [1, 8])
def test_one_robot_or_eight(robots):
    room, names = Room(8, 6, robots=tuple(f"r{n}" for n in range(robots))), ["circling", "wall_following"]
    model = learn(simulated(room, names, 3, 150, 0, positions=True), room)
    assert evaluate(model, simulated(room, names, 2, 80, 50, positions=True)).accuracy == 1
    assert model.sentences("circling")


def test_a_zone_and_a_role_are_learned_where_they_pay_and_named():
    room = replace(ROOM, zones={"dock": ((0, 0), (1, 0), (1, 1), (0, 1))})
    random = np.random.default_rng(0)

    def waiting(robot):
        places = np.tile([2.0, 2.0], (2, 1)) + random.uniform(-0.8, 0.8, (2, 2))
        places[robot] = random.uniform(0.2, 0.8, 2)
        return Window(
            np.zeros(40, int), room.robots[robot], positions=places + random.normal(0, 0.02, (40, 2, 2))
        )

    model = learn([waiting(n % 2) for n in range(30)], room)
    assert evaluate(model, [waiting(n % 2) for n in range(20)]).accuracy >= 0.9
    assert any(
        re.match(r"(at the end, )?(ada|bob) is in (dock|no zone)", s) for s in model.sentences("ada", 9)
    )


def test_robots_that_were_seen_parked_once_are_recognised_wherever_they_park():
    moving = simulated(ROOM, ["wall_following", "chasing", "patrolling"], 3, 300, 0, positions=True)
    model = learn(moving + simulated(ROOM, ["standing_still"], 1, 450, 7, positions=True), ROOM)
    noise = np.random.default_rng(0).normal(0, 0.02, (100, 2, 2))
    answers = classify(model, [window.positions[150] + noise for window in moving])
    assert {answer.behaviour for answer in answers} == {"standing_still"}


def test_one_window_of_each_behaviour_teaches_its_mirror_images_with_the_robots_swapped(taught):
    for lone in (taught[::5], taught[1::5]):
        mirrored = [
            replace(w, positions=np.abs(corner - w.positions[:, ::-1]))
            for w in lone
            for corner in ((4, 0), (0, 3))
        ]
        assert evaluate(learn(lone, ROOM), mirrored).accuracy == 1


def test_one_window_each_still_tells_clockwise_from_anticlockwise(taught):
    track = taught[5].positions
    windows = [
        replace(taught[5], label=name, recording=name, positions=track[::way])
        for name, way in (("a", 1), ("b", -1))
    ]
    answers = classify(learn(windows, ROOM), [track[50:150], track[150:50:-1]])
    assert [answer.behaviour for answer in answers] == ["a", "b"]


def test_sentences_and_reasons_use_the_same_words_and_true_shares(model, taught, fresh):
    pattern = (
        r"\w+( robot)? (is|has been) up to ([\d.]+) m from (the other|ada|bob)( at its (\w+) in 6 s)?: (\d+)%"
    )
    pair = learn([window for window in taught if window.label in ("chasing", "patrolling")], ROOM)
    said = next(filter(None, (re.match(pattern, sentence) for sentence in pair.sentences("chasing", 9))))
    tracks = np.concatenate([w.positions[:240].reshape(4, 60, 2, 2) for w in taught if w.label == "chasing"])
    apart = pd.DataFrame(np.linalg.norm(tracks[:, :, 0] - tracks[:, :, 1], axis=-1).T)
    lately = apart.rolling(30, min_periods=1)
    measured = {None: apart, "nearest": lately.min(), "furthest": lately.max()}[said[6]]
    assert np.mean(measured.to_numpy() <= float(said[3])) == pytest.approx(int(said[7]) / 100, abs=0.01)
    why = explain(model, fresh[0])
    assert why.behaviour == "chasing"
    assert sum(reason.bits for reason in why.reasons) == pytest.approx(why.margin, abs=0.01)
    assert re.match("(at the end, )?(a robot|ada|bob) ", why.reasons[0].text)


def test_every_prototype_is_a_real_excerpt_and_its_own_behaviour(model, taught):
    for name, concept in model.concepts.items():
        prototypes = concept.prototypes(3)
        assert [(a.behaviour, a.known) for a in classify(model, prototypes)] == [(name, True)] * 3
        for prototype in prototypes:
            assert is_good_example(prototype.positions, concept, model.concepts.values())
            assert any(prototype.positions.tobytes() in window.positions.tobytes() for window in taught)


def test_live_steps_of_positions_agree_with_a_batch(model, fresh):
    track = fresh[0].positions
    recogniser = Recogniser(model)
    stepped = [recogniser.step(positions) for positions in track]
    batch = Recogniser(model).steps(track)
    assert [verdict.behaviour for verdict in stepped] == [verdict.behaviour for verdict in batch]
    assert stepped[-1].probability == pytest.approx(batch[-1].probability, abs=1e-4)
    assert stepped[-1].behaviour == "chasing"
    assert recogniser.why()
    assert recogniser.step(np.full((2, 2), np.nan)).behaviour == "unknown"


def test_a_stored_model_keeps_its_tracks_and_can_be_added_to(model, taught, fresh, tmp_path):
    learn(taught[:10], ROOM).save(tmp_path / "half.json")
    whole = learn(taught[5:], ROOM, base=Model.load(tmp_path / "half.json"))
    whole.save(tmp_path / "whole.json")
    assert classify(Model.load(tmp_path / "whole.json"), fresh) == classify(model, fresh)


def test_windows_without_positions_are_kept_and_named(taught):
    bare = [replace(window, positions=None) for window in taught]
    assert "learned from tokens" in learn(bare[:5] + taught[5:], ROOM).notes[0]
    mixed = learn(bare[:2] + taught[2:], ROOM)
    assert (mixed.motion, mixed.readings["chasing"]) == (True, 1250)
    assert "2 window(s) have no positions" in mixed.notes[0]
    with pytest.raises(InputError, match="positions of every behaviour"):
        learn(bare, ROOM, input="motion")


@pytest.mark.parametrize("track", [np.zeros((5, 3, 2)), np.zeros((0, 2, 2)), np.full((5, 2, 2), np.nan)])
def test_what_is_no_track_of_these_robots_is_refused(model, track):
    with pytest.raises(InputError, match=r"shaped|must all be known"):
        classify(model, [track])


def test_the_estimator_follows_scikit_learn(taught, fresh):
    X, y = (
        [w.positions[: 100 + 5 * n] for n, w in enumerate(taught)],
        [len(w.label) * 10 + n // 5 for n, w in enumerate(taught)],
    )
    assert cross_val_score(BehaviourClassifier(), X, y, cv=3).mean() > 0.75
    classifier = pickle.loads(pickle.dumps(clone(BehaviourClassifier(room=ROOM)).fit(X, y)))
    chances = classifier.predict_proba([window.positions for window in fresh])
    assert chances.shape == (len(fresh), 4)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert "% of the time, against" in classifier.model_._repr_svg_()
    assert classifier.predict(X[:1]).tolist() == y[:1]
    assert classifier.known([X[0], X[0] * 9]).tolist() == [True, False]


def test_the_estimator_takes_frames_at_any_rate_with_dropouts_and_any_order_of_robots(taught, fresh):
    def frame(window, robots=("ada", "bob"), rate=5):
        times = np.arange(len(window.symbols) * rate // 5) / rate
        columns = {
            f"{robot}_{axis}": np.interp(times, np.arange(len(window.symbols)) / 5, window.positions[:, n, i])
            for robot in robots
            for n in [ROOM.robots.index(robot)]
            for i, axis in enumerate("xy")
        }
        return pd.DataFrame({"time (ms)": times * 1000, **columns})

    classifier = BehaviourClassifier().fit(list(map(frame, taught)), [window.label for window in taught])
    assert classifier.model_.alphabet.robots == ("ada", "bob")
    expected = classifier.predict_proba([window.positions for window in fresh])
    assert classifier.predict_proba([frame(w, ("bob", "ada"), 20) for w in fresh]) == pytest.approx(
        expected, abs=0.01
    )
    holes = [frame(window).mask(np.arange(100)[:, None] % 17 == [-1, 5, 5, 9, 9]) for window in fresh]
    assert classifier.score(holes, [window.label for window in fresh]) >= 0.9
    run = np.concatenate([fresh[0].positions, np.full((30, 2, 2), np.nan), fresh[6].positions])
    assert classifier.segment(run) == [(0, 100, "chasing"), (100, 130, "unknown"), (130, 230, "circling")]


def test_a_copy_with_positions_takes_the_place_of_its_tokens(taught):
    moving = [window for window in taught if np.count_nonzero(np.diff(window.symbols[2:-2])) > 3]
    bare, _ = Training().plus(replace(window, positions=None) for window in moving)
    training, copies = bare.plus(moving)
    assert copies == len(training.windows) == len(moving) > 0
    assert all(window.positions is not None for window in training.windows)


def test_the_estimator_takes_symbols():
    X = ["abcabcabc", "cabcab", "bcabca", ["c", "b", "a", "c", "b"], "acbacb", "bacbac"]
    classifier = BehaviourClassifier().fit(X, ["up"] * 3 + ["down"] * 3)
    assert classifier.predict(["abcaz", "cbacb"]).tolist() == ["up", "down"]
    with pytest.raises(InputError, match="more than case"):
        BehaviourClassifier().fit(X[:2], ["Up", "up"])


def test_two_short_windows_each_tell_dock_from_door():
    X = [np.full((50, 2, 2), place) for place in (1.0, 1.0, 2.0, 2.0)]
    assert BehaviourClassifier().fit(X, list("aabb")).score(X, list("aabb")) == 1

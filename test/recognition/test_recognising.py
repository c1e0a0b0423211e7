"""Classifying, explaining, segmenting and following a live stream, with both methods."""

import math
from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lab_common.errors import InputError
from lab_common.room import GAP, Room
from mdl_learner.recognition import UNKNOWN, Recogniser, classify, explain, learn, segment, segmentation
from mdl_learner.recognition.viterbi import cheapest
from mdl_learner.recordings import Window
from mdl_learner.weighted import code
from test.recognition.examples import ROUTES, follow, routes

NOISE = np.random.default_rng(0).integers(0, 16, 100)
CIRCLING, PACING = follow(ROUTES["circling"], 200, 1), follow(ROUTES["pacing"], 200, 2)


def test_a_training_string_is_its_own_behaviour(either_model):
    windows = either_model.training.windows
    for window, answer in zip(windows, classify(either_model, windows), strict=True):
        assert (answer.behaviour, answer.known) == (window.label, True)
        assert answer.bits[window.label] == pytest.approx(
            either_model.concepts[window.label].cost(window.symbols), abs=1e-3
        )
        assert sum(answer.probability.values()) == pytest.approx(1)


def test_outside_every_language_there_is_no_cheapest(paper_model):
    answer = classify(paper_model, [NOISE])[0]
    assert (answer.behaviour, answer.known) == (UNKNOWN, False)
    assert set(answer.bits.values()) == {math.inf}
    assert set(answer.to_json()["bits"].values()) == {None}


@pytest.mark.parametrize("string", [[], [16], [0, GAP], [0.5], [[1]]])
def test_what_is_not_a_string_of_tokens_is_refused(model, string):
    with pytest.raises(InputError):
        classify(model, [string])


def test_reasons_add_up_to_the_margin_over_the_runner_up(model):
    first, second, _ = sorted(classify(model, [PACING])[0].bits.values())
    explanation = explain(model, PACING)
    assert explanation.behaviour == "pacing"
    assert explanation.margin == pytest.approx(second - first, abs=0.01)
    assert sum(reason.bits for reason in explanation.reasons) == pytest.approx(explanation.margin, abs=0.01)
    assert explanation.reasons[0].bits > 0
    assert "robot" in explanation.reasons[0].text


@given(
    costs=arrays(float, st.tuples(st.integers(1, 3), st.integers(1, 6)), elements=st.integers(0, 9)),
    switch=st.integers(1, 6),
    block=st.integers(1, 6),
)
def test_no_description_is_cheaper_than_the_one_found(costs, switch, block):
    naming = np.arange(len(costs), dtype=float)

    def total(path):
        entered = [column for column, _ in groupby(path)]
        return costs[path, range(len(path))].sum() + naming[entered].sum() + switch * (len(entered) - 1)

    blocks = (costs[:, first : first + block] for first in range(0, costs.shape[1], block))
    found = [column for start, end, column in cheapest(blocks, naming, switch) for _ in range(start, end)]
    assert len(found) == costs.shape[1]
    assert total(found) == min(total(list(path)) for path in product(range(len(costs)), repeat=len(found)))


def test_segments_cover_a_run_with_its_gaps_and_nonsense(either_model):
    segments = segment(either_model, np.concatenate([CIRCLING, PACING, [GAP] * 10, PACING, NOISE, CIRCLING]))
    assert [s.behaviour for s in segments] == ["circling", "pacing", UNKNOWN, "pacing", UNKNOWN, "circling"]
    assert [s.start for s in segments] == pytest.approx([0, 200, 400, 410, 610, 710], abs=20)
    assert [s.end for s in segments] == [*(s.start for s in segments[1:]), 910]
    assert segment(either_model, []) == []


def test_live_recognition_follows_changes_without_flickering(either_model):
    recogniser = Recogniser(either_model)
    verdicts = [recogniser.step(token) for token in np.concatenate([CIRCLING, PACING, NOISE]).tolist()]
    names = [verdict.behaviour for verdict in verdicts]
    assert (set(names[30:200]), set(names[280:400]), set(names[470:])) == (
        {"circling"},
        {"pacing"},
        {UNKNOWN},
    )
    assert verdicts[399].probability["pacing"] > 0.9
    assert min(verdicts[399].bits, key=verdicts[399].bits.get) == "pacing"
    assert verdicts[-1].reason.endswith("than anything taught")


def test_live_bits_rank_the_behaviours_as_the_same_window_does_offline(model):
    recogniser = Recogniser(model)
    *_, last = map(recogniser.step, PACING[:100].tolist())
    assert Recogniser(model).steps(PACING[:100])[-1].probability == pytest.approx(last.probability)
    offline = classify(model, [PACING[:100]])[0].bits
    assert sorted(last.bits, key=last.bits.get) == sorted(offline, key=offline.get)


def test_a_gap_or_a_bad_token_leaves_nothing_stale(model):
    recogniser, fresh = Recogniser(model), Recogniser(model).step(0)
    for token in PACING[:40].tolist():
        recogniser.step(token)
    gap = recogniser.step(GAP)
    assert (gap.behaviour, gap.bits, gap.probability) == (UNKNOWN, {}, {})
    assert recogniser.step(0) == fresh
    with pytest.raises(InputError, match="99 is not a token"):
        recogniser.step(99)
    assert recogniser.step(0) == fresh


def test_robots_that_stand_still_are_unknown_unless_that_was_taught(model):
    parked = np.full(300, 2)
    assert not classify(model, [parked])[0].known
    segments = segment(model, np.concatenate([CIRCLING, parked, CIRCLING]))
    assert [found.behaviour for found in segments] == ["circling", UNKNOWN, "circling"]
    assert segments[1][:2] == pytest.approx((200, 500), abs=20)
    *_, last = map(Recogniser(model).step, parked[:110].tolist())
    assert (last.behaviour, "not changed" in last.reason) == (UNKNOWN, True)
    taught = learn([Window(parked[:100], "parked"), Window(parked[:90], "parked")], Room(), base=model)
    assert segment(taught, parked) == [(0, 300, "parked")]


def test_one_glitch_does_not_interrupt_a_behaviour(model):
    glitched = np.concatenate([PACING[:100], [13], PACING[101:]])
    assert segment(model, glitched) == [(0, 200, "pacing")]


def test_a_long_run_is_segmented_to_the_second(model, monkeypatch):
    monkeypatch.setattr(segmentation, "LONG_RUN", 100)
    monkeypatch.setattr(code, "CHUNK", 128)
    first, second = segment(model, np.concatenate([CIRCLING, PACING]))
    assert (first.start, first.behaviour, second.end, second.behaviour) == (0, "circling", 400, "pacing")
    assert first.end == second.start == pytest.approx(200, abs=20)


def test_behaviours_that_differ_only_in_place_are_followed_in_a_stream():
    places = {"far": [0, 5], "near": [10, 15]}
    run = np.concatenate([follow(route, 300, 7) for route in places.values()])
    far, near = segment(learn(routes(6, named=places), Room()), run)
    assert (far.behaviour, near.behaviour, near.start) == ("far", "near", pytest.approx(300, abs=15))

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.recognition import cross_validate, evaluate
from mdl_learner.recognition.evaluation import deal
from mdl_learner.recordings import Window
from test.recognition.examples import routes


def test_confusion_needs_and_suspects(model):
    windows = routes(3, seed=1)
    windows[0] = replace(windows[0], label="PACING")
    windows[1] = replace(windows[1], label="dancing")
    result = evaluate(model, windows)
    assert result.behaviours == ["circling", "pacing", "sweeping"]
    assert result.confusion == [[1, 0, 0], [1, 3, 0], [0, 0, 3]]
    assert result.needs_data == ["pacing"]
    assert [outcome.window for outcome in result.suspects] == [windows[0]]
    assert result.suspects[0].explain().rival == "pacing"
    assert result.by_length[0][0] == 10
    assert result.by_length[-1] == (150, 7 / 8)
    assert "'dancing' is not in the model" in result.notes[0]


def test_the_worst_mistakes_are_those_that_the_model_was_surest_of(model):
    windows = [
        replace(w, label="pacing", symbols=w.symbols[:n])
        for w, n in zip(routes(3), (9, 150, 30), strict=False)
    ]
    worst = evaluate(model, windows).worst()
    sureness = [max(outcome.classification.probability.values()) for outcome in worst]
    assert len(worst) >= 2
    assert sureness == sorted(sureness, reverse=True)


def test_a_model_cannot_be_scored_on_other_labels_alone(model):
    with pytest.raises(InputError, match="'circling', 'pacing', 'sweeping'"):
        evaluate(model, [Window(np.array([1]), "dancing")])


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("1234567"))), st.integers(2, 5))
def test_no_recording_is_split_between_folds(pairs, folds):
    dealt = deal([Window(np.array([0]), label, recording) for label, recording in pairs], folds)
    recordings = [recording for _, recording in pairs]
    assert len(set(zip(recordings, dealt, strict=True))) == len(set(recordings))


def test_each_window_is_scored_by_a_model_that_never_saw_its_recording():
    windows = [replace(w, recording=f"{w.label} {index % 2}") for index, w in enumerate(routes(4)[:9])]
    result = cross_validate(windows, Room())
    assert [outcome.window.symbols.tolist() for outcome in result.outcomes] == [
        w.symbols.tolist() for w in windows[:8]
    ]
    assert (result.accuracy, result.needs_data) == (1, ["sweeping"])
    for outcome in result.outcomes:
        seen = {window.symbols.tobytes() for window in outcome.model.training.windows}
        assert not seen & {w.symbols.tobytes() for w in windows if w.recording == outcome.window.recording}


def test_cross_validation_needs_two_recordings():
    with pytest.raises(InputError, match="at least twice"):
        cross_validate(routes(1), Room())


def test_a_recording_given_twice_stays_in_one_fold():
    windows = routes(4)
    copies = [replace(w, symbols=w.symbols[1:], recording=f"copy of {w.recording}") for w in windows[::-1]]
    folds = deal(windows + copies, 4)
    assert folds[: len(windows)] == folds[len(windows) :][::-1] == deal(windows, 4)

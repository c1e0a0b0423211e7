"""What people really give to BehaviourClassifier."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lab_common.errors import InputError
from mdl_learner import BehaviourClassifier, Model
from mdl_learner.recordings.arrays import readings_of

SECONDS = np.arange(100) / 20
DATES = pd.date_range("2026-03-01", periods=100, freq="50ms")
FRAME = pd.DataFrame({"x": 1 + 0.2 * SECONDS, "y": 1 + 0.1 * SECONDS})
TRACK = FRAME.to_numpy()[::4, None]


@pytest.mark.parametrize(
    "frame",
    [
        FRAME.set_index(DATES),
        FRAME.set_index(pd.Index(SECONDS, name="time")),
        FRAME.assign(time=DATES.tz_localize("UTC")),
        FRAME.assign(time=DATES.astype(str)),
        FRAME.assign(stamp=1_700_000_000 * 10**9 + np.arange(100) * 50_000_000),
        FRAME.assign(sec=np.arange(100) // 20, nanosec=np.arange(100) % 20 * 50_000_000),
        FRAME.astype("Float64").mask(FRAME.x[9] == FRAME).assign(time=SECONDS, label="a"),
    ],
)
def test_a_frame_is_resampled_however_it_gives_its_times(frame):
    assert readings_of(frame)[0] == pytest.approx(TRACK, abs=1e-3)


def test_a_frame_that_names_its_unit_is_converted():
    frame = (1000 * FRAME).rename(columns={"x": "x (mm)"}).assign(time=SECONDS)
    assert readings_of(frame)[0] == pytest.approx(TRACK)
    assert readings_of(frame, unit="cm")[0] == pytest.approx(100 * TRACK)


def test_a_frame_of_symbols_is_resampled_and_its_missing_values_are_gaps():
    frame = pd.DataFrame({"time": np.arange(8) / 10, "token": [3, 3, None, None, 4, 4, 5, 5]})
    assert readings_of(frame)[0].tolist() == ["3", "-1", "4", "5"]


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        (FRAME, ["a", "b"], "this is one window"),
        (TRACK, ["a"] * len(TRACK), "this is one window"),
        ([TRACK, TRACK], ["a", None], "window 1 has no label"),
        ([TRACK, TRACK], ["a", np.nan], "window 1 has no label"),
        ([SECONDS], ["a"], "fractions"),
        ([FRAME.assign(frame=range(100))], ["a"], "frames and no times"),
        ([FRAME.assign(x="left")], ["a"], "column 'x'"),
    ],
)
def test_what_would_be_misread_is_refused(X, y, cause):
    with pytest.raises(InputError, match=cause):
        BehaviourClassifier().fit(X, y)


def test_a_stored_model_can_be_sent_to_another_process():
    model = Model.load(Path(__file__).parents[1] / "samples" / "model_v2.json")
    assert pickle.loads(pickle.dumps(model)).training.to_json() == model.training.to_json()

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.recognition import Model, classify, combine, storage
from mdl_learner.recognition.text import model_text
from test.recognition.examples import routes

SAMPLES = Path(__file__).parents[1] / "samples"
CIRCLING = [0] * 8 + [5] * 8 + [15] * 8 + [10] * 8


def test_a_model_is_the_same_after_saving(either_model, tmp_path):
    model = combine(either_model, "and", ["circling", "sweeping"])
    model.save(tmp_path / "model.json")
    loaded = Model.load(tmp_path / "model.json")
    strings = [window.symbols for window in routes(2, seed=1)]
    assert classify(loaded, strings) == classify(model, strings)
    assert loaded.readings == model.readings
    loaded.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == (tmp_path / "model.json").read_text()


@pytest.mark.parametrize("name", ["model_v1", "model_paper_v1", "model_v2"])
def test_the_stored_samples_open(name):
    model = Model.load(SAMPLES / f"{name}.json")
    assert model.alphabet == Room()
    assert model.readings == {"circling": 120, "pacing": 120, "either": 240}
    string = model.training.strings("circling")[0]
    (answer,) = classify(model, [string])
    assert answer.behaviour == "circling"
    assert model.method == "weighted" or answer.bits["circling"] == pytest.approx(60)


def test_the_stored_sample_of_motion_gives_the_same_bits():
    model = Model.load(SAMPLES / "model_v2.json")
    assert classify(model, model.training.windows[:1])[0].bits["circling"] == pytest.approx(8.81, abs=0.01)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "damaged: .*line"),
        (lambda text: "", "not a model"),
        (lambda text: "[" * 100_000, "not a model"),
        (lambda text: "[]", "not an induction_lab model"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "format version 3"),
        (lambda text: text.replace('"walls"', '"fences"'), "'walls' is missing"),
        (lambda text: text.replace('"weighted"', '"neural"'), "no method is called 'neural'"),
        (lambda text: text.replace('"columns": 2', '"columns": 0'), "columns and rows"),
        (lambda text: text.replace('"rate": ', '"rate": NaN, "was": '), "rate is nan"),
        (lambda text: text.replace("*", "*-"), "training string 1"),
    ],
)
def test_a_damaged_model_is_named_with_the_cause(tmp_path, damage, cause):
    (tmp_path / "model.json").write_text(damage((SAMPLES / "model_v2.json").read_text()))
    with pytest.raises(InputError, match=f"model.json: .*{cause}"):
        Model.load(tmp_path / "model.json")


@pytest.mark.parametrize("name", ["model_v1", "model_paper_v1", "model_v2"])
@settings(max_examples=40)
@given(data=st.data())
def test_any_one_wrong_value_is_refused_or_harmless(name, tmp_path_factory, data):
    stored = parent = json.loads((SAMPLES / f"{name}.json").read_text())
    while True:
        key = data.draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent))))
        if not (isinstance(parent[key], dict | list) and parent[key] and data.draw(st.integers(0, 5))):
            break
        parent = parent[key]
    parent[key] = data.draw(st.sampled_from([None, "x", "99*9", -1, 1.5, 10**30, [], {}, [[]], True]))
    path = tmp_path_factory.getbasetemp() / f"{name}.json"
    path.write_text(json.dumps(stored))
    try:
        model = Model.load(path)
        assert sum(
            classify(model, [np.ones((9, 2, 2)).cumsum(0) if model.motion else CIRCLING])[
                0
            ].probability.values()
        ) == pytest.approx(1)
        model_text(model, k=0)
    except InputError as error:
        assert str(path) in str(error) or "is not a token" in str(error)


def test_an_endless_model_file_is_refused(monkeypatch):
    monkeypatch.setattr(storage, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="limit of 1,000 bytes"):
        Model.load("/dev/zero")


def test_a_full_disk_is_named(model):
    with pytest.raises(OSError, match=r"No space left.*/dev/full"):
        model.save("/dev/full")

"""What is shown is what decides: costs follow from `show --json`, whole or a reading at a time."""

import json
from dataclasses import replace

import numpy as np
import pytest

from lab_common.room import Room
from mdl_learner.measures.motion import Motion
from mdl_learner.measures.plain import Plain
from mdl_learner.measures.source import Timeline
from mdl_learner.measures.tokens import Tokens
from mdl_learner.recognition import classify, combine, learn
from mdl_learner.recordings import read
from mdl_learner.weighted import code
from mdl_learner.weighted.machine import SHOWN
from test.recognition import oracle
from test.recognition.examples import simulated

BEHAVIOURS = ["chasing", "avoiding", "random_walking"]
ZONES = {"dock": ((0, 0), (2, 0), (1.5, 1.5), (0, 2))}
ROOMS = [Room(), Room(columns=4, rows=3, robots=("a", "b", "c"), zones=ZONES), Room(robots=("solo",))]


@pytest.mark.parametrize("kind", ["motion", "tokens", "symbols"])
def test_every_cost_is_recomputed_from_show_json(kind, cli, tmp_path):
    windows = simulated(Room(), BEHAVIOURS, 6, 120, 0, positions=kind == "motion")
    model = learn(windows, tuple("abcdefghijklmnop") if kind == "symbols" else Room())
    model = combine(combine(model, "or", BEHAVIOURS[:2]), "and", BEHAVIOURS[1:])
    model.save(tmp_path / "model.json")
    shown = json.loads(cli("show", "model.json", "--json").stdout)
    assert shown["input"] == kind
    for window in simulated(Room(), BEHAVIOURS[:2], 1, 70, 99, positions=kind == "motion"):
        string = model.string(window).tolist()
        recomputed = {name: oracle.cost(shown, name, string) for name in model.behaviours}
        assert recomputed == pytest.approx(classify(model, [window])[0].bits, abs=1e-3)


@pytest.mark.parametrize("room", ROOMS, ids=str)
@pytest.mark.parametrize("kind", ["motion", "tokens", "plain"])
def test_every_measure_is_as_the_manual_defines_it(kind, room):
    (window,) = simulated(room, ["random_walking"], 1, 45 if kind == "motion" else 200, 3, positions=True)
    string = (
        window.positions if kind == "motion" else window.symbols % 16 if kind == "plain" else window.symbols
    )
    source = {
        "motion": lambda: Motion.uncut(room, [string]),
        "tokens": lambda: Tokens(room),
        "plain": lambda: Plain.learned("abcdefghijklmnop", [string]),
    }[kind]()
    shown = json.loads(json.dumps({"room": vars(room), "symbols": [0] * 16, **source.to_json()}))
    defined = getattr(oracle, kind)(shown, string.tolist())
    numbers = source.quantities([string], Timeline([string]))
    used = {name for structure in source.structures() for name in structure.measures} & set(source.measures)
    for measure in map(source.measures.get, used):
        ours = numbers(measure.quantity, measure.scale).astype(float)
        ours[(ours < 0) & bool(measure.values)] = np.nan
        times = range(0, len(string), 1 + len(string) // 50)
        theirs = [[defined(measure.quantity, measure.scale, s, t) for t in times] for s in range(len(ours))]
        if measure.quantity == "stay" and kind == "plain":
            theirs = np.minimum(theirs, 100)
        np.testing.assert_allclose(ours[:, times], np.array(theirs, float), atol=1e-5, err_msg=measure.name)


@pytest.mark.parametrize("kind", ["motion", "tokens", "symbols"])
def test_a_reading_costs_the_same_however_the_run_is_cut_and_whatever_follows(kind, monkeypatch):
    windows = simulated(Room(), BEHAVIOURS, 3, 400, 0, positions=kind == "motion")
    model = learn(windows, tuple("abcdefghijklmnop") if kind == "symbols" else Room())
    coder, string = model.columns.coder, model.string(windows[0])
    whole, (window,) = np.vstack([*coder.readings(string)]), coder.strings([string])
    assert np.vstack([*coder.readings(string[:250])]) == pytest.approx(whole[:250], abs=1e-5)
    monkeypatch.setattr(code, "CHUNK", 37)
    assert np.vstack([*coder.readings(string)]) == pytest.approx(whole, abs=1e-5)
    assert coder.strings([string])[0] == pytest.approx(window, abs=1e-3)


def test_eight_machines_of_each_behaviour_give_the_whole_models_answer(shared_data):
    train, test = (read(shared_data / "tracks" / "room" / name) for name in ("train_5min.csv", "test.csv"))
    model = learn(train.labelled, train.alphabet)
    tracks = [window.positions for window in test.labelled]
    whole = model.columns.coder.strings(tracks).argmin(axis=1)
    assert np.mean(np.array(model.behaviours)[whole] == [window.label for window in test.labelled]) > 0.84
    for concept in model.learned.values():
        assert len(concept.tables()) == SHOWN
        assert not any(table.note for table in concept.tables())  # each is drawn whole
        concept.product = concept.product._replace(machines=concept.product.machines[:SHOWN])
    assert np.mean(replace(model).columns.coder.strings(tracks).argmin(axis=1) == whole) >= 0.95

from dataclasses import replace
from itertools import accumulate

import numpy as np
import pytest

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.recognition import Model, classify, evaluate, learn
from mdl_learner.recognition.training import excerpt
from mdl_learner.recordings import Window, read
from mdl_learner.weighted import pieces
from test.recognition.examples import ROUTES, follow, routes, simulated

BEHAVIOURS = ["random_walking", "wall_following", "chasing", "avoiding"]


@pytest.mark.parametrize("room", [Room(), Room(columns=3, rows=3), Room(robots=("a", "b", "c"))], ids=str)
def test_simulated_behaviours_are_recognised_with_honest_confidence(room):
    model = learn(simulated(room, BEHAVIOURS, 8, 300, 0), room)
    result = evaluate(model, simulated(room, BEHAVIOURS, 20, 150, 1000))
    assert result.accuracy > 0.75
    assert result.confidence == pytest.approx(result.accuracy, abs=0.1)
    assert result.unknown_rate <= 0.05
    noise = np.random.default_rng(0).integers(0, room.token_count, (20, 150))
    assert not any(answer.known for answer in classify(model, noise))


def test_the_shared_room_is_recognised_far_better_than_by_a_markov_chain(shared_data):
    train, test = (read(shared_data / "room" / name).labelled for name in ("train_5min.tsv", "test.tsv"))
    assert evaluate(learn(train, Room()), test).accuracy > 0.8


@pytest.mark.parametrize("count", [1, 2])
def test_one_short_window_of_each_behaviour_is_enough_where_they_differ_plainly(count):
    result = evaluate(learn(routes(count, 100), Room()), routes(5, 100, seed=1))
    assert (result.accuracy, result.unknown_rate) == (1, 0)


@pytest.mark.parametrize("strings", [[[3]], [[3], [4]], [[3] * 500], [[3] * 500, [4] * 2]])
def test_the_least_data_gives_a_model(strings):
    model = learn([Window(np.array(string), f"b{index}") for index, string in enumerate(strings)], Room())
    answer = classify(model, strings[:1])[0]
    assert (answer.behaviour, answer.known) == ("b0", True)
    assert model.concepts["b0"].prototypes(1)[0].symbols[0] == 3


@pytest.mark.parametrize("seed", [40, 100])
def test_roles_that_agree_by_chance_in_a_few_windows_are_not_learned(seed):
    behaviours = ["guarding", "avoiding", "chasing", "random_walking"]
    model = learn(simulated(Room(), behaviours, 4, 300, seed), Room())
    assert evaluate(model, simulated(Room(), behaviours, 20, 150, 1000)).accuracy > 0.7


def test_a_mirrored_behaviour_is_recognised_unless_place_is_what_tells_them_apart():
    def pacing(route, stays):
        return np.tile(np.repeat(route, stays), 300 // sum(stays))

    pairs = [[0, 5], [10, 15], [0, 10]]
    windows = [
        Window(pacing(pair, [n, n]), label) for label, n in (("slow", 25), ("fast", 6)) for pair in pairs
    ]
    unseen = [pacing([5, 15], [25, 25]), pacing([5, 15], [6, 6])]
    assert [answer.behaviour for answer in classify(learn(windows, Room()), unseen)] == ["slow", "fast"]
    places = {"far": [0, 5], "near": [10, 15]}
    assert evaluate(learn(routes(3, named=places), Room()), routes(5, seed=1, named=places)).accuracy == 1


def test_plain_symbols_are_told_apart_by_their_order_three_back():
    def windows(seed):
        cycles = {"one": [0, 1, 2, 3, 1, 2], "other": [0, 1, 2, 0, 1, 2, 3, 1, 2, 3, 1, 2]}
        return [
            Window(np.resize(np.roll(c, seed + i), 60), label)
            for label, c in cycles.items()
            for i in range(6)
        ]

    model = learn(windows(0), tuple("abcd"))
    assert evaluate(model, windows(7)).accuracy == 1
    assert not classify(model, [np.arange(4, 64) % 7])[0].known


def test_a_mislabelled_window_is_set_aside_and_named():
    windows = routes(8)
    windows[0] = replace(windows[0], label="pacing", place="run.csv: line 7")
    model = learn(windows, Room())
    assert [note.split(": set aside")[0] for note in model.notes] == ["run.csv: line 7"]
    bits = classify(model, [follow(ROUTES["circling"], 150, 9)])[0].bits
    assert bits["pacing"] > bits["circling"] + 10


def test_labels_that_differ_in_case_or_spaces_are_one_and_unknown_is_none():
    labels = ["Pacing", " pacing ", "PACING", "Unknown", None, ""]
    model = learn([Window(follow([2, 7], 50, seed), label) for seed, label in enumerate(labels)], Room())
    assert model.readings == {"Pacing": 150}


def test_adding_to_a_stored_model_equals_learning_from_everything(tmp_path):
    old, new = routes(3)[:6], routes(2, seed=1)
    learn(old, Room()).save(tmp_path / "old.json")
    base = Model.load(tmp_path / "old.json")
    learn(old[:2] + new, Room(), base=base).save(tmp_path / "added.json")  # what it has is not counted twice
    learn(old + new, Room()).save(tmp_path / "whole.json")
    assert (tmp_path / "added.json").read_text() == (tmp_path / "whole.json").read_text()


def test_a_label_left_open_over_parked_robots_does_not_spoil_its_behaviour(shared_data):
    windows = read(shared_data / "faults" / "label_left_open.jsonl").labelled
    overlong = max(windows, key=lambda window: len(window.symbols))
    overnight = replace(overlong, symbols=np.append(overlong.symbols, np.full(150_000, overlong.symbols[-1])))
    good = [window for window in windows if window is not overlong]
    test = simulated(Room(), [overlong.label], 40, 150, 1000)
    recall = evaluate(learn(good, Room()), test).accuracy
    for window in (overlong, overnight):
        model = learn([*good, window], Room())
        assert evaluate(model, test).accuracy >= recall - 0.1
        assert list(model.doubted) == [overlong.place]


@pytest.mark.parametrize("positions", [False, True])
def test_an_overlong_window_cannot_outweigh_the_rest(positions):
    names = ["circling", "wall_following"]
    good = simulated(Room(), names, 6, 300, 0, positions)
    (wrong,) = simulated(Room(), names[1:], 1, 6000, 50, positions)
    model = learn([*good, replace(wrong, label="circling", place="window 9")], Room())
    test = simulated(Room(), names, 5, 200, 100, positions)
    assert evaluate(model, test).accuracy >= evaluate(learn(good, Room()), test).accuracy - 0.1
    assert model.notes[0].startswith("window 9: ")


@pytest.mark.parametrize("positions", [False, True])
def test_a_copy_of_a_recording_is_taught_once(positions):
    windows = simulated(Room(), BEHAVIOURS[1:3], 2, 200, 0, positions)
    copies = [excerpt(replace(window, source="copy", recording="copy"), 1, 200) for window in windows]
    model = learn(windows + copies, Room())
    assert set(model.readings.values()) == {400}
    assert model.notes == ("4 window(s) repeat others, and are taught once",)


def test_very_large_data_is_sampled_from_every_behaviour(monkeypatch):
    monkeypatch.setattr(pieces, "MAX_READINGS", 3000)
    windows = routes(40)[39:]  # one window of circling, and forty of the others
    assert evaluate(learn(windows, Room()), routes(3, seed=1)).accuracy == 1


@pytest.mark.parametrize(
    ("windows", "alphabet", "cause"),
    [
        ([], Room(), "no labelled windows"),
        ([Window(np.array([1, 16]), "a")], Room(), "16 is not a token of a 4 x 3 m room"),
        ([Window(np.array([1, -1]), "a")], Room(), "-1 is not a token"),
        ([Window(np.array([1]), str(label)) for label in range(257)], Room(), "limit of 256"),
        ([Window(np.array([1]), "a")], tuple(map(str, range(4001))), "limit of 4,000"),
    ],
)
def test_what_cannot_be_learned_is_refused(windows, alphabet, cause):
    with pytest.raises(InputError, match=cause):
        learn(windows, alphabet)


def test_a_model_for_another_room_is_refused_by_name(model):
    with pytest.raises(
        InputError, match=r"is for a 4 x 3 m room of 2 x 2 .* not for a 4 x 3 m room of 3 x 2"
    ):
        learn(routes(1), Room(columns=3), base=model)


def test_what_only_one_behaviour_does_is_not_credited_to_the_others():
    """With many symbols, a shared machine could learn every behaviour's strings by heart."""
    random = np.random.default_rng(0)
    windows = []
    for label, successors in zip("pqr", random.integers(0, 50, (3, 50, 3)), strict=True):
        walk = list(accumulate(random.integers(0, 3, 1199), lambda s, c, to=successors: to[s, c], initial=0))
        windows += [Window(piece, label) for piece in np.split(np.array(walk), 12)]
    result = evaluate(learn(windows[::2], tuple(map(str, range(50)))), windows[1::2])
    assert result.accuracy == 1
    assert result.confidence > 0.99

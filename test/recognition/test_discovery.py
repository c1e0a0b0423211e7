"""Finding behaviours without labels, naming them, and writing segments as labels."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.recognition import UNKNOWN, Model, classify, combine, discover, find_groups, rename
from mdl_learner.recordings import ReadOptions, Window, read
from test.recognition.examples import ROUTES, follow
from test.recognition.simulation import TAUGHT, run_of, runs_of, taught

THREE = ("chasing", "wall_following", "guarding")
SCRIPT = THREE * 2 + THREE[::-1][1:] + THREE[2:] + THREE * 2


def shown(stretches, script=SCRIPT):
    return Counter(
        np.concatenate([np.repeat(script, 300)[start:end] for _, start, end in stretches]).tolist()
    )


def write_csv(path, track, labels=()):
    labels = [*labels, *[""] * (len(track) - len(labels))]
    rows = [
        f"{1000 + index / 5},{','.join(map(str, row.ravel().round(3)))},{label}"
        for index, (row, label) in enumerate(zip(track, labels, strict=True))
    ]
    path.write_text("\n".join(["time,x1,y1,x2,y2,label", *rows]))
    return path


def test_each_behaviour_is_found_once_with_excerpts_that_show_it():
    run, calls = run_of(*SCRIPT), []
    model, groups = discover([run], Room(), progress=lambda done, total: calls.append(done / total))
    assert calls == sorted(calls) != []
    assert model.behaviours == ("behaviour_1", "behaviour_2", "behaviour_3")
    stretches = sorted(stretch for group in groups for stretch in group.stretches)
    assert [s.start for s in stretches] + [len(run.symbols)] == [0] + [s.end for s in stretches]
    names = {}
    for group in groups:
        (names[group.name],) = shown(group.excerpts)
        assert [end - start for _, start, end in group.excerpts] == [150] * 3
        assert shown(group.stretches)[names[group.name]] > 0.9 * group.readings
        assert group.sentence.endswith("than most of the others")
        assert model.sentences(group.name)
    windows = runs_of(THREE, 2, 150, seed=50)
    assert [a.behaviour for a in classify(rename(model, names), windows)] == [w.label for w in windows]


@pytest.mark.parametrize("behaviour", ["random_walking", "patrolling", "standing_still"])
def test_one_behaviour_alone_gives_one(behaviour):
    assert len(find_groups(runs_of([behaviour], 10), Room())) == 1


def test_beside_a_model_only_what_is_new_is_found():
    script = ("patrolling", "circling", "random_walking", "wall_following", "circling", "patrolling")
    model, (group,) = discover([run_of(*script)], Room(), taught())
    assert model.behaviours == ("behaviour_1", *sorted(TAUGHT))
    assert shown(group.stretches, script)["circling"] > 0.95 * group.readings > 450
    again = discover([run_of("standing_still", "patrolling")], Room(), model)
    assert [group.name for group in again.groups] == ["behaviour_2"]
    assert discover(runs_of(TAUGHT, 2, seed=50), Room(), taught()).groups == []


def test_a_few_short_stretches_are_grouped_by_kind():
    stretches = runs_of(("circling", "standing_still"), 2, 150, seed=50)
    groups = find_groups(stretches, Room())
    assert sorted(sorted(s.run for s in group.stretches) for group in groups) == [[0, 1], [2, 3]]


@pytest.mark.parametrize("robots", [("solo",), ("a", "b", "c")])
def test_any_number_of_robots(robots):
    room = Room(robots=robots)
    assert len(find_groups([run_of(*("circling", "patrolling") * 3, room=room)], room)) == 2


@pytest.mark.parametrize("alphabet", [Room(), tuple("abcdefghijklmnop")], ids=["tokens", "plain"])
def test_symbols_alone(alphabet):
    parts = [follow(ROUTES[name], 600, seed) for seed in range(4) for name in ("circling", "pacing")]
    groups = find_groups([Window(np.concatenate(parts))], alphabet)
    assert [group.readings for group in groups] == pytest.approx([2400] * 2, abs=150)


@pytest.mark.parametrize("lengths", [[10], [12, 3, 26], [49, 51], [1, 120]])
def test_scraps_and_robots_that_never_move_give_one_behaviour(lengths):
    runs = [Window(np.zeros(n, np.int32), positions=np.ones((n, 2, 2))) for n in lengths]
    assert discover(runs, Room()).model.behaviours == ("behaviour_1",)


def test_too_little_or_the_wrong_input_is_refused():
    run = run_of("chasing")
    with pytest.raises(InputError, match="too few unbroken readings"):
        discover([Window(run.symbols[:4], positions=run.positions[:4])], Room())
    with pytest.raises(InputError, match="needs positions"):
        discover([replace(run, positions=None)], Room(), input="motion")
    with pytest.raises(InputError, match="the model is for"):
        discover([run], Room(columns=3), taught())


def test_renaming_swaps_merges_and_drops(model):
    swapped = rename(
        combine(model, "or", ["pacing", "sweeping"], "any"), {"Pacing": "circling", "circling": "x"}
    )
    assert swapped.behaviours == ("circling", "sweeping", "x", "any")
    assert swapped.definitions[0].members == ("circling", "sweeping")
    assert classify(swapped, [follow(ROUTES["pacing"], 150, 9)])[0].behaviour == "circling"
    assert rename(model, {"pacing": "Sweeping", "circling": None}).readings == {"sweeping": 1800}


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ({"pacing": "Unknown"}, "cannot be the name"),
        ({"pacing": " "}, "cannot be the name"),
        ({"dancing": "x"}, "has no behaviour 'dancing'"),
        ({"pacing": "x", "PACING": None}, "changed twice"),
        (dict.fromkeys(ROUTES), "drop every behaviour"),
    ],
)
def test_a_bad_renaming_is_refused(model, names, cause):
    with pytest.raises(InputError, match=cause):
        rename(model, names)


def test_discover_name_and_label_on_the_command_line(cli, tmp_path):
    write_csv(tmp_path / "run.csv", run_of(*SCRIPT).positions, ["<b>=1"] * 300)
    listing = cli(
        "discover", "run.csv", "--ignore-labels", "-o", "model.json", "--report", "report.html"
    ).stdout
    assert (listing.count(" min in "), listing.count("see 0:")) == (3, 3)
    report = (tmp_path / "report.html").read_text()
    assert (report.count("Paths of excerpt"), "Timeline" in report, "<b>=1" in report) == (9, True, False)

    cli(
        "rename",
        "model.json",
        "behaviour_1==a,b",
        "behaviour_2=c",
        "--drop",
        "behaviour_3",
        "-o",
        "model.json",
    )
    printed = cli("segment", "model.json", "run.csv", "--json", "--write-labels", "labels.csv").stdout
    segments = [json.loads(line) for line in printed.splitlines()]
    assert {(s["behaviour"], bool(s["reason"])) for s in segments} == {
        ("=a,b", False),
        ("c", False),
        (UNKNOWN, True),
    }
    assert (segments[0]["recording"], segments[0]["start_time"], segments[-1]["end_time"]) == (
        "run.csv",
        1000,
        1900,
    )
    windows = read(tmp_path / "run.csv", ReadOptions(labels=tmp_path / "labels.csv")).windows
    assert [(w.start, w.end, w.label or UNKNOWN) for w in windows] == [
        (s["start"], s["end"], s["behaviour"]) for s in segments
    ]
    assert (
        "exists already"
        in cli("segment", "model.json", "run.csv", "--write-labels", "labels.csv", status=2).stderr
    )


def test_a_few_labels_are_taught_and_the_rest_is_discovered(cli, tmp_path):
    script = ("wall_following", "standing_still", "wall_following", "standing_still")
    write_csv(tmp_path / "run.csv", run_of(*script).positions, ["walls"] * 300)
    segments = map(json.loads, cli("discover", "run.csv", "-o", "model.json", "--json").stdout.splitlines())
    assert [found["behaviour"] for found in segments] == ["behaviour_1", "walls", "behaviour_1"]
    assert Model.load(tmp_path / "model.json").behaviours == ("behaviour_1", "walls")


def test_labels_are_written_for_several_recordings_on_a_clock_that_drifts(cli, model, tmp_path):
    model.save(tmp_path / "model.json")
    tokens = np.concatenate([follow(route, 400, 3) for route in ROUTES.values()])
    rows = [f"{name},{index * 0.203:.3f},{token}" for name in "ab" for index, token in enumerate(tokens)]
    (tmp_path / "run.csv").write_text("\n".join(["recording,time,token", *rows]))
    lines = cli("segment", "model.json", "run.csv", "--write-labels", "labels.csv").stdout.splitlines()[1:]
    windows = read(tmp_path / "run.csv", ReadOptions(labels=tmp_path / "labels.csv")).windows
    printed = [(*line.split()[:3], line.split()[5]) for line in lines]
    assert [(w.label, str(w.start), str(w.end), w.part) for w in windows] == printed
    assert [line.split()[3] for line in lines][::3] == ["0.0", "0.0"]

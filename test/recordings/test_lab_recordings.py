"""The recordings of the benchmark data, each with its right result."""

import json

import numpy as np
import pytest
from rosbags.highlevel import AnyReader

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.recordings import ReadOptions, read

SAME_AS_CLEAN = {
    **{f"{name}.mcap": {} for name in ("clean", "slow_gazebo", "tf_only", "y_up")},
    **{
        f"{name}.csv": {}
        for name in ("long_format", "mm_in_header", "motive", "plotjuggler", "sec_nanosec", "vicon")
    },
    "frames_only.csv": {"rate": 20},
    "centre_origin.mcap": {"room": Room(origin=(-2, -1.5))},
}


@pytest.fixture
def folder(shared_data):
    return shared_data / "recordings"


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_each_recording_gives_the_readings_of_the_clean_one(folder, name):
    data, (clean,) = read(folder / name, ReadOptions(**SAME_AS_CLEAN[name])), read(folder / "clean.csv").runs
    (run,) = data.runs
    assert run.symbols.tolist() == clean.symbols.tolist()
    assert run.positions - data.alphabet.origin == pytest.approx(clean.positions)


@pytest.mark.parametrize("name", ["amcl.mcap", "centre_origin.mcap"])
def test_parked_robots_and_a_centred_map_need_no_options(folder, name):
    (run,), (clean,) = read(folder / name).runs, read(folder / "clean.csv").runs
    assert len(run.symbols) >= 198
    assert run.symbols.tolist() == clean.symbols[: len(run.symbols)].tolist()


@pytest.mark.parametrize(
    "name", ["clean_labels.csv", "labels_audacity.txt", "labels_boris_tabular.csv", "labels_elan.txt"]
)
def test_each_label_file_gives_the_clean_labels(folder, name):
    windows = read(folder / "slow_gazebo.mcap", ReadOptions(labels=folder / name)).windows
    assert [(w.label, w.start, w.end) for w in windows] == [("patrol", 0, 100), ("chase", 100, 200)]


def test_what_a_file_does_not_say_is_asked_for(folder):
    two, hours = (
        folder / "labels_boris_two_observations.csv",
        folder.parent / "faults" / "labels_as_hours.csv",
    )
    for name, labels, question in [
        ("frames_only.csv", None, "--rate"),
        ("clean.csv", two, "'run1', 'run2'.*--observation"),
        ("clean.csv", hours, "a spreadsheet has turned"),
    ]:
        with pytest.raises(InputError, match=question):
            read(folder / name, ReadOptions(labels=labels))
    (window,) = read(folder / "clean.csv", ReadOptions(labels=two, observation="run2")).labelled
    assert (window.label, window.start, window.end) == ("chase", 110, 190)


def test_tokens_that_are_each_sent_twice_are_read_once(shared_data):
    bag = shared_data / "faults" / "tokens_10hz.mcap"
    data, each = read(bag), read(bag, ReadOptions(rate=5))
    assert "resampled from 10 Hz" in data.notes[0]
    assert [w.symbols.tolist() for w in data.labelled] == [w.symbols[::2].tolist() for w in each.labelled]


def test_a_nav2_bag_agrees_with_amcl_and_is_learned_and_segmented(folder, cli, tmp_path):
    bag = folder / "nav2_turtlebot.mcap"
    (run,) = read(bag).runs
    assert len(run.symbols) == pytest.approx(487, abs=5)
    with AnyReader([bag]) as reader:
        wanted = [connection for connection in reader.connections if connection.topic == "/amcl_pose"]
        poses = [reader.deserialize(data, c.msgtype) for c, _, data in reader.messages(wanted)]
    stamps = [pose.header.stamp.sec + pose.header.stamp.nanosec / 1e9 for pose in poses]
    ours = np.interp(stamps, run.time + np.arange(len(run.symbols)) / 5, run.positions[:, 0] @ (1, 1j))
    errors = np.abs(ours - [complex(pose.pose.pose.position.x, pose.pose.pose.position.y) for pose in poses])
    assert np.median(errors) < 0.01
    assert errors.max() < 0.05

    (tmp_path / "labels.csv").write_text("start,end,label\n0,48,out\n48,97,back\n")
    cli("learn", bag, "--labels", "labels.csv", "-o", "model.json")
    segments = [json.loads(line) for line in cli("segment", "model.json", bag, "--json").stdout.splitlines()]
    assert [segment["behaviour"] for segment in segments] == ["out", "back"]


def test_fast_animals_and_dragged_shapes_keep_their_motion(shared_data):
    data = read(shared_data / "charades" / "tracks.csv")
    written = np.loadtxt(
        shared_data / "charades" / "tracks.csv", delimiter=",", skiprows=1, usecols=range(4, 8)
    )
    found = np.concatenate([run.positions for run in data.runs]).reshape(-1, 4)
    assert (len(data.labelled), data.alphabet.unit) == (1240, "")
    assert (found != written).any(axis=1).mean() < 0.0005

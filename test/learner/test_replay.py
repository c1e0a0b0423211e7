import numpy as np
import pytest

from lab_common.room import GAP, Room
from mdl_learner.recordings import read
from mdl_learner.recordings.writer import write_recording
from mdl_learner.replay.script import ReplaySettings, Script
from test.learner.helpers import stored, tokens_of


def write_bag(path, readings):
    """Two labelled stretches with an unlabelled one between them, and a gap in the second."""
    tokens = [token for name in ("circling", "crossing", "pacing") for token in tokens_of(name, readings)]
    tokens[-readings // 2] = GAP
    labels = ["circling"] * readings + [""] * readings + ["pacing"] * readings
    write_recording(path, Room(), tokens, labels, np.full((len(tokens), 2, 2), 1.5))
    return len(tokens)


def differ_only_at_the_edges(live, direct, edge=2):
    middle = bytes(direct[edge:-edge])
    return abs(len(live) - len(direct)) <= 2 * edge and middle in bytes(live[: 2 * edge + len(middle)])


@pytest.mark.parametrize(("rate", "readings"), [(1, 6), (20, 80)])
def test_a_replayed_bag_loses_no_token_and_gives_the_windows_of_reading_it(ros, rate, readings):
    from geometry_msgs.msg import PoseStamped

    bag, store = ros.folder / "bag", ros.folder / "windows.jsonl"
    total = write_bag(bag, readings)
    poses = ros.listen(PoseStamped, "room/robot2/pose")
    replay = ros.start("mdl_learner.replay", {"bag": bag, "rate": rate})
    ros.says("bag_replay", "waiting for mdl_learner")
    learner = ros.start("mdl_learner", {"windows": store, "token_timeout": 600})
    ros.wait(lambda: replay.poll() is not None)
    assert replay.returncode == 0, replay.output
    assert f"played {total} of {total} readings" in replay.output

    def received():
        status = ros.health.get("mdl_learner: tokens")
        return status and {value.key: value.value for value in status.values}["received"] == str(total)

    ros.wait(received, "every token")
    ros.says("mdl_learner: windows", "no label is open")
    learner.stop()
    direct = [(window.label, window.symbols.tolist()) for window in read(bag).labelled]
    assert [label for label, _ in stored(store)] == [label for label, _ in direct]
    for (_, live), (_, expected) in zip(stored(store), direct, strict=True):
        assert differ_only_at_the_edges(live, expected)
    assert poses[-1].pose.position.x == 1.5


def test_a_replay_refuses_to_mix_its_tokens_with_a_running_labs(ros):
    from std_msgs.msg import Int32

    write_bag(ros.folder / "bag", 6)
    ros.node.create_publisher(Int32, "room/token", 10)
    replay = ros.start("mdl_learner.replay", {"bag": ros.folder / "bag"})
    ros.wait(lambda: replay.poll() is not None)
    assert replay.returncode == 2
    assert "played 0 of" in replay.output
    assert "namespace:=" in replay.output


def test_jumps_in_time_and_new_recordings_travel_as_gaps(tmp_path):
    rows = ["a,0,1,x", "a,0.2,2,x", "a,0.4,3,x", "a,0.6,4,x", "a,9,5,x", "b,0,6,x"]
    (tmp_path / "run.csv").write_text("\n".join(["recording,t,token,label", *rows]))
    steps = [step[:2] for step in Script(ReplaySettings(bag=str(tmp_path / "run.csv"))).steps()]
    assert steps == [(["x"], 1), ([], 2), ([], 3), ([], 4), ([], GAP), ([], 5), ([""], GAP), (["x"], 6)]


def test_windows_that_touch_under_one_label_are_stored_apart(start, tmp_path):
    (tmp_path / "run.csv").write_text("token\n" + "1\n" * 5 + "2\n" * 5)
    (tmp_path / "labels.csv").write_text("start,end,label\n0,1,a\n1,2,a\n")
    settings = ReplaySettings(bag=str(tmp_path / "run.csv"), labels=str(tmp_path / "labels.csv"))
    learner = start()
    for step in Script(settings).steps():
        for label in step.labels:
            learner.recorder.label(label)
        learner.token(step.token, 0)
    assert stored(learner.store.path) == [("a", [1] * 5), ("a", [2] * 5)]

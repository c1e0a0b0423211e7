import json
import shutil
import sqlite3
from contextlib import closing, suppress

import numpy as np
import pytest
from mcap.writer import CompressionType, Writer

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.recordings import ReadOptions, read
from mdl_learner.recordings.options import no_progress
from mdl_learner.recordings.summary import summarise
from mdl_learner.recordings.writer import write_recording
from test.recordings.helpers import (
    LABELS,
    START,
    TOKENS,
    TYPES,
    WINDOWS,
    contents,
    lab_messages,
    make,
    write_bag,
)
from test.robots import pose

MESSAGES = {
    **dict.fromkeys(("mcap_cdr_test", "sqlite3_cdr_test"), 7),
    **dict.fromkeys(("mcap_services", "sqlite3_services"), 10),
    **dict.fromkeys(("mcap_talker", "sqlite3_talker", "sqlite3_v4_talker"), 20),
    **dict.fromkeys(("mcap_convert_a", "sqlite3_convert_a"), 150),
    **dict.fromkeys(("mcap_split", "sqlite3_split"), 6074),
    **dict.fromkeys(("mcap_split_no_metadata", "sqlite3_split_no_metadata"), 3177),
    **dict.fromkeys(("sqlite3_empty", "sqlite3_zstd_file"), 0),
    "sqlite3_v6_split": 52,
    "sqlite3_zstd_file_split": 775,
    "sqlite3_zstd_message_split": 1127,
}
PLACES = np.array([[Room().centre(section) for section in Room().sections(token)] for token in TOKENS])


def test_inspect_finds_every_message_of_rosbag2s_own_bags(shared_data):
    bags = [path for path in (shared_data / "bags").iterdir() if path.is_dir()]
    found = {bag.name: sum(summarise(bag, ReadOptions(), no_progress).topics.values()) for bag in bags}
    assert found == MESSAGES


def test_inspect_prints_topics_and_behaviours(cli, tmp_path):
    write_bag(tmp_path / "bag", lab_messages())
    facts = json.loads(cli("inspect", "bag", "--json").stdout)
    assert facts["topics"] == {"/behaviour/label": 3, "/room/token": 150}
    assert facts["behaviours"]["chase"] == {"windows": 1, "recordings": 1, "readings": 50}
    assert "wall following" in cli("inspect", "bag").stdout
    assert "absent.mcap: No such file" in cli("inspect", "absent.mcap", status=2).stderr


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
@pytest.mark.parametrize("compression", ["NONE", "FILE", "MESSAGE"])
def test_every_storage_and_compression_gives_the_same_windows(tmp_path, storage, compression):
    bag = write_bag(tmp_path / "bag", lab_messages("/lab/"), storage, compression)
    data = read(bag)
    assert (contents(data), data.notes) == (WINDOWS, [])
    (bag / "metadata.yaml").unlink()
    assert contents(read(bag)) == contents(read(next(bag.iterdir()))) == WINDOWS


def test_a_window_runs_on_across_a_split_and_a_missing_part_is_named(tmp_path):
    messages, bag = lab_messages(), tmp_path / "bag"
    bag.mkdir()
    for part in range(11):
        folder = write_bag(tmp_path / f"bag_{part}", messages[part * 14 : part * 14 + 14])
        shutil.move(folder / f"bag_{part}.mcap", bag)
    assert contents(read(bag)) == WINDOWS
    paths = [f"bag_{part}.mcap" for part in range(12)]
    (bag / "metadata.yaml").write_text(f"rosbag2_bagfile_information: {{relative_file_paths: {paths}}}")
    assert "bag_11.mcap is listed in metadata.yaml, but is missing" in read(bag).notes[0]


def write_mcap(path, **options):
    with path.open("wb") as file:
        writer = Writer(file, **options)
        writer.start("ros2")
        channels = {}
        for topic, time, message in lab_messages():
            if topic not in channels:
                schema = writer.register_schema(message.__msgtype__, "ros2msg", b"")
                channels[topic] = writer.register_channel(topic, "cdr", schema)
            data = bytes(TYPES.serialize_cdr(message, message.__msgtype__))
            writer.add_message(channels[topic], round(time * 1e9), data, 0)
        writer.finish()
    return path


MCAP_FORMS = {
    "one plain chunk": {"compression": CompressionType.NONE},
    "zstd chunks": {"chunk_size": 500},
    "lz4 chunks": {"chunk_size": 500, "compression": CompressionType.LZ4},
    "no chunks": {"use_chunking": False},
}


@pytest.mark.parametrize("form", MCAP_FORMS)
def test_a_cut_off_mcap_gives_what_is_intact_and_says_so(tmp_path, form):
    path = write_mcap(tmp_path / "run.mcap", **MCAP_FORMS[form])
    assert contents(read(path)) == WINDOWS
    whole, kept = path.read_bytes(), []
    for size in range(len(whole) // 5, len(whole), 97):
        path.write_bytes(whole[:size])
        data = read(path)
        kept.append(len(data.runs[0].symbols))
        assert data.runs[0].symbols.tolist() == TOKENS[: kept[-1]]
        assert "run.mcap is cut off" in data.notes[0]
    assert kept == sorted(kept)
    assert kept[0] < kept[-1] == len(TOKENS)


def test_a_damaged_chunk_costs_only_itself(tmp_path):
    path = write_mcap(tmp_path / "run.mcap", chunk_size=500, compression=CompressionType.NONE)
    damaged = bytearray(path.read_bytes())
    damaged[damaged.index(round((START + 20) * 1e9).to_bytes(8, "little")) + 20] ^= 1
    path.write_bytes(damaged)
    data = read(path)
    before, after = (run.symbols.tolist() for run in data.runs)
    assert (before, after) == (TOKENS[: len(before)], TOKENS[-len(after) :])
    assert "damaged" in data.notes[0]


def test_a_cut_off_db3_gives_what_is_intact_and_says_so(tmp_path):
    path, tokens = tmp_path / "run.db3", TOKENS * 10
    write_recording(path, Room(), tokens, [""] * 1500, np.full((1500, 2, 2), np.nan))
    whole = path.read_bytes()
    for size in (len(whole) // 2, len(whole) // 2 + 1234, len(whole) * 3 // 4 + 4000):
        path.write_bytes(whole[:size])
        data = read(path)
        kept = data.runs[0].symbols.tolist()
        assert 100 < len(kept) < 1500
        assert (len(data.runs), kept) == (1, tokens[: len(kept)])
        assert "run.db3 is cut off" in data.notes[0]


def test_a_db3_whose_row_ids_go_back_is_not_read_in_circles(tmp_path):
    path = write_bag(tmp_path / "bag", lab_messages(), "SQLITE3") / "bag.db3"
    with closing(sqlite3.connect(path)) as database:
        (last_label,) = database.execute("SELECT max(id) FROM messages WHERE topic_id = 1").fetchone()
    damaged = bytearray(path.read_bytes())
    damaged[damaged.rindex(last_label, 0, damaged.index(b"wall following"))] = 3  # the row's id
    path.write_bytes(damaged)
    data = read(path)
    assert data.runs[0].symbols.tolist() == TOKENS
    assert "bag.db3 is cut off or damaged" in data.notes[0]


def test_the_log_of_a_killed_sqlite_recorder_is_read_and_left_alone(tmp_path):
    path = write_bag(tmp_path / "bag", lab_messages(), "SQLITE3") / "bag.db3"
    with closing(sqlite3.connect(path)) as recorder:
        recorder.execute("PRAGMA journal_mode = WAL")
        recorder.execute(
            "INSERT INTO messages SELECT id + 1, topic_id, timestamp + 200000000, data FROM messages "
            "ORDER BY id DESC LIMIT 1"
        )
        recorder.commit()
        killed = shutil.copytree(path.parent, tmp_path / "killed")
    before = {file: file.read_bytes() for file in killed.iterdir()}
    assert read(killed).runs[0].symbols.tolist() == [*TOKENS, TOKENS[-1]]
    assert before == {file: file.read_bytes() for file in killed.iterdir()}


@pytest.mark.parametrize("name", ["run.mcap", "run.db3"])
def test_damage_anywhere_gives_data_or_a_message(tmp_path, name):
    path, random = tmp_path / name, np.random.default_rng(3)
    write_recording(path, Room(), TOKENS, LABELS, PLACES * np.nan)
    whole, outcomes = np.fromfile(path, np.uint8), 0
    for _ in range(100):
        damaged = whole.copy()
        damaged[random.choice(np.flatnonzero(whole), 3)] = random.integers(0, 256, 3)
        damaged.tofile(path)
        with suppress(InputError):
            outcomes += bool(read(path).windows)
    assert outcomes > 20


def test_a_bag_with_other_topic_names_lists_them(tmp_path):
    names = {"/room/token": "/cell", "/behaviour/label": "/tag"}
    bag = write_bag(tmp_path / "bag", [(names[topic], *rest) for topic, *rest in lab_messages()])
    with pytest.raises(InputError, match=r"no messages on room/token, .*; the bag has /cell \(Int32\), /tag"):
        read(bag)
    with pytest.raises(InputError, match="/tag holds std_msgs/msg/String, not Int8"):
        read(bag, ReadOptions(token_topic="tag"))
    assert "no labels on behaviour/label" in read(bag, ReadOptions(token_topic="cell")).notes[0]
    assert contents(read(bag, ReadOptions(token_topic="cell", label_topic="/tag"))) == WINDOWS


def test_a_bag_of_two_rooms_asks_which_and_keeps_them_apart(tmp_path):
    other = [(topic, time + 3, message) for topic, time, message in lab_messages("/b/")]
    bag = write_bag(tmp_path / "bag", sorted(lab_messages("/a/") + other, key=lambda message: message[1]))
    with pytest.raises(InputError, match="has /a/room/token, /b/room/token; choose one"):
        read(bag)
    assert contents(read(bag, ReadOptions(token_topic="/b/room/token"))) == WINDOWS


def pose_messages(kind, repeats=1):
    messages = [message for message in lab_messages() if "label" in message[0]]
    for tick in range(len(PLACES) * repeats):
        for robot, place in enumerate(PLACES[tick // repeats]):
            time = START + tick / 5 / repeats + robot / 1000
            messages.append((f"/mocap/robot{robot + 1}/pose", time, pose(kind, *place, frame="world")))
    return sorted(messages, key=lambda message: message[1])


@pytest.mark.parametrize(
    "kind",
    [
        "PoseWithCovarianceStamped",
        "PointStamped",
        "TransformStamped",
        "Odometry",
        "Pose2D",
    ],
)
@pytest.mark.parametrize("little_endian", [True, False])
def test_poses_of_every_type_are_decoded(tmp_path, kind, little_endian):
    bag = write_bag(tmp_path / "bag", pose_messages(kind), little_endian=little_endian)
    assert contents(read(bag, ReadOptions(pose_topics=("robot1/pose", "robot2/pose")))) == WINDOWS


def test_a_bag_of_fast_poses_needs_no_options_and_a_lost_robot_is_a_gap(tmp_path):
    messages = pose_messages("PoseStamped", repeats=4)
    assert contents(read(write_bag(tmp_path / "whole", messages))) == WINDOWS
    kept = [m for m in messages if not ("robot2" in m[0] and 20 < m[1] - START < 25)]
    assert [(run.start, run.end) for run in read(write_bag(tmp_path / "lost", kept)).runs] == [
        (0, 100),
        (125, 150),
    ]


def test_a_bag_of_poses_in_a_namespace_gives_its_room_and_the_labs_own_poses(tmp_path):
    layout = ("/lab/room/layout", START - 1, make("std_msgs/String", '{"columns": 3}'))
    others = pose_messages("PoseStamped")
    ours = [(topic.replace("mocap", "lab/room"), *rest) for topic, *rest in others if "mocap" in topic]
    data = read(write_bag(tmp_path / "bag", [layout, *others, *ours]))
    assert data.alphabet == Room(columns=3)
    assert "robot1 from /lab/room/robot1/pose in world, robot2 from /lab/room/robot2/pose" in data.notes[0]


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_a_jump_back_in_time_ends_the_window_and_its_label(tmp_path, storage):
    second_lap = [message for message in lab_messages() if "token" in message[0] or message[1] > START + 12]
    data = read(write_bag(tmp_path / "bag", lab_messages() + second_lap, storage))
    assert contents(data) == [*WINDOWS, (None, 150, TOKENS[:75]), ("wall following", 225, TOKENS[75:])]


def test_a_label_that_is_closed_and_opened_again_at_once_makes_two_windows(tmp_path):
    again = [(3.9, ""), (3.91, "chase"), (5.9, "Chase"), (11.9, "too brief"), (11.91, "")]
    messages = lab_messages() + [
        ("/behaviour/label", START + t, make("std_msgs/String", x)) for t, x in again
    ]
    bag = write_bag(tmp_path / "bag", sorted(messages, key=lambda message: message[1]))
    assert contents(read(bag)) == [("chase", 0, TOKENS[:20]), ("chase", 20, TOKENS[20:50]), *WINDOWS[1:]]


def test_a_rare_token_out_of_range_is_a_gap_as_on_the_live_topic(tmp_path):
    messages = lab_messages()
    messages[11] = (*messages[11][:2], make("std_msgs/Int32", 99))
    data = read(write_bag(tmp_path / "bag", messages), alphabet=Room())
    assert contents(data) == [("chase", 0, TOKENS[:10]), ("chase", 11, TOKENS[11:50]), *WINDOWS[1:]]
    assert "2.0 s: '99' is not a token" in data.notes[0]


@pytest.mark.parametrize("name", ["bag", "run.mcap", "run.db3", "run.csv", "run.tsv"])
def test_what_is_written_reads_back_whatever_the_label(tmp_path, name):
    hostile = '=HYPERLINK("x"),\'<img src=x> 追いかけ'
    write_recording(tmp_path / name, Room(), TOKENS, [hostile if x == "chase" else x for x in LABELS], PLACES)
    assert contents(read(tmp_path / name)) == [(hostile, 0, TOKENS[:50]), *WINDOWS[1:]]
    assert [path.name for path in tmp_path.iterdir()] == [name]
    if name != "run.tsv":
        assert np.array_equal(read(tmp_path / name).runs[0].positions, PLACES)
    if name.endswith("sv"):
        assert "\"'=HYPERLINK" in (tmp_path / name).read_text()


def test_a_written_bag_names_its_room_and_is_never_overwritten(tmp_path):
    bag, wide = tmp_path / "bag", Room(columns=3)
    write_recording(bag, wide, TOKENS, LABELS, PLACES)
    assert read(bag).alphabet == wide
    with pytest.raises(InputError, match=r"recorded in .* 3 x 2 sections .* not in .* 2 x 2 sections"):
        read(bag, alphabet=Room())
    assert contents(read(bag, ReadOptions(pose_topics=("robot1/pose", "robot2/pose")), Room())) == WINDOWS
    with pytest.raises(InputError, match="exists already"):
        write_recording(bag, wide, TOKENS, LABELS, PLACES)

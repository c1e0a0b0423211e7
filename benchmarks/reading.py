"""How fast recordings are read: `python -m benchmarks.reading [--tf] [--large]`.

Each reader is a whole process, start-up included. The peers only parse the file into a list or a data frame;
we also cut it into labelled windows.
"""

import argparse
import importlib.util
import sys
import tempfile
from pathlib import Path

from benchmarks.common import LAB, print_table, run

MAKE = """
import sys, numpy as np, pathlib
from lab_common.room import Room
from mdl_learner.recordings.writer import write_recording
from sensor_bridge.simulation.behaviours import USUAL
from sensor_bridge.simulation.recording import record

path, readings, poses = pathlib.Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3] == "True"
stretches = list(record(Room(), [(name, 300) for name in USUAL * 12], seed=11))
tokens = np.resize(np.concatenate([s.tokens for s in stretches]), readings)
positions = np.resize(np.concatenate([s.positions for s in stretches]), (readings, 2, 2))
labels = ([s.behaviour for s in stretches for _ in s.tokens] * (readings // 18_000 + 1))[:readings]
if path.suffix == ".csv" and not poses:
    with path.open("w") as file:
        file.write("time,token,label\\n")
        file.writelines(f"{i / 5},{t},{name}\\n" for i, (t, name) in enumerate(zip(tokens.tolist(), labels)))
else:
    write_recording(path, Room(), tokens, labels, positions if poses else positions * np.nan)
    if path.suffix == ".csv":
        path.write_text(path.read_text().replace("token", "ignored", 1))
"""
ROSBAGS = """
import sys, pathlib
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_typestore
types = get_typestore(Stores.ROS2_JAZZY)
with Reader(pathlib.Path(sys.argv[1])) as bag:
    wanted = [c for c in bag.connections if c.topic in ("/room/token", "/behaviour/label")]
    values = [types.deserialize_cdr(data, c.msgtype).data for c, _, data in bag.messages(wanted)]
"""
MAKE_TF = """
import sys, pathlib, struct, numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from test.recordings.helpers import TYPES
from test.robots import nav2_tf, places, serialised

period = 1257  # ticks at 25 Hz, after which the robots are where they began
laps = [
    [bytearray(serialised(message)) for robot in range(2)
     for _, message in nav2_tf(robot, 0, places(tick / 25)[robot], prefix=f"robot{robot + 1}/")]
    for tick in range(period)
]
with Writer(pathlib.Path(sys.argv[1]), version=9, storage_plugin=StoragePlugin.MCAP) as writer:
    tf = writer.add_connection("/tf", "tf2_msgs/msg/TFMessage", typestore=TYPES)
    for tick in range(int(sys.argv[2]) // 4):
        stamp = struct.pack("<ii", *divmod(tick * 40_000_000, 10**9))
        for data in laps[tick % period]:
            data[8:16] = stamp
            if data[4] == 2:
                second = data.index(b"robot", data.index(b"wheel")) - 12
                data[second : second + 8] = stamp
            writer.write(tf, tick * 40_000_000, bytes(data))
"""
ROSBAGS_TF = """
import sys, pathlib
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_typestore
types = get_typestore(Stores.ROS2_JAZZY)
with Reader(pathlib.Path(sys.argv[1])) as bag:
    for connection, _, data in bag.messages():
        types.deserialize_cdr(data, connection.msgtype)
"""
PANDAS = "import sys, pandas; pandas.read_csv(sys.argv[1])"
FORMATS = [  # name, suffix, with positions, peer
    ("TSV", ".tsv", False, None),
    ("CSV of tokens", ".csv", False, ("pandas", PANDAS)),
    ("CSV of positions", ".csv", True, ("pandas", PANDAS)),
    ("Bag, mcap", ".mcap", False, ("rosbags", ROSBAGS)),
    ("Bag, sqlite3", ".db3", False, ("rosbags", ROSBAGS)),
]


def measure(folder, sizes):
    for name, suffix, poses, peer in FORMATS:
        for readings in sizes:
            path = folder / f"{name} {readings}{suffix}"
            run(sys.executable, "-c", MAKE, path, readings, poses)
            ours = min(run(*LAB, "inspect", path) for _ in range(2))
            theirs = ""
            if peer and importlib.util.find_spec(peer[0]):
                seconds = run(sys.executable, "-c", peer[1], path).cpu_seconds
                theirs = f"{peer[0]}: {seconds:.2f} s ({seconds / ours.cpu_seconds:.1f}x)"
            yield (
                name,
                f"{readings:,}",
                f"{ours.seconds:.2f} s",
                f"{ours.cpu_seconds:.2f} s",
                f"{ours.megabytes:.0f} MB",
                theirs,
            )


def measure_tf(folder, sizes):
    """Two Nav2 robots in one tree. rosbags only decodes the messages; we also compose and resample them."""
    for messages in sizes:
        run(sys.executable, "-c", MAKE_TF, bag := folder / f"tf_{messages}", messages)
        ours = min(run(*LAB, "inspect", bag) for _ in range(2))
        theirs = run(sys.executable, "-c", ROSBAGS_TF, bag).cpu_seconds
        peer = f"{theirs:.1f} s ({theirs / ours.cpu_seconds:.1f}x)"
        yield (
            f"{messages:,}",
            f"{ours.seconds:.2f} s",
            f"{ours.cpu_seconds:.2f} s",
            f"{ours.megabytes:.0f} MB",
            peer,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tf", action="store_true", help="bags of /tf, in place of the other formats")
    parser.add_argument("--large", action="store_true", help="also ten times the size; takes some minutes")
    options = parser.parse_args()
    sizes = [10_000, 1_000_000] if options.tf else [1_500, 720_000]
    sizes += [10 * sizes[-1]] * options.large
    with tempfile.TemporaryDirectory() as folder:
        if options.tf:
            header = ("`/tf` messages", "`inspect`", "CPU", "Memory", "CPU of `rosbags`")
            print_table(header, measure_tf(Path(folder), sizes))
        else:
            header = ("Input", "Readings", "`inspect`", "CPU", "Memory", "CPU of a peer")
            print_table(header, measure(Path(folder), sizes))


if __name__ == "__main__":
    main()

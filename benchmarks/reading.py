"""How fast recordings are read: `python -m benchmarks.reading [--large]`.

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
            path = folder / f"recording{suffix}"
            run(sys.executable, "-c", MAKE, path, readings, poses)
            ours = min(run(*LAB, "inspect", path) for _ in range(2))
            theirs = ""
            if peer and importlib.util.find_spec(peer[0]):
                seconds = run(sys.executable, "-c", peer[1], path).seconds
                theirs = f"{peer[0]}: {seconds:.2f} s ({seconds / ours.seconds:.1f}x)"
            yield (
                name,
                f"{readings:,}",
                f"{ours.seconds:.2f} s",
                f"{ours.cpu_seconds:.2f} s",
                f"{ours.megabytes:.0f} MB",
                theirs,
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="also 7.2 million readings; takes some minutes")
    sizes = [1_500, 720_000, *([7_200_000] if parser.parse_args().large else [])]
    with tempfile.TemporaryDirectory() as folder:
        header = ("Input", "Readings", "`inspect`", "CPU", "Memory", "Peer")
        print_table(header, measure(Path(folder), sizes))


if __name__ == "__main__":
    main()

"""Writing a labelled recording in any of the formats that can be read."""

import csv
import io
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lab_common.outputs import RECORDING, write_output
from lab_common.room import Room
from mdl_learner.recordings.dataset import RATE
from mdl_learner.recordings.labels import as_cell
from mdl_learner.recordings.options import Progress, no_progress


def write_recording(
    path: Path,
    room: Room,
    tokens: ArrayLike,
    labels: Sequence[str],
    positions: ArrayLike,
    progress: Progress = no_progress,
) -> None:
    """Write readings at 5 Hz as .csv, .tsv, .mcap or .db3, or under any other name as a rosbag2 folder.

    Each reading has a label, empty for none. `positions` is shaped (readings, robots, 2), NaN where unseen.
    """
    token_list = np.asarray(tokens).tolist()
    positions = np.asarray(positions, dtype=float)
    if path.suffix.lower() == ".csv":
        write_output(path, RECORDING, _as_csv(token_list, labels, positions))
    elif path.suffix.lower() == ".tsv":
        write_output(path, RECORDING, _as_tsv(token_list, labels))
    else:
        from mdl_learner.recordings.bag.writer import write_bag

        write_bag(path, room, token_list, labels, positions, progress)


def _as_csv(tokens: list[int], labels: Sequence[str], positions: NDArray[np.float64]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    axes = [f"{axis}{robot + 1}" for robot in range(positions.shape[1]) for axis in "xy"]
    writer.writerow(["time", "token", "label", *axes])
    columns = positions.reshape(len(tokens), len(axes)).round(4).T.tolist()
    times = (np.arange(len(tokens)) / RATE).tolist()
    writer.writerows(zip(times, tokens, map(as_cell, labels), *columns, strict=True))
    return text.getvalue()


def _as_tsv(tokens: list[int], labels: Sequence[str]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for label, readings in groupby(zip(labels, tokens, strict=True), key=lambda reading: reading[0]):
        writer.writerow([as_cell(label), " ".join(str(token) for _, token in readings)])
    return text.getvalue()

"""CSV with a reading a row: tokens or positions, and optionally times, labels and recordings."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.recordings.dataset import MAX_SYMBOLS, MAX_WINDOWS, RATE, check_size
from mdl_learner.recordings.labels import from_cell
from mdl_learner.recordings.options import Progress, ReadOptions
from mdl_learner.recordings.stream import Glitches, Marks, Stream
from mdl_learner.recordings.table.header import Header, find_header, names_readings
from mdl_learner.recordings.table.rows import Block, as_numpy, read_rows
from mdl_learner.recordings.table.values import numbers, seconds, unwrapped
from mdl_learner.recordings.timing import sample


@dataclass
class Table:
    """The columns that matter, by row. Labels and recordings are kept only where they change."""

    arrays: dict[str, NDArray]  # line, and those of time, token and positions that the file has
    names: list[str] = field(default_factory=list)  # what `token` indexes
    labels: Marks = field(default_factory=list)
    recordings: Marks = field(default_factory=list)
    by_clock: bool = False  # whether times are written with colons


def read_csv(path: Path, options: ReadOptions, progress: Progress) -> Stream:
    room = options.room or Room()
    header = find_header(path, lambda names: "time" in names and names_readings(names))
    header = header or find_header(path, names_readings)
    if header is None:
        raise InputError(f"{path}: no header with a column called token, or with x1, y1, x2, y2")
    columns = _columns(header, room)
    table = read_rows(header, columns, lambda blocks: _gather(blocks, header, columns, room), progress)
    if not table.arrays:
        raise InputError(f"{path}: holds no readings")
    lines = table.arrays["line"]
    starts = [row for row, _ in table.recordings]
    _check_not_interleaved(table, path)
    notes = _mend_cut_label(table)
    times = table.arrays["time"] if "time" in columns else np.arange(len(lines)) / RATE
    times = unwrapped(times) if table.by_clock else times
    sampling = sample(times, starts, lambda row: f"{path}: line {lines[row]}")

    def at_readings(marks: Marks) -> Marks:
        readings = sampling.readings([row for row, _ in marks])
        return [(reading, text) for reading, (_, text) in zip(readings, marks, strict=True)]

    stream = Stream(
        source=str(path),
        symbols=sampling.take(table.arrays["token"])
        if "token" in columns
        else np.zeros(len(sampling.times), np.int32),
        names=table.names,
        place=lambda reading: f"line {lines[sampling.row(reading)]}",
        labels=at_readings([(row, from_cell(text)) for row, text in table.labels]),
        recordings=at_readings(table.recordings) or [(reading, "") for reading in sampling.restarts],
        breaks=sampling.breaks,
        times=sampling.times,
        glitches=Glitches.ARE_MISTAKES,
        notes=notes + sampling.notes,
    )
    if "positions" in table.arrays:
        stream.positions = sampling.take(table.arrays["positions"])
        stream.robots = tuple(f"robot{number + 1}" for number in range(len(room.robots)))
    return stream


def _axes(room: Room) -> list[str]:
    return [f"{axis}{robot + 1}" for robot in range(len(room.robots)) for axis in "xy"]


def _columns(header: Header, room: Room) -> dict[str, int]:
    """Beside tokens, positions are read only for a room of the user's own, which the tokens may predate."""
    names = ("time", "token", "label", "recording")
    columns = {name: index for name in names if (index := header.column(name)) is not None}
    axes = {name: index for name in _axes(room) if (index := header.column(name)) is not None}
    missing = [name for name in _axes(room) if name not in axes]
    if missing and "token" not in columns:
        raise InputError(f"{header.path}: line {header.line}: no column {missing[0]}, as {room} needs")
    return columns if missing else columns | axes


def _gather(blocks: Iterator[Block], header: Header, columns: dict[str, int], room: Room) -> Table:
    table = Table({})
    parts: dict[str, list[NDArray]] = defaultdict(list)
    symbol_numbers: dict[str, int] = defaultdict(count().__next__)
    first_row = 0
    for block in blocks:
        parts["line"].append(block.lines)
        if "time" in columns:
            parts["time"].append(seconds(block, "time", header.unit(columns["time"])))
            table.by_clock = ":" in block.cells["time"][0].as_py()
        if "token" in columns:
            tokens = block.cells["token"].dictionary_encode()
            renumber = np.array([symbol_numbers[name] for name in tokens.dictionary.to_pylist()], np.int32)
            parts["token"].append(renumber[as_numpy(tokens.indices)])
            check_size(len(symbol_numbers), header.path, MAX_SYMBOLS, "different symbols")
        if "x1" in columns:
            coordinates = np.column_stack([numbers(block, axis) for axis in _axes(room)])
            parts["positions"].append(coordinates.reshape(len(coordinates), -1, 2))
        for name, marks in (("label", table.labels), ("recording", table.recordings)):
            if name in columns:
                _add_changes(marks, block.cells[name], first_row)
                check_size(len(marks), header.path, MAX_WINDOWS, f"changes of {name}")
        first_row += len(block.lines)
    table.arrays = {name: np.concatenate(parts.pop(name)) for name in list(parts)}
    table.names = list(symbol_numbers)
    return table


def _add_changes(marks: Marks, cells: pa.StringArray, first_row: int) -> None:
    runs = pc.run_end_encode(cells)
    starts = [0, *runs.run_ends.to_pylist()]
    for start, text in zip(starts, runs.values.to_pylist(), strict=False):
        if not marks or text != marks[-1][1]:
            marks.append((first_row + start, text))


def _mend_cut_label(table: Table) -> list[str]:
    """A file that is cut off within its last label must not teach half a word as a behaviour."""
    lines = table.arrays["line"]
    if len(table.labels) > 1:
        (_, whole), (row, last) = table.labels[-2:]
        if row == len(lines) - 1 and last and whole.startswith(last):
            del table.labels[-1]
            return [f"line {lines[row]} is cut off; its label {last!r:.40} is read as {whole!r:.40}"]
    return []


def _check_not_interleaved(table: Table, path: Path) -> None:
    lines = table.arrays["line"]
    returns = len(table.recordings) - len({name for _, name in table.recordings})
    if returns > max(10, len(lines) // 4):
        line = lines[table.recordings[1][0]]
        raise InputError(f"{path}: line {line}: rows of different recordings alternate; sort by recording")

"""The columns of a table of readings that matter, as arrays with a value for each row."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from lab_common.errors import InputError
from mdl_learner.recordings.dataset import MAX_SYMBOLS, MAX_WINDOWS, RATE, check_size
from mdl_learner.recordings.options import Progress
from mdl_learner.recordings.stream import Marks
from mdl_learner.recordings.table import header, values
from mdl_learner.recordings.table.rows import Block, Sheet
from mdl_learner.recordings.timing import unwrapped


@dataclass
class Gathered:
    arrays: dict[str | int, NDArray]  # line, time and texts by their meaning; numbers by their column
    names: dict[str, list[str]]  # the distinct texts of a column, which its array indexes
    notes: list[str]

    def changes(self, name: str, source: object) -> Marks:
        codes = self.arrays.get(name, np.zeros(0, np.int32))
        rows = np.flatnonzero(np.diff(codes, prepend=-1))
        check_size(len(rows), source, MAX_WINDOWS, f"changes of {name}")
        return [(row, self.names[name][codes[row]]) for row in rows.tolist()]


def gather(
    table: Sheet, figures: list[int], texts: Sequence[str], rate: float | None, progress: Progress
) -> Gathered:
    """The times, the columns of `figures`, and those of `texts` that the table has."""
    time, frame, nanosec = header.clock(table)
    if time is None and frame is not None and not rate:
        raise InputError(f"{table.path}: has frames and no times; give the frames a second with --rate")
    where = {name: index for name in texts if (index := header.column(table, name)) is not None}
    codes: dict[str, dict[str, int]] = {name: defaultdict(count().__next__) for name in where}
    parts: dict[str | int, list[NDArray]] = defaultdict(list)
    dates: list[str] = []  # are read all at once, since only the whole column tells the day from the month
    for block in table.blocks(progress):
        parts["line"].append(block.lines)
        if time is not None and "time" not in parts and (dates or values.is_clock(block.columns[time][0])):
            dates += block.columns[time]
        elif time is not None:
            parts["time"].append(values.seconds(block, time))
        elif frame is not None and rate:
            parts["time"].append(values.seconds(block, frame) / rate)
        for index in figures if nanosec is None else (*figures, nanosec):
            parts[index].append(values.numbers(block, index))
        for name, index in where.items():
            cells = map(str.strip, block.columns[index])
            parts[name].append(np.fromiter(map(codes[name].__getitem__, cells), np.int32))
            check_size(len(codes[name]), table.path, MAX_SYMBOLS, f"different values of {name}")
    if not parts:
        raise InputError(f"{table.path}: holds no readings")
    arrays, notes = {key: np.concatenate(parts.pop(key)) for key in list(parts)}, []
    if dates:
        whole = Block(table, [dates] * len(table.header), arrays["line"])
        arrays["time"] = unwrapped(values.seconds(whole, 0 if time is None else time))
    elif "time" not in arrays:
        arrays["time"] = np.arange(len(arrays["line"])) // len(codes.get("robot", [0])) / (rate or RATE)
        notes = (
            [] if rate else [f"no column of times, so its rows are taken to be at {RATE:g} Hz; see --rate"]
        )
    elif nanosec is not None and arrays[nanosec].max() < 1e9 and not (arrays["time"] % 1).any():
        arrays["time"] += arrays[nanosec] / 1e9
    return Gathered(arrays, {name: list(codes[name]) for name in where}, notes)

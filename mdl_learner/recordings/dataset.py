"""What reading a recording gives."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab_common.errors import InputError
from lab_common.room import Room

RATE = 5.0  # readings a second
MAX_SILENCE = 1.0  # seconds without a reading that still leave a window whole
MAX_DROPOUT = 2.0  # seconds for which a robot may be lost, and its way be filled in
EPOCH = 1e8  # seconds; a later time is a date
LABEL_LEAD = 5  # readings by which a looping bag's first label may come before the news of its jump
MAX_READINGS = 50_000_000  # in one recording: 115 days
MAX_WINDOWS = 1_000_000  # in one recording
MAX_SYMBOLS = 1_000_000  # distinct, in one recording

Alphabet = Room | tuple[str, ...]  # a room's tokens, or the names of plain symbols


@dataclass(frozen=True, eq=False)
class Window:
    """Consecutive readings, with no gap among them."""

    symbols: NDArray[np.int32]  # tokens, or indices into a plain alphabet
    label: str | None = None
    recording: str = ""  # windows that share it are never split between training and test
    start: int = 0  # the index of the first reading in the input
    place: str = ""  # where a person finds it
    time: float | None = None  # of the first reading, in seconds, where the input has times
    positions: NDArray[np.float64] | None = None  # (readings, robots, 2), all finite, where there are any
    source: str = ""  # the file
    part: str = ""  # the name that the file gives the recording, as in a `recording` column
    times: NDArray[np.float64] | None = None  # of each reading, since a recorder's clock may drift from 5 Hz

    @property
    def end(self) -> int:
        return self.start + len(self.symbols)

    def time_at(self, index: int) -> float | None:
        """Of one of its readings, or of its end."""
        if self.times is None:
            return None if self.time is None else self.time + index / RATE
        last = min(index, len(self.times) - 1)
        return float(self.times[last]) + (index - last) / RATE


@dataclass(frozen=True, eq=False)
class DataSet:
    alphabet: Alphabet
    windows: list[Window]  # cut at gaps and at changes of label; unlabelled stretches are windows too
    runs: list[Window]  # the same readings, cut at gaps only
    notes: list[str]  # what the user should know about how the input was read

    @property
    def labelled(self) -> list[Window]:
        return [window for window in self.windows if window.label is not None]


def seconds_into(runs: Sequence[Window], reading: float) -> float:
    """Since the input began, by the recording's own clock, so that a place can be found in a video."""
    first, run = runs[0], runs[max(0, bisect_right(runs, reading, key=lambda run: run.start) - 1)]
    if first.time is None or run.time is None:
        return reading / RATE
    return run.time - first.time + (first.start + reading - run.start) / RATE


def check_size(count: int, source: object, limit: int = MAX_READINGS, what: str = "readings") -> None:
    if count > limit:
        raise InputError(f"{source}: more than the limit of {limit:,} {what}; split the recording")


def room_from(layout: Any) -> Room:
    """The room in a stored JSON object, or a ValueError. Keys that a room lacks are ignored."""
    try:
        return Room(**{field.name: layout[field.name] for field in fields(Room) if field.name in layout})
    except TypeError as error:
        raise ValueError(error) from None

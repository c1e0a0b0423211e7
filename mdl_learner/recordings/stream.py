"""The form that every source is read into, and the one place where it is cut into windows."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lab_common.room import GAP, Room, Up
from mdl_learner.recordings.dataset import MAX_WINDOWS, Window, check_size

Marks = list[tuple[int, str]]  # (reading, text) in order; each holds until the next


class Glitches(Enum):
    """What a rare symbol that is no token means, among tokens."""

    ARE_SYMBOLS = auto()  # of a plain alphabet: the source does not claim to hold tokens
    ARE_MISTAKES = auto()  # for the user to mend
    ARE_GAPS = auto()  # as on the live topic


@dataclass
class Stream:
    """Readings at 5 Hz, and what is known about them."""

    source: str
    symbols: NDArray[np.int32]  # indices into `names`, until an alphabet has been chosen
    names: Sequence[str]  # each distinct symbol, as the source writes it; none if it has only positions
    place: Callable[[int], str]  # where in the source a reading is: "line 12"
    labels: Marks = field(default_factory=list)  # an empty text ends a label
    recordings: Marks = field(default_factory=list)  # where each starts, and its name if it has one
    breaks: Sequence[int] = ()  # readings that follow a jump in time
    times: NDArray[np.float64] | None = None  # seconds
    recorded: NDArray[np.float64] | None = None  # the recorder's time of each reading, if that differs
    room: Room | None = None  # where the source says which room its tokens are from
    glitches: Glitches = Glitches.ARE_SYMBOLS
    notes: list[str] = field(default_factory=list)
    positions: NDArray[np.float64] | None = None  # (readings, robots, 2) on the floor, NaN where unknown
    robots: tuple[str, ...] = ()  # the names of those; by default, and then also for the unit, see `room`
    unit: str = ""  # of the positions; empty if the source does not say
    up: Up = "z"  # the source's vertical axis, which the positions are already rid of


def index_tokens(tokens: NDArray) -> tuple[NDArray[np.int32], list[str]]:
    """Numbers as the `symbols` and `names` of a stream."""
    distinct = np.unique(tokens)
    return np.searchsorted(distinct, tokens).astype(np.int32), list(map(str, distinct.tolist()))


def cut(stream: Stream, labels: Marks, offset: int = 0) -> list[Window]:
    """The stream's windows under `labels`. `offset` counts the readings of earlier streams.

    Where the source names no recordings, each stretch under one label counts as one.
    """
    label_starts = [start for start, _ in labels]
    recording_starts = [start for start, _ in stream.recordings]
    windows = []
    for start, end in _unbroken(stream, (*stream.breaks, *label_starts, *recording_starts)):
        labelled_from, label = _mark_at(start, label_starts, labels)
        recorded_from, name = _mark_at(start, recording_starts, stream.recordings)
        recording = name or f"from reading {max(labelled_from, recorded_from)}"
        positions = None if stream.positions is None else stream.positions[start:end]
        windows.append(
            Window(
                symbols=stream.symbols[start:end],
                label=label or None,
                recording=f"{stream.source}: {recording}",
                start=offset + start,
                place=f"{stream.source}: {stream.place(start)}",
                time=None if stream.times is None else float(stream.times[start]),
                positions=positions if positions is not None and np.isfinite(positions).all() else None,
                source=stream.source,
                part=name,
                times=None if stream.times is None else stream.times[start:end],
            )
        )
    return windows


def _unbroken(stream: Stream, cuts: Iterable[int]) -> list[tuple[int, int]]:
    """(start, end) of each longest stretch that holds no GAP and crosses none of `cuts`."""
    known = stream.symbols != GAP
    gap_edges = np.flatnonzero(known[1:] != known[:-1]) + 1
    check_size(len(gap_edges) // 2, stream.source, MAX_WINDOWS, "windows")
    edges = sorted({0, len(known), *gap_edges.tolist(), *cuts})
    return [(start, end) for start, end in pairwise(edges) if known[start]]


def _mark_at(reading: int, starts: list[int], marks: Marks) -> tuple[int, str]:
    index = bisect_right(starts, reading)
    return marks[index - 1] if index else (0, "")

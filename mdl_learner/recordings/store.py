"""The learner's stored windows: a journal of what arrived under a label, and of what people did with it.

Each reading is written as it arrives, so an open window survives a crash. Nothing is ever taken out, so every
change can be undone. Reading the journal gives a stream like any recording's, which the same code cuts.
"""

import math
import re
from array import array
from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate, count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lab_common.journal import Record, damage_note, read_journal
from lab_common.room import GAP, Room
from mdl_learner.recordings.copies import originals
from mdl_learner.recordings.dataset import room_from
from mdl_learner.recordings.labels import behaviour_key
from mdl_learner.recordings.stream import Stream, index_tokens

FORMAT, VERSION = "induction_lab.windows", 2
MAX_NAMES = 256  # as many behaviours as a model can have

Readings = tuple[NDArray[np.int32], NDArray[np.float64]]  # tokens, and positions with NaN for none


@dataclass
class StoredWindow:
    """All that came under one label. Gaps may cut it into several windows to learn from."""

    id: int
    label: str
    started: float  # epoch seconds
    room: Room | None
    tokens: array = field(default_factory=lambda: array("i"))
    positions: array = field(default_factory=lambda: array("d"))  # flat; it ends with the last that is known
    start: int = 0  # of the part that is kept by trimming
    end: int | None = None
    readings: int = 0  # in that part, gaps apart
    closed: bool = False
    discarded: bool = False
    former_labels: set[str] = field(default_factory=set)

    @property
    def stop(self) -> int:
        return len(self.tokens) if self.end is None else self.end

    def part(self, start: int, end: int) -> Readings:
        tokens, robots = np.array(self.tokens[start:end], np.int32), len((self.room or Room()).robots)
        known = self.positions[2 * robots * start : 2 * robots * end]
        positions = np.full((len(tokens), robots, 2), np.nan)
        positions.ravel()[: len(known)] = known
        return tokens, positions

    def add(self, tokens: array, positions: array) -> None:
        if positions:
            width = 2 * len((self.room or Room()).robots)
            if len(positions) != width * len(tokens):
                raise ValueError("not an x and a y for each robot")
            self.positions.extend([math.nan] * (width * len(self.tokens) - len(self.positions)))
            self.positions += positions
        self.tokens += tokens
        if self.end is None:
            self.readings += len(tokens) - tokens.count(GAP)

    def trim(self, start: int, end: int | None) -> None:
        kept = self.tokens[start:end]
        self.start, self.end = start, None if end is None else start + len(kept)
        self.readings = len(kept) - kept.count(GAP)


class StoreContents:
    """What a store's records add up to."""

    def __init__(self) -> None:
        self.room: Room | None = None
        self.windows: dict[int, StoredWindow] = {}
        self.last_id = 0
        self.names: dict[str, tuple[int, str]] = {}  # by `behaviour_key`: a lasting number, and the spelling
        self.renamed: list[tuple[str, str | None]] = []  # the model's behaviours, since it was learned
        self.learned: dict[str, Record] = {}  # by each model's digest, the newest last
        self._damaged: list[int] = []
        self._strays = 0  # readings whose window is not known
        # Version 1 names no window beside a reading. It is the last one opened, unless a line is lost.
        self._last: StoredWindow | None = None
        self._sure: int | None = None  # how many of its readings came before the first damage
        self._unnamed = False  # whether it has such readings

    @classmethod
    def read(cls, path: Path) -> "StoreContents":
        contents = cls()
        for _ in read_journal(path, FORMAT, VERSION, contents.apply, contents._skip):
            pass
        return contents

    @property
    def kept(self) -> list[StoredWindow]:
        """The windows that are not discarded."""
        return [window for window in self.windows.values() if not window.discarded]

    @property
    def damage(self) -> str:
        """What could not be read, in words."""
        strays = f"{self._strays:,} readings are left out, since their label is not known"
        return "; ".join(filter(None, (damage_note(self._damaged), strays if self._strays else "")))

    def spelling(self, label: str) -> str:
        return self.names.get(behaviour_key(label), (0, label))[1]

    def apply(self, record: Record) -> None:
        """Take in one record. What it raises marks the line as damaged."""
        match record:
            case {"tokens": tokens, "window": int(number)}:
                self._add(
                    self.windows.get(number), array("i", tokens), array("d", record.get("positions", ()))
                )
            case {"tokens": tokens}:
                self._add_unnamed(array("i", tokens))
            case {"open": int(number), "label": str(label), "started": started}:
                self._open(StoredWindow(number, label, float(started), self.room))
            case {"closed": int(number)}:
                self._close(number)
            case {"interrupted": int(number)}:
                self.windows[number].closed, self._last = True, None
            case {"discard": int(number)} if window := self.windows.get(number):
                if not window.closed:
                    self._close(number)
                window.discarded = True
            case {"restore": int(number)}:
                self.windows[number].discarded = False
                self._name(self.windows[number].label)
            case {"relabel": int(number), "label": str(label)}:
                self._relabel(self.windows[number], label)
            case {"trim": int(number), "start": int(start), "end": int(end)} if 0 <= start <= end:
                self.windows[number].trim(start, end)
            case {"name": str(name)}:
                self._name(name)
            case {"rename": str(old), "to": str() | None as new}:
                self._rename(old, new)
                if record.get("in_model"):
                    self.renamed.append((old, new))
            case {"room": layout}:
                self.room = room_from(layout)
            case {"learned": str(digest), "base": str() | None}:
                self.learned.pop(digest, None)
                self.learned[digest], self.renamed = record, []
            case _:
                if "discard" not in record:  # of a window whose lines were deleted
                    raise ValueError("no record of a store")

    def _open(self, window: StoredWindow) -> None:
        if window.id in self.windows:
            raise ValueError("the number is taken")
        if self._last and window.id == self._last.id + 1:  # so no line that opens a window is missing
            self._confirm(self._last)
        if self._last and self._unnamed:
            self._last.closed = True
        self.windows[window.id] = self._last = window
        self.last_id, self._sure, self._unnamed = max(self.last_id, window.id), None, False
        self._name(window.label)

    def _add(self, window: StoredWindow | None, tokens: array, positions: array) -> None:
        if window is None or window.closed:
            self._strays += len(tokens) - tokens.count(GAP)
        else:
            window.add(tokens, positions)

    def _add_unnamed(self, tokens: array) -> None:
        """After damage, readings stay trimmed off until a later record shows them to be this window's."""
        if self._last and self._sure is not None and self._last.end is None:
            self._last.trim(0, self._sure)
        self._unnamed = True
        self._add(self._last, tokens, array("d"))

    def _close(self, number: int) -> None:
        last = self._last
        if last and last.id == number:
            self._confirm(last)
            self._last = None
        elif last and self._unnamed and number not in self.windows:  # two windows have run together
            if self._sure is None:  # and nothing shows where
                last.trim(0, 0)
            self._strays += len(last.tokens[last.stop :]) - last.tokens[last.stop :].count(GAP)
            last.closed, self._last = True, None
        if number in self.windows:
            self.windows[number].closed = True

    def _confirm(self, window: StoredWindow) -> None:
        if self._sure is not None:
            window.trim(0, None)

    def _skip(self, line: int) -> None:
        """The line may have held readings, so the open window gets a gap."""
        self._damaged.append(line)
        if self._last:
            self._sure = len(self._last.tokens) if self._sure is None else self._sure
            self._last.add(array("i", [GAP]), array("d"))

    def _name(self, name: str) -> None:
        if behaviour_key(name) not in self.names and len(self.names) < MAX_NAMES:
            taken = {number for number, _ in self.names.values()}
            self.names[behaviour_key(name)] = next(n for n in count() if n not in taken), name

    def _relabel(self, window: StoredWindow, label: str) -> None:
        window.former_labels.add(window.label)
        window.label = label
        self._name(label)

    def _rename(self, old: str, new: str | None) -> None:
        """A name that is taken merges the two behaviours, and None drops this one."""
        entry = self.names.pop(behaviour_key(old), None)
        if new and entry:
            self.names.setdefault(behaviour_key(new), (entry[0], new))
        for window in self.windows.values():
            if behaviour_key(window.label) == behaviour_key(old):
                if new:
                    self._relabel(window, new)
                else:
                    window.discarded = True


def window_number(place: str) -> int:
    """The stored window that the `place` of a window from `read_store` names; 0 for any other place."""
    return int(match[1]) if (match := re.search(r": window (\d+)$", place)) else 0


def read_store(path: Path) -> Stream:
    contents = StoreContents.read(path)
    windows = [window for window in contents.kept if window.readings]
    parts = [window.part(window.start, window.stop) for window in windows]
    starts = [0, *accumulate(len(tokens) for tokens, _ in parts)][:-1]
    firsts = originals((window.label, *part) for window, part in zip(windows, parts, strict=True))
    stream = Stream(
        str(path),
        *index_tokens(np.concatenate([np.zeros(0, np.int32), *(tokens for tokens, _ in parts)])),
        place=lambda reading: f"window {windows[bisect_right(starts, reading) - 1].id}",
        labels=[(start, window.label) for start, window in zip(starts, windows, strict=True)],
        recordings=[
            (start, f"window {windows[first].id}") for start, first in zip(starts, firsts, strict=True)
        ],
        room=contents.room,
        notes=[contents.damage] if contents.damage else [],
    )
    if any(window.positions for window in windows):
        stream.positions = np.concatenate([positions for _, positions in parts])
        stream.breaks = (np.flatnonzero(np.diff(np.isnan(stream.positions[:, 0, 0]))) + 1).tolist()
    if repeats := len(windows) - len(set(firsts)):
        stream.notes.append(f"{repeats} window(s) repeat earlier ones, as when a bag is played again")
    return stream

"""The windows that a model was taught, kept with it so that it can be taught more."""

import math
import re
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.measures.source import Floats, Ints, String
from mdl_learner.recognition.alphabet import alphabet_size
from mdl_learner.recognition.stays import overlong, patience, runs_of
from mdl_learner.recordings import RATE, UNKNOWN, Alphabet, Window, behaviour_key
from mdl_learner.recordings.copies import EDGE, originals
from mdl_learner.recordings.dataset import MAX_READINGS

MAX_BEHAVIOURS = 256
ENOUGH_MOTION = 300  # readings with positions, which teach more than any number of tokens

_RUNS = re.compile(r"\d{1,10}\*[1-9]\d{0,8}(?: \d{1,10}\*[1-9]\d{0,8})*+", re.ASCII)


class Examples(NamedTuple):
    """The windows as a learner takes them, with an entry for each string."""

    strings: list[String]
    windows: list[Window]
    behaviours: Ints
    recordings: Ints
    weights: Floats
    remarks: dict[Window, str]  # on the windows that do not count in full


class Training:
    """A stored model's windows are unpacked only when something needs them."""

    def __init__(self, behaviours: Iterable[str] = (), windows: Callable[[], list[Window]] = list) -> None:
        self.behaviours = tuple(behaviours)
        self._unpack = windows
        self._examples: dict[bool, Examples] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle cannot take the function that unpacks a stored model's windows."""
        return Training, (self.behaviours, self.windows.copy)

    @cached_property
    def windows(self) -> list[Window]:
        """Each is labelled in the model's spelling, and its recording is named by a number."""
        return self._unpack()

    @cached_property
    def has_motion(self) -> bool:
        """Whether every behaviour has positions for half of its readings, or for enough of them."""
        wanted, tracked = dict.fromkeys(self.behaviours, 0.0), dict.fromkeys(self.behaviours, 0)
        for window in self.windows:
            wanted[str(window.label)] += len(window.symbols) / 2
            tracked[str(window.label)] += len(window.symbols) * (window.positions is not None)
        return all(tracked[name] >= min(wanted[name], ENOUGH_MOTION) for name in self.behaviours)

    @cached_property
    def bout(self) -> float:
        """The mean readings of a behaviour in a run, if most windows come from runs of several behaviours."""
        labels = defaultdict(set)
        for window in self.windows:
            labels[window.recording].add(window.label)
        lengths = [len(window.symbols) for window in self.windows if len(labels[window.recording]) > 1]
        return fmean(lengths) if 2 * len(lengths) > len(self.windows) else math.inf

    def strings(self, behaviour: str) -> list[NDArray[np.int32]]:
        return [window.symbols for window in self.windows if window.label == behaviour]

    def plus(self, windows: Iterable[Window]) -> tuple["Training", int]:
        """These windows and the labelled ones given, less any copy; and how many copies there were."""
        names = {behaviour_key(name): name for name in self.behaviours}
        new = [w for w in windows if behaviour_key(w.label or "") not in ("", UNKNOWN) and len(w.symbols)]
        first = max((int(window.recording) for window in self.windows), default=-1) + 1
        recordings: dict[object, int] = {}
        copies = _copies(self.windows, new)
        kept = [window for index, window in enumerate(self.windows) if index not in copies]
        for window in (window for index, window in enumerate(new, len(self.windows)) if index not in copies):
            name = names.setdefault(behaviour_key(str(window.label)), str(window.label).strip())
            recording = recordings.setdefault(window.recording or window, first + len(recordings))
            symbols = np.asarray(window.symbols, np.int32)
            kept.append(Window(symbols, name, str(recording), place=window.place, positions=window.positions))
        if len(names) > MAX_BEHAVIOURS:
            raise InputError(f"{len(names):,} different labels are more than the limit of {MAX_BEHAVIOURS}")
        if sum(len(window.symbols) for window in kept) > MAX_READINGS:
            raise InputError(f"more than the limit of {MAX_READINGS:,} readings to learn from")
        return Training(sorted(names.values()), kept.copy), len(copies)

    def examples(self, motion: bool) -> Examples:
        """The tracks, or the symbols."""
        if motion not in self._examples:
            usable = [window for window in self.windows if not motion or window.positions is not None]
            number = {name: index for index, name in enumerate(self.behaviours)}
            behaviours = np.array([number[str(window.label)] for window in usable])
            recordings = np.array([int(window.recording) for window in usable])
            strings: list[Any] = [window.positions if motion else window.symbols for window in usable]
            weights, remarks = np.ones(len(usable)), {}
            for index, (end, weight, remark) in overlong(usable, behaviours).items():
                strings[index], weights[index], remarks[usable[index]] = strings[index][:end], weight, remark
            self._examples[motion] = Examples(strings, usable, behaviours, recordings, weights, remarks)
        return self._examples[motion]

    def excerpts(self, readings: int, most: int, motion: bool) -> dict[str, list[Window]]:
        """Up to `most` of each behaviour, spread evenly over its examples, and none over `readings` long."""
        examples, found = self.examples(motion), {}
        for index, name in enumerate(self.behaviours):
            places = [
                (own, start)
                for own in np.flatnonzero(examples.behaviours == index).tolist()
                for start in range(0, max(1, len(examples.strings[own]) - readings + 1), readings)
            ]
            chosen = [(examples.windows[own], start) for own, start in places[:: len(places) // most + 1]]
            found[name] = [excerpt(window, start, start + readings, motion) for window, start in chosen]
        return found

    def patience(self) -> int | None:
        """Readings in one symbol after which that is nothing that was taught."""
        return patience(self.examples(motion=False).strings)

    def to_json(self) -> list[list[Any]]:
        return [
            [window.label, int(window.recording), _pack(window.symbols), *_packed_positions(window)]
            for window in self.windows
        ]

    @classmethod
    def from_json(cls, stored: Any, alphabet: Alphabet, source: object) -> "Training":
        for number, (behaviour, recording, runs, *_) in enumerate(stored, 1):
            if not (isinstance(behaviour, str) and type(recording) is int and 0 <= recording < 2**31):
                raise ValueError(f"training string {number} lacks a behaviour and a recording's number")
            if not _RUNS.fullmatch(runs):
                raise ValueError(f"training string {number} is not a list of symbol*count")

        def unpack() -> list[Window]:
            windows, total = [], 0
            for number, (behaviour, recording, runs, *track) in enumerate(stored, 1):
                place = f"{source}: training string {number}"
                symbols, counts = np.array(runs.replace("*", " ").split(), np.int64).reshape(-1, 2).T
                total += counts.sum()
                try:
                    if symbols.max() >= alphabet_size(alphabet) or total > MAX_READINGS:
                        raise ValueError
                    positions = _unpacked_positions(track[0], counts.sum(), alphabet) if track else None
                except (ValueError, TypeError):
                    raise InputError(
                        f"{source}: damaged model: training string {number} is out of range"
                    ) from None
                string = symbols.astype(np.int32).repeat(counts)
                windows.append(Window(string, behaviour, str(recording), place=place, positions=positions))
            return windows

        return cls(sorted({entry[0] for entry in stored}), unpack)


def excerpt(window: Window, start: int, end: int, with_positions: bool = True) -> Window:
    positions = window.positions[start:end] if with_positions and window.positions is not None else None
    place = f"{window.place}, {start / RATE:g} s in" if start and window.place else window.place
    return replace(window, symbols=window.symbols[start:end], positions=positions, place=place)


def _copies(taught: Sequence[Window], new: Sequence[Window]) -> set[int]:
    """Which of them all to leave out. Of two copies the first stays, unless only the other has positions.

    Short or still strings may agree by chance, so within one input they are no copies of each other.
    """
    both = [*taught, *new]
    firsts = originals((str(window.label), window.symbols, window.positions) for window in both)
    sources: dict[tuple[str, int], str | None] = {}
    copies = set()
    for index, window in enumerate(both):
        exact = window.symbols.astype(np.int32) if window.positions is None else window.positions
        source, original = window.source if index >= len(taught) else None, both[firsts[index]]
        repeated = (
            sources.setdefault((behaviour_key(str(window.label)), hash(exact.tobytes())), source) != source
        )
        replayed = window is not original and len(window.symbols) >= len(original.symbols) - 2 * EDGE
        adds_positions = window.positions is not None and original.positions is None
        if index >= len(taught) and (repeated or replayed):
            copies.add(firsts[index] if adds_positions and not repeated else index)
    return copies


def _pack(symbols: NDArray[np.int32]) -> str:
    values, counts = runs_of(symbols)
    return " ".join(
        [f"{value}*{count}" for value, count in zip(values.tolist(), counts.tolist(), strict=True)]
    )


def _packed_positions(window: Window) -> list[str]:
    return [] if window.positions is None else [b64encode(window.positions.astype("<f8").tobytes()).decode()]


def _unpacked_positions(text: str, readings: int, alphabet: Alphabet) -> NDArray[np.float64]:
    robots = len(alphabet.robots) if isinstance(alphabet, Room) else 0
    positions = np.frombuffer(b64decode(text), "<f8").reshape(readings, robots, 2)
    if not robots or not np.isfinite(positions).all():
        raise ValueError
    return positions

"""The strings that a model was taught, kept with it so that it can be taught more."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab_common.errors import InputError
from mdl_learner.recordings import UNKNOWN, Window, behaviour_key
from mdl_learner.recordings.dataset import MAX_READINGS

MAX_BEHAVIOURS = 256
MIN_PATIENCE = 100  # readings

_RUNS = re.compile(r"\d{1,10}\*[1-9]\d{0,8}(?: \d{1,10}\*[1-9]\d{0,8})*+", re.ASCII)


@dataclass(frozen=True, eq=False)
class Lesson:
    behaviour: str
    recording: int  # lessons from one recording share it
    symbols: NDArray[np.int32]
    place: str = ""


class Training:
    """A stored model's lessons are unpacked only when something needs them."""

    def __init__(self, behaviours: Iterable[str] = (), lessons: Callable[[], list[Lesson]] = list) -> None:
        self.behaviours = tuple(behaviours)
        self._unpack = lessons

    @cached_property
    def lessons(self) -> list[Lesson]:
        return self._unpack()

    def strings(self, behaviour: str) -> list[NDArray[np.int32]]:
        return [lesson.symbols for lesson in self.lessons if lesson.behaviour == behaviour]

    def plus(self, windows: Iterable[Window]) -> "Training":
        """These lessons and the labelled windows, less any that repeats a lesson."""
        names = {behaviour_key(name): name for name in self.behaviours}
        taught = {(lesson.behaviour, lesson.symbols.tobytes()) for lesson in self.lessons}
        first = max((lesson.recording for lesson in self.lessons), default=-1) + 1
        recordings: dict[object, int] = {}
        lessons = list(self.lessons)
        for window in windows:
            key = behaviour_key(window.label or "")
            if key not in ("", UNKNOWN) and len(window.symbols):
                name = names.setdefault(key, str(window.label).strip())
                symbols = np.asarray(window.symbols, np.int32)
                if not taught or (name, symbols.tobytes()) not in taught:
                    recording = recordings.setdefault(window.recording or window, first + len(recordings))
                    lessons.append(Lesson(name, recording, symbols, window.place))
        if len(names) > MAX_BEHAVIOURS:
            raise InputError(f"{len(names):,} different labels are more than the limit of {MAX_BEHAVIOURS}")
        if sum(len(lesson.symbols) for lesson in lessons) > MAX_READINGS:
            raise InputError(f"more than the limit of {MAX_READINGS:,} readings to learn from")
        return Training(sorted(names.values()), lambda: lessons)

    def patience(self) -> int | None:
        """Twice the longest stay; None if standing still was taught, as some string that never changes."""
        longest = 0
        for lesson in self.lessons:
            lengths = runs_of(lesson.symbols)[1]
            if len(lengths) == 1 and lengths[0] >= MIN_PATIENCE // 2:
                return None
            longest = max(longest, int(lengths.max()))
        return max(MIN_PATIENCE, 2 * longest)

    def to_json(self) -> list[list[Any]]:
        return [[lesson.behaviour, lesson.recording, _pack(lesson.symbols)] for lesson in self.lessons]

    @classmethod
    def from_json(cls, stored: Any, symbol_count: int, source: object) -> "Training":
        for number, (behaviour, recording, runs) in enumerate(stored, 1):
            if not (isinstance(behaviour, str) and type(recording) is int and 0 <= recording < 2**31):
                raise ValueError(f"training string {number} lacks a behaviour and a recording's number")
            if not _RUNS.fullmatch(runs):
                raise ValueError(f"training string {number} is not a list of symbol*count")

        def unpack() -> list[Lesson]:
            lessons, total = [], 0
            for number, (behaviour, recording, runs) in enumerate(stored, 1):
                symbols, counts = np.array(runs.replace("*", " ").split(), np.int64).reshape(-1, 2).T
                total += counts.sum()
                if symbols.max() >= symbol_count or total > MAX_READINGS:
                    raise InputError(f"{source}: damaged model: training string {number} is out of range")
                place = f"{source}: training string {number}"
                lessons.append(Lesson(behaviour, recording, symbols.astype(np.int32).repeat(counts), place))
            return lessons

        return cls(sorted({behaviour for behaviour, _, _ in stored}), unpack)


def runs_of(symbols: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The symbol and the length of each run of one symbol."""
    edges = np.concatenate([[True], symbols[1:] != symbols[:-1], [True]]).nonzero()[0]
    return symbols[edges[:-1]], edges[1:] - edges[:-1]


def _pack(symbols: NDArray[np.int32]) -> str:
    values, counts = runs_of(symbols)
    return " ".join(
        [f"{value}*{count}" for value, count in zip(values.tolist(), counts.tolist(), strict=True)]
    )

"""Segments as a person finds them: by recording and time. They can be written as a file of labels."""

import csv
import io
from bisect import bisect_right
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from lab_common.outputs import Kind
from lab_common.text import printable
from mdl_learner.recognition.discovery import Group
from mdl_learner.recognition.model import Model
from mdl_learner.recognition.segmentation import Segment
from mdl_learner.recognition.text import table
from mdl_learner.recognition.training import excerpt
from mdl_learner.recordings import RATE, UNKNOWN, Window
from mdl_learner.recordings.labels import as_cell

LABEL_FILE = Kind("a label file")  # people correct it, so it is never replaced
DESCRIBED = 3000  # readings from the middle of an unknown segment that its reason is taken from


class Episode(NamedTuple):
    start: int  # readings, as in a Segment
    end: int
    behaviour: str
    recording: str  # as a label file names it
    start_time: float | None  # seconds on the recording's clock, if it has one
    end_time: float | None
    reason: str  # why it is unknown


class Clock:
    """Where the readings of some runs lie in their recordings."""

    def __init__(self, runs: Sequence[Window]) -> None:
        self._runs = runs
        self._firsts = {(run.source, run.part): run for run in reversed(runs)}
        self._several_files = len({run.source for run in runs}) > 1
        self.several = len(self._firsts) > 1

    def run(self, reading: int) -> Window:
        return self._runs[bisect_right(self._runs, reading, key=lambda run: run.start) - 1]

    def recording(self, reading: int) -> str:
        run = self.run(reading)
        return f"{run.source}: {run.part}" if self._several_files and run.part else run.part or run.source

    def elapsed(self, reading: int) -> float:
        """Seconds since the recording's first reading, which is how a place is found in a video."""
        run = self.run(reading)
        first, time = self._firsts[run.source, run.part], run.time_at(reading - run.start)
        return (reading - first.start) / RATE if time is None or first.time is None else time - first.time

    def span(self, window: Window) -> str:
        """Such as `run2.csv 0:01:30 to 0:02:00`. A file is named without its folder."""
        start = self.elapsed(window.start)
        times = (timedelta(seconds=round(start + offset)) for offset in (0, len(window.symbols) / RATE))
        names = (Path(window.source).name * self._several_files, window.part * self.several)
        return " ".join([*filter(None, names), " to ".join(map(str, times))])


def episodes(model: Model, runs: Sequence[Window], segments: Sequence[Segment]) -> list[Episode]:
    """The model's segments of these runs, or of parts of them."""
    clock, found = Clock(runs), []
    for start, end, behaviour in segments:
        run = clock.run(start)
        first, last = start - run.start, end - run.start
        margin = max(0, last - first - DESCRIBED) // 2
        reason = (
            model.why_unknown(excerpt(run, first + margin, last - margin)) if behaviour == UNKNOWN else ""
        )
        began, ended = (time and round(time, 3) for time in map(run.time_at, (first, last)))
        found.append(Episode(start, end, behaviour, clock.recording(start), began, ended, reason))
    return found


def episodes_text(found: Sequence[Episode], runs: Sequence[Window]) -> str:
    clock = Clock(runs)
    rows = [("behaviour", "start", "end", "from (s)", "for (s)", "recording")] + [
        (
            e.behaviour,
            str(e.start),
            str(e.end),
            f"{clock.elapsed(e.start):.1f}",
            f"{(e.end - e.start) / RATE:.1f}",
            e.recording,
        )
        for e in found
    ]
    lines = table([row if clock.several else row[:-1] for row in rows]).splitlines()
    reasons = ["", *(printable(episode.reason) for episode in found)]
    return "\n".join(f"{line}  {reason}".rstrip() for line, reason in zip(lines, reasons, strict=True))


def groups_text(groups: Sequence[Group], searched: Sequence[Window], runs: Sequence[Window]) -> str:
    """What was discovered in the `searched` parts of the runs, and where to look in order to name it."""
    clock, lines = Clock(runs), []
    for group in groups:
        count = len(group.stretches)
        lines += [
            f"{group.name}: {group.readings / RATE / 60:.1f} min in {count} stretch{'es' * (count > 1)}",
            f"  {group.sentence}",
            f"  see {', '.join(clock.span(stretch.of(searched)) for stretch in group.excerpts)}",
        ]
    return "\n".join(map(printable, lines))


def label_file(found: Sequence[Episode]) -> str:
    """CSV that `--labels` reads back. An unknown stretch is listed too, ready to be named."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(("recording", "start", "end", "label", "reason"))
    writer.writerows(
        (as_cell(e.recording), e.start_time, e.end_time, as_cell(e.behaviour), e.reason) for e in found
    )
    return text.getvalue()

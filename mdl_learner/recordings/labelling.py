"""Putting labels that were made afterwards on recordings: on which, and by which clock."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lab_common.errors import InputError
from mdl_learner.recordings.dataset import EPOCH, RATE
from mdl_learner.recordings.labels import behaviour_key
from mdl_learner.recordings.stream import Marks, Stream

LEEWAY = 1.0  # seconds by which a label may overhang the recording and still fit it
SLACK = 1e-3  # seconds that rounding may have moved a time by
MAX_NAMED = 5  # recordings or lines in one message


class Span(NamedTuple):
    start: float
    end: float  # exclusive
    label: str
    line: int
    colons: int  # in its end, as written: 14:05 may be minutes and seconds, or hours and minutes
    recording: str = ""


def apply_labels(
    path: Path, spans: Sequence[Span], streams: Sequence[Stream], observation: str | None
) -> None:
    """Replace the streams' labels by the spans of the file at `path`."""
    by_name: dict[str, list[Span]] = defaultdict(list)
    for span in sorted(spans):
        by_name[span.recording].append(span)
    names = ", ".join(f"{name!r:.40}" for name in list(by_name)[:MAX_NAMED])
    if observation is not None:
        if observation not in by_name:
            raise InputError(f"{path}: has no recording {observation!r:.40}, only {names}")
        by_name = {"": by_name[observation]}
    places: dict[str, list[tuple[Stream, slice]]] = defaultdict(list)
    for stream in streams:
        stream.labels = []
        for name, part in _parts(stream):
            if name in by_name:
                places[name].append((stream, part))
    if not places:
        if len(by_name) > 1:
            raise InputError(f"{path}: labels several recordings ({names}); say which with --observation")
        places[next(iter(by_name))] = [(stream, slice(0, None)) for stream in streams]
    elif unused := by_name.keys() - places.keys():
        streams[0].notes.append(
            f"{path} also labels {len(unused)} other recording(s), such as {min(unused)!r:.40}"
        )
    for name, ((stream, part), *others) in places.items():
        if others:
            raise InputError(
                f"{path}: its labels go with one recording, not with {len(others) + 1}; "
                "name each one's file in a column called recording"
            )
        stream.labels += _marks(by_name[name], path, stream, part)
    for stream in streams:
        stream.labels.sort(key=lambda mark: (mark[0], bool(mark[1])))
        stream.notes = list(dict.fromkeys(stream.notes))


def _parts(stream: Stream) -> Iterator[tuple[str, slice]]:
    """Each name by which a file of labels may refer to the stream, or to a recording in it."""
    file = Path(stream.source)
    names = dict.fromkeys((stream.source, file.name, file.name.partition(".")[0], file.stem))
    ends = [start for start, _ in stream.recordings[1:]] + [len(stream.symbols)]
    for (start, part), end in zip(stream.recordings, ends, strict=False):
        if part:
            names.pop(part, None)
            yield from ((name, slice(start, end)) for name in (part, f"{stream.source}: {part}"))
    yield from ((name, slice(0, None)) for name in names)


def _marks(spans: list[Span], path: Path, stream: Stream, part: slice) -> Marks:
    if stream.times is None or (np.diff(stream.times[part]) < -1 / RATE).any():
        raise InputError(f"{path}: {stream.source} has no single timeline for these labels to refer to")
    recorded = None if stream.recorded is None else stream.recorded[part]
    edges = part.start + _edges(spans, stream.times[part], recorded, path, stream)
    marks: Marks = []
    previous, reached, empty = None, 0, []
    for span, (start, end) in zip(spans, edges.tolist(), strict=True):
        if start == end:
            empty.append(str(span.line))
        elif previous and start < reached and behaviour_key(previous.label) != behaviour_key(span.label):
            raise InputError(f"{path}: line {span.line}: overlaps line {previous.line}, under another label")
        elif end > reached:
            if start < reached:  # stretches that overlap are one window
                marks[-1] = end, ""
            else:
                marks += [(start, span.label), (end, "")]
            previous, reached = span, end
    if empty:
        stream.notes.append(
            f"{len(empty)} line(s) of {path} cover no reading: {', '.join(empty[:MAX_NAMED])}"
        )
    return marks


def _edges(
    spans: list[Span], times: NDArray[np.float64], recorded: NDArray | None, path: Path, stream: Stream
) -> NDArray[np.intp]:
    """Each span's first reading and the one after its last, on the clock that fits the spans best."""
    bounds = np.array([(span.start, span.end) for span in spans])
    colons = {span.colons for span in spans}
    clocks = {"the recording's own clock": (times, bounds)}
    if abs(times[0]) >= 1 / RATE:
        clocks["seconds from its first reading"] = times, bounds + times[0]
    if recorded is not None:
        clocks["the recorder's clock"] = recorded, bounds
    clocks |= _times_of_day(times if recorded is None else recorded, bounds, colons == {1})
    # Seconds, not readings: a gap or jitter must not decide between clocks that both fit.
    covered = {
        name: np.diff(at.clip(on[0] - LEEWAY, on[-1] + LEEWAY)).sum() for name, (on, at) in clocks.items()
    }
    best = next(name for name in clocks if covered[name] > max(covered.values()) - LEEWAY)
    whole_minutes = colons == {2} and not (bounds % 60).any() and best != "local times of day"
    if whole_minutes and covered[best] < np.diff(bounds).sum() / 4 and bounds.min() / 60 < np.ptp(times):
        raise InputError(
            f"{path}: most labels lie outside {stream.source}, unless a spreadsheet has turned 1:30 into "
            "01:30:00; write it as 0:01:30, or as 90"
        )
    edges = np.searchsorted(clocks[best][0], clocks[best][1] - SLACK)
    if not np.diff(edges).any():
        raise InputError(
            f"{path}: no label falls within {stream.source}, which runs from {_shown(times[0])} to "
            f"{_shown(times[-1])}; the first is read as starting at {_shown(spans[0].start)}"
        )
    if len(clocks) > 1:
        stream.notes.append(f"the times in {path} are read as {best}")
    return edges


def _times_of_day(times: NDArray, bounds: NDArray, one_colon: bool) -> dict[str, tuple[NDArray, NDArray]]:
    clocks, midnight = {}, 0.0
    if _is_date(first := times[0]):
        midnight = (
            datetime.fromtimestamp(first).replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
        )
        clocks["local times of day"] = times, bounds + midnight
    in_hours = bounds * 60 + midnight
    if one_colon and 0 < first - 60 <= in_hours.min() and in_hours.max() <= times[-1] + 60:
        clocks["hours and minutes of the day"] = times, in_hours
    return clocks


def _is_date(time: float) -> bool:
    return EPOCH < time < 100 * EPOCH


def _shown(time: float) -> str:
    return f"{datetime.fromtimestamp(time):%d %b %Y %H:%M:%S}" if _is_date(time) else f"{time:.1f} s"

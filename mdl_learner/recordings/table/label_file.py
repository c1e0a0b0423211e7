"""Labels made afterwards, as a CSV of start, end and label."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lab_common.errors import InputError
from mdl_learner.recordings.dataset import RATE
from mdl_learner.recordings.labels import behaviour_key, from_cell
from mdl_learner.recordings.stream import Stream
from mdl_learner.recordings.table.header import find_header, not_text
from mdl_learner.recordings.table.rows import Block, read_rows
from mdl_learner.recordings.table.values import EPOCH, seconds

COLUMNS = ("start", "end", "label")
LEEWAY = 1.0  # seconds by which a label may overhang the recording and still fit it
SLACK = 1e-3  # seconds that rounding may have moved a time by


class Span(NamedTuple):
    start: float
    end: float  # exclusive
    label: str
    line: int
    one_colon: bool  # 14:05 may be minutes and seconds, or hours and minutes


def apply_labels(path: Path, stream: Stream) -> None:
    """Replace the stream's labels by those in the file."""
    try:
        spans = sorted(_read_spans(path))
    except UnicodeDecodeError:
        raise not_text(path) from None
    if stream.times is None or (np.diff(stream.times) < -1 / RATE).any():
        raise InputError(f"{path}: {stream.source} has no single timeline for these labels to refer to")
    edges = _edges(spans, stream.times, path, stream)
    stream.labels = []
    previous, reached = None, 0
    for span, (start, end) in zip(spans, edges.tolist(), strict=True):
        if start == end:
            stream.notes.append(f"line {span.line} of {path} covers no reading")
            continue
        if previous and start < reached and behaviour_key(previous.label) != behaviour_key(span.label):
            raise InputError(f"{path}: line {span.line}: overlaps line {previous.line}, under another label")
        if end > reached:
            if start < reached:  # stretches that overlap are one window
                stream.labels[-1] = end, ""
            else:
                stream.labels += [(start, span.label), (end, "")]
            previous, reached = span, end


def _read_spans(path: Path) -> list[Span]:
    header = find_header(path, lambda names: all(name in names for name in COLUMNS))
    if header is None:
        raise InputError(f"{path}: no header with the columns start, end and label")
    columns = {name: index for name in COLUMNS if (index := header.column(name)) is not None}

    def spans(blocks: Iterator[Block]) -> Iterator[Span]:
        for block in blocks:
            starts, ends = (seconds(block, n, header.unit(columns[n])) for n in ("start", "end"))
            if (ends < starts).any():
                raise block.error("end", int((ends < starts).argmax()), "is before the start")
            labels = map(from_cell, block.cells["label"].to_pylist())
            one_colon = (cell.count(":") == 1 for cell in block.cells["end"].to_pylist())
            yield from map(Span, starts.tolist(), ends.tolist(), labels, block.lines.tolist(), one_colon)

    if found := read_rows(header, columns, lambda blocks: list(spans(blocks))):
        return found
    raise InputError(f"{path}: holds no labels")


def _edges(spans: list[Span], times: NDArray[np.float64], path: Path, stream: Stream) -> NDArray[np.intp]:
    """Each span's first reading and the one after its last, on the clock that fits the spans best."""
    first, last = float(times[0]), float(times[-1])
    bounds = np.array([(span.start, span.end) for span in spans])
    clocks = _clocks(bounds, all(span.one_colon for span in spans), first, last)
    # Seconds, not readings: a gap or jitter must not decide between clocks that both fit.
    covered = {name: np.diff(at.clip(first - LEEWAY, last + LEEWAY)).sum() for name, at in clocks.items()}
    best = next(name for name in clocks if covered[name] > max(covered.values()) - LEEWAY)
    edges = np.searchsorted(times, clocks[best] - SLACK)
    if not np.diff(edges).any():
        raise InputError(
            f"{path}: no label falls within {stream.source}, which runs from {_shown(first)} to "
            f"{_shown(last)}; the first is read as starting at {_shown(spans[0].start)}"
        )
    if (
        np.diff(edges).astype(bool).mean() < 0.5
        and not (bounds % 60).any()
        and bounds.max() / 60 <= last - first + LEEWAY
    ):
        raise InputError(
            f"{path}: most labels lie outside {stream.source}, unless a spreadsheet has turned 1:30 into "
            "01:30:00; write it as 0:01:30"
        )
    if len(clocks) > 1:
        stream.notes.append(f"the times in {path} are read as {best}")
    return edges


def _clocks(
    bounds: NDArray[np.float64], one_colon: bool, first: float, last: float
) -> dict[str, NDArray[np.float64]]:
    """The spans' starts and ends on the recording's clock, for each way in which they may be meant."""
    clocks = {"the recording's own clock": bounds}
    if abs(first) >= 1 / RATE:
        clocks["seconds from its first reading"] = bounds + first
    midnight = 0.0
    if _is_date(first):
        midnight = (
            datetime.fromtimestamp(first).replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
        )
        clocks["local times of day"] = bounds + midnight
    if first > 60 and one_colon:
        in_hours = bounds * 60 + midnight
        if first - 60 <= in_hours.min() and in_hours.max() <= last + 60:
            clocks["hours and minutes of the day"] = in_hours
    return clocks


def _is_date(time: float) -> bool:
    return EPOCH < time < 100 * EPOCH


def _shown(time: float) -> str:
    return f"{datetime.fromtimestamp(time):%d %b %Y %H:%M:%S}" if _is_date(time) else f"{time:.1f} s"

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
from mdl_learner.recordings.table.values import seconds

COLUMNS = ("start", "end", "label")
EPOCH = 1e8  # seconds; a later time is a date
LEEWAY = 1.0  # seconds by which a label may overhang the recording and still fit it
SLACK = 1e-3  # seconds that rounding may have moved a time by


class Span(NamedTuple):
    start: float
    end: float  # exclusive
    label: str
    line: int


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
            starts, ends = (seconds(block, n, header.seconds_per_unit(columns[n])) for n in ("start", "end"))
            if (ends < starts).any():
                raise block.error("end", int((ends < starts).argmax()), "is before the start")
            labels = map(from_cell, block.cells["label"].to_pylist())
            yield from map(Span, starts.tolist(), ends.tolist(), labels, block.lines.tolist())

    if found := read_rows(header, columns, lambda blocks: list(spans(blocks))):
        return found
    raise InputError(f"{path}: holds no labels")


def _edges(spans: list[Span], times: NDArray[np.float64], path: Path, stream: Stream) -> NDArray[np.intp]:
    """Each span's first reading and the one after its last, on the clock that fits the spans best."""
    first = float(times[0])
    origins = {"the recording's own clock": 0.0}
    if abs(first) >= 1 / RATE:
        origins["seconds from its first reading"] = first
    if EPOCH < first < 100 * EPOCH:
        midnight = datetime.fromtimestamp(first).replace(hour=0, minute=0, second=0, microsecond=0)
        origins["local times of day"] = midnight.timestamp()
    bounds = np.array([(span.start, span.end) for span in spans])
    # Seconds, not readings: a gap or jitter must not decide between clocks that both fit.
    extent = first - LEEWAY, times[-1] + LEEWAY
    covered = {name: np.diff((bounds + origin).clip(*extent)).sum() for name, origin in origins.items()}
    best = next(name for name in origins if covered[name] > max(covered.values()) - LEEWAY)
    edges = np.searchsorted(times, bounds + origins[best] - SLACK)
    if not np.diff(edges).any():
        raise InputError(
            f"{path}: no label falls within {stream.source}, which runs from {first:.1f} to {times[-1]:.1f} s"
        )
    if len(origins) > 1:
        stream.notes.append(f"the times in {path} are read as {best}")
    return edges

"""The cheapest description of a whole run, with a price for each switch of behaviour."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lab_common.room import GAP
from mdl_learner.recognition.alphabet import checked
from mdl_learner.recognition.concept import Bits, Progress, Symbols
from mdl_learner.recognition.model import Model
from mdl_learner.recordings import RATE, UNKNOWN, Window

SWITCH_BITS = 3.5  # to say that the behaviour changes here; naming the next one costs more
UNKNOWN_BITS = 14.0  # more, to say that it is none that was taught
GLITCH = 10  # readings
LONG_RUN = 100_000  # readings; in a longer run, switches are placed to the second
BLOCK = 256  # steps that are solved at once


class Segment(NamedTuple):
    start: int
    end: int  # exclusive
    behaviour: str


def segment(model: Model, symbols: ArrayLike) -> list[Segment]:
    """Segments that cover the readings. Gaps, and stretches that no behaviour explains, are UNKNOWN."""
    symbols = np.asarray(symbols)
    if not len(symbols):
        return []
    edges = [0, *(np.flatnonzero(np.diff(symbols == GAP)) + 1).tolist(), len(symbols)]
    gaps = [Segment(start, end, UNKNOWN) for start, end in pairwise(edges) if symbols[start] == GAP]
    runs = [
        Window(symbols[start:end], start=start) for start, end in pairwise(edges) if symbols[start] != GAP
    ]
    return _joined(sorted(gaps + segment_runs(model, runs)))


def segment_runs(model: Model, runs: Sequence[Window], progress: Progress | None = None) -> list[Segment]:
    """Segments that cover these unbroken runs, counting readings as the runs do."""
    columns = model.columns
    names = [*(model.behaviours[owner] for owner in columns.owner), UNKNOWN]
    naming = np.append(columns.price, UNKNOWN_BITS) * model.temperature
    switch = (SWITCH_BITS + math.log2(len(model.behaviours))) * model.temperature

    def blocks(run: Window, edges: list[Symbols]) -> Iterator[Bits]:
        """The costs between the places where a switch may fall, which are added to `edges`."""
        done, step = run.start, 1 if len(run.symbols) <= LONG_RUN else int(RATE)
        for bits in columns.coder.readings(checked(run.symbols, model.alphabet)):
            places = np.arange(0, len(bits), step)
            edges.append(done + places)
            costs = np.add.reduceat(columns.with_unknown(bits.T), places, axis=1)
            yield from (costs[:, first : first + BLOCK] for first in range(0, len(places), BLOCK))
            done += len(bits)
            if progress:
                progress(done, runs[-1].end)

    def moving(run: Window) -> list[Segment]:
        edges: list[Symbols] = []
        found = cheapest(blocks(run, edges), naming, switch)
        at = np.concatenate([*edges, [run.end]])
        return _without_glitches([Segment(int(at[a]), int(at[b]), names[column]) for a, b, column in found])

    segments = []
    for run in runs:
        idle = [(run.start + a, run.start + b) for a, b in model.idle(run.symbols)]
        found = [Segment(start, end, UNKNOWN) for start, end in idle]
        for (_, start), (end, _) in pairwise([(0, run.start), *idle, (run.end, 0)]):
            if start < end:
                found += moving(Window(run.symbols[start - run.start : end - run.start], start=start))
        segments += _joined(sorted(found))
    return segments


def _without_glitches(segments: list[Segment]) -> list[Segment]:
    """One wrong reading can be cheaper as another behaviour. Give such a blip to the behaviour around it."""
    for index in range(1, len(segments) - 1):
        before, blip, after = segments[index - 1 : index + 2]
        if blip.end - blip.start <= GLITCH and before.behaviour == after.behaviour:
            segments[index] = blip._replace(behaviour=before.behaviour)
    return segments


def _joined(segments: Iterable[Segment]) -> list[Segment]:
    groups = (list(group) for _, group in groupby(segments, lambda found: found.behaviour))
    return [group[0]._replace(end=group[-1].end) for group in groups]


def cheapest(blocks: Iterable[Bits], naming: Bits, switch: float) -> list[tuple[int, int, int]]:
    """Viterbi's algorithm over costs shaped (columns, steps): each segment's start, end and column.

    A block is solved by whole-array passes, each of which allows one more switch, until none helps.
    """
    totals = naming.astype(float)  # of the cheapest description so far that ends in each column
    entered = np.zeros(len(naming), np.int32)  # where its last segment starts
    last_columns, last_starts = [], []  # for each step, of the cheapest description that ends there
    done = 0
    for costs in blocks:
        count = costs.shape[1]
        spent = np.cumsum(costs, axis=1, dtype=float)
        toll = naming[:, None] + switch - (spent - costs)
        best = np.append(totals.min(), (totals[:, None] + spent).min(axis=0))
        while True:
            entries = best[:-1] + toll
            carried = entries[:, 0] >= totals
            entries[carried, 0] = totals[carried]
            entry = np.minimum.accumulate(entries, axis=1)
            reached = entry + spent
            improved = reached.min(axis=0)
            if (improved >= best[1:] - 1e-9).all():
                break
            best[1:] = improved
        starts = np.where(entries == entry, np.arange(done, done + count, dtype=np.int32), np.int32(0))
        starts[carried, 0] = entered[carried]
        starts = np.maximum.accumulate(starts, axis=1)
        column = reached.argmin(axis=0)
        last_columns.append(column.astype(np.int16))
        last_starts.append(starts[column, np.arange(count)])
        totals, entered, done = reached[:, -1] - improved[-1], starts[:, -1], done + count
    columns, starts = np.concatenate(last_columns), np.concatenate(last_starts)
    segments = []
    while done:
        segments.append((int(starts[done - 1]), done, int(columns[done - 1])))
        done = segments[-1][0]
    return segments[::-1]

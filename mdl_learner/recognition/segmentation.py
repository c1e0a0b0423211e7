"""The cheapest description of a whole run, with a price for each switch of behaviour."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lab_common.room import GAP, Room
from mdl_learner.measures.source import String
from mdl_learner.recognition.alphabet import is_track
from mdl_learner.recognition.concept import Bits, Progress, Symbols
from mdl_learner.recognition.model import Model
from mdl_learner.recognition.viterbi import BLOCK, cheapest
from mdl_learner.recordings import RATE, UNKNOWN, Window

SWITCH_BITS = 7.0  # to say that the behaviour changes here; naming the next one costs more
UNKNOWN_BITS = 14.0  # more, to say that it is none that was taught
DELAY = 8  # readings by which the measures, which only look back, show a switch late
GLITCH = 10  # readings
LONG_RUN = 100_000  # readings; in a longer run, switches are placed to the second


class Segment(NamedTuple):
    start: int
    end: int  # exclusive
    behaviour: str


def segment(model: Model, string: ArrayLike | Window) -> list[Segment]:
    """Segments that cover a window, a track or some symbols. Gaps, and what nothing explains, are UNKNOWN."""
    if isinstance(string, Window):
        return segment_runs(model, [replace(string, start=0)])
    readings, tracked = np.asarray(string), is_track(string)
    if not len(readings):
        return []
    missing = ~np.isfinite(readings).all(axis=(1, 2)) if tracked else readings == GAP
    stretches = list(pairwise([0, *(np.flatnonzero(np.diff(missing)) + 1).tolist(), len(readings)]))
    gaps = [Segment(start, end, UNKNOWN) for start, end in stretches if missing[start]]
    runs = [(start, readings[start:end]) for start, end in stretches if not missing[start]]
    return _joined(sorted(gaps + _segment(model.reading(tracked), runs) if runs else gaps))


def segment_runs(model: Model, runs: Sequence[Window], progress: Progress | None = None) -> list[Segment]:
    """Segments that cover these unbroken runs, counting readings as the runs do."""
    return [
        found
        for tracked, alike in groupby(runs, is_track)
        for found in _segment(
            model.reading(tracked),
            [(run.start, run) for run in alike],
            lambda done: progress and progress(done, runs[-1].end),
        )
    ]


def _segment(
    model: Model, runs: Sequence[tuple[int, object]], reached: Callable[[int], object] = lambda done: None
) -> list[Segment]:
    """Each run comes with the number of its first reading."""
    strings = [model.string(run) for _, run in runs]
    cuts = list(map(_cut_out, (start for start, _ in runs), strings, model.unknown_stretches(strings)))
    costs = model.columns.coder.streams([string for _, moving in cuts for _, string in moving])
    segments = []
    for found, moving in cuts:
        for start, string in moving:
            found += _segment_stretch(model, start, len(string), next(costs), reached)
        segments += _joined(sorted(found))
    return segments


def _cut_out(
    first: int, run: String, unknown: list[list[int]]
) -> tuple[list[Segment], list[tuple[int, String]]]:
    """The unknown stretches as segments, and the stretches between them."""
    between = pairwise([[0, 0], *unknown, [len(run), 0]])
    return (
        [Segment(first + start, first + end, UNKNOWN) for start, end in unknown],
        [(first + a, run[a:b]) for (_, a), (b, _) in between if a < b],
    )


def _segment_stretch(
    model: Model, start: int, length: int, costs: Iterable[Bits], reached: Callable[[int], object]
) -> list[Segment]:
    columns, behaviours = model.columns, model.behaviours
    names = [*(behaviours[owner] for owner in columns.owner), UNKNOWN]
    naming = np.append(columns.price, UNKNOWN_BITS)
    switch = SWITCH_BITS + math.log2(len(behaviours))
    step = 1 if length <= LONG_RUN else int(RATE)
    edges: list[Symbols] = []  # the readings at which a switch may fall

    def blocks() -> Iterator[Bits]:
        done = start
        for bits in costs:
            places = np.arange(0, len(bits), step)
            edges.append(done + places)
            steps = columns.with_unknown(np.ascontiguousarray(bits.T))
            steps = np.add.reduceat(steps, places, axis=1) if step > 1 else steps
            yield from (steps[:, first : first + BLOCK] for first in range(0, len(places), BLOCK))
            done += len(bits)
            reached(done)

    found = cheapest(blocks(), naming, switch)
    at = np.concatenate([*edges, [start + length]])
    if model.method != "paper" and isinstance(model.alphabet, Room):
        at[:-1] = np.maximum(at[:-1] - DELAY, start)
    return _without_glitches(
        [Segment(int(at[a]), int(at[b]), names[n]) for a, b, n in found if at[a] < at[b]]
    )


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

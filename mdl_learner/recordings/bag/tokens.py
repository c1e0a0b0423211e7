"""A bag's tokens as a stream, with the positions that the lab published beside them."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from lab_common.poses.links import POSE_TYPES, Floats
from lab_common.room import Room
from mdl_learner.recordings import topics
from mdl_learner.recordings.bag.clock import place
from mdl_learner.recordings.bag.messages import POSITIONS_TYPE
from mdl_learner.recordings.bag.storage import Bag, TopicSeries
from mdl_learner.recordings.dataset import LABEL_LEAD, RATE
from mdl_learner.recordings.options import Progress
from mdl_learner.recordings.stream import Glitches, Marks, Stream, index_tokens
from mdl_learner.recordings.timing import PERIOD, Sampling, at_rate, one_each
from mdl_learner.recordings.tracks import Track, follow

OFF_RATE = 0.15  # share by which tokens may miss 5 Hz and still be in real time
MIN_STAYS = 20  # so many are not all of an even length by chance
MIN_STEPS = 10  # between tokens, to tell their rate from


def read_tokens(
    bag: Bag, tokens: TopicSeries, labels: TopicSeries | None, rate: float | None, progress: Progress
) -> Stream:
    """Each token is one reading, as on the live topic, unless `rate`, /clock or repeats show otherwise."""
    clock = bag.series([topics.CLOCK], progress).get(topics.CLOCK) if bag.has_clock() else None
    sampling = one_each(tokens.times, [] if clock is None else _clock_jumps(clock, tokens))
    if clock is not None and not rate:
        heard_with = (clock.times[0] <= tokens.times) & (tokens.times <= clock.times[-1])
        rate = _rate(
            np.where(heard_with, np.interp(tokens.times, clock.times, clock.values), np.nan), sampling
        )
    heard, notes = _rate(tokens.times, sampling), []
    if heard and not rate and _are_repeated(tokens.values, copies := round(heard / RATE)):
        rate = copies * RATE
    if rate and abs(rate / RATE - 1) > OFF_RATE:
        sampling = at_rate(sampling, rate, bag.path)
    elif not rate and heard and abs(heard / RATE - 1) > OFF_RATE:
        notes.append(
            f"tokens came {heard:.3g} times a second, and are read as a replay of {RATE:g} Hz at "
            f"{heard / RATE:.3g} times the speed; if the robots ran in real time, give --rate {heard:.3g}"
        )
    return Stream(
        str(bag.path),
        *index_tokens(sampling.take(tokens.values)),
        place=partial(place, sampling.times, sampling.restarts),
        labels=[] if labels is None else _labels(labels, tokens, sampling),
        breaks=sampling.breaks,
        times=sampling.times,
        glitches=Glitches.ARE_GAPS,
        notes=notes + sampling.notes,
    )


def add_positions(stream: Stream, bag: Bag, namespace: str, room: Room, progress: Progress) -> None:
    """From room/positions, or else from each robot's room/<robot>/pose."""
    assert stream.times is not None
    if bag.types.get(name := namespace + topics.POSITIONS) == POSITIONS_TYPE and (
        whole := bag.series([name], progress).get(name)
    ):
        found = [
            (whole.times, whole.values[:, 2 * robot : 2 * robot + 2]) for robot in range(len(room.robots))
        ]
    else:
        names = [namespace + topics.pose(robot) for robot in room.robots]
        links = bag.links([name for name in names if bag.types.get(name) in POSE_TYPES], progress, every=True)
        by_topic = {link.topic: (series.times, series.values[:, 1:3]) for link, series in links.items()}
        if len(by_topic) < len(names):
            return
        found = [by_topic[name] for name in names]
    # Readings are a fifth of a second apart however fast they came, so dropouts are measured in those.
    ticks = np.arange(len(stream.times), dtype=float) * PERIOD
    tracks = {
        robot: _paired(stream.times, times, points)
        for robot, (times, points) in zip(room.robots, found, strict=True)
    }
    stream.positions = follow(tracks, ticks, stream.breaks, stream.place, "z").positions
    stream.robots, stream.unit = room.robots, room.unit


def _paired(readings: Floats, times: Floats, points: Floats) -> Track:
    """A reading's position is the one recorded nearest to its token, and nearer to no other token."""
    span = max(np.ptp(readings), np.ptp(times)) + 1
    readings, times = (
        at + span * np.cumsum(np.diff(at, prepend=at[0]) < -PERIOD) for at in (readings, times)
    )
    if len(readings) == len(times) and np.ptp(readings - times) < PERIOD:
        return Track(np.arange(len(times)), points)
    nearest = ((times[1:] + times[:-1]) / 2).searchsorted(readings)
    reach = np.median(np.diff(readings)) / 2 if len(readings) > 1 else PERIOD
    rows = np.flatnonzero(np.abs(times[nearest] - readings) <= reach)
    return Track(rows, points[nearest[rows]])


def _rate(times: Floats, sampling: Sampling) -> float | None:
    """Tokens a second, between the jumps."""
    steps = np.delete(np.diff(times), [row - 1 for row in sampling.breaks])
    steps = steps[steps >= 0]
    return len(steps) / float(steps.sum()) if len(steps) >= MIN_STEPS and steps.sum() > 0 else None


def _are_repeated(tokens: NDArray, copies: int) -> bool:
    """Whether each reading was sent `copies` times, as by a publisher that is faster than its sensors."""
    stays = np.diff(np.flatnonzero(np.diff(tokens)))
    return copies > 1 and len(stays) >= MIN_STAYS and bool((stays % copies == 0).mean() > 0.9)


def _clock_jumps(clock: TopicSeries, tokens: TopicSeries) -> list[int]:
    """The tokens that follow a jump back on /clock. A recorder's own time runs on through those."""
    return _rows_after(clock.only(np.flatnonzero(np.diff(clock.values) < -PERIOD) + 1), tokens).tolist()


def _rows_after(events: TopicSeries, tokens: TopicSeries) -> NDArray[np.intp]:
    """The first token at or after each event. Where times go back or stand still, the stored order tells."""
    stored = tokens.order.searchsorted(events.order)
    if (np.diff(tokens.times) < -PERIOD).any():
        return stored
    first, last = (tokens.times.searchsorted(events.times, side) for side in ("left", "right"))
    return np.where(last - first > 1, stored.clip(first, last), first)


def _labels(labels: TopicSeries, tokens: TopicSeries, sampling: Sampling) -> Marks:
    """Each label holds from the next reading on. A jump back in time closes it, as on the live topic."""
    starts = sampling.readings(_rows_after(labels, tokens))
    sent = set(starts)
    marks = [(jump, "") for jump in sampling.restarts if sent.isdisjoint(range(jump - LABEL_LEAD, jump))]
    marks += zip(starts, labels.values.tolist(), strict=True)
    return sorted(marks, key=lambda mark: mark[0])

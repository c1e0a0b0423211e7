"""A bag's tokens, or its poses, with its labels, as a stream."""

import json
from bisect import bisect_right

import numpy as np
from numpy.typing import NDArray

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.recordings import topics
from mdl_learner.recordings.bag import choice
from mdl_learner.recordings.bag.messages import CLOCK_TYPE, TEXT_TYPES
from mdl_learner.recordings.bag.storage import Bag, Series
from mdl_learner.recordings.dataset import LABEL_LEAD, MAX_SILENCE, room_from
from mdl_learner.recordings.options import Progress, ReadOptions, no_progress
from mdl_learner.recordings.stream import Glitches, Marks, Stream, index_tokens
from mdl_learner.recordings.timing import PERIOD, Sampling, one_each, sample


def read_bag(bag: Bag, options: ReadOptions, progress: Progress) -> Stream:
    token_topic = choice.token_topic(bag, options)
    namespace = choice.namespace_of(token_topic, topics.TOKEN) if token_topic else None
    label_topic = choice.label_topic(bag, options, namespace)
    layout_topic = choice.layout_topic(bag, namespace)
    clock_topic = topics.CLOCK if token_topic and bag.types.get(topics.CLOCK) == CLOCK_TYPE else None
    series = bag.series(list(filter(None, (token_topic, label_topic, layout_topic, clock_topic))), progress)
    recorded_in = _room(bag, series[layout_topic]) if layout_topic in series else None
    notes = []
    if token_topic in series:
        pace = series[token_topic]
        sampling = one_each(pace.times, _clock_jumps(series.get(topics.CLOCK), pace))
        symbols, names = index_tokens(pace.values)
        positions = read_positions(bag, options, recorded_in or options.room or Room(), sampling.times)
    else:
        recorded_in = options.room or recorded_in or Room()
        by_topic = _poses(bag, options, recorded_in, namespace, progress)
        if not options.pose_topics:
            notes.append(f"no tokens, so they are made from {', '.join(by_topic)}; see --pose-topic")
        poses = list(by_topic.values())
        pace = poses[0]
        sampling = sample(pace.times, [], lambda row: f"{bag.path}: {pace.times[row] - pace.times[0]:.1f} s")
        positions = np.stack([_newest(robot, pace, sampling) for robot in poses], axis=1)
        symbols, names = np.zeros(len(positions), np.int32), []
    notes = bag.notes + notes + sampling.notes
    if label_topic not in series and not options.labels and set(bag.types.values()) & set(TEXT_TYPES):
        notes.append(f"no labels on {label_topic or topics.LABEL}; see --label-topic and --labels")
    times = sampling.times
    return Stream(
        str(bag.path),
        symbols,
        names,
        place=lambda reading: f"{times[reading] - times[0]:.1f} s" + _lap(reading, sampling),
        labels=_labels(series[label_topic], pace, sampling) if label_topic in series else [],
        breaks=sampling.breaks,
        times=times,
        room=recorded_in,
        glitches=Glitches.ARE_GAPS,
        notes=notes,
        positions=positions,
        robots=(recorded_in or options.room or Room()).robots,
        unit=recorded_in.unit if recorded_in else "m",
    )


def read_positions(bag: Bag, options: ReadOptions, room: Room, times: NDArray[np.float64]) -> NDArray | None:
    """Where the robots were at `times`, shaped (readings, robots, 2), if the bag says so."""
    token_topic = choice.token_topic(bag, options)
    names = choice.pose_topics(bag, options, room, choice.namespace_of(token_topic or "", topics.TOKEN))
    series = bag.series(names, no_progress)
    if not names or len(series) < len(names):
        return None
    return np.stack([_held(series[name], _rows_at(series[name], times), times) for name in names], axis=1)


def _clock_jumps(clock: Series | None, tokens: Series) -> list[int]:
    """The tokens that follow a jump back on /clock. A recorder's own time runs on through those."""
    if clock is None:
        return []
    jumps = np.flatnonzero(np.diff(clock.values) < -PERIOD) + 1
    return _rows_after(Series(*(column[jumps] for column in clock)), tokens).tolist()


def _rows_after(events: Series, pace: Series) -> NDArray[np.intp]:
    """The first row at or after each event. Where times go back or stand still, the stored order tells."""
    stored = pace.order.searchsorted(events.order)
    if (np.diff(pace.times) < -PERIOD).any():
        return stored
    first, last = (pace.times.searchsorted(events.times, side) for side in ("left", "right"))
    return np.where(last - first > 1, stored.clip(first, last), first)


def _lap(reading: int, sampling: Sampling) -> str:
    jumps = bisect_right(sampling.restarts, reading)
    return f" after jump {jumps}" if jumps else ""


def _room(bag: Bag, layouts: Series) -> Room:
    try:
        return room_from(json.loads(layouts.values[-1]))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{bag.path}: {topics.LAYOUT} does not describe a room: {error}") from None


def _poses(
    bag: Bag, options: ReadOptions, room: Room, namespace: str | None, progress: Progress
) -> dict[str, Series]:
    names = choice.pose_topics(bag, options, room, namespace)
    series = bag.series(names, progress)
    if not names:
        wanted = options.token_topic or topics.TOKEN
        cause = f"no messages on {wanted}; {choice.listing(bag)}; choose with --token-topic or --pose-topic"
        raise InputError("; ".join([f"{bag.path}: {cause}", *bag.notes]))
    if silent := [name for name in names if name not in series]:
        raise InputError("; ".join([f"{bag.path}: no messages on {silent[0]}", *bag.notes]))
    return {name: series[name] for name in names}


def _newest(poses: Series, pace: Series, sampling: Sampling) -> NDArray[np.float64]:
    """A robot's position at each reading. Once time has gone back, only the stored order tells."""
    if poses is pace:
        return sampling.take(pace.values)
    if sampling.restarts:
        return _held(poses, poses.order.searchsorted(sampling.take(pace.order)) - 1, sampling.times)
    return _held(poses, _rows_at(poses, sampling.times), sampling.times)


def _rows_at(poses: Series, times: NDArray[np.float64]) -> NDArray[np.intp]:
    """Poses of one moment are recorded one after another, so one that is a little late still counts."""
    usual_step = np.median(np.diff(poses.times[:1000])) if len(poses.times) > 1 else PERIOD
    return poses.times.searchsorted(times + 0.45 * min(usual_step, PERIOD), side="right") - 1


def _held(poses: Series, rows: NDArray[np.intp], times: NDArray[np.float64]) -> NDArray[np.float64]:
    fresh = (rows >= 0) & (np.abs(times - poses.times[rows]) <= MAX_SILENCE)
    return np.where(fresh[:, None], poses.values[rows], np.nan)


def _labels(labels: Series, pace: Series, sampling: Sampling) -> Marks:
    """Each label holds from the next reading on. A jump back in time closes it, as on the live topic."""
    starts = sampling.readings(_rows_after(labels, pace))
    sent = set(starts)
    marks = [(jump, "") for jump in sampling.restarts if sent.isdisjoint(range(jump - LABEL_LEAD, jump))]
    marks += zip(starts, labels.values.tolist(), strict=True)
    return sorted(marks, key=lambda mark: mark[0])

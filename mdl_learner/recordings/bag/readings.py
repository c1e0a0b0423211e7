"""A bag's tokens, or its poses, with its labels, as a stream."""

import json
from bisect import bisect_right

import numpy as np
from numpy.typing import NDArray

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.recordings import topics
from mdl_learner.recordings.bag import choice
from mdl_learner.recordings.bag.messages import TEXT_TYPES
from mdl_learner.recordings.bag.storage import Bag, Series
from mdl_learner.recordings.dataset import MAX_SILENCE, room_from
from mdl_learner.recordings.options import Progress, ReadOptions, no_progress
from mdl_learner.recordings.positions import check_fit, track
from mdl_learner.recordings.stream import Marks, Stream, index_tokens
from mdl_learner.recordings.timing import PERIOD, Sampling, sample


def read_bag(bag: Bag, options: ReadOptions, progress: Progress) -> Stream:
    token_topic = choice.token_topic(bag, options)
    namespace = choice.namespace_of(token_topic, topics.TOKEN) if token_topic else None
    label_topic = choice.label_topic(bag, options, namespace)
    layout_topic = choice.text_topic(bag, (namespace or "/") + topics.LAYOUT)
    series = bag.series([topic for topic in (token_topic, label_topic, layout_topic) if topic], progress)
    recorded_in = _room(bag, series[layout_topic]) if layout_topic in series else None
    if token_topic in series:
        clock = series[token_topic]
        sampling = _sample(bag, clock)
        tokens = sampling.take(clock.values)
    else:
        recorded_in = options.room or recorded_in or Room()
        poses = _poses(bag, options, recorded_in, namespace, progress)
        clock = poses[0]
        sampling = _sample(bag, clock)
        positions = np.stack([_newest(robot, clock, sampling) for robot in poses], axis=1)
        check_fit(positions, recorded_in, bag.path)
        tokens = track(positions, sampling.breaks, recorded_in)
    notes = bag.notes + sampling.notes
    if label_topic not in series and not options.labels and set(bag.types.values()) & set(TEXT_TYPES):
        notes.append(f"no labels on {label_topic or topics.LABEL}; see --label-topic and --labels")
    times = sampling.times
    return Stream(
        str(bag.path),
        *index_tokens(tokens),
        place=lambda reading: f"{times[reading] - times[0]:.1f} s" + _lap(reading, sampling),
        labels=_labels(series[label_topic], clock, sampling) if label_topic in series else [],
        breaks=sampling.breaks,
        times=times,
        room=recorded_in,
        from_topic=True,
        notes=notes,
    )


def read_positions(bag: Bag, options: ReadOptions, room: Room, times: NDArray[np.float64]) -> NDArray | None:
    """Where the robots were at `times`, shaped (readings, robots, 2), if the bag says so."""
    token_topic = choice.token_topic(bag, options)
    names = choice.pose_topics(bag, options, room, choice.namespace_of(token_topic or "", topics.TOKEN))
    series = bag.series(names, no_progress)
    if not names or len(series) < len(names):
        return None
    return np.stack([_held(series[name], _rows_at(series[name], times), times) for name in names], axis=1)


def _sample(bag: Bag, clock: Series) -> Sampling:
    return sample(clock.times, [], lambda row: f"{bag.path}: {clock.times[row] - clock.times[0]:.1f} s")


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
) -> list[Series]:
    names = choice.pose_topics(bag, options, room, namespace)
    series = bag.series(names, progress)
    if not names:
        wanted = options.token_topic or topics.TOKEN
        cause = f"no messages on {wanted}; {choice.listing(bag)}; choose with --token-topic or --pose-topic"
        raise InputError("; ".join([f"{bag.path}: {cause}", *bag.notes]))
    if silent := [name for name in names if name not in series]:
        raise InputError("; ".join([f"{bag.path}: no messages on {silent[0]}", *bag.notes]))
    return [series[name] for name in names]


def _newest(poses: Series, clock: Series, sampling: Sampling) -> NDArray[np.float64]:
    """A robot's position at each reading. Once time has gone back, only the stored order tells."""
    if poses is clock:
        return sampling.take(clock.values)
    if sampling.restarts:
        return _held(poses, poses.order.searchsorted(sampling.take(clock.order)) - 1, sampling.times)
    return _held(poses, _rows_at(poses, sampling.times), sampling.times)


def _rows_at(poses: Series, times: NDArray[np.float64]) -> NDArray[np.intp]:
    """Poses of one moment are recorded one after another, so one that is a little late still counts."""
    usual_step = np.median(np.diff(poses.times[:1000])) if len(poses.times) > 1 else PERIOD
    return poses.times.searchsorted(times + 0.45 * min(usual_step, PERIOD), side="right") - 1


def _held(poses: Series, rows: NDArray[np.intp], times: NDArray[np.float64]) -> NDArray[np.float64]:
    fresh = (rows >= 0) & (np.abs(times - poses.times[rows]) <= MAX_SILENCE)
    return np.where(fresh[:, None], poses.values[rows], np.nan)


def _labels(labels: Series, clock: Series, sampling: Sampling) -> Marks:
    """Each label holds from the next reading on. A jump back in time closes it, as on the live topic."""
    if sampling.restarts:
        rows = clock.order.searchsorted(labels.order)
    else:
        rows = clock.times.searchsorted(labels.times)
    marks = [(restart, "") for restart in sampling.restarts]
    marks += zip(sampling.readings(rows), labels.values.tolist(), strict=True)
    return sorted(marks, key=lambda mark: mark[0])

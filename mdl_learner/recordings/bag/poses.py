"""A bag's pose topics and tf, as a stream of positions on the robots' clock."""

from dataclasses import replace
from functools import partial

import numpy as np

from lab_common.errors import InputError
from lab_common.poses.frames import Tree, is_carried, locate, moving_link, waits_for_motion
from lab_common.poses.links import LINK_TYPES, Floats, FrameLink
from lab_common.poses.sources import PoseSource, choose, describe_choice, is_odometry
from lab_common.room import Room, Up
from mdl_learner.recordings import topics
from mdl_learner.recordings.bag.clock import Lap, laps, place, rising, strays
from mdl_learner.recordings.bag.storage import Bag, TopicSeries
from mdl_learner.recordings.options import Progress, ReadOptions
from mdl_learner.recordings.stream import Marks, Stream
from mdl_learner.recordings.timing import TOLERANCE
from mdl_learner.recordings.tracks import Followed, Track, alternates, follow, in_rows, reports_only_moves

OFF_PACE = 0.05  # by which the robots' clock must differ from the recorder's to be worth a note


def read_poses(
    bag: Bag, options: ReadOptions, room: Room | None, labels: TopicSeries | None, progress: Progress
) -> Stream | None:
    """None if the bag says of no robot where it is. `room` is the one that the bag names."""
    names = [topic for topic, kind in bag.types.items() if kind in LINK_TYPES]
    links = bag.links(
        names,
        progress,
        every=bag.has_clock(),  # a simulation may have run fast
        unneeded=lambda link: is_carried(link) and not options.pose_topics,
    )
    sources = Tree({link: len(series.times) for link, series in links.items()}).sources()
    options = replace(options, room=options.room or room)
    try:
        chosen = choose(sources, options.pose_topics, options.robots)
    except InputError as error:
        raise InputError(f"{bag.path}: {error}; see --robot") from None
    if not chosen:
        return None
    lead = max((links[moving_link(source.chain)] for source in chosen.values()), key=lambda s: len(s.times))
    clock = bag.series([topics.CLOCK], progress).get(topics.CLOCK) if bag.has_clock() else None
    all_laps = list(laps(clock, lead, bag.path))
    found = [
        (lap, followed)
        for lap in all_laps
        if (followed := _follow(bag, chosen, links, lap, lap is all_laps[-1], options.up))
    ]
    if not found:
        raise InputError(f"{bag.path}: no time at which {describe_choice(chosen)} can all be placed")
    stream = _joined(str(bag.path), found, labels)
    stream.notes.insert(0, describe_choice(chosen))
    if any(is_odometry(source.frame) for source in chosen.values()):
        stream.notes.append("an odom frame drifts, and starts anew with the robot; record the map's tf too")
    stream.robots, stream.room, stream.unit = tuple(chosen), room, "m"
    return stream


def _history(links: dict[FrameLink, TopicSeries], lap: Lap, link: FrameLink) -> tuple[Floats, Floats]:
    """A link's values in a lap, by the robots' time. One that is silent in it keeps its last value."""
    whole = links[link]
    part = whole.only(slice(-1, None)) if link.static else lap.part(whole)
    if not len(part.times):
        part = whole.only(np.maximum(whole.order.searchsorted(lap.orders[:1]) - 1, 0))
    times = lap.times(part.times, part.values[:, 0])
    keep = ~strays(times)
    keep[keep] = rising(times[keep])
    return times[keep], part.values[keep, 1:]


def _follow(
    bag: Bag, chosen: dict[str, PoseSource], links: dict[FrameLink, TopicSeries], lap: Lap, last: bool, up: Up
) -> Followed | None:
    history = partial(_history, links, lap)
    moving = [moving_link(source.chain) for source in chosen.values()]
    heard = [lap.part(links[link]).times for link in moving]
    if not all(map(len, heard)):
        return None
    own = [history(link)[0] for link in moving]
    points = [locate(source.chain, history, at) for source, at in zip(chosen.values(), own, strict=True)]
    waits = [
        waits_for_motion(link, float(np.median(np.diff(at))) if len(at) > 1 else np.inf)
        or reports_only_moves(places, at)
        for link, at, places in zip(moving, own, points, strict=True)
    ]
    for robot, places in zip(chosen, points, strict=True):
        if alternates(places, turn=2):
            raise InputError(f"{bag.path}: two robots seem to share {chosen[robot]}; give each its own names")
    # A latched pose has a stamp from before the recording, and a parked robot stays until that ends.
    start, end = lap.robots_time(np.array([min(times[0] for times in heard), bag.end()]))
    own = [np.maximum(at, start) if waiting else at for at, waiting in zip(own, waits, strict=True)]
    if last and all(waits):
        own.append(np.array([end]))
    firsts, rows = in_rows(own)
    tracks = dict(zip(chosen, map(Track, rows, points, waits), strict=True))
    times = np.concatenate(own)[firsts]
    return follow(tracks, times, [], lambda row: f"{bag.path}: {times[row] - times[0]:.1f} s", up)


def _joined(source: str, found: list[tuple[Lap, Followed]], labels: TopicSeries | None) -> Stream:
    """The laps, one after another. Each begins with no label."""
    marks: Marks = []
    breaks, notes, firsts = [], [], [0]
    for lap, followed in found:
        first, times = firsts[-1], followed.sampling.times
        if labels is not None:
            own = lap.part(labels)
            starts = first + times.searchsorted(lap.robots_time(own.times) - TOLERANCE)
            marks += [(first, ""), *zip(starts.tolist(), own.values.tolist(), strict=True)]
        breaks += [first + reading for reading in (0, *followed.sampling.breaks)]
        notes += [note for note in followed.notes if not note.startswith("resampled")]
        firsts.append(first + len(times))
    times = np.concatenate([followed.sampling.times for _, followed in found])
    recorded = np.concatenate([lap.recorders_time(followed.sampling.times) for lap, followed in found])
    robots, recorder = np.sum([(np.ptp(lap.own), np.ptp(lap.recorded)) for lap, _ in found], axis=0)
    if recorder and abs((pace := robots / recorder) - 1) > OFF_PACE:
        notes.append(f"the robots' time ran {pace:.2g} times as fast as the recorder's, and is used")
    if len(found) > 1:
        notes.append(f"the time goes back at {len(found) - 1:,} place(s), where windows end")
    return Stream(
        source,
        np.zeros(len(times), np.int32),
        names=(),
        place=partial(place, times, firsts[1:-1]),
        labels=sorted(marks, key=lambda mark: mark[0]),
        breaks=breaks[1:],
        times=times,
        recorded=recorded if np.abs(recorded - times).max() > 1 else None,
        notes=list(dict.fromkeys(notes)),
        positions=np.concatenate([followed.positions for _, followed in found]),
        up=found[0][1].up,
    )

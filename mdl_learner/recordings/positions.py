"""Putting the positions of several recordings in one room, and making that room's tokens from them."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lab_common.errors import InputError
from lab_common.poses.sources import match_robots
from lab_common.room import GAP, METRES, Room
from mdl_learner.recordings.alphabet import token_of
from mdl_learner.recordings.options import ReadOptions
from mdl_learner.recordings.stream import Stream, index_tokens

BLOCK = 100_000  # readings tracked or examined at a time, to bound memory
MAX_OUTSIDE = 0.2  # share of the positions; more means another room, unit or origin
OTHER_UNIT = 50  # times as far from the origin as another recording's positions reach
STRAY = 0.0005  # share of the positions, on each side, that a fitted room may leave out


def place_in_room(streams: Sequence[Stream], options: ReadOptions) -> None:
    """Give the streams that have positions one room, with its order of robots, its unit and its tokens."""
    for stream in streams:
        if stream.positions is not None and np.isnan(stream.positions).all():
            if not stream.names:
                raise InputError(f"{stream.source}: every reading is a gap, since no robot is ever seen")
            stream.positions = None
        if options.plain and stream.names:
            stream.positions = None
        if stream.room and not stream.robots:
            stream.robots, stream.unit = stream.room.robots, stream.room.unit
    tracks = [stream for stream in streams if stream.positions is not None]
    if not tracks:
        return
    room = options.room or next((stream.room for stream in streams if stream.room), None)
    if room is None and len(tracks) < len(streams):  # bare tokens are the default room's
        room = Room()
    for stream in tracks:
        _conform(stream, room.robots if room else tracks[0].robots, room.unit if room else "", options)
    room = room or _room_for(tracks)
    for stream in tracks:
        _make_tokens(stream, room, options)


def track(positions: NDArray[np.float64], starts: Sequence[int], room: Room) -> NDArray[np.int32]:
    """Tokens for positions shaped (readings, robots, 2). Tracking begins afresh at each of `starts`."""
    fresh = np.zeros(len(positions), bool)
    fresh[list(starts)] = True
    tokens = np.empty(len(positions), np.int32)
    previous = None
    for first in range(0, len(positions), BLOCK):
        block = slice(first, first + BLOCK)
        cuts = np.flatnonzero(fresh[block])
        sections = room.track(np.insert(positions[block], cuts, np.nan, axis=0), previous)
        tokens[block] = np.delete(room.tokens(sections), cuts + np.arange(len(cuts)))
        previous = sections[-1].tolist()
    return tokens


def fitted_room(positions: NDArray[np.float64], robots: Sequence[str] = (), unit: str = "") -> Room:
    """A room in round figures around positions shaped (..., robots, 2)."""
    low, high = np.quantile(_points(positions), (STRAY, 1 - STRAY), axis=0)
    extent = float((high - low).max()) or 1.0
    digits = 1 - math.floor(math.log10(extent))
    padding = np.maximum(extent / 5 - (high - low), 0) / 2  # robots that keep to one line still get a floor
    low, high = np.floor((low - padding) * 10.0**digits), np.ceil((high + padding) * 10.0**digits)
    x, y, width, depth = (round(float(steps) / 10.0**digits, digits) + 0.0 for steps in (*low, *(high - low)))
    margin = float(f"{min(width, depth) / 60:.1g}")  # as in the default room
    robots = robots or [f"robot{number + 1}" for number in range(positions.shape[-2])]
    return Room(width, depth, robots=tuple(robots), margin=margin, origin=(x, y), unit=unit)


def _room_for(streams: Sequence[Stream]) -> Room:
    """The default room if the positions fit it, or else one that fits them."""
    first = streams[0]
    samples = [_sample(stream.positions) for stream in streams if stream.positions is not None]
    room = Room(robots=first.robots)
    if any(room.outside(_points(sample)).mean() > MAX_OUTSIDE for sample in samples):
        room = fitted_room(np.concatenate(samples), first.robots, max(stream.unit for stream in streams))
        reaches = [np.abs(_points(sample)).max() for sample in samples]
        if max(reaches) > OTHER_UNIT * min(reaches) and not all(stream.unit for stream in streams):
            small, large = (streams[int(pick(reaches))].source for pick in (np.argmin, np.argmax))
            raise InputError(f"{large} and {small} seem to be in different units; name them, as in x1 (mm)")
    return replace(room, up=first.up)


def _sample(positions: NDArray[np.float64]) -> NDArray[np.float64]:
    return positions[:: len(positions) // BLOCK + 1]


def _points(positions: NDArray[np.float64]) -> NDArray[np.float64]:
    points = positions.reshape(-1, 2)
    return points[np.isfinite(points[:, 0] + points[:, 1])]


def _conform(stream: Stream, robots: Sequence[str], unit: str, options: ReadOptions) -> None:
    """Put the stream's positions in this order of robots, and in this unit if both units are known."""
    assert stream.positions is not None
    if options.pose_topics:  # the user has given the order
        order = list(range(len(robots))) if len(robots) == len(stream.robots) else None
    else:
        order = match_robots(stream.robots, robots)
    if order is None:
        if stream.names and not options.motion:  # the tokens may still be of use
            stream.positions = None
            return
        raise InputError(
            f"{stream.source}: has the positions of {', '.join(stream.robots)}, where those of "
            f"{', '.join(robots)} are needed"
            + ("; choose with --robot, once for each" if len(stream.robots) > len(robots) else "")
        )
    taken = [stream.robots[index] for index in order]
    if taken != list(robots) or len(taken) < len(stream.robots):
        stream.notes.append(f"{', '.join(taken)} of its robots are taken as {', '.join(robots)}")
    if order != list(range(len(stream.robots))):
        stream.positions = stream.positions[:, order]
    if unit and stream.unit and unit != stream.unit:
        stream.positions = stream.positions * (METRES[stream.unit] / METRES[unit])


def _make_tokens(stream: Stream, room: Room, options: ReadOptions) -> None:
    """Make the stream's tokens from its positions, unless it has tokens of this room already."""
    if stream.positions is None:
        return
    if stream.names and stream.room and (room.same_tokens(stream.room) or not options.motion):
        return  # another room's tokens are refused when the alphabet is chosen
    starts = [*stream.breaks, *(start for start, _ in stream.recordings)]
    tracked = track(stream.positions, [start for start in starts if start < len(stream.symbols)], room)
    if stream.names and not stream.room:
        if _are_of_room(stream, tracked, room):
            stream.room = None if room.same_tokens(Room()) else room
            return
        stream.notes.append(f"the tokens do not match the positions in {room}, so the positions are used")
    _check_fit(stream, _points(_sample(stream.positions)), room, refuse=not options.motion)
    stream.symbols, stream.names = index_tokens(tracked)
    stream.room = room


def _are_of_room(stream: Stream, tracked: NDArray[np.int32], room: Room) -> bool:
    """Tokens that name no room are the default room's if they can be, or another's if the positions agree."""
    written = np.array([token_of(name, room) for name in stream.names], dtype=float)[stream.symbols]
    if room.same_tokens(Room()) and np.isnan(written).mean() < MAX_OUTSIDE:
        return True
    seen = tracked != GAP
    return bool((written == tracked)[seen].sum() >= seen.sum() / 2)


def _check_fit(stream: Stream, points: NDArray[np.float64], room: Room, refuse: bool) -> None:
    """Positions far outside a room would all fall into its outer sections."""
    if (share := room.outside(points).mean()) > MAX_OUTSIDE:
        (left, near), (right, far) = points.min(axis=0), points.max(axis=0)
        span = f"positions span x {left:g} to {right:g} and y {near:g} to {far:g}"
        if refuse:
            raise InputError(
                f"{stream.source}: {span}, and {share:.0%} lie outside {room}; give the room's size and "
                "origin with --room; `inspect --room-file` prints a room that fits"
            )
        stream.notes.append(f"{span}, and {share:.0%} lie outside {room}; check the unit and the frame")

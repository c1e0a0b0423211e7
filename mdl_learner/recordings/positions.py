"""Tokens from the robots' positions, by the rule that the live bridge uses."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lab_common.errors import InputError
from lab_common.room import Room

BLOCK = 100_000  # readings tracked at a time, to bound memory
OVERHANG = 0.1  # of the room's size: how far outside it noise may put a robot
MAX_OUTSIDE = 0.2  # share of the positions; more means another room, unit or origin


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


def check_fit(positions: NDArray[np.float64], room: Room, source: object) -> None:
    """Refuse positions that would all fall into the room's outer sections."""
    points = positions[:: len(positions) // BLOCK + 1].reshape(-1, 2)
    points = points[np.isfinite(points).all(axis=1)]
    outside = (np.abs(points / (room.width, room.depth) - 0.5) > 0.5 + OVERHANG).any(axis=1)
    if outside.sum() > MAX_OUTSIDE * len(points):
        (left, near), (right, far) = points.min(axis=0), points.max(axis=0)
        raise InputError(
            f"{source}: positions span x {left:g} to {right:g} and y {near:g} to {far:g}, and "
            f"{outside.mean():.0%} lie outside {room}; give the room's size with --room"
        )

"""Readings as tracks that are small enough to send to a browser."""

import numpy as np

from lab_common.room import GAP, Room
from mdl_learner.recordings.store import Readings

POINTS = 300  # in a track: a minute whole, and longer ones thinned

Tracks = list[list[list[float] | None]]


def tracks_of(readings: Readings, room: Room) -> Tracks:
    """Each robot's x and y, or None at a gap. A reading with only a token is in the middle of its section."""
    step = max(1, -(-len(readings[0]) // POINTS))
    tokens, positions = readings[0][::step], readings[1][::step]
    centres = np.array([room.centre(section) for section in range(room.section_count)])
    places = np.where(np.isnan(positions), centres[room.sections(tokens)], positions).round(3)
    return [
        [None if token == GAP else place for token, place in zip(tokens.tolist(), track, strict=True)]
        for track in places.swapaxes(0, 1).tolist()
    ]

"""Readings as tracks that are small enough to send to a browser."""

import numpy as np
from numpy.typing import NDArray

from lab_common.room import GAP, Room

POINTS = 300  # in a track: a minute whole, and longer ones thinned

Tracks = list[list[list[float] | None]]


def tracks_of(tokens: NDArray[np.int32], positions: NDArray[np.float64] | None, room: Room) -> Tracks:
    """Each robot's x and y, or None at a gap. A reading with only a token is in the middle of its section."""
    step = max(1, -(-len(tokens) // POINTS))
    tokens, known = tokens[::step], np.nan if positions is None else positions[::step]
    centres = np.array([room.centre(section) for section in range(room.section_count)])
    places = np.where(np.isnan(known), centres[room.sections(tokens)], known).round(3)
    return [
        [None if token == GAP else place for token, place in zip(tokens.tolist(), track, strict=True)]
        for track in places.swapaxes(0, 1).tolist()
    ]

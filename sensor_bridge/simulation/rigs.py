"""The usual ways to watch a room with two sensors. Both report in the room's frame."""

from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from lab_common.room import Room
from sensor_bridge.fusion import Floats

SENSORS = 2
OVERLAP = 0.05  # of the room's width, that each of two halves sees of the other


class Rig(StrEnum):
    OVERLAPPING = "overlapping"  # both sensors see everything
    HALVES = "halves"  # one for the left half of the room, one for the right
    ROBOTS = "robots"  # the robots are shared out between them
    AXES = "axes"  # one sees x, the other y

    def sees(self, room: Room, positions: Floats) -> NDArray[np.bool_]:
        """The coordinates in view, shaped (readings, robots, sensors, 2)."""
        view = np.ones((*positions.shape[:2], SENSORS, 2), bool)
        if self is Rig.HALVES:
            across = (positions[..., :1] - room.origin[0]) / room.width
            view[:, :, 0], view[:, :, 1] = across < 0.5 + OVERLAP, across > 0.5 - OVERLAP
        elif self is Rig.ROBOTS:
            view[:, 1::2, 0] = view[:, ::2, 1] = False
        elif self is Rig.AXES:
            view[:, :, 0, 1] = view[:, :, 1, 0] = False
        return view

"""Which of a tracker's axes points up, and the floor's two coordinates."""

from collections.abc import Iterable

import numpy as np

from lab_common.poses.links import Floats
from lab_common.room import Up

MIN_TRAVEL = 0.3  # metres along an axis, more than noise or a bump
MIN_RATIO = 5  # of the travel along the floor to that along the vertical
LOW = (0.01, 0.5)  # metres; the height of a marker on a floor robot


def up_axis(tracks: Iterable[Floats]) -> Up | None:
    """The axis along which robots do not move, from rows of x, y, z for each; None if they do not show it."""
    spans = []
    for track in tracks:
        rows = track[:: len(track) // 10_000 + 1]
        rows = rows[np.isfinite(rows).all(axis=1) & (rows[:, 1] != rows[:, 2])]  # a lost robot's are equal
        spans += [np.quantile(rows, (0.05, 0.95), axis=0)] if len(rows) else []
    if not spans:
        return None
    low, high = np.stack(spans, axis=1)
    _, along_y, along_z = (high - low).max(axis=0)
    if along_z > max(MIN_TRAVEL, MIN_RATIO * along_y):
        return "y"
    if along_y > max(MIN_TRAVEL, MIN_RATIO * along_z):
        return "z"
    # Robots that have not yet moved: y is a height, and z cannot be one.
    y_is_low = LOW[0] < low[:, 1].min() and high[:, 1].max() < LOW[1]
    return "y" if y_is_low and np.abs(low[:, 2]).min() > LOW[1] else None


def on_floor(points: Floats, up: Up) -> Floats:
    """The floor's x and y, seen from above, for points shaped (..., 3)."""
    return points[..., :2] if up == "z" else points[..., ::2] * (1, -1) + 0.0

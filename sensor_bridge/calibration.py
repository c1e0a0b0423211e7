"""A sensor's pose in the room, from where it sees a robot at known points."""

import math
from dataclasses import dataclass

import numpy as np

from lab_common.errors import InputError
from lab_common.room import Room
from sensor_bridge.fusion import Floats, Mount

# As shares of the span of the points
MIN_BREADTH = 0.1  # of points that are not on one line
MAX_ERROR = 0.08  # at any one point


@dataclass(frozen=True)
class Calibration:
    mount: Mount
    errors: list[float]  # metres, at each point


def suggested_points(room: Room) -> list[tuple[float, float]]:
    """Four points that are far apart, and that a robot can stand on."""
    inset = round(min(room.width, room.depth) / 6, 2)
    left, near = room.origin[0] + inset, room.origin[1] + inset
    right, far = room.origin[0] + room.width - inset, room.origin[1] + room.depth - inset
    return [(left, near), (right, near), (right, far), (left, far)]


def check_points(points: Floats) -> None:
    """Refuse points that cannot tell a sensor from its mirror image."""
    if len(points) < 3:
        raise InputError("calibration needs at least three points")
    length, breadth = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    if breadth <= MIN_BREADTH * length:
        raise InputError("the points are nearly on one line; spread them over the room")


def calibrate(points: Floats, seen: Floats) -> Calibration:
    """The mount that best turns `seen` into `points`, both shaped (n, 2). A sensor may see only one axis."""
    check_points(points)
    axes = np.flatnonzero(~np.isnan(seen).any(axis=0))
    if not len(axes):
        raise InputError("the sensor saw neither x nor y at every point; choose points in its view")
    seen = seen[:, axes]
    offsets, moves = points - points.mean(axis=0), seen - seen.mean(axis=0)
    slopes = np.linalg.lstsq(offsets, moves, rcond=None)[0].T
    # The nearest directions that are of unit length and at right angles.
    left, scales, right = np.linalg.svd(slopes, full_matrices=False)
    directions = left @ right
    errors = np.linalg.norm(offsets @ directions.T - moves, axis=1)
    span = 2 * np.linalg.norm(offsets, axis=1).max()
    if errors.max() > MAX_ERROR * span:
        if np.linalg.norm(offsets @ slopes.T - moves, axis=1).max() < MAX_ERROR * span * scales.min() / 2:
            scale = scales[np.abs(scales - 1).argmax()]
            raise InputError(f"the sensor reports {round(scale, 2):g} for each metre; it must report metres")
        raise InputError(
            f"no pose fits: point {errors.argmax() + 1} is {errors.max():.2f} m off; "
            "check that the robot stood on each point, in order"
        )
    x, y = points.mean(axis=0) - seen.mean(axis=0) @ directions
    heading = math.degrees(math.atan2(directions[0, 1], directions[0, 0])) - 90 * int(axes[0])
    mirrored = len(axes) == 2 and bool(np.linalg.det(directions) < 0)
    return Calibration(Mount(float(x), float(y), math.remainder(heading, 360), mirrored), errors.tolist())

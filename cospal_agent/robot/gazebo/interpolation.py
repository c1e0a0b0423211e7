"""Trajectories read as ros2_control reads them, since Gazebo's controller only jumps from point to point."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.interpolate import CubicHermiteSpline, make_interp_spline

from lab_common.errors import InputError

MAX_SECONDS = 120


def interpolate(
    state: Sequence[tuple[float, float]],
    times: Sequence[float],
    positions: Sequence[Sequence[float]],
    velocities: Sequence[Sequence[float]],
    step: float,
) -> np.ndarray:
    """Joint positions at every `step`, from the present position and velocity of each joint.

    Positions alone are joined by lines, and with velocities by cubics. InputError if they make no sense.
    """
    if not times or not 0 <= times[0] <= times[-1] <= MAX_SECONDS:
        raise InputError(f"it needs at least one point, and may last {MAX_SECONDS} s at most")
    here, speeds = zip(*state, strict=True)
    knots = [-1e-6, *times]
    try:
        if any(map(len, velocities)):
            curve = CubicHermiteSpline(knots, [here, *positions], [speeds, *velocities])
        else:
            curve = make_interp_spline(knots, [here, *positions], k=1)
    except ValueError:
        raise InputError("times must increase, and each point needs a finite value for every joint") from None
    return curve(np.append(np.arange(step, times[-1], step), times[-1]))


def check_joints(named: Sequence[str], controlled: Collection[str]) -> None:
    if sorted(named) != sorted(controlled):
        raise InputError(f"it must name the joints {', '.join(controlled)}")

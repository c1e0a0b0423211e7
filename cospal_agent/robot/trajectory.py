"""Straight lines for the gripper, as joint trajectories that keep to the arm's limits."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicHermiteSpline, CubicSpline
from scipy.spatial.transform import Rotation

from cospal_agent.robot.arm import Pose, Refused
from cospal_agent.robot.kinematics import Kinematics

KNOT_SPACING = 0.04  # metres of line between solutions of the inverse kinematics
LEVER = 0.1  # metres: a turn of the wrist counts as the travel of a point this far from its axis
MAX_JUMP = 0.8  # radians between knots; more means that the line passes a singularity
RELAXING = 0.15  # metres of line over which a spare joint goes most of the way back to its best posture


class Trajectory(NamedTuple):
    """As trajectory_msgs/JointTrajectory: a row for each point, a column for each joint."""

    joints: Sequence[str]
    times: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray

    def through(self, start: np.ndarray, count: int) -> np.ndarray:
        """`count` rows of joint positions at even times, as a controller makes them from `start`."""
        curve = CubicHermiteSpline([0, *self.times], [start, *self.positions], [0 * start, *self.velocities])
        return curve(np.linspace(0, self.times[-1], count))

    @classmethod
    def to_rest_at(cls, joints: Sequence[str], positions: np.ndarray, seconds: float) -> "Trajectory":
        return cls(joints, np.array([seconds]), positions[None], np.zeros((1, len(joints))))


class Limits(NamedTuple):
    speed: float  # of the gripper, m/s
    acceleration: float  # of the gripper, m/s^2
    joint_speed: float  # share of each joint's limit


def pose_of(frame: np.ndarray) -> Pose:
    x, y, z = frame[:3, 3].tolist()
    return Pose(x, y, z, math.atan2(frame[1, 0], frame[0, 0]))


def frame_of(pose: Pose) -> np.ndarray:
    cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
    return np.array([[cos, sin, 0, pose.x], [sin, -cos, 0, pose.y], [0, 0, -1, pose.z], [0, 0, 0, 1]])


def straight_line(
    kinematics: Kinematics, start: np.ndarray, target: Pose, limits: Limits, turn: float | None = None
) -> Trajectory:
    """From rest at the joint positions `start` to rest at `target`. Refused if the arm cannot.

    `turn` is the change of yaw, for a caller that knows which way round the wrist should go.
    """
    frame = kinematics.forward(start)
    here = pose_of(frame)
    if turn is None:
        turn = target.yaw - here.yaw
        if abs(turn) > 1.5 * math.pi:  # the same yaw, seen across the seam at pi
            turn = math.remainder(turn, math.tau)
    target = target._replace(yaw=here.yaw + turn)
    length = max(math.dist(here[:3], target[:3]), LEVER * abs(target.yaw - here.yaw), 1e-3)
    knots = np.linspace(0, 1, max(3, math.ceil(length / KNOT_SPACING) + 1))
    frames, relaxing = _frames_along(frame, target, knots[1:]), -math.expm1(-length * knots[1] / RELAXING)
    path = CubicSpline(knots, _follow(kinematics, start, frames, relaxing, target))

    # Progress along the line is 3t^2 - 2t^3, whose slope peaks at 1.5, and whose curvature at 6.
    t = np.linspace(0, 1, 4 * len(knots) + 1)
    progress = 3 * t**2 - 2 * t**3
    positions, rates = path(progress), path(progress, 1) * (6 * t * (1 - t))[:, None]
    outside = ((positions < kinematics.lower) | (positions > kinematics.upper)).any(axis=0)
    if outside.any():
        raise Refused(f"{kinematics.joints[outside.argmax()]} would pass its limit {target.on_the_way()}")
    seconds = max(
        1.5 * length / limits.speed,
        math.sqrt(6 * length / limits.acceleration),
        1.05 * (np.abs(rates) / kinematics.speed_limits).max() / limits.joint_speed,  # 5% for between points
    )
    points = slice(2, None, 2)
    return Trajectory(kinematics.joints, t[points] * seconds, positions[points], rates[points] / seconds)


def _frames_along(start: np.ndarray, target: Pose, shares: np.ndarray) -> np.ndarray:
    """Frames on the way, over which any lean of the tool is evened out."""
    here = pose_of(start)
    poses = np.outer(1 - shares, here) + np.outer(shares, target)
    frames = np.array([frame_of(Pose(*pose)) for pose in poses])
    lean = Rotation.from_matrix(frame_of(here)[:3, :3].T @ start[:3, :3]).as_rotvec()
    frames[:, :3, :3] = frames[:, :3, :3] @ Rotation.from_rotvec(np.outer(1 - shares, lean)).as_matrix()
    return frames


def _follow(
    kinematics: Kinematics, start: np.ndarray, frames: np.ndarray, relaxing: float, target: Pose
) -> np.ndarray:
    rows = [start]
    lean = math.acos(np.clip(-kinematics.forward(start)[2, 2], -1, 1))  # five joints cannot lean it sideways
    for frame in frames:
        guess = kinematics.relaxed(rows[-1], relaxing)
        positions = kinematics.inverse(frame, guess, lean)
        if positions is None or np.abs(positions - rows[-1]).max() > MAX_JUMP:
            raise Refused(f"the arm cannot reach with its tool pointing down {target.on_the_way()}")
        rows.append(positions)
    return np.array(rows)

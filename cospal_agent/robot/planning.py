"""Moves of a jointed arm that have been checked for reach, limits and collisions."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cospal_agent.robot.arm import Obstacle, Pose, Refused
from cospal_agent.robot.collisions import SPACING, Collisions
from cospal_agent.robot.kinematics import Kinematics
from cospal_agent.robot.settings import PhysicalSettings, required
from cospal_agent.robot.solids import arm_solids
from cospal_agent.robot.trajectory import Limits, Trajectory, pose_of, straight_line
from cospal_agent.robot.urdf import Urdf


class Planner:
    """The arm of a URDF, with the gripper of `settings`."""

    def __init__(self, urdf: Urdf, settings: PhysicalSettings) -> None:
        arm, gripper = settings.arm, settings.gripper
        # Poses are those of fingers that have closed. Open ones are no longer, so they stay clear.
        length = required(arm.tool_length, "arm.tool_length") + gripper.advance
        self.kinematics = Kinematics(urdf, arm.base_link, arm.tool_link, length, gripper.axis, gripper.offset)
        self.collisions = Collisions.of_arm(
            self.kinematics, arm_solids(self.kinematics, gripper, arm.link_radius)
        )
        self.limits = Limits(settings.motion.speed, arm.acceleration, arm.joint_speed)

    def posture(self, positions: np.ndarray, near_yaw: float = 0.0) -> "Posture":
        """Whole turns are added to the yaw to bring it close to `near_yaw`."""
        pose = pose_of(self.kinematics.forward(positions))
        return Posture(
            self, positions, pose._replace(yaw=near_yaw + math.remainder(pose.yaw - near_yaw, math.tau))
        )


class Posture(NamedTuple):
    """A jointed arm at rest: its Preview. The yaw counts whole turns, so that the wrist never winds up."""

    planner: Planner
    positions: np.ndarray
    pose: Pose

    def line_to(self, target: Pose, speed: float, obstacles: Sequence[Obstacle]) -> Trajectory:
        """The trajectory of a straight move. Refused unless all of it is within reach, and clear."""
        kinematics, collisions = self.planner.kinematics, self.planner.collisions
        limits = self.planner.limits._replace(speed=speed)
        line = straight_line(kinematics, self.positions, target, limits, target.yaw - self.pose.yaw)
        points = kinematics.frames(np.vstack([self.positions, line.positions]))  # they are at even times
        count = len(line.times) * math.ceil(collisions.travel(points) / SPACING) + 1
        # Where the arm stands is not checked, or it could not back away from what it has just touched.
        bodies = kinematics.frames(line.through(self.positions, max(count, 2))[1:])
        if collision := collisions.first(bodies, obstacles):
            raise Refused(f"{collision} {target.on_the_way()}")
        return line

    def after(self, target: Pose, obstacles: Sequence[Obstacle]) -> "Posture":
        line = self.line_to(target, self.planner.limits.speed, obstacles)
        return Posture(self.planner, line.positions[-1], target)

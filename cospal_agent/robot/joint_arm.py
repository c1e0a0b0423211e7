"""An arm under trajectory controllers. They report nothing, so arrival is confirmed from the joint states."""

import math
import time
from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from cospal_agent.robot.arm import POLL, Check, Pose
from cospal_agent.robot.kinematics import Kinematics
from cospal_agent.robot.perception import wrapped
from cospal_agent.robot.settings import GripperSettings, JointArmSettings
from cospal_agent.robot.trajectory import LEVER, Limits, Trajectory, pose_of, straight_line
from cospal_agent.world import HardwareFault, NeedsOperator
from lab_common.health import Health, Level

MAX_LEAN = math.radians(5)
BRAKING_SECONDS = 0.2
FINGER_TOLERANCE = 0.1  # share of the stroke
FINGER_STILL_SPEED = 0.25  # strokes a second
FINGER_STILL_SECONDS = 0.03


class Reading(NamedTuple):
    time: float  # by the controller's clock, which in a simulator is not the wall's
    positions: np.ndarray


class Controller(Protocol):
    """A trajectory controller and the states of its joints."""

    def read(self) -> Reading:
        """The newest state. HardwareFault if it is missing or stale, or if nothing listens for commands."""

    def send(self, trajectory: Trajectory) -> None:
        """Replace whatever is running, starting now."""


class JointArm:
    def __init__(
        self,
        kinematics: Kinematics,
        joints: Controller,
        fingers: Controller,
        settings: JointArmSettings,
        gripper: GripperSettings,
    ) -> None:
        self._kinematics, self._joints, self._fingers = kinematics, joints, fingers
        self._settings, self._gripper = settings, gripper

    def start(self, check: Check) -> None:
        """The way from an arbitrary posture cannot be known to be clear, so that part is the operator's."""
        check()
        self._fingers.read()
        lean = math.acos(np.clip(-self._kinematics.forward(self._joints.read().positions)[2, 2], -1, 1))
        if lean > MAX_LEAN:
            raise NeedsOperator(
                f"the gripper is {math.degrees(lean):.0f} degrees from pointing down: "
                "jog it over the board, pointing down, then call start"
            )

    def pose(self) -> Pose:
        return self._pose_at(self._joints.read())

    def move(self, target: Pose, speed: float, check: Check) -> None:
        settings = self._settings
        last = self._joints.read()
        last_heard = time.monotonic()
        origin = self._pose_at(last)
        limits = Limits(speed, settings.acceleration, settings.joint_speed)
        trajectory = straight_line(self._kinematics, last.positions, target, limits)
        check()
        try:
            for last in self._run(self._joints, trajectory, check, "the arm has not arrived"):
                last_heard = time.monotonic()
                pose = self._pose_at(last)
                turn = LEVER * abs(wrapped(pose.yaw - target.yaw))
                if max(math.dist(pose[:3], target[:3]), turn) <= settings.tolerance:
                    return
                if (off := _distance_from_line(pose, origin, target)) > settings.path_tolerance:
                    raise HardwareFault(f"the gripper is {off * 1000:.0f} mm off its path")
        except BaseException:
            # Jazzy's controller refuses an empty trajectory, so command the last position seen. If that is
            # old, the arm has gone on along its line, and gets the time to come back no faster.
            seconds = BRAKING_SECONDS + 2 * (time.monotonic() - last_heard)
            self._joints.send(Trajectory.to_rest_at(trajectory.joints, last.positions, seconds))
            raise

    def grip(self, closed: bool, check: Check) -> None:
        """Open fingers must reach their goal; closing ones may be stopped by a piece."""
        gripper = self._gripper
        goal = np.full(len(gripper.joints), gripper.closed if closed else gripper.open)
        command = Trajectory.to_rest_at(gripper.joints, goal, gripper.seconds)
        earlier = self._fingers.read()
        due = earlier.time + gripper.seconds
        check()
        failure = f"the gripper has not {'closed' if closed else 'opened'}"
        for reading in self._run(self._fingers, command, check, failure):
            closure, elapsed = self._closure(reading), reading.time - earlier.time
            if not closed and closure < FINGER_TOLERANCE:
                return
            if closed and elapsed >= FINGER_STILL_SECONDS:
                still = abs(closure - self._closure(earlier)) < FINGER_STILL_SPEED * elapsed
                if still and closure > FINGER_TOLERANCE and reading.time >= due:
                    return
                earlier = reading

    def health(self) -> Health:
        try:
            self._fingers.read()
            x, y, z, _ = self.pose()
        except HardwareFault as fault:
            return Health("arm", Level.ERROR, str(fault))
        return Health("arm", Level.OK, "connected", {"x": f"{x:.4f}", "y": f"{y:.4f}", "z": f"{z:.4f}"})

    def close(self) -> None:
        """The controllers hold the arm where it is."""

    def _run(
        self, controller: Controller, trajectory: Trajectory, check: Check, failure: str
    ) -> Iterator[Reading]:
        """Send the trajectory, and give each new reading until the deadline."""
        started = newest = controller.read().time
        allowed = trajectory.times[-1] + self._settings.late_after
        controller.send(trajectory)
        while True:
            time.sleep(POLL)
            self._joints.read()  # either controller's silence stops both
            self._fingers.read()
            reading = controller.read()
            if reading.time != newest:
                newest = reading.time
                yield reading
            check()
            if abs(newest - started) > allowed:
                raise HardwareFault(
                    f"{failure} after {allowed:.1f} s: it may be blocked, or its controller inactive"
                )

    def _pose_at(self, reading: Reading) -> Pose:
        return pose_of(self._kinematics.forward(reading.positions))

    def _closure(self, reading: Reading) -> float:
        """0 when open, 1 when closed on nothing."""
        gripper = self._gripper
        return float(reading.positions.mean() - gripper.open) / (gripper.closed - gripper.open)


def _distance_from_line(pose: Pose, start: Pose, end: Pose) -> float:
    along, offset = np.subtract(end[:3], start[:3]), np.subtract(pose[:3], start[:3])
    share = np.clip(offset @ along / max(along @ along, 1e-12), 0, 1)
    return float(np.linalg.norm(offset - share * along))

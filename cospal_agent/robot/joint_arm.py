"""An arm under a trajectory controller. Whatever that reports, arrival is confirmed from the joint states."""

import math
import time
from collections.abc import Callable, Sequence

import numpy as np

from cospal_agent.robot.arm import Check, Obstacle, Pose
from cospal_agent.robot.gripper import Gripper
from cospal_agent.robot.joint_control import FROZEN, JointController, JointReading, readings
from cospal_agent.robot.planning import Planner, Posture
from cospal_agent.robot.settings import JointArmSettings
from cospal_agent.robot.trajectory import LEVER, Trajectory
from cospal_agent.world import HardwareFault, NeedsOperator
from lab_common.health import Health, Level

MAX_LEAN = math.radians(5)
BRAKING_SECONDS = 0.2
PROGRESS = 5e-5  # metres; more than the noise of encoders, and less than the slowest slider allows


class JointArm:
    """A CheckedArm. `planner` raises HardwareFault for as long as the arm's URDF has not come."""

    has_wrist = True

    def __init__(
        self,
        planner: Callable[[], Planner],
        controller: JointController,
        gripper: Gripper,
        settings: JointArmSettings,
    ) -> None:
        self._planner, self._controller, self._gripper = planner, controller, gripper
        self._settings = settings
        self._obstacles: Sequence[Obstacle] = ()
        self._yaw = 0.0  # as last seen, with its whole turns

    def start(self, check: Check) -> None:
        """The way from an arbitrary posture cannot be known to be clear, so that part is the operator's."""
        check()
        self._gripper.holds()
        tip = self._planner().kinematics.forward(self._read().positions)
        if (lean := math.acos(np.clip(-tip[2, 2], -1, 1))) > MAX_LEAN:
            raise NeedsOperator(
                f"the gripper is {math.degrees(lean):.0f} degrees from pointing down: "
                "jog it over the board, pointing down, then call start"
            )

    def preview(self) -> Posture:
        return self._planner().posture(self._read().positions, self._yaw)

    def pose(self) -> Pose:
        return self.preview().pose

    def avoid(self, obstacles: Sequence[Obstacle]) -> None:
        self._obstacles = obstacles

    def move(self, target: Pose, speed: float, check: Check) -> None:
        start = last = self.preview()
        last_heard = time.monotonic()
        trajectory = start.line_to(target, speed, self._obstacles)
        points = np.vstack([start.positions, trajectory.positions])
        yaws = np.linspace(start.pose.yaw, target.yaw, len(points))  # near enough to count whole turns by
        check()

        def check_gripper_too() -> None:
            self._gripper.holds()
            check()

        stall = Stall(trajectory.times[-1], self._settings.late_after)
        try:
            for reading in readings(self._controller, trajectory, check_gripper_too):
                nearest = np.linalg.norm(points - reading.positions, axis=1).argmin()
                last, last_heard = start.planner.posture(reading.positions, yaws[nearest]), time.monotonic()
                self._yaw = last.pose.yaw
                is_running, failure = self._controller.outcome()
                if failure:
                    raise HardwareFault(failure)
                left = math.dist(last.pose[:3], target[:3]), LEVER * abs(last.pose.yaw - target.yaw)
                if max(left) <= self._settings.tolerance and not is_running:
                    return
                if (
                    off := _distance_from_line(last.pose, start.pose, target)
                ) > self._settings.path_tolerance:
                    raise HardwareFault(f"the gripper is {off * 1000:.0f} mm off its path")
                stall.check(reading, max(left))
        except BaseException:
            # Jazzy's controller refuses an empty trajectory, so command the last position seen. If that is
            # old, the arm has gone on along its line, and gets the time to come back no faster.
            seconds = BRAKING_SECONDS + 2 * (time.monotonic() - last_heard)
            self._controller.stop(Trajectory.to_rest_at(trajectory.joints, last.positions, seconds))
            raise

    def grip(self, closed: bool, check: Check) -> None:
        def check_arm_too() -> None:
            self._read()
            check()

        self._gripper.grip(closed, check_arm_too)

    def holds(self) -> bool:
        return self._gripper.holds()

    def health(self) -> Health:
        try:
            self._gripper.holds()
            x, y, z, _ = self.pose()
        except HardwareFault as fault:
            return Health("arm", Level.ERROR, str(fault))
        return Health("arm", Level.OK, "connected", {"x": f"{x:.4f}", "y": f"{y:.4f}", "z": f"{z:.4f}"})

    def close(self) -> None:
        """The controllers hold the arm where it is."""
        self._controller.close()
        self._gripper.close()

    def _read(self) -> JointReading:
        return self._controller.read(self._planner().kinematics.joints)


class Stall:
    """Tells a move that has stopped from one that a speed slider has stretched, which may take any time."""

    def __init__(self, seconds: float, patience: float) -> None:
        self._due, self._patience = seconds + patience, patience
        self._nearest, self._advanced_at = math.inf, 0.0
        self._changed = JointReading(0.0, np.empty(0))

    def check(self, reading: JointReading, left: float) -> None:
        """HardwareFault if the arm, with `left` metres to go, has got no nearer for too long."""
        if left < self._nearest - PROGRESS:
            self._nearest, self._advanced_at = left, reading.time
        if not np.array_equal(reading.positions, self._changed.positions):
            self._changed = reading
        failure = f"the arm has not arrived, and is {left * 1000:.1f} mm short"
        if reading.time > self._changed.time + self._patience:
            raise HardwareFault(f"{failure}: {FROZEN}")
        if reading.time > max(self._due, self._advanced_at + self._patience):
            raise HardwareFault(f"{failure}: it may be blocked or paused, or cannot keep to arm.tolerance")


def _distance_from_line(pose: Pose, start: Pose, end: Pose) -> float:
    along, offset = np.subtract(end[:3], start[:3]), np.subtract(pose[:3], start[:3])
    share = np.clip(offset @ along / max(along @ along, 1e-12), 0, 1)
    return float(np.linalg.norm(offset - share * along))

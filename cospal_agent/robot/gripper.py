"""What an arm asks of its gripper, and the gripper that is a joint or two under a controller."""

from typing import Protocol

import numpy as np

from cospal_agent.robot.arm import Check
from cospal_agent.robot.joint_control import JointController, JointReading, readings
from cospal_agent.robot.settings import GripperSettings
from cospal_agent.robot.trajectory import Trajectory
from cospal_agent.world import HardwareFault

TOLERANCE = 0.1  # share of the stroke
STILL_SPEED = 0.25  # strokes a second
STILL_SECONDS = 0.03  # longer than a simulator's step, so that a speed can be told


class Gripper(Protocol):
    """Its shape, its closing axis and the advance of its fingertips are in GripperSettings."""

    def grip(self, closed: bool, check: Check) -> None:
        """Close or open the fingers, and return once they have stopped. A halt never loosens them."""

    def holds(self) -> bool:
        """Whether something keeps the fingers apart. It does not wait; HardwareFault if it cannot tell."""

    def close(self) -> None:
        """Let go of the hardware, but not of a piece."""


class JointGripper:
    """Drivers disagree on how a good grasp ends, so the fingers' own joint states have the last word."""

    def __init__(self, controller: JointController, settings: GripperSettings, late_after: float) -> None:
        self._controller, self._settings, self._late_after = controller, settings, late_after

    def grip(self, closed: bool, check: Check) -> None:
        settings, controller = self._settings, self._controller
        goal = np.full(len(settings.joints), settings.closed if closed else settings.open)
        earlier = controller.read(settings.joints)._replace(time=0.0)
        check()
        for reading in readings(
            controller, Trajectory.to_rest_at(settings.joints, goal, settings.seconds), check
        ):
            outcome = controller.outcome()
            closure, elapsed = self._closure(reading), reading.time - earlier.time
            is_there = not closed and abs(closure) < TOLERANCE
            if closed and elapsed >= STILL_SECONDS:
                is_still = abs(closure - self._closure(earlier)) < STILL_SPEED * elapsed
                is_there = is_still and closure > TOLERANCE and reading.time >= settings.seconds
                earlier = reading
            if is_there and not outcome.is_running:
                return
            if reading.time > settings.seconds + self._late_after:
                cause = outcome.failure or "it may be jammed, or its controller inactive"
                state = "closed" if closed else "opened"
                raise HardwareFault(f"the gripper has not {state} after {reading.time:.1f} s: {cause}")

    def holds(self) -> bool:
        return TOLERANCE < self._closure(self._controller.read(self._settings.joints)) < 1 - TOLERANCE

    def close(self) -> None:
        self._controller.close()

    def _closure(self, reading: JointReading) -> float:
        """0 when open, 1 when closed on nothing."""
        settings = self._settings
        return float(reading.positions.mean() - settings.open) / (settings.closed - settings.open)

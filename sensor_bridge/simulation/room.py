"""The simulated room: robots that act out a behaviour, and what the sensors report of them."""

import numpy as np

from lab_common.room import Room
from sensor_bridge.fusion import Floats
from sensor_bridge.simulation.behaviours import BEHAVIOURS, behaviour_name
from sensor_bridge.simulation.rigs import Rig
from sensor_bridge.simulation.robot import Floor, Robot

NOISE = 0.03  # metres; the standard deviation of each reported coordinate
MISSES = 0.02  # the share of sightings that a sensor fails to make


class SimulatedRoom:
    """The robots start at random places, standing still. The same seed gives the same run."""

    def __init__(self, room: Room, seed: int = 0, noise: float = NOISE, rig: Rig = Rig.OVERLAPPING) -> None:
        self.room, self._noise, self._rig = room, noise, rig
        motion, errors, misses = np.random.SeedSequence(seed).spawn(3)
        self._errors, self._misses = np.random.default_rng(errors), np.random.default_rng(misses)
        self._floor = Floor(room, motion)
        self._robots = [Robot(self._floor) for _ in room.robots]
        for robot in self._robots:
            robot.others = [other for other in self._robots if other is not robot]
        self.begin("standing_still")

    def begin(self, behaviour: str) -> None:
        """Start a behaviour from where the robots are."""
        self.behaviour = behaviour_name(behaviour)
        pilots = BEHAVIOURS[self.behaviour](self._floor, self._robots)
        self._crew = list(zip(self._robots, pilots, strict=True))

    def move(self, readings: int) -> Floats:
        """Let time pass, and give the true positions, shaped (readings, robots, 2)."""
        points = []
        for _ in range(readings):
            for robot, pilot in self._crew:
                robot.drive(next(pilot))
                points.append(robot.position)
        return (
            np.array(points, complex).view(float).reshape(readings, len(self._robots), 2) + self.room.origin
        )

    def sense(self, positions: Floats) -> Floats:
        """What the sensors report, shaped (readings, robots, sensors, 2), with NaN for what they do not."""
        seen = self._rig.sees(self.room, positions)
        seen &= self._misses.random((*seen.shape[:3], 1)) >= MISSES
        return np.where(seen, positions[:, :, None] + self._errors.normal(0, self._noise, seen.shape), np.nan)

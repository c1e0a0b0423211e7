"""A two-wheeled robot on a walled floor. Points and vectors are complex numbers, x + yj, in metres."""

import cmath
import math
from collections.abc import Iterator
from itertools import chain, count
from random import Random

import numpy as np

from lab_common.room import Room
from sensor_bridge.fusion import RATE

STEP = 1 / RATE  # seconds
AXLE = 0.16  # metres between the wheels
MAX_TURN = 2.0  # radians a second
MAX_SPEED_CHANGE = 0.8 * STEP  # metres a second, in one step
STEERING_GAIN = 2.5  # radians a second for each radian off course
WHEEL_SLIP = 0.03  # standard deviation, as a share of the wheel's travel


class Floor:
    """The room as a robot meets it, and the source of every random choice made on it."""

    def __init__(self, room: Room, seed: np.random.SeedSequence) -> None:
        self.width, self.depth = room.width, room.depth
        self.centre = complex(room.width, room.depth) / 2
        self.side = min(room.width, room.depth)
        self.scale = min(1.0, self.side / 3)  # a table top gets small, slow robots
        self.radius = 0.1 * self.scale
        generator = np.random.default_rng(seed)
        self.random = Random(int(generator.integers(2**63)))
        self.normal: Iterator[float] = chain.from_iterable(
            generator.standard_normal(1024).tolist() for _ in count()
        )

    def spot(self, inset: float = 0.1) -> complex:
        """A random point, at least `inset` of the shorter side from each wall."""
        gap = inset * self.side
        return complex(self.random.uniform(gap, self.width - gap), self.random.uniform(gap, self.depth - gap))

    def away_from_walls(self, point: complex, reach: float) -> complex:
        """A push that grows from 0 at `reach` from a wall to 1 at the wall."""
        x, y = point.real, point.imag
        dx = reach - x if x < reach else self.width - reach - x if x > self.width - reach else 0.0
        dy = reach - y if y < reach else self.depth - reach - y if y > self.depth - reach else 0.0
        return complex(dx, dy) / reach


class Robot:
    def __init__(self, floor: Floor) -> None:
        self.floor = floor
        self.position = floor.spot()
        self.heading = floor.random.uniform(-math.pi, math.pi)
        self.speed = 0.0
        self.others: list[Robot] = []

    def drive(self, wanted: complex) -> None:
        """Steer towards the velocity `wanted` for one step, as far as wheels, walls and robots allow."""
        error = (cmath.phase(wanted) - self.heading + math.pi) % math.tau - math.pi if wanted else 0.0
        turn = STEERING_GAIN * error
        if abs(turn) > MAX_TURN:
            turn = math.copysign(MAX_TURN, turn)
        ahead = math.cos(error)
        change = (abs(wanted) * ahead if ahead > 0 else 0.0) - self.speed
        self.speed += change if abs(change) < MAX_SPEED_CHANGE else math.copysign(MAX_SPEED_CHANGE, change)

        floor = self.floor
        axle = AXLE * floor.scale
        left = (self.speed - turn * axle / 2) * STEP * (1 + WHEEL_SLIP * next(floor.normal))
        right = (self.speed + turn * axle / 2) * STEP * (1 + WHEEL_SLIP * next(floor.normal))
        turned = (right - left) / axle
        self.position = self._stopped(
            self.position + cmath.rect((left + right) / 2, self.heading + turned / 2)
        )
        self.heading += turned

    def _stopped(self, point: complex) -> complex:
        """`point`, or where the robot slides to on meeting another robot or a wall."""
        floor = self.floor
        radius = floor.radius
        for other in self.others:
            if 0 < (distance := abs(point - other.position)) < 2 * radius:
                point = other.position + (point - other.position) * (2 * radius / distance)
        if radius < point.real < floor.width - radius and radius < point.imag < floor.depth - radius:
            return point
        return complex(
            min(max(point.real, radius), floor.width - radius),
            min(max(point.imag, radius), floor.depth - radius),
        )

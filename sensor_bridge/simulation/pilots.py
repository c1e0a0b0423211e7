"""Controllers of one robot. Each yields the velocity that it wants, once a step, for ever."""

import cmath
import math
from collections.abc import Iterator, Sequence
from itertools import cycle, repeat

from sensor_bridge.simulation.robot import STEP, Robot

Pilot = Iterator[complex]


def wander(robot: Robot, speed: float, restlessness: float) -> Pilot:
    """Drift in heading by `restlessness` radians a step, with a sharp turn or a halt now and then."""
    floor = robot.floor
    course = robot.heading
    while True:
        for _ in range(round(floor.random.expovariate(STEP / 6))):
            course += restlessness * next(floor.normal)
            if push := floor.away_from_walls(robot.position, 3 * floor.radius):
                course = cmath.phase(cmath.rect(1, course) + 2 * push)
            yield _giving_way(robot, cmath.rect(speed, course))
        course += floor.random.gauss(0, 1.2)
        if floor.random.random() < 0.15:
            yield from _wait(floor.random.uniform(0.5, 3))


def tour(robot: Robot, speed: float, route: Sequence[complex], pause: float = 0.0) -> Pilot:
    """Go round `route` from its nearest point, halting for about `pause` seconds at each."""
    floor = robot.floor
    first = min(range(len(route)), key=lambda index: abs(route[index] - robot.position))
    for point in cycle([*route[first:], *route[:first]]):
        miss = complex(next(floor.normal), next(floor.normal)) * floor.radius / 3
        yield from _go_to(robot, speed, point + miss)
        yield from _wait(pause * floor.random.uniform(0.6, 1.4))


def orbit(robot: Robot, speed: float, centre: complex, radius: float, sense: int) -> Pilot:
    """Circle `centre`: anticlockwise if `sense` is 1, clockwise if it is -1."""
    while True:
        distance, bearing = cmath.polar(robot.position - centre)
        inwards = math.atan(3 * (distance - radius) / radius)
        yield _giving_way(robot, cmath.rect(speed, bearing + sense * (math.pi / 2 + inwards)))


def pursue(robot: Robot, speed: float, quarry: Robot, gap: float) -> Pilot:
    """Head for `quarry`, and slow down so as to stay `gap` behind it."""
    while True:
        distance, bearing = cmath.polar(quarry.position - robot.position)
        yield cmath.rect(min(speed, distance - gap), bearing) if distance > gap else 0j


def shun(robot: Robot, usual: Pilot, speed: float, reach: float) -> Pilot:
    """Follow `usual`, but make off from any robot within `reach`, along the wall if cornered."""
    floor = robot.floor
    for wanted in usual:
        for other in robot.others:
            distance, bearing = cmath.polar(robot.position - other.position)
            if distance < reach:
                wanted += cmath.rect(3 * speed * (1 - distance / reach), bearing)
                wanted += 3 * speed * floor.away_from_walls(robot.position, 5 * floor.radius)
        yield wanted if abs(wanted) <= speed else wanted * (speed / abs(wanted))


def stand() -> Pilot:
    return repeat(0j)


def _wait(seconds: float) -> Pilot:
    return repeat(0j, round(seconds / STEP))


def _go_to(robot: Robot, speed: float, goal: complex) -> Pilot:
    """Drive to `goal`, or give up when something has blocked the way for long."""
    patience = 5 + 2 * abs(goal - robot.position) / speed
    for _ in range(round(patience / STEP)):
        distance, bearing = cmath.polar(goal - robot.position)
        yield _giving_way(robot, cmath.rect(speed, bearing))
        if distance < 2 * robot.floor.radius:
            return


def _giving_way(robot: Robot, wanted: complex) -> complex:
    """`wanted`, slowed and turned to the right if another robot is close ahead."""
    for other in robot.others:
        offset = other.position - robot.position
        if abs(offset) < 4 * robot.floor.radius and (offset * wanted.conjugate()).real > 0:
            return wanted * cmath.rect(0.6, -0.8)
    return wanted

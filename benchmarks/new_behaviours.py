"""Simulated recordings for the benchmarks of novelty and discovery, and behaviours that are never taught."""

import cmath
import math
from collections.abc import Iterable, Sequence
from itertools import count, islice
from random import Random
from unittest.mock import patch

import numpy as np

from lab_common.room import Room
from mdl_learner.recordings import Window
from sensor_bridge.simulation import pilots
from sensor_bridge.simulation.behaviours import BEHAVIOURS
from sensor_bridge.simulation.recording import record
from sensor_bridge.simulation.robot import Floor, Robot

ROOM = Room()
SPEED = 0.3  # metres a second, the middle of the simulator's range


def stuck(floor: Floor, robots: Sequence[Robot]) -> list[pilots.Pilot]:
    """Random walking, but one robot cannot move."""
    return [BEHAVIOURS["random_walking"](floor, robots)[0], pilots.stand()]


def figure_eight(floor: Floor, robots: Sequence[Robot]) -> list[pilots.Pilot]:
    turns = np.linspace(0, math.tau, 16, endpoint=False)
    route = (floor.centre + 1.4 * np.sin(turns) + 0.8j * np.sin(2 * turns)).tolist()
    return [pilots.tour(robot, SPEED, route) for robot in robots]


def taking_turns(floor: Floor, robots: Sequence[Robot]) -> list[pilots.Pilot]:
    """Each wanders for five seconds while the other waits."""

    def pilot(robot: Robot, turn: int) -> pilots.Pilot:
        wandering = pilots.wander(robot, SPEED, 0.15)
        for spell in count():
            yield from islice(wandering if spell % 2 == turn else pilots.stand(), 25)

    return [pilot(robot, turn) for turn, robot in enumerate(robots)]


def copying(floor: Floor, robots: Sequence[Robot]) -> list[pilots.Pilot]:
    """The second robot steers as the first does, wherever it is. Each alone moves as in random walking."""
    first, second = robots

    def pilot() -> pilots.Pilot:
        while True:
            push = floor.away_from_walls(second.position, 3 * floor.radius)
            yield cmath.rect(SPEED, cmath.phase(cmath.rect(1, first.heading) + 2 * push))

    return [pilots.wander(first, SPEED, 0.15), pilot()]


def shadowing(floor: Floor, robots: Sequence[Robot]) -> list[pilots.Pilot]:
    """One wanders, and the other follows it at a distance that is usual in random walking."""
    first, second = robots
    return [pilots.wander(first, SPEED, 0.15), pilots.pursue(second, SPEED, first, 1.3)]


NEW = {new.__name__: new for new in (stuck, figure_eight, taking_turns, copying, shadowing)}


def runs(behaviours: Iterable[str], count: int, readings: int, seed: int, faster: int = 1) -> list[Window]:
    """Separate recordings of each behaviour, played `faster` times as fast."""
    labels = enumerate([name for name in behaviours for _ in range(count)], seed)
    with patch.dict(BEHAVIOURS, NEW):
        found = [(own, next(record(ROOM, [(name, readings * faster)], own))) for own, name in labels]
    return [
        Window(run.tokens[::faster], run.behaviour, str(own), positions=run.positions[::faster])
        for own, run in found
    ]


def stream(behaviours: Sequence[str], hours: float, seed: int) -> tuple[Window, np.ndarray]:
    """One unbroken run whose behaviour changes every 40 to 120 s, and each reading's label."""
    random, script, left = Random(seed), list[tuple[str, int]](), round(hours * 18_000)
    while left:
        others = [name for name in behaviours if not script or name != script[-1][0]]
        script.append((random.choice(others or behaviours), min(left, random.randint(200, 600))))
        left -= script[-1][1]
    parts = list(record(ROOM, script, seed))
    positions = np.concatenate([part.positions for part in parts])
    labels = np.repeat(*zip(*script, strict=True))
    return Window(np.concatenate([part.tokens for part in parts]), positions=positions), labels

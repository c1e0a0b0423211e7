"""What the robots do together. Each behaviour draws its speeds, routes and roles afresh when it starts."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from lab_common.errors import InputError
from sensor_bridge.simulation.pilots import Pilot, orbit, pursue, shun, stand, tour, wander
from sensor_bridge.simulation.robot import Floor, Robot

Behaviour = Callable[[Floor, Sequence[Robot]], list[Pilot]]


def random_walking(floor: Floor, robots: Sequence[Robot]) -> list[Pilot]:
    """Each robot wanders by itself."""
    return [_wandering(robot) for robot in robots]


def wall_following(floor: Floor, robots: Sequence[Robot]) -> list[Pilot]:
    """Each robot drives along the walls at its own speed, all the same way round."""
    sense = floor.random.choice((1, -1))
    routes = [_corners(floor, floor.random.uniform(0.08, 0.15))[::sense] for _ in robots]
    return [tour(robot, _speed(floor), route) for robot, route in zip(robots, routes, strict=True)]


def chasing(floor: Floor, robots: Sequence[Robot]) -> list[Pilot]:
    """One robot, drawn at random, runs from the others, and they go after it."""
    quarry = floor.random.choice(robots)
    speed = 1.3 * _speed(floor)
    return [
        shun(robot, wander(robot, speed, 0.2), speed, floor.side / 4)
        if robot is quarry
        else pursue(robot, speed * floor.random.uniform(0.8, 1.05), quarry, 3 * floor.radius)
        for robot in robots
    ]


def avoiding(floor: Floor, robots: Sequence[Robot]) -> list[Pilot]:
    """Each robot wanders, but keeps far from the others."""
    reach = floor.side * floor.random.uniform(0.55, 0.8)
    return [shun(robot, _wandering(robot), _speed(floor), reach) for robot in robots]


def patrolling(floor: Floor, robots: Sequence[Robot]) -> list[Pilot]:
    """Each robot goes to and fro along a beat of its own, and halts at each end."""
    corners = _corners(floor, floor.random.uniform(0.15, 0.3))
    beats = list(pairwise([*corners, corners[0]]))
    first = floor.random.randrange(4)
    # The first two robots take opposite sides of the room, the next two the other sides.
    return [
        tour(robot, _speed(floor), beats[(first + 2 * index + index // 2) % 4], floor.random.uniform(1, 3))
        for index, robot in enumerate(robots)
    ]


def circling(floor: Floor, robots: Sequence[Robot]) -> list[Pilot]:
    """The robots circle a point near the middle of the room."""
    centre = floor.centre + complex(next(floor.normal), next(floor.normal)) * floor.side / 30
    sense = floor.random.choice((1, -1))
    return [
        orbit(robot, _speed(floor), centre, floor.side * floor.random.uniform(0.15, 0.28), sense)
        for robot in robots
    ]


def guarding(floor: Floor, robots: Sequence[Robot]) -> list[Pilot]:
    """One robot, drawn at random, stands, while the others go round the room and halt at each corner."""
    sentry = floor.random.choice(robots)
    route = _corners(floor, floor.random.uniform(0.15, 0.3))[:: floor.random.choice((1, -1))]
    return [stand() if robot is sentry else tour(robot, _speed(floor), route, pause=2) for robot in robots]


def standing_still(floor: Floor, robots: Sequence[Robot]) -> list[Pilot]:
    """Each robot stays where it is."""
    return [stand() for _ in robots]


BEHAVIOURS: dict[str, Behaviour] = {
    behaviour.__name__: behaviour
    for behaviour in (
        random_walking,
        wall_following,
        chasing,
        avoiding,
        patrolling,
        circling,
        guarding,
        standing_still,
    )
}
USUAL = tuple(BEHAVIOURS)[:5]


def behaviour_name(text: str) -> str:
    """The key in BEHAVIOURS of a name as typed, such as `Wall following`."""
    name = "_".join(text.lower().replace("-", " ").split())
    if name not in BEHAVIOURS:
        raise InputError(
            f"no simulated behaviour is called {text!r:.60}; choose from {', '.join(BEHAVIOURS)}"
        )
    return name


def _speed(floor: Floor) -> float:
    return floor.random.uniform(0.22, 0.42) * floor.scale


def _wandering(robot: Robot) -> Pilot:
    return wander(robot, _speed(robot.floor), robot.floor.random.uniform(0.08, 0.25))


def _corners(floor: Floor, inset: float) -> list[complex]:
    """The room's corners, anticlockwise, moved in by `inset` of its shorter side."""
    near = inset * floor.side
    right, far = floor.width - near, floor.depth - near
    return [complex(near, near), complex(right, near), complex(right, far), complex(near, far)]

"""How fast the agent learns the sorter's rules, scored over every move of 20 boards that it never saw.

    python -m benchmarks.exploration [paper] [sorters] [noise] [timing] [--seeds N] [--worlds NAME ...]

`paper` and `noise` take about 2 minutes each, `sorters` 25 and `timing` half of one.
"""

import argparse
import math
import resource
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from statistics import median, quantiles
from typing import NamedTuple

from benchmarks.common import print_table
from benchmarks.exploration_worlds import TELLINGS, VARIANTS
from cospal_agent import Agent
from cospal_agent.agent.trial import STRATEGIES
from cospal_agent.exploration import UNSEEN_BOARDS, Point, score
from cospal_agent.grid_world import GridWorld

FIRST_SEED = 100  # the agent's settings were chosen on lower ones
PAPER_ACCURACIES = (0.9928, 0.9957)  # passive, bootstrap
CHECKPOINTS = (20, 45, 100, 200, 300, 600, 1000)
MakeWorld = Callable[..., GridWorld]


class Curve(NamedTuple):
    points: list[Point]  # one for each theory
    fourth_legal: float  # the attempt after which the paper's curves begin
    finished: float

    def at(self, attempts: float) -> Point:
        return [point for point in self.points if point.attempts <= attempts][-1]

    def reaches(self, accuracy: float) -> float:
        return next((point.attempts for point in self.points if point.accuracy >= accuracy), math.inf)

    @property
    def exact_from(self) -> float:
        """The attempt from which no theory has a wrong move."""
        last_wrong = max(number for number, point in enumerate(self.points) if point.wrong_moves)
        return self.points[last_wrong + 1].attempts if last_wrong + 1 < len(self.points) else math.inf


def curves(make: MakeWorld, strategy: str, attempts: int, seeds: int, stop: bool = True) -> list[Curve]:
    """With `stop`, a run ends when the strategy has nothing left to test."""
    unseen = [make(seed=-1 - number) for number in range(UNSEEN_BOARDS)]
    result = []
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        agent = Agent(make(seed=seed), strategy, seed)
        points, successes = [score(0, agent.theory, unseen)], []
        while agent.attempts < attempts and not (stop and agent.finished):
            theory = agent.theory
            if agent.step().legal:
                successes.append(agent.attempts)
            if agent.theory is not theory:
                points.append(score(agent.attempts, agent.theory, unseen))
        fourth = successes[3] if len(successes) > 3 else math.inf
        result.append(Curve(points, fourth, agent.attempts if agent.finished else math.inf))
    return result


def paper(seeds: int) -> None:
    """As in the paper, moves are tried on a board that they do not change."""
    runs = {name: curves(partial(GridWorld, fixed=True), name, CHECKPOINTS[-1], seeds) for name in STRATEGIES}
    print_table(
        [
            "Actions to",
            "Fourth legal move",
            "99.28%",
            "99.57%",
            "No wrong move",
            "Seeds with none at the end",
        ],
        (
            [
                f"`{name}`",
                _spread(curve.fourth_legal for curve in each),
                *(_spread(curve.reaches(accuracy) for curve in each) for accuracy in PAPER_ACCURACIES),
                _spread(curve.exact_from for curve in each),
                _exact(each),
            ]
            for name, each in runs.items()
        ),
    )
    print_table(
        ["Actions", *(f"`{name}`: wrong moves, precision, recall, accuracy" for name in runs)],
        ([attempts, *(_state(each, attempts) for each in runs.values())] for attempts in CHECKPOINTS),
    )


def sorters(seeds: int, names: list[str] | None = None) -> None:
    worlds: dict[str, MakeWorld] = {name: partial(GridWorld, rules=rules) for name, rules in VARIANTS.items()}

    def row(name: str, make: MakeWorld) -> list[str]:
        each = curves(make, "curious", 1000, seeds)
        return [
            f"`{name}`",
            _spread(curve.exact_from for curve in each),
            _spread(curve.finished for curve in each),
            _exact(each),
            f"{max(curve.points[-1].wrong_moves for curve in each):.2f}",
        ]

    header = [
        "World",
        "No wrong move",
        "Nothing left to test",
        "Exact then",
        "Wrong moves, worst seed",
    ]
    print_table(header, (row(name, (worlds | TELLINGS)[name]) for name in names or worlds | TELLINGS))


def noise(seeds: int) -> None:
    each = curves(partial(GridWorld, noise=0.03), "curious", 600, seeds, stop=False)
    scores = [curve.points[-1].f1 for curve in each]
    row = [f"{median(scores):.4f}", f"{min(scores):.4f}", _exact(each)]
    print_table(["F1 after 600 actions: median", "Worst seed", "Seeds with no wrong move"], [row])


def timing(_seeds: int) -> None:
    def rows() -> Iterator[list[str]]:
        for shape in ((3, 8, 5), (10, 10, 5)):
            agent = Agent(GridWorld(shape=shape, seed=FIRST_SEED), seed=FIRST_SEED)
            steps = [_milliseconds(agent.step) for _ in range(400)]
            megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            unseen = [GridWorld(shape=shape, seed=-1 - number) for number in range(UNSEEN_BOARDS)]
            queries = [_milliseconds(partial(agent.theory.legal_moves, world.board)) for world in unseen]
            yield [
                " x ".join(map(str, shape)),
                *(f"{value:.0f} ms" for value in (median(steps), quantiles(steps, n=20)[-1], max(steps))),
                f"{median(queries):.1f} ms",
                f"{megabytes:.0f} MB",
                f"{score(0, agent.theory, unseen).wrong_moves:.1f}",
            ]

    header = [
        "Board",
        "Step: median",
        "95%",
        "Longest",
        "`legal_moves`",
        "Peak memory",
        "Wrong moves after 400",
    ]
    print_table(header, rows())


def _milliseconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return 1000 * (time.process_time() - start)


def _spread(attempts: Iterable[float]) -> str:
    """The median, and the worst seed."""
    values = list(attempts)
    return "{} ({})".format(
        *("never" if v == math.inf else f"{v:.0f}" for v in (median(values), max(values)))
    )


def _exact(each: list[Curve]) -> str:
    return f"{sum(not curve.points[-1].wrong_moves for curve in each)} of {len(each)}"


def _state(each: list[Curve], attempts: int) -> str:
    middle = Point(*map(median, zip(*(curve.at(attempts) for curve in each), strict=True)))
    return f"{middle.wrong_moves:.1f}, {middle.precision:.3f}, {middle.recall:.3f}, {middle.accuracy:.2%}"


def main() -> None:
    parts = {part.__name__: part for part in (timing, paper, sorters, noise)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(parts)}; all by default")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--worlds", nargs="+", choices=[*VARIANTS, *TELLINGS], help="of the part sorters")
    arguments = parser.parse_args()
    parts["sorters"] = partial(sorters, names=arguments.worlds)
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in arguments.parts or parts:
        parts[name](arguments.seeds)


if __name__ == "__main__":
    main()

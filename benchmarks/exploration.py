"""How fast the agent learns the sorter's rules, scored over every move of 20 boards that it never saw.

    python -m benchmarks.exploration [paper] [plain] [sorters] [noise] [timing] [--seeds N] [--worlds W ...]

With 10 seeds, `paper` and `plain` take about 2 minutes each, `sorters` 4, `noise` 1 and `timing` half of one.
"""

import argparse
import math
import resource
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from statistics import mean, median, quantiles
from typing import NamedTuple

from benchmarks.common import print_table
from benchmarks.exploration_worlds import TELLINGS, VARIANTS
from benchmarks.plain_sorter import PlainSorter
from cospal_agent import Agent
from cospal_agent.agent.trial import STRATEGIES
from cospal_agent.exploration import CASES, Case, Point, score
from cospal_agent.games.sorter.rules import SORTERS
from cospal_agent.grid_world import GridWorld

FIRST_SEED = 100  # the agent's settings were chosen on lower ones
PAPER_ACCURACIES = (0.9928, 0.9957)  # passive, bootstrap
ATTEMPTS = 1000
MakeWorld = Callable[..., GridWorld]


class Curve(NamedTuple):
    points: list[Point]  # one for each set of rules
    fourth_legal: float  # the attempt after which the paper's curves begin
    finished: float

    def reaches(self, accuracy: float) -> float:
        return next((point.attempts for point in self.points if point.accuracy >= accuracy), math.inf)

    @property
    def exact_from(self) -> float:
        """The attempt from which no theory has a wrong move."""
        last_wrong = max(number for number, point in enumerate(self.points) if point.wrong_moves)
        return self.points[last_wrong + 1].attempts if last_wrong + 1 < len(self.points) else math.inf


def curve(make: MakeWorld, seed: int, strategy: str, attempts: int, plain: bool) -> Curve:
    """A run ends early when the strategy has nothing left to test."""
    world = make(seed=seed)
    agent = Agent(PlainSorter(world, seed) if plain else world, strategy, seed)
    unseen = []
    for other in (make(seed=-1 - number) for number in range(CASES)):
        game = PlainSorter(other, seed) if plain else other
        legal = game.legal_actions() if plain else {("move", *move) for move in other.legal_moves()}
        unseen.append(Case(agent.signature.observe(game), legal))
    points, successes = [score(0, agent.theory, unseen)], []
    while agent.attempts < attempts and not agent.finished:
        rules = agent.theory.rules
        if agent.step().legal:
            successes.append(agent.attempts)
        if agent.theory.rules != rules:
            points.append(score(agent.attempts, agent.theory, unseen))
    fourth = successes[3] if len(successes) > 3 else math.inf
    return Curve(points, fourth, agent.attempts if agent.finished else math.inf)


def curves(
    make: MakeWorld, seeds: int, strategy: str = "curious", attempts: int = ATTEMPTS, plain: bool = False
) -> list[Curve]:
    return [curve(make, seed, strategy, attempts, plain) for seed in range(FIRST_SEED, FIRST_SEED + seeds)]


def paper(seeds: int) -> None:
    """As in the paper, moves are tried on a board that they do not change."""
    fixed = partial(GridWorld, fixed=True)
    _print_progress((f"`{name}`", curves(fixed, seeds, name)) for name in STRATEGIES)


def plain(seeds: int) -> None:
    _print_progress([("plain", curves(GridWorld, seeds, plain=True))])


def _print_progress(runs: Iterable[tuple[str, list[Curve]]]) -> None:
    print_table(
        ["Actions to", "Fourth legal move", "99.28%", "99.57%", "No wrong move", "Exact at the end"],
        (
            [
                name,
                _spread(curve.fourth_legal for curve in each),
                *(_spread(curve.reaches(accuracy) for curve in each) for accuracy in PAPER_ACCURACIES),
                _spread(curve.exact_from for curve in each),
                _exact(each),
            ]
            for name, each in runs
        ),
    )


def sorters(seeds: int, names: list[str] | None = None) -> None:
    worlds: dict[str, MakeWorld] = {name: partial(GridWorld, rules=rules) for name, rules in VARIANTS.items()}

    def row(name: str) -> list[str]:
        each = curves((worlds | TELLINGS)[name], seeds)
        return [
            f"`{name}`",
            _spread(curve.exact_from for curve in each),
            _spread(curve.finished for curve in each),
            _exact([curve for curve in each if curve.finished < math.inf]),
            f"{max(curve.points[-1].wrong_moves for curve in each):.2f}",
        ]

    header = ["World", "No wrong move", "Nothing left to test", "Exact then", "Wrong moves, worst seed"]
    print_table(header, map(row, names or SORTERS))


def noise(seeds: int) -> None:
    each = curves(partial(GridWorld, noise=0.03), seeds, attempts=600)
    scores = [curve.points[-1].f1 for curve in each]
    row = [f"{median(scores):.4f}", f"{min(scores):.4f}", _exact(each)]
    print_table(["F1 after 600 actions: median", "Worst seed", "Seeds with no wrong move"], [row])


def timing(_seeds: int) -> None:
    def rows() -> Iterator[list[str]]:
        for shape, attempts in ((3, 8, 5), 400), ((10, 10, 5), 400), ((20, 20, 5), 60):
            agent = Agent(GridWorld(shape=shape, seed=FIRST_SEED), seed=FIRST_SEED)
            steps = [_milliseconds(agent.step) for _ in range(attempts)]
            megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            yield [
                " x ".join(map(str, shape)),
                str(attempts),
                *(f"{value:.0f} ms" for value in (median(steps), mean(steps), quantiles(steps, n=20)[-1])),
                f"{megabytes:.0f} MB",
            ]

    print_table(["Board", "Steps", "Median", "Mean", "95%", "Peak memory"], rows())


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


def main() -> None:
    parts = {part.__name__: part for part in (timing, paper, plain, sorters, noise)}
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

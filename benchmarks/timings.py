"""Every command and API entry on small input, usual input, and ten times that."""

import random
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.common import LAB, print_table, run
from cospal_agent import Agent
from cospal_agent.games.sorter.random_boards import random_board
from cospal_agent.grid_world import GridWorld
from cospal_agent.solving import solve
from mdl_learner import induce
from mdl_learner.recognition import Model, Recogniser, classify, cross_validate, evaluate, learn, segment_runs
from mdl_learner.recordings import read

MINUTES = (2, 20, 200)  # of each of five behaviours
ATTEMPTS = (30, 300, 3000)
SHAPES = ((2, 3, 3), (3, 8, 5), (10, 12, 10))
EXAMPLES = (100, 1000, 10_000)

COMMANDS = {
    "`--help`": "--help",
    "`simulate`": "simulate -o run.csv --minutes {minutes} --seed 71",
    "`simulate`, to a bag": "simulate -o run.mcap --minutes {minutes} --seed 72",
    "`inspect`, bag": "inspect run.mcap",
    "`learn`": "learn run.csv -o model.json",
    "`learn`, bag": "learn run.mcap -o other.json",
    "`classify`, bag": "classify model.json run.mcap",
    "`segment`, bag": "segment model.json run.mcap",
    "`evaluate`, bag": "evaluate model.json run.mcap",
    "`learn --report`": "learn run.csv -o model.json --report learn.html",
    "`evaluate --report`": "evaluate model.json run.mcap --report evaluate.html",
    "`cross-validate`": "cross-validate run.csv",
    "`discover`": "discover run.csv -o found.json",
    "`show`": "show model.json",
    "`combine`": "combine model.json and chasing patrolling -o both.json",
    "`explore --strategy bootstrap`": "explore --strategy bootstrap --attempts {attempts}",
    "`solve`": "solve ../trials.jsonl --shape {shape}",
    "`induce`": "induce family.b",
}


def write_family(folder: Path, examples: int) -> None:
    """A task for `induce`: grandmothers in a random family tree."""
    rng = random.Random(0)
    parents = {
        child: (rng.randrange(0, child, 2), rng.randrange(1, child, 2)) for child in range(2, examples)
    }
    lines = [":- modeh(1, granny(+p, +p)).", ":- modeb(*, parent(-p, +p)).", ":- modeb(1, parent(+p, +p))."]
    lines += [":- modeb(1, female(+p)).", *(f"female(p{person})." for person in range(0, examples, 2))]
    lines += [f"parent(p{parent}, p{child})." for child, both in parents.items() for parent in both]
    (folder / "family.b").write_text("\n".join(lines))
    grannies = {child: {parents[p][0] for p in both if p in parents} for child, both in parents.items()}
    true = {(granny, child) for child in parents for granny in grannies[child]}
    near = {(parents[father][1], child) for child, (_, father) in parents.items() if father in parents}
    false = (near | {(rng.randrange(examples), child) for child in parents}) - true
    for suffix, pairs in ((".f", true), (".n", false)):
        (folder / f"family{suffix}").write_text("".join(f"granny(p{a}, p{b}).\n" for a, b in sorted(pairs)))


def timed(action: Callable[[], object], times: int = 1) -> str:
    start = time.perf_counter()
    for _ in range(times):
        action()
    milliseconds = (time.perf_counter() - start) / times * 1000
    return f"{milliseconds:,.0f} ms" if milliseconds >= 10 else f"{milliseconds:.2g} ms"


def commands(folder: Path, size: int) -> Iterator[tuple[str, str]]:
    write_family(folder, EXAMPLES[size])
    values = {"minutes": MINUTES[size], "attempts": ATTEMPTS[size], "shape": "x".join(map(str, SHAPES[size]))}
    for name, command in COMMANDS.items():
        yield name, f"{run(*LAB, *command.format(**values).split(), cwd=folder).seconds:.2f} s"


def api(folder: Path, size: int) -> Iterator[tuple[str, str]]:
    data, model = read(folder / "run.csv"), Model.load(folder / "other.json")
    yield "`read`, CSV", timed(lambda: read(folder / "run.csv"))
    yield "`learn`", timed(lambda: learn(data.windows, data.alphabet))
    yield "`Model.load`", timed(lambda: Model.load(folder / "model.json"))
    yield "`classify`", timed(lambda: classify(model, data.windows))
    yield "`segment_runs`", timed(lambda: segment_runs(model, data.runs))
    yield "`evaluate`", timed(lambda: evaluate(model, data.windows))
    yield "`cross_validate`", timed(lambda: cross_validate(data.windows, data.alphabet))
    recogniser, track = Recogniser(model), iter(data.runs[0].positions)
    yield "`Recogniser.step`", timed(lambda: recogniser.step(next(track)), times=1000)

    string = data.runs[0].symbols[: EXAMPLES[size]].tolist()
    machine = induce([string], 16)
    yield "`induce`, the paper's", timed(lambda: induce([string], 16))
    yield "`Automaton.cost`", timed(lambda: machine.cost(string))

    agent = Agent(GridWorld(seed=71))
    for _ in range(300):
        agent.step()
    agent.world = world = GridWorld(random_board(random.Random(71), SHAPES[size], solvable=True))
    yield "`Agent.step`, mean of the first 50", timed(Agent(GridWorld(shape=SHAPES[size])).step, times=50)
    yield "`Theory.legal_moves`", timed(lambda: agent.theory.legal_moves(world))
    yield "`solve`", timed(lambda: solve(world, agent))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        run(*LAB, "explore", "--log", Path(scratch, "trials.jsonl"), "--attempts", 400)
        folders = [Path(tempfile.mkdtemp(dir=scratch)) for _ in MINUTES]
        for title, measure in (("Command", commands), ("API", api)):
            columns = [dict(measure(folder, size)) for size, folder in enumerate(folders)]
            rows = ([name, *(column[name] for column in columns)] for name in columns[0])
            print_table([title, "Small", "Usual", "Ten times"], rows)


if __name__ == "__main__":
    main()

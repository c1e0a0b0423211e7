"""How fast the agent learns PDDL domains, judged on states of problems that it was not taught in.

    python -m benchmarks.games [domains] [noise] [--olam PYTHON] [--seeds N] [--only NAME ...]

`domains` are the planning domains of the benchmark data, and `noise` our own four with 3% wrong reports.
PYTHON has `pip install olam`. OLAM then adds up to 90 seconds for each domain.
"""

import argparse
import json
import math
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.common import DATA, print_table
from benchmarks.game_scoring import Case, Noisy, cases, first_fault
from cospal_agent import Agent, Theory
from cospal_agent.agent.game import Signature
from cospal_agent.agent.rules import Rule
from cospal_agent.agent.schemas import And, Atom, Effect
from cospal_agent.games.pddl import PddlGame
from cospal_agent.solving import solve

OWN_DOMAINS = Path(__file__).parent / "domains"
FIRST_SEED = 100  # the agent's settings were chosen on lower ones
ATTEMPTS, NOISY_ATTEMPTS, NOISE = 300, 200, 0.03
CALM = 40  # attempts for which right rules must stay right before a run without noise is cut short
OLAM_SECONDS = 90


class Result(NamedTuple):
    attempts: float  # after which every theory was right
    seconds: float  # of CPU, up to then


NEVER = Result(math.inf, math.inf)


def right_from(history: Iterable[tuple[Theory, float]], tests: list[Case], calm: float = math.inf) -> Result:
    """`history` has the theory and the CPU time after each attempt."""
    result, last = NEVER, None
    for attempts, (theory, seconds) in enumerate(history, 1):
        if theory is not last:
            result = NEVER if first_fault(theory, tests) else min(result, Result(attempts, seconds))
        last = theory
        if attempts >= result.attempts + calm:
            break
    return result


def learning(agent: Agent, attempts: int) -> Iterator[tuple[Theory, float]]:
    seconds = 0.0
    while agent.attempts < attempts and not agent.finished:
        began = time.process_time()
        agent.step()
        seconds += time.process_time() - began
        yield agent.theory, seconds


def olam(python: str, folder: Path) -> Iterator[tuple[Theory, float]]:
    domain, problem = (folder.resolve() / f"{name}.pddl" for name in ("domain", "learn"))
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "models.jsonl")
        command = [python, Path(__file__).with_name("olam_peer.py"), domain, problem, str(ATTEMPTS), output]
        process = psutil.Popen(command, cwd=scratch, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        with suppress(psutil.TimeoutExpired):
            process.wait(OLAM_SECONDS)
        with suppress(psutil.NoSuchProcess):
            for each in [*process.children(recursive=True), process]:
                each.kill()
        lines = output.read_text().split("\n")[1:-1]
    signature = Signature(PddlGame(domain, problem))
    for record in map(json.loads, lines):
        yield _theory_of(record["actions"], signature), record["seconds"]


def _theory_of(actions: dict, signature: Signature) -> Theory:
    def atom(action: str, name: str, args: list[str]) -> Atom:
        names = {f"param_{n}": parameter for n, parameter in enumerate(signature.parameters(action), 1)}
        return Atom(name, tuple(names.get(arg, arg) for arg in args))

    rules = [
        Rule(n, And(tuple(atom(n, *need) for need in a["needs"])), signature) for n, a in actions.items()
    ]
    effects = {n: [Effect(atom(n, *fact), adds) for fact, adds in a["effects"]] for n, a in actions.items()}
    return Theory(signature, rules, effects)


def domains(folders: list[Path], seeds: range, python: str | None) -> None:
    def row(folder: Path) -> list[str]:
        domain, results, solved = folder / "domain.pddl", [], 0
        tests = cases(domain, sorted(folder.glob("test*.pddl")))
        for seed in seeds:
            agent = Agent(PddlGame(domain, folder / "learn.pddl"), seed=seed)
            results.append(right_from(learning(agent, ATTEMPTS), tests, CALM))
            solved += solve(game := PddlGame(domain, folder / "test1.pddl"), agent, game.goal).complete
        peer = _cells([right_from(olam(python, folder), tests)]) if python else []
        return [folder.name, *_cells(results), f"{solved} of {len(seeds)}", *peer]

    header = ["Domain", "Attempts until right", "CPU", "`test1` solved"]
    print_table(header + ["OLAM: attempts", "CPU"] * bool(python), map(row, folders))


def noise(folders: list[Path], seeds: range) -> None:
    def row(folder: Path) -> list[str]:
        domain, problem = folder / "domain.pddl", folder / "test1.pddl"
        tests, results, alike = cases(domain, [problem]), [], 0
        for seed in seeds:
            agent = Agent(Noisy(PddlGame(domain, folder / "learn.pddl"), NOISE, seed), seed=seed)
            results.append(right_from(learning(agent, NOISY_ATTEMPTS), tests))
            with tempfile.TemporaryDirectory() as scratch:
                (exported := Path(scratch, "learned.pddl")).write_text(agent.theory.to_pddl())
                alike += not first_fault(agent.theory, cases(exported, [problem]))
        exact = sum(result != NEVER for result in results)
        return [folder.name, _cells(results)[0], f"{exact} of {len(seeds)}", f"{alike} of {len(seeds)}"]

    header = ["Game", "Attempts until exact", f"Exact after {NOISY_ATTEMPTS}", "Exported PDDL acts alike"]
    print_table(header, map(row, folders))


def _cells(results: list[Result]) -> list[str]:
    """The median, with the worst seed in brackets."""
    attempts, seconds = zip(*results, strict=True)
    middle, worst = ("never" if n == math.inf else f"{n:.0f}" for n in (median(attempts), max(attempts)))
    spread = f"{middle} ({worst})" if len(results) > 1 else middle
    return [spread, "" if middle == "never" else f"{median(seconds):.2f} s"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="domains, noise; both by default")
    parser.add_argument("--olam", metavar="PYTHON")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="of domains")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {"domains", "noise"}:
        parser.error(f"no such part: {', '.join(unknown)}")
    seeds = range(FIRST_SEED, FIRST_SEED + arguments.seeds)

    def within(root: Path) -> list[Path]:
        folders = sorted(path.parent for path in root.glob("*/domain.pddl"))
        return [folder for folder in folders if folder.name in (arguments.only or [folder.name])]

    if "domains" in (arguments.parts or ["domains"]):
        domains(within(DATA / "games"), seeds, arguments.olam)
    if "noise" in (arguments.parts or ["noise"]):
        noise(within(OWN_DOMAINS), seeds)


if __name__ == "__main__":
    main()

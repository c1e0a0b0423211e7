"""`solve` with learned theories, in games that the learner never saw.

Run: python -m benchmarks.solving [pddl] [sorter] [commands] [--downward PATH/fast-downward.py]
"""

import argparse
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import mean, median
from typing import Any

from benchmarks.common import DATA, LAB, print_table, run
from cospal_agent import Agent
from cospal_agent.agent.planning import plan
from cospal_agent.games.pddl import PddlGame
from cospal_agent.games.sorter.board import Board
from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.games.sorter.random_boards import jumbled, random_board
from cospal_agent.grid_world import GridWorld
from cospal_agent.solving import solve

PARTS = ("pddl", "sorter", "commands")
THEORIES = 3
MAX_ATTEMPTS = 1000
# The shape, whether every piece has a hole, and how many boards.
CASES = [((3, 8, 5), True, 30), ((3, 8, 5), False, 30), ((10, 10, 5), True, 3)]


def taught(game: Any, seed: int = 0) -> Agent:
    agent = Agent(game, seed=seed)
    while not agent.finished and agent.attempts < MAX_ATTEMPTS:
        agent.step()
    return agent


def pddl_rows(folder: Path, downward: Path | None) -> Iterator[list[object]]:
    for game in sorted((DATA / "games").iterdir()):
        agent = taught(PddlGame(game / "domain.pddl", game / "learn.pddl"))
        (folder / "learned.pddl").write_text(agent.theory.to_pddl())
        test = PddlGame(game / "domain.pddl", game / "test1.pddl")
        start = time.process_time()
        plan(agent.theory.schemas, test.objects(), test.facts(), test.goal)
        seconds = time.process_time() - start
        solution = solve(test, agent)
        row = [game.name, "yes" if solution.complete else "no", len(solution.steps)]
        row += [sum(not step.done for step in solution.steps), f"{seconds:.2f} s"]
        if downward:
            peer = run(
                sys.executable,
                downward,
                "--alias",
                "lama-first",
                "learned.pddl",
                game / "test1.pddl",
                cwd=folder,
            )
            found = [
                tuple(a.split()) for a in re.findall(r"^\((.*)\)$", (folder / "sas_plan").read_text(), re.M)
            ]
            test.reshuffle()
            row += [len(found) if all(map(test.attempt, found)) else "illegal", f"{peer.cpu_seconds:.2f} s"]
        yield row


def most_that_fit(board: Board) -> int:
    return (
        Counter(hole.kind for hole in board.holes) & Counter(piece.kind for piece in board.pieces)
    ).total()


def sorter_rows(agents: list[Agent]) -> Iterator[list[object]]:
    for shape, solvable, boards in CASES:
        solutions, seconds = [], []
        for number in range(boards):
            rng = Random(f"unseen {number}")
            game = SorterGame(GridWorld(jumbled(rng, random_board(rng, shape, solvable))))
            start = time.process_time()
            solutions.append(solve(game, agents[number % len(agents)]))
            seconds.append(time.process_time() - start)
        yield [
            " x ".join(map(str, shape)),
            "one for each hole" if solvable else "more than holes",
            f"{sum(len(s.inserted) == most_that_fit(s.board) for s in solutions)} of {boards}",
            f"{mean(len(solution.steps) for solution in solutions):.1f}",
            sum(not step.done for solution in solutions for step in solution.steps),
            f"{median(seconds):.2f} s",
        ]


def command_rows(folder: Path) -> Iterator[list[object]]:
    for arguments in (
        ["explore", "--log", "trials.jsonl"],
        ["explore", "--log", "trials.jsonl", "--attempts", "1"],
        ["solve", "trials.jsonl"],
    ):
        result = run(*LAB, *arguments, cwd=folder)
        yield [f"`{' '.join(arguments)}`", f"{result.cpu_seconds:.1f} s", f"{result.megabytes:.0f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, metavar="|".join(PARTS))
    parser.add_argument("--downward", type=lambda path: Path(path).resolve(), help="Fast Downward's driver")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if "commands" in options.parts:  # first, while this process is small
            print_table(["Command", "CPU", "Memory"], command_rows(Path(folder)))
        if "pddl" in options.parts:
            peer = ["Fast Downward's moves", "Its CPU"] if options.downward else []
            header = ["Domain", "Goal reached", "Moves", "Failed", "CPU to plan", *peer]
            print_table(header, pddl_rows(Path(folder), options.downward))
    if "sorter" in options.parts:
        agents = [taught(SorterGame(GridWorld(seed=seed)), seed) for seed in range(THEORIES)]
        print("\nWords in the rules:", *(len(" ".join(a.theory.sentences()).split()) for a in agents))
        header = ["Board", "Pieces", "Finished", "Moves, mean", "Failed moves", "CPU a board, median"]
        print_table(header, sorter_rows(agents))


if __name__ == "__main__":
    main()

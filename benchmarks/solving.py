"""`solve` with learned theories, on boards that the learner never saw. Run: python -m benchmarks.solving"""

import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import mean, median

from benchmarks.common import LAB, print_table, run
from cospal_agent.games.sorter.board import Board
from cospal_agent.games.sorter.random_boards import random_board
from cospal_agent.grid_world import GridWorld
from cospal_agent.running.session import Session
from cospal_agent.running.trial_log import read_log
from cospal_agent.solving import solve

THEORIES = 5
# The shape, whether every piece has a hole, and how many boards.
CASES = [((3, 8, 5), True, 100), ((3, 8, 5), False, 100), ((10, 10, 5), True, 5)]


def most_that_fit(board: Board) -> int:
    holes = Counter((hole.kind, hole.orientation) for hole in board.holes)
    return (holes & Counter((piece.kind, piece.orientation) for piece in board.pieces)).total()


def solving_rows(logs: list[Path]) -> Iterator[list[object]]:
    world = GridWorld()
    sessions = [Session(world, earlier=read_log(log)) for log in logs]
    for shape, solvable, boards in CASES:
        solutions, seconds = [], []
        for number in range(boards):
            world.board = random_board(Random(f"unseen {number}"), shape, solvable)
            start = time.process_time()
            solutions.append(solve(world, sessions[number % len(sessions)]))
            seconds.append(time.process_time() - start)
        yield [
            " x ".join(map(str, shape)),
            "one for each hole" if solvable else "many fit no hole",
            f"{sum(len(s.inserted) == most_that_fit(s.board) for s in solutions)} of {boards}",
            f"{mean(len(solution.steps) for solution in solutions):.1f}",
            sum(not step.done for solution in solutions for step in solution.steps),
            f"{median(seconds):.2f} s",
        ]


def command_rows(log: Path) -> Iterator[list[object]]:
    for arguments in (
        ["explore", "--attempts", "10"],
        ["explore", "--attempts", "300"],
        ["explore", "--shape", "10x10x5", "--attempts", "100"],
        ["solve", log.name],
        ["solve", log.name, "--shape", "10x10x5"],
    ):
        result = run(*LAB, *arguments, cwd=log.parent)
        yield [f"`{' '.join(arguments)}`", f"{result.seconds:.2f} s", f"{result.megabytes:.0f} MB"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        logs = [Path(folder) / f"trials{seed}.jsonl" for seed in range(THEORIES)]
        for seed, log in enumerate(logs):
            run(*LAB, "explore", "--seed", seed, "--log", log)
        print_table(["Command", "Time", "Memory"], command_rows(logs[0]))
        header = ["Board", "Pieces", "Finished", "Moves, mean", "Failed moves", "CPU a board, median"]
        print_table(header, solving_rows(logs))


if __name__ == "__main__":
    main()

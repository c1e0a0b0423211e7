"""Reading boards with the camera: `python -m benchmarks.camera [--boards N] [--seed S] [--shallow]`.

The pictures come from `camera_renderer`. `python -m benchmarks.gazebo boards` does the same with Gazebo's.
"""

import argparse
import math
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

import cv2
import numpy as np

from benchmarks.camera_renderer import TABLE, Poses, draw, expose, lay_out, random_board, random_shot
from benchmarks.common import print_table
from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.camera.lens import Lens
from cospal_agent.robot.camera.memory import DOUBTFUL_LOOKS
from cospal_agent.robot.camera.reader import Reader
from cospal_agent.robot.settings import TableSettings, TrackerSettings

SHALLOW = TableSettings(piece_height=0.024, hole_depth=0.009, grip_depth=0.009)
OUTCOMES = ("Read at once", "Read on looking again", "Left in doubt", "Misread")


@dataclass
class Score:
    table: TableSettings = field(default_factory=TableSettings)
    outcomes: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)  # of CPU time, for each frame
    errors: list[float] = field(default_factory=list)  # of each piece's place, m

    def read(self, board: Board, poses: Poses, lens: Lens, frames: Iterable[np.ndarray]) -> str:
        """Look until the top of every stack is read. One wrong piece in one frame is a misread board."""
        cv2.setNumThreads(1)  # as in the node
        reader = Reader(board, self.table, TrackerSettings())
        truth = {piece.name: (piece.cell, piece.orientation) for piece in board.pieces}
        unread, outcome = {piece.name for piece in board.tops.values()}, "Left in doubt"
        for number, frame in enumerate(islice(frames, DOUBTFUL_LOOKS)):
            began = time.thread_time()
            view = reader.read(frame, lens, number)
            self.seconds.append(time.thread_time() - began)
            found = {name: piece for name, piece in view.pieces.items() if piece.cell}
            if any((each.cell, each.orientation) != truth[name] for name, each in found.items()):
                outcome = "Misread"
                break
            self.errors += [math.dist(found[name].pose[:2], poses[name][:2]) for name in unread & set(found)]
            unread -= set(found)
            if not unread:
                outcome = OUTCOMES[number > 0]
                break
        self.outcomes[outcome] += 1
        return outcome

    def print(self) -> None:
        times = " / ".join(f"{1000 * each:.0f}" for each in np.percentile(self.seconds, (50, 99, 100)))
        header = ("Boards", *OUTCOMES, "Worst place, mm", "A frame, ms: median / 99% / worst")
        counts = (self.outcomes[outcome] for outcome in OUTCOMES)
        print_table(header, [(self.outcomes.total(), *counts, f"{1000 * max(self.errors):.1f}", times)])


def scene(seed: int, table: TableSettings = TABLE) -> tuple[Board, Poses, Lens, Iterator[np.ndarray]]:
    rng = np.random.default_rng(seed)
    board, shot = random_board(rng), random_shot(rng)
    poses = lay_out(board, rng, table)
    frame = partial(expose, draw(board, poses, shot, table), shot, rng)
    return board, poses, shot.calibrated(rng), (frame() for _ in range(DOUBTFUL_LOOKS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--boards", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=100_000, help="seeds below this one were used for tuning")
    parser.add_argument("--shallow", action="store_true", help="with the 9 mm holes of config/fr3.yaml")
    arguments = parser.parse_args()
    score = Score(SHALLOW if arguments.shallow else TABLE)
    for seed in range(arguments.seed, arguments.seed + arguments.boards):
        score.read(*scene(seed, score.table))
    score.print()


if __name__ == "__main__":
    main()

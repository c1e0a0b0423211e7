"""The arm and the camera in Gazebo: `python -m benchmarks.gazebo [speed] [moves] [boards] [picture]`.

The grid world's rules choose and score moves here; the physical world does not see them. `make gazebo` prints
the figures for learning.
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import psutil
from sensor_msgs.msg import Image

from benchmarks.camera import Score
from benchmarks.common import print_table
from benchmarks.gazebo_boards import scenes
from cospal_agent.games.sorter.board import Board, Move, ends
from cospal_agent.grid_world import GridWorld
from cospal_agent.world import BoardReset
from induction_lab.demo.gazebo.node import GazeboLab

CONFIG = Path(__file__).parents[1] / "config"
BOARD = CONFIG / "gazebo_board.yaml"
PICTURE = Path(__file__).parents[1] / "docs" / "images" / "gazebo.png"
SPEED = 8  # the real-time factor asked for; two cores do not reach it
PLACES = ("on the board", "on a piece", "on a wrong hole", "on a turned hole", "into its hole")


class Clocks(NamedTuple):
    simulated: float
    wall: float
    cpu: float  # of Gazebo and every node together

    @classmethod
    def of(cls, lab: GazeboLab) -> "Clocks":
        simulated = float(lab.status()["simulated seconds"])
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return cls(simulated, time.monotonic(), sum(sum(each.cpu_times()[:2]) for each in processes))


def gazebo_lab(camera_seed: int | None = None, **bridge: object) -> GazeboLab:
    return GazeboLab(CONFIG / "gazebo.yaml", BOARD, camera_seed, **{"speed": SPEED, **bridge})


def place_of(board: Board, move: Move) -> str:
    source, (x, y, z) = ends(move)
    if z == 0:
        return "into its hole"
    if (x, y) in board.tops:
        return "on a piece"
    if hole := board.hole_at.get((x, y)):
        return "on a turned hole" if hole.kind == board.piece_at[source].kind else "on a wrong hole"
    return "on the board"


def legal_moves(lab: GazeboLab, rng: Random) -> Iterator[tuple[str, bool]]:
    """Random legal moves, each kind of place equally likely, and whether the board ended as it should."""
    while True:
        board, choices = lab.world.board, defaultdict(list)
        for move in sorted(GridWorld(board).legal_moves()):
            choices[place_of(board, move)].append(move)
        place = rng.choice(list(choices))
        move = rng.choice(choices[place])
        try:
            yield place, lab.world.attempt(move) and lab.world.board == board.moved(move)
        except BoardReset as reset:
            print(f"{move}: {reset}", file=sys.stderr)
            yield place, False


def harm(lab: GazeboLab) -> tuple[str, str]:
    status = lab.status()
    return status["gripper contacts with the board"], status["resets"]


def speed(arguments: argparse.Namespace) -> None:
    began = time.monotonic()
    with gazebo_lab(arguments.seed) as lab:
        start_up, start, count = time.monotonic() - began, Clocks.of(lab), 0
        for _ in legal_moves(lab, Random(arguments.seed)):
            count += 1
            if time.monotonic() > start.wall + 30:
                break
        simulated, wall, cpu = (now - then for now, then in zip(Clocks.of(lab), start, strict=True))
    header = ("Real-time factor", "By CPU time", "Simulated seconds a move", "Moves a minute", "Start-up, s")
    figures = (simulated / wall, simulated / cpu, simulated / count, 60 * count / wall, start_up)
    print_table(header, [[f"{figure:.1f}" for figure in figures]])


def moves(arguments: argparse.Namespace) -> None:
    with gazebo_lab(arguments.seed) as lab:
        outcomes = Counter(islice(legal_moves(lab, Random(arguments.seed)), arguments.count))
        cells = [
            f"{outcomes[place, True]} of {outcomes[place, True] + outcomes[place, False]}" for place in PLACES
        ]
        total = f"{sum(outcomes[place, True] for place in PLACES)} of {arguments.count}"
        header = ("All", *map(str.capitalize, PLACES), "Board contacts", "Pieces lost")
        print_table(header, [(total, *cells, *harm(lab))])


def boards(arguments: argparse.Namespace) -> None:
    score = Score()
    with closing(scenes(Board.load(BOARD), arguments.seed)) as rendered:
        for scene in islice(rendered, arguments.count):
            score.read(*scene)
    score.print()


def picture(_arguments: argparse.Namespace) -> None:
    """The arm in the middle of a move."""
    import PIL.Image

    images: list[Image] = []
    with gazebo_lab(camera=True, speed=1) as lab:
        lab.node.create_subscription(Image, "gazebo_bridge/image", images.append, 1)
        lab.world.attempt((0, 3, 1, 2, 5, 0))
        lab.world.attempt((2, 0, 1, 0, 1, 0))
        images.clear()
        lab.world.attempt((1, 7, 1, 2, 7, 0))
    image = images[len(images) * 5 // 8]
    PIL.Image.frombytes("RGB", (image.width, image.height), bytes(image.data)).save(PICTURE, optimize=True)


def main() -> None:
    parts = {part.__name__: part for part in (speed, moves, boards, picture)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts), help="by default, all but the picture")
    parser.add_argument("--seed", type=int, default=1, help="0 was used for tuning")
    parser.add_argument("--count", type=int, default=100, help="of the moves, and of the boards")
    arguments = parser.parse_args()
    for part in arguments.parts or list(parts)[:-1]:
        if part not in parts:
            parser.error(f"no part is called {part}")
        parts[part](arguments)


if __name__ == "__main__":
    main()

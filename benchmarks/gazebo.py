"""The arm in Gazebo: `python -m benchmarks.gazebo [speed] [moves] [curious] [bootstrap] [picture]`.

The grid world's rules choose and score moves here; neither the physical world nor the agent sees them.
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from random import Random

from sensor_msgs.msg import Image

from benchmarks.common import print_table
from benchmarks.gazebo_lab import Clocks, GazeboLab
from cospal_agent import Agent
from cospal_agent.games.sorter.board import Board, ends
from cospal_agent.grid_world import GridWorld
from cospal_agent.solving import solve
from cospal_agent.world import BoardReset, Move

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "gazebo.png"
SPEED = 8  # the real-time factor asked for; two cores do not reach it
PLACES = ("on the board", "on a piece", "on a wrong hole", "on a turned hole", "into its hole")
PACE = ("Real-time factor", "By CPU time")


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


def fresh_move(rng: Random, board: Board, allowed: set[Move], number: int) -> Move:
    """Every other move is predicted legal. Half of the rest are near misses: a piece, to about a surface."""
    if number % 2 == 0 and allowed:
        return rng.choice(sorted(allowed))
    cells = list(product(*map(range, board.shape)))
    sources, targets = cells, cells
    if number % 4 == 1:
        sources = list(board.piece_at)
        targets = [cell for cell in cells if 0 <= cell[2] - board.height(cell[:2]) <= 2]
    return rng.choice([(*a, *b) for a, b in product(sources, targets) if (*a, *b) not in allowed])


def pace(spent: Clocks) -> tuple[str, str]:
    return f"{spent.simulated / spent.wall:.1f}", f"{spent.simulated / spent.cpu:.1f}"


def harm(lab: GazeboLab) -> tuple[str, str]:
    report = lab.report()
    return report["gripper contacts with the board"], report["resets"]


def speed(seed: int) -> None:
    began = time.monotonic()
    with GazeboLab(speed=SPEED) as lab:
        start_up, start, count = time.monotonic() - began, lab.clocks(), 0
        for _ in legal_moves(lab, Random(seed)):
            count += 1
            if time.monotonic() > start.wall + 45:
                break
        spent = lab.clocks().since(start)
    header = (*PACE, "Simulated seconds a move", "Moves a minute", "Start-up, s")
    row = (*pace(spent), f"{spent.simulated / count:.1f}", round(60 * count / spent.wall), f"{start_up:.1f}")
    print_table(header, [row])


def moves(seed: int) -> None:
    with GazeboLab(speed=SPEED) as lab:
        outcomes = Counter(
            outcome for _, outcome in zip(range(100), legal_moves(lab, Random(seed)), strict=False)
        )
        cells = [
            f"{outcomes[place, True]} of {outcomes[place, True] + outcomes[place, False]}" for place in PLACES
        ]
        total = f"{sum(outcomes[place, True] for place in PLACES)} of 100"
        header = ("All", *map(str.capitalize, PLACES), "Board contacts", "Pieces lost")
        print_table(header, [(total, *cells, *harm(lab))])


def learn(strategy: str, seed: int) -> None:
    rng = Random(seed)
    with GazeboLab(seed=seed, speed=SPEED) as lab:
        world, start = lab.world, lab.clocks()
        agent = Agent(world, strategy, seed)
        tried, agreed, last_surprise = 0, 0, 0
        while tried < 300 and not agent.finished:
            tried += 1
            with suppress(BoardReset):
                trial = agent.step()
                last_surprise = tried if trial.predicted != trial.legal else last_surprise
                print(f"{strategy} {tried}: {trial.move} {trial.legal}", file=sys.stderr)
        theory, right = agent.theory, Counter[bool]()
        for number in range(100):
            board = world.board
            allowed = theory.legal_moves(board)
            move = fresh_move(rng, board, allowed, number)
            with suppress(BoardReset):
                legal = world.attempt(move)
                right[move in allowed] += legal == (move in allowed)
                agreed += legal == (move in GridWorld(board).legal_moves())
        solution = solve(world, agent)
        spent = lab.clocks().since(start)
        row = {
            "Strategy": f"`{strategy}`",
            "Attempts": tried,
            "Last surprise": last_surprise,
            "Predicted, of 100": f"{right.total()} ({right[True]} legal, {right[False]} illegal)",
            "Physics agrees with the grid": f"{agreed} of 100",
            "`solve`": f"{len(solution.inserted)} of {len(board.pieces)} in {len(solution.steps)} moves",
            **dict(zip(("Board contacts", "Pieces lost", *PACE), (*harm(lab), *pace(spent)), strict=True)),
            "Simulated minutes": f"{spent.simulated / 60:.0f}",
        }
    print(theory.to_prolog(), file=sys.stderr)
    print_table(list(row), [list(row.values())])


def picture(_seed: int) -> None:
    """The arm in the middle of a move."""
    import PIL.Image

    images: list[Image] = []
    with GazeboLab(camera=True) as lab:
        lab.node.create_subscription(Image, "gazebo_bridge/image", images.append, 1)
        lab.world.attempt((0, 3, 1, 2, 5, 0))
        lab.world.attempt((2, 0, 1, 0, 1, 0))
        images.clear()
        lab.world.attempt((1, 7, 1, 2, 7, 0))
    image = images[len(images) * 5 // 8]
    PIL.Image.frombytes("RGB", (image.width, image.height), bytes(image.data)).save(PICTURE, optimize=True)


def main() -> None:
    parts: dict[str, Callable[[int], None]] = {
        "speed": speed,
        "moves": moves,
        "curious": lambda seed: learn("curious", seed),
        "bootstrap": lambda seed: learn("bootstrap", seed),
        "picture": picture,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts), help="by default, all but the picture")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for part in arguments.parts or list(parts)[:-1]:
        if part not in parts:
            parser.error(f"no part is called {part}")
        parts[part](arguments.seed)


if __name__ == "__main__":
    main()

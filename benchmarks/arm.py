"""A thousand checked visits of a seven-joint arm, and what the checks cost. Run: python -m benchmarks.arm"""

import math
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.common import DATA, print_table
from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.arm import Pose
from cospal_agent.robot.perception import STEP
from cospal_agent.robot.planning import Planner, Posture
from cospal_agent.robot.settings import PhysicalSettings
from cospal_agent.robot.surroundings import Surroundings
from cospal_agent.robot.urdf import Urdf

VISITS = 1000
BOARD = Board()  # the paper's
HOME = np.radians([0, -45, 0, -135, 0, 90, 45])  # Franka's own
SETTINGS = PhysicalSettings(
    motion={"board_pose": (0.4, -0.315, 0.03, 0)},
    arm={"base_link": "l0", "tool_link": "l8", "tool_length": 0.1129},
)


def seven_joint_planner(data: Path = DATA) -> Planner:
    return Planner(Urdf.load(str(data / "faults" / "seven_joints.urdf")), SETTINGS)


def visits(planner: Planner, rng: Random, count: int) -> Iterator[Posture]:
    """The arm at random cells and orientations: across, down and up again, each from where the last ended."""
    table, surroundings = SETTINGS.table, Surroundings(BOARD.shape, SETTINGS)
    ceiling = surroundings.highest_top + SETTINGS.motion.clearance + surroundings.hang
    posture = planner.posture(HOME)
    for _ in range(count):
        height = rng.randrange(1, BOARD.shape[2]) * table.piece_height - table.grip_depth
        grasp = Pose(*surroundings.centre(rng.choice(BOARD.columns())), height, rng.randint(-2, 2) * STEP)
        for pose in (grasp._replace(z=ceiling), grasp, grasp._replace(z=ceiling)):
            posture = posture.after(surroundings.to_arm(pose), surroundings.obstacles({}, pose, pose))
            if pose == grasp:
                yield posture


def main() -> None:
    planner, rows = seven_joint_planner(), []
    lower, upper = planner.kinematics.lower, planner.kinematics.upper
    for seed in range(2):
        start = time.process_time()
        joints = np.array([posture.positions for posture in visits(planner, Random(seed), VISITS)])
        milliseconds = (time.process_time() - start) / (3 * VISITS) * 1000
        room = np.minimum(joints - lower, upper - joints).min(axis=1)
        first, last = (f"{math.degrees(part.min()):.0f}" for part in np.split(room, 2))
        rows.append([seed, len(joints), first, last, f"{milliseconds:.1f}"])
    header = ["Seed", "Visits", "Nearest limit in the first half, degrees", "In the second", "CPU a move, ms"]
    print_table(header, rows)


if __name__ == "__main__":
    main()

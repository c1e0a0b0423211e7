"""The board's place in the arm's frame, and what stands around the arm there."""

import cmath
import math

import numpy as np

from cospal_agent.games.sorter.board import Column
from cospal_agent.robot.arm import Obstacle, Pose, Refused
from cospal_agent.robot.collisions import SPACING, Collisions
from cospal_agent.robot.perception import Pieces
from cospal_agent.robot.settings import MotionSettings, PhysicalSettings, required
from cospal_agent.robot.solids import shifted, solid
from cospal_agent.robot.urdf import Shape
from cospal_agent.world import HardwareFault, NeedsOperator

PIECE_WIDTH = 0.88  # share of the pitch: the circle around the widest piece
RIM = 0.2  # share of the pitch by which the board reaches past its cells
TABLE_SIZE = (10.0, 10.0, 1.0)  # metres: further than any arm reaches


def listed_boxes(motion: MotionSettings) -> list[Obstacle]:
    """The user's boxes, larger by the clearance on every side."""
    return [
        Obstacle(
            f"the box {name}",
            Pose(*((a + b) / 2 for a, b in zip(low, high, strict=True))),
            tuple(abs(b - a) + 2 * motion.clearance for a, b in zip(low, high, strict=True)),
        )
        for name, low, high in motion.box_corners()
    ]


class Surroundings:
    """Poses are in the board's frame, unless a name says otherwise."""

    def __init__(self, shape: tuple[int, int, int], settings: PhysicalSettings) -> None:
        self.shape, self._table, self._motion = shape, settings.table, settings.motion
        self._near = 2 * settings.tracker.tolerance
        x, y, self._height, yaw = required(settings.motion.board_pose, "motion.board_pose")
        self._origin, self._yaw = complex(x, y), math.radians(yaw)
        self._far = self.centre((shape[0] - 1, shape[1] - 1))
        self.hang = self._table.piece_height - self._table.grip_depth  # of a held piece, below the fingertips
        self.highest_top = (shape[2] - 1) * self._table.piece_height

        self._boxes = listed_boxes(settings.motion)
        floor = min(0.0, self._height - self._table.hole_depth)  # the arm may stand lower than the board
        middle = self.to_arm(Pose(self._far[0] / 2, self._far[1] / 2, (floor - self._height) / 2))
        width, length = ((cells + 2 * RIM) * self._table.pitch for cells in shape[:2])
        self._fixed = [
            *self._boxes,
            Obstacle("the board", middle, (width, length, self._height - floor)),
            Obstacle("the table", Pose(0, 0, floor - TABLE_SIZE[2] / 2), TABLE_SIZE),
        ]
        piece = (PIECE_WIDTH * self._table.pitch / 2, self._table.piece_height)
        load = Shape("cylinder", piece, shifted(0, 0, piece[1] / 2 - self.hang))
        self._load = Collisions([solid("the gripper, or a piece in it,", 1, load)])

    def centre(self, column: Column) -> tuple[float, float]:
        return column[0] * self._table.pitch, column[1] * self._table.pitch

    def to_arm(self, pose: Pose) -> Pose:
        at = self._origin + complex(pose.x, pose.y) * cmath.rect(1, self._yaw)
        return Pose(at.real, at.imag, pose.z + self._height, pose.yaw + self._yaw)

    def from_arm(self, pose: Pose) -> Pose:
        at = (complex(pose.x, pose.y) - self._origin) * cmath.rect(1, -self._yaw)
        return Pose(at.real, at.imag, pose.z - self._height, pose.yaw - self._yaw)

    def obstacles(self, pieces: Pieces, start: Pose, end: Pose) -> list[Obstacle]:
        """What the links must not touch on a move. A piece is none while the fingers are around it."""
        width, height = PIECE_WIDTH * self._table.pitch, self._table.piece_height
        standing = (
            Obstacle(
                name, self.to_arm(Pose(at.x, at.y, at.z - height / 2)), (width, width, height), is_round=True
            )
            for name, at in pieces.items()
            if not any(
                math.dist(tip[:2], at[:2]) < self._near and tip.z < at.z + self._motion.drop
                for tip in (start, end)
            )
        )
        return [*self._fixed, *standing]

    def check_boxes(self, start: Pose, end: Pose) -> None:
        """Refused if the gripper, with a piece in it, would touch a listed box. This holds for any arm."""
        if self._boxes:
            start, end = self.to_arm(start), self.to_arm(end)
            points = np.linspace(start[:3], end[:3], math.ceil(math.dist(start[:3], end[:3]) / SPACING) + 2)
            bodies = np.array([[np.eye(4), shifted(*point)] for point in points[1:]])
            if collision := self._load.first(bodies, self._boxes):
                raise Refused(f"{collision} {end.on_the_way()}")

    def check_workspace(self, pose: Pose) -> None:
        margin = self._motion.margin
        place = f"x = {pose.x:.3f} m, y = {pose.y:.3f} m, z = {pose.z:.3f} m from cell (0, 0)"
        if pose.z <= 0:
            raise HardwareFault(f"the gripper would be in the board, at {place}: check motion.board_pose")
        if not all(-margin <= at <= far + margin for at, far in zip(pose[:2], self._far, strict=True)):
            raise NeedsOperator(
                f"the gripper is outside the workspace, at {place}: "
                "jog it over the board, or check motion.board_pose and motion.margin, then call start"
            )

    def lookouts(self, here: Pose) -> list[Pose]:
        """Places off each edge of the board: level with `here`, and then, for a short arm, with the base.

        The edge that faces the base comes first.
        """
        out = min(2 * self._table.pitch, 0.95 * self._motion.margin)  # from the outer cells' centres
        (far_x, far_y), base = self._far, self.from_arm(Pose(0, 0, 0))
        places = []
        for near in (here, base):
            level = here._replace(x=min(max(near.x, 0), far_x), y=min(max(near.y, 0), far_y))
            sides = [
                (-base.x, level._replace(x=-out)),
                (base.x - far_x, level._replace(x=far_x + out)),
                (-base.y, level._replace(y=-out)),
                (base.y - far_y, level._replace(y=far_y + out)),
            ]
            places += [place for _, place in sorted(sides, reverse=True)]
        return list(dict.fromkeys(places))

    def describe(self, start: Pose, end: Pose) -> str:
        """A move in words, for the operator."""
        column = round(end.x / self._table.pitch), round(end.y / self._table.pitch)
        is_over = all(0 <= at < cells for at, cells in zip(column, self.shape[:2], strict=True))
        way = (
            "across"
            if math.dist(start[:2], end[:2]) > abs(end.z - start.z)
            else "up"
            if end.z > start.z
            else "down"
        )
        text = f"go {way} to {end.z * 1000:.0f} mm above " + (
            f"cell {column}" if is_over else "the board's side"
        )
        turn = round(math.degrees(end.yaw - start.yaw))
        return f"{text}, turning by {turn} degrees" if turn else text

"""A table without dynamics: it knows sizes, gravity and collisions, and nothing of the world under test."""

import math
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.arm import PointPreview, Pose
from cospal_agent.robot.settings import TableSettings
from cospal_agent.robot.tracking import PieceSighting
from cospal_agent.world import HardwareFault
from lab_common.health import Health, Level

CONFIG = Path(__file__).parents[2] / "config"
BOARD = Board.load(CONFIG / "gazebo_board.yaml")
TABLE = TableSettings()
STEP = math.tau / 10


class Table:
    """`pieces` has x, y, z and yaw of each piece's top. All is in the board's frame."""

    def __init__(self, board=BOARD, sizes=TABLE):
        self.sizes, self.radius = sizes, 0.44 * sizes.pitch
        self.board, self.hand, self.held = board, np.array([0.1, 0.3, 0.25, 0.0]), None
        self.closed, self.slippery, self.crashes, self.longest_fall = False, False, [], 0.0
        self.kinds = {piece.name: piece.kind for piece in board.pieces}
        self.lay_out()

    def lay_out(self):
        self.pieces, self.held = {}, None
        for piece in sorted(self.board.pieces, key=lambda piece: piece.cell[2]):
            x, y, _ = piece.cell
            self.pieces[piece.name] = np.array(
                [x * self.sizes.pitch, y * self.sizes.pitch, 1, piece.orientation * STEP]
            )
            self.pieces[piece.name][2] = self.floor_under(piece.name) + self.sizes.piece_height

    def move_hand(self, to):
        shift, self.hand = to - self.hand, to
        if self.held:
            self.pieces[self.held] = self.pieces[self.held] + shift
            if self.pieces[self.held][2] - self.sizes.piece_height < self.floor_under(self.held) - 0.001:
                self.crashes.append(f"{self.held} was pushed into something at {to}")
        if to[2] < 0.002:
            self.crashes.append(f"the fingers hit the board at {to}")
        for name, (x, y, top, _) in self.pieces.items():
            apart = math.dist((x, y), to[:2])
            lowest = top - self.sizes.grip_depth - 0.002 if apart < 0.005 else top
            if name != self.held and apart < self.radius + self.sizes.pitch / 3 and to[2] < lowest:
                self.crashes.append(f"the fingers hit {name} at {to}")

    def set_fingers(self, closed):
        if closed and not self.closed and not self.slippery:
            between = [
                n
                for n, at in self.pieces.items()
                if math.dist(at[:3] - (0, 0, self.sizes.grip_depth), self.hand[:3]) < 0.01
            ]
            self.held = next(iter(between), None)
        elif not closed and self.held:
            x, y, top, yaw = self.pieces[self.held]
            rest = self.floor_under(self.held) + self.sizes.piece_height
            self.longest_fall = max(self.longest_fall, top - rest)
            self.pieces[self.held], self.held = np.array([x, y, rest, yaw]), None
        self.closed = closed

    def floor_under(self, name):
        x, y, _, yaw = self.pieces[name]
        floor = 0.0
        for hole in self.board.holes:
            symmetry = self.sizes.symmetry(hole.kind)
            aligned = (
                not symmetry or abs(math.remainder(yaw - hole.orientation * STEP, math.tau / symmetry)) < 0.04
            )
            centred = math.dist((x, y), np.multiply(hole.cell, self.sizes.pitch)) < 0.002
            if hole.kind == self.kinds[name] and aligned and centred:
                floor = -self.sizes.hole_depth
        near = [
            at[2]
            for n, at in self.pieces.items()
            if n != name and math.dist(at[:2], (x, y)) < 2 * self.radius
        ]
        return max([floor, *near])


class FakeRig:
    """The Arm and the Tracker of a table, each in a frame of its own. `on_step` runs as the arm moves."""

    ARM_POSE = (0.4, -0.3, 0.05, 30.0)
    TRACKER_POSE = (-0.2, 0.5, 1.0, 170.0, 10.0, -60.0)

    def __init__(self, table, wrist=True):
        self.table, self.has_wrist, self.time, self.steps, self.blind = table, wrist, 0.0, 0, False
        self.on_step = lambda: None
        self._arm_axes = Rotation.from_euler("z", self.ARM_POSE[3], degrees=True).as_matrix()
        self._tracker_axes = Rotation.from_euler("xyz", self.TRACKER_POSE[3:], degrees=True)
        self._seen = {}

    def start(self, check):
        check()

    def pose(self):
        yaw = self.table.hand[3] + math.radians(self.ARM_POSE[3]) if self.has_wrist else 0.0
        return Pose(*(self._arm_axes @ self.table.hand[:3] + self.ARM_POSE[:3]), yaw)

    def move(self, target, speed, check):
        yaw = target.yaw - math.radians(self.ARM_POSE[3]) if self.has_wrist else self.table.hand[3]
        goal = [*(np.subtract(target[:3], self.ARM_POSE[:3]) @ self._arm_axes), yaw]
        points = np.linspace(self.table.hand, goal, 2 + int(math.dist(goal[:3], self.table.hand[:3]) / 0.03))
        for point in points[1:]:
            check()
            self.table.move_hand(point)
            self._step()

    def grip(self, closed, check):
        check()
        self.table.set_fingers(closed)
        self._step()

    def holds(self):
        return self.table.held is not None

    def avoid(self, obstacles):
        pass

    def preview(self):
        return PointPreview(self.pose())

    def health(self):
        return Health("arm", Level.OK, "fake")

    def close(self):
        pass

    def now(self):
        return self.time

    def sightings(self):
        if self.blind:
            raise HardwareFault("the tracker is stale")
        self.time += 0.1
        return {
            name: PieceSighting(self.time, *self._see(tuple(at))) for name, at in self.table.pieces.items()
        }

    def _see(self, at):
        if at not in self._seen:
            turn = self._tracker_axes * Rotation.from_euler("z", at[3])
            self._seen[at] = (
                tuple(self._tracker_axes.apply(at[:3]) + self.TRACKER_POSE[:3]),
                tuple(turn.as_quat()),
            )
        return self._seen[at]

    def _step(self):
        self.steps += 1
        self.on_step()

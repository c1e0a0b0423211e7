"""Picking up and setting down, in the board's frame, never lower than what is seen."""

import math
from dataclasses import replace

from cospal_agent.games.sorter.board import Board, Column, Piece
from cospal_agent.robot.arm import Arm, Check, Pose
from cospal_agent.robot.perception import LostPiece, Perception, Pieces, Seen, wrapped
from cospal_agent.robot.settings import PhysicalSettings, required
from cospal_agent.world import Cell, HardwareFault, NeedsOperator


class Handler:
    """The gripper goes sideways only above every piece, and otherwise straight up or down."""

    def __init__(
        self, board: Board, arm: Arm, perception: Perception, settings: PhysicalSettings, may_move: Check
    ) -> None:
        self._shape, self._arm, self._perception, self._may_move = board.shape, arm, perception, may_move
        self._table, self._motion = settings.table, settings.motion
        self._tolerance = settings.tracker.tolerance
        self._max_tilt = math.radians(settings.tracker.angle_tolerance)
        *self._origin, yaw = required(settings.motion.board_pose, "motion.board_pose")
        self._yaw = math.radians(yaw)
        self._standing: Pieces = {}  # the pieces that the motion was planned around
        self.held: Piece | None = None  # with the cell that it came from

    def check(self) -> None:
        """Raise if the arm must stop: it was halted, perception is stale, or a piece moves untouched."""
        self._may_move()
        pieces = self._perception.glance()
        for name, was in self._standing.items():
            if pieces[name].distance(was) > self._tolerance:
                raise LostPiece(f"{name} moved while the arm was not holding it")

    def plan_around(self, pieces: Pieces) -> None:
        self._standing = {name: seen for name, seen in pieces.items() if not self._holds(name)}

    def pick_up(self, board: Board, cell: Cell) -> None:
        """Close the fingers at `cell`, or just above whatever is in the way, and lift."""
        top = board.tops.get(cell[:2])
        piece = top if top and top.cell == cell else None
        grasp = self._grasp(self._standing[piece.name]) if piece else self._in_the_air(cell)
        self._travel(grasp)
        self._go(grasp)
        if piece:
            self.held = piece
            self.plan_around(self._standing)
        self._arm.grip(True, self.check)
        if piece:
            self._rise()
        else:
            self.let_go()

    def set_down(self, piece: Piece, column: Column) -> Seen:
        """Lower the held piece to just above what is in `column`, let gravity do the rest, and retreat.

        A wrist turns it back to `piece.orientation`. Returns how it was seen just before it was let go.
        """
        x, y = self._centre(column)
        turn = self._perception.turn_error(piece, self._perception.glance()[piece.name])
        over = self._travel(Pose(x, y, 0, self._pose().yaw - turn))
        seen = self._perception.look(self.check)[piece.name]
        if not self._is_in_hand(seen) or seen.tilt > self._max_tilt:
            self.held = None
            raise LostPiece(f"{piece.name} has slipped in the gripper, or out of it")
        # It may have crept between the fingers: it is the piece that must be centred, straight and clear.
        hang = max(self._hang(), over.z - seen.z + self._table.piece_height)
        height = self._surface(column) + hang + self._motion.drop
        yaw = over.yaw - self._perception.turn_error(piece, seen)
        self._go(Pose(2 * x - seen.x, 2 * y - seen.y, height, yaw))
        released = self._perception.look(self.check)[piece.name]
        self.let_go(above=height + self._table.grip_depth)
        return released

    def put_back(self, pieces: Pieces) -> None:
        """Set down a piece that a halt or an earlier run left in the gripper, if there is one."""
        name = next((name for name, seen in pieces.items() if self._is_in_hand(seen)), "")
        if not self._holds(name):
            self.held = None
        if not name:
            return
        seen, others = pieces[name], {other: at for other, at in pieces.items() if other != name}
        if seen.tilt > self._max_tilt:
            raise LostPiece(f"{name} leans between the fingers, and must be taken out by hand")
        board = self._perception.snap(others)  # only pieces on the grid are sure to be out of the way
        self._check_workspace(self._pose())
        self.plan_around(others)
        if not self.held and self._perception.is_on_grid(pieces):
            self._arm.grip(False, self.check)  # it rests in a cell, or has only a little way to fall
            self._perception.look(self.check)
            return
        column = self.held.cell[:2] if self.held else None
        if column is None or board.is_full(column):
            column = self._nearest_free(board, seen)
        self.held = piece = self.held or replace(self._perception.identify(name, seen), cell=(*column, 1))
        self._arm.grip(True, self.check)  # the halt may have come while the fingers moved
        self.set_down(piece, column)

    def let_go(self, above: float = 0.0) -> None:
        """Open the fingers, and rise clear of every piece and of the height `above`."""
        self._check_workspace(self._pose())
        self._arm.grip(False, self.check)
        self.held = None
        self._rise(above)

    def _is_in_hand(self, seen: Seen) -> bool:
        x, y, z, _ = self._pose()
        return math.dist(seen[:3], (x, y, z + self._table.grip_depth)) < 2 * self._tolerance

    def _nearest_free(self, board: Board, seen: Seen) -> Column:
        """The nearest column of bare board; failing that, the nearest with room."""

        def drawbacks(column: Column) -> tuple[bool, bool, float]:
            taken = column in board.tops or column in board.hole_at
            return board.is_full(column), taken, math.dist(self._centre(column), seen[:2])

        return min(board.columns(), key=drawbacks)

    def _grasp(self, seen: Seen) -> Pose:
        # The fingers are the same after half a turn; keeping near the arm's zero stops the wrist winding up.
        yaw = wrapped(seen.yaw + self._yaw, math.pi) - self._yaw
        return Pose(seen.x, seen.y, seen.z - self._table.grip_depth, yaw)

    def _in_the_air(self, cell: Cell) -> Pose:
        asked = cell[2] * self._table.piece_height - self._table.grip_depth
        lowest = self._surface(cell[:2]) + self._motion.clearance
        return Pose(*self._centre(cell[:2]), max(asked, lowest), self._pose().yaw)

    def _travel(self, to: Pose) -> Pose:
        self._rise()
        over = to._replace(z=max(to.z, self._safe_height()))
        self._go(over)
        return over

    def _rise(self, above: float = 0.0) -> None:
        here, height = self._pose(), self._safe_height(above)
        if here.z < height - self._motion.clearance / 10:
            self._go(here._replace(z=height))

    def _safe_height(self, above: float = 0.0) -> float:
        highest = max([above, *(seen.z for seen in self._standing.values())])
        return highest + self._motion.clearance + (self._hang() if self.held else 0)

    def _hang(self) -> float:
        """How far a held piece reaches below the fingertips."""
        return self._table.piece_height - self._table.grip_depth

    def _surface(self, column: Column) -> float:
        """The height of the board or the stack in a column. A hole counts as board."""
        centre, reach = self._centre(column), self._table.pitch / 2
        return max([0.0, *(s.z for s in self._standing.values() if math.dist(s[:2], centre) < reach)])

    def _centre(self, column: Column) -> tuple[float, float]:
        return column[0] * self._table.pitch, column[1] * self._table.pitch

    def _holds(self, name: str) -> bool:
        return self.held is not None and self.held.name == name

    def _go(self, pose: Pose) -> None:
        self._check_workspace(pose)
        cos, sin = math.cos(self._yaw), math.sin(self._yaw)
        x, y, z = self._origin
        target = Pose(
            x + cos * pose.x - sin * pose.y, y + sin * pose.x + cos * pose.y, z + pose.z, pose.yaw + self._yaw
        )
        self._arm.move(target, self._motion.speed, self.check)

    def _pose(self) -> Pose:
        pose = self._arm.pose()
        cos, sin = math.cos(self._yaw), math.sin(self._yaw)
        x, y, z = (at - origin for at, origin in zip(pose[:3], self._origin, strict=True))
        return Pose(cos * x + sin * y, cos * y - sin * x, z, pose.yaw - self._yaw)

    def _check_workspace(self, pose: Pose) -> None:
        margin, (far_x, far_y) = self._motion.margin, self._centre((self._shape[0] - 1, self._shape[1] - 1))
        place = f"x = {pose.x:.3f} m, y = {pose.y:.3f} m, z = {pose.z:.3f} m from cell (0, 0)"
        if pose.z <= 0:
            raise HardwareFault(f"the gripper would be in the board, at {place}: check motion.board_pose")
        if not (-margin <= pose.x <= far_x + margin and -margin <= pose.y <= far_y + margin):
            raise NeedsOperator(
                f"the gripper is outside the workspace, at {place}: "
                "jog it over the board, or check motion.board_pose and motion.margin, then call start"
            )

"""Picking up and setting down, in the board's frame, never lower than what is seen."""

import math
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from typing import TypeVar

from cospal_agent.games.sorter.board import Board, Cell, Column, Piece
from cospal_agent.robot.arm import Check, Pose, Refused
from cospal_agent.robot.hand import Hand
from cospal_agent.robot.perception import LostPiece, Perception, Pieces, Seen, wrapped
from cospal_agent.robot.settings import PhysicalSettings

T = TypeVar("T")

HOVER = (
    0.02  # metres that a rehearsal keeps above the clearance, in case the board is not where it is said to be
)


class Handler:
    """The gripper goes sideways only above every piece, and otherwise straight up or down."""

    def __init__(
        self, board: Board, hand: Hand, perception: Perception, settings: PhysicalSettings, may_move: Check
    ) -> None:
        self._hand, self._surroundings, self._perception = hand, hand.surroundings, perception
        self._names, self._may_move = {piece.name for piece in board.pieces}, may_move
        self._table, self._motion, self._standoff = settings.table, settings.motion, settings.gripper.standoff
        self._tolerance = settings.tracker.tolerance
        self._max_tilt = math.radians(settings.tracker.angle_tolerance)
        self._standing: Pieces = {}  # the pieces that the motion was planned around
        self._placed: Pieces = {}  # those let go since then, as they were at that moment
        self._twist = 0.0  # the held piece's yaw, less the gripper's
        self.held: Piece | None = None  # with the cell that it came from

    def check(self) -> None:
        """Raise if the arm must stop: it was halted, perception is stale, or a piece moves untouched."""
        self._may_move()
        if self._hand.is_real:
            pieces = self._perception.glance()
            for name, was in self._standing.items():
                if pieces.get(name, was).distance(was) > self._tolerance:
                    raise LostPiece(f"{name} moved while the arm was not holding it")

    def plan_around(self, pieces: Pieces) -> None:
        """While any piece is missing from these, the gripper travels above the highest possible stack."""
        self._standing = {name: seen for name, seen in pieces.items() if not self._holds(name)}
        self._placed = {}

    def carry(self, board: Board, cell: Cell, column: Column, orientation: int | None = None) -> Seen | None:
        """Grasp at `cell`, and set any piece down in `column`, at `orientation` or else as it was.

        Returns how it was let go. Refused, before anything has moved, unless the whole way is clear.
        """
        piece = _top_at(board, cell)
        if piece and orientation is not None:
            piece = replace(piece, orientation=orientation)
        turn = -self._perception.turn_error(piece, self._standing[piece.name]) if piece else 0.0

        def with_yaw(handler: Handler, yaw: float) -> Seen | None:
            handler.pick_up(board, cell, yaw)
            return handler.set_down(piece, column, turn) if piece else None

        return self._first_clear(self._grasp_yaws(piece, turn), with_yaw)

    def pick_up(self, board: Board, cell: Cell, yaw: float | None = None) -> None:
        """Close the fingers at `cell`, or just above whatever is in the way, and lift."""
        piece = _top_at(board, cell)
        yaw = self._grasp_yaws(piece)[0] if yaw is None else yaw
        if piece is None:
            asked = cell[2] * self._table.piece_height - self._table.grip_depth
            self._descend(cell[:2], max(asked, self._surface(cell[:2]) + self._motion.clearance), yaw)
            self._hand.grip(True, self.check)
            self.let_go()
            return
        seen = self._standing[piece.name]
        grasp = Pose(seen.x, seen.y, seen.z - self._table.grip_depth, yaw)
        self._travel(self._stood_off(grasp))
        self._go(self._stood_off(grasp))
        if self._standoff:
            self._go(grasp)
        self.held, self._twist = piece, seen.yaw - self._hand.pose().yaw
        self._standing = {name: at for name, at in self._standing.items() if name != piece.name}
        if self._hand.is_real:
            self._perception.picked_up(piece.name)
        self._hand.grip(True, self.check)
        self._rise()

    def set_down(self, piece: Piece, column: Column, turn: float = 0.0) -> Seen:
        """Lower the held piece to just above what is in `column`, let gravity do the rest, and retreat.

        A wrist turns it to `piece.orientation`, by about `turn`. Returns how it was as it was let go.
        """
        x, y = self._surroundings.centre(column)
        seen = self._in_hand(piece, afresh=False)
        turn -= self._perception.turn_error(piece, seen._replace(yaw=seen.yaw + turn))
        over = self._travel(Pose(x, y, 0, self._hand.pose().yaw + turn))
        seen = self._in_hand(piece)
        if (
            not (self._is_in_hand(seen) if self._sees_hand() else self._hand.holds())
            or seen.tilt > self._max_tilt
        ):
            self._forget_held()
            raise LostPiece(f"{piece.name} has slipped in the gripper, or out of it")
        # It may have crept between the fingers: it is the piece that must be centred, straight and clear.
        hang = max(self._surroundings.hang, over.z - seen.z + self._table.piece_height)
        height = self._surface(column) + hang + self._motion.drop
        yaw = over.yaw - self._perception.turn_error(piece, seen)
        self._go(Pose(2 * x - seen.x, 2 * y - seen.y, height, yaw))
        released = self._in_hand(piece)
        self._placed = {**self._placed, piece.name: released}
        self.let_go(column)
        return released

    def regrip(self) -> None:
        """After a halt, find out by touch whether the piece that no camera can see is still held."""
        if self.held:
            if self._hand.holds():
                self._hand.grip(True, self.check)  # the halt may have come while the fingers moved
            if not self._hand.holds():
                self._forget_held(self.held.cell[:2])

    def put_back(self, pieces: Pieces) -> None:
        """Set down a piece that a halt or an earlier run left in the gripper, if there is one."""
        if self._sees_hand():
            name = next((name for name, seen in pieces.items() if self._is_in_hand(seen)), "")
            if not self._holds(name):
                self._forget_held()
        else:
            name = self.held.name if self.held else ""
        if not name:
            return
        seen = self._in_hand(self.held, afresh=False) if self.held else pieces[name]
        if seen.tilt > self._max_tilt:
            raise LostPiece(f"{name} leans between the fingers, and must be taken out by hand")
        others = {other: at for other, at in pieces.items() if other != name}
        board = self._perception.snap(others)  # only pieces on the grid are sure to be out of the way
        self.plan_around(others)
        if not self.held and self._perception.is_on_grid(pieces):
            self._hand.grip(False, self.check)  # it rests in a cell, or has only a little way to fall
            self._perception.look(self.check)
            return
        column = self.held.cell[:2] if self.held else None
        if column is None or board.is_full(column):
            column = self._nearest_free(board, seen)
        self.held = piece = self.held or replace(self._perception.identify(name, seen), cell=(*column, 1))
        self._hand.grip(True, self.check)  # the halt may have come while the fingers moved
        self.set_down(piece, column)

    def let_go(self, column: Column | None = None) -> None:
        """Open the fingers, and rise clear of every piece. A piece in them is left in `column`."""
        self._surroundings.check_workspace(self._hand.pose())
        self._hand.grip(False, self.check)
        was_holding = self.held is not None
        self._forget_held(column)
        if was_holding and self._standoff:
            self._go(self._stood_off(self._hand.pose()))
        self._rise()

    def stand_at(self, lookout: Pose) -> bool:
        """Take the arm out of a camera's way, unless it cannot go there."""
        try:
            self._first_clear(
                [self._hand.pose().yaw], lambda h, yaw: h._travel(lookout._replace(z=0, yaw=yaw))
            )
        except Refused:
            return False
        self._perception.arm_moved()
        return True

    def hover(self, board: Board, column: Column) -> None:
        """Come down over a column as for a grasp, but stay well above whatever is or may be there."""
        height = self._surface(column) + self._motion.clearance + HOVER
        ceiling = self._surroundings.highest_top + self._motion.clearance + self._surroundings.hang
        piece = board.tops.get(column) if self._knows_all() else None
        height = min(height, ceiling) if self._knows_all() else ceiling
        self._first_clear(self._grasp_yaws(piece), lambda handler, yaw: handler._descend(column, height, yaw))
        self._rise()

    def _first_clear(self, yaws: Iterable[float], steps: Callable[["Handler", float], T]) -> T:
        """Take the steps with the first yaw for which an imagined hand gets through them all."""
        refusals = []
        for yaw in yaws:
            imagined = copy(self)
            imagined._hand = self._hand.imagined()
            try:
                steps(imagined, yaw)
            except Refused as refusal:
                refusals.append(refusal)
            else:
                return steps(self, yaw)
        raise Refused("; with the fingers turned round, ".join(dict.fromkeys(map(str, refusals[:2]))))

    def _grasp_yaws(self, piece: Piece | None, turn: float = 0.0) -> list[float]:
        """The fingers are the same after half a turn. Best is the yaw that stays nearest the arm's zero."""
        seen = self._standing[piece.name] if piece else self._hand.pose()
        midway = self._surroundings.to_arm(Pose(0, 0, 0, seen.yaw + turn / 2)).yaw
        nearest = wrapped(midway, math.pi)
        return [
            seen.yaw + yaw - midway
            for yaw in sorted((nearest, nearest - math.pi, nearest + math.pi), key=abs)
        ]

    def _stood_off(self, pose: Pose) -> Pose:
        """Where open fingers clear a piece that they will hold at `pose`."""
        gap = self._standoff
        return pose._replace(x=pose.x + gap * math.sin(pose.yaw), y=pose.y - gap * math.cos(pose.yaw))

    def _sees_hand(self) -> bool:
        return self._perception.sees_hand and self._hand.is_real

    def _in_hand(self, piece: Piece, afresh: bool = True) -> Seen:
        """The held piece as it is seen, or else as it was grasped."""
        if self._sees_hand():
            return (self._perception.look(self.check) if afresh else self._perception.glance())[piece.name]
        x, y, z, yaw = self._hand.pose()
        return Seen(x, y, z + self._table.grip_depth, yaw + self._twist, tilt=0.0, time=0.0)

    def _is_in_hand(self, seen: Seen) -> bool:
        x, y, z, _ = self._hand.pose()
        return math.dist(seen[:3], (x, y, z + self._table.grip_depth)) < 2 * self._tolerance

    def _holds(self, name: str) -> bool:
        return self.held is not None and self.held.name == name

    def _forget_held(self, column: Column | None = None) -> None:
        if self.held and self._hand.is_real:
            self._perception.released(self.held.name, column)
        self.held = None

    def _nearest_free(self, board: Board, seen: Seen) -> Column:
        """The nearest column of bare board; failing that, the nearest with room."""

        def drawbacks(column: Column) -> tuple[bool, bool, float]:
            taken = column in board.tops or column in board.hole_at
            return board.is_full(column), taken, math.dist(self._surroundings.centre(column), seen[:2])

        return min(board.columns(), key=drawbacks)

    def _descend(self, column: Column, height: float, yaw: float) -> None:
        pose = Pose(*self._surroundings.centre(column), height, yaw)
        if self._travel(pose) != pose:
            self._go(pose)

    def _travel(self, to: Pose) -> Pose:
        self._rise()
        over = to._replace(z=max(to.z, self._safe_height()))
        self._go(over)
        return over

    def _rise(self) -> None:
        here, height = self._hand.pose(), self._safe_height()
        if here.z < height - self._motion.clearance / 10:
            self._go(here._replace(z=height))

    def _go(self, pose: Pose) -> None:
        self._hand.go(pose, self._pieces(), self.check)

    def _pieces(self) -> Pieces:
        return {**self._standing, **self._placed}

    def _knows_all(self) -> bool:
        return all(self._holds(name) for name in self._names - self._pieces().keys())

    def _safe_height(self) -> float:
        unseen = 0.0 if self._knows_all() else self._surroundings.highest_top
        highest = max([unseen, *(seen.z for seen in self._pieces().values())])
        return highest + self._motion.clearance + (self._surroundings.hang if self.held else 0)

    def _surface(self, column: Column) -> float:
        """The height of the board or the stack in a column. A hole counts as board."""
        centre, reach = self._surroundings.centre(column), self._table.pitch / 2
        return max([0.0, *(s.z for s in self._pieces().values() if math.dist(s[:2], centre) < reach)])


def _top_at(board: Board, cell: Cell) -> Piece | None:
    top = board.tops.get(cell[:2])
    return top if top and top.cell == cell else None

"""What the stacks hide from the camera, and which piece to move in order to see it."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from cospal_agent.games.sorter.board import Board, Column, Piece
from cospal_agent.robot.geometry import Geometry
from cospal_agent.robot.perception import Buried, LostPiece, Pieces, Seen, Unseen


class Occlusion:
    """The `known` pieces, as seen from `camera`. Both are in the board's frame."""

    def __init__(
        self,
        board: Board,
        geometry: Geometry,
        known: Pieces,
        camera: tuple[float, float, float],
        identify: Callable[[str, Seen], Piece],
    ) -> None:
        self._board, self._geometry, self._known, self._camera = board, geometry, known, camera
        self._identify, self._table = identify, geometry.table
        self._stacks: dict[Column, list[str]] = defaultdict(list)  # from the bottom
        for name in sorted(known, key=lambda name: known[name].z):
            self._stacks[self._column(name)].append(name)

    def hides(self, name: str) -> bool:
        """Whether a known piece is under another, or may be behind a stack."""
        column = self._column(name)
        return self._stacks[column][-1] != name or bool(self._screens(column, self._known[name].z))

    def covers(self) -> list[str]:
        """The pieces that stand on others."""
        return [stack[-1] for column, stack in self._stacks.items() if self._count(column) > 1]

    def check_complete(self, unknown: Sequence[str], dropped: Mapping[str, Column]) -> None:
        """Raise unless no piece is `unknown`. Some may have been `dropped` in a column and not seen since.

        It is Buried only if every piece is accounted for: only then is a bare cell sure to be empty.
        """
        gaps = {column: self._count(column) - len(stack) for column, stack in self._stacks.items()}
        raised = [column for column, gap in gaps.items() if gap > 0]
        screens = {name: self._screens(dropped[name]) for name in unknown if name in dropped}
        screens = {name: columns for name, columns in screens.items() if columns}
        if sum(gaps.values()) > len(unknown):
            raise LostPiece(f"{self._stacks[raised[0]][-1]} stands on something that is not a piece")
        if not unknown:
            return
        names = " and ".join(unknown) + (" is" if len(unknown) == 1 else " are")
        if sum(gaps.values()) + len(screens) < len(unknown):
            under = f", and only {sum(gaps.values())} of them can be under other pieces" if raised else ""
            raise Unseen(f"{names} not in view{under}")
        column = max(raised or next(iter(screens.values())), key=self._top)
        name = self._stacks[column][-1]
        message = f"{names} hidden by {name}"
        taken = {*self._stacks, *self._board.hole_at, *dropped.values()}
        free = [spare for spare in self._board.columns() if spare not in taken and not self._screens(spare)]
        if not free:
            raise Unseen(f"{names} hidden by {name}, and no bare cell is in view to move that to")
        layer = math.floor(self._top(column) / self._table.piece_height + 0.01)
        cover = replace(self._identify(name, self._known[name]), cell=(*column, layer))
        raise Buried(message, cover, min(free, key=lambda spare: math.dist(spare, column)))

    def _column(self, name: str) -> Column:
        return round(self._known[name].x / self._table.pitch), round(self._known[name].y / self._table.pitch)

    def _top(self, column: Column) -> float:
        return self._known[self._stacks[column][-1]].z if column in self._stacks else 0.0

    def _count(self, column: Column) -> int:
        """How many pieces there must be in a column, for its top to be so high."""
        return math.ceil(self._top(column) / self._table.piece_height - 0.01)

    def _screens(self, column: Column, height: float | None = None) -> list[Column]:
        """The stacks that may hide a tag at `height` in `column`; by default, that of one more piece."""
        table, (x, y, above) = self._table, self._camera
        if height is None:
            height = self._top(column) + table.piece_height - table.hole_depth * (column not in self._stacks)
        tag = complex(*column) * table.pitch
        reach = table.pitch / 2 + self._geometry.knob / math.sqrt(2)  # the widest plate, and a tag's corner

        def is_in_the_way(other: Column) -> bool:
            top = self._top(other) - table.piece_height + self._geometry.plate  # of its highest plate
            way = (complex(x, y) - tag) * (top - height) / (above - height)
            to_stack = complex(*other) * table.pitch - tag
            nearest = way * min(1, max(0, (to_stack / way).real)) if way else 0
            return top > height and abs(to_stack - nearest) < reach

        return [other for other in self._stacks if other != column and is_in_the_way(other)]

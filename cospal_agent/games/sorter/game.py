"""The shape sorter as a Game on any table."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any

from cospal_agent.games.sorter.board import ORIENTATIONS, Board, Fact, distinct_orientations
from cospal_agent.games.sorter.wording import TURNING_WORDS, WORDS
from cospal_agent.games.table import TableGame
from cospal_agent.world import Table

DATA = Path(__file__).parent / "data"
CELL = ("x", "y", "z")
PAPER_PREDICATES = MappingProxyType(
    {
        "position": ("entity", *CELL),
        "free_position": CELL,
        "is_hole": ("entity",),
        "hole_shape_match": ("entity", "entity"),
        "orientation": ("entity", "orientation"),
        **{f"inc_{axis}": (axis, axis) for axis in CELL},
    }
)


class SorterGame(TableGame):
    """`move` grasps at one cell and releases at another. `turn` gives the piece at a cell an orientation.

    Without `turning`, or on a table that cannot turn, this is the paper's game with the paper's facts.
    """

    name = "sorter"

    def __init__(self, table: Table, turning: bool = True) -> None:
        super().__init__(table)
        self.turning = turning and table.can_turn
        self.actions, self.predicates = {"move": CELL * 2}, PAPER_PREDICATES
        self.groups: dict[str, list[tuple[int, ...]]] = {"move": [(0, 1, 2), (3, 4, 5)]}
        self.modes, self.words = DATA / "modes.pl", WORDS
        if self.turning:
            self.actions = {**self.actions, "turn": (*CELL, "orientation")}
            more = {"turnable": ("entity", "orientation"), "hole_at": ("entity", "x", "y")}
            self.predicates = {**self.predicates, **more}
            self.groups["turn"] = [(0, 1, 2), (3,)]
            self.modes, self.words = DATA / "turning.pl", TURNING_WORDS

    def showing(self, other: Any) -> Any:
        """This game on another table. A game is left as it is."""
        return other if hasattr(other, "objects") else SorterGame(other, self.turning)

    def objects_of(self, board: Board) -> dict[str, Sequence[Hashable]]:
        axes = {axis: range(size) for axis, size in zip(CELL, board.shape, strict=True)}
        return {**axes, "entity": list(board.entities), "orientation": range(ORIENTATIONS)}

    def facts_of(self, board: Board) -> tuple[Fact, ...]:
        """With turning, a filled hole loses only its position, so that every effect can be learned."""
        if not self.turning:
            return board.facts()
        holes, pieces = board.hole_entities, board.piece_entities
        return (
            *board.facts_with(holes),
            *(("hole_at", (entity, *hole.cell)) for entity, hole in holes.items()),
            *(
                ("turnable", (entity, orientation))
                for entity, piece in pieces.items()
                for orientation in range(distinct_orientations(self.table.symmetry(piece.kind)))
            ),
        )

    def piece(self, board: Board, action: tuple) -> str | None:
        piece = board.piece_at.get(action[1:4])
        return piece.name if piece else None

    def _perform(self, board: Board, action: tuple) -> bool:
        if action[0] == "move":
            return self.table.attempt(action[1:])
        cell, orientation = action[1:4], action[4]
        if piece := board.piece_at.get(cell):
            looks = distinct_orientations(self.table.symmetry(piece.kind))
            if board.touches_hole(piece) or orientation >= looks:
                return False
        return self.table.turn(cell, orientation)

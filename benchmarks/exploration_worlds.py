"""Sorters with other rules, and other ways of telling the same facts, to try the agent on."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from cospal_agent.games.sorter.board import ORIENTATIONS, Board
from cospal_agent.grid_world import SORTERS, GridWorld, Rules, only, paper_rules
from cospal_agent.world import Fact, Move


def _ignoring_orientation(board: Board) -> Iterator[Move]:
    holes = tuple(replace(hole, orientation=0) for hole in board.holes)
    return paper_rules(Board(board.shape, holes, tuple(replace(p, orientation=0) for p in board.pieces)))


def _like_on_like(board: Board, move: Move) -> bool:
    below = board.tops.get(move[3:5])
    return below is None or below.orientation == board.tops[move[:2]].orientation


def _distance(move: Move) -> int:
    return abs(move[0] - move[3]) + abs(move[1] - move[4])


VARIANTS: dict[str, Rules] = {
    **SORTERS,
    "same-column": only(lambda _, move: move[1] == move[4]),
    "other-row": only(lambda _, move: move[0] != move[3]),
    "two-high": only(lambda _, move: move[5] <= 2),
    "three-high": only(lambda _, move: move[5] <= 3),
    "never-upwards": only(lambda _, move: move[5] <= move[2]),
    "stuck-in-holes": only(lambda _, move: move[2] > 0),
    "no-insertion": only(lambda _, move: move[5] > 0),
    "holes-stay-open": only(
        lambda board, move: move[5] != 1 or move[3:5] in board.tops or move[3:5] not in board.hole_at
    ),
    "any-orientation": _ignoring_orientation,
    "stack-like-on-like": only(_like_on_like),
    "closed-row": only(lambda _, move: move[3] != 0),
    "room-for-fingers": only(
        lambda board, move: (move[0], move[1] + 1, move[2]) not in board.piece_at or move[2] == 0
    ),
    "adjacent": only(lambda _, move: _distance(move) == 1),
    "row-or-column": only(lambda _, move: move[0] == move[3] or move[1] == move[4]),
}


class NoAir(GridWorld):
    """The facts end at the top layer of cells."""

    def facts(self) -> tuple[Fact, ...]:
        air = ("free_position", "inc_z")
        return tuple(
            (name, args) for name, args in super().facts() if name not in air or args[-1] < self.shape[2]
        )


class TurnedTiles(GridWorld):
    """Floor tiles have an orientation too, and a piece in a hole still has that hole's shape."""

    def facts(self) -> tuple[Fact, ...]:
        facts = super().facts()
        turned = {args[0] for name, args in facts if name == "orientation"}
        tiles = [args[0] for name, args in facts if name == "position" and args[0] not in turned]
        sunk = [args[0] for name, args in facts if name == "position" and args[3] == 0 and args[0] in turned]
        inserted = [entity for entity in sunk if ("is_hole", (entity,)) not in facts]
        return (
            *facts,
            *(("orientation", (tile, 0)) for tile in tiles),
            *(("hole_shape_match", (piece, f"under {piece}")) for piece in inserted),
        )


class RareFits(GridWorld):
    """Pieces are turned at random, so that most boards allow one insertion or none."""

    def __init__(self, **settings: object) -> None:
        super().__init__(**settings)  # type: ignore[arg-type]
        self._turns = Random(repr(self.board))
        self.reshuffle()

    def reshuffle(self) -> None:
        super().reshuffle()
        pieces = [
            replace(piece, orientation=self._turns.randrange(ORIENTATIONS))
            if piece.cell[2] > 1 or (piece.cell[2] and piece.cell[:2] not in self.board.hole_at)
            else piece
            for piece in self.board.pieces
        ]
        self.board = replace(self.board, pieces=tuple(pieces))


class OneBoard(GridWorld):
    """Reshuffling does nothing, so rare cases must be set up by moving pieces."""

    def reshuffle(self) -> None:
        pass


TELLINGS = {"one-board": OneBoard, "no-air": NoAir, "turned-tiles": TurnedTiles, "rare-fits": RareFits}

"""The state of a shape sorter, free of its rules, and that state as the paper's facts."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from lab_common.errors import InputError
from lab_common.files import user_path

PAPER_SHAPE = (3, 8, 5)
ORIENTATIONS = 10  # steps in a full turn
KINDS = ("square", "triangle", "cross", "star")
MAX_CELLS = 2000
# How often a kind looks the same in a full turn: 0 if it is round, and 1 if it is not listed.
SYMMETRIES = {"circle": 0, "bar": 2, "triangle": 3, "square": 4, "cross": 4, "star": 5}

Column = tuple[int, int]
Cell = tuple[int, int, int]  # x, y, z, counted from 0; z = 0 is the board with its holes
Move = tuple[int, ...]  # x1, y1, z1, x2, y2, z2: grasp at the first cell, release at the second
Fact = tuple[str, tuple]  # ("position", ("e3", 0, 2, 1))
Symmetry = Callable[[str], int]  # of a kind


def usual_symmetry(kind: str) -> int:
    return SYMMETRIES.get(kind, 1)


def distinct_orientations(symmetry: int) -> int:
    """Orientations that differ by this many steps look alike."""
    return ORIENTATIONS // math.gcd(ORIENTATIONS, symmetry)


@dataclass(frozen=True)
class Hole:
    kind: str
    cell: Column
    orientation: int = 0

    def __str__(self) -> str:
        return f"the {self.kind} hole at {self.cell}"


@dataclass(frozen=True)
class Piece:
    kind: str
    cell: Cell  # z is 0 in a hole, 1 on the board, more on a stack
    orientation: int = 0
    name: str = ""  # a board names those that have none: square_1, square_2, ...

    def __str__(self) -> str:
        return f"{self.name} at {self.cell}"


@dataclass(frozen=True)
class Board:
    """Immutable and hashable. Pieces keep their order, and so their entity names, when they move."""

    shape: tuple[int, int, int] = PAPER_SHAPE
    holes: tuple[Hole, ...] = ()
    pieces: tuple[Piece, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "holes", tuple(self.holes))
        object.__setattr__(self, "pieces", tuple(_named(self.pieces)))
        check_shape(self.shape)
        self._check_places()

    @classmethod
    def load(cls, path: Path | str) -> "Board":
        """The board in a YAML file. Kinds that differ only in case or outer spaces are one kind."""
        from cospal_agent.games.sorter.board_file import read_board_file  # pydantic is slow to load

        file = read_board_file(path := user_path(path))
        try:
            board = cls.from_dict({**file.model_dump(), "shape": file.shape or PAPER_SHAPE})
            board.simplified(usual_symmetry)._check_at_rest()
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return board

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Board":
        """The inverse of `to_dict`."""
        return cls(
            tuple(values["shape"]),
            tuple(Hole(str(h["kind"]), tuple(h["cell"]), h["orientation"]) for h in values["holes"]),
            tuple(
                Piece(str(p["kind"]), tuple(p["cell"]), p["orientation"], str(p["name"]))
                for p in values["pieces"]
            ),
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON or YAML, laid out as in a board file."""
        return {
            "shape": list(self.shape),
            "holes": [{**vars(hole), "cell": list(hole.cell)} for hole in self.holes],
            "pieces": [{**vars(piece), "cell": list(piece.cell)} for piece in self.pieces],
        }

    @cached_property
    def piece_at(self) -> dict[Cell, Piece]:
        return {piece.cell: piece for piece in self.pieces}

    @cached_property
    def hole_at(self) -> dict[Column, Hole]:
        return {hole.cell: hole for hole in self.holes}

    @cached_property
    def tops(self) -> dict[Column, Piece]:
        """The highest piece of each column that has one."""
        return {piece.cell[:2]: piece for piece in sorted(self.pieces, key=lambda piece: piece.cell[2])}

    @cached_property
    def entities(self) -> list[str]:
        """The names that the facts use: one for the floor of each column, and then one for each piece."""
        return [f"e{n}" for n in range(self.shape[0] * self.shape[1] + len(self.pieces))]

    @cached_property
    def hole_entities(self) -> dict[str, Hole]:
        return {self.entities[int(hole.cell[0] * self.shape[1] + hole.cell[1])]: hole for hole in self.holes}

    @cached_property
    def piece_entities(self) -> dict[str, Piece]:
        return dict(zip(self.entities[self.shape[0] * self.shape[1] :], self.pieces, strict=True))

    def columns(self) -> list[Column]:
        return list(product(range(self.shape[0]), range(self.shape[1])))

    def height(self, column: Column) -> int:
        """The z of the highest thing in the column: 0 for the bare board, a hole, or a piece in a hole."""
        return self.tops[column].cell[2] if column in self.tops else 0

    def is_full(self, column: Column) -> bool:
        return self.height(column) + 1 >= self.shape[2]

    def touches_hole(self, piece: Piece) -> bool:
        """Whether it is in a hole, or lies on an empty one."""
        x, y, z = piece.cell
        return z == 0 or (z == 1 and (x, y) in self.hole_at and (x, y, 0) not in self.piece_at)

    def contains(self, cell: Sequence[int]) -> bool:
        return len(cell) == 3 and all(at in range(size) for at, size in zip(cell, self.shape, strict=True))

    def moved(self, move: Move) -> "Board":
        """The board with the piece at the move's first cell put at its second. InputError if it cannot be."""
        source, target = ends(move)
        if source not in self.piece_at:
            raise InputError(f"no piece is at {source}")
        pieces = (replace(piece, cell=target) if piece.cell == source else piece for piece in self.pieces)
        return replace(self, pieces=tuple(pieces))

    def turned(self, cell: Cell, orientation: int) -> "Board":
        pieces = (replace(p, orientation=orientation) if p.cell == cell else p for p in self.pieces)
        return replace(self, pieces=tuple(pieces))

    def simplified(self, symmetry: Symmetry) -> "Board":
        """Each hole and piece at the lowest orientation that looks like its own."""

        def lowest(thing: Any) -> Any:
            return replace(thing, orientation=thing.orientation % distinct_orientations(symmetry(thing.kind)))

        return Board(self.shape, tuple(map(lowest, self.holes)), tuple(map(lowest, self.pieces)))

    def facts(self) -> tuple[Fact, ...]:
        """The paper's facts, with a layer of air above the top cells. A piece in a hole hides that hole."""
        return self._facts

    @cached_property
    def _facts(self) -> tuple[Fact, ...]:
        return self.facts_with(
            {e: h for e, h in self.hole_entities.items() if (*h.cell, 0) not in self.piece_at}
        )

    def facts_with(self, holes: dict[str, Hole]) -> tuple[Fact, ...]:
        """The facts, with the shape and orientation of just these holes."""
        width, depth, layers = self.shape
        floor = {
            c: e for c, e in zip(self.columns(), self.entities, strict=False) if (*c, 0) not in self.piece_at
        }
        pieces = self.piece_entities
        air = product(range(width), range(depth), range(1, layers + 1))
        return (
            *(("position", (entity, *column, 0)) for column, entity in floor.items()),
            *(("position", (entity, *piece.cell)) for entity, piece in pieces.items()),
            *(("free_position", cell) for cell in air if cell not in self.piece_at),
            *(("is_hole", (entity,)) for entity in holes),
            *(("hole_shape_match", (p, h)) for p in pieces for h in holes if pieces[p].kind == holes[h].kind),
            *(("orientation", (entity, hole.orientation)) for entity, hole in holes.items()),
            *(("orientation", (entity, piece.orientation)) for entity, piece in pieces.items()),
            *(("inc_x", (x, x + 1)) for x in range(width - 1)),
            *(("inc_y", (y, y + 1)) for y in range(depth - 1)),
            *(("inc_z", (z, z + 1)) for z in range(layers)),
        )

    def _check_places(self) -> None:
        things: tuple[Hole | Piece, ...] = (*self.holes, *self.pieces)
        taken: dict[tuple[int, ...], Hole | Piece] = {}
        for thing in things:
            if not self.contains(thing.cell if isinstance(thing, Piece) else (*thing.cell, 0)):
                raise InputError(f"{thing} is outside the {shape_name(self.shape)} cells, counted from 0")
            if thing.orientation not in range(ORIENTATIONS):
                raise InputError(f"{thing}: orientation must be 0 to {ORIENTATIONS - 1}")
            if thing.cell in taken:
                raise InputError(f"{thing} shares its cell with {taken[thing.cell]}")
            if thing.cell[2:] == (0,) and thing.cell[:2] not in self.hole_at:
                raise InputError(f"{thing} is inside the board: z is 0 only in a hole, and 1 on the board")
            taken[thing.cell] = thing

    def _check_at_rest(self) -> None:
        for piece in self.pieces:
            x, y, z = piece.cell
            if z > 1 and (x, y, z - 1) not in self.piece_at:
                raise InputError(f"{piece} has nothing under it")
            if z == 0 and not fits(piece, hole := self.hole_at[x, y]):
                raise InputError(
                    f"{piece} does not fit {hole}, which takes a {hole.kind} with orientation "
                    f"{hole.orientation}; on top of the hole, z is 1"
                )


def ends(move: Move) -> tuple[Cell, Cell]:
    """Where a move grasps, and where it releases."""
    x1, y1, z1, x2, y2, z2 = move
    return (x1, y1, z1), (x2, y2, z2)


def fits(piece: Piece, hole: Hole | None) -> bool:
    """Whether the two, on a simplified board, have one outline. The agent has to find out that it matters."""
    return hole is not None and (piece.kind, piece.orientation) == (hole.kind, hole.orientation)


def predicates() -> set[tuple[str, int]]:
    """The name and arity of every kind of fact that a board can show."""
    board = Board((2, 2, 2), (Hole("square", (0, 0)),), (Piece("square", (1, 1, 1)),))
    return {(name, len(args)) for name, args in board.facts()}


def shape_name(shape: Sequence[int]) -> str:
    return " x ".join(map(str, shape))


def check_shape(shape: tuple[int, int, int]) -> None:
    width, depth, layers = shape
    if not all(isinstance(size, int) for size in shape):
        raise InputError(f"a board's shape is three whole numbers, not {shape_name(shape)}")
    if min(width, depth) < 1 or width * depth < 2 or layers < 2:
        raise InputError(f"a board needs at least 2 columns and 2 layers, not {shape_name(shape)}")
    if width * depth * layers > MAX_CELLS:
        raise InputError(f"{shape_name(shape)} is more than the limit of {MAX_CELLS:,} cells")


def _named(pieces: Sequence[Piece]) -> Iterator[Piece]:
    counts: Counter[str] = Counter()
    names = set()
    for piece in pieces:
        counts[piece.kind] += 1
        name = piece.name or f"{piece.kind}_{counts[piece.kind]}"
        if name in names:
            raise InputError(f"two pieces are called {name}")
        names.add(name)
        yield piece if piece.name else replace(piece, name=name)

"""Boards as people write them, in YAML."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from cospal_agent.games.sorter.board import MAX_CELLS, PAPER_SHAPE, Board, Hole, Piece, fits
from lab_common.errors import InputError
from lab_common.settings import Settings, load_yaml

# Names end up in topics, so they follow the rule for those.
NAME = r"^[A-Za-z](_?[A-Za-z0-9])*$"
Kind = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, pattern=NAME, max_length=40)]


class HoleEntry(Settings):
    kind: Kind
    cell: tuple[int, int]
    orientation: int = 0


class PieceEntry(Settings):
    kind: Kind
    cell: tuple[int, int, int]
    orientation: int = 0
    name: Annotated[str, StringConstraints(pattern=NAME, max_length=60)] = ""


class BoardFile(Settings):
    format: Literal["induction-lab board"] = "induction-lab board"
    version: Literal[1] = 1
    shape: tuple[int, int, int] = PAPER_SHAPE
    holes: list[HoleEntry] = Field(default=[], max_length=MAX_CELLS)
    pieces: list[PieceEntry] = Field(min_length=1, max_length=MAX_CELLS)


def read_board(path: Path) -> Board:
    file = load_yaml(path, BoardFile)
    try:
        board = Board(
            file.shape,
            tuple(Hole(**dict(hole)) for hole in file.holes),
            tuple(Piece(**dict(piece)) for piece in file.pieces),
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    for piece in board.pieces:
        x, y, z = piece.cell
        if z > 1 and (x, y, z - 1) not in board.piece_at:
            raise InputError(f"{path}: {piece} has nothing under it")
        if z == 0 and not fits(piece, hole := board.hole_at[x, y]):
            raise InputError(
                f"{path}: {piece} does not fit {hole}, which takes a {hole.kind} with orientation "
                f"{hole.orientation}; on top of the hole, z is 1"
            )
    return board

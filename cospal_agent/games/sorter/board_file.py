"""Boards as people write them, in YAML."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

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
    shape: tuple[int, int, int] | None = None
    holes: list[HoleEntry] = Field(default=[])
    pieces: list[PieceEntry] = Field(min_length=1)


def read_board_file(path: Path) -> BoardFile:
    return load_yaml(path, BoardFile)

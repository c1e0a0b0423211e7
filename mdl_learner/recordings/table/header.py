"""Finding a table's header, and with it the separator and the columns."""

import csv
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from lab_common.errors import InputError

SEPARATORS = ",;\t|"
SEARCH_CHARACTERS = 65_536  # the header must lie within these
SYNONYMS = {
    **dict.fromkeys(("t", "timestamp", "stamp", "datetime", "seconds"), "time"),
    **dict.fromkeys(("behaviour", "behavior"), "label"),
    **dict.fromkeys(("begin", "from", "starttime"), "start"),
    **dict.fromkeys(("stop", "to", "endtime"), "end"),
}
UNITS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1.0, "sec": 1.0, "seconds": 1.0, "min": 60.0}
UNIT = re.compile(rf"\s*[(\[](.*)[)\]]$|[ _/]({'|'.join(UNITS)})$")


@dataclass(frozen=True)
class Header:
    path: Path
    line: int  # counted from 1
    separator: str
    cells: list[str]  # as written

    def column(self, name: str) -> int | None:
        """The column of this name, or else the first with a synonym of it."""
        exact = [index for index, cell in enumerate(self.cells) if _split(cell)[0] == name]
        if len(exact) > 1:
            raise InputError(f"{self.path}: line {self.line}: {len(exact)} columns are called {name}")
        similar = (index for index, cell in enumerate(self.cells) if _meaning(cell) == name)
        return exact[0] if exact else next(similar, None)

    def seconds_per_unit(self, column: int) -> float | None:
        """For a header such as `time (ms)` or `time_ms`."""
        return UNITS.get(_split(self.cells[column])[1])


def find_header(path: Path, is_header: Callable[[Collection[str]], bool]) -> Header | None:
    """The first line whose column names satisfy `is_header`. Lines above it are a title."""
    with path.open(encoding="utf-8-sig") as file:
        lines = file.read(SEARCH_CHARACTERS).split("\n")
    for number, line in enumerate(lines[:100], 1):
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            if is_header(set(map(_meaning, cells))):
                return Header(path, number, separator, cells)
    return None


def names_readings(names: Collection[str]) -> bool:
    return "token" in names or ("x1" in names and "y1" in names)


def has_readings_header(path: Path) -> bool:
    """Whether a .tsv file is a table with a reading a row, rather than a recording a row."""
    if find_header(path, lambda names: "time" in names and names_readings(names)):
        return True
    header = find_header(path, names_readings)
    return header is not None and _meaning(header.cells[0]) in ("token", "recording", "x1")


def not_text(path: Path) -> InputError:
    return InputError(f"{path}: not UTF-8 text; from a spreadsheet, save it as CSV UTF-8")


def _split(cell: str) -> tuple[str, str]:
    """A column's name, in lower case and without spaces or punctuation, and its unit."""
    cell = cell[:100].strip().lower()
    unit = UNIT.search(cell)
    name = re.sub(r"[\W_]", "", cell[: unit.start()] if unit else cell)
    return name, (unit[1] or unit[2] or "").strip() if unit else ""


def _meaning(cell: str) -> str:
    name = _split(cell)[0]
    return SYNONYMS.get(name, name)

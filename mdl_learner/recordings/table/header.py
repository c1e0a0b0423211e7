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
    **dict.fromkeys(("behaviour", "behavior", "labels"), "label"),
    "tokens": "token",
    **dict.fromkeys(("begin", "from", "starttime"), "start"),
    **dict.fromkeys(("stop", "to", "endtime"), "end"),
}
UNITS = {
    name + plural: size
    for names, size in {
        "ns nsec nano nanosec nanosecond": 1e-9,
        "us µs usec micro microsec microsecond": 1e-6,
        "ms msec milli millisec millisecond": 1e-3,
        "s sec second": 1.0,
        "min minute": 60.0,
        "h hr hour": 3600.0,
    }.items()
    for name in names.split()
    for plural in ("", "s")
}
UNIT = re.compile(rf"\s*[(\[](.*)[)\]]$|(?:[ _/]|(?<=time)|(?<=stamp))({'|'.join(UNITS)})$")
CLOCKS = "(?:elapsed|epoch|iso|local|ros|sim|unix|utc|wall)"
TIME = re.compile(rf"{CLOCKS}?time(?:stamp)?{CLOCKS}?|elapsed")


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

    def unit(self, column: int) -> str:
        """Of a header such as `time (ms)` or `time_ms`; empty if it names none."""
        return _split(self.cells[column])[1]


def find_header(path: Path, is_header: Callable[[Collection[str]], bool]) -> Header | None:
    """The first line whose column names satisfy `is_header`. Lines above it are a title."""
    for number, line in enumerate(_first_lines(path)[:100], 1):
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
    if header is None:
        return False
    if len(header.cells) != 2 or _meaning(header.cells[1]) != "token":
        return True
    return all(len(line.partition("\t")[2].split()) < 2 for line in _first_lines(path)[header.line :])


def not_text(path: Path) -> InputError:
    return InputError(f"{path}: not UTF-8 text; from a spreadsheet, save it as CSV UTF-8")


def _first_lines(path: Path) -> list[str]:
    with path.open(encoding="utf-8-sig") as file:
        return file.read(SEARCH_CHARACTERS).split("\n")


def _split(cell: str) -> tuple[str, str]:
    """A column's name, in lower case and without spaces or punctuation, and its unit."""
    cell = cell[:100].strip().lower()
    unit = UNIT.search(cell)
    name = re.sub(r"[\W_]", "", cell[: unit.start()] if unit else cell)
    return name, (unit[1] or unit[2] or "").strip() if unit else ""


def _meaning(cell: str) -> str:
    name = _split(cell)[0]
    return "time" if TIME.fullmatch(name) else SYNONYMS.get(name, name)

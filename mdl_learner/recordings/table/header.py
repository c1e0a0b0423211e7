"""What a table's columns mean: the clock, the labels, and each robot's coordinates."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

from lab_common.errors import InputError
from mdl_learner.recordings.table.rows import Table

CLOCKS = "(?:elapsed|epoch|iso|local|ros|sim|unix|utc|wall)?"
MEANINGS = {  # each with its other names, in lower case and without punctuation
    "time": rf"{CLOCKS}time(?:stamp)?{CLOCKS}|t|elapsed|datetime|(?:.*header)?stamp|sec(?:ond)?s?",
    "nanosec": "n(?:ano)?sec(?:ond)?s?",
    "frame": "frames?(?:no|num|number|index|idx)?",
    "token": "tokens",
    "label": "labels|behaviou?r|annotation",
    "recording": "observation(?:id)?",
    "robot": "id|name|identity|childframeid|(?:robot|agent|animal|individual|object|tag|track)(?:id|name)?",
    "start": "begin|from|onset|(?:start|begin)time",
    "end": "stop|to|offset|(?:end|stop)time",
    "status": "behaviou?rtype",
}


def _spellings(sizes: dict[str, float]) -> dict[str, float]:
    return {
        name + plural: size for names, size in sizes.items() for name in names.split() for plural in ("", "s")
    }


SECONDS = _spellings({"ns nsec nano nanosec nanosecond": 1e-9, "us µs usec micro microsec microsecond": 1e-6})
SECONDS |= _spellings({"ms msec milli millisec millisecond": 1e-3, "s sec second ss.msec": 1})
SECONDS |= _spellings({"min minute": 60, "h hr hour": 3600})
LENGTHS = _spellings({"mm millimeter millimetre": 1e-3, "cm centimeter centimetre": 1e-2, "m meter metre": 1})
LENGTHS |= {"in": 0.0254, "inches": 0.0254, "ft": 0.3048, "feet": 0.3048}
UNITS = "|".join(map(re.escape, (*SECONDS, *LENGTHS, "px", "pixel", "pixels")))
UNIT = re.compile(
    rf"\s*[(\[](.*)[)\]]$| - (\S*s\S*)$|(?:[ _/.]|(?<=time)|(?<=stamp))({UNITS})$", re.IGNORECASE
)
AXIS = re.compile(r"(.*?)(?:(?<![a-zA-Z])[TtPp]?([xyzXYZ])|(?<=[a-z])([XYZ]))(\d+|[\W_].*|)")
NO_PLACE = re.compile(
    r"orient|rotat|quat|euler|twist|linear|angular|veloc|speed|accel|covar|err|(?<![a-z])(?:v|vel|acc|std|rot)[xyz]?(?![a-z])"
)


@lru_cache(maxsize=4096)
def split(cell: str) -> tuple[str, str]:
    """A column's name, and its unit in lower case: `time` and `ms` for `time (ms)` or `time_ms`."""
    cell = cell[:200].strip()
    unit = UNIT.search(cell)
    return (cell[: unit.start()], unit[unit.lastindex or 0].strip().lower()) if unit else (cell, "")


def add_units(table: Table) -> None:
    """Take a row of units under the header into it."""
    row = [cell.strip(" -()[]") for cell in table.peek()]
    if {*SECONDS, *LENGTHS, "px"} & set(row) and not re.search(r"\b\d", " ".join(row)):
        table.header = [
            f"{name} ({unit})" if unit else name
            for name, unit in zip_longest(table.header, row, fillvalue="")
        ]
        table.take(1)


def column(table: Table, meaning: str) -> int | None:
    """The column of this name, or else the first with another name for it."""
    found = columns(table.header, meaning)
    exact = [index for index in found if _plain(table.header[index]) == meaning]
    if len({split(table.header[index])[1] for index in exact}) < len(exact):
        raise InputError(f"{table.path}: line {table.line}: {len(exact)} columns are called {meaning}")
    return next(iter(exact or found), None)


def columns(header: Sequence[str], meaning: str) -> list[int]:
    pattern = re.compile(f"{meaning}|{MEANINGS.get(meaning, meaning)}")
    return [index for index, cell in enumerate(header) if pattern.fullmatch(_plain(cell))]


def clock(table: Table) -> tuple[int | None, int | None, int | None]:
    """The columns of the time, of the frame, and of the nanoseconds that go with a time in whole seconds."""
    units = {index: split(table.header[index])[1] for index in columns(table.header, "time")}
    if (time := column(table, "time")) is None or units[time].startswith("frame"):
        return None, column(table, "frame") if time is None else time, None
    fine = (index for index, unit in units.items() if SECONDS.get(unit) == 1e-9 and index != time)
    return time, None, next(fine, column(table, "nanosec"))


def places(header: Sequence[str]) -> dict[str, list[int]]:
    """The columns of x, y and perhaps z, by the rest of their name. Where there is an x1, only such count."""
    found: dict[str, dict[str, int]] = defaultdict(dict)
    for index, cell in enumerate(header):
        if (match := AXIS.fullmatch(split(cell)[0])) and not NO_PLACE.search(cell.lower()):
            name = f"{match[1]}/{match[4]}".strip(" _./-")
            found[name].setdefault((match[2] or match[3]).lower(), index)
    whole = {
        name: [axes[axis] for axis in "xyz" if axis in axes]
        for name, axes in found.items()
        if "x" in axes and (len(axes) > 1 or name.isdecimal())
    }
    numbers = sorted(filter(str.isdecimal, whole), key=int)
    return {f"robot{rank + 1}": whole[number] for rank, number in enumerate(numbers)} or whole


def readings_score(row: Sequence[str]) -> int:
    return bool(columns(row, "token") or places(row)) * (
        1 + bool(columns(row, "time") or columns(row, "frame"))
    )


def _plain(cell: str) -> str:
    return re.sub(r"[\W_]", "", split(cell)[0].lower())

"""What a table's columns mean: the clock, the labels, and each robot's coordinates."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from mdl_learner.recordings.table.rows import Sheet

CLOCKS = "(?:elapsed|epoch|iso|local|ros|sim|unix|utc|wall)?"
MEANINGS = {  # each with its other names, in lower case and without punctuation
    "time": rf"{CLOCKS}time(?:stamp)?{CLOCKS}|t|elapsed|datetime|(?:.*header)?stamp|sec(?:ond)?s?",
    "nanosec": "n(?:ano)?sec(?:ond)?s?",
    "frame": "frames?(?:no|num|number|index|idx)?",
    "token": "tokens",
    "label": "labels|behaviou?r|annotation",
    "observation": "recording|observationid",
    "robot": "id|name|identity|childframeid|(?:robot|agent|animal|individual|object|tag|track)(?:id|name)?",
    "start": "begin|from|onset|(?:start|begin)time",
    "end": "stop|to|offset|(?:end|stop)time",
    "status": "behaviou?rtype",
}
VAGUE = ("annotation", "sec", "secs", "id", "name", "observation")  # these count only if no other name does


SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "minute": 60, "h": 3600}
SECONDS |= {"nsec": 1e-9, "usec": 1e-6, "msec": 1e-3, "ss.msec": 1, "hr": 3600, "hour": 3600}
LENGTHS = {"mm": 1e-3, "cm": 1e-2, "m": 1, "in": 0.0254, "inches": 0.0254, "ft": 0.3048, "feet": 0.3048}
for prefix, size in {"": 1, "centi": 1e-2, "milli": 1e-3, "micro": 1e-6, "nano": 1e-9}.items():
    SECONDS |= dict.fromkeys((prefix or "s", f"{prefix}sec", f"{prefix}second"), size)
    LENGTHS |= {f"{prefix}met{end}": size for end in ("er", "re", "ers", "res")}
SECONDS |= {f"{name}s": size for name, size in SECONDS.items() if name != "s"}
UNITS = "|".join(map(re.escape, (*SECONDS, *LENGTHS, "px", "pixel", "pixels")))
UNIT = re.compile(rf"(?i)\s*[(\[](.*)[)\]]$| - (\S*s\S*)$|(?:[ _/.]|(?<=time)|(?<=stamp))({UNITS})$")
AXIS = re.compile(r"(.*?)(?:(?<![a-zA-Z])[TtPp]?([xyzXYZ])|(?<=[a-z])([XYZ]))(\d+|[\W_].*|)")
NO_PLACE = (  # words of columns that have an x and a y, and are no position
    r"v|vel|veloc\w*|speed|twist|linear|angular|omega|acc|accel\w*|orient\w*|rot|rotation|q|quat\w*|euler|"
    r"gyr|gyro\w*|mag|magnet\w*|imu|gravity|force|torque|bias|std|sigma|var|variance|cov|covariance|err\w*"
)


@lru_cache(maxsize=4096)
def split(cell: str) -> tuple[str, str]:
    """A column's name, and its unit in lower case: `time` and `ms` for `time (ms)` or `time_ms`."""
    cell = cell[:200].strip()
    unit = UNIT.search(cell)
    return (cell[: unit.start()], unit[unit.lastindex or 0].strip().lower()) if unit else (cell, "")


def add_units(table: Sheet) -> None:
    """Take a row of units under the header into it."""
    rows = table.take(1)
    units = [cell.strip(" -()[]") for row in rows for cell in row] + [""] * len(table.header)
    if not any(re.fullmatch(UNITS, unit) for unit in units) or re.search(r"\b\d", " ".join(units)):
        table.put_back(rows)
    else:
        pairs = zip(table.header, units, strict=False)
        table.header = [f"{split(name)[0]} ({unit})" if unit else name for name, unit in pairs]


def column(table: Sheet, meaning: str) -> int | None:
    """The column of this name, or else the first with another name for it."""
    names = {index: _plain(table.header[index]) for index in columns(table.header, meaning)}
    found = [index for index, name in names.items() if name not in VAGUE] or list(names)
    exact = [index for index in found if names[index] == meaning]
    if len({split(table.header[index])[1] for index in exact}) < len(exact):
        raise table.error(f"{len(exact)} columns are called {meaning}")
    return next(iter(exact or found), None)


def columns(header: Sequence[str], *meanings: str) -> list[int]:
    pattern = re.compile("|".join(f"{name}|{MEANINGS.get(name, name)}" for name in meanings))
    return [index for index, cell in enumerate(header) if pattern.fullmatch(_plain(cell))]


def clock(table: Sheet) -> tuple[int | None, int | None, int | None]:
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
        if match := AXIS.fullmatch(split(cell)[0]):
            name = f"{match[1]}/{match[4]}".strip(" _./-")
            if not re.search(rf"(?i)(?<![a-z])(?:{NO_PLACE})(?![a-z])", name):
                found[name].setdefault((match[2] or match[3]).lower(), index)
    axes = {name: [own[axis] for axis in "xyz" if axis in own] for name, own in found.items() if "x" in own}
    numbers = sorted(filter(str.isdecimal, axes), key=int)
    numbered = {f"robot{rank + 1}": axes[number] for rank, number in enumerate(numbers)}
    return numbered or {name: own for name, own in axes.items() if len(own) > 1}


def metres(header: Sequence[str], coordinates: Sequence[int]) -> dict[int, float]:
    """The size of each column's unit. One that names none has the others'; if none does, this is empty."""
    sizes = {index: LENGTHS.get(split(header[index])[1]) for index in coordinates}
    usual = next(filter(None, sizes.values()), None)
    return {index: size or usual for index, size in sizes.items()} if usual else {}


def readings_score(row: Sequence[str]) -> int:
    readings = columns(row, "token") or any(len(axes) > 1 for axes in places(row).values())
    return 1 + bool(columns(row, "time", "frame")) if readings else 0


def _plain(cell: str) -> str:
    return re.sub(r"[\W_]", "", split(cell)[0].lower())

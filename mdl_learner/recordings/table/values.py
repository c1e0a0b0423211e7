"""Numbers and times, in the spellings that people and spreadsheets use."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mdl_learner.recordings.alphabet import MISSING
from mdl_learner.recordings.dataset import MAX_SILENCE
from mdl_learner.recordings.table.header import UNITS
from mdl_learner.recordings.table.rows import Block, as_numpy

CLOCK = r"^(?:(?P<days>\d+) days?,? )?(?:(?P<hours>\d+):)?(?P<minutes>\d+):(?P<seconds>\d+(?:\.\d*)?)$"
GROUPED = "[ '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]([0-9]{3})"  # 1 000
DIALS = (3600.0, 86_400.0)  # seconds in a round of a clock that shows no hour, or no date
EPOCH = 1e8  # seconds; a later time is a date
NO_DATE = datetime(1972, 1, 1)
EPOCH_UNITS = ((1e17, 1e-9), (1e14, 1e-6), (1e11, 1e-3))  # an epoch time's size gives away its unit


def numbers(block: Block, column: str) -> NDArray[np.float64]:
    """NaN where a cell is empty or says that its value is missing."""
    with suppress(pa.ArrowInvalid):
        return _floats(block.cells[column])
    cells = _with_decimal_points(block, column)
    cells = pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(MISSING - {"-1"})), "nan", cells)
    try:
        return _floats(cells)
    except pa.ArrowInvalid:
        return _one_by_one(block, column, cells, float, "is not a number")


def seconds(block: Block, column: str, unit: str) -> NDArray[np.float64]:
    """Times given as numbers of `unit`, as h:mm:ss, or as dates. A date with no zone is in local time."""
    times = _parse_times(block, column, unit)
    if not np.isfinite(times).all():
        raise block.error(column, int(np.isfinite(times).argmin()), "is not a time")
    return times


def unwrapped(times: NDArray[np.float64]) -> NDArray[np.float64]:
    """A clock's times, counting on where it goes round to zero."""
    for dial in DIALS:
        if dial - MAX_SILENCE <= times.max() < dial:
            return times + dial * np.cumsum(np.diff(times, prepend=0) <= MAX_SILENCE - dial)
    return times


def _parse_times(block: Block, column: str, unit: str) -> NDArray[np.float64]:
    cells = block.cells[column]
    if not re.search(r":|\dT\d", cells[0].as_py() + cells[-1].as_py()):
        values = numbers(block, column)
        if unit and unit not in UNITS and values[0] < EPOCH:
            raise block.error(column, 0, f"is in {unit!r:.40}, which is none of ns, us, ms, s, min and h")
        return values * UNITS.get(unit, next((unit for size, unit in EPOCH_UNITS if values[0] > size), 1.0))
    cells = pc.replace_substring_regex(cells, r"(:\d+),(\d)", r"\1.\2")
    clock = pc.extract_regex(cells, CLOCK)
    if not clock.null_count:
        days, hours, minutes, rest = (_floats(pc.utf8_lpad(part, 1, "0")) for part in clock.flatten())
        return days * 86_400 + hours * 3600 + minutes * 60 + rest
    with suppress(pa.ArrowInvalid):
        return as_numpy(cells.cast(pa.timestamp("ns", "UTC")).cast(pa.int64())) / 1e9
    with suppress(pa.ArrowInvalid):
        return _from_local(as_numpy(cells.cast(pa.timestamp("ns")).cast(pa.int64())) / 1e9)
    parse = partial(_any_time, day_first=_day_first(cells[0].as_py(), cells[-1].as_py()))
    return _one_by_one(block, column, cells, parse, "is not a time")


def _from_local(wall_clock: NDArray[np.float64]) -> NDArray[np.float64]:
    hours, index = np.unique(wall_clock // 3600 * 3600, return_inverse=True)
    epoch = [datetime.fromtimestamp(hour, UTC).replace(tzinfo=None).timestamp() for hour in hours]
    return wall_clock + (epoch - hours)[index]


def _day_first(first: str, last: str) -> bool:
    """As in 2.1.2027; and in 2/1/2027, if that brings the first and last times closer together."""
    if re.match(r"\d\d?[/-]", first):
        with suppress(ValueError, OverflowError):
            spans = [abs(_any_time(last, choice) - _any_time(first, choice)) for choice in (True, False)]
            return spans[0] < spans[1]
    return "." in first[:3]


def _any_time(text: str, day_first: bool) -> float:
    """Epoch seconds; for a time with no date, seconds since midnight."""
    from dateutil import parser

    if text.count(":") > 2 and not re.search("[-+ ]", text):
        raise ValueError("a timecode, whose frames have no known rate")
    with suppress(ValueError):
        parts = map(float, reversed(text.split(":")))
        return math.fsum(part * size for part, size in zip(parts, (1, 60, 3600), strict=False))
    time = parser.parse(text, default=NO_DATE, dayfirst=day_first)
    return (
        (time.replace(tzinfo=None) - NO_DATE).total_seconds()
        if time.date() == NO_DATE.date()
        else time.timestamp()
    )


def _with_decimal_points(block: Block, column: str) -> pa.StringArray:
    cells = pc.replace_substring(block.cells[column], "\N{MINUS SIGN}", "-")
    if _any(cells, GROUPED):
        cells = pc.replace_substring_regex(cells, GROUPED, r"\1")
    if not _any(cells, ","):
        return pc.replace_substring(cells, ".", "") if _any(cells, r"^\d{1,3}(\.\d{3}){2,}$") else cells
    if _any(cells, r",\d{3}[.,]"):  # 1,234.5 or 1,234,567
        return pc.replace_substring_regex(cells, r",(\d{3})", r"\1")
    if block.header.separator == "," and not _any(cells, r",(\d\d?|\d{4,})$|^-?0,"):
        row = pc.index(pc.match_substring(cells, ","), True).as_py()
        raise block.error(column, row, "is ambiguous: write it with a decimal point and no other separator")
    return pc.replace_substring(pc.replace_substring_regex(cells, r"\.(\d{3})([.,])", r"\1\2"), ",", ".")


def _any(cells: pa.StringArray, pattern: str) -> bool:
    return pc.any(pc.match_substring_regex(cells, pattern)).as_py()


def _floats(cells: pa.StringArray) -> NDArray[np.float64]:
    return as_numpy(cells.cast(pa.float64()))


def _one_by_one(
    block: Block, column: str, cells: pa.StringArray, parse: Callable[[str], float], cause: str
) -> NDArray[np.float64]:
    values = np.empty(len(cells))
    for row, cell in enumerate(cells.to_pylist()):
        try:
            values[row] = parse(cell)
        except (ValueError, OverflowError):
            raise block.error(column, row, cause) from None
    return values

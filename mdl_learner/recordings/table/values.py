"""Numbers and times in a table's cells."""

import re
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np

from lab_common.poses.links import Floats
from mdl_learner.recordings.alphabet import MISSING
from mdl_learner.recordings.dataset import EPOCH
from mdl_learner.recordings.table.header import SECONDS, split
from mdl_learner.recordings.table.rows import Block

ABSENT = dict.fromkeys(MISSING - {"-1"}, "nan")
STOPWATCH = re.compile(r"\s*(?:(\d+) days?,? )?(?:(\d+):)?(\d+):(\d+(?:\.\d*)?)\s*")
EPOCH_UNITS = ((1e17, 1e-9), (1e14, 1e-6), (1e11, 1e-3))  # an epoch time's size gives away its unit


def numbers(block: Block, column: int) -> Floats:
    """NaN where a cell is empty or says that its value is missing."""
    cells = block.columns[column]
    with suppress(ValueError):
        return np.array([cell or "nan" for cell in cells] if "" in cells else cells, float)
    text = re.sub(r"[^\S\n]|'", "", "\n".join(cells).lower().replace("\N{MINUS SIGN}", "-"))
    if re.search(r",\d{3}[.,]", text):  # 1,234.5 or 1,234,567
        text = text.replace(",", "")
    elif "," in text and block.table.separator == "," and not re.search(r"(?m),(\d\d?|\d{4,})$|^-?0,", text):
        row = next(row for row, cell in enumerate(cells) if "," in cell)
        raise block.error(column, row, "is ambiguous: write it with a decimal point and no other separator")
    elif re.search(r"\.\d{3}[.,]", text):  # 1.234,5 or 1.234.567
        text = text.replace(".", "")
    values = np.empty(len(cells))
    for row, cell in enumerate(text.replace(",", ".").split("\n", len(cells) - 1)):
        try:
            values[row] = float(ABSENT.get(cell, cell))
        except ValueError:
            raise block.error(column, row, "is not a number") from None
    return values


def is_clock(cell: str) -> bool:
    return bool(re.search(r":|\dT\d", cell))


def seconds(block: Block, column: int) -> Floats:
    """Times given as numbers of the header's unit, as h:mm:ss, or as dates. A date with no zone is local."""
    cells, unit = block.columns[column], split(block.table.header[column])[1]
    if is_clock(cells[0] + cells[-1]):
        times = _clock_times([re.sub(r"(:\d+),", r"\1.", cell) if "," in cell else cell for cell in cells])
    else:
        times = numbers(block, column)
        if unit and unit not in SECONDS and times[0] < EPOCH and not unit.startswith("frame"):
            raise block.error(column, 0, f"is in {unit!r:.40}, which is none of ns, us, ms, s, min and h")
        times *= SECONDS.get(unit, next((unit for size, unit in EPOCH_UNITS if times[0] > size), 1.0))
    if not np.isfinite(times).all():
        raise block.error(column, int(np.isfinite(times).argmin()), "is not a time")
    return times


def _clock_times(cells: list[str]) -> Floats:
    """Seconds on a stopwatch or since midnight, or epoch seconds for dates; NaN for what is none."""
    if STOPWATCH.fullmatch(cells[-1]) or cells[-1].count(":") > 2 > len(cells[-1].split("-")):
        matches = (STOPWATCH.fullmatch(cell if ":" in cell else f"0:{cell}") for cell in cells)
        parts = np.array([match.groups("0") if match else ("nan",) * 4 for match in matches], float)
        return np.asarray(parts @ (86_400, 3600, 60, 1))
    import pandas as pd

    def parsed(texts: list[str], day_first: bool) -> Floats:
        dates = pd.to_datetime(texts, format="mixed", dayfirst=day_first, utc=True, errors="coerce")
        return np.array((dates - pd.Timestamp(0, tz=UTC)) / pd.Timedelta(seconds=1))

    day_first = "." in cells[0][:3]
    if re.match(r"\d\d?[/-]", cells[0]):  # 2/1/2027 is day first if that brings the ends closer together
        day_first = min((False, True), key=lambda choice: np.ptp(parsed([cells[0], cells[-1]], choice)))
    times = parsed(cells, day_first)
    if re.fullmatch(r"[\d:. ]+[AaPp]\.?[Mm]\.?", cells[0]):
        return times % 86_400
    if not np.isfinite(times).all() or pd.Timestamp(cells[0]).tzinfo:
        return times
    hours, index = np.unique(times // 3600 * 3600, return_inverse=True)
    local = [datetime.fromtimestamp(hour, UTC).replace(tzinfo=None).timestamp() for hour in hours]
    return times + (local - hours)[index]

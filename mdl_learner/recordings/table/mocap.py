"""The exports of Motive and Vicon, whose headers take several rows, as tables with a plain header."""

import re
from collections.abc import Iterable
from itertools import accumulate, pairwise, zip_longest

from mdl_learner.recordings.table.header import columns
from mdl_learner.recordings.table.rows import Sheet


def flatten_motive(table: Sheet) -> bool:
    """Keep the positions of the rigid bodies, or of the markers if there are none. False if not Motive's."""
    rows = {key.strip().lower(): row for row in table.title for key in row[:2]}
    if not rows.keys() >= {"format version", "type", "name"}:
        return False
    unit = {key.lower(): value for key, value in pairwise(rows["format version"])}.get("length units", "")
    wanted = "rigid body" if "rigid body" in map(str.lower, rows["type"]) else "marker"
    above = zip_longest(table.header, rows["type"], rows["name"], table.title[-1], fillvalue="")
    table.header[2:] = [
        f"{name}/{axis} ({unit})" if (kind.lower(), measure.lower()) == (wanted, "position") else ""
        for axis, kind, name, measure in above
    ][2:]
    return True


def flatten_vicon(table: Sheet) -> float | None:
    """Name each translation after its subject, and give the frames a second. None if not Vicon's."""
    if not columns(table.header, "subframe") or len(table.title) < 2:
        return None
    rate = re.fullmatch(r"[1-9]\d{0,5}(?:\.\d+)?", "".join(table.title[-2]).strip().replace(",", "."))
    subjects: Iterable[str] = accumulate(table.title[-1] + [""] * len(table.header), lambda a, b: b or a)
    axes = (re.fullmatch(r"(?i)T?([XYZ](?: \((?!deg|rad).*)?)", cell) for cell in table.header)
    table.header[2:] = [
        f"{subject.removeprefix('Global Angle ').partition(':')[0]}/{axis[1]}" if axis else ""
        for axis, subject in zip(axes, subjects, strict=False)
    ][2:]
    first = table.header.index  # of a subject's markers, the first stands for it
    table.header = [name if first(name) == index else "" for index, name in enumerate(table.header)]
    return float(rate[0]) if rate else None

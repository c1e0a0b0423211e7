"""Labels made afterwards: a table of start, end and label, or an export of BORIS, ELAN or Audacity."""

import re
from collections.abc import Iterator
from pathlib import Path

from lab_common.errors import InputError
from mdl_learner.recordings.labelling import Span
from mdl_learner.recordings.labels import behaviour_key, from_cell
from mdl_learner.recordings.table.header import column, columns
from mdl_learner.recordings.table.rows import Row, Sheet, open_table
from mdl_learner.recordings.table.values import seconds

TIME = re.compile(r"\s*\d[\d:.,]*\s*")
FORMS = (("start", "end"), ("time", "label", "status"))  # the second is BORIS's, with a row for each event


def read_spans(path: Path) -> list[Span]:
    with open_table(path, _score) as table:
        if _score(table.header) < 2:
            _name_columns(table)
        if spans := list(_spans(table)):
            return spans
    raise InputError(f"{path}: holds no labels")


def _score(row: Row) -> int:
    """2 for a header, and 1 for the first row of Audacity's or ELAN's labels, which have none."""
    if any(all(columns(row, name) for name in form) for form in FORMS):
        return 2
    return sum(bool(TIME.fullmatch(cell)) for cell in row[:-1]) > 1


def _name_columns(table: Sheet) -> None:
    """The label comes last. ELAN starts with the tier, and may write each time in several ways."""
    row = table.header
    if not _score(row) or table.separator != "\t" or any(len(above) > 2 for above in table.title):
        raise InputError(f"{table.path}: no header with the columns start, end and label")
    ways = {index: set(cell) & set(":.,") for index, cell in enumerate(row[:-1]) if TIME.fullmatch(cell)}
    start, *later = ways
    end = next((index for index in later if ways[index] == ways[start]), later[0])
    label = len(row) - 1 - (not row[-1] and len(row) - 2 not in ways)  # each row may end in a tab
    unit = " (ms)" if start and not ways[start] else ""
    names = {start: f"start{unit}", end: f"end{unit}", label: "label"}
    table.header = [names.get(index, "") for index in range(len(row))]
    table.put_back([row])


def _spans(table: Sheet) -> Iterator[Span]:
    start, end, time, label = (column(table, name) for name in ("start", "end", "time", "label"))
    known = columns(table.header, "start", "end", "duration", "observation", "file(?:path)?", "")
    tiers = [index for index in range(len(table.header)) if index not in known]  # ELAN's labels go by those
    if label is None and len(tiers) != 1:
        raise table.error("no column called label; rename the one that holds them")
    others = (column(table, name) for name in ("observation", "status", "subject"))
    texts = [tiers[0] if label is None else label, *others]
    first, last = (time or 0, time or 0) if start is None or end is None else (start, end)
    opened: dict[tuple[str, ...], Span] = {}
    for block in table.blocks():
        starts, ends = seconds(block, first), seconds(block, last)
        if (ends < starts).any():
            raise block.error(last, int((ends < starts).argmax()), "is before the start")
        for row, line in enumerate(block.lines.tolist()):
            cells = ("" if index is None else from_cell(block.columns[index][row].strip()) for index in texts)
            name, recording, status, subject = cells
            span = Span(starts[row], ends[row], name, line, block.columns[last][row].count(":"), recording)
            key, status = (behaviour_key(name), recording, subject.casefold()), status.upper()
            if first != last and status != "POINT":
                yield span
            elif status == "START":
                opened.setdefault(key, span)
            elif status == "STOP" and key in opened:
                yield opened.pop(key)._replace(end=span.end)
            elif status != "POINT":
                raise table.error("expected START, or a STOP of what was started", line)
    for span in opened.values():
        raise table.error(f"{span.label!r:.40} starts, and never stops", span.line)

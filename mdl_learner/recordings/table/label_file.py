"""Labels made afterwards: a table of start, end and label, or an export of BORIS, ELAN or Audacity."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from lab_common.errors import InputError
from mdl_learner.recordings.labelling import Span
from mdl_learner.recordings.labels import behaviour_key, from_cell
from mdl_learner.recordings.table.header import column, columns
from mdl_learner.recordings.table.rows import Table, open_table
from mdl_learner.recordings.table.values import seconds

TIME = re.compile(r"\s*\d[\d:.,]*\s*")


def read_spans(path: Path) -> list[Span]:
    with open_table(path, _score) as table:
        if table is None:
            raise InputError(f"{path}: no header with the columns start, end and label")
        if _score(table.header) == 1:
            _name_columns(table)
        spans = list(_spans(table))
    if not spans:
        raise InputError(f"{path}: holds no labels")
    return spans


def _score(row: Sequence[str]) -> int:
    """2 for a header, and 1 for the first row of Audacity's or ELAN's labels, which have none."""
    if any(
        all(columns(row, name) for name in names) for names in (("start", "end"), ("time", "label", "status"))
    ):
        return 2
    return sum(bool(TIME.fullmatch(cell)) for cell in row[:-1]) > 1


def _name_columns(table: Table) -> None:
    """The label comes last. ELAN starts with the tier, and may write each time in several forms."""
    row = (
        table.header[:-1] if table.header[-1] == "" and not TIME.fullmatch(table.header[-2]) else table.header
    )
    forms = {index: set(cell) & set(":.,") for index, cell in enumerate(row[:-1]) if TIME.fullmatch(cell)}
    if len(forms) < 2 or table.separator != "\t" or any(len(above) > 2 for above in table.title):
        raise InputError(f"{table.path}: no header with the columns start, end and label")
    start, *later = forms
    end = next((index for index in later if forms[index] == forms[start]), later[0])
    unit = " (ms)" if start and not forms[start] else ""
    names = {start: f"start{unit}", end: f"end{unit}", len(row) - 1: "label"}
    table.header = [names.get(index, "") for index in range(len(row))]
    table.rows, table.line = chain([row], table.rows), table.line - 1


def _label_column(table: Table) -> int:
    """ELAN names it after the tier."""
    known = {
        index
        for name in ("start", "end", "duration", "recording", "file(?:path)?")
        for index in columns(table.header, name)
    }
    rest = [index for index, cell in enumerate(table.header) if cell.strip() and index not in known]
    if (label := column(table, "label")) is None and len(rest) != 1:
        raise InputError(
            f"{table.path}: line {table.line}: no column called label; rename the one that holds them"
        )
    return rest[0] if label is None else label


def _spans(table: Table) -> Iterator[Span]:
    """BORIS's tabular form has a row where a behaviour starts, and another where it stops."""
    start, end, time = (column(table, name) for name in ("start", "end", "time"))
    events = start is None or end is None
    label, others = _label_column(table), [column(table, name) for name in ("recording", "status", "subject")]
    first, last = (time or 0, time or 0) if start is None or end is None else (start, end)
    opened: dict[tuple[str, ...], Span] = {}
    for block in table.blocks():
        starts, ends = seconds(block, first), seconds(block, last)
        if (ends < starts).any():
            raise block.error(last, int((ends < starts).argmax()), "is before the start")
        for row, line in enumerate(block.lines.tolist()):
            name, recording, status, subject = (
                "" if index is None else block.columns[index][row].strip() for index in (label, *others)
            )
            span = Span(
                starts[row],
                ends[row],
                from_cell(name),
                line,
                block.columns[last][row].count(":"),
                from_cell(recording),
            )
            key = behaviour_key(name), recording, subject
            if status.upper() == "POINT":
                continue
            if not events:
                yield span
            elif status.upper() == "START":
                opened.setdefault(key, span)
            elif status.upper() == "STOP" and key in opened:
                yield opened.pop(key)._replace(end=span.end)
            else:
                raise InputError(f"{table.path}: line {line}: expected START, or a STOP of what was started")
    for span in opened.values():
        raise InputError(f"{table.path}: line {span.line}: {span.label!r:.40} starts, and never stops")

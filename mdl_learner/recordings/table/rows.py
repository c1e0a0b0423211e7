"""A table's rows, from CSV, gzipped CSV or a spreadsheet, in blocks of text columns."""

import csv
import gzip
import os
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress, islice, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lab_common.errors import InputError, not_text
from mdl_learner.recordings.dataset import check_size
from mdl_learner.recordings.options import Progress, no_progress

SEPARATORS = "\t;|,"  # in order of preference: a header with any other may have a comma within a name
SPREADSHEETS = (".xlsx", ".xls", ".ods")
HEAD_ROWS = 100  # the header must lie within these
BLOCK_ROWS = 500  # more would wake Python's garbage collector, which doubles the time
MAX_ROW, MAX_CELL = 2**20, csv.field_size_limit()  # characters

Row = list[str]


@dataclass
class Sheet:
    path: Path
    title: list[Row]  # the rows above the header
    header: Row
    rows: Iterator[Row]  # those not yet read
    line: int  # of the last that was read
    separator: str = ""
    done: Callable[[], int] = int  # bytes of the file

    def error(self, cause: str, line: int = 0) -> InputError:
        return InputError(f"{self.path}: line {line or self.line}: {cause}")

    def take(self, count: int) -> list[Row]:
        rows: list[Row] = []
        try:
            rows.extend(islice(self.rows, count))
        except csv.Error as error:
            self.line += len(rows) + 1
            raise self.error(f"a quote is not closed, or a cell is too long ({error})") from None
        self.line += len(rows)
        check_size(self.line, self.path)
        return rows

    def put_back(self, rows: list[Row]) -> None:
        self.rows, self.line = chain(rows, self.rows), self.line - len(rows)

    def blocks(self, progress: Progress = no_progress) -> Iterator["Block"]:
        """The rest of the rows, less empty ones, comments and repeats of the header."""
        width, heading = len(self.header), [cell.strip().lower() for cell in self.header]
        suspect = re.compile(rf"\n[\s\ufeff\"]*?(?:\n|#|\\|{re.escape(heading[0])})", re.IGNORECASE)
        while rows := self.take(BLOCK_ROWS):
            progress(self.done(), self.path.stat().st_size)
            lines = np.arange(self.line - len(rows) + 1, self.line + 1, dtype=np.int32)
            if not all(rows) or suspect.search("\n".join(("", *map(itemgetter(0), rows), ""))):
                keep = [not _is_filler(row, heading) for row in rows]
                rows, lines = list(compress(rows, keep)), lines[keep]
            columns: list[Sequence[str]] = list(zip_longest(*rows, fillvalue=""))
            if "".join(chain.from_iterable(columns[width:])).strip():
                row = next(row for row, cells in enumerate(rows) if "".join(cells[width:]).strip())
                raise self.error(f"{len(rows[row])} values under {width} column names", lines[row])
            if rows:
                yield Block(self, columns + [("",) * len(rows)] * (width - len(columns)), lines)


class Block(NamedTuple):
    table: Sheet
    columns: list[Sequence[str]]
    lines: np.ndarray  # of each row

    def error(self, column: int, row: int, cause: str) -> InputError:
        name, cell = self.table.header[column], self.columns[column][row]
        return self.table.error(f"{name:.40} {cell!r:.40} {cause}", self.lines[row])


def _is_filler(row: Row, heading: Row) -> bool:
    """Audacity gives a label's frequencies in a row that starts with a backslash."""
    repeats = all(cell.strip('\ufeff" ').lower() == name for cell, name in zip(row, heading, strict=False))
    return repeats or not "".join(row).strip() or row[0].startswith(("# ", "\\"))


@contextmanager
def open_table(path: Path, score: Callable[[Row], int]) -> Iterator[Sheet]:
    """The table under the first of the rows that look most like a header, by their `score`."""
    if path.suffix.lower() in SPREADSHEETS:
        rows = _sheet(path) or [[]]
        at = int(np.argmax(list(map(score, rows[:HEAD_ROWS]))))
        yield Sheet(path, rows[:at], rows[at], islice(rows, at + 1, None), at + 1)
        return
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            head = list(islice(lines := iter(partial(file.readline, MAX_ROW), ""), HEAD_ROWS)) or [""]
            words = [re.split(f"[{SEPARATORS}]", line.replace('"', "").rstrip("\n")) for line in head]
            at = int(np.argmax(scores := list(map(score, words))))
            sniffer = csv.Sniffer()
            sniffer.preferred = list(SEPARATORS)
            separator = sniffer.sniff(head[at], SEPARATORS).delimiter if scores[at] and words[at][1:] else ","
            split = partial(csv.reader, delimiter=separator, skipinitialspace=True)
            top = [[cell.strip() for cell in next(split([line[:MAX_CELL]]))] for line in head[: at + 1]]
            rest = split(chain(head[at + 1 :], lines), strict=True)
            done = partial(os.lseek, file.fileno(), 0, os.SEEK_CUR)
            yield Sheet(path, top[:at], top[at], rest, at + 1, separator, done)
    except UnicodeDecodeError:
        raise not_text(path) from None
    except (gzip.BadGzipFile, EOFError, zlib.error, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


def _sheet(path: Path) -> list[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            sheet = CalamineWorkbook.from_filelike(file).get_sheet_by_index(0, load_merged_cells=False)
    except CalamineError as error:
        raise InputError(f"{path}: not a readable spreadsheet ({error})") from None
    rows = sheet.to_python(skip_empty_area=False)
    return [[str(cell).removesuffix(".0" * isinstance(cell, float)) for cell in row] for row in rows]

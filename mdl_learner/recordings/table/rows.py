"""A table's rows, from CSV, gzipped CSV or a spreadsheet, in blocks of text columns."""

import csv
import gzip
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress, islice, zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lab_common.errors import InputError, not_text
from mdl_learner.recordings.dataset import check_size
from mdl_learner.recordings.options import Progress, no_progress

SEPARATORS = "\t;|,"  # in order of preference: a header with any other may have a comma within a name
SPREADSHEETS = (".xlsx", ".xls", ".ods")
HEAD_ROWS = 100  # the header must lie within these
BLOCK_ROWS = 2000  # few enough to stay in the processor's cache
MAX_ROW = 2**20  # characters

Score = Callable[[Sequence[str]], int]  # how much a row looks like the header; 0 if it is none


@dataclass
class Block:
    table: "Table"
    columns: list[Sequence[str]]
    lines: NDArray[np.int32]  # of each row

    def error(self, column: int, row: int, cause: str) -> InputError:
        name, cell = self.table.header[column].strip(), self.columns[column][row]
        return InputError(f"{self.table.path}: line {self.lines[row]}: {name:.40} {cell!r:.40} {cause}")


@dataclass
class Table:
    path: Path
    title: list[list[str]]  # the rows above the header
    header: list[str]
    rows: Iterator[list[str]]  # those not yet read
    line: int  # of the last that was read
    separator: str = ""
    done: Callable[[], int] = int  # bytes of the file

    def blocks(self, progress: Progress = no_progress) -> Iterator[Block]:
        """The rest of the rows, less empty ones, comments and repeats of the header."""
        width, heading = len(self.header), [cell.strip().lower() for cell in self.header]
        suspect = re.compile(rf"\n[\s\ufeff\"]*?(?:\n|#|\\|{re.escape(heading[0])})", re.IGNORECASE)
        while rows := self.take(BLOCK_ROWS):
            progress(self.done(), self.path.stat().st_size)
            lines = np.arange(self.line - len(rows) + 1, self.line + 1, dtype=np.int32)
            columns: list[Sequence[str]] = list(zip_longest(*rows, fillvalue=""))
            if not columns or suspect.search("\n".join(("", *columns[0], ""))):
                keep = [not _is_filler(row, heading) for row in rows]
                rows, lines = list(compress(rows, keep)), lines[keep]
                columns = list(zip_longest(*rows, fillvalue=""))
            if "".join(chain.from_iterable(columns[width:])).strip():
                line, row = next(
                    pair for pair in zip(lines, rows, strict=True) if "".join(pair[1][width:]).strip()
                )
                raise InputError(f"{self.path}: line {line}: {len(row)} values under {width} column names")
            if rows:
                yield Block(self, columns + [("",) * len(rows)] * (width - len(columns)), lines)

    def peek(self) -> list[str]:
        rows = self.take(1)
        self.rows, self.line = chain(rows, self.rows), self.line - len(rows)
        return rows[0] if rows else []

    def take(self, count: int) -> list[list[str]]:
        rows: list[list[str]] = []
        try:
            rows.extend(islice(self.rows, count))
        except csv.Error as error:
            cause = f"a quote is not closed, or a cell is too long ({error})"
            raise InputError(f"{self.path}: line {self.line + len(rows) + 1}: {cause}") from None
        self.line += len(rows)
        check_size(self.line, self.path)
        return rows


def _is_filler(row: list[str], heading: list[str]) -> bool:
    if not "".join(row).strip() or row[0].startswith(
        ("# ", "\\")
    ):  # Audacity's frequencies follow a backslash
        return True
    return all(cell.strip('\ufeff" ').lower() == name for cell, name in zip(row, heading, strict=False))


@contextmanager
def open_table(path: Path, score: Score) -> Iterator[Table | None]:
    """The table under the first of the rows with the best score, or None if no row is a header."""
    if path.suffix.lower() in SPREADSHEETS:
        head = list(islice(rows := _sheet(path), HEAD_ROWS))
        at = _header_row(head, score)
        yield None if at is None else Table(path, head[:at], head[at], chain(head[at + 1 :], rows), at + 1)
        return
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            first = list(islice(lines := iter(partial(file.readline, MAX_ROW), ""), HEAD_ROWS))
            words = [re.split(f"[{SEPARATORS}]", line.replace('"', "").rstrip("\n")) for line in first]
            if (at := _header_row(words, score)) is None:
                yield None
                return
            sniffer = csv.Sniffer()
            sniffer.preferred = list(SEPARATORS)
            separator = sniffer.sniff(first[at], SEPARATORS).delimiter if len(words[at]) > 1 else ","
            split = partial(csv.reader, delimiter=separator, skipinitialspace=True)
            *title, header = (
                [" ".join(cell.split()) for cell in next(split([line]))] for line in first[: at + 1]
            )
            rest = split(chain(first[at + 1 :], lines), strict=True)
            yield Table(
                path, title, header, rest, at + 1, separator, partial(os.lseek, file.fileno(), 0, os.SEEK_CUR)
            )
    except UnicodeDecodeError:
        raise not_text(path) from None
    except (gzip.BadGzipFile, EOFError, zlib.error, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


def _header_row(rows: Iterable[Sequence[str]], score: Score) -> int | None:
    scores = list(map(score, rows))
    return scores.index(max(scores)) if any(scores) else None


def _sheet(path: Path) -> Iterator[list[str]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
            rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(f"{path}: not a readable spreadsheet ({error})") from None
    return ([str(cell).removesuffix(".0" * isinstance(cell, float)) for cell in row] for row in rows)

"""TSV: one recording a row, as a label, a tab, and symbols with spaces between them."""

import re
from array import array
from bisect import bisect_right
from collections import defaultdict
from itertools import count, pairwise
from pathlib import Path

import numpy as np

from lab_common.errors import InputError
from mdl_learner.recordings.dataset import MAX_READINGS, MAX_SYMBOLS, MAX_WINDOWS, check_size
from mdl_learner.recordings.labels import from_cell
from mdl_learner.recordings.options import Progress
from mdl_learner.recordings.stream import Marks, Stream
from mdl_learner.recordings.table.header import columns, readings_score
from mdl_learner.recordings.table.rows import HEAD_ROWS, open_table

PIECE = re.compile(r".{1,100000}\S*")  # a long row is split a piece at a time, to bound memory
NUMBERS = re.compile(r"([0-9]+ ){3}")  # no label starts so: the columns are swapped
COMMAS = re.compile(r"[0-9]+(?:[,;] ?[0-9]+){2,}+")  # would make a symbol of the whole row
MAX_LINE = MAX_READINGS  # characters
MAX_TITLE_LINES = 20
MAX_TITLE_WORDS = 8
MIN_DATA = 100  # readings; in a shorter file, nothing shows that a row with a tab is a title
HEADER_WORDS = frozenset({"label", "labels", "behaviour", "behavior", "class"})


def is_table(path: Path) -> bool:
    """Whether a .tsv file is a table with a reading a row, rather than a recording a row."""
    with open_table(path, readings_score) as table:
        if len(table.header) != 2 or columns(table.header, "token") != [1]:
            return bool(readings_score(table.header))
        try:
            return all(len(cell.split()) < 2 for row in table.take(HEAD_ROWS) for cell in row[1:])
        except InputError:  # too long for one token
            return False


def read_tsv(path: Path, progress: Progress) -> Stream:
    stream = _read(path, progress, skipped=0)
    if titles := _title_rows(stream):
        place = stream.recordings[titles][1]
        stream = _read(path, progress, int(place.removeprefix("line ")) - 1)
        stream.notes.append(f"the rows above {place} are taken for a title")
    return stream


def _title_rows(stream: Stream) -> int:
    """How many of the first rows are a few words that the rest of the file hardly uses, nor their label."""
    for row, ((start, label), (end, _)) in enumerate(pairwise(stream.labels[: MAX_TITLE_LINES + 1])):
        rest = stream.symbols[end:]
        if (
            end - start > MAX_TITLE_WORDS
            or len(rest) < MIN_DATA
            or any(label == later for _, later in stream.labels[row + 1 :])
            or np.mean([word in rest for word in stream.symbols[start:end]]) > 0.5
        ):
            return row
    return min(max(len(stream.labels) - 1, 0), MAX_TITLE_LINES)


def _read(path: Path, progress: Progress, skipped: int) -> Stream:
    """The file less its first `skipped` lines."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    symbols = array("i")
    labels: Marks = []
    rows: Marks = []
    titles: Marks = []
    done, size = 0, path.stat().st_size
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
            check_size(len(line), f"{path}: line {number}", MAX_LINE, "characters")
            progress(done := done + len(line), size)
            label, tab, text = line.partition("\t")
            label, text = _unquoted(label), _unquoted(text)
            if not text:
                if label and not tab and not label.startswith("#"):
                    if rows or len(titles) == MAX_TITLE_LINES:
                        raise _no_tab(path, number if rows else titles[0][0])
                    titles.append((number, label))
                elif label and rows and not label.startswith("#"):
                    raise InputError(f"{path}: line {number}: a label with no symbols; delete the row")
                continue
            if label.startswith("# ") or (
                not rows and label.lower() in HEADER_WORDS and not text[0].isdigit()
            ):
                continue
            if ("\t" in text and " " in text) or NUMBERS.match(label):
                raise InputError(f"{path}: line {number}: expected two columns: the label, then the symbols")
            if COMMAS.fullmatch(text):
                raise InputError(f"{path}: line {number}: put only spaces between the symbols")
            if number <= skipped:
                continue
            labels.append((len(symbols), from_cell(label)))
            rows.append((len(symbols), f"line {number}"))
            for piece in PIECE.findall(text):
                symbols.fromlist(list(map(numbers.__getitem__, piece.split())))
                check_size(len(numbers), path, MAX_SYMBOLS, "different symbols")
            check_size(len(symbols), path)
            check_size(len(rows), path, MAX_WINDOWS, "rows")
    for number, title in titles:
        words = title.split(maxsplit=100)
        if not rows or sum(word in numbers for word in words) >= len(words) / 2:  # data, not a title
            raise _no_tab(path, number)

    def place(reading: int) -> str:
        return rows[bisect_right(rows, reading, key=lambda row: row[0]) - 1][1]

    return Stream(str(path), np.frombuffer(symbols, np.int32), list(numbers), place, labels, rows)


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"').strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _no_tab(path: Path, number: int) -> InputError:
    return InputError(f"{path}: line {number}: no tab between the label and the symbols")

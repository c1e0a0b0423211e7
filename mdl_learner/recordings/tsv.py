"""TSV: one recording a row, as a label, a tab, and symbols with spaces between them."""

import re
from array import array
from bisect import bisect_right
from collections import defaultdict
from itertools import count
from pathlib import Path

import numpy as np

from lab_common.errors import InputError
from mdl_learner.recordings.options import Progress
from mdl_learner.recordings.stream import Marks, Stream

PIECE = re.compile(r".{1,100000}\S*")  # a long row is split a piece at a time, to bound memory


def read_tsv(path: Path, progress: Progress) -> Stream:
    numbers: dict[str, int] = defaultdict(count().__next__)
    symbols = array("i")
    labels: Marks = []
    rows: Marks = []
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            label, tab, text = line.partition("\t")
            if not tab:
                raise InputError(f"{path}: line {number}: no tab between the label and the symbols")
            labels.append((len(symbols), label))
            rows.append((len(symbols), f"line {number}"))
            for piece in PIECE.findall(text):
                symbols.extend(map(numbers.__getitem__, piece.split()))

    def place(reading: int) -> str:
        return rows[bisect_right(rows, reading, key=lambda row: row[0]) - 1][1]

    return Stream(str(path), np.frombuffer(symbols, np.int32), list(numbers), place, labels, rows)

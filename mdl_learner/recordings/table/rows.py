"""A table's rows, in blocks of text columns, parsed by Arrow."""

import csv
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from lab_common.errors import InputError
from mdl_learner.recordings.dataset import check_size
from mdl_learner.recordings.options import Progress, no_progress
from mdl_learner.recordings.table.header import Header

T = TypeVar("T")

BLOCK_BYTES = 2**20  # also the limit on the length of a row


@dataclass(frozen=True)
class Block:
    header: Header
    cells: Mapping[str, pa.StringArray]  # by column, without outer spaces
    lines: NDArray[np.int32]  # of each row

    def error(self, column: str, row: int, cause: str) -> InputError:
        cell = self.cells[column][row].as_py()
        return InputError(f"{self.header.path}: line {self.lines[row]}: {column} {cell!r:.40} {cause}")


def as_numpy(numbers: pa.Array) -> NDArray:
    """Arrow's own `to_numpy` would spend a third of a second importing pandas, where that is installed."""
    return np.from_dlpack(numbers)


def read_rows(
    header: Header,
    columns: Mapping[str, int],
    gather: Callable[[Iterator[Block]], T],
    progress: Progress = no_progress,
) -> T:
    """What `gather` makes of the blocks of `columns`. Empty rows, comments and headers are left out."""
    try:
        return gather(_blocks(header.path, header.line, header, columns, progress))
    except pa.ArrowInvalid:  # Arrow is given only rows of equal length, one a line
        with tempfile.TemporaryDirectory() as scratch:
            _write_squared(header, squared := Path(scratch, "squared.csv"))
            try:
                return gather(_blocks(squared, 1, header, columns, progress))
            except pa.ArrowInvalid:
                raise InputError(f"{header.path}: a row is over the limit of {BLOCK_BYTES:,} bytes") from None


def _blocks(
    path: Path, skip: int, header: Header, columns: Mapping[str, int], progress: Progress
) -> Iterator[Block]:
    wanted = [str(index) for index in sorted({0, *columns.values()})]
    names = [str(index) for index in range(len(header.cells))]
    line, size = header.line + 1, path.stat().st_size
    with pa.OSFile(str(path)) as file:
        reader = pa.csv.open_csv(
            file,
            pa.csv.ReadOptions(use_threads=False, block_size=BLOCK_BYTES, skip_rows=skip, column_names=names),
            pa.csv.ParseOptions(
                delimiter=header.separator, newlines_in_values=True, ignore_empty_lines=False
            ),
            pa.csv.ConvertOptions(include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string())),
        )
        for number, batch in enumerate(reader, 1):
            cells = {name: pc.utf8_trim_whitespace(batch[str(index)]) for name, index in columns.items()}
            lines = np.arange(line, line := line + len(batch), dtype=np.int32)
            check_size(line, header.path)
            block = _without_filler(Block(header, cells, lines), columns, batch["0"])
            if len(block.lines):
                yield block
            progress(min(number * BLOCK_BYTES, size), size)
    if line - 1 - header.line + skip < _count_lines(path):
        raise pa.ArrowInvalid("a value spans lines, perhaps for want of a closing quote")


def _count_lines(path: Path) -> int:
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(BLOCK_BYTES), b"")
        return sum(int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))) for block in blocks)


def _without_filler(block: Block, columns: Mapping[str, int], first_cells: pa.StringArray) -> Block:
    lengths = sum(as_numpy(pc.binary_length(cells)) for cells in block.cells.values())
    name, index = next(iter(columns.items()))
    heading = (
        rf"^\x{{FEFF}}?\Q{block.header.cells[index].strip()}\E$"  # a joined file keeps its byte-order mark
    )
    is_header = pc.match_substring_regex(block.cells[name], heading, ignore_case=True)
    filler = pc.or_(is_header, pc.starts_with(first_cells, "# "))
    keep = (lengths > 0) & (as_numpy(filler.cast(pa.uint8())) == 0)
    if keep.all():
        return block
    return Block(block.header, {n: cells.filter(keep) for n, cells in block.cells.items()}, block.lines[keep])


def _write_squared(header: Header, target: Path) -> None:
    """Copy the table from its header on, line for line, with each row as long as the header."""
    width, done = len(header.cells), 0
    with header.path.open(encoding="utf-8-sig") as source, target.open("w", encoding="utf-8") as file:
        lines = islice(iter(lambda: source.readline(BLOCK_BYTES), ""), header.line - 1, None)
        rows = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
        writer = csv.writer(file, delimiter=header.separator, lineterminator="\n")
        try:
            for row in rows:
                if len(row) != width:
                    row = _squared(row, width)
                if extra_lines := rows.line_num - done - 1:
                    writer.writerow(cell.replace("\n", " ") for cell in row)
                    file.write("\n" * extra_lines)
                else:
                    writer.writerow(row)
                done = rows.line_num
        except csv.Error as error:
            cause = f"a quote is not closed ({error})" if rows.line_num > done + 1 else error
            raise InputError(f"{header.path}: line {header.line + done}: {cause}") from None


def _squared(row: list[str], width: int) -> list[str]:
    if row and row[0].startswith("#"):
        row = []
    if any(cell.strip() for cell in row[width:]):
        raise csv.Error(f"{len(row)} values under {width} column names")
    return (row + [""] * width)[:width]

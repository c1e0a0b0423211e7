"""A journal: one JSON record a line, under a header with its format and version.

It is only ever appended to, so a crash or a full disk costs at most the line being written. People also edit,
replace and remove such files while they are in use, so the writer follows the path, not the file it opened.
"""

import errno
import fcntl
import json
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from lab_common.errors import InputError
from lab_common.files import blaming, check_format, sync_folder, write_atomically

T = TypeVar("T")
Record = dict[str, Any]

DAMAGE = (LookupError, TypeError, ValueError, OverflowError, RecursionError)  # what a bad line raises
NAMED_LINES = 5  # in a note on damage


def read_journal(
    path: Path, name: str, version: int, parse: Callable[[Record], T], on_damage: Callable[[int], None]
) -> Iterator[T]:
    """Each record, parsed. A line that cannot be is skipped, and `on_damage` gets its number.

    A last line cut short by a crash was never acknowledged, and is no damage.
    """
    with path.open("rb") as file:
        if header := file.readline():
            _version(header, name, version, path)
        for number, line in enumerate(file, 2):
            if line.isspace():
                continue
            try:
                if not isinstance(record := json.loads(line), dict):
                    raise TypeError("not an object")
                parsed = parse(record)
            except DAMAGE:
                if line.endswith(b"\n"):
                    on_damage(number)
            else:
                yield parsed


def damage_note(lines: Sequence[int]) -> str:
    """Which lines were skipped, in words; empty for none."""
    if len(lines) < 2:
        return f"line {lines[0]} is damaged, and was skipped" if lines else ""
    named = ", ".join(map(str, lines[:NAMED_LINES])) + (", ..." if len(lines) > NAMED_LINES else "")
    return f"{len(lines):,} lines are damaged, and were skipped ({named})"


class Journal:
    """The one writer of a journal. A file of an older version gets today's header when first added to."""

    def __init__(self, path: Path, name: str, version: int) -> None:
        self.path, self._name, self._version = path, name, version
        self._header = json.dumps({"format": name, "version": version}).encode() + b"\n"
        self._waiting = bytearray()
        self._must_sync = self._edited = False
        self._file = self._open()
        self._stamp = _stamp(os.fstat(self._file.fileno()))
        self._prepared = False

    def records(self, parse: Callable[[Record], T], on_damage: Callable[[int], None]) -> Iterator[T]:
        return read_journal(self.path, self._name, self._version, parse, on_damage)

    def edited(self) -> bool:
        """Whether someone else has changed or removed the file since this was last asked."""
        self._follow()
        edited, self._edited = self._edited, False
        return edited

    def append(self, record: Record, sync: bool = True) -> None:
        """Add a record. On OSError it waits in memory for the next `flush`, and the file stays as it was.

        Without `sync` the record survives the death of the process, but not of the machine.
        """
        self._waiting += json.dumps(record, separators=(",", ":")).encode() + b"\n"
        self._must_sync |= sync
        self.flush()

    def flush(self) -> None:
        """Write the records that wait, or raise OSError."""
        if not self._waiting:
            return
        self._follow()
        with blaming(self.path):
            if not self._prepared:
                self._prepare()
            try:
                _add(self._file, bytes(self._waiting), self._must_sync)
            finally:
                self._stamp = _stamp(os.fstat(self._file.fileno()))
        self._waiting.clear()
        self._must_sync = False

    def close(self) -> None:
        """Raises OSError if records that wait could still not be written."""
        try:
            self.flush()
        finally:
            self._file.close()

    def _open(self) -> BinaryIO:
        """The file at the path, locked. One that is not of our format is never touched."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        file = self.path.open("a+b", buffering=0)
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            with blaming(self.path):
                file.seek(0)
                if header := file.readline(len(self._header) * 100):
                    _version(header, self._name, self._version, self.path)
                else:  # written in place: an editor may be about to fill this very file
                    _add(file, self._header, sync=True)
                    sync_folder(self.path.parent)
        except BaseException as error:
            file.close()
            if isinstance(error, BlockingIOError):
                raise InputError(f"{self.path}: another process is writing to it") from None
            raise
        return file

    def _follow(self) -> None:
        """Move on to what is at the path now, if that is not the file as we left it."""
        if not (self.path.exists() and _stamp(self.path.stat()) == self._stamp):
            self._reopen()
            self._edited, self._prepared = True, False

    def _reopen(self) -> None:
        fcntl.flock(self._file, fcntl.LOCK_UN)
        try:
            file = self._open()
        except InputError as error:  # for a writer at work, this is a fault of the disk like any other
            raise OSError(errno.EINVAL, f"{error}; move it away, and a new one is begun") from None
        self._file.close()
        self._file, self._stamp = file, _stamp(os.fstat(file.fileno()))

    def _prepare(self) -> None:
        """Bring the header up to date, and end a whole last record with a line end or drop a torn one."""
        self._file.seek(0)
        header, _, body = (content := self._file.read()).partition(b"\n")
        if _version(header, self._name, self._version, self.path) < self._version:
            write_atomically(self.path, content := self._header + body)
            self._reopen()
        if tail := content.rpartition(b"\n")[2]:
            try:
                json.loads(tail)
            except (ValueError, RecursionError):
                self._file.truncate(len(content) - len(tail))
            else:
                self._waiting[:0] = b"\n"
        self._prepared = True


def _version(line: bytes, name: str, newest: int, path: Path) -> int:
    try:
        header = json.loads(line)
    except (ValueError, RecursionError):
        header = None
    check_format(header, name, newest, path)
    return int(header["version"])


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def _add(file: BinaryIO, lines: bytes, sync: bool) -> None:
    """All of the lines, or on OSError none."""
    end, rest = file.seek(0, os.SEEK_END), memoryview(lines)
    try:
        while rest:
            rest = rest[file.write(rest) :]
        if sync:
            os.fsync(file.fileno())
    except OSError:
        file.truncate(end)
        raise

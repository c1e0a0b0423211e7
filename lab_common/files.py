"""Files that survive a crash or a full disk: whole-file replacement, and an append-only journal."""

import fcntl
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lab_common.errors import InputError


def user_path(path: str | Path) -> Path:
    """A path as someone typed it, with a leading ~ expanded."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise InputError(f"{path}: no such user; for your own home folder write ~/") from None


def state_folder(namespace: str = "/") -> Path:
    """Where the nodes of one ROS namespace keep what they store, unless told otherwise."""
    ros_home = user_path(os.environ.get("ROS_HOME") or "~/.ros")
    return ros_home / "induction_lab" / namespace.strip("/")


def write_atomically(path: Path, text: str) -> None:
    """Replace `path` with `text`. On any failure the old file stays whole."""
    target = path.resolve()
    with _blaming(path):
        if path.exists() and not path.is_file():  # /dev/stdout, a pipe
            path.write_text(text, encoding="utf-8")
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{secrets.token_hex(6)}.tmp")
        try:
            with draft.open("x", encoding="utf-8") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        _sync_folder(target.parent)


def check_format(header: Any, name: str, version: int, path: Path) -> None:
    """Refuse a stored document whose `format` is not `name`, or that a later release wrote."""
    if not isinstance(header, dict) or header.get("format") != name:
        raise InputError(f"{path}: not an {name} file")
    found = header.get("version")
    if not isinstance(found, int) or not 1 <= found <= version:
        raise InputError(f"{path}: format version {found}; this release reads up to version {version}")


def read_journal(path: Path, name: str, version: int) -> Iterator[dict[str, Any]]:
    """The records of a journal. A last line cut short by a crash was never acknowledged: it is left out."""
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                record = json.loads(line)
                if not isinstance(record, dict):
                    raise ValueError("not an object")
            except (ValueError, RecursionError) as error:
                if number == 1:
                    raise InputError(f"{path}: not an {name} file") from None
                if not line.endswith(b"\n"):
                    return
                raise InputError(f"{path}: line {number} is damaged ({error}); mend or delete it") from None
            if number == 1:
                check_format(record, name, version, path)
            else:
                yield record


class Journal:
    """JSON lines under a versioned header, with one writer. A record is on disk when `append` returns."""

    def __init__(self, path: Path, name: str, version: int) -> None:
        self.path, self._name, self._version = path, name, version
        if not path.exists() or not path.stat().st_size:
            write_atomically(path, json.dumps({"format": name, "version": version}) + "\n")
        self._file = path.open("r+b", buffering=0)
        try:
            self._lock()
            for _ in self.records():  # never touch a file that is not ours, or is damaged
                pass
            self._mend_tail()
        except BaseException:
            self.close()
            raise

    def records(self) -> Iterator[dict[str, Any]]:
        return read_journal(self.path, self._name, self._version)

    def append(self, record: dict[str, Any], sync: bool = True) -> None:
        """Add a record, or raise OSError and leave the journal as it was.

        Without `sync` the record survives the death of the process, but not of the machine.
        """
        line = memoryview(json.dumps(record, separators=(",", ":")).encode() + b"\n")
        end = self._file.seek(0, os.SEEK_END)
        with _blaming(self.path):
            try:
                while line:
                    line = line[self._file.write(line) :]
                if sync:
                    os.fsync(self._file.fileno())
            except OSError:
                self._file.truncate(end)
                raise

    def close(self) -> None:
        self._file.close()

    def _lock(self) -> None:
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{self.path}: another process is writing to it") from None

    def _mend_tail(self) -> None:
        """End a whole last record with a line end, or drop a torn one."""
        tail = self._file.read().rpartition(b"\n")[2]
        if tail:
            try:
                json.loads(tail)
            except (ValueError, RecursionError):
                self._file.truncate(self._file.tell() - len(tail))
            else:
                self._file.write(b"\n")


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

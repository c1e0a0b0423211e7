"""Where files go, and replacing one so that it survives a crash or a full disk."""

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


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path` with `content`. On any failure the old file stays whole."""
    data = content.encode() if isinstance(content, str) else content
    target = path.resolve()
    with blaming(path):
        if path.exists() and not path.is_file():  # /dev/stdout, a pipe
            path.write_bytes(data)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{secrets.token_hex(6)}.tmp")
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        sync_folder(target.parent)


def check_format(header: Any, name: str, version: int, path: Path) -> None:
    """Refuse a stored document whose `format` is not `name`, or that a later release wrote."""
    if not isinstance(header, dict) or header.get("format") != name:
        raise InputError(f"{path}: not an {name} file")
    found = header.get("version")
    if not isinstance(found, int) or not 1 <= found <= version:
        raise InputError(f"{path}: format version {found}; this release reads up to version {version}")


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Name `path` in any OSError."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

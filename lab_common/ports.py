"""Opening a serial port, and saying what to do when it will not open."""

import errno
import grp
import termios
from glob import glob
from pathlib import Path

import serial

from lab_common.errors import InputError
from lab_common.files import user_path


class PortError(InputError):
    """A port that cannot be opened. The message names the port, the cause and the remedy."""


def open_port(port: str | Path, baud: int, timeout: float = 0.0) -> serial.Serial:
    """Open `port` as 8N1 under an exclusive lock, writing nothing to it and dropping what it held.

    Reads wait for up to `timeout` seconds. Writes give up after a second, so that a stuck device cannot
    hang its driver.
    """
    path = user_path(port)
    try:
        return serial.Serial(str(path), baud, timeout=timeout, write_timeout=1.0, exclusive=True)
    except (OSError, termios.error) as error:
        raise PortError(f"{port} {_cause(path, error)}") from None
    except (ValueError, OverflowError):
        raise PortError(f"{port} cannot run at {baud} baud; set the rate that the device uses") from None


def _cause(path: Path, error: Exception) -> str:
    number = getattr(error, "errno", None)
    if number in (errno.ENOENT, errno.ENODEV, errno.ENXIO, errno.ENOTDIR):
        present = sorted(glob("/dev/serial/by-id/*") or glob("/dev/ttyUSB*") + glob("/dev/ttyACM*"))
        others = f" (this machine has {', '.join(present)})" if present else ""
        return f"is missing; plug the device in, or correct the port's name{others}"
    if number in (errno.EBUSY, errno.EAGAIN):
        return f"is busy; close the other program that has it open (`fuser -v {path}` names it)"
    if number in (errno.EACCES, errno.EPERM):
        return f"is forbidden to this user; run `sudo usermod -aG {_group(path)} $USER`, and log in again"
    if not path.is_char_device() or number is None:
        return "is not a serial port; give one such as /dev/ttyUSB0"
    return f"will not open ({error}); unplug the device and plug it in again"


def _group(path: Path) -> str:
    """The group that may use the port."""
    try:
        owner = path.stat().st_gid
        return grp.getgrgid(owner).gr_name if owner else "dialout"  # never advise joining root's group
    except (OSError, KeyError):
        return "dialout"

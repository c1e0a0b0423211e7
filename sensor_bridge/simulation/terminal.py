"""A pseudo-terminal that stands in for a serial device."""

import os
import tty
from contextlib import suppress
from pathlib import Path

from lab_common.errors import InputError


class PseudoTerminal:
    """The device's end of a port that programs open at `path`. Closing it is like unplugging."""

    def __init__(self, path: Path) -> None:
        if path.exists():
            raise InputError(f"{path} is in use; stop the other simulated room, or choose another folder")
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # a dead link from a run that was killed
        self.device, self._port = os.openpty()
        tty.setraw(self._port)
        os.set_blocking(self.device, False)
        # A link to /dev/pts/N would outlive a killed process, and come to mean somebody's terminal.
        path.symlink_to(f"/proc/{os.getpid()}/fd/{self._port}")

    def write(self, data: bytes) -> None:
        """Send `data`. As on a real line, what nobody reads in time is lost."""
        with suppress(BlockingIOError):
            os.write(self.device, data)

    def close(self) -> None:
        self.path.unlink(missing_ok=True)
        os.close(self._port)
        os.close(self.device)

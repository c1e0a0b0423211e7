"""Talking to GRBL: one line in flight, and nothing believed done until a later report bears it out."""

import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cospal_agent.robot.arm import Check
from cospal_agent.robot.grbl.replies import Alarm, Error, Greeting, Ok, Reply, Report, Setting, Triple, parse
from cospal_agent.world import HardwareFault, NeedsOperator
from lab_common.ports import PortError, open_port

STATUS, HOLD, RESET = b"?", b"!", b"\x18"  # real-time bytes, which bypass GRBL's line buffer

READ_TIME = 0.02  # seconds; this often a halt is noticed
POLL_TIME = 0.2  # GRBL asks for at most five status queries a second
BOOT_TIME = 2.5  # opening the port reboots most boards
SILENCE = 2.0  # GRBL answers a status query within milliseconds
BRAKING_TIME = 10.0
MAX_LINE = 512  # bytes; GRBL's longest is about 130


class Link:
    """An open port. Whatever goes wrong is a HardwareFault that names it."""

    def __init__(self, port: str, baud: int) -> None:
        self._name, self._baud = port, baud
        try:
            self._port = open_port(port, baud, READ_TIME)
        except PortError as error:
            raise HardwareFault(str(error)) from None
        self._received = b""
        self._offset: Triple | None = None
        self.settings: dict[int, float] = {}  # filled by the command $$
        self.state = ""
        self.position: Triple | None = None  # the last one reported, in machine coordinates, in mm

    def close(self) -> None:
        self._port.close()

    def fault(self, cause: str) -> HardwareFault:
        return HardwareFault(f"the gantry on {self._name} {cause}")

    def wake(self, check: Check) -> None:
        """Wait for a board that has just been opened; one that does not reboot by itself is reset."""
        if not self._greets(check, BOOT_TIME):
            self.reset(check)

    def reset(self, check: Check) -> None:
        """Empty GRBL's queue. This switches the gripper off, and loses the position unless at rest."""
        with self._plugged_in():
            self._port.reset_input_buffer()
        self._received = b""
        self._write(RESET)
        if not self._greets(check, BOOT_TIME):
            raise self.fault(
                f"does not answer as GRBL at {self._baud} baud; check the port and the baud rate"
            )

    def command(self, line: str, check: Check, seconds: float = 0.0) -> None:
        """Send a line that should take about `seconds`, and return once GRBL has carried it out."""
        check()
        self._write(line.encode() + b"\n")
        # While it homes, GRBL answers no status query.
        for reply in self._replies(check, seconds + SILENCE, polling=line != "$H"):
            self._refuse_trouble(reply, line)
            if isinstance(reply, Ok):
                self.confirm(check)  # a line cut short by a reset also gets ok, but then a greeting
                return
        raise self.fault(f"did not finish {line} in time")

    def confirm(self, check: Check) -> None:
        """Get a fresh report, into `state` and `position`."""
        self._write(STATUS)
        for reply in self._replies(check, SILENCE):
            self._refuse_trouble(reply, "a status query")
            if isinstance(reply, Report):
                return
        raise self.fault("has stopped answering")

    def hold(self) -> bool:
        """Brake, keeping the grip. Return whether the gantry is known to be at rest, its position kept."""
        with suppress(HardwareFault):
            self._write(HOLD + STATUS)
            for reply in self._replies(lambda: None, BRAKING_TIME):
                if isinstance(reply, Alarm | Greeting) or self.state == "Alarm":
                    break
                if isinstance(reply, Report) and reply.state in ("Hold:0", "Door:0", "Door:1"):
                    return True
        return False

    def send_urgently(self, byte: bytes) -> None:
        """Send HOLD or RESET, without waiting on a board that may be past answering."""
        with suppress(HardwareFault):
            self._write(byte)

    def _greets(self, check: Check, seconds: float) -> bool:
        for reply in self._replies(check, seconds, polling=False):
            if isinstance(reply, Greeting):
                if not reply.version.startswith("1.1"):
                    raise self.fault(f"runs GRBL {reply.version}; install GRBL 1.1")
                return True
        return False

    def _refuse_trouble(self, reply: Reply, during: str) -> None:
        if isinstance(reply, Error):
            raise self.fault(f"refused {during}: {reply}")
        if isinstance(reply, Alarm):
            raise self.fault(f"stopped with {reply}")
        if isinstance(reply, Greeting):
            raise self.fault("was reset, by its button or by a dip in power")
        if isinstance(reply, Report) and reply.state.startswith(("Hold", "Door")):
            cause = "its safety door" if reply.state.startswith("Door") else "its hold button"
            raise NeedsOperator(f"the gantry on {self._name} is held by {cause}; call start to go on")

    def _replies(self, check: Check, seconds: float, polling: bool = True) -> Iterator[Reply]:
        """What GRBL says within `seconds`."""
        now = polled = heard = time.monotonic()
        deadline = now + seconds
        while True:
            # Read after noting the time, so that a stall of this process is not blamed on the gantry.
            now = time.monotonic()
            for reply in self._read():
                heard = now
                self._note(reply)
                yield reply
            check()
            if polling and now > heard + SILENCE and polled > heard + SILENCE / 2:
                raise self.fault("has stopped answering")
            if now > deadline:
                return
            if polling and now > polled + POLL_TIME:
                self._write(STATUS)
                polled = now

    def _read(self) -> Iterator[Reply]:
        if b"\n" not in self._received:
            with self._plugged_in():
                self._received += self._port.read(self._port.in_waiting or 1)
        while b"\n" in self._received:
            line, _, self._received = self._received.partition(b"\n")
            if reply := parse(line[-MAX_LINE:].decode(errors="replace")):
                yield reply
        self._received = self._received[-MAX_LINE:]

    def _note(self, reply: Reply) -> None:
        if isinstance(reply, Setting):
            self.settings[reply.number] = reply.value
        elif isinstance(reply, Report):
            self.state = reply.state
            self._offset = reply.offset or self._offset
            if offset := (0.0, 0.0, 0.0) if reply.is_machine_position else self._offset:
                unit = 25.4 if self.settings.get(13) else 1.0
                x, y, z = ((at + by) * unit for at, by in zip(reply.position, offset, strict=True))
                self.position = x, y, z

    def _write(self, data: bytes) -> None:
        with self._plugged_in():
            self._port.write(data)

    @contextmanager
    def _plugged_in(self) -> Iterator[None]:
        try:
            yield
        except (OSError, termios.error):
            raise self.fault("was unplugged, and may have finished its move; plug it in") from None

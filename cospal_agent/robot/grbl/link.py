"""Talking to GRBL: one line in flight, and nothing believed done until a later report bears it out."""

import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cospal_agent.robot.arm import Check
from cospal_agent.robot.grbl.replies import (
    UNHOMED,
    Error,
    GrblAlarm,
    Greeting,
    Message,
    Modes,
    Ok,
    Reply,
    Report,
    Setting,
    Triple,
    parse,
)
from cospal_agent.world import HardwareFault, NeedsOperator
from lab_common.ports import PortError, open_port

# Real-time bytes, which bypass GRBL's line buffer.
STATUS, RESUME, CANCEL, RESET = b"?", b"~", b"\x85", b"\x18"

READ_TIME = 0.02  # seconds; this often a halt is noticed
POLL_TIME = 0.2  # GRBL asks for at most five status queries a second
BOOT_TIME = 2.5  # opening the port reboots most boards
SLOW_BOOT_TIME = 30.0  # FluidNC greets only once it has joined its network, or given up
SILENCE = 2.0  # GRBL answers a status query within milliseconds
BRAKING_TIME = 10.0
MAX_LINE = 512  # bytes; GRBL's longest is about 130


class GrblLink:
    """An open port. Whatever goes wrong is a HardwareFault that names it."""

    def __init__(self, port: str, baud: int) -> None:
        self._name, self._baud = port, baud
        try:
            self._port = open_port(port, baud, READ_TIME)
        except PortError as error:
            raise HardwareFault(str(error)) from None
        with self._plugged_in():
            # Leave DTR high on closing. Else the next opening reboots the board, which drops a held piece.
            flags = termios.tcgetattr(self._port.fileno())
            flags[2] &= ~termios.HUPCL
            termios.tcsetattr(self._port.fileno(), termios.TCSANOW, flags)
        self._received = b""
        self._offset: Triple | None = None
        self.settings: dict[int, float] = {}  # filled by the command $$
        self.modes: frozenset[tuple[str, float]] = frozenset()  # filled by $G
        self.state = ""
        self.position: Triple | None = None  # the last one reported, in machine coordinates, in mm

    def close(self) -> None:
        self._port.close()

    def fault(self, cause: str) -> HardwareFault:
        return HardwareFault(f"the gantry on {self._name} {cause}")

    def wake(self, check: Check) -> bool:
        """Wait for a board that has just been opened. Return whether it is idle, and has not rebooted.

        One that neither reboots nor is idle is reset, since it may have moves queued.
        """
        if self._greets(check):
            return False
        self._write(STATUS)
        reports = (
            reply for reply in self._replies(check, SILENCE, polling=False) if isinstance(reply, Report)
        )
        if next(reports, None) and self.state == "Idle":
            return True
        self.reset(check)
        return False

    def reset(self, check: Check) -> None:
        """Empty GRBL's queue. This switches the gripper off, and loses the position unless at rest."""
        with self._plugged_in():
            self._port.reset_input_buffer()
        self._received = b""
        self._write(RESET)
        if not self._greets(check):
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

    def watch(self, check: Check, seconds: float, during: str) -> Iterator[Report]:
        """The reports of the next `seconds`. Any trouble that GRBL tells of meanwhile is raised."""
        for reply in self._replies(check, seconds):
            self._refuse_trouble(reply, during)
            if isinstance(reply, Report):
                yield reply

    def brake(self, lift_hold: bool = False) -> bool:
        """Cancel any jog, keeping the grip. Return whether the gantry is known to rest, its position kept.

        A jog that was sent a moment ago may not have begun, so the cancelling is repeated.
        """
        rests = ("Idle", "Door:1") if lift_hold else ("Idle", "Hold:0", "Door:0", "Door:1")
        rested = False
        with suppress(HardwareFault):
            self._write(RESUME * lift_hold + CANCEL + STATUS)
            for reply in self._replies(lambda: None, BRAKING_TIME):
                if isinstance(reply, GrblAlarm | Greeting) or self.state.startswith("Alarm"):
                    break
                if isinstance(reply, Report):
                    if rested and reply.state in rests:
                        return True
                    rested = reply.state in rests
                if isinstance(reply, Report | Ok):
                    self._write(CANCEL)
        return False

    def send_urgently(self, byte: bytes) -> None:
        """Send CANCEL or RESET, without waiting on a board that may be past answering."""
        with suppress(HardwareFault):
            self._write(byte)

    def _greets(self, check: Check) -> bool:
        deadline = time.monotonic() + SLOW_BOOT_TIME
        is_booting = True
        while is_booting and time.monotonic() < deadline:
            is_booting = False
            for reply in self._replies(check, BOOT_TIME, polling=False):
                is_booting |= isinstance(reply, Message)
                if isinstance(reply, Greeting):
                    if not reply.is_known:
                        raise self.fault(f"runs GRBL {reply.version}; install GRBL 1.1, grblHAL or FluidNC")
                    self._skip_to_report(check)
                    return True
        return False

    def _skip_to_report(self, check: Check) -> None:
        """A greeting may be from an earlier reset, as after failed homing. A report follows them all."""
        self._write(STATUS)
        for reply in self._replies(check, SILENCE):
            if isinstance(reply, Report):
                return

    def _refuse_trouble(self, reply: Reply, during: str) -> None:
        if isinstance(reply, Error):
            raise self.fault(f"refused {during}: {reply}")
        if isinstance(reply, GrblAlarm) and not (reply.code in UNHOMED and during == "$$"):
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
        elif isinstance(reply, Modes):
            self.modes = reply.words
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

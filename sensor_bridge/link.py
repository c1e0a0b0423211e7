"""An open serial port as a stream of lines, at a bounded cost whatever it sends."""

import math
import re
from typing import NamedTuple

from lab_common.ports import open_port
from sensor_bridge.protocols.base import Protocol

POLL_PERIOD = 0.1  # seconds
MAX_LINE = 512  # bytes
MAX_PARSED = 16_384  # bytes in one poll; of a flood, only the newest are kept
MAX_DRAINED = 262_144  # bytes in one poll; more than the kernel can hold for a port
IN_FLIGHT = 0.02  # seconds after opening, in which a line may have lost its start

NOISE = re.compile(rb"[\x00\x80-\xff]")  # text read at the wrong baud rate is full of these


class Line(NamedTuple):
    text: bytes
    time: float  # no later than its first byte came, so that a delayed line never passes for a new one


class Link:
    def __init__(self, port: str, baud: int, protocol: Protocol, now: float) -> None:
        """Raises PortError."""
        self._port = open_port(port, baud)
        self.protocol = protocol
        self.opened = self._polled = now
        self.byte_count = self.overlong_lines = 0
        self.last_flood = self.last_overlong = self.last_noise = -math.inf
        self._pending = Line(b"", now)  # a line that has not ended yet
        self._skipping = False  # the pending line is not whole

    def poll(self, now: float) -> list[Line]:
        """The lines that have ended since the last poll. Raises OSError once the device is gone."""
        received = self._drain(now)
        if reply := self.protocol.reply(received, now):
            self._port.write(reply)
        since, self._polled = self._polled, now
        if not received:
            return []
        self.byte_count += len(received)
        if len(NOISE.findall(received, 0, MAX_LINE)) > min(len(received), MAX_LINE) / 4:
            self.last_noise = now
        if since - self.opened < IN_FLIGHT and not self._pending.text:
            self._skipping = True
        return self._split(received, since)

    def change_baud(self, baud: int) -> None:
        """Go on at another rate. Opening the port again would restart an Arduino."""
        self._port.baudrate = baud
        self._port.reset_input_buffer()
        self._skipping = True

    def close(self) -> None:
        self._port.close()

    def _drain(self, now: float) -> bytes:
        received = bytearray()
        while len(received) < MAX_DRAINED and (chunk := self._port.read(MAX_PARSED)):
            received += chunk
        if len(received) > MAX_PARSED:
            self.last_flood, self._skipping = now, True
        return bytes(received[-MAX_PARSED:])

    def _split(self, received: bytes, since: float) -> list[Line]:
        lines = [Line(text, since) for text in received.replace(b"\r", b"\n").split(b"\n")]
        if self._pending.text:
            lines[0] = Line(self._pending.text + lines[0].text, self._pending.time)
        if self.protocol.prompt and lines[-1].text.endswith(self.protocol.prompt):
            lines.append(Line(b"", since))  # or the next report would seem as old as the prompt
        *ended, self._pending = lines
        if self._skipping and ended:
            del ended[0]
            self._skipping = False
        if len(self._pending.text) > MAX_LINE:
            self.overlong_lines += not self._skipping
            self._pending = self._pending._replace(text=self._pending.text[:MAX_LINE])
            self.last_overlong, self._skipping = self._polled, True
        whole = [line for line in ended if len(line.text) <= MAX_LINE]
        if len(whole) < len(ended):
            self.last_overlong = self._polled
            self.overlong_lines += len(ended) - len(whole)
        return [Line(text, line.time) for line in whole if (text := line.text.strip())]


def shown(line: bytes) -> str:
    """The start of a line, in quotes, with nothing in it that a terminal would act on."""
    return repr(line[:60]).removeprefix("b")

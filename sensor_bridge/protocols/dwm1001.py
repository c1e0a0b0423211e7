"""Qorvo DWM1001 with PANS 2 firmware: a listener that reports every tag, or a tag that reports itself."""

import math
import re
from collections.abc import Callable, Generator
from typing import TypeVar

from sensor_bridge.protocols.base import GarbledError, Protocol, Sighting

T = TypeVar("T")
Script = Generator[bytes, None, T]  # yields what to send, once a poll

NUMBER = rb"-?\d{1,7}\.\d{1,6}"  # the point tells a length from an id such as 1234
VALUE = rb"(?:%b|-?nan)" % NUMBER
FIX = rb"(?P<x>%b),(?P<y>%b),%b,(?:100|\d\d?)" % (VALUE, VALUE, VALUE)  # x, y, z, quality
ID = rb"(?P<id>[0-9A-F]{4})"
# A report may follow the prompt or an echo on its line, so only its end is anchored.
REPORTS = [
    re.compile(pattern + rb"\Z", re.IGNORECASE)
    for pattern in (
        rb"POS,\d{1,3},%b,%b(?:,x[0-9A-F]{2})?" % (ID, FIX),  # listener: lep, lec; some leave out the end
        rb"POS,%b" % FIX,  # tag: lep, lec
        rb"\d\) %b\[%b,x[0-9A-F]{2}\]" % (ID, FIX),  # listener: les
        rb"est\[%b\]" % FIX,  # tag: les
    )
]
RANGES_ONLY = re.compile(
    rb"DIST,\d(?:,AN\d,[0-9A-F]{4}(?:,%b){4})*\Z|\]=%b(?: le_us=\d+)?\Z" % (NUMBER, NUMBER), re.IGNORECASE
)
REPORT_START = re.compile(rb"POS,|DIST,|est\[|\d\) [0-9A-F]{4}\[")
SHELL_TALK = re.compile(rb"dwm>|\[\d{6}\.\d{3} [A-Z]{3}\]|@\x01\x01|DWM1001")
ECHO_OR_BANNER = re.compile(rb"(a|lep|reset|@)\Z|(Copyright|License|Compiled|Help) +:")
GRBL = re.compile(rb"Grbl \d|error:\d|ALARM:\d")

PROMPT = b"dwm> "
BINARY_REFUSAL = b"\x40\x01\x01"  # the answer to text in binary mode

# Seconds
LISTEN = 2.5  # of silence before anything is written; a GRBL board greets within this time
STILL_TAG = 12.0  # by default a tag at rest reports every 10 s
KEY_GAP = 0.03  # faster typing loses characters
ANSWER = 1.5
REBOOT = 1.0


class Dwm1001(Protocol):
    """Reads whichever stream is on. If none is, it checks that this is a DWM1001, and starts one."""

    example = "POS,0,5B21,1.20,3.05,0.15,88,x07"
    advice = "waiting for the DWM1001"
    prompt = PROMPT
    start_up = 15.0

    def __init__(self) -> None:
        self._now = 0.0
        self._heard = b""  # the tail of what has come since the last command, or of late
        self._started = self._last_report = -math.inf
        self._script = self._keep_streaming()

    @staticmethod
    def parse(line: bytes) -> Sighting | None:
        for report in REPORTS:
            if match := report.search(line):
                tag = match.groupdict().get("id", b"").decode().upper()
                x, y = float(match["x"]), float(match["y"])
                return Sighting(tag) if math.isnan(x + y) else Sighting(tag, x, y)
        if RANGES_ONLY.search(line):  # a tag that hears too few anchors
            return Sighting("")
        if (SHELL_TALK.search(line) or ECHO_OR_BANNER.match(line)) and not REPORT_START.search(line):
            return None
        raise GarbledError

    @staticmethod
    def reported_id(label: str) -> str:
        if not (match := re.fullmatch(r"(?:DW)?([0-9A-F]{4})", label.upper())):
            raise ValueError(f"{label!r:.40} is not a tag's id; write it as on the tag, such as DW12E5")
        return match[1]

    def reply(self, received: bytes, now: float) -> bytes:
        self._now = now
        if received and REPORT_START.search(self._heard[-4:] + received):
            self._last_report = now
        self._heard = (self._heard + received)[-1024:]
        return next(self._script, b"")

    def _keep_streaming(self) -> Script[None]:
        while True:
            if (yield from self._wait(LISTEN, self._reports_since(self._now))):
                self.advice = "a tag at rest reports rarely, unless it is set with `aurs 2 2`"
            elif not self._heard or SHELL_TALK.search(self._heard):  # any other talker is sent nothing
                yield from self._break_silence()
            if GRBL.search(self._heard):
                self.advice = "this is a GRBL machine, not a DWM1001; correct the port's name"
                return
            self._heard = b""

    def _break_silence(self) -> Script[None]:
        # No G-code line ends in a letter, so even a gantry that holds half a line only refuses this.
        if not (yield from self._ask(b"a\r", PROMPT, BINARY_REFUSAL)):
            self.advice = "no DWM1001 answers; check the port's name, and that baud is 115200"
        elif PROMPT not in self._heard or self._now - max(self._started, self._last_report) > STILL_TAG:
            yield from self._start_stream(in_shell=PROMPT in self._heard)
            self._started = self._now

    def _start_stream(self, in_shell: bool) -> Script[None]:
        """`lep` toggles, and silence does not tell on from off. Only after a reset is it known to be off."""
        self.advice = "starting the DWM1001's stream"
        if in_shell or (yield from self._open_shell()):
            yield from self._type(b"reset\r")
            yield from self._wait(REBOOT)
            if (yield from self._open_shell()):
                yield from self._ask(b"lep\r", PROMPT)
                self.advice = "check that the tags are on, in the same network, and set with `aurs 2 2`"

    def _open_shell(self) -> Script[bool]:
        for _ in range(3):
            if (yield from self._ask(b"a\r\r", PROMPT)):  # the letter wakes a sleeping node
                return True
        self.advice = "the DWM1001's shell does not open; unplug it and plug it in again"
        return False

    def _ask(self, command: bytes, *answers: bytes) -> Script[bool]:
        self._heard = b""
        yield from self._type(command)
        return (yield from self._wait(ANSWER, lambda: any(answer in self._heard for answer in answers)))

    def _type(self, command: bytes) -> Script[None]:
        for key in command:
            sent = self._now
            yield bytes([key])
            yield from self._wait(sent + KEY_GAP - self._now)

    def _wait(self, seconds: float, done: Callable[[], bool] = lambda: False) -> Script[bool]:
        """Whether `done` came true within `seconds`."""
        end = self._now + seconds
        while not done():
            if self._now >= end:
                return False
            yield b""
        return True

    def _reports_since(self, moment: float) -> Callable[[], bool]:
        return lambda: self._last_report > moment

"""The lines that GRBL 1.1 sends, and with it grblHAL and FluidNC."""

import re
from dataclasses import dataclass

Triple = tuple[float, float, float]

ERRORS = {
    1: "a letter was expected",
    2: "a number is malformed",
    3: "no such $ command",
    5: "homing is switched off ($22)",
    8: "it is not idle",
    9: "it is locked by an alarm",
    11: "the line is too long",
    13: "the safety door is open",
    15: "the move would pass a soft limit",
    20: "this build does not support the command",
    21: "two words of the line conflict",
    22: "no feed rate",
}
ALARMS = {
    1: "a limit switch was hit",
    2: "the move went past a soft limit",
    3: "it was reset while moving",
    6: "it was reset while homing",
    7: "the safety door was opened while homing",
    8: "a limit switch stayed pressed after homing; check the wiring, or raise $27",
    9: "homing found no limit switch; check the wiring, and the travel in $130 to $132",
    10: "the emergency stop is pressed, or a second motor's switch was not found",
}
UNHOMED = (11, 14)  # the alarms with which grblHAL and FluidNC ask to be homed

NUMBER = r"-?[0-9]{1,9}(?:\.[0-9]{1,9})?"
AXES = rf"({NUMBER}),({NUMBER}),({NUMBER})(?:,{NUMBER})*"  # some builds have more than three


@dataclass(frozen=True)
class Ok:
    """The line was taken. A move has then been queued, not made, and a line cut short gets this too."""


@dataclass(frozen=True)
class Error:
    code: int

    def __str__(self) -> str:
        return f"error:{self.code}, {ERRORS.get(self.code, 'see the GRBL manual')}"


@dataclass(frozen=True)
class GrblAlarm:
    code: int

    def __str__(self) -> str:
        return f"ALARM:{self.code}, {ALARMS.get(self.code, 'see the GRBL manual')}"


@dataclass(frozen=True)
class Greeting:
    version: str
    is_known: bool = True  # to speak the protocol of GRBL 1.1


@dataclass(frozen=True)
class Message:
    """Text for people. FluidNC sends a lot of it while it boots."""


@dataclass(frozen=True)
class Modes:
    """The answer to $G."""

    words: frozenset[tuple[str, float]]


@dataclass(frozen=True)
class Setting:
    number: int
    value: float


@dataclass(frozen=True)
class Report:
    """Lengths are in millimetres, or in inches if $13 is 1."""

    state: str  # Idle, Run, Hold:0, Alarm, ...
    position: Triple
    is_machine_position: bool  # else it is a work position, to which the offset must be added
    offset: Triple | None  # sent only now and then


Reply = Ok | Error | GrblAlarm | Greeting | Message | Modes | Setting | Report


def parse(line: str) -> Reply | None:
    """None for what needs no action, such as the echo of a start-up line, and for noise."""
    line = line.strip()
    if line == "ok":
        return Ok()
    if found := re.fullmatch(r"error:([0-9]{1,3})", line):
        return Error(int(found[1]))
    if found := re.fullmatch(r"ALARM:([0-9]{1,3})", line):
        return GrblAlarm(int(found[1]))
    if found := re.search(r"Grbl(?:HAL)? ([0-9]+\.[0-9]+[a-z]?)", line):  # a reboot may cut into another line
        return Greeting(found[1], found[1].startswith("1.1") or "FluidNC" in line)
    if line.startswith("[MSG:"):
        return Message()
    if line.startswith("[GC:"):
        return Modes(words(line))
    if found := re.fullmatch(rf"\$([0-9]{{1,3}})=({NUMBER})", line):
        return Setting(int(found[1]), float(found[2]))
    if found := re.fullmatch(rf"<([A-Za-z]+(?::[0-9][0-9]?)?)\|([MW])Pos:{AXES}(\|[^<>]*)?>", line):
        state, frame, *position, rest = found.groups("")
        offset = re.search(rf"\|WCO:{AXES}(?:\||$)", rest)
        return Report(state, _triple(*position), frame == "M", _triple(*offset.groups()) if offset else None)
    return None


def words(line: str) -> frozenset[tuple[str, float]]:
    """The letters of G-code, each with its number."""
    return frozenset((letter, float(number)) for letter, number in re.findall(f"([A-Z])({NUMBER})", line))


def _triple(x: str, y: str, z: str) -> Triple:
    return float(x), float(y), float(z)

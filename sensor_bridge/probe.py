"""Finding out what a port sends, and where that puts each robot."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field

import numpy as np

from lab_common.errors import InputError
from lab_common.room import Room
from sensor_bridge.link import MAX_LINE, POLL_PERIOD, Link, shown
from sensor_bridge.protocols import PROTOCOLS
from sensor_bridge.protocols.base import GarbledError, Sighting
from sensor_bridge.protocols.dwm1001 import GRBL
from sensor_bridge.settings import SensorSettings

BAUD_RATES = (115_200, 9600, 57_600, 38_400, 19_200, 230_400, 460_800, 921_600)  # the likeliest first
BAUD_TRIAL = 1.0  # seconds

Point = tuple[float | None, float | None]


@dataclass(frozen=True)
class ProbedTag:
    """What a sensor reported of one id."""

    id: str
    rate: float  # sightings a second
    reported: Point  # the median, in the sensor's frame; None for a coordinate that it did not see
    robot: str | None
    position: Point | None  # in the room
    section: str | None  # None outside the room


@dataclass
class Finding:
    port: str
    baud: int
    protocol: str | None = None
    lines: int = 0
    garbled: int = 0
    example: str = ""
    tracks: list[ProbedTag] = field(default_factory=list)
    problem: str = ""  # with its remedy


def probe(sensor: SensorSettings, room: Room, seconds: float) -> Finding:
    """Listen to a port for `seconds`. Nothing is written to it unless `sensor.protocol` has to."""
    with connected(sensor) as link:
        finding = Finding(sensor.port, sensor.baud)
        lines, elapsed = listen(link, seconds, link.protocol.start_up)
        if link.last_noise > link.opened and not _recognise(lines):
            if not (baud := _find_baud(link)):
                finding.problem = "sends bytes that are not text at any usual baud rate; give --baud"
                return finding
            finding.baud = baud
            lines, elapsed = listen(link, seconds)
    finding.lines, finding.example = len(lines), shown(lines[-1]) if lines else ""
    finding.protocol = _recognise(lines)
    if finding.protocol is None:
        finding.problem = _problem(link, lines, sensor)
        return finding
    sightings, finding.garbled = _parse(finding.protocol, lines)
    by_id = defaultdict(list)
    for sighting in sightings:
        by_id[sighting.id].append(sighting)
    finding.tracks = [_track(by_id[name], elapsed, sensor, room) for name in sorted(by_id)]
    return finding


def measure(link: Link, sensor: SensorSettings, sighting_id: str | None, seconds: float) -> Sighting:
    """Where the sensor sees a standing robot from now on. Without an id, it must see only one."""
    link.poll(time.monotonic())  # what came while the robot was being carried
    lines, _ = listen(link, seconds, link.protocol.start_up)
    if not (protocol := _recognise(lines)):
        raise InputError(f"{sensor.port} {_problem(link, lines, sensor)}")
    sightings = [s for s in _parse(protocol, lines)[0] if not (math.isnan(s.x) and math.isnan(s.y))]
    ids = ", ".join(sorted({sighting.id for sighting in sightings})) or "nothing"
    if sighting_id is not None:
        with suppress(ValueError):
            sighting_id = PROTOCOLS[protocol].reported_id(sighting_id)
        sightings = [s for s in sightings if s.id.casefold() in (sighting_id.casefold(), "")]
    if not sightings:
        raise InputError(f"{sensor.port} does not see {sighting_id or 'the robot'}; it sees {ids}")
    if len({sighting.id for sighting in sightings}) > 1:
        raise InputError(f"{sensor.port} sees {ids}; say with --id which one you are placing")
    return _median(sightings)


@contextmanager
def connected(sensor: SensorSettings) -> Iterator[Link]:
    with closing(Link(sensor.port, sensor.baud, PROTOCOLS[sensor.protocol](), time.monotonic())) as link:
        try:
            yield link
        except BrokenPipeError:  # of our output, not of the port
            raise
        except OSError:
            raise InputError(f"{sensor.port} was unplugged; plug it in, and try again") from None


def listen(link: Link, seconds: float, start_up: float = 0.0) -> tuple[list[bytes], float]:
    """The lines of `seconds`, after waiting up to `start_up` for a sighting, and the time that they took."""
    lines: list[bytes] = []
    start = time.monotonic() + start_up
    while (now := time.monotonic()) < start + seconds:
        time.sleep(POLL_PERIOD)
        new = [line.text for line in link.poll(time.monotonic())]
        if now < start and _recognise(new):
            start, lines = now, []
        lines += new
    return lines, now - start


def _find_baud(link: Link) -> int | None:
    for baud in BAUD_RATES:
        link.change_baud(baud)
        changed = time.monotonic()
        lines, _ = listen(link, BAUD_TRIAL)
        if _recognise(lines) or (lines and link.last_noise < changed):
            return baud
    return None


def _recognise(lines: list[bytes]) -> str | None:
    """The protocol that finds the most sightings in `lines`."""
    counts = {protocol: len(_parse(protocol, lines)[0]) for protocol in PROTOCOLS}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def _parse(protocol: str, lines: Iterable[bytes]) -> tuple[list[Sighting], int]:
    """The sightings, and the number of garbled lines."""
    sightings, garbled = [], 0
    for line in lines:
        try:
            if sighting := PROTOCOLS[protocol].parse(line):
                sightings.append(sighting)
        except GarbledError:
            garbled += 1
    return sightings, garbled


def _problem(link: Link, lines: list[bytes], sensor: SensorSettings) -> str:
    if any(map(GRBL.match, lines)):
        return "is a GRBL machine, not a sensor"
    if link.last_noise > link.opened and not lines:
        return f"sends bytes that are not text, so {sensor.baud} baud is probably wrong"
    if link.last_overlong > link.opened:
        return f"sends a line with no end, past the limit of {MAX_LINE} bytes"
    if sensor.protocol != "lines":
        return f"sends no sightings; {link.protocol.advice}"
    if lines:
        examples = " or ".join(protocol.example for protocol in PROTOCOLS.values())
        return f"sends lines of no known protocol, such as {shown(lines[-1])}; expected {examples}"
    if link.byte_count:
        return f"sends no line end in {link.byte_count} bytes"
    return f"is silent; {link.protocol.advice}. A DWM1001 is silent until started: add --protocol dwm1001"


def _median(sightings: list[Sighting]) -> Sighting:
    values = np.array([(sighting.x, sighting.y) for sighting in sightings]).T
    seen = [axis[~np.isnan(axis)] for axis in values]
    return Sighting(sightings[0].id, *(float(np.median(axis)) if len(axis) else math.nan for axis in seen))


def _track(sightings: list[Sighting], seconds: float, sensor: SensorSettings, room: Room) -> ProbedTag:
    name, x, y = _median(sightings)
    index = sensor.robots_by_id(room).get(name.casefold())
    position = section = None
    if not math.isnan(x + y):
        point = sensor.mount.to_room(np.array([x, y]))
        position = _point(*point.tolist())
        if not room.outside(point, overhang=0):
            section = room.section_name(int(room.track(np.tile(point, (1, len(room.robots), 1)))[0, 0]))
    robot = None if index is None else room.robots[index]
    return ProbedTag(name, round(len(sightings) / seconds, 1), _point(x, y), robot, position, section)


def _point(x: float, y: float) -> Point:
    return None if math.isnan(x) else round(x, 3), None if math.isnan(y) else round(y, 3)

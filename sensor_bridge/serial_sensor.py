"""A sensor on a serial port, which reconnects by itself."""

import math

from lab_common.health import Level
from lab_common.ports import PortError
from lab_common.room import Room
from sensor_bridge.link import MAX_LINE, Line, Link, shown
from sensor_bridge.protocols import PROTOCOLS
from sensor_bridge.protocols.base import GarbledError
from sensor_bridge.sensor import RECENT, Sensor
from sensor_bridge.settings import SensorSettings

RETRY_PERIOD = 0.5  # seconds
NEWS = 30.0  # seconds for which a reconnection is mentioned


class SerialSensor(Sensor):
    def __init__(self, name: str, settings: SensorSettings, room: Room, stale_after: float) -> None:
        super().__init__(name, settings, room, stale_after)
        self.counts.update(garbled_lines=0, reconnections=0)
        self._protocol = PROTOCOLS[settings.protocol]
        self._link: Link | None = None
        self._fault = f"{settings.port} is not open yet"
        self._unplugged = False
        self._next_try = -math.inf

    def poll(self, now: float) -> None:
        if self._link is None:
            if now >= self._next_try:
                self._connect(now)
            return
        overlong = self._link.overlong_lines
        try:
            lines = self._link.poll(now)
        except OSError:
            self._disconnect(now)
            return
        self.counts["garbled_lines"] += self._link.overlong_lines - overlong
        for line in lines:
            self._take(line)

    def close(self) -> None:
        if self._link:
            self._link.close()
            self._link = None

    def _connect(self, now: float) -> None:
        try:
            self._link = Link(self.settings.port, self.settings.baud, self._protocol(), now)
        except PortError as error:
            self._fault, self._next_try = str(error), now + RETRY_PERIOD
        else:
            self.counts["reconnections"] += self._unplugged
            self._unplugged = False

    def _disconnect(self, now: float) -> None:
        self.close()
        self.times.fill(-math.inf)
        self._unplugged = True
        self._fault, self._next_try = f"{self.settings.port} stopped working", now + RETRY_PERIOD

    def _take(self, line: Line) -> None:
        try:
            sighting = self._protocol.parse(line.text)
        except GarbledError:
            self.counts["garbled_lines"] += 1
            self.complain(
                f"sends {shown(line.text)} where a line such as {self._protocol.example} is expected; "
                f"check {self.name}.protocol",
                line.time,
            )
        else:
            if sighting:
                self.see(sighting, line.time)

    def _state(self, now: float) -> tuple[Level, str]:
        if self._link is None:
            return Level.ERROR, (
                "unplugged, and trying to reconnect: " if self._unplugged else ""
            ) + self._fault
        level, message = super()._state(now)
        if level == Level.OK and now - self._link.last_flood < RECENT:
            return Level.WARN, f"{message}; it is flooding, so only its newest lines are read; lower its rate"
        if level == Level.OK and self.counts["reconnections"] and now - self._link.opened < NEWS:
            return level, f"reconnected; {message}"
        return level, message

    def _trouble(self, now: float, complaint: str) -> str:
        link, port = self._link, self.settings.port
        assert link is not None
        if now - link.last_noise < RECENT:
            return (
                f"{port} sends bytes that are not text, so {self.settings.baud} baud is probably wrong; "
                f"`induction-lab probe {port}` looks for the right rate"
            )
        if now - link.last_overlong < RECENT:
            return f"{port} sends a line with no end, past the limit of {MAX_LINE} bytes; check its protocol"
        return f"{port} {complaint}" if complaint else f"{port} is silent; {link.protocol.advice}"

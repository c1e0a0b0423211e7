"""The bridge without ROS: sensors in, one token a tick out."""

import math
from collections.abc import Callable

import numpy as np

from lab_common.errors import InputError
from lab_common.health import Health, Level
from lab_common.room import GAP, Room
from sensor_bridge.checks import Checks
from sensor_bridge.fusion import RATE, Floats, Fusion
from sensor_bridge.link import POLL_PERIOD
from sensor_bridge.pose_sensor import PoseSensor
from sensor_bridge.sensor import Sensor
from sensor_bridge.serial_sensor import SerialSensor
from sensor_bridge.settings import POSE, BridgeSettings, SensorSettings


class Bridge:
    """Every method takes the time, in seconds on a clock that never goes back.

    With no sensor configured, it looks for the robots on tf and pose topics, whose names `resolve` completes.
    """

    def __init__(self, settings: BridgeSettings, room: Room, resolve: Callable[[str], str] = str) -> None:
        if room.unit not in ("m", ""):
            raise InputError(f"sensors report metres, so the room's unit must be m, not {room.unit}")
        self._room, self._stale_after = room, settings.stale_after
        self._configured = bool(settings.sensors)
        self.sensors: list[Sensor] = [
            PoseSensor(name, sensor, room, settings.stale_after, settings.rate / RATE, resolve)
            if sensor.protocol == POSE
            else SerialSensor(name, sensor, room, settings.stale_after)
            for name, sensor in (settings.sensors or {"sensor_1": SensorSettings(protocol=POSE)}).items()
        ]
        mounts = [sensor.settings.mount for sensor in self.sensors]
        self._fusion = Fusion(room, mounts, settings.stale_after, settings.rate)
        self._checks, self._checked = Checks(room, self.sensors), -math.inf
        self._positions = np.full((len(room.robots), 2), np.nan)
        self._token, self._ticks, self._gaps = GAP, 0, 0

    def poll(self, now: float) -> None:
        """Read the ports. Call this or `tick` every POLL_PERIOD."""
        for sensor in self.sensors:
            sensor.poll(now)

    def tick(self, now: float) -> tuple[Floats, int]:
        """Each robot's position, NaN if it is unknown, and the token."""
        self.poll(now)
        coordinates = np.stack([sensor.coordinates for sensor in self.sensors], axis=1)
        ages = now - np.stack([sensor.times for sensor in self.sensors], axis=1)
        positions, tokens = self._fusion.advance(coordinates[None], ages[None])
        self._positions, self._token = positions[0], int(tokens[0])
        if now - self._checked > POLL_PERIOD / 2:  # not at each tick of a sped-up simulation
            self._checked = now
            self._checks.update(
                now, self._positions, self._fusion.offsets(self._positions, coordinates, ages)
            )
        if self._checks.disputed.any():
            self._positions[self._checks.disputed], self._token = np.nan, GAP
        self._ticks += 1
        self._gaps += self._token == GAP
        return self._positions, self._token

    def health(self, now: float) -> list[Health]:
        values = {"token": self._room.name(self._token), "tokens": self._ticks, "gaps": self._gaps}
        return [Health("", *self._state(now), values), *(sensor.health(now) for sensor in self.sensors)]

    def close(self) -> None:
        for sensor in self.sensors:
            sensor.close()

    def _state(self, now: float) -> tuple[Level, str]:
        if self._checks.errors:
            return Level.ERROR, "; ".join(self._checks.errors)
        if not self._configured and not self.sensors[0].counts["sightings"]:
            return (
                Level.ERROR,
                "no robot is found on tf or pose topics; for a serial sensor, set sensor_1.port",
            )
        causes = []
        for index, robot in enumerate(self._room.robots):
            if np.isnan(self._positions[index, 0]):
                if any(now - sensor.times[index].max() <= self._stale_after for sensor in self.sensors):
                    causes.append(f"{robot} is seen along one axis only")
                else:
                    causes.append(f"no sensor sees {robot}")
        if causes:
            return Level.WARN, f"publishing -1: {'; '.join(causes)}"
        return Level.OK, "every robot is in view"

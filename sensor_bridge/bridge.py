"""The bridge without ROS: sensors in, one token a tick out."""

import numpy as np

from lab_common.health import Health, Level
from lab_common.room import GAP, Room
from sensor_bridge.fusion import Floats, Fusion, Mount
from sensor_bridge.sensor import PoseSensor
from sensor_bridge.serial_sensor import SerialSensor
from sensor_bridge.settings import POSE, BridgeSettings


class Bridge:
    """Every method takes the time, in seconds on a steady clock."""

    def __init__(self, settings: BridgeSettings, room: Room) -> None:
        self._room, self._stale_after = room, settings.stale_after
        self.sensors = [
            (PoseSensor if sensor.protocol == POSE else SerialSensor)(
                name, sensor, room, settings.stale_after
            )
            for name, sensor in settings.sensors.items()
        ]
        mounts = [sensor.settings.mount for sensor in self.sensors]
        self._fusion = Fusion(room, mounts or [Mount()], settings.stale_after, settings.rate)
        self._positions = np.full((len(room.robots), 2), np.nan)
        self._token, self._ticks, self._gaps = GAP, 0, 0

    def poll(self, now: float) -> None:
        """Read the ports. Call this or `tick` every POLL_PERIOD."""
        for sensor in self.sensors:
            sensor.poll(now)

    def tick(self, now: float) -> tuple[Floats, int]:
        """Each robot's position, NaN if it is unknown, and the token."""
        self.poll(now)
        if self.sensors:
            coordinates = np.stack([sensor.coordinates for sensor in self.sensors], axis=1)
            ages = now - np.stack([sensor.times for sensor in self.sensors], axis=1)
            positions, tokens = self._fusion.advance(coordinates[None], ages[None])
            self._positions, self._token = positions[0], int(tokens[0])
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
        if not self.sensors:
            return Level.ERROR, "no sensor is configured; set sensor_1.port"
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

"""The parameters of the sensor_bridge node."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from lab_common.errors import InputError
from lab_common.files import user_path
from lab_common.room import Room
from lab_common.settings import Settings, load_yaml, validated
from sensor_bridge.fusion import RATE, STALE_AFTER, Mount
from sensor_bridge.protocols import PROTOCOLS

POSE = "pose"  # the one protocol that is not serial
PARAMETER_FILE = dict[str, dict[str, dict[str, Any]]]  # node, then ros__parameters, then name


class SensorSettings(Settings):
    port: str = Field(
        default="", description="Serial port, best by its name in /dev/serial/by-id; empty for none"
    )
    protocol: str = Field(
        default="lines", description=f"{', '.join(PROTOCOLS)}, or {POSE} for tf and pose topics"
    )
    baud: int = Field(default=115_200, ge=50, le=12_000_000, description="Speed of the serial port")
    ids: list[str] = Field(
        default=[],
        description=f"The sensor's id for each robot, in order, if not its name; for {POSE}, its tf frame",
    )
    robot: str = Field(
        default="", description="The robot whose sightings carry no id, as from a DWM1001 tag's port"
    )
    topics: list[str] = Field(
        default=[],
        description=f"For protocol {POSE}: a topic for each robot, in order; '' for none",
    )
    x: float = Field(
        default=0.0, description="The origin of the sensor's frame along the room's x, in metres"
    )
    y: float = Field(
        default=0.0, description="The origin of the sensor's frame along the room's y, in metres"
    )
    yaw_degrees: float = Field(
        default=0.0, description="From the room's x axis to the sensor's, anticlockwise"
    )
    mirrored: bool = Field(
        default=False, description="The sensor's y axis is clockwise from its x, as in an image"
    )

    @field_validator("protocol")
    @classmethod
    def _known_protocol(cls, name: str) -> str:
        if name.lower() not in (*PROTOCOLS, POSE):
            raise ValueError(f"must be {', '.join(PROTOCOLS)} or {POSE}")
        return name.lower()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.protocol == POSE and (self.port or (self.topics and self.ids)):
            raise ValueError(f"protocol {POSE} takes topics or ids, and no port")
        if self.protocol != POSE and any(self.topics):
            raise ValueError(f"topics needs protocol: {POSE}")
        given = [name.casefold() for name in self._names() if name]
        if len(set(given)) < len(given):
            raise ValueError("two robots have the same id or topic")
        return self

    @property
    def mount(self) -> Mount:
        return Mount(self.x, self.y, self.yaw_degrees, self.mirrored)

    def robots_by_id(self, room: Room) -> dict[str, int]:
        """The index of the room's robot for each id that the sensor may report, in lower case."""
        names = self._names() or room.robots
        if len(names) != len(room.robots):
            raise InputError(
                f"{'topics' if self.topics else 'ids'} needs an entry for each of "
                f"{', '.join(room.robots)}; write '' for a robot that this sensor does not see"
            )
        if self.protocol == POSE:  # its sightings go by the room's names
            names = [name and robot for name, robot in zip(names, room.robots, strict=True)]
        robots = {name.casefold(): index for index, name in enumerate(names) if name}
        if self.robot:
            if self.robot not in room.robots:
                raise InputError(f"robot must be one of {', '.join(room.robots)} (got {self.robot!r:.60})")
            robots[""] = room.robots.index(self.robot)
        return robots

    def _names(self) -> list[str]:
        if self.protocol == POSE:
            return self.topics or self.ids
        return [label and PROTOCOLS[self.protocol].reported_id(label.strip()) for label in self.ids]


class BridgeSettings(Settings):
    room: str = Field(
        default="", description="YAML file with the room's size, grid and robots; empty for the default"
    )
    rate: float = Field(
        default=RATE,
        ge=0.1,
        le=5000,
        description="Tokens a second; change it only to match a simulator's speed",
    )
    stale_after: float = Field(
        default=STALE_AFTER, ge=0.3, le=3600, description="Seconds for which a sighting counts"
    )
    sensor_1: SensorSettings = SensorSettings()
    sensor_2: SensorSettings = SensorSettings()
    sensor_3: SensorSettings = SensorSettings()
    sensor_4: SensorSettings = SensorSettings()
    sensor_5: SensorSettings = SensorSettings()
    sensor_6: SensorSettings = SensorSettings()
    sensor_7: SensorSettings = SensorSettings()
    sensor_8: SensorSettings = SensorSettings()

    @model_validator(mode="after")
    def _ports_differ(self) -> Self:
        for name, sensor in self.sensors.items():
            if sensor.port and (first := self.sensor_on(sensor.port)) != name:
                raise ValueError(f"{first} and {name} have the same port, {sensor.port}")
        return self

    @property
    def sensors(self) -> dict[str, SensorSettings]:
        """Those that are in use, by name."""
        return {
            name: value
            for name, value in self
            if isinstance(value, SensorSettings) and (value.port or value.protocol == POSE)
        }

    def sensor_on(self, port: str) -> str | None:
        """The name of the first sensor on `port`, under any of the port's names."""
        device = user_path(port).resolve()
        for name, sensor in self.sensors.items():
            if sensor.port and user_path(sensor.port).resolve() == device:
                return name
        return None

    @classmethod
    def load(cls, path: Path) -> Self:
        """The bridge's part of a ROS parameter file."""
        values: dict[str, Any] = {}
        nodes = load_yaml(path, dict[str, Any])
        for node, content in validated(PARAMETER_FILE, nodes, f"{path}: not a ROS parameter file").items():
            if node.rpartition("/")[2] in ("sensor_bridge", "**", "*"):
                for name, value in content.get("ros__parameters", {}).items():
                    group, _, field = name.partition(".")
                    if field and isinstance(values.setdefault(group, {}), dict):
                        values[group][field] = value
                    else:
                        values[group] = value
        return validated(cls, {name: values[name] for name in values.keys() & cls.model_fields}, path)

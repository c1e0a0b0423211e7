"""The simulated room in real time, or faster, behind serial ports."""

import math
from itertools import cycle
from pathlib import Path

from pydantic import Field, field_validator

from lab_common.room import Room
from lab_common.settings import Settings
from sensor_bridge.fusion import RATE
from sensor_bridge.protocols.base import Sighting
from sensor_bridge.protocols.lines import format_line
from sensor_bridge.simulation.behaviours import USUAL, behaviour_name
from sensor_bridge.simulation.rigs import SENSORS, Rig
from sensor_bridge.simulation.room import NOISE, SimulatedRoom
from sensor_bridge.simulation.terminal import PseudoTerminal


class SimulatorSettings(Settings):
    folder: str = Field(
        default="", description="Where the ports sensor_1 and sensor_2 appear; empty for the default"
    )
    room: str = Field(
        default="", description="YAML file with the room's size, grid and robots; empty for the default"
    )
    behaviours: list[str] = Field(
        default=list(USUAL), min_length=1, description="The behaviours to act out in turn"
    )
    seconds: float = Field(
        default=60.0, ge=0, description="Simulated seconds of each; 0 stays with the first"
    )
    speed: float = Field(
        default=1.0, ge=0.1, le=1000, description="Times real time; give the bridge 5 times this rate"
    )
    seed: int = Field(default=0, ge=0, description="The same seed gives the same motion")
    noise: float = Field(
        default=NOISE, ge=0, le=10, description="Standard deviation of each coordinate, in metres"
    )
    rig: Rig = Field(default=Rig.OVERLAPPING, description=f"What each sensor sees: {', '.join(Rig)}")
    alone: bool = Field(default=False, description="End with an error if two bridges publish room/token")

    @field_validator("behaviours")
    @classmethod
    def _known_behaviours(cls, names: list[str]) -> list[str]:
        return [behaviour_name(name) for name in names]


class LiveRoom:
    def __init__(self, settings: SimulatorSettings, folder: Path) -> None:
        self.simulated = SimulatedRoom(Room.load(settings.room), settings.seed, settings.noise, settings.rig)
        self._turns = cycle(settings.behaviours)
        self._turn_readings = settings.seconds * RATE or math.inf
        self._remaining = 0.0  # readings until the next behaviour's turn
        self.ports = [PseudoTerminal(folder / f"sensor_{number + 1}") for number in range(SENSORS)]

    def command(self, behaviour: str) -> None:
        """Keep to one behaviour, or with an empty name go back to taking turns. Raises InputError."""
        if behaviour.strip():
            self.simulated.begin(behaviour)
            self._remaining = math.inf
        else:
            self._remaining = 0

    def advance(self, readings: int) -> bool:
        """Move the robots on, and report where they then are. True if a new behaviour had its turn."""
        if new_turn := self._remaining <= 0:
            self.simulated.begin(next(self._turns))
            self._remaining = self._turn_readings
        self._remaining -= readings
        reports = self.simulated.sense(self.simulated.move(readings)[-1:])[0]
        for port, report in zip(self.ports, reports.swapaxes(0, 1).tolist(), strict=True):
            sightings = zip(self.simulated.room.robots, report, strict=True)
            port.write(b"".join(format_line(Sighting(robot, x, y)) for robot, (x, y) in sightings))
        return new_turn

    def close(self) -> None:
        for port in self.ports:
            port.close()

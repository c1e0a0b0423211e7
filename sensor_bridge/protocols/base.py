"""What a serial protocol has to provide."""

import math
from typing import NamedTuple


class Sighting(NamedTuple):
    """Where a sensor sees something, in metres in its own frame. NaN is a coordinate that it cannot see."""

    id: str  # empty if the sensor follows one robot and does not name it
    x: float = math.nan
    y: float = math.nan


class GarbledError(Exception):
    """A line that is cut, damaged, or of another protocol."""


class Protocol:
    """One connection to a device. A device that talks unasked needs only `example` and `parse`."""

    example: str  # a good line, for messages
    advice = "check that the sensor is on, and that a robot is in its view"  # for when it is silent
    prompt = b""  # what the device prints, with no line end, while it waits for a command
    start_up = 2.0  # seconds from opening the port to the first line, at most; an Arduino reboots

    @staticmethod
    def parse(line: bytes) -> Sighting | None:
        """The sighting in a line, or None for other talk of the device. Raises GarbledError."""
        raise NotImplementedError

    @staticmethod
    def reported_id(label: str) -> str:
        """The id in sightings for an id as a person gives it. Raises ValueError if it cannot be one."""
        return label

    def reply(self, received: bytes, now: float) -> bytes:
        """What to send to the device. Called on every poll, with what has come since the last."""
        return b""

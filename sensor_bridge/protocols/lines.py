"""The default protocol: an id, x and y in metres. An empty field is a coordinate that is not seen."""

import math
import re

from sensor_bridge.protocols.base import GarbledError, Protocol, Sighting

NUMBER = rb"[-+]?(?:\d{1,20}(?:\.\d{0,30})?|\.\d{1,30})(?:[eE][-+]?\d{1,2})?"  # always finite
FIELD = rb",[ \t]*+(%b)?[ \t]*+" % NUMBER
LINE = re.compile(rb"([\w.:-]{1,64})[ \t]*+" + FIELD + FIELD)


class Lines(Protocol):
    example = "robot1,1.25,0.80"

    @staticmethod
    def parse(line: bytes) -> Sighting:
        if not (match := LINE.fullmatch(line)):
            raise GarbledError
        name, x, y = match.groups()
        return Sighting(name.decode(), float(x or math.nan), float(y or math.nan))


def format_line(sighting: Sighting) -> bytes:
    x, y = ("" if math.isnan(value) else f"{value:.3f}" for value in (sighting.x, sighting.y))
    return f"{sighting.id},{x},{y}\r\n".encode()

"""The serial protocols, by the name that the `protocol` parameter takes."""

from sensor_bridge.protocols.base import Protocol
from sensor_bridge.protocols.dwm1001 import Dwm1001
from sensor_bridge.protocols.lines import Lines

PROTOCOLS: dict[str, type[Protocol]] = {"lines": Lines, "dwm1001": Dwm1001}

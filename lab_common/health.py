"""Health in plain words, free of ROS; nodes publish it on /diagnostics."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum


class Level(IntEnum):
    """The levels of diagnostic_msgs/DiagnosticStatus."""

    OK = 0
    WARN = 1
    ERROR = 2


@dataclass(frozen=True)
class Health:
    name: str  # the part, such as `sensor_1`; empty for the node itself
    level: Level
    message: str  # the cause and the remedy, for an operator
    values: Mapping[str, object] = field(default_factory=dict)

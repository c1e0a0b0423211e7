"""What every node has: checked parameters, health on /diagnostics, and the usual QoS."""

import json
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

from lab_common.errors import InputError
from lab_common.health import Health, Level
from lab_common.settings import Settings, validated

S = TypeVar("S", bound=Settings)

STREAM = QoSProfile(depth=2000)  # reliable, and deep enough to ride out a busy reader
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Polled(ReentrantCallbackGroup):
    """The group of subscriptions that never wake the executor: their owner takes their messages."""

    def can_execute(self, entity: object) -> bool:
        return False


class LabNode(Node):
    """Subclasses override `health` and `close`, and are started by `lab_common.startup.run`."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.finished = False
        self.steady_clock = Clock(clock_type=ClockType.STEADY_TIME)  # ticks even when /clock does not
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._levels: dict[str, Level] = {}
        self.create_timer(1.0, self.publish_health, clock=self.steady_clock)

    def health(self) -> Iterable[Health]:
        """The state of the node and of each of its devices; asked for once a second."""
        return ()

    def close(self) -> None:
        """Called once at the end, while publishing still works."""

    def declare_settings(self, kind: type[S]) -> S:
        """Declare each field as a read-only parameter, groups under dotted names, and check the values."""
        values = self._declare(kind(), "")
        settings = validated(kind, values, source := f"{self.get_fully_qualified_name()} parameters")
        declared = list(self.get_parameters_by_prefix(""))
        for name in sorted(self._parameter_overrides.keys() - set(declared)):
            hint = "".join(f"; did you mean {match}?" for match in get_close_matches(name, declared, 1))
            if self.is_vital(settings, name):
                raise InputError(f"{source}: no parameter is called {name}{hint}")
            self.get_logger().warning(f"no parameter is called {name}{hint}")
        return settings

    def is_vital(self, settings: Any, name: str) -> bool:
        """Whether an unknown parameter is refused. Others get a warning: they may be another node's."""
        return False

    def refuse_second_source(self, topic: str) -> None:
        """End this node if a lab is already running here, to keep our tokens out of its stored windows."""
        if self.count_publishers(name := self.resolve_topic_name(topic)) > 1:
            raise InputError(
                f"a running lab already publishes {name}; end it, or launch with namespace:=NAME"
            )

    def publish_health(self) -> None:
        """Publish `health` now, and log each part whose level has changed."""
        node = self.get_fully_qualified_name()
        message = DiagnosticArray()
        message.header.stamp = self.get_clock().now().to_msg()
        for part in self.health():
            name = f"{node}: {part.name}" if part.name else node
            message.status.append(status(name, part.message, part.values, part.level, hardware_id=node))
            if self._levels.get(name, Level.OK) != part.level:
                text = f"{part.name}: {part.message}" if part.name else part.message
                if part.level == Level.OK:  # rclpy ties each line of source to one severity
                    self.get_logger().info(text)
                else:
                    self.get_logger().warning(text)
            self._levels[name] = part.level
        self._diagnostics.publish(message)

    def _declare(self, defaults: Settings, prefix: str) -> dict[str, Any]:
        values = {}
        plain = defaults.model_dump(mode="json")
        for name, field in type(defaults).model_fields.items():
            if isinstance(group := getattr(defaults, name), Settings):
                values[name] = self._declare(group, f"{prefix}{name}.")
            else:
                # Dynamic typing lets 5 stand for 5.0; pydantic checks the type.
                about = ParameterDescriptor(
                    description=field.description, read_only=True, dynamic_typing=True
                )
                value = self.declare_parameter(prefix + name, plain[name], about).value
                values[name] = plain[name] if value is None else value
        return values


def status(
    name: str, message: str, values: Mapping[str, object], level: Level = Level.OK, hardware_id: str = ""
) -> DiagnosticStatus:
    pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
    return DiagnosticStatus(
        level=bytes([level]), name=name, message=message, hardware_id=hardware_id, values=pairs
    )


def json_message(value: object) -> String:
    return String(data=json.dumps(value, ensure_ascii=False, allow_nan=False))

"""The sensor_bridge node."""

import math
import time
from dataclasses import asdict
from functools import partial
from itertools import cycle

from geometry_msgs.msg import PoseStamped
from rclpy.exceptions import InvalidTopicNameException
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.validate_topic_name import validate_topic_name
from std_msgs.msg import Float64MultiArray, Int32, String

from lab_common.errors import InputError
from lab_common.health import Health
from lab_common.node import LATCHED, STREAM, LabNode, json_message
from lab_common.room import GAP, Room
from sensor_bridge.bridge import Bridge
from sensor_bridge.link import POLL_PERIOD
from sensor_bridge.sensor import PoseSensor
from sensor_bridge.settings import BridgeSettings

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)  # suits a publisher of either kind


class SensorBridge(LabNode):
    def __init__(self) -> None:
        super().__init__("sensor_bridge")
        settings = self.declare_settings(BridgeSettings)
        room = Room.load(settings.room)
        self._bridge = Bridge(settings, room)

        self._tokens = self.create_publisher(Int32, "room/token", STREAM)
        self._positions = self.create_publisher(Float64MultiArray, "room/positions", STREAM)
        self._poses = [self.create_publisher(PoseStamped, f"room/{robot}/pose", 10) for robot in room.robots]
        self.create_publisher(String, "room/layout", LATCHED).publish(json_message(asdict(room)))
        for sensor in self._bridge.sensors:
            if isinstance(sensor, PoseSensor):
                for topic in filter(None, sensor.settings.topics):
                    self._subscribe(sensor, topic)

        # The ports are read more often than tokens go out, so that the age of a sighting is known.
        polls = math.ceil(1 / settings.rate / POLL_PERIOD)
        self._turns = cycle([self._poll] * (polls - 1) + [self._tick])
        self._poll()
        self.create_timer(1 / settings.rate / polls, lambda: next(self._turns)(), clock=self.steady_clock)

    def health(self) -> list[Health]:
        return self._bridge.health(_now())

    def close(self) -> None:
        self._tokens.publish(Int32(data=GAP))  # the last token must not stand for the time that follows
        self._bridge.close()

    def _subscribe(self, sensor: PoseSensor, topic: str) -> None:
        try:
            validate_topic_name(topic)
        except InvalidTopicNameException:
            raise InputError(f"{sensor.name}.topics: {topic!r:.80} is not a topic's name") from None
        if self.resolve_topic_name(topic) in (publisher.topic_name for publisher in self._poses):
            raise InputError(
                f"{sensor.name}.topics: {topic} is the bridge's own output; give the tracker's topic"
            )
        self.create_subscription(PoseStamped, topic, partial(self._on_pose, sensor, topic), NEWEST)

    def _on_pose(self, sensor: PoseSensor, topic: str, message: PoseStamped) -> None:
        stamp, position = message.header.stamp, message.pose.position
        sensor.receive(topic, stamp.sec * 10**9 + stamp.nanosec, position.x, position.y)

    def _poll(self) -> None:
        self._bridge.poll(_now())

    def _tick(self) -> None:
        positions, token = self._bridge.tick(_now())
        self._positions.publish(Float64MultiArray(data=positions.ravel().tolist()))
        self._tokens.publish(Int32(data=token))
        for publisher, (x, y) in zip(self._poses, positions.tolist(), strict=True):
            if not math.isnan(x) and publisher.get_subscription_count():
                message = PoseStamped()
                message.header.stamp, message.header.frame_id = self.get_clock().now().to_msg(), "room"
                message.pose.position.x, message.pose.position.y = x, y
                publisher.publish(message)


def _now() -> float:
    """A steady clock that runs on while the machine is suspended, so that sightings age then too."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)

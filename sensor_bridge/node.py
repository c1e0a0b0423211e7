"""The sensor_bridge node."""

import math
import time
from dataclasses import asdict
from itertools import cycle

from geometry_msgs.msg import PoseStamped
from rclpy.clock import Clock
from rclpy.exceptions import InvalidTopicNameException
from rclpy.parameter import Parameter
from rclpy.timer import Timer
from rclpy.validate_topic_name import validate_topic_name
from std_msgs.msg import Float64MultiArray, Int32, String

from lab_common.errors import InputError
from lab_common.health import Health, Level
from lab_common.node import LATCHED, STREAM, LabNode, json_message
from lab_common.room import GAP, Room
from sensor_bridge.bridge import Bridge
from sensor_bridge.link import POLL_PERIOD
from sensor_bridge.pose_sensor import PoseSensor
from sensor_bridge.ros.pose_topics import PoseTopics
from sensor_bridge.settings import BridgeSettings

DISCOVERY_PERIOD = 0.5  # seconds between looks for new pose topics
OTHER_CLOCK = 3600.0  # seconds; stamps that are further from the wall clock are a simulation's, or a bag's


class SensorBridge(LabNode):
    def __init__(self) -> None:
        super().__init__("sensor_bridge")
        settings = self.declare_settings(BridgeSettings)
        room = Room.load(settings.room)
        self._tokens = self.create_publisher(Int32, "room/token", STREAM)
        self._positions = self.create_publisher(Float64MultiArray, "room/positions", STREAM)
        self._poses = [self.create_publisher(PoseStamped, f"room/{robot}/pose", 10) for robot in room.robots]
        for name, sensor in settings.sensors.items():
            for topic in filter(None, sensor.topics):
                self._check_topic(name, topic)
        self._bridge = Bridge(settings, room, self.resolve_topic_name)
        self.create_publisher(String, "room/layout", LATCHED).publish(json_message(asdict(room)))
        self._trackers = [sensor for sensor in self._bridge.sensors if isinstance(sensor, PoseSensor)]
        self._pose_topics = PoseTopics(self, self._trackers)
        if self._trackers:
            self.create_timer(DISCOVERY_PERIOD, self._discover, clock=self.steady_clock)

        # The ports are read more often than tokens go out, so that the age of a sighting is known.
        polls = math.ceil(1 / settings.rate / POLL_PERIOD)
        self._period = 1 / settings.rate / polls
        self._turns = cycle([self._poll] * (polls - 1) + [self._tick])
        self._simulated = bool(self.get_parameter("use_sim_time").value)
        self._elapsed, self._read_at = 0.0, math.inf
        self._poll()
        self._timer = self._pace_by(self.get_clock() if self._simulated else self.steady_clock)

    def health(self) -> list[Health]:
        parts = self._bridge.health(self._now())
        if self._simulated and not self.count_publishers("/clock"):
            parts[0] = Health("", Level.WARN, "waiting for /clock, since use_sim_time is set")
        elif parts[0].level != Level.OK and (missing := self._pose_topics.missing):
            packages = ", ".join(sorted(set(missing.values())))
            parts[0] = Health(
                "", Level.ERROR, f"cannot read {', '.join(missing)}; install the package {packages}"
            )
        return parts

    def close(self) -> None:
        self._tokens.publish(Int32(data=GAP))  # the last token must not stand for the time that follows
        self._bridge.close()

    def _check_topic(self, sensor: str, topic: str) -> None:
        try:
            validate_topic_name(topic)
        except InvalidTopicNameException:
            raise InputError(f"{sensor}.topics: {topic!r:.80} is not a topic's name") from None
        if self.resolve_topic_name(topic) in (publisher.topic_name for publisher in self._poses):
            raise InputError(f"{sensor}.topics: {topic} is the bridge's own output; give the tracker's topic")

    def _pace_by(self, clock: Clock) -> Timer:
        return self.create_timer(self._period, lambda: next(self._turns)(), clock=clock)

    def _discover(self) -> None:
        """Also go over to /clock if the robots live by it, so that a reading is a fifth of their second."""
        self._pose_topics.discover()
        stamps = [tracker.stamp for tracker in self._trackers if tracker.stamp]
        elsewhen = any(abs(stamp - time.time()) > OTHER_CLOCK for stamp in stamps)
        if elsewhen and not self._simulated and self.count_publishers("/clock"):
            self.get_logger().info("the poses are stamped by /clock, so readings follow it")
            self.set_parameters([Parameter("use_sim_time", value=True)])
            self._simulated, self._read_at = True, math.inf
            self.destroy_timer(self._timer)
            self._timer = self._pace_by(self.get_clock())

    def _now(self) -> float:
        """Seconds that never go back. They run on while the machine is suspended, so sightings age."""
        read_at = (
            self.get_clock().now().nanoseconds / 1e9
            if self._simulated
            else time.clock_gettime(time.CLOCK_BOOTTIME)
        )
        self._elapsed += max(0.0, read_at - self._read_at)
        self._read_at = read_at
        return self._elapsed

    def _poll(self) -> None:
        self._pose_topics.deliver()
        self._bridge.poll(self._now())

    def _tick(self) -> None:
        self._pose_topics.deliver()
        positions, token = self._bridge.tick(self._now())
        self._positions.publish(Float64MultiArray(data=positions.ravel().tolist()))
        self._tokens.publish(Int32(data=token))
        for publisher, (x, y) in zip(self._poses, positions.tolist(), strict=True):
            if not math.isnan(x) and publisher.get_subscription_count():
                message = PoseStamped()
                message.header.stamp, message.header.frame_id = self.get_clock().now().to_msg(), "room"
                message.pose.position.x, message.pose.position.y = x, y
                publisher.publish(message)

"""The bag_replay node: waits for the learner, plays a recording to it, and ends."""

import math
import time
from collections.abc import Iterable
from dataclasses import asdict
from itertools import chain

from geometry_msgs.msg import PoseStamped
from rclpy.duration import Duration
from std_msgs.msg import Float64MultiArray, Int32, String

from lab_common.health import Health, Level
from lab_common.node import LATCHED, STREAM, LabNode, json_message
from mdl_learner.recordings import RATE, topics
from mdl_learner.replay.script import Cue, ReplaySettings, Script

SETTLE = 0.5  # seconds for the learner's side of each connection to be made too
MAX_CATCH_UP = 0.5  # seconds of delay that are made up for; more would flood the learner
FAREWELL = Duration(seconds=5)  # to wait for the last messages to be acknowledged


class BagReplay(LabNode):
    def __init__(self) -> None:
        super().__init__("bag_replay")
        settings = self.declare_settings(ReplaySettings)
        self._script = Script(settings)
        for note in self._script.notes:
            self.get_logger().warning(note)
        self._steps = self._script.steps()
        self._period = 1 / (RATE * settings.rate)
        self._due: float | None = None  # when the next reading is; None until the learner is there
        self._played = 0
        room = self._script.room
        self._tokens = self.create_publisher(Int32, topics.TOKEN, STREAM)
        self._positions = self.create_publisher(Float64MultiArray, topics.POSITIONS, STREAM)
        self._labels = self.create_publisher(String, topics.LABEL, STREAM)
        self._poses = [self.create_publisher(PoseStamped, topics.pose(robot), 10) for robot in room.robots]
        self.create_publisher(String, topics.LAYOUT, LATCHED).publish(json_message(asdict(room)))
        self.create_timer(max(self._period, 0.01), self._tick, clock=self.steady_clock)

    def health(self) -> Iterable[Health]:
        if self._due is None:
            return [Health("", Level.WARN, "waiting for mdl_learner")]
        return [Health("", Level.OK, f"played {self._played:,} of {self._script.readings:,} readings")]

    def close(self) -> None:
        """Leave no label open, however the replay ends."""
        if self._played:
            self._tokens.wait_for_all_acked(FAREWELL)
            self._labels.publish(String())
            self._labels.wait_for_all_acked(FAREWELL)
        self.get_logger().info(f"played {self._played:,} of {self._script.readings:,} readings")

    def _tick(self) -> None:
        if not self._played:
            self.refuse_second_source(topics.TOKEN)
        now = time.monotonic()
        if self._due is None:
            self._due = now + SETTLE if self._learner_is_listening() else None
            return
        self._due = max(self._due, now - MAX_CATCH_UP - self._period)
        while self._due <= now and not self.finished:
            self._due += self._period
            if step := next(self._steps, None):
                self._publish(step)
            else:
                self.finished = True

    def _learner_is_listening(self) -> bool:
        """Others, such as the live page or a recorder, may subscribe too, but only the learner answers."""
        answering = self.get_publishers_info_by_topic(self.resolve_topic_name(topics.CURRENT))
        learners = {(info.node_namespace, info.node_name) for info in answering}
        for publisher in (self._tokens, self._labels):
            listening = self.get_subscriptions_info_by_topic(publisher.topic_name)
            if not publisher.get_subscription_count() or learners.isdisjoint(
                (info.node_namespace, info.node_name) for info in listening
            ):
                return False
        return True

    def _publish(self, step: Cue) -> None:
        for label in step.labels:
            self._labels.publish(String(data=label))
        if step.positions:
            self._positions.publish(Float64MultiArray(data=[*chain.from_iterable(step.positions)]))
        self._tokens.publish(Int32(data=step.token))
        self._played += step.is_reading
        for publisher, (x, y) in zip(self._poses, step.positions, strict=False):
            if math.isfinite(x + y):
                pose = PoseStamped()
                pose.header.stamp, pose.header.frame_id = self.get_clock().now().to_msg(), "room"
                pose.pose.position.x, pose.pose.position.y = x, y
                publisher.publish(pose)

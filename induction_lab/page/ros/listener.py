"""The topics that the page shows.

They are fetched once a frame rather than run by the executor, and the streams are best-effort. So the page
costs the same whether tokens come at 5 Hz or 5,000, and no publisher ever waits for it.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Float64MultiArray, Int32, String

from cospal_agent.robot.camera.view import PICTURE_TOPIC, VIEW_TOPIC
from induction_lab.page.state import DOCUMENTS, DiagnosticEntry, LabState, steady_time
from lab_common.node import LATCHED, Polled
from mdl_learner.recordings import UNKNOWN, topics

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
DIAGNOSTICS = QoSProfile(depth=500, reliability=ReliabilityPolicy.BEST_EFFORT)  # every room's nodes share it


class Listener:
    def __init__(self, node: Node, state: LabState) -> None:
        self._node, self._state = node, state
        self._now = 0.0
        self._poses: dict[str, Subscription] = {}
        self._subscriptions = [
            self._subscribe(String, topics.LAYOUT, self._on_layout, LATCHED),
            self._subscribe(Int32, topics.TOKEN, lambda token: state.token(token.data, self._now)),
            self._subscribe(Float64MultiArray, topics.POSITIONS, self._on_positions),
            self._subscribe(String, topics.CURRENT, lambda name: state.current(name.data, self._now)),
            self._subscribe(DiagnosticArray, "behaviour/scores", self._on_scores),
            self._subscribe(DiagnosticArray, "/diagnostics", self._on_diagnostics, DIAGNOSTICS),
            self._subscribe(String, VIEW_TOPIC, lambda view: state.camera.view(view.data, self._now)),
            self._subscribe(
                CompressedImage, PICTURE_TOPIC, lambda m: state.camera.picture(m.data, self._now)
            ),
            *(self._subscribe(String, name, partial(self._on_document, name), LATCHED) for name in DOCUMENTS),
        ]
        self._follow_robots()

    def poll(self) -> float:
        """Bring the state up to date, and return the time."""
        self._now = steady_time()
        for subscription in (*self._poses.values(), *self._subscriptions):
            self._drain(subscription)
        return self._now

    def _subscribe(
        self, kind: type, topic: str, callback: Callable[[Any], None], qos: QoSProfile = NEWEST
    ) -> Subscription:
        return self._node.create_subscription(kind, topic, callback, qos, callback_group=Polled())

    def _drain(self, subscription: Subscription) -> None:
        for _ in range(subscription.qos_profile.depth):
            try:
                with subscription.handle:
                    taken = subscription.handle.take_message(subscription.msg_type, False)
                if taken is None:
                    return
                subscription.callback(taken[0])
            except (ValueError, OverflowError) as error:
                warning = f"{subscription.topic_name}: a message was skipped: {error}"
                self._node.get_logger().warning(warning, throttle_duration_sec=10)

    def _follow_robots(self) -> None:
        robots = self._state.room.robots
        for robot in self._poses.keys() - robots:
            self._node.destroy_subscription(self._poses.pop(robot))
        for robot in robots - self._poses.keys():
            self._poses[robot] = self._subscribe(
                PoseStamped, topics.pose(robot), partial(self._on_pose, robot)
            )

    def _on_layout(self, message: String) -> None:
        self._state.layout(message.data)
        self._follow_robots()

    def _on_pose(self, robot: str, message: PoseStamped) -> None:
        self._state.pose(robot, message.pose.position.x, message.pose.position.y, self._now)

    def _on_positions(self, message: Float64MultiArray) -> None:
        for robot, x, y in zip(self._state.room.robots, message.data[::2], message.data[1::2], strict=False):
            self._state.pose(robot, x, y, self._now)

    def _on_document(self, topic: str, message: String) -> None:
        self._state.document(topic, message.data)

    def _on_scores(self, message: DiagnosticArray) -> None:
        probability = {
            status.name: float(pair.value)
            for status in message.status
            for pair in status.values
            if pair.key == "probability"
        }
        reasons = [status.message for status in message.status if status.name == UNKNOWN]
        reasons += [pair.value for status in message.status for pair in status.values if pair.key == "why"]
        self._state.scores(probability, reasons[0] if reasons else "", self._now)

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        statuses = (
            DiagnosticEntry(status.name, status.level[0], status.message) for status in message.status
        )
        self._state.diagnostics(statuses, self._now)

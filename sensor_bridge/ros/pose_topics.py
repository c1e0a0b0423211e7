"""Subscriptions to pose topics and tf, made as they appear, and in the manner of their publishers.

Messages are taken serialised and in bulk, and are decoded by the code that reads bags.
"""

import importlib
from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from lab_common.node import Polled
from lab_common.poses.links import TF_TYPE
from sensor_bridge.pose_sensor import PoseSensor

TF_DEPTH = 1000  # messages between two polls; each may be about another frame


class OfferedTopic(NamedTuple):
    kind: str
    latched: bool  # as /tf_static and AMCL's pose are, whose last message must be fetched


class PoseTopics:
    def __init__(self, node: Node, sensors: Sequence[PoseSensor]) -> None:
        self._node, self._sensors = node, sensors
        self._subscriptions: dict[str, tuple[OfferedTopic, Subscription]] = {}
        self.missing: dict[str, str] = {}  # for each topic that cannot be read, the package of its type

    def discover(self) -> None:
        for topic, kinds in self._node.get_topic_names_and_types():
            kind = TF_TYPE if topic.endswith(("/tf", "/tf_static")) else kinds[0]
            if not any(sensor.wanted(topic, kind) for sensor in self._sensors):
                continue
            if publishers := self._node.get_publishers_info_by_topic(topic):
                latched = all(
                    p.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for p in publishers
                )
                self._subscribe(topic, OfferedTopic(kind, latched))
            else:
                for sensor in self._sensors:
                    sensor.lose(topic)

    def deliver(self) -> None:
        for topic, (offer, subscription) in self._subscriptions.items():
            with subscription.handle:
                take = partial(subscription.handle.take_message, subscription.msg_type, True)
                payloads = [payload for payload, _ in islice(iter(take, None), TF_DEPTH)]
            for sensor in self._sensors:
                if payloads and sensor.wanted(topic, offer.kind):
                    sensor.receive(topic, offer.kind, payloads)

    def _subscribe(self, topic: str, offer: OfferedTopic) -> None:
        if topic in self._subscriptions:
            if self._subscriptions[topic][0] == offer:
                return
            self._node.destroy_subscription(self._subscriptions.pop(topic)[1])
        package, _, name = offer.kind.split("/")
        try:
            kind = getattr(importlib.import_module(f"{package}.msg"), name)
        except ImportError:
            self.missing[topic] = package
            return
        qos = QoSProfile(depth=TF_DEPTH if offer.kind == TF_TYPE else 1)
        if offer.latched:
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        else:  # suits a publisher of either kind
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        subscription = self._node.create_subscription(
            kind, topic, lambda _: None, qos, callback_group=Polled(), raw=True
        )
        self._subscriptions[topic] = offer, subscription

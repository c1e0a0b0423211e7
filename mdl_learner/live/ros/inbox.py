"""Messages of several topics, handed over in the order in which they arrived.

An executor takes one message from each topic in turn. With tokens queued up, that would put a label ahead of
tokens that came before it. Here any message empties all the queues, which are then merged by arrival time.
"""

import heapq
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from lab_common.node import STREAM

BEST_EFFORT = QoSProfile(depth=STREAM.depth, reliability=ReliabilityPolicy.BEST_EFFORT)
SAMPLED = QoSProfile(depth=64, reliability=ReliabilityPolicy.BEST_EFFORT)

Taken = tuple[Any, dict[str, Any]]  # a message, and the middleware's information on it


class Arrival(NamedTuple):
    message: Any
    time: float  # seconds of system time
    lost: int  # messages missing between this one and the one before


@dataclass
class Topic:
    handle: Callable[[Arrival], None]
    subscriptions: list[Subscription] = field(default_factory=list)
    taken: list[Taken] = field(default_factory=list)
    recent: OrderedDict[tuple[int, int], None] = field(default_factory=OrderedDict)
    last_number: int | None = None

    def take_all(self) -> list[tuple[Arrival, "Topic"]]:
        for subscription in self.subscriptions:
            with subscription.handle:
                for _ in range(subscription.qos_profile.depth):  # bounded, even under a flood
                    if (taken := subscription.handle.take_message(subscription.msg_type, False)) is None:
                        break
                    self.taken.append(taken)
        batch, self.taken = self.taken, []
        if len(self.subscriptions) > 1:
            batch.sort(key=lambda taken: taken[1]["source_timestamp"])
        return [(self._arrival(*taken), self) for taken in batch if self._is_new(taken[1])]

    def _is_new(self, info: dict[str, Any]) -> bool:
        """A reliable publisher reaches both of our subscriptions, so its messages may come twice."""
        key = info["source_timestamp"], info["publication_sequence_number"]
        if key in self.recent:
            return False
        self.recent[key] = None
        if len(self.recent) > 2 * STREAM.depth:
            self.recent.popitem(last=False)
        return True

    def _arrival(self, message: Any, info: dict[str, Any]) -> Arrival:
        number, last = info["publication_sequence_number"], self.last_number  # None in some middlewares
        self.last_number = number
        lost = max(0, number - last - 1) if number and last else 0
        return Arrival(message, info["received_timestamp"] / 1e9, lost)


class Passive(ReentrantCallbackGroup):
    """For subscriptions that never wake the executor."""

    def can_execute(self, entity: object) -> bool:
        return False


class Inbox:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._topics: list[Topic] = []

    def subscribe(self, kind: type, name: str, handle: Callable[[Arrival], None]) -> None:
        """Take every message from reliable publishers, and what arrives from best-effort ones."""
        self._topics.append(topic := Topic(handle))
        wake = partial(self._wake, topic)

        def also_best_effort(_event: object) -> None:
            if len(topic.subscriptions) == 1:
                topic.subscriptions.append(self._node.create_subscription(kind, name, wake, BEST_EFFORT))

        events = SubscriptionEventCallbacks(incompatible_qos=also_best_effort)
        topic.subscriptions.append(
            self._node.create_subscription(kind, name, wake, STREAM, event_callbacks=events)
        )

    def sample(self, kind: type, name: str, handle: Callable[[Arrival], None]) -> None:
        """Take a fast topic's newest messages only when something else arrives, so that it costs little."""
        self._topics.append(topic := Topic(handle))
        wake = partial(self._wake, topic)
        topic.subscriptions.append(
            self._node.create_subscription(kind, name, wake, SAMPLED, callback_group=Passive())
        )

    def deliver(self) -> None:
        """Hand over all that has arrived."""
        queues = [topic.take_all() for topic in self._topics]
        for arrival, topic in heapq.merge(*queues, key=lambda item: item[0].time):
            topic.handle(arrival)

    def _wake(self, topic: Topic, message: Any, info: dict[str, Any]) -> None:
        topic.taken.append((message, info))
        self.deliver()

"""Messages of several topics, handed over in the order in which they arrived.

An executor takes one message from each topic in turn. With tokens queued up, that would put a label ahead of
tokens that came before it. Here any message empties all the queues, which are then merged by arrival time.
"""

import heapq
import time
from collections import OrderedDict, deque
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from lab_common.node import STREAM, Polled

BEST_EFFORT = QoSProfile(depth=STREAM.depth, reliability=ReliabilityPolicy.BEST_EFFORT)
SAMPLED = QoSProfile(depth=64, reliability=ReliabilityPolicy.BEST_EFFORT)
REPAIR_SECONDS = 5.0  # within which a reliable publisher makes up for a lost message
COMPANION_SECONDS = 10.0  # to wait for a lost companion: three tries at repair, which come 3 s apart

Taken = tuple[Any, dict[str, Any]]  # a message, and the middleware's information on it


class Arrival(NamedTuple):
    message: Any
    time: float  # seconds of system time
    sent: float  # by the publisher's clock
    lost: int  # messages missing between this one and the one before


class Topic:
    """A best-effort subscription is added once a publisher needs it. Reliable publishers then reach both."""

    def __init__(self, handle: Callable[[Arrival], None], in_sequence: bool = False) -> None:
        self._handle = handle
        self.sent = 0.0, 0.0  # when the last two messages that were handed over were sent
        self.subscriptions: list[Subscription] = []  # the first is the main one
        self.taken: tuple[list[Taken], list[Taken]] = [], []  # from each
        self._in_sequence = in_sequence
        self._recent: OrderedDict[tuple[int, int], None] = OrderedDict()
        self._last_number: int | None = None
        self._last_reliable = 0.0

    def hand_over(self, arrival: Arrival) -> None:
        self.sent = self.sent[1], arrival.sent
        self._handle(arrival)

    def take_all(self) -> list[tuple[Arrival, "Topic"]]:
        arrivals = []
        for subscription, taken in zip(self.subscriptions, self.taken, strict=False):
            with subscription.handle:
                take = partial(subscription.handle.take_message, subscription.msg_type, False)
                taken += islice(iter(take, None), subscription.qos_profile.depth)  # bounded, even in a flood
            for message, info in taken:
                if arrival := self._admit(message, info, reliable=subscription is self.subscriptions[0]):
                    arrivals.append((arrival, self))
            taken.clear()
        return arrivals

    def _admit(self, message: Any, info: dict[str, Any], reliable: bool) -> Arrival | None:
        arrived = info["received_timestamp"] / 1e9
        number = info["publication_sequence_number"]  # None in some middlewares
        lost = max(0, number - self._last_number - 1) if number and self._last_number else 0
        if reliable:
            self._last_reliable = arrived
        elif lost and self._in_sequence and arrived - self._last_reliable < REPAIR_SECONDS:
            return None  # a best-effort copy that overtook a message which is being sent again
        if (key := (info["source_timestamp"], number)) in self._recent:
            return None
        self._recent[key] = None
        if len(self._recent) > 2 * STREAM.depth:
            self._recent.popitem(last=False)
        self._last_number = number
        return Arrival(message, arrived, info["source_timestamp"] / 1e9, lost)


class Inbox:
    def __init__(self, node: Node, after_delivery: Callable[[], None]) -> None:
        self._node, self._after_delivery = node, after_delivery
        self._topics: list[Topic] = []
        self._companions: dict[Topic, Topic] = {}
        self._waiting: deque[tuple[Arrival, Topic]] = deque()

    def subscribe(
        self, kind: type, name: str, handle: Callable[[Arrival], None], in_sequence: bool = False
    ) -> Topic:
        """Take every message from reliable publishers, and what arrives from best-effort ones.

        `in_sequence` is for a topic that one publisher at a time writes to, and whose order matters.
        """
        self._topics.append(topic := Topic(handle, in_sequence))
        wake, wake_second = (partial(self._wake, taken) for taken in topic.taken)

        def also_best_effort(_event: object) -> None:
            if len(topic.subscriptions) == 1:
                topic.subscriptions.append(
                    self._node.create_subscription(kind, name, wake_second, BEST_EFFORT)
                )

        events = SubscriptionEventCallbacks(incompatible_qos=also_best_effort)
        topic.subscriptions.append(
            self._node.create_subscription(kind, name, wake, STREAM, event_callbacks=events)
        )
        return topic

    def accompany(self, topic: Topic, companion: Topic) -> None:
        """A message of `topic` may be sent just after one of `companion`, which is handed over first."""
        self._topics.remove(companion)
        self._companions[topic] = companion

    def sample(self, kind: type, name: str, handle: Callable[[Arrival], None]) -> None:
        """Take a fast topic's newest messages only when something else arrives, so that it costs little."""
        self._topics.append(topic := Topic(handle))
        wake = partial(self._wake, topic.taken[0])
        topic.subscriptions.append(
            self._node.create_subscription(kind, name, wake, SAMPLED, callback_group=Polled())
        )

    def deliver(self, patience: float = COMPANION_SECONDS) -> float:
        """Hand over all that has arrived, unless it waits for a companion. Returns the time reached."""
        now = time.time()
        queues = [topic.take_all() for topic in self._topics]
        self._waiting += heapq.merge(*queues, key=lambda item: item[0].time)
        for companion in self._companions.values():
            for arrival, _ in companion.take_all():
                companion.hand_over(arrival)
        while self._waiting:
            arrival, topic = self._waiting[0]
            if time.time() - arrival.time < patience and self._lacks_companion(arrival, topic):
                now = arrival.time
                break
            self._waiting.popleft()
            topic.hand_over(arrival)
        self._after_delivery()
        return now

    def _lacks_companion(self, arrival: Arrival, topic: Topic) -> bool:
        """Whether the last message had one, no other has come since, and its publisher is still there."""
        companion = self._companions.get(topic)
        return (
            companion is not None
            and topic.sent[0] < companion.sent[1] <= topic.sent[1]
            and self._node.count_publishers(companion.subscriptions[0].topic_name) > 0
        )

    def _wake(self, taken: list[Taken], message: Any, info: dict[str, Any]) -> None:
        taken.append((message, info))
        self.deliver()

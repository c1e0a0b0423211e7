"""The newest values on a topic, taken by the thread that needs them."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState

from cospal_agent.robot.joint_control import JointReading
from cospal_agent.world import HardwareFault
from lab_common.node import LATCHED, Polled


class Heard(NamedTuple):
    value: Any
    stamp: float
    received: float  # wall time


class Feed:
    """The newest value of each name on a topic, fetched when asked for.

    The executor never sees the subscription. So an idle agent pays nothing for 500 joint states a second,
    and a busy executor can neither delay a halt nor make old readings look new.
    """

    def __init__(self, node: Node, kind: type, topic: str, names: Sequence[str], depth: int) -> None:
        qos = QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)  # matches any publisher
        self._subscription = node.create_subscription(
            kind, topic, lambda _: None, qos, callback_group=Polled()
        )
        self.topic: str = self._subscription.topic_name
        self._names, self._depth = names, depth
        self._lock = threading.Lock()
        self._newest: dict[str, Heard] = {}

    def values(self, message: Any) -> Iterator[tuple[str, Any]]:
        """The usable values in a message, by name."""
        raise NotImplementedError

    def stamp(self, message: Any) -> float:
        """When the message's values were true; 0 if it does not say."""
        return message.header.stamp.sec + message.header.stamp.nanosec / 1e9

    def newest(self) -> dict[str, Heard]:
        with self._lock:
            decoded: set[str] = set()
            for data, info in reversed(self._take()):  # decode no more than the newest of each name
                message = deserialize_message(data, self._subscription.msg_type)
                received = info["received_timestamp"] / 1e9
                stamp = self.stamp(message) or received
                for name, value in self.values(message):
                    is_repeat = name in self._newest and self._newest[name].stamp == stamp
                    if name not in decoded and not is_repeat:
                        self._newest[name] = Heard(value, stamp, received)
                    decoded.add(name)
                if decoded.issuperset(self._names):
                    break
            return dict(self._newest)

    def fresh(self, names: Sequence[str], stale_after: float) -> list[Heard]:
        """The newest value of each name. HardwareFault if one is missing or stale."""
        now, newest = time.time(), self.newest()
        for name in names:
            if name not in newest:
                raise HardwareFault(f"nothing has been heard of {name} on {self.topic}")
            if (age := now - newest[name].received) > stale_after:
                raise HardwareFault(f"{name} is stale: nothing new on {self.topic} for {age:.1f} s")
        return [newest[name] for name in names]

    def _take(self) -> list[tuple[bytes, dict]]:
        with (handle := self._subscription.handle):
            take = partial(handle.take_message, self._subscription.msg_type, True)
            return list(islice(iter(take, None), self._depth))


class JointFeed(Feed):
    """It follows whichever joints it is asked for, since the arm's are known only once its URDF has come."""

    def __init__(self, node: Node, topic: str, stale_after: float) -> None:
        super().__init__(node, JointState, topic, [], depth=50)  # an arm and its gripper may publish apart
        self._stale_after = stale_after

    def read(self, joints: Sequence[str]) -> JointReading:
        """The state of these joints. HardwareFault if one is missing or stale."""
        with self._lock:
            self._names = list({*self._names, *joints})
        heard = self.fresh(joints, self._stale_after)
        return JointReading(min(joint.stamp for joint in heard), np.array([joint.value for joint in heard]))

    def values(self, message: JointState) -> Iterator[tuple[str, float]]:
        pairs = zip(message.name, message.position, strict=False)
        return ((name, position) for name, position in pairs if math.isfinite(position))

    def now(self) -> float:
        """The time by the arm's clock, which is a simulator's too."""
        heard = max(self.newest().values(), key=lambda heard: heard.received, default=None)
        return time.time() + (heard.stamp - heard.received if heard else 0)


class Latched:
    """The last message on a topic whose publisher keeps it for latecomers."""

    def __init__(self, node: Node, kind: type, topic: str) -> None:
        self._subscription = node.create_subscription(
            kind, topic, lambda _: None, LATCHED, callback_group=Polled()
        )
        self.topic: str = self._subscription.topic_name
        self._lock, self._newest = threading.Lock(), None

    def newest(self) -> Any:
        with self._lock, self._subscription.handle:
            if taken := self._subscription.handle.take_message(self._subscription.msg_type, False):
                self._newest = taken[0]
            return self._newest

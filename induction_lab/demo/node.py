"""The demo's operator: a node that uses the lab's public topics and services, as a person would."""

import json
import time
from collections.abc import Callable
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Int32, String
from std_srvs.srv import Trigger

from lab_common.errors import InputError
from lab_common.node import LATCHED, STREAM
from lab_common.room import GAP

PATIENCE = 120.0  # seconds


class Operator:
    def __init__(self, check: Callable[[], None]) -> None:
        """`check` is called while waiting, and raises if the wait is hopeless."""
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        self._check = check
        self._node = node = rclpy.create_node("demo")
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        self.readings = 0  # tokens that were not gaps
        self.token = GAP
        self.latest: dict[str, str] = {}  # by topic
        node.create_subscription(Int32, "room/token", self._on_token, STREAM)
        self._follow("behaviour/current", STREAM)
        for topic in (
            "simulated_room/behaviour",
            "cospal_agent/progress",
            "cospal_agent/board",
            "lab_page/url",
        ):
            self._follow(topic, LATCHED)
        self._publishers = {
            topic: node.create_publisher(String, topic, STREAM)
            for topic in ("behaviour/label", "simulated_room/command")
        }

    @property
    def agent(self) -> dict[str, Any]:
        return json.loads(self.latest.get("cospal_agent/progress", "{}"))

    def say(self, topic: str, text: str) -> None:
        publisher = self._publishers[topic]
        self.wait(publisher.get_subscription_count, f"a listener on {topic}")
        publisher.publish(String(data=text))

    def call(self, service: str) -> str:
        client = self._node.create_client(Trigger, service)
        self.wait(client.service_is_ready, service)
        future = client.call_async(Trigger.Request())
        self.wait(future.done, f"a reply from {service}")
        self._node.destroy_client(client)
        if not future.result().success:
            raise InputError(f"{service} failed: {future.result().message}")
        return future.result().message

    def wait_readings(self, count: int) -> None:
        goal = self.readings + count
        self.wait(lambda: self.readings >= goal, "tokens on room/token")

    def wait(self, condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise InputError(f"waited {PATIENCE:g} s for {what}")
            self.spin()

    def spin(self) -> None:
        self._check()
        self._executor.spin_once(timeout_sec=0.1)

    def close(self) -> None:
        self._executor.shutdown()
        self._node.destroy_node()
        rclpy.try_shutdown()

    def _follow(self, topic: str, qos: QoSProfile) -> None:
        def remember(message: String) -> None:
            self.latest[topic] = message.data

        self._node.create_subscription(String, topic, remember, qos)

    def _on_token(self, message: Int32) -> None:
        self.token = message.data
        self.readings += message.data != GAP

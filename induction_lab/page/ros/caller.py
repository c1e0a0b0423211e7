"""The topics and services behind the page's buttons: the `Lab` of the commands."""

from collections.abc import Callable

from rclpy.node import Node
from std_msgs.msg import Int32, String
from std_srvs.srv import Trigger

from induction_lab.page.commands import SERVICES, Reply
from lab_common.node import STREAM
from mdl_learner.recordings import topics


class Caller:
    def __init__(self, node: Node) -> None:
        self._labels = node.create_publisher(String, topics.LABEL, STREAM)
        self._discards = node.create_publisher(Int32, "mdl_learner/discard", STREAM)
        self._clients = {service: node.create_client(Trigger, service) for service in SERVICES}

    def label(self, name: str) -> None:
        self._labels.publish(String(data=name))

    def discard(self, window: int) -> None:
        self._discards.publish(Int32(data=window))

    def is_offered(self, service: str) -> bool:
        return bool(self._clients[service].service_is_ready())

    def call(self, service: str, on_reply: Callable[[Reply], None]) -> None:
        future = self._clients[service].call_async(Trigger.Request())
        future.add_done_callback(lambda done: on_reply(Reply(done.result().success, done.result().message)))

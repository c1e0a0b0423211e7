"""The topics and services behind the page's buttons: the `LabLink` of the commands."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic_core import from_json
from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import Trigger

from induction_lab.page.commands import SERVICES, CommandReply
from lab_common.node import STREAM, json_message
from mdl_learner.recordings import topics

MAX_UNANSWERED = 1000  # requests whose reply is still looked for


class Caller:
    def __init__(self, node: Node) -> None:
        self._labels = node.create_publisher(String, topics.LABEL, STREAM)
        self._requests = node.create_publisher(String, "mdl_learner/request", STREAM)
        self._unanswered: dict[str, Callable[[CommandReply], None]] = {}
        node.create_subscription(String, "mdl_learner/reply", self._on_reply, STREAM)
        self._clients = {service: node.create_client(Trigger, service) for service in SERVICES}

    def label(self, name: str) -> None:
        self._labels.publish(String(data=name))

    def request(self, request: dict[str, Any], on_reply: Callable[[CommandReply], None]) -> None:
        message = json_message({**request, "id": (key := secrets.token_hex(8))})
        for oldest in list(self._unanswered)[:-MAX_UNANSWERED]:
            self._unanswered.pop(oldest, None)
        self._unanswered[key] = on_reply
        self._requests.publish(message)

    def is_offered(self, service: str) -> bool:
        return bool(self._clients[service].service_is_ready())

    def call(self, service: str, on_reply: Callable[[CommandReply], None]) -> None:
        future = self._clients[service].call_async(Trigger.Request())
        future.add_done_callback(
            lambda done: on_reply(CommandReply(done.result().success, done.result().message))
        )

    def _on_reply(self, message: String) -> None:
        with suppress(ValueError, LookupError, TypeError):  # a reply to someone else
            reply = from_json(message.data)
            self._unanswered.pop(reply["id"])(CommandReply(reply["success"], reply["message"], reply["data"]))

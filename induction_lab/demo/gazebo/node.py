"""Gazebo behind its bridge, and the physical world on the bridge's topics, as the agent's node has it."""

import os
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String
from std_srvs.srv import Trigger

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.parameter_file import read_parameters
from cospal_agent.robot.ros.arm_world import physical_world
from cospal_agent.robot.ros.spinning import spinning
from induction_lab.demo.processes import Processes
from lab_common.errors import InputError
from lab_common.health import Level
from lab_common.loopback import private_network
from lab_common.node import LATCHED

PATIENCE = 180.0  # seconds


class GazeboLab:
    """Use it in a `with`; `world` is then started. `bridge` holds more of the bridge's parameters.

    With a `camera_seed`, a camera hangs where that seed puts it, and Gazebo publishes no pose of any piece.
    """

    def __init__(
        self, config: Path, board: Path, camera_seed: int | None, seed: int = 0, **bridge: object
    ) -> None:
        self._config, self._board, self._camera_seed = config, board, camera_seed
        self._seed, self._bridge = seed, bridge
        self._statuses: dict[str, dict[str, str]] = {}  # the newest values, by node

    def __enter__(self) -> Self:
        settings, board = read_parameters(self._config), Board.load(self._board)
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="induction_lab_")))
            os.environ.update(private_network())
            self._processes = stack.enter_context(closing(Processes(folder)))
            bridge = {"board": self._board, **self._bridge}
            if self._camera_seed is not None:
                bridge = {"board_camera": True, "camera_seed": self._camera_seed, "poses": False, **bridge}
                tracker = settings.tracker.model_copy(update={"source": "camera", "board_pose": None})
                settings = settings.model_copy(update={"tracker": tracker})
                self._processes.start(
                    "cospal_agent.robot.camera", {"config": self._config, "board": self._board}
                )
            self._processes.start("cospal_agent.robot.gazebo", bridge)
            self._start_node(stack)
            self.world = stack.enter_context(
                closing(physical_world(self.node, settings, board, seed=self._seed))
            )
            self.wait(lambda: all(part.level != Level.ERROR for part in self.world.health()))
            self.world.start()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def status(self, node: str = "gazebo_bridge") -> dict[str, str]:
        """The values of a node's next status on /diagnostics."""
        self._statuses.pop(f"/{node}", None)
        self.wait(lambda: f"/{node}" in self._statuses)
        return self._statuses[f"/{node}"]

    def call(self, service: str) -> None:
        """Call one of the bridge's services."""
        client = self.node.create_client(Trigger, f"gazebo_bridge/{service}")
        self.wait(client.service_is_ready)
        self.wait((reply := client.call_async(Trigger.Request())).done)
        if not reply.result().success:
            raise InputError(reply.result().message)

    def deal(self) -> None:
        """Put the pieces back as the board's file has them, as an operator would: with the arm halted."""
        self.world.halt()
        self.call("reset")
        self.world.start()

    def serve_page(self) -> str:
        """Start the live page on a free port, and return its address."""
        urls: list[String] = []
        self._processes.start("induction_lab.page", {"port": 0})
        self.node.create_subscription(String, "lab_page/url", urls.append, LATCHED)
        self.wait(lambda: urls)
        return urls[0].data

    def wait(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self._processes.check()
            if time.monotonic() > deadline:
                raise InputError(
                    f"Gazebo does not answer: {'; '.join(part.message for part in self.world.health())}"
                )
            time.sleep(0.02)

    def _start_node(self, stack: ExitStack) -> None:
        context = rclpy.Context()
        rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(rclpy.shutdown, context=context)
        self.node = rclpy.create_node("demo", context=context)
        stack.callback(self.node.destroy_node)
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_health, 10)
        stack.enter_context(spinning(self.node))

    def _on_health(self, message: DiagnosticArray) -> None:
        for status in message.status:
            self._statuses[status.name] = {pair.key: pair.value for pair in status.values}

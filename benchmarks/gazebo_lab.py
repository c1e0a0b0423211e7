"""Gazebo behind its bridge, and the physical world on the bridge's topics, as the agent's node has it."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

import psutil
import rclpy
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.ros.arm_world import physical_world
from cospal_agent.robot.settings import PhysicalSettings
from lab_common.health import Level
from lab_common.loopback import private_network

CONFIG = Path(__file__).parents[1] / "config"
BOARD = CONFIG / "gazebo_board.yaml"
PATIENCE = 120  # seconds


class Clocks(NamedTuple):
    simulated: float
    wall: float
    cpu: float  # Gazebo, the bridge and this process together

    def since(self, start: "Clocks") -> "Clocks":
        return Clocks(*(now - then for now, then in zip(self, start, strict=True)))


def gazebo_settings() -> PhysicalSettings:
    parameters = yaml.safe_load((CONFIG / "gazebo.yaml").read_text())["/**/cospal_agent"]["ros__parameters"]
    return PhysicalSettings(**{group: parameters[group] for group in parameters.keys() - {"world", "log"}})


class GazeboLab:
    """Use it in a `with`; `world` is then started. `parameters` go to the bridge."""

    def __init__(self, board: Path = BOARD, seed: int = 0, **parameters: object) -> None:
        os.environ.update(private_network())
        arguments = [f"{name}:={value}" for name, value in {"board": board, **parameters}.items()]
        command = [sys.executable, "-m", "cospal_agent.robot.gazebo", "--ros-args"]
        self.bridge = subprocess.Popen([*command, *(word for each in arguments for word in ("-p", each))])
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context)
        self.node = rclpy.create_node("benchmark", context=self._context)
        self._reports: list[dict[str, str]] = []
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_health, 10)
        self.world = physical_world(self.node, gazebo_settings(), Board.load(board), seed=seed)
        self._spinner = threading.Thread(target=self._spin)
        self._spinner.start()

    def __enter__(self) -> Self:
        try:
            self.wait(lambda: all(part.level != Level.ERROR for part in self.world.health()))
            self.world.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.bridge.terminate()
        self.bridge.wait()
        rclpy.shutdown(context=self._context)
        self._spinner.join()
        self.node.destroy_node()

    def report(self) -> dict[str, str]:
        """The values of the bridge's next status on /diagnostics."""
        self._reports.clear()
        self.wait(lambda: bool(self._reports))
        return self._reports[-1]

    def clocks(self) -> Clocks:
        simulated = float(self.report()["simulated seconds"])
        bridge = psutil.Process(self.bridge.pid)
        processes = [psutil.Process(), bridge, *bridge.children(recursive=True)]
        return Clocks(simulated, time.monotonic(), sum(sum(each.cpu_times()[:2]) for each in processes))

    def wait(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if self.bridge.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(
                    f"Gazebo does not answer: {[part.message for part in self.world.health()]}"
                )
            time.sleep(0.02)

    def _spin(self) -> None:
        executor = SingleThreadedExecutor(context=self._context)
        executor.add_node(self.node)
        with suppress(ExternalShutdownException):
            executor.spin()

    def _on_health(self, message: DiagnosticArray) -> None:
        self._reports += [{pair.key: pair.value for pair in status.values} for status in message.status]

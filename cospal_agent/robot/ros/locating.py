"""The arm and its eyes for a command, without the agent's node."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.arm import Arm
from cospal_agent.robot.camera.node import BoardCamera
from cospal_agent.robot.grbl.gantry import Gantry
from cospal_agent.robot.parameter_file import RobotParameters
from cospal_agent.robot.perception import Perception
from cospal_agent.robot.ros.arm_world import connect
from lab_common.errors import InputError


@contextmanager
def connected(
    config: Path, settings: RobotParameters, board: Board, namespace: str
) -> Iterator[tuple[Arm, Perception]]:
    """With a camera, this process runs `board_camera` too. Ctrl-C stays Python's, to stop the arm."""
    arguments = ["--ros-args", "--params-file", str(config), "-r", f"__ns:=/{namespace.strip('/')}"]
    try:
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS arguments: {error}") from None
    with ExitStack() as stack:
        stack.callback(rclpy.try_shutdown)
        executor, node = SingleThreadedExecutor(), rclpy.create_node("locate")
        executor.add_node(node)
        if settings.tracker.source == "camera":
            executor.add_node(BoardCamera((settings, board)))
        arm, perception = connect(
            node, settings, board, Gantry(settings.grbl) if settings.world == "grbl" else None
        )
        done = threading.Event()

        def spin() -> None:
            while not done.is_set():
                executor.spin_once(timeout_sec=0.1)

        (spinner := threading.Thread(target=spin)).start()
        stack.callback(spinner.join)
        stack.callback(done.set)
        yield stack.enter_context(closing(arm)), perception

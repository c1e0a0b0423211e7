"""The arm and its eyes for a command, without the agent's node."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import rclpy
from rclpy.signals import SignalHandlerOptions

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.arm import Arm
from cospal_agent.robot.camera.node import BoardCamera
from cospal_agent.robot.grbl.gantry import Gantry
from cospal_agent.robot.parameter_file import RobotParameters
from cospal_agent.robot.perception import Perception
from cospal_agent.robot.ros.arm_world import connect
from cospal_agent.robot.ros.spinning import spinning
from lab_common.errors import InputError


@contextmanager
def connected(
    config: Path, settings: RobotParameters, board: Board, namespace: str
) -> Iterator[tuple[Arm, Perception]]:
    """With a camera, this process runs `board_camera` too. Ctrl-C stays Python's, to stop the arm."""
    arguments = ["--ros-args", "--params-file", str(config), "-r", f"__ns:=/{namespace.strip('/')}"]
    arguments += ["--log-level", "error"]  # the dialogue says what is wrong
    try:
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS arguments: {error}") from None
    try:
        node = rclpy.create_node("locate")
        camera = [BoardCamera((settings, board))] if settings.tracker.source == "camera" else []
        gantry = Gantry(settings.grbl) if settings.world == "grbl" else None
        arm, perception = connect(node, settings, board, gantry)
        with spinning(node, *camera), closing(arm):
            yield arm, perception
    finally:
        rclpy.try_shutdown()

"""A physical world on a node's topics."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rclpy.exceptions import NameValidationException
from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import Trigger

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.arm import POLL, Arm, Check
from cospal_agent.robot.gripper import JointGripper
from cospal_agent.robot.joint_arm import JointArm
from cospal_agent.robot.perception import Perception
from cospal_agent.robot.planning import Planner
from cospal_agent.robot.ros.controllers import GripperController, TrajectoryController
from cospal_agent.robot.ros.feeds import JointFeed, Latched
from cospal_agent.robot.ros.perception_topics import connect_perception
from cospal_agent.robot.settings import PhysicalSettings, required
from cospal_agent.robot.surroundings import listed_boxes
from cospal_agent.robot.urdf import Urdf
from cospal_agent.robot.world import PhysicalWorld
from cospal_agent.world import HardwareFault
from lab_common.errors import InputError

RESET_PATIENCE = 60.0  # seconds


def physical_world(
    node: Node, settings: PhysicalSettings, board: Board, arm: Arm | None = None, seed: int = 0
) -> PhysicalWorld:
    """The world of `arm`, or without one, of the ros2_control arm in `settings`."""
    arm, perception = connect(node, settings, board, arm)
    with _valid_names():
        reset = _Reset(node, settings.motion.reset_service) if settings.motion.reset_service else None
    return PhysicalWorld(board, arm, perception, settings, seed, reset)


def connect(node: Node, settings: PhysicalSettings, board: Board, arm: Arm | None) -> tuple[Arm, Perception]:
    """The arm and its eyes. Neither needs the board's place in the arm's frame."""
    with _valid_names():
        joints = None
        if arm is None:
            arm, joints = _joint_arm(node, settings)
        return arm, connect_perception(node, settings, board, joints)


@contextmanager
def _valid_names() -> Iterator[None]:
    try:
        yield
    except NameValidationException as error:
        raise InputError(f"parameters: {' '.join(str(error).split())}") from None


def _joint_arm(node: Node, settings: PhysicalSettings) -> tuple[JointArm, JointFeed]:
    arm, gripper = settings.arm, settings.gripper
    required(arm.tool_length, "arm.tool_length")
    states = JointFeed(node, arm.joint_states_topic, arm.stale_after)
    own = (
        JointFeed(node, gripper.joint_states_topic, arm.stale_after) if gripper.joint_states_topic else states
    )
    fingers = (
        GripperController(node, gripper, own)
        if gripper.action
        else TrajectoryController(node, gripper.trajectory_topic, own)
    )
    joint_arm = JointArm(
        _Description(node, settings),
        TrajectoryController(node, arm.trajectory_topic, states, arm.program_topic),
        JointGripper(fingers, gripper, arm.late_after),
        arm,
    )
    joint_arm.avoid(listed_boxes(settings.motion))
    return joint_arm, states


class _Description:
    """Gives the planner for the URDF in a file, or for the newest that the arm's driver has published."""

    def __init__(self, node: Node, settings: PhysicalSettings) -> None:
        arm, self._settings = settings.arm, settings
        self._planner = Planner(Urdf.load(arm.urdf), settings) if arm.urdf else None
        self._topic = None if arm.urdf else Latched(node, String, arm.description_topic)
        self._lock, self._message, self._fault = threading.Lock(), None, ""

    def __call__(self) -> Planner:
        with self._lock:
            if self._topic and (message := self._topic.newest()) is None:
                raise HardwareFault(
                    f"no URDF has come on {self._topic.topic}: start the driver, or set arm.urdf"
                )
            if self._topic and message is not self._message:
                self._message, self._planner = message, None
                try:
                    self._planner = Planner(Urdf.parse(message.data, self._topic.topic), self._settings)
                except InputError as error:
                    self._fault = str(error)
            if self._planner is None:
                raise HardwareFault(self._fault)
            return self._planner


class _Reset:
    """Calls a simulator's reset service from the acting thread, while another spins the node."""

    def __init__(self, node: Node, service: str) -> None:
        self._client = node.create_client(Trigger, service)

    def __call__(self, check: Check) -> None:
        reply = self._client.call_async(Trigger.Request())
        deadline = time.monotonic() + RESET_PATIENCE
        while not reply.done():
            check()
            if time.monotonic() > deadline:
                raise HardwareFault(f"{self._client.srv_name} does not answer")
            time.sleep(POLL)
        if not reply.result().success:
            raise HardwareFault(reply.result().message)

"""A physical world on a node's topics."""

import time

from rclpy.exceptions import NameValidationException
from rclpy.node import Node
from std_srvs.srv import Trigger

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.arm import POLL, Arm, Check
from cospal_agent.robot.joint_arm import JointArm
from cospal_agent.robot.kinematics import Kinematics
from cospal_agent.robot.ros.controllers import TopicController
from cospal_agent.robot.ros.feeds import JointFeed
from cospal_agent.robot.ros.perception_topics import connect_perception
from cospal_agent.robot.settings import PhysicalSettings, required
from cospal_agent.robot.world import PhysicalWorld
from cospal_agent.world import HardwareFault
from lab_common.errors import InputError

RESET_PATIENCE = 60.0  # seconds


def physical_world(
    node: Node, settings: PhysicalSettings, board: Board, arm: Arm | None = None, seed: int = 0
) -> PhysicalWorld:
    """The world of `arm`, or without one, of the ros2_control arm in `settings`."""
    try:
        joints = None
        if arm is None:
            arm, joints = _joint_arm(node, settings)
        perception = connect_perception(node, settings, board, joints)
        reset = _Reset(node, settings.motion.reset_service) if settings.motion.reset_service else None
    except NameValidationException as error:
        raise InputError(f"parameters: {' '.join(str(error).split())}") from None
    return PhysicalWorld(board, arm, perception, settings, seed, reset)


def _joint_arm(node: Node, settings: PhysicalSettings) -> tuple[JointArm, JointFeed]:
    arm, gripper = settings.arm, settings.gripper
    kinematics = Kinematics(
        required(arm.urdf, "arm.urdf"),
        arm.base_link,
        arm.tool_link,
        required(arm.tool_length, "arm.tool_length"),
    )
    states = JointFeed(node, arm.joint_states_topic, [*kinematics.joints, *gripper.joints])
    joints = TopicController(node, arm.trajectory_topic, states, kinematics.joints, arm.stale_after)
    fingers = TopicController(node, gripper.trajectory_topic, states, gripper.joints, arm.stale_after)
    return JointArm(kinematics, joints, fingers, arm, gripper), states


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

"""The controllers of the arm and the gripper: through their actions where possible, and else their topics."""

from collections.abc import Sequence
from importlib.util import find_spec

from builtin_interfaces.msg import Duration
from rclpy.node import Node
from std_msgs.msg import Bool
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from cospal_agent.robot.joint_control import CommandOutcome, JointReading
from cospal_agent.robot.ros.actions import LATE_ANSWER, GripperAction, TrajectoryAction
from cospal_agent.robot.ros.feeds import JointFeed, Latched
from cospal_agent.robot.settings import GripperSettings
from cospal_agent.robot.trajectory import Trajectory
from cospal_agent.world import HardwareFault
from lab_common.errors import InputError

TOPIC, ACTION = "joint_trajectory", "follow_joint_trajectory"  # ros2_control's names under a controller's


def has_actions() -> bool:
    return find_spec("control_msgs") is not None


class TrajectoryController:
    """A JointTrajectoryController. `program` is a topic that says whether a pendant's program is running."""

    def __init__(self, node: Node, topic: str, states: JointFeed, program: str = "") -> None:
        self._publisher, self._states = node.create_publisher(JointTrajectory, topic, 10), states
        self._program = Latched(node, Bool, program) if program else None
        controller, _, name = self._publisher.topic_name.rpartition("/")
        self._action = (
            TrajectoryAction(node, f"{controller}/{ACTION}") if has_actions() and name == TOPIC else None
        )
        self._running: TrajectoryAction | None = None  # the action, if the last command went through it

    def read(self, joints: Sequence[str]) -> JointReading:
        if self._program and (running := self._program.newest()) and not running.data:
            raise HardwareFault("the pendant's program has stopped: run it again, then call start")
        reading = self._states.read(joints)
        if not self._publisher.get_subscription_count() and not (self._action and self._action.is_served()):
            raise HardwareFault(f"no controller listens on {self._publisher.topic_name}")
        return reading

    def send(self, trajectory: Trajectory) -> None:
        self._running = self._action if self._action and self._action.is_served() else None
        if self._running:
            self._running.follow(_message(trajectory))
        else:
            self._publisher.publish(_message(trajectory))

    def outcome(self) -> CommandOutcome:
        return self._running.outcome() if self._running else CommandOutcome()

    def stop(self, hold: Trajectory) -> None:
        if not (self._running and self._running.cancel()):
            self._publisher.publish(_message(hold))
            if self._running:
                self._running.cancel(LATE_ANSWER)

    def close(self) -> None:
        if self._action:
            self._action.close()


class GripperController:
    """A gripper's own action. It takes one position, and chooses its own way there."""

    def __init__(self, node: Node, settings: GripperSettings, states: JointFeed) -> None:
        if not has_actions():
            raise InputError("gripper.action needs control_msgs: install ros-jazzy-control-msgs")
        self._action, self._settings, self._states = GripperAction(node, settings.action), settings, states

    def read(self, joints: Sequence[str]) -> JointReading:
        reading = self._states.read(joints)
        if not self._action.is_served():
            raise HardwareFault(f"no gripper serves the action {self._action.name}; see `ros2 action list`")
        return reading

    def send(self, trajectory: Trajectory) -> None:
        self._action.command(trajectory.joints[0], float(trajectory.positions[-1, 0]), self._settings.effort)

    def outcome(self) -> CommandOutcome:
        return self._action.outcome()

    def stop(self, hold: Trajectory) -> None:
        """Nothing: a Franka's fingers go slack when their goal is cancelled."""

    def close(self) -> None:
        self._action.close()


def _message(trajectory: Trajectory) -> JointTrajectory:
    message = JointTrajectory(joint_names=list(trajectory.joints))  # no stamp: start now, on any clock
    for seconds, positions, velocities in zip(*trajectory[1:], strict=True):
        whole, nanoseconds = divmod(round(seconds * 1e9), 10**9)
        message.points.append(
            JointTrajectoryPoint(
                positions=positions.tolist(),
                velocities=velocities.tolist(),
                time_from_start=Duration(sec=whole, nanosec=nanoseconds),
            )
        )
    return message

"""What ros2_control would offer for the arm in Gazebo: its URDF, and its controllers' topics or actions."""

from collections.abc import Callable, Collection
from functools import partial
from importlib import import_module
from typing import Any

from builtin_interfaces.msg import Duration
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.task import Future
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from cospal_agent.robot.gazebo.arm_model import FINGERS_HOME, arm_home
from cospal_agent.robot.gazebo.interpolation import check_joints, interpolate
from cospal_agent.robot.gazebo.scene import TIME_STEP
from cospal_agent.robot.gazebo.settings import GazeboSettings
from cospal_agent.robot.gazebo.simulator import Simulator
from cospal_agent.robot.ros.controllers import ACTION, TOPIC, has_actions
from cospal_agent.robot.settings import PhysicalSettings
from cospal_agent.robot.urdf import BUILT_IN_ARMS
from lab_common.errors import InputError
from lab_common.node import LATCHED

GRIPPER_ACTION = "gripper_controller/gripper_cmd"
STROKE = Duration(nanosec=100_000_000)  # the fingers' time from open to closed
REACHED = 0.002  # metres from their goal
WATCH_PERIOD = 0.02  # seconds between looks at the goals that are running
INVALID_GOAL = -1


class SimulatedControllers:
    """The URDF is published only while `may_publish`, lest a real arm's agent take it for its own."""

    def __init__(
        self, node: Node, gazebo: Simulator, settings: GazeboSettings, may_publish: Callable[[], bool]
    ) -> None:
        self._node, self._gazebo, self._may_publish = node, gazebo, may_publish
        self._joints: dict[str, Collection[str]] = {"arm": arm_home(settings.arm), "gripper": FINGERS_HOME}
        self._urdf, self._defaults = BUILT_IN_ARMS[settings.arm], PhysicalSettings()
        self._description: Publisher | None = None
        self._running: dict[
            str, tuple[Any, float, Future]
        ] = {}  # by controller: the goal, its end, its waker
        node.create_timer(0.5, self._describe)
        if settings.actions:
            self._serve_actions()
        else:
            for controller, group in (("arm", self._defaults.arm), ("gripper", self._defaults.gripper)):
                node.create_subscription(
                    JointTrajectory, group.trajectory_topic, partial(self._on_topic, controller), 10
                )

    def _serve_actions(self) -> None:
        if not has_actions():
            raise InputError("the parameter actions needs control_msgs: install ros-jazzy-control-msgs")
        self._kinds = kinds = import_module("control_msgs.action")
        arm_action = self._defaults.arm.trajectory_topic.removesuffix(TOPIC) + ACTION
        for kind, name, execute in (
            (kinds.FollowJointTrajectory, arm_action, self._move),
            (kinds.GripperCommand, GRIPPER_ACTION, self._grip),
        ):
            ActionServer(
                self._node,
                kind,
                name,
                execute,
                callback_group=ReentrantCallbackGroup(),
                goal_callback=lambda _: GoalResponse.ACCEPT if self._gazebo.ready else GoalResponse.REJECT,
                cancel_callback=lambda _: CancelResponse.ACCEPT,
            )
        self._node.create_timer(WATCH_PERIOD, self._watch)

    def _describe(self) -> None:
        if self._may_publish() and not self._description:
            self._description = self._node.create_publisher(
                String, self._defaults.arm.description_topic, LATCHED
            )
            self._description.publish(String(data=self._urdf.read_text()))
        elif self._description and not self._may_publish():
            self._node.destroy_publisher(self._description)
            self._description = None

    def _on_topic(self, controller: str, message: JointTrajectory) -> None:
        self._follow(controller, message)

    def _follow(self, controller: str, message: JointTrajectory) -> float | None:
        """Begin the trajectory, and give the simulated time of its end; None if it is refused."""
        points = message.points
        try:
            check_joints(message.joint_names, self._joints[controller])
            if not self._gazebo.ready:
                raise InputError("Gazebo is still starting")
            steps = interpolate(
                [self._gazebo.joints[name] for name in message.joint_names],
                [point.time_from_start.sec + point.time_from_start.nanosec / 1e9 for point in points],
                [point.positions for point in points],
                [point.velocities for point in points],
                TIME_STEP,
            )
        except InputError as error:
            self._node.get_logger().error(f"a trajectory for the {controller} was refused: {error}")
            return None
        self._gazebo.follow(controller, message.joint_names, steps)
        return self._gazebo.time + len(steps) * TIME_STEP

    async def _move(self, goal: Any) -> Any:
        result = self._kinds.FollowJointTrajectory.Result()
        if await self._run("arm", goal, goal.request.trajectory):
            goal.succeed()
        elif goal.is_cancel_requested:
            self._follow(
                "arm", self._towards("arm", [self._gazebo.joints[n][0] for n in self._joints["arm"]])
            )
            goal.canceled()
        else:
            result.error_code = INVALID_GOAL
            goal.abort()
        return result

    async def _grip(self, goal: Any) -> Any:
        """As with ros2_control's defaults, fingers that a piece has stopped end their goal as aborted."""
        wanted = goal.request.command.position
        await self._run("gripper", goal, self._towards("gripper", [wanted] * len(FINGERS_HOME)))
        position = sum(self._gazebo.joints[name][0] for name in FINGERS_HOME) / len(FINGERS_HOME)
        reached = abs(position - wanted) < REACHED
        (goal.canceled if goal.is_cancel_requested else goal.succeed if reached else goal.abort)()
        return self._kinds.GripperCommand.Result(position=position, reached_goal=reached, stalled=not reached)

    async def _run(self, controller: str, goal: Any, trajectory: JointTrajectory) -> bool:
        """Whether the trajectory ran to its end, and was not refused, cancelled or replaced."""
        if (end := self._follow(controller, trajectory)) is None:
            return False
        if controller in self._running:
            self._running[controller][2].set_result(False)
        self._running[controller] = goal, end, (ended := Future(executor=self._node.executor))
        return bool(await ended)

    def _watch(self) -> None:
        for controller, (goal, end, ended) in list(self._running.items()):
            if goal.is_cancel_requested or self._gazebo.time >= end:
                del self._running[controller]
                ended.set_result(not goal.is_cancel_requested)

    def _towards(self, controller: str, positions: list[float]) -> JointTrajectory:
        point = JointTrajectoryPoint(
            positions=positions, velocities=[0.0] * len(positions), time_from_start=STROKE
        )
        return JointTrajectory(joint_names=list(self._joints[controller]), points=[point])

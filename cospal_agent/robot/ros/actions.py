"""Clients for the actions of control_msgs, which is imported only when one is made."""

import os
import threading
import time
from collections.abc import Callable
from importlib import import_module
from itertools import count
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient, get_action_names_and_types
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.task import Future
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from cospal_agent.robot.arm import POLL
from cospal_agent.robot.joint_control import CommandOutcome
from cospal_agent.world import HardwareFault

CANCELLING = 0.5  # seconds to wait for a cancellation, before the arm is told to hold by its topic
LATE_ANSWER = 10.0  # seconds more, since a goal that is accepted after that would still move the arm
CALLBACKS = 4  # served at each look: an answer, a status, feedback and a result may all be waiting
# Code -1, an invalid goal, is also how a controller that is being deactivated ends a good one.
ERRORS = {
    -2: "the joints are not the controller's",
    -3: "the trajectory ends in the past",
    -4: "the arm left its path",
    -5: "the arm did not reach its goal",
}
INACTIVE = "it may be inactive, as when a pendant's program has stopped"

_numbers = count()


class Action:
    """One goal at a time, on a hidden node that the acting thread spins by itself.

    So a goal can still be cancelled after Ctrl-C, when nothing spins the agent's node any more.
    """

    def __init__(self, node: Node, name: str) -> None:
        self.name: str = node.resolve_topic_name(name)
        self._node = Node(
            f"_action_client_{os.getpid()}_{next(_numbers)}",
            context=node.context,
            namespace=node.get_namespace(),
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(self._node)
        self._client: ActionClient | None = None
        self._answer: Future | None = None
        self._result: Future | None = None

    def is_served(self) -> bool:
        return self._client is not None and self._client.server_is_ready()

    def outcome(self) -> CommandOutcome:
        self._spin()
        if self._answer and self._answer.done() and not self._answer.result().accepted:
            raise HardwareFault(f"{self.name} rejected the goal: {INACTIVE}, or has other joints")
        if not self._result or not self._result.done():
            return CommandOutcome(is_running=True)
        ended = self._result.result()
        if ended.status == GoalStatus.STATUS_SUCCEEDED:
            return CommandOutcome()
        cause = (
            "another program took over"
            if ended.status == GoalStatus.STATUS_CANCELED
            else self._cause(ended.result)
        )
        return CommandOutcome(failure=f"{self.name} gave up: {cause}")

    def cancel(self, patience: float = CANCELLING) -> bool:
        """Whether the last goal is known to have ended. Its server has `patience` seconds to accept it."""
        answer = self._answer
        if not answer:
            return False
        self._comes(lambda: answer.done() or not self.is_served(), patience)
        if not answer.done():
            return False
        if not answer.result().accepted:
            return True
        answer.result().cancel_goal_async()
        return self._comes(lambda: self._result is not None and self._result.done())

    def close(self) -> None:
        client, self._client = self._client, None
        if client:
            client.destroy()
        self._executor.shutdown()
        self._node.destroy_node()

    def _send(self, goal: Any) -> None:
        if not self._client:
            raise HardwareFault(f"nothing serves the action {self.name}")
        self._answer, self._result = self._client.send_goal_async(goal), None

    def _cause(self, result: Any) -> str:
        raise NotImplementedError

    def _spin(self) -> None:
        for _ in range(CALLBACKS):
            self._executor.spin_once(timeout_sec=0)
        if not self._result and self._answer and self._answer.done() and self._answer.result().accepted:
            self._result = self._answer.result().get_result_async()

    def _comes(self, condition: Callable[[], bool], seconds: float = CANCELLING) -> bool:
        deadline = time.monotonic() + seconds
        self._spin()
        while not condition() and time.monotonic() < deadline:
            time.sleep(POLL)
            self._spin()
        return condition()


class TrajectoryAction(Action):
    def __init__(self, node: Node, name: str) -> None:
        super().__init__(node, name)
        self._kind = import_module("control_msgs.action").FollowJointTrajectory
        self._client = ActionClient(self._node, self._kind, self.name)

    def follow(self, trajectory: JointTrajectory) -> None:
        """The controller keeps its own tolerances. Ours are finer, and are measured at the gripper."""
        self._send(self._kind.Goal(trajectory=trajectory))

    def _cause(self, result: Any) -> str:
        known = ERRORS.get(result.error_code, INACTIVE)
        return f"{known} ({result.error_string})" if result.error_string else known


class GripperAction(Action):
    """GripperCommand or ParallelGripperCommand, whichever the server turns out to speak."""

    KINDS = ("GripperCommand", "ParallelGripperCommand")

    def __init__(self, node: Node, name: str) -> None:
        super().__init__(node, name)
        self._kind: Any = None
        self._connecting = threading.Lock()

    def is_served(self) -> bool:
        with self._connecting:
            if not self._kind:
                served = dict(get_action_names_and_types(self._node)).get(self.name, ())
                if kinds := [kind for kind in self.KINDS if f"control_msgs/action/{kind}" in served]:
                    self._kind = getattr(import_module("control_msgs.action"), kinds[0])
                    self._client = ActionClient(self._node, self._kind, self.name)
        return super().is_served()

    def command(self, joint: str, position: float, effort: float) -> None:
        goal = self._kind.Goal()
        if isinstance(goal.command, JointState):
            goal.command = JointState(name=[joint], position=[position], effort=[effort])
        else:
            goal.command.position, goal.command.max_effort = position, effort
        self._send(goal)

    def _cause(self, result: Any) -> str:
        return "the fingers stalled" if result.stalled else "the fingers did not reach their goal"

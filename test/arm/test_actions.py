"""The action clients, against real action servers in front of the fake controller.

They need control_msgs, which `make test-gazebo` builds, but not Gazebo itself.
"""

import signal
import time
from importlib import import_module

import pytest

pytest.importorskip("rclpy")

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from cospal_agent.robot.parameter_file import read_parameters
from cospal_agent.robot.ros.actions import CANCELLING
from cospal_agent.robot.ros.arm_world import physical_world
from cospal_agent.world import Halted, HardwareFault
from test.arm.fake_controller import PARAMETERS, FakeController
from test.arm.fake_table import BOARD, CONFIG
from test.arm.ros_rig import running

pytestmark = pytest.mark.gazebo

GRIPPER = {"action": "hand/gripper_cmd"}


class ActionController(FakeController):
    """It has no trajectory topic. A grasp ends as aborted, as it does with ros2_control's defaults."""

    def __init__(self, node, gripper="GripperCommand"):
        super().__init__(node)
        node.destroy_subscription(self.listener)
        self.kinds, self.gripper, self.node = import_module("control_msgs.action"), gripper, node
        self.is_active, self.error_code, self.cancelled, self.efforts, self._wakers = True, 0, 0, [], []
        for kind, name, execute in (
            ("FollowJointTrajectory", "joint_trajectory_controller/follow_joint_trajectory", self._move),
            (gripper, GRIPPER["action"], self._grip),
        ):
            ActionServer(
                node,
                getattr(self.kinds, kind),
                name,
                execute,
                callback_group=ReentrantCallbackGroup(),
                goal_callback=self._answer,
                cancel_callback=lambda _: CancelResponse.ACCEPT,
            )
        node.create_timer(0.01, lambda: self._wakers and self._wakers.pop().set_result(None))

    def before_answering(self):
        pass

    def _answer(self, _):
        self.before_answering()
        return GoalResponse.ACCEPT if self.is_active else GoalResponse.REJECT

    async def _move(self, goal):
        self.follow(goal.request.trajectory)
        while self.steps and not goal.is_cancel_requested and not self.error_code:
            self._wakers.append(waker := Future(executor=self.node.executor))
            await waker
        self.steps = []
        self.cancelled += goal.is_cancel_requested
        (goal.canceled if goal.is_cancel_requested else goal.abort if self.error_code else goal.succeed)()
        return self.kinds.FollowJointTrajectory.Result(error_code=self.error_code, error_string="elbow")

    def _grip(self, goal):
        command = goal.request.command
        if self.gripper == "GripperCommand":
            position, effort = command.position, command.max_effort
        else:
            (position,), (effort,) = command.position, command.effort
        self.grip(position)
        self.efforts.append(effort)
        stalled = self.fingers != position
        (goal.abort if stalled else goal.succeed)()
        return getattr(self.kinds, self.gripper).Result(stalled=stalled, reached_goal=not stalled)


@pytest.fixture
def rig(ros):
    with running(ros, ActionController(ros.node), gripper=GRIPPER) as rig:
        yield rig


@pytest.mark.parametrize("kind", ["GripperCommand", "ParallelGripperCommand"])
def test_either_gripper_action_grasps_a_piece_although_its_goal_is_aborted(ros, kind):
    with running(ros, ActionController(ros.node, kind), gripper=GRIPPER | {"effort": 35}) as rig:
        rig.run(rig.world.start)
        assert rig.run(rig.world.attempt, (2, 0, 1, 0, 1, 0))
        assert (rig.fake.efforts, rig.fake.table.crashes) == ([35.0] * 3, [])


def test_stop_cancels_the_goal_and_keeps_the_piece(rig):
    future = rig.carry()
    rig.world.halt()
    with pytest.raises(Halted):
        rig.finish(future)
    rig.ros.wait(lambda: rig.fake.cancelled)
    assert (rig.fake.steps, rig.fake.table.held) == ([], "square_1")
    rig.fake.blocked = False
    rig.run(rig.world.start)
    assert rig.world.board == BOARD


def test_a_goal_that_is_accepted_long_after_the_stop_is_cancelled_too(rig):
    rig.run(rig.world.start)
    rig.fake.blocked = True
    rig.fake.before_answering = lambda: (rig.world.halt(), time.sleep(3 * CANCELLING))
    with pytest.raises(Halted):
        rig.run(rig.world.attempt, (2, 0, 1, 0, 1, 0))
    assert (rig.fake.cancelled, rig.fake.steps) == (1, [])


def test_an_aborted_or_rejected_goal_is_named(rig):
    future = rig.carry()
    rig.fake.error_code = -4
    with pytest.raises(
        HardwareFault, match=r"follow_joint_trajectory gave up: the arm left its path \(elbow\)"
    ):
        rig.finish(future)
    rig.fake.is_active = False
    with pytest.raises(HardwareFault, match="rejected the goal: it may be inactive"):
        rig.run(rig.world.start)


def test_a_jammed_gripper_is_named_with_its_result(ros):
    with running(ros, ActionController(ros.node), gripper=GRIPPER, arm={"late_after": 10.0}) as rig:
        rig.fake.jammed = True
        with pytest.raises(HardwareFault, match=r"has not closed .* gave up: the fingers stalled"):
            rig.run(rig.world._arm.grip, True, lambda: None)


def test_ctrl_c_cancels_the_goal(ros, tmp_path):
    fake = ActionController(ros.node)
    given = {"world": "ros2_control", "board": CONFIG / "gazebo_board.yaml", "log": tmp_path / "log"}
    node = ros.start("cospal_agent", PARAMETERS | given | {"gripper": PARAMETERS["gripper"] | GRIPPER})
    ros.says("cospal_agent: arm", "connected")
    ros.says("cospal_agent: tracker", "sees all")
    fake.blocked = True
    assert ros.trigger("cospal_agent/start").success
    ros.wait(lambda: fake.steps, "the first move")
    node.send_signal(signal.SIGINT)
    ros.wait(lambda: fake.cancelled and node.poll() is not None, "the cancellation")
    assert (node.returncode, "Traceback" in node.output) == (0, False)


@pytest.mark.parametrize("name", ["ur5e", "fr3", "so101"])
def test_a_shipped_configuration_lacks_only_the_place_of_the_board(ros, name):
    settings = read_parameters(CONFIG / f"{name}.yaml")
    located = settings.motion.model_copy(update={"board_pose": (0.4, 0, 0, 0)})
    world = physical_world(ros.node, settings.model_copy(update={"motion": located}), BOARD)
    assert f"nothing has been heard of {settings.gripper.joints[0]}" in next(world.health()).message
    world.close()

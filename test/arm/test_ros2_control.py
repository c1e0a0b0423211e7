"""Safety over real topics, against a fake controller."""

import signal

import numpy as np
import pytest

pytest.importorskip("rclpy")

from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, String

from cospal_agent.robot.ros import feeds
from cospal_agent.robot.ros.arm_world import physical_world
from cospal_agent.robot.settings import PhysicalSettings
from cospal_agent.robot.urdf import BUILT_IN_ARMS
from cospal_agent.running.trial_log import read_log
from cospal_agent.world import Halted, HardwareFault, NeedsOperator
from lab_common.errors import InputError
from lab_common.health import Level
from lab_common.node import LATCHED
from test.arm.fake_controller import PARAMETERS, FakeController
from test.arm.fake_table import BOARD, CONFIG
from test.arm.ros_rig import running, with_changes


@pytest.fixture
def rig(ros):
    with running(ros) as rig:
        yield rig


def test_stop_holds_the_arm_and_start_puts_the_piece_back(rig):
    assert not rig.fake.received
    future = rig.carry()
    rig.world.halt()
    with pytest.raises(Halted):
        rig.finish(future)
    rig.assert_holds()
    rig.run(rig.world.start)
    assert rig.world.board == BOARD
    assert rig.run(rig.world.attempt, (2, 0, 1, 0, 1, 0))
    assert not rig.fake.table.crashes


@pytest.mark.parametrize(
    ("fault", "value", "cause"),
    [
        ("silent", {"joints"}, "shoulder_pan_joint is stale: nothing new on .*/joint_states"),
        ("silent", {"fingers"}, "left_finger_joint is stale"),
        ("silent", {"bar_1"}, "bar_1 is stale"),
        ("frozen_poses", True, "square_1 is stale"),
        ("nan_poses", True, "square_1 is stale"),
        ("pose_lag", -1e7, "the clocks differ"),
    ],
)
def test_stale_readings_halt_the_arm(rig, monkeypatch, fault, value, cause):
    future = rig.carry()
    setattr(rig.fake, fault, value)
    fresh, since = feeds.Feed.fresh, rig.fake.time

    def impatient(feed, names, stale_after):
        """No patience with what the fake has stopped sending, and the usual for the rest."""
        now, stamp = rig.fake.time, min(heard.stamp for heard in fresh(feed, names, stale_after))
        return fresh(feed, names, 0 if stamp <= since and now > since + 5 else stale_after)

    monkeypatch.setattr(feeds.Feed, "fresh", impatient)
    with pytest.raises(HardwareFault, match=cause):
        rig.finish(future)
    rig.assert_holds()
    assert Level.ERROR in [part.level for part in rig.world.health()]


def test_a_blocked_arm_misses_its_deadline(rig):
    future = rig.carry()
    rig.fake.tremor = 1e-7
    states = rig.ros.listen(JointState, "joint_states")
    rig.ros.wait(lambda: len(states) > 10)
    rig.fake.time += 101
    with pytest.raises(HardwareFault, match=r"the arm has not arrived, .* it may be blocked"):
        rig.finish(future)
    rig.assert_holds()


def test_an_arm_that_leaves_its_path_is_halted(rig):
    future = rig.carry()
    rig.fake.joints = rig.fake.joints - [0, 0.05, 0, 0, 0, 0]
    with pytest.raises(HardwareFault, match="mm off its path"):
        rig.finish(future)
    rig.assert_holds()


def test_a_jammed_gripper_is_a_fault(rig):
    rig.run(rig.world.start)
    rig.fake.jammed = True
    future = rig.pool.submit(rig.world.attempt, (1, 3, 4, 0, 0, 1))
    rig.ros.wait(lambda: list(rig.fake.received[-1].points[-1].positions) == [0.002] * 2)
    rig.fake.time += 101
    with pytest.raises(HardwareFault, match="the gripper has not closed"):
        rig.finish(future)


def test_an_arm_is_not_moved_from_an_unknown_posture_or_without_its_controller(rig):
    rig.fake.joints = np.zeros(6)
    rig.ros.wait(lambda: next(rig.world.health()).values["x"] == "0.8172")
    with pytest.raises(NeedsOperator, match="90 degrees from pointing down"):
        rig.run(rig.world.start)
    rig.ros.node.destroy_subscription(rig.fake.listener)
    rig.ros.wait(lambda: "no controller listens on" in next(rig.world.health()).message)
    with pytest.raises(HardwareFault, match="no controller listens"):
        rig.run(rig.world.start)
    assert not rig.fake.received


def test_the_node_waits_for_start_and_ctrl_c_holds_the_arm(ros, tmp_path):
    fake, log = FakeController(ros.node), tmp_path / "trials.jsonl"
    given = {"world": "ros2_control", "board": CONFIG / "gazebo_board.yaml", "log": log, "autostart": True}
    node = ros.start("cospal_agent", {**PARAMETERS, **given})
    ros.says("cospal_agent: arm", "connected")
    ros.says("cospal_agent: tracker", "sees all 6 pieces")
    assert not fake.received
    fake.blocked = True
    assert ros.trigger("cospal_agent/start").success
    ros.wait(lambda: fake.steps, "the first move")
    node.stop(signal.SIGINT)
    ros.wait(lambda: len(fake.received[-1].points) == 1, "a command to hold")
    assert fake.received[-1].points[0].positions == pytest.approx(fake.joints)
    assert read_log(log) == []


def test_the_urdf_comes_from_robot_description(ros):
    FakeController(ros.node)
    world = physical_world(ros.node, with_changes(arm={"urdf": ""}), BOARD)
    ros.wait(lambda: "no URDF has come on" in next(world.health()).message)
    description = ros.node.create_publisher(String, "robot_description", LATCHED)
    description.publish(String(data="<robot/>"))
    ros.wait(lambda: "robot_description: no chain of joints" in next(world.health()).message)
    description.publish(String(data=BUILT_IN_ARMS["ur5e"].read_text()))
    ros.wait(lambda: next(world.health()).message == "connected")


def test_a_slow_speed_slider_is_no_fault(ros):
    with running(ros, arm={"late_after": 0.5}) as rig:
        rig.fake.slider, began = 0.05, rig.fake.time
        rig.run(rig.world._arm.move, rig.world._arm.pose()._replace(z=0.27), 1.0, lambda: None)
        assert rig.fake.time - began > 2  # of a move that was planned to take 0.13 s


def test_a_dead_driver_behind_restamped_joint_states_is_named(rig):
    future = rig.carry()
    rig.fake.time += 101
    with pytest.raises(HardwareFault, match=r"repeat the very same values .* The driver may have died"):
        rig.finish(future)
    rig.assert_holds()


def test_a_stopped_pendant_program_is_named(ros):
    program = ros.node.create_publisher(Bool, "running", LATCHED)
    with running(ros, arm={"program_topic": "running"}) as rig:
        future = rig.carry()
        program.publish(Bool(data=False))
        with pytest.raises(HardwareFault, match="the pendant's program has stopped"):
            rig.finish(future)
        rig.assert_holds()


def test_a_bad_topic_name_is_refused(ros):
    settings = PhysicalSettings(**PARAMETERS | {"gripper": {"trajectory_topic": "my gripper"}})
    with pytest.raises(InputError, match="my gripper"):
        physical_world(ros.node, settings, BOARD)

"""Safety over real topics, against a fake controller."""

import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import yaml

pytest.importorskip("rclpy")

from cospal_agent.robot.ros import feeds
from cospal_agent.robot.ros.arm_world import physical_world
from cospal_agent.robot.settings import PhysicalSettings
from cospal_agent.running.settings import AgentSettings
from cospal_agent.running.trial_log import read_log
from cospal_agent.world import Halted, HardwareFault, NeedsOperator
from lab_common.errors import InputError
from lab_common.health import Level
from test.arm.fake_controller import PARAMETERS, FakeController
from test.arm.fake_table import BOARD, CONFIG

ACROSS = (2, 0, 1, 0, 7, 1)


class Rig:
    """The world acts in a thread, as in the node, while the test's thread runs the fake controller."""

    def __init__(self, ros, pool):
        self.ros, self.pool, self.fake = ros, pool, FakeController(ros.node)
        self.world = physical_world(ros.node, PhysicalSettings(**PARAMETERS), BOARD)
        ros.wait(lambda: all(part.level == Level.OK for part in self.world.health()), "the topics")

    def finish(self, future):
        self.ros.wait(future.done, "the world")
        return future.result()

    def run(self, action, *arguments):
        return self.finish(self.pool.submit(action, *arguments))

    def carry(self):
        """Begin a long move, and stall the arm early in the carrying."""
        self.run(self.world.start)
        future = self.pool.submit(self.world.attempt, ACROSS)
        self.ros.wait(lambda: (self.fake.table.held and self.fake.table.hand[1] > 0.02) or future.done())
        self.fake.blocked = True
        return future

    def assert_holds(self):
        """The last command is to stay where the arm was stalled, with the piece in hand."""
        self.ros.wait(lambda: len(self.fake.received[-1].points) == 1, "a command to hold")
        self.fake.blocked = False
        self.ros.wait(lambda: not self.fake.steps)
        assert self.fake.table.hand[1] < 0.3
        assert self.fake.table.held
        assert not self.fake.table.crashes


@pytest.fixture
def rig(ros):
    with ThreadPoolExecutor(1) as pool:
        rig = Rig(ros, pool)
        yield rig
        rig.world.close()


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
    rig.fake.time += 101
    with pytest.raises(HardwareFault, match="the arm has not arrived"):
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


def test_the_worked_configuration_needs_only_the_labs_measurements(ros):
    given = yaml.safe_load((CONFIG / "ur5e.yaml").read_text())["/**/cospal_agent"]["ros__parameters"]
    for group, name in (("arm", "tool_length"), ("tracker", "board_pose"), ("motion", "board_pose")):
        with pytest.raises(InputError, match=f"{group}.{name} is required"):
            physical_world(ros.node, AgentSettings(board="board.yaml", **given), BOARD)
        given[group][name] = PARAMETERS[group][name]
    arm, tracker = physical_world(ros.node, AgentSettings(board="board.yaml", **given), BOARD).health()
    assert "nothing has been heard of left_finger_joint on /joint_states" in arm.message
    assert "nothing has been heard of square_1" in tracker.message


def test_a_bad_topic_name_is_refused(ros):
    settings = PhysicalSettings(**PARAMETERS | {"gripper": {"trajectory_topic": "my gripper"}})
    with pytest.raises(InputError, match="my gripper"):
        physical_world(ros.node, settings, BOARD)

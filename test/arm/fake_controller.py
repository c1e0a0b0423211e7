"""Trajectory controllers and a tracker on real topics, in front of a fake table, with faults to switch on."""

import math

import numpy as np
from geometry_msgs.msg import PoseStamped
from rclpy.time import Time
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from cospal_agent.robot.gazebo.interpolation import interpolate
from cospal_agent.robot.kinematics import Kinematics
from cospal_agent.robot.trajectory import pose_of
from test.arm.fake_table import Table

ORIGIN = (0.4, -0.315, 0.03)
FINGERS = ["left_finger_joint", "right_finger_joint"]
TICK = 0.05  # simulated seconds for each tick, whenever that comes: a busy machine only slows the arm down
PARAMETERS = {
    "tracker": {"board_pose": [*ORIGIN, 0.0, 0.0, 0.0], "stale_after": 1000.0, "settle": 0.1},
    "motion": {"board_pose": [*ORIGIN, 0.0], "speed": 1.0},
    "arm": {
        "urdf": "ur5e",
        "tool_length": 0.2,
        "acceleration": 6.0,
        "joint_speed": 1.0,
        "stale_after": 30.0,
        "late_after": 100.0,
    },
    "gripper": {"seconds": 0.1},
}


class FakeController:
    def __init__(self, node):
        self.table, self.kinematics = Table(), Kinematics("ur5e", tool_length=0.2)
        self.joints = np.radians([0.0, -90, 90, -90, -90, -90])
        self.fingers, self.time = 0.022, 1.0
        self.received, self.steps = [], []
        self.silent = set()  # "joints", "fingers", or the names of pieces
        self.blocked = self.jammed = self.frozen_poses = self.nan_poses = False
        self.pose_lag, self.slider, self.tremor = 0.0, 1.0, 0.0
        self._states = node.create_publisher(JointState, "joint_states", 10)
        self._poses = {
            n: node.create_publisher(PoseStamped, f"pieces/{n}/pose", 10) for n in self.table.pieces
        }
        self.listener = node.create_subscription(
            JointTrajectory, "joint_trajectory_controller/joint_trajectory", self.follow, 10
        )
        node.create_subscription(JointTrajectory, "gripper_controller/joint_trajectory", self._on_gripper, 10)
        node.create_timer(0.01, self._tick)
        self._place_hand()

    def follow(self, message):
        """Refuses what ros2_control's controller would."""
        assert list(message.joint_names) == self.kinematics.joints
        assert message.points
        assert not any(message.points[-1].velocities)
        assert (message.header.stamp.sec, message.header.stamp.nanosec) == (0, 0)
        self.received.append(message)
        times = [point.time_from_start.sec + point.time_from_start.nanosec / 1e9 for point in message.points]
        columns = [p.positions for p in message.points], [p.velocities for p in message.points]
        self.steps = list(interpolate([(q, 0) for q in self.joints], times, *columns, TICK * self.slider))

    def _on_gripper(self, message):
        self.received.append(message)
        self.grip(message.points[-1].positions[0])

    def grip(self, goal):
        if not self.jammed:
            self.table.set_fingers(closed=goal < 0.012)
            self.fingers = 0.012 if self.table.held else goal

    def _tick(self):
        self.time += TICK
        if self.steps and not self.blocked:
            self.joints = self.steps.pop(0)
            self._place_hand()
        # The arm and the gripper publish apart, and the joints are not in the URDF's order.
        if "joints" not in self.silent:
            self._publish_state(
                self.kinematics.joints[::-1], (self.joints[::-1] + self.tremor * math.sin(self.time)).tolist()
            )
        if "fingers" not in self.silent:
            self._publish_state(FINGERS, [self.fingers] * 2)
        if not self.frozen_poses:
            self._pose_time = self.time - self.pose_lag
        for name in self._poses.keys() - self.silent:
            message, at = PoseStamped(), self.table.pieces[name]
            message.header.stamp = Time(seconds=self._pose_time).to_msg()
            point, turn = message.pose.position, message.pose.orientation
            point.x, point.y, point.z = (at[:3] + ORIGIN + (np.nan if self.nan_poses else 0)).tolist()
            turn.z, turn.w = math.sin(at[3] / 2), math.cos(at[3] / 2)
            self._poses[name].publish(message)

    def _publish_state(self, names, positions):
        message = JointState(name=names, position=positions)
        message.header.stamp = Time(seconds=self.time).to_msg()
        self._states.publish(message)

    def _place_hand(self):
        self.table.move_hand(np.subtract(pose_of(self.kinematics.forward(self.joints)), (*ORIGIN, 0)))

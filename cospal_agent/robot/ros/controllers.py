"""The controllers of ros2_control, as the arm and the gripper command them."""

from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Duration
from rclpy.node import Node
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from cospal_agent.robot.joint_arm import Reading
from cospal_agent.robot.ros.feeds import JointFeed
from cospal_agent.robot.trajectory import Trajectory
from cospal_agent.world import HardwareFault


class TopicController:
    """One of ros2_control's trajectory controllers, through its topic."""

    def __init__(
        self, node: Node, topic: str, states: JointFeed, joints: Sequence[str], stale_after: float
    ) -> None:
        self._publisher = node.create_publisher(JointTrajectory, topic, 10)
        self._states, self._joints, self._stale_after = states, joints, stale_after

    def read(self) -> Reading:
        heard = self._states.fresh(self._joints, self._stale_after)
        if not self._publisher.get_subscription_count():
            raise HardwareFault(f"no controller listens on {self._publisher.topic_name}")
        return Reading(min(joint.stamp for joint in heard), np.array([joint.value for joint in heard]))

    def send(self, trajectory: Trajectory) -> None:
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
        self._publisher.publish(message)

"""The `gazebo_bridge` node: it runs Gazebo, and gives it the topics of a ros2_control arm and a tracker."""

from collections.abc import Iterator, Mapping
from typing import Any

from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.gazebo import scene
from cospal_agent.robot.gazebo.settings import GazeboSettings
from cospal_agent.robot.gazebo.simulator import Simulator
from cospal_agent.robot.ros.gazebo_cameras import CameraTopics
from cospal_agent.robot.ros.gazebo_controllers import SimulatedControllers
from cospal_agent.robot.ros.images import stamp
from cospal_agent.robot.settings import PhysicalSettings, required
from lab_common.errors import InputError
from lab_common.health import Health, Level
from lab_common.node import LabNode

LOOKS = 7  # a second apart: discovery can miss an announcement, and the next comes 3 s later


class GazeboBridge(LabNode):
    def __init__(self) -> None:
        super().__init__("gazebo_bridge")
        settings = self.declare_settings(GazeboSettings)
        board = Board.load(required(settings.board, "board"))
        try:
            scene.check_board(board)
        except InputError as error:
            raise InputError(f"{settings.board}: {error}") from None
        self._resets = 0
        self._times_alone = 0  # looks in a row that found no other arm in this namespace
        self.create_timer(1.0, self._look_for_other_arms)

        defaults = PhysicalSettings()
        self._joint_states = self.create_publisher(JointState, defaults.arm.joint_states_topic, 10)
        self._poses = {
            piece.name: self.create_publisher(
                PoseStamped, defaults.tracker.topic.format(piece=piece.name), 10
            )
            for piece in board.pieces
            if settings.poses
        }
        self.create_service(Trigger, "~/reset", self._reset)

        self._gazebo = Simulator(board, settings)
        self._gazebo.on_joints(self._publish_joints)
        self._gazebo.on_poses(self._publish_poses)
        self._controllers = SimulatedControllers(self, self._gazebo, settings, self._may_publish)
        self._cameras = CameraTopics(self, self._gazebo, board, settings, self._may_publish)

    def health(self) -> Iterator[Health]:
        gazebo = self._gazebo
        values = {
            "simulated seconds": f"{gazebo.time:.1f}",
            "gripper contacts with the board": gazebo.board_contacts,
            "resets": self._resets,
            "GZ_PARTITION": gazebo.partition,
        }
        if (status := gazebo.server.poll()) is not None:
            yield Health("", Level.ERROR, f"Gazebo has ended with status {status}; restart this node", values)
        elif self._has_company():
            remedy = "run the simulation in a namespace or a ROS domain of its own"
            yield Health(
                "", Level.ERROR, f"another arm is on {self._joint_states.topic_name}: {remedy}", values
            )
        elif gazebo.board_contacts:
            yield Health("", Level.WARN, "running; the gripper has touched the board", values)
        else:
            yield Health(
                "",
                Level.OK,
                "running" if self._may_publish() else "Gazebo is starting",
                values,
            )

    def close(self) -> None:
        self._gazebo.close()

    def _may_publish(self) -> bool:
        """Not before the arm can obey, and never beside a real arm: either agent could be misled."""
        return self._gazebo.ready and self._times_alone >= LOOKS

    def _has_company(self) -> bool:
        return self.count_publishers(self._joint_states.topic_name) > 1

    def _look_for_other_arms(self) -> None:
        self._times_alone = 0 if self._has_company() else self._times_alone + 1

    def _reset(self, _request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._resets += 1
        response.success = self._gazebo.reset()
        response.message = "the pieces are back" if response.success else "Gazebo did not put the pieces back"
        return response

    def _publish_joints(self, seconds: float, joints: Mapping[str, tuple[float, float]]) -> None:
        if self._may_publish():
            positions, velocities = zip(*joints.values(), strict=True)
            message = JointState(name=list(joints), position=positions, velocity=velocities)
            message.header.stamp = stamp(seconds)
            self._joint_states.publish(message)

    def _publish_poses(self, seconds: float, poses: Mapping[str, Any]) -> None:
        if not (self._poses and self._may_publish()):
            return
        message = PoseStamped()
        message.header.stamp, message.header.frame_id = stamp(seconds), "base_link"
        point, turn = message.pose.position, message.pose.orientation
        for name, pose in poses.items():
            at, by = pose.position, pose.orientation
            point.x, point.y, point.z = at.x, at.y, at.z
            turn.x, turn.y, turn.z, turn.w = by.x, by.y, by.z, by.w
            self._poses[name].publish(message)

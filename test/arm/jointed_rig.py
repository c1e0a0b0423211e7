"""A real JointArm, with its planner and gripper, whose controllers work a fake table at once."""

import numpy as np

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.gripper import JointGripper
from cospal_agent.robot.joint_arm import JointArm
from cospal_agent.robot.joint_control import CommandOutcome, JointReading
from cospal_agent.robot.parameter_file import read_parameters
from cospal_agent.robot.planning import Planner
from cospal_agent.robot.tracking import PoseTracking
from cospal_agent.robot.trajectory import pose_of
from cospal_agent.robot.urdf import Urdf
from cospal_agent.robot.world import PhysicalWorld
from test.arm.fake_table import CONFIG, FakeRig, Table

# For each shipped configuration: its board, where the file advises to put it, and a posture over it.
SHIPPED = {
    "ur5e": ("arm_board", (0.4, -0.315, 0.02), np.radians([0, -90, 90, -90, -90, -90])),
    "fr3": ("arm_board", (0.42, -0.315, 0.02), np.radians([0, -20, 0, -130, 0, 110, 45])),
    "so101": ("so101_board", (0.15, -0.096, -0.055), np.radians([0, 0, 10, 80, 0])),
}
# The maker's URDF counts the SO-101's jaw from another zero than the driver does.
MAKERS_JAW = {"joints": ["gripper"], "open": 0.1, "closed": -0.03}


class Joints:
    """A controller that is at the end of each trajectory as soon as it is sent."""

    def __init__(self, positions, apply):
        self.positions, self.sent, self._apply, self._time = np.array(positions), [], apply, 0.0

    def read(self, joints):
        self._time += 0.3
        return JointReading(self._time, self.positions)

    def send(self, trajectory):
        self.sent.append(trajectory)
        self.positions = self._apply(trajectory)

    def outcome(self):
        return CommandOutcome()

    def stop(self, hold):
        pass

    def close(self):
        pass


class JointedRig:
    """The shipped configuration `name`, with poses for its camera. `changes` go into its groups."""

    def __init__(self, name, board=None, urdf=None, **changes):
        board_name, origin, home = SHIPPED[name]
        values = read_parameters(CONFIG / f"{name}.yaml").model_dump()
        values["tracker"] |= {"source": "poses", "board_pose": FakeRig.TRACKER_POSE}
        values["motion"] |= {"board_pose": (*origin, 0), "single_step": False}
        values["gripper"] |= MAKERS_JAW if name == "so101" else {}
        for group, changed in changes.items():
            values[group] |= changed
        self.settings = settings = type(read_parameters(CONFIG / f"{name}.yaml"))(**values)
        self.board = board or Board.load(CONFIG / f"{board_name}.yaml")
        self.table, self.planner = (
            Table(self.board, settings.table),
            Planner(Urdf.load(urdf or name), settings),
        )
        self.joints = Joints(home, self._move)
        self.fingers = Joints([settings.gripper.open] * len(settings.gripper.joints), self._grip)
        self._place_hand(home)
        arm = JointArm(
            lambda: self.planner, self.joints, JointGripper(self.fingers, settings.gripper, 2), settings.arm
        )
        tracking = PoseTracking(self.board, FakeRig(self.table), settings.table, settings.tracker)
        self.world = PhysicalWorld(self.board, arm, tracking, settings)

    def _move(self, trajectory):
        for positions in trajectory.positions:
            self._place_hand(positions)
        return positions

    def _grip(self, trajectory):
        gripper = self.settings.gripper
        self.table.set_fingers(closed=trajectory.positions[-1, 0] == gripper.closed)
        return (
            trajectory.positions[-1] * 0 + (gripper.open + gripper.closed) / 2
            if self.table.held
            else trajectory.positions[-1]
        )

    def _place_hand(self, positions):
        pose = pose_of(self.planner.kinematics.forward(positions))
        self.table.move_hand(np.subtract(pose, self.settings.motion.board_pose))

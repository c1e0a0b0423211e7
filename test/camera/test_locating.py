"""Finding the board in the arm's frame."""

import cmath
import math
import re

import numpy as np
import pytest

from cospal_agent.robot.camera.memory import CameraMemory
from cospal_agent.robot.locating.dialogue import Dialogue
from cospal_agent.robot.parameter_file import read_parameters, write_board_pose
from cospal_agent.robot.settings import PhysicalSettings
from lab_common.errors import InputError
from test.arm.fake_table import BOARD, CONFIG, FakeRig, Table
from test.camera.rig import SETTINGS, FakeCamera

FLAT = BOARD.moved((1, 5, 2, 0, 7, 1))


class CentringTable(Table):
    """Closing fingers push a piece to their middle, as real ones do."""

    def set_fingers(self, closed):
        super().set_fingers(closed)
        if closed and self.held:
            axis = np.array([-math.sin(self.hand[3]), math.cos(self.hand[3])])
            self.pieces[self.held][:2] += axis * (axis @ (self.hand[:2] - self.pieces[self.held][:2]))


def locate(misses, wrist=True):
    """An operator, whose touches miss the tags by `misses`, goes through the dialogue."""
    table, said, misses = CentringTable(FLAT), [], iter(misses)
    table.hand[0] = -0.2
    memory = CameraMemory(FLAT, FakeCamera(table), SETTINGS.table, SETTINGS.tracker)

    def key():
        if asked := re.search(r"the tag of (\w+)", said[-1]):
            miss = next(misses)
            table.hand[:3] = np.add(table.pieces[asked[1]][:3], (miss.real, miss.imag, 0))
        return "\r"

    pose = Dialogue(FakeRig(table, wrist), memory, key, said.append).locate(FLAT, PhysicalSettings())
    return pose, table


def worst_error(pose):
    """At the corners of the board."""
    found, true = (
        [
            complex(*each[:2]) + at * cmath.rect(1, math.radians(each[3]))
            for at in (0, 0.18, 0.63j, 0.18 + 0.63j)
        ]
        for each in (pose, FakeRig.ARM_POSE)
    )
    return max(abs(np.subtract(found, true)))


def test_touches_that_miss_by_two_millimetres_are_refined_by_the_arm():
    misses = [0.002, 0.001 + 0.002j, -0.001 + 0.002j]
    assert worst_error(locate(misses, wrist=False)[0]) > 0.0015
    pose, table = locate(misses)
    assert worst_error(pose) < 0.0002
    assert pose.z == pytest.approx(FakeRig.ARM_POSE[2])
    assert (table.held, table.crashes) == (None, [])


def test_a_touch_on_the_wrong_piece_is_refused_before_the_arm_moves_by_itself():
    with pytest.raises(InputError, match="was each on the right piece"):
        locate([0, 0.09, 0])


def test_keys_jog_the_arm_only_when_it_is_asked_for_and_never_far_down():
    table = Table(FLAT)
    rig, keys = FakeRig(table), iter("w\r4wf1a?")
    memory, start = CameraMemory(FLAT, FakeCamera(table), SETTINGS.table, SETTINGS.tracker), rig.pose()
    with pytest.raises(StopIteration):
        Dialogue(rig, memory, keys.__next__, print).locate(FLAT, PhysicalSettings())
    assert np.subtract(rig.pose(), start) == pytest.approx((0.05, 0.0005, -0.01, 0))


@pytest.mark.parametrize(
    "text",
    [
        (CONFIG / "ur5e.yaml").read_text(),
        (CONFIG / "gazebo.yaml").read_text(),
        "lab:\n  cospal_agent:\n    ros__parameters:\n      table.pitch: 0.06  # small\n",
        "/**:\n  ros__parameters:\n    motion.board_pose: [0.0, 0.0, 0.0, 0.0]\n    table: {pitch: 0.1}\n",
    ],
)
def test_the_pose_goes_into_the_parameter_file_and_nothing_else_changes(tmp_path, text):
    (path := tmp_path / "arm.yaml").write_text(text)
    before = read_parameters(path).model_dump()
    write_board_pose(path, [0.4, -0.3, 0.0, 30.0])
    before["motion"]["board_pose"] = (0.4, -0.3, 0.0, 30.0)
    assert read_parameters(path).model_dump() == before
    assert re.findall("#.*", path.read_text()) == re.findall("#.*", text)


def test_another_nodes_parameter_file_is_refused():
    with pytest.raises(InputError, match="no ros__parameters for cospal_agent"):
        read_parameters(CONFIG / "sensor_bridge.yaml")

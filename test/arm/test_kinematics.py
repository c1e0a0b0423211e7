import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import CubicHermiteSpline

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.arm import Pose
from cospal_agent.robot.gazebo.scene import LARGEST, ORIGIN
from cospal_agent.robot.kinematics import Kinematics
from cospal_agent.robot.trajectory import Limits, frame_of, pose_of, straight_line
from cospal_agent.robot.urdf import BUILT_IN_ARMS
from cospal_agent.world import HardwareFault
from lab_common.errors import InputError

TOOL_DOWN = np.radians([0, -90, 90, -90, -90, 0])
LIMITS = Limits(speed=0.1, acceleration=0.5, joint_speed=0.25)
UR5E = Kinematics("ur5e", tool_length=0.2)
URDF = BUILT_IN_ARMS["ur5e"].read_text()


@pytest.mark.parametrize(
    ("arm", "joints", "flange"),
    [
        ("ur3e", np.zeros(6), (-0.45675, -0.22315, 0.0665)),
        ("ur5e", np.zeros(6), (-0.8172, -0.2329, 0.0628)),
        ("ur3e", TOOL_DOWN, (-0.29855, -0.13105, 0.3033)),
        ("ur5e", TOOL_DOWN, (-0.4919, -0.1333, 0.4879)),
    ],
)
def test_the_flange_is_where_the_makers_parameters_put_it(arm, joints, flange):
    assert Kinematics(arm, base_link="base").forward(joints)[:3, 3] == pytest.approx(flange, abs=1e-6)
    x, y, z = flange
    assert Kinematics(arm).forward(joints)[:3, 3] == pytest.approx((-x, -y, z), abs=1e-6)


@pytest.mark.parametrize(
    ("arm", "tool", "corner", "shape"),
    [("ur5e", 0.2, ORIGIN, LARGEST), ("ur3e", 0.1, (0.22, -0.315, -0.05), (3, 8, 5))],
)
def test_every_cell_is_reached_with_the_tool_pointing_down(arm, tool, corner, shape):
    kinematics, joints = Kinematics(arm, tool_length=tool), TOOL_DOWN
    for x, y in Board(shape).columns():
        for z in (shape[2] + 1, 0, shape[2] + 1):  # through every layer from the travel height, and up again
            height = corner[2] + max(z * 0.036 - 0.012, 0.01)
            target = Pose(corner[0] + x * 0.09, corner[1] + y * 0.09, height, (-1) ** y * math.pi / 2)
            joints = straight_line(kinematics, joints, target, LIMITS).positions[-1]
            assert kinematics.forward(joints) == pytest.approx(frame_of(target), abs=2e-5)


poses = st.builds(
    Pose, st.floats(0.4, 0.6), st.floats(-0.3, 0.3), st.floats(0.04, 0.25), st.floats(-1.6, 1.6)
)


@settings(max_examples=15)
@given(poses, poses, st.sampled_from([LIMITS, Limits(1, 6, 1), Limits(2, 20, 0.1)]))
def test_a_trajectory_is_straight_and_keeps_to_the_limits(start, end, limits):
    joints = straight_line(UR5E, TOOL_DOWN, start, limits).positions[-1]
    _, times, positions, velocities = straight_line(UR5E, joints, end, limits)
    assert not velocities[-1].any()
    curve = CubicHermiteSpline(
        [0, *times], [joints, *positions], [np.zeros(6), *velocities]
    )  # as the controller does
    t = np.linspace(0, times[-1], 50)
    assert (abs(curve(t, 1)) <= UR5E.speed_limits * limits.joint_speed).all()
    path = np.array([UR5E.forward(q)[:3, 3] for q in curve(t)])
    assert max(math.dist(a, b) for a, b in pairwise(path)) / t[1] <= limits.speed * 1.02
    along = np.subtract(end[:3], start[:3])
    aside = np.linalg.norm(np.cross(path - start[:3], along), axis=1) / max(np.linalg.norm(along), 1e-9)
    assert aside.max() < 0.0003


def test_the_wrist_does_not_spin_round_at_half_a_turn():
    joints = np.radians([0, -90, 90, -90, -90, 90.001])
    here = pose_of(UR5E.forward(joints))
    assert abs(here.yaw) == pytest.approx(math.pi, abs=1e-3)
    end = straight_line(UR5E, joints, here._replace(yaw=-here.yaw), LIMITS).positions[-1]
    assert end == pytest.approx(joints, abs=1e-3)


def test_a_target_out_of_reach_or_past_a_limit_is_refused(tmp_path):
    with pytest.raises(HardwareFault, match="cannot reach"):
        straight_line(UR5E, TOOL_DOWN, Pose(1.2, 0, 0.1), LIMITS)
    (tmp_path / "arm.urdf").write_text(URDF.replace('lower="-6.2832"', 'lower="-0.2"', 1))
    with pytest.raises(HardwareFault, match="shoulder_pan_joint would pass its limit"):
        straight_line(Kinematics(str(tmp_path / "arm.urdf")), TOOL_DOWN, Pose(0.4, -0.3, 0.3), LIMITS)


def test_a_labs_own_urdf_may_slide_and_branch(tmp_path):
    joints = [
        ("camera", "fixed", "base_link", "camera", "0 0 1", "0 0 0", ""),
        ("shoulder", "revolute", "base_link", "upper", "0 0 0.3", "0 0 0", "0 0 1"),
        ("elbow", "revolute", "upper", "lower", "0.3 0 0", "0 0 0", "0 0 1"),
        ("quill", "prismatic", "lower", "shaft", "0.3 0 0", f"{math.pi} 0 0", "0 0 1"),
        ("wrist", "continuous", "shaft", "hand", "0 0 0", "0 0 0", "0 0 1"),
        ("finger", "prismatic", "hand", "finger", "0 0 0.1", "0 0 0", "0 1 0"),
    ]
    text = '<link name="base_link"/>' + "".join(
        f'<link name="{child}"/><joint name="{name}" type="{kind}">'
        f'<parent link="{parent}"/><child link="{child}"/><origin xyz="{xyz}" rpy="{rpy}"/>'
        f'{axis and f"<axis xyz={axis!r}/>"}<limit lower="-3" upper="3" velocity="1"/></joint>'
        for name, kind, parent, child, xyz, rpy, axis in joints
    )
    (tmp_path / "scara.urdf").write_text(f"<robot>{text}</robot>")
    scara, target = Kinematics(str(tmp_path / "scara.urdf"), tool_link="hand"), Pose(0.3, 0.2, 0.1, 0.5)
    assert scara.joints == ["shoulder", "elbow", "quill", "wrist"]
    end = straight_line(scara, np.array([-0.5, 1, 0, 0]), target, LIMITS).positions[-1]
    assert pose_of(scara.forward(end)) == pytest.approx(target, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a URDF"),
        (URDF[:900], "not a URDF: .*line"),
        (URDF.replace("tool0", "flange"), "no chain of joints leads from link base_link to link tool0"),
        (URDF.replace('parent link="base"', 'parent link="tool0"'), "no chain of joints"),
        (URDF.replace(' velocity="3.1416"', "", 1), "shoulder_pan_joint needs a <limit> with a velocity"),
        (URDF.replace("0 0 0.1625", "0 0 high"), "high"),
        (URDF.replace("0 0 0.1625", "0 0"), "three finite numbers"),
        (URDF.replace("0 0 0.1625", "0 0 nan"), "three finite numbers"),
        (URDF.replace("revolute", "floating"), "floating"),
        ('<robot xmlns:xacro="http://wiki.ros.org/xacro"><xacro:arm/></robot>', "expand it first"),
    ],
    ids=lambda value: str(len(value)),
)
def test_a_bad_urdf_is_refused_by_name(tmp_path, text, cause):
    (tmp_path / "arm.urdf").write_text(text)
    with pytest.raises(InputError, match=f"arm.urdf: .*{cause}"):
        Kinematics(str(tmp_path / "arm.urdf"))

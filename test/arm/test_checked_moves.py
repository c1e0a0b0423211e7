"""Jointed arms in their shipped configurations: reach, collisions, posture, turning and rehearsal."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from random import Random

import numpy as np
import pytest
import trimesh

from benchmarks.arm import seven_joint_planner, visits
from cospal_agent.games.sorter.board import Board, Piece
from cospal_agent.robot import joint_control
from cospal_agent.robot.arm import Obstacle, Pose, Refused
from cospal_agent.robot.planning import Planner
from cospal_agent.robot.settings import PhysicalSettings
from cospal_agent.robot.trajectory import frame_of
from cospal_agent.robot.urdf import BUILT_IN_ARMS, Urdf
from cospal_agent.world import Halted, NeedsOperator
from lab_common.errors import InputError
from test.arm.jointed_rig import SHIPPED, JointedRig

UR5E = BUILT_IN_ARMS["ur5e"].read_text()


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(joint_control, "POLL", 0)


def started(name="ur5e", **changes):
    rig = JointedRig(name, **changes)
    rig.world.start()
    rig.joints.sent.clear()
    rig.fingers.sent.clear()
    return rig


@pytest.mark.parametrize("name", SHIPPED)
def test_each_shipped_arm_turns_its_pieces_and_puts_them_in(name):
    rig = started(name)
    world, holes = rig.world, list(rig.board.holes)
    for piece in sorted(rig.board.pieces, key=lambda piece: -piece.cell[2]):
        hole = holes.pop(next(n for n, hole in enumerate(holes) if hole.kind == piece.kind))
        assert world.turn(piece.cell, hole.orientation) == (piece.orientation != hole.orientation)
        assert world.attempt((*piece.cell, *hole.cell, 0))
    assert not rig.table.crashes


@pytest.mark.parametrize("name", SHIPPED)
def test_each_shipped_gripper_reaches_into_a_hole_between_full_stacks(name):
    board = JointedRig(name).board
    hole = replace(board.holes[0], kind="triangle", cell=(1, 1))
    around = [Piece("bar", (x, y, z)) for x, y in ((0, 1), (2, 1), (1, 0), (1, 2), (2, 2)) for z in (1, 2)]
    for orientation in (0, 1, 2):
        holes = [replace(hole, orientation=orientation)]
        rig = started(
            name, board=Board(board.shape, holes, [Piece("triangle", (1, 1, 0), orientation), *around])
        )
        assert rig.world.attempt((1, 1, 0, 0, 0, 1))


def test_five_joints_straighten_a_leaning_gripper_on_their_way():
    planner = JointedRig("so101").planner
    posture = planner.posture(SHIPPED["so101"][2] + np.radians([0, 0, 0, 4, 0]))
    end = posture.after(Pose(0.17, 0.1, 0.0, posture.pose.yaw - 0.9), [])
    assert planner.kinematics.forward(end.positions) == pytest.approx(frame_of(end.pose), abs=1e-4)


def test_the_wrist_turns_a_piece_all_the_way_round_without_winding_up():
    rig = started("fr3", board=Board((3, 8, 3), pieces=[Piece("key", (0, 7, 1))]))
    for orientation in (5, 0, 4, 8, 2, 6, 1, 6):
        assert rig.world.turn((0, 7, 1), orientation)
        assert rig.world.board.pieces[0].orientation == orientation
    assert not rig.world.turn((0, 6, 1), 3)
    assert not rig.table.crashes


def test_a_box_in_the_way_stops_the_move_before_it_starts():
    board = Board((3, 8, 3), pieces=[Piece("bar", (1, 1, 1))])
    assert started(board=board).world.attempt((1, 1, 1, 2, 2, 1))
    post = {"boxes": ["post = 0.53 -0.185 0  0.54 -0.175 0.035"], "clearance": 0.005}  # between four cells
    rig = started(board=board, motion=post)
    with pytest.raises(Refused, match="would hit the box post on the way to"):
        rig.world.attempt((1, 1, 1, 2, 2, 1))
    assert (rig.joints.sent, rig.fingers.sent) == ([], [])


def test_a_wide_hand_is_not_lowered_beside_a_high_stack():
    stack = [Piece("bar", (1, 2, z)) for z in (1, 2, 3, 4)]
    rig = started("fr3", board=Board((3, 8, 5), pieces=[Piece("square", (1, 1, 1)), *stack]))
    with pytest.raises(Refused, match="the gripper would hit bar_"):
        rig.world.attempt((1, 1, 1, 0, 6, 1))
    assert rig.joints.sent == []


@pytest.mark.parametrize(
    ("name", "motion", "named"),
    [
        (
            "so101",
            {"board_pose": (0.15, -0.096, 0.015, 0)},
            r"\(2, 2\) at z = above; \(2, 3\) at z = 2, above\.",
        ),
        (
            "ur5e",
            {"boxes": ["shelf = 0.5 0.3 0.3 0.7 0.5 0.35"]},
            r"\(2, 7\) at z = 0, .*tool0 would hit the box shelf",
        ),
    ],
)
def test_cells_out_of_reach_are_named_before_anything_moves(name, motion, named):
    rig = JointedRig(name, motion=motion)
    for begin in (rig.world.start, rig.world.rehearse):
        with pytest.raises(Refused, match=f"out of reach: .*{named}"):
            begin()
    assert (rig.joints.sent, rig.fingers.sent) == ([], [])


def test_an_arm_is_kept_off_the_table_and_off_itself():
    posture = Planner(Urdf.load("ur5e"), PhysicalSettings(arm={"tool_length": 0.2})).posture(
        SHIPPED["ur5e"][2]
    )
    table = Obstacle("the table", Pose(0, 0, -0.5), (10, 10, 1))
    assert posture.after(Pose(0.4, 0, 0.001), [table]).pose.z == 0.001
    with pytest.raises(Refused, match="the gripper would hit the table"):
        posture.after(Pose(0.4, 0, -0.001), [table])
    with pytest.raises(Refused, match=r"(_link|tool0|gripper) would hit \w+ on the way"):
        posture.after(Pose(0.04, 0.133, 0.01), [])


def test_a_thin_post_is_not_missed_between_two_checks():
    posture = Planner(Urdf.load("ur5e"), PhysicalSettings(arm={"tool_length": 0.2})).posture(
        SHIPPED["ur5e"][2]
    )
    posture = posture.after(Pose(0.5, -0.4, 0.1, math.pi / 2), [])  # the fingers' thin side leads
    for y in np.linspace(-0.3, 0.3, 20):
        with pytest.raises(Refused, match="the post"):
            posture.after(
                posture.pose._replace(y=0.4), [Obstacle("the post", Pose(0.5, y, 0), (0.001, 0.001, 0.21))]
            )


def test_the_meshes_and_fingers_of_a_urdf_are_checked(tmp_path, monkeypatch):
    (tmp_path / "share" / "lab").mkdir(parents=True)
    trimesh.creation.box((10, 10, 200)).export(tmp_path / "share" / "lab" / "finger.stl")
    fingers = "".join(
        f"""<link name="{name}"><collision><origin xyz="0 0 0.1"/><geometry>
        <mesh filename="package://lab/finger.stl" scale="0.001 0.001 0.001"/></geometry></collision></link>
        <joint name="{name}_joint" type="prismatic"><parent link="tool0"/><child link="{name}"/>
        <axis xyz="0 1 0"/>{mimic}</joint>"""
        for name, mimic in (
            ("left_finger", ""),
            ("right", '<mimic joint="left_finger_joint" multiplier="-1"/>'),
        )
    )
    urdf = Urdf.parse(UR5E.replace("</robot>", f"{fingers}</robot>"), "robot_description")
    settings = PhysicalSettings(arm={"tool_length": 0.2}, gripper={"open": 0.06, "closed": 0.03})
    with pytest.raises(InputError, match=r"robot_description: the mesh package://lab/finger\.stl is missing"):
        Planner(urdf, settings)
    monkeypatch.setenv("AMENT_PREFIX_PATH", f"/nowhere:{tmp_path}")
    posture = Planner(urdf, settings).posture(SHIPPED["ur5e"][2]).after(Pose(0.5, 0, 0.2), [])
    posture.after(Pose(0.5, 0, 0.05), [Obstacle("a peg", Pose(0.5, 0, 0), (0.02, 0.02, 0.2))])
    with pytest.raises(Refused, match="right would hit a peg"):
        posture.after(Pose(0.5, 0, 0.05), [Obstacle("a peg", Pose(0.5, 0.06, 0), (0.02, 0.02, 0.2))])


def test_a_seven_joint_arm_keeps_its_posture(shared_data):
    """benchmarks/arm.py makes a thousand visits."""
    joints = np.array(
        [posture.positions for posture in visits(seven_joint_planner(shared_data), Random(0), 60)]
    )
    assert np.abs(joints[:, [0, 2]]).max() < 0.8  # the two joints that can trade off against each other


@pytest.mark.parametrize("name", SHIPPED)
def test_a_rehearsal_stays_above_the_pieces_with_open_fingers(name):
    rig = JointedRig(name)
    hands, move_hand = [], rig.table.move_hand
    rig.table.move_hand = lambda to: (hands.append(to), move_hand(to))
    rig.world.rehearse()
    assert {command.positions[-1, 0] for command in rig.fingers.sent} == {rig.settings.gripper.open}
    for piece in rig.table.pieces.values():
        over = [hand[2] for hand in hands if math.dist(hand[:2], piece[:2]) < 0.002]
        assert piece[2] + rig.settings.motion.clearance <= min(over)
    assert rig.world.board == rig.board
    with pytest.raises(Halted):
        rig.world.attempt((2, 0, 1, 0, 0, 1))


def test_in_single_step_each_move_is_shown_and_waits_for_its_own_press():
    rig = started()
    stepper, shown = rig.world.single_step, []
    assert "no move is waiting" in stepper.step()
    with ThreadPoolExecutor(1) as pool:
        attempt = pool.submit(rig.world.attempt, (2, 0, 1, 0, 1, 0))
        while len(shown) < 5 and not attempt.done():
            if move := stepper.next_move:
                assert len(rig.joints.sent) + len(rig.fingers.sent) == len(shown)
                assert rig.table.hand[:3] == pytest.approx(move.line[0][:3], abs=1e-4)
                shown.append(stepper.step())
        stepper.resume()
        assert attempt.result()
    assert shown[1:4] == [
        "go down to 15 mm above cell (2, 0)",
        "close the fingers",
        "go up to 83 mm above cell (2, 0)",
    ]


@pytest.mark.parametrize("is_jogged", [False, True])
def test_a_move_that_is_shown_is_dropped_at_a_halt_or_if_the_arm_is_jogged(is_jogged):
    rig = started()
    rig.world.single_step.step()
    with ThreadPoolExecutor(1) as pool:
        attempt = pool.submit(rig.world.attempt, (2, 0, 1, 0, 1, 0))
        while not (rig.world.single_step.next_move or attempt.done()):
            pass
        rig.joints.positions = rig.joints.positions + 0.02
        rig.world.single_step.step() if is_jogged else rig.world.halt()
        with pytest.raises(NeedsOperator if is_jogged else Halted):
            attempt.result()
    assert (rig.joints.sent, rig.world.single_step.next_move) == ([], None)

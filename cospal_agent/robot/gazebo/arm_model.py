"""The simulated arms: the joints of a built-in URDF, plain shapes for links, and a two-finger gripper."""

import math
import warnings
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from cospal_agent.robot.gazebo import sdf
from cospal_agent.robot.gazebo.sdf import tag, text
from cospal_agent.robot.kinematics import Kinematics
from cospal_agent.robot.solids import shifted

QUARTER = math.pi / 2


class SimulatedArm(NamedTuple):
    base_link: str
    tool_link: str
    home: tuple[float, ...]  # a model starts with its joints at zero, so it is built in this posture
    masses: tuple[float, ...]  # of the base and of each link, kg


ARMS = {
    "ur5e": SimulatedArm(
        "base_link", "tool0", (0, -QUARTER, QUARTER, -QUARTER, -QUARTER, -QUARTER), (4, 4, 8, 2, 1.2, 1.2, 1)
    ),
    "fr3": SimulatedArm(
        "fr3_link0", "fr3_hand", (0, -0.3, 0, -2.0, 0, 1.7, QUARTER / 2), (3, 3, 3, 2, 2, 3, 1.5, 1)
    ),
}
FINGERS_HOME = {"left_finger_joint": 0.022, "right_finger_joint": 0.022}  # from the middle, m
TOOL_LENGTH = 0.2  # so that the wrist stays above the highest stack

# Stiff servos. Gazebo treats a joint's damping implicitly, which keeps them stable at 4 ms steps.
SERVO_GAIN, SERVO_DAMPING = 2e5, 2400
# The fingers are springs of limited force; held at a commanded speed, they would lose the piece.
FINGER_GAIN, FINGER_DAMPING, FINGER_FORCE = 600, 15, 10
FINGER = (0.016, 0.006, 0.05)
# Four sprung studs stand for each finger's rubber. Two rigid faces that are not exactly parallel end up
# touching at one point, about which a piece swings.
PAD_PLACES = [(along, up) for along in (-0.006, 0.006) for up in (0.002, 0.009)]  # from the fingertip
PAD_RADIUS, PAD_STIFFNESS, PAD_DAMPING = 0.002, 2000, 10

STEEL, BLUE, DARK = (0.75, 0.77, 0.8), (0.3, 0.55, 0.8), (0.16, 0.17, 0.2)

# The collision shapes of a UR5e are too coarse to look at. Its cylinders: colour, radius, length and pose.
TUBES: dict[str, list[tuple[sdf.Colour, float, float, tuple[float, ...]]]] = {
    "base_link": [(DARK, 0.075, 0.1, (0, 0, 0.05))],
    "shoulder_link": [(BLUE, 0.06, 0.13, ()), (BLUE, 0.059, 0.08, (0, -0.04, 0, QUARTER))],
    "upper_arm_link": [
        (BLUE, 0.06, 0.12, (0, 0, 0.14)),
        (STEEL, 0.045, 0.425, (-0.2125, 0, 0.14, 0, QUARTER)),
        (BLUE, 0.056, 0.12, (-0.425, 0, 0.14)),
    ],
    "forearm_link": [
        (BLUE, 0.055, 0.13, (0, 0, 0.015)),
        (STEEL, 0.036, 0.39, (-0.196, 0, 0.007, 0, QUARTER)),
        (BLUE, 0.04, 0.13, (-0.3922, 0, 0.025)),
    ],
    "wrist_1_link": [(STEEL, 0.04, 0.11, (0, -0.005, 0, QUARTER))],
    "wrist_2_link": [(BLUE, 0.04, 0.11, (0, 0.005, 0, QUARTER))],
    "tool0": [(STEEL, 0.037, 0.04, (0, 0, -0.02))],
}


def arm_home(arm: str) -> dict[str, float]:
    """The angles from which Gazebo's own are counted."""
    return dict(zip(_kinematics(arm).joints, ARMS[arm].home, strict=True))


def arm_model(arm: str) -> Element:
    kinematics = _kinematics(arm)
    frames = kinematics.frames(np.array(ARMS[arm].home))
    names = [kinematics.base_link, *(joint.child for joint in kinematics.chain)]
    links = [
        tag(
            "link", sdf.inertial(mass, mass * 0.01), *_visuals(kinematics, name), name=name, pose=_pose(frame)
        )
        for name, frame, mass in zip(names, frames, ARMS[arm].masses, strict=True)
    ]
    palm = TOOL_LENGTH - FINGER[2]
    links[-1].extend(_solid(_pose(kinematics.tip @ shifted(0, 0, palm / 2)), DARK, (0.03, 0.06, palm)))
    tool = frames[-1] @ kinematics.tip
    return tag(
        "model",
        *links,
        sdf.typed("fixed", tag("joint", name="mount", parent="world", child=names[0])),
        *(
            _joint("revolute", joint.name, parent, joint.child, tuple(joint.axis.tolist()), SERVO_DAMPING)
            for joint, parent in zip(kinematics.chain, names, strict=False)
        ),
        *(
            part
            for pair in zip(FINGERS_HOME, (1, -1), strict=True)
            for part in _finger(*pair, names[-1], tool)
        ),
        _controller("/arm/trajectory", kinematics.joints, position_p_gain=SERVO_GAIN),
        _controller(
            "/gripper/trajectory",
            FINGERS_HOME,
            position_p_gain=FINGER_GAIN,
            position_cmd_min=-FINGER_FORCE,
            position_cmd_max=FINGER_FORCE,
        ),
        sdf.system("joint-state-publisher", topic="/joints"),
        name="arm",
    )


def _kinematics(arm: str) -> Kinematics:
    return Kinematics(arm, ARMS[arm].base_link, ARMS[arm].tool_link)


def _pose(frame: np.ndarray) -> tuple[float, ...]:
    with warnings.catch_warnings(action="ignore"):  # at a pitch of 90 degrees, any of the answers will do
        return (*frame[:3, 3].tolist(), *Rotation.from_matrix(frame[:3, :3]).as_euler("xyz").tolist())


def _joint(kind: str, name: str, parent: str, child: str, axis: tuple[float, ...], damping: float) -> Element:
    about = tag("axis", tag("dynamics", damping=damping), xyz=axis)
    return sdf.typed(kind, tag("joint", about, name=name, parent=parent, child=child))


def _visuals(kinematics: Kinematics, link: str) -> Iterator[Element]:
    if link in TUBES:
        for n, (colour, radius, length, place) in enumerate(TUBES[link]):
            yield sdf.visual(f"tube_{n}", place, colour, sdf.cylinder(radius, length))
    else:
        for n, (kind, size, origin, _) in enumerate(kinematics.urdf.shapes[link]):
            yield sdf.visual(
                f"shape_{n}", _pose(origin), STEEL, sdf.box(*size) if kind == "box" else sdf.cylinder(*size)
            )


def _finger(joint: str, side: int, parent: str, tool: np.ndarray) -> Iterator[Element]:
    name = joint.removesuffix("_joint")
    frame = tool @ shifted(0, side * (FINGERS_HOME[joint] + FINGER[1] / 2), TOOL_LENGTH - FINGER[2] / 2)
    yield tag("link", sdf.inertial(0.1, 1e-4), *_solid((), STEEL, FINGER), name=name, pose=_pose(frame))
    yield _joint("prismatic", joint, parent, name, (0, side, 0), FINGER_DAMPING)
    for number, (along, up) in enumerate(PAD_PLACES):
        pad, place = f"{name}_pad_{number}", shifted(along, -side * FINGER[1] / 2, FINGER[2] / 2 - up)
        stud = sdf.collision("pad", (), tag("sphere", radius=PAD_RADIUS), friction=1.5)
        yield tag("link", sdf.inertial(0.005, 1e-7), stud, name=pad, pose=_pose(frame @ place))
        spring = tag("dynamics", damping=PAD_DAMPING, spring_stiffness=PAD_STIFFNESS)
        axis = tag("axis", spring, xyz=(0, 1, 0))
        yield sdf.typed("prismatic", tag("joint", axis, name=f"{pad}_joint", parent=name, child=pad))


def _solid(pose: tuple[float, ...], colour: sdf.Colour, size: tuple[float, ...]) -> Iterator[Element]:
    """A part of the gripper, which reports whatever it touches."""
    yield sdf.visual("gripper", pose, colour, sdf.box(*size))
    yield sdf.collision("gripper", pose, sdf.box(*size), friction=1.5)
    contact = tag("contact", collision="gripper", topic="/contacts")
    yield sdf.typed("contact", tag("sensor", contact, name="touch"))


def _controller(topic: str, joints: Iterable[str], **gains: float) -> Element:
    fields = [text(key, value) for joint in joints for key, value in {"joint_name": joint, **gains}.items()]
    return sdf.system("joint-trajectory-controller", *fields, topic=topic)

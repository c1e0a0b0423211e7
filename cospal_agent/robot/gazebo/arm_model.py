"""The simulated arm: the joints of the built-in UR5e, plain cylinders for links, and a two-finger gripper."""

import math
from collections.abc import Iterable, Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from cospal_agent.robot.gazebo import sdf
from cospal_agent.robot.gazebo.sdf import tag, text
from cospal_agent.robot.urdf import BUILT_IN_ARMS

QUARTER = math.pi / 2

# A model starts with its joints at zero, so it is built in this posture: Gazebo's angles count from here.
ARM_HOME = {
    "shoulder_pan_joint": 0.0,
    "shoulder_lift_joint": -QUARTER,
    "elbow_joint": QUARTER,
    "wrist_1_joint": -QUARTER,
    "wrist_2_joint": -QUARTER,
    "wrist_3_joint": -QUARTER,
}
FINGERS_HOME = {"left_finger_joint": 0.022, "right_finger_joint": 0.022}  # from the middle, m
TOOL_LENGTH = 0.2  # so that the wrist stays above the highest stack

# Stiff servos. Gazebo treats a joint's damping implicitly, which keeps them stable at 4 ms steps.
SERVO_GAIN, SERVO_DAMPING = 2e5, 2400
# The fingers are springs of limited force; held at a commanded speed, they would lose the piece.
FINGER_GAIN, FINGER_DAMPING, FINGER_FORCE = 600, 15, 10
FINGER = (0.016, 0.006, 0.05)

STEEL, BLUE, DARK = (0.75, 0.77, 0.8), (0.3, 0.55, 0.8), (0.16, 0.17, 0.2)

# For each link: its mass, and cylinders as colour, radius, length, and pose in the link's frame.
LINKS: dict[str, tuple[float, list[tuple[sdf.Colour, float, float, tuple[float, ...]]]]] = {
    "base": (4, [(DARK, 0.075, 0.1, (0, 0, 0.05))]),
    "shoulder_link": (4, [(BLUE, 0.06, 0.13, ()), (BLUE, 0.059, 0.08, (0, -0.04, 0, QUARTER))]),
    "upper_arm_link": (
        8,
        [
            (BLUE, 0.06, 0.12, (0, 0, 0.14)),
            (STEEL, 0.045, 0.425, (-0.2125, 0, 0.14, 0, QUARTER)),
            (BLUE, 0.056, 0.12, (-0.425, 0, 0.14)),
        ],
    ),
    "forearm_link": (
        2,
        [
            (BLUE, 0.055, 0.13, (0, 0, 0.015)),
            (STEEL, 0.036, 0.39, (-0.196, 0, 0.007, 0, QUARTER)),
            (BLUE, 0.04, 0.13, (-0.3922, 0, 0.025)),
        ],
    ),
    "wrist_1_link": (1.2, [(STEEL, 0.04, 0.11, (0, -0.005, 0, QUARTER))]),
    "wrist_2_link": (1.2, [(BLUE, 0.04, 0.11, (0, 0.005, 0, QUARTER))]),
    "tool0": (1, [(STEEL, 0.037, 0.04, (0, 0, -0.02))]),
}


def arm_model() -> Element:
    joints = [j for j in ElementTree.parse(BUILT_IN_ARMS["ur5e"]).iter("joint") if j.get("name") in ARM_HOME]
    return tag(
        "model",
        _link("base", text("pose", (0, 0, 0, 0, 0, math.pi))),
        sdf.typed("fixed", tag("joint", name="mount", parent="world", child="base")),
        *(part for joint in joints for part in _joint_and_link(joint)),
        *(part for joint, side in zip(FINGERS_HOME, (1, -1), strict=True) for part in _finger(joint, side)),
        _controller("/arm/trajectory", ARM_HOME, position_p_gain=SERVO_GAIN),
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


def _joint_and_link(joint: Element) -> Iterator[Element]:
    name = joint.attrib["name"]
    urdf = {part.tag: part.attrib for part in joint}
    parent, child, origin = urdf["parent"]["link"], urdf["child"]["link"], urdf["origin"]
    yield tag("frame", text("pose", (origin["xyz"], origin["rpy"]), relative_to=parent), name=f"{name}_zero")
    yield _link(child, text("pose", (0, 0, 0, 0, 0, ARM_HOME[name]), relative_to=f"{name}_zero"))
    axis = tag("axis", tag("dynamics", damping=SERVO_DAMPING), xyz=(0, 0, 1))
    yield sdf.typed("revolute", tag("joint", axis, name=name, parent=parent, child=child))


def _link(name: str, pose: Element) -> Element:
    mass, cylinders = LINKS[name]
    link = tag("link", pose, sdf.inertial(mass, mass * 0.01), name=name)
    for n, (colour, radius, length, place) in enumerate(cylinders):
        link.append(sdf.visual(f"tube_{n}", place, colour, sdf.cylinder(radius, length)))
    if name == "tool0":
        length = TOOL_LENGTH - FINGER[2]
        link.extend(_solid((0, 0, length / 2), DARK, (0.03, 0.06, length)))
    return link


def _finger(joint: str, side: int) -> Iterator[Element]:
    name = joint.removesuffix("_joint")
    place = (0, side * (FINGERS_HOME[joint] + FINGER[1] / 2), TOOL_LENGTH - FINGER[2] / 2, 0, 0, 0)
    pose = text("pose", place, relative_to="tool0")
    yield tag("link", pose, sdf.inertial(0.1, 1e-4), *_solid((), STEEL, FINGER), name=name)
    axis = tag("axis", tag("dynamics", damping=FINGER_DAMPING), xyz=(0, side, 0))
    yield sdf.typed("prismatic", tag("joint", axis, name=joint, parent="tool0", child=name))


def _solid(pose: tuple[float, ...], colour: sdf.Colour, size: tuple[float, ...]) -> Iterator[Element]:
    """A part of the gripper, which reports whatever it touches."""
    yield sdf.visual("gripper", pose, colour, sdf.box(*size))
    yield sdf.collision("gripper", pose, sdf.box(*size), friction=1.5)
    contact = tag("contact", collision="gripper", topic="/contacts")
    yield sdf.typed("contact", tag("sensor", contact, name="touch"))


def _controller(topic: str, joints: Iterable[str], **gains: float) -> Element:
    fields = [text(key, value) for joint in joints for key, value in {"joint_name": joint, **gains}.items()]
    return sdf.system("joint-trajectory-controller", *fields, topic=topic)

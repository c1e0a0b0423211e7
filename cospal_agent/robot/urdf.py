"""What the arm needs of a URDF: the joints, and the collision shapes of the links."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from lab_common.errors import InputError
from lab_common.files import user_path

BUILT_IN_ARMS = {path.stem: path for path in sorted(Path(__file__).parent.glob("data/*.urdf"))}
MAX_URDF_BYTES = 10_000_000  # a hundred times a large arm's
MOVING = ("revolute", "continuous", "prismatic")


class Mimic(NamedTuple):
    joint: str
    multiplier: float
    offset: float


class Joint(NamedTuple):
    name: str
    kind: str
    parent: str
    child: str
    origin: np.ndarray  # 4 x 4, in the parent's frame
    axis: np.ndarray
    lower: float
    upper: float
    speed: float  # 0 if it is not given
    mimic: Mimic | None

    def frame(self, position: float) -> np.ndarray:
        """The child's frame in the parent's."""
        motion = np.eye(4)
        if self.kind == "prismatic":
            motion[:3, 3] = self.axis * position
        else:
            motion[:3, :3] = Rotation.from_rotvec(self.axis * position).as_matrix()
        return self.origin @ motion


class Shape(NamedTuple):
    kind: str  # box, cylinder, capsule, sphere or mesh
    size: tuple[float, ...]  # the three sides, radius and length, the radius, or a mesh's scale
    origin: np.ndarray  # 4 x 4, in the link's frame
    file: str = ""


@dataclass(frozen=True)
class Urdf:
    source: str  # the file or the topic, for messages
    joints: Mapping[str, Joint]  # by the link that each one moves
    shapes: Mapping[str, list[Shape]]  # by link

    @classmethod
    def load(cls, name: str) -> "Urdf":
        """The URDF at a path, or one of BUILT_IN_ARMS."""
        path = BUILT_IN_ARMS.get(name) or user_path(name)
        with path.open("rb") as file:
            return cls.parse(file.read(MAX_URDF_BYTES + 1), str(path))

    @classmethod
    def parse(cls, text: str | bytes, source: str) -> "Urdf":
        if len(text) > MAX_URDF_BYTES:
            raise InputError(f"{source}: larger than the limit of {MAX_URDF_BYTES:,} bytes")
        try:
            robot = ElementTree.fromstring(text)
        except ElementTree.ParseError as error:
            raise InputError(f"{source}: not a URDF: {error}") from None
        if any("xacro" in element.tag for element in robot.iter()):
            raise InputError(f"{source}: this is a xacro file; expand it first with `xacro FILE > arm.urdf`")
        joints, shapes = {}, {}
        for part in [*robot.findall("joint"), *robot.findall("link")]:
            try:
                if part.tag == "link":
                    shapes[part.attrib["name"]] = [_shape(shape) for shape in part.findall("collision")]
                else:
                    joint = _joint(part)
                    joints[joint.child] = joint
            except (KeyError, ValueError) as error:
                cause = f"{error} is missing" if isinstance(error, KeyError) else error
                raise InputError(f"{source}: {part.tag} {part.get('name')}: {cause}") from None
        return cls(source, joints, shapes)

    def chain(self, base_link: str, tool_link: str) -> list[Joint]:
        """The joints from the base to the tool, fixed ones too."""
        above, link = dict(self.joints), tool_link
        chain: list[Joint] = []
        while link != base_link:
            if link not in above:
                raise InputError(
                    f"{self.source}: no chain of joints leads from link {base_link} to link {tool_link}"
                )
            chain.insert(0, above.pop(link))
            link = chain[0].parent
        return chain


def _joint(element: Element) -> Joint:
    parts = {part.tag: part.attrib for part in element}
    kind, limit, mimic = element.attrib["type"], parts.get("limit", {}), parts.get("mimic")
    axis = _numbers(parts.get("axis", {}).get("xyz", "1 0 0"), 3)
    if kind in MOVING and not axis.any():
        raise ValueError("its axis is zero")
    ends = {} if kind == "continuous" else limit
    return Joint(
        element.attrib["name"],
        kind,
        parts["parent"]["link"],
        parts["child"]["link"],
        _origin(element),
        axis / (np.linalg.norm(axis) or 1),
        float(ends.get("lower", -math.inf)),
        float(ends.get("upper", math.inf)),
        float(limit.get("velocity", 0)),
        Mimic(mimic["joint"], float(mimic.get("multiplier", 1)), float(mimic.get("offset", 0)))
        if mimic
        else None,
    )


def _shape(collision: Element) -> Shape:
    geometry = collision.find("geometry/*")
    if geometry is None or geometry.tag not in ("box", "cylinder", "capsule", "sphere", "mesh"):
        raise ValueError("a <collision> needs a box, a cylinder, a capsule, a sphere or a mesh")
    kind, given = geometry.tag, geometry.attrib
    if kind == "mesh":
        return Shape(
            kind, tuple(_numbers(given.get("scale", "1 1 1"), 3)), _origin(collision), given["filename"]
        )
    if kind == "box":
        size = _numbers(given["size"], 3)
    elif kind == "sphere":
        size = _numbers(given["radius"], 1)
    else:
        size = _numbers(f"{given['radius']} {given['length']}", 2)
    return Shape(kind, tuple(size), _origin(collision))


def _origin(element: Element) -> np.ndarray:
    origin, frame = element.find("origin"), np.eye(4)
    if origin is not None:
        frame[:3, 3] = _numbers(origin.get("xyz", "0 0 0"), 3)
        frame[:3, :3] = Rotation.from_euler("xyz", _numbers(origin.get("rpy", "0 0 0"), 3)).as_matrix()
    return frame


def _numbers(text: str, count: int) -> np.ndarray:
    numbers = np.array([float(word) for word in text.split()])
    if len(numbers) != count or not np.isfinite(numbers).all():
        wanted = ("one finite number", "two finite numbers", "three finite numbers")[count - 1]
        raise ValueError(f"expected {wanted}, not {text!r}")
    return numbers

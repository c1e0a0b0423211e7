"""The solids that make up an arm: the URDF's collision shapes, and stand-ins where it has none."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import fcl
import numpy as np

from cospal_agent.robot.kinematics import Kinematics
from cospal_agent.robot.settings import GripperSettings
from cospal_agent.robot.urdf import Joint, Shape, Urdf
from lab_common.errors import InputError

NEAR_TIP = 0.03  # metres; shapes that end further than this from the fingertips cannot include the gripper


class Solid(NamedTuple):
    name: str
    body: int  # the links that move as one: 0 for the base, and n for those that the nth joint moves
    origin: np.ndarray  # 4 x 4, in the body's frame; the shape's bounds are centred on it
    half_size: np.ndarray  # of those bounds
    shape: Any  # an fcl.CollisionObject


def solid(name: str, body: int, shape: Shape, folder: Path = Path()) -> Solid:
    """`folder` is where a mesh with a relative path is sought."""
    origin, size = shape.origin, shape.size
    if shape.kind == "mesh":
        corners, faces = _read_mesh(shape, folder)
        centre, half = (corners.max(axis=0) + corners.min(axis=0)) / 2, np.ptp(corners, axis=0) / 2
        origin, geometry = origin @ shifted(*centre), fcl.BVHModel()
        geometry.beginModel(len(faces), len(corners))
        geometry.addSubModel(corners - centre, faces)
        geometry.endModel()
    elif shape.kind == "box":
        geometry, half = fcl.Box(*size), np.divide(size, 2)
    elif shape.kind == "sphere":
        geometry, half = fcl.Sphere(*size), np.full(3, size[0])
    elif shape.kind == "capsule":
        geometry, half = fcl.Capsule(*size), np.add(size[0], (0, 0, size[1] / 2))
    else:
        geometry, half = fcl.Cylinder(*size), np.array([size[0], size[0], size[1] / 2])
    return Solid(name, body, origin, half, fcl.CollisionObject(geometry))


def shifted(x: float, y: float, z: float) -> np.ndarray:
    frame = np.eye(4)
    frame[:3, 3] = x, y, z
    return frame


def arm_solids(kinematics: Kinematics, gripper: GripperSettings, link_radius: float) -> list[Solid]:
    """The links, with the fingers both open and closed. A bare link becomes a capsule of `link_radius`."""
    urdf, last = kinematics.urdf, len(kinematics.chain)
    roots = [kinematics.base_link, *(joint.child for joint in kinematics.chain)]
    placed = {
        (link, frame.round(6).tobytes()): (link, body, frame)
        for body, root in enumerate(roots)
        for position in (gripper.open, gripper.closed)
        for link, frame in _attached(urdf, root, dict.fromkeys(gripper.joints, position))
    }
    try:
        solids = [
            solid(link, body, shape._replace(origin=frame @ shape.origin), Path(urdf.source).parent)
            for link, body, frame in placed.values()
            for shape in urdf.shapes.get(link, ())
        ]
    except InputError as error:
        raise InputError(f"{urdf.source}: {error}") from None
    has_gripper = any(each.body == last and _is_near(each, kinematics.tip[:3, 3]) for each in solids)
    ends = [
        *(joint.origin for joint in kinematics.chain),
        kinematics.tip @ shifted(0, 0, -kinematics.tool_length),
    ]
    for body in sorted(set(range(1, last + 1)) - {each.body for each in solids}):
        end = ends[body][:3, 3]
        if body == last:  # its round end must not stand out past the flange, where the gripper begins
            end = end - kinematics.tip[:3, 2] * link_radius
        solids.append(solid(roots[body], body, _capsule(end, link_radius)))
    if not has_gripper:
        solids += [solid("the gripper", last, shape) for shape in _gripper(kinematics, gripper)]
    return solids


def _attached(urdf: Urdf, root: str, fingers: Mapping[str, float]) -> Iterator[tuple[str, np.ndarray]]:
    """The links that are fixed to `root` or moved by the fingers' joints, with their frames in its frame."""
    neighbours: dict[str, list[tuple[str, np.ndarray]]] = defaultdict(list)
    for joint in urdf.joints.values():
        if (position := _position(joint, fingers)) is not None:
            frame = joint.frame(position)
            neighbours[joint.parent].append((joint.child, frame))
            neighbours[joint.child].append((joint.parent, np.linalg.inv(frame)))
    waiting, found = [(root, np.eye(4))], {root}
    while waiting:
        link, frame = waiting.pop()
        yield link, frame
        waiting += [(other, frame @ step) for other, step in neighbours[link] if other not in found]
        found.update(other for other, _ in neighbours[link])


def _position(joint: Joint, fingers: Mapping[str, float]) -> float | None:
    if joint.kind == "fixed":
        return 0.0
    if joint.mimic and joint.mimic.joint in fingers:
        return joint.mimic.multiplier * fingers[joint.mimic.joint] + joint.mimic.offset
    return fingers.get(joint.name)


def _is_near(each: Solid, point: np.ndarray) -> bool:
    local = (point - each.origin[:3, 3]) @ each.origin[:3, :3]
    return bool((np.abs(local) - each.half_size).max() < NEAR_TIP)


def _capsule(end: np.ndarray, radius: float) -> Shape:
    origin = shifted(*end / 2)
    axes = np.linalg.qr(end[:, None], mode="complete")[0][:, ::-1]  # the last lies along `end`
    origin[:3, :3] = axes * np.linalg.det(axes)
    return Shape("capsule", (radius, float(np.linalg.norm(end))), origin)


def _gripper(kinematics: Kinematics, gripper: GripperSettings) -> Iterator[Shape]:
    """A box around the open fingers, and one around the palm, which reaches back to the tool link."""
    width, thickness, length = gripper.fingers
    yield Shape("box", (thickness, width, length), kinematics.tip @ shifted(0, 0, -length / 2))
    if (rest := kinematics.tool_length - length) > 0:
        width, thickness = gripper.palm
        yield Shape("box", (thickness, width, rest), kinematics.tip @ shifted(0, 0, -length - rest / 2))


def _read_mesh(shape: Shape, folder: Path) -> tuple[np.ndarray, np.ndarray]:
    import trimesh  # it takes 0.7 s, which an arm without meshes need not pay

    if shape.file.startswith("package://"):
        prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
        paths = [Path(prefix, "share", shape.file.removeprefix("package://")) for prefix in prefixes]
    else:
        paths = [folder / shape.file.removeprefix("file://")]
    path = next(filter(Path.is_file, paths), None)
    if path is None:
        raise InputError(f"the mesh {shape.file} is missing; source the workspace that describes the arm")
    try:
        mesh = trimesh.load_mesh(path)
    except Exception as error:  # each format's reader has errors of its own
        raise InputError(f"the mesh {path} cannot be read: {error}") from None
    if not len(mesh.faces):
        raise InputError(f"the mesh {path} has no faces")
    return np.array(mesh.vertices) * shape.size, np.array(mesh.faces)

"""An arm's kinematics, from its URDF through ikpy."""

import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from ikpy.chain import Chain
from ikpy.link import URDFLink
from ikpy.urdf.URDF import get_urdf_parameters

from cospal_agent.robot.settings import BUILT_IN_ARMS
from lab_common.errors import InputError
from lab_common.files import user_path

MAX_URDF_BYTES = 10_000_000
NEWTON_STEPS = 30
PRECISION = 1e-5  # metres and radians


def urdf_joints(path: Path, base_link: str, tool_link: str) -> list[ElementTree.Element]:
    """The URDF's joints from the base to the tool, fixed ones too."""
    if path.stat().st_size > MAX_URDF_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_URDF_BYTES:,} bytes")
    try:
        robot = ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: not a URDF: {error}") from None
    if any("xacro" in element.tag for element in robot.iter()):
        raise InputError(f"{path}: this is a xacro file; expand it first with `xacro FILE > arm.urdf`")
    above = {child.get("link"): joint for joint in robot.findall("joint") for child in joint.findall("child")}
    joints: list[ElementTree.Element] = []
    link: str | None = tool_link
    while link != base_link:
        joint = above.pop(link, None)
        if joint is None or (parent := joint.find("parent")) is None:
            raise InputError(f"{path}: no chain of joints leads from link {base_link} to link {tool_link}")
        joints.insert(0, joint)
        link = parent.get("link")
    return joints


class Kinematics:
    """Frames are 4 x 4 matrices in the base link's frame; the tip is `tool_length` along the tool's z."""

    def __init__(
        self, urdf: str, base_link: str = "base_link", tool_link: str = "tool0", tool_length: float = 0.0
    ) -> None:
        path = BUILT_IN_ARMS.get(urdf) or user_path(urdf)
        joints = urdf_joints(path, base_link, tool_link)
        try:
            route = [base_link]
            for joint in joints:
                route += [joint.attrib["name"], joint.findall("child")[0].attrib["link"]]
            links = get_urdf_parameters(str(path), route, symbolic=False)[: len(joints)]
            for link in links:
                if any(
                    v.shape != (3,) or not np.isfinite(v).all()
                    for v in (link.origin_translation, link.origin_orientation)
                ):
                    raise ValueError(
                        f"the origin of joint {link.name} needs three finite numbers in xyz and rpy"
                    )
            self.speed_limits = np.array([_speed_limit(j) for j in joints if j.get("type") != "fixed"])
        except (ValueError, KeyError) as error:
            raise InputError(f"{path}: {error}") from None
        tip = URDFLink("tip", [0, 0, tool_length], [0, 0, 0], joint_type="fixed", use_symbolic_matrix=False)
        self._moving = np.array([link.joint_type != "fixed" for link in [*links, tip]])
        self._chain = Chain([*links, tip], active_links_mask=self._moving)
        moving = [link for link in links if link.joint_type != "fixed"]
        if len(moving) < 4:
            raise InputError(f"{path}: {len(moving)} joints move {tool_link}; placing a piece takes four")
        self.joints: list[str] = [link.name for link in moving]
        self.lower, self.upper = np.array([link.bounds for link in moving]).T
        self._slides = np.array([link.has_translation for link in moving])[:, None]
        self._axes = np.array(
            [link.translation if link.has_translation else link.rotation for link in moving]
        )

    def forward(self, positions: np.ndarray) -> np.ndarray:
        """The frame of the tip."""
        return self._frames(positions)[-1]

    def inverse(self, target: np.ndarray, near: np.ndarray) -> np.ndarray | None:
        """Joint positions that put the tip at `target`, or None. Limits are the caller's to check.

        Newton's method from a near guess keeps the elbow and wrist on the side where they are.
        """
        positions = near
        for _ in range(NEWTON_STEPS):
            frames = self._frames(positions)
            tip = frames[-1]
            turn = target[:3, :3] @ tip[:3, :3].T
            sine = (turn - turn.T)[[2, 0, 1], [1, 2, 0]] / 2
            error = np.concatenate([target[:3, 3] - tip[:3, 3], sine])
            if np.abs(error).max() < PRECISION:
                return positions if turn.trace() > 0 else None  # half a turn also has no sine
            step = np.linalg.lstsq(self._jacobian(frames), error, rcond=1e-4)[0]
            positions = positions + step / max(1.0, 2 * np.abs(step).max())
        return None

    def _frames(self, positions: np.ndarray) -> np.ndarray:
        every = np.zeros(len(self._moving))
        every[self._moving] = positions
        return np.array(self._chain.forward_kinematics(every, full_kinematics=True))

    def _jacobian(self, frames: np.ndarray) -> np.ndarray:
        joints = frames[self._moving]
        axes = np.einsum("nij,nj->ni", joints[:, :3, :3], self._axes)
        sweeps = np.cross(axes, frames[-1, :3, 3] - joints[:, :3, 3])
        return np.hstack([np.where(self._slides, axes, sweeps), np.where(self._slides, 0, axes)]).T


def _speed_limit(joint: ElementTree.Element) -> float:
    limit = joint.find("limit")
    speed = 0.0 if limit is None else float(limit.get("velocity", 0))
    if not 0 < speed < math.inf:
        raise ValueError(f"joint {joint.get('name')} needs a <limit> with a velocity")
    return speed

"""An arm's kinematics, from its URDF."""

import math
from pathlib import Path
from typing import Literal

import numpy as np

from cospal_agent.robot.urdf import MOVING, Joint, Urdf
from lab_common.errors import InputError

NEWTON_STEPS = 30
PRECISION = 1e-5  # metres and radians
# Five joints point the tool down only as exactly as the URDF's rounded angles allow. The position then comes
# first, and the tool may lean a little.
LEAN_WEIGHT = 0.003  # metres that count as much as a radian
MAX_LEAN_ERROR = 0.01  # radians


class Kinematics:
    """Frames are 4 x 4 matrices in the base link's frame. `urdf` may be a path, or a built-in arm's name.

    The tip lies `tool_length` along the tool link's z, and `offset` along `closing_axis`, the axis of that
    link along which the fingers close. The tip's own y is that axis.
    """

    def __init__(
        self,
        urdf: str | Path | Urdf,
        base_link: str = "base_link",
        tool_link: str = "tool0",
        tool_length: float = 0.0,
        closing_axis: Literal["x", "y"] = "y",
        offset: float = 0.0,
    ) -> None:
        self.urdf = urdf if isinstance(urdf, Urdf) else Urdf.load(str(urdf))
        self.base_link, self.tool_link = base_link, tool_link
        self.chain: list[Joint] = []  # the moving joints, each with its origin in the frame of the one before
        fixed = np.eye(4)
        for joint in self.urdf.chain(base_link, tool_link):
            fixed = fixed @ joint.origin
            if joint.kind != "fixed":
                self._check(joint)
                self.chain.append(joint._replace(origin=fixed))
                fixed = np.eye(4)
        if len(self.chain) < 4:
            raise InputError(
                f"{self.urdf.source}: {len(self.chain)} joints move {tool_link}; placing a piece takes four"
            )
        turn = np.eye(4)[:, [1, 0, 2, 3]] * (-1, 1, 1, 1) if closing_axis == "x" else np.eye(4)
        self.tool_length = tool_length
        self.tip = fixed @ turn  # in the frame of the last moving link
        self.tip[:, 3] = self.tip @ (0, offset, tool_length, 1)

        self.joints = [joint.name for joint in self.chain]
        self.lower, self.upper, self.speed_limits = np.array(
            [(j.lower, j.upper, j.speed) for j in self.chain]
        ).T
        self._slides = np.array([joint.kind == "prismatic" for joint in self.chain])
        self._axes = np.array([joint.axis for joint in self.chain])
        # Rodrigues' formula: a joint at q has the frame origin + sin(q) first + (1 - cos(q)) second.
        twists = np.zeros((len(self.chain), 4, 4))
        twists[~self._slides, :3, :3] = np.cross(np.eye(3), self._axes[~self._slides, None])
        twists[self._slides, :3, 3] = self._axes[self._slides]
        self._origins = np.array([joint.origin for joint in self.chain])
        self._first, self._second = self._origins @ twists, self._origins @ twists @ twists

    def frames(self, positions: np.ndarray) -> np.ndarray:
        """The frames of the base and of each moving link: (..., joints) gives (..., 1 + joints, 4, 4)."""
        sines = np.where(self._slides, positions, np.sin(positions))[..., None, None]
        steps = self._origins + sines * self._first + (1 - np.cos(positions))[..., None, None] * self._second
        frames = np.empty((*steps.shape[:-3], len(self.chain) + 1, 4, 4))
        frames[..., 0, :, :] = np.eye(4)
        for n in range(len(self.chain)):
            frames[..., n + 1, :, :] = frames[..., n, :, :] @ steps[..., n, :, :]
        return frames

    def forward(self, positions: np.ndarray) -> np.ndarray:
        """The frame of the tip."""
        return self.frames(positions)[..., -1, :, :] @ self.tip

    def inverse(self, target: np.ndarray, near: np.ndarray, lean: float = 0.0) -> np.ndarray | None:
        """Joint positions that put the tip at `target`, or None. Limits are the caller's to check.

        Newton's method from a near guess keeps the elbow and wrist on the side where they are.
        The tool may miss its direction by `lean` more than usual.
        """
        positions = near
        for _ in range(NEWTON_STEPS):
            frames = self.frames(positions)
            tip = frames[-1] @ self.tip
            turn = target[:3, :3] @ tip[:3, :3].T
            shift, sine = target[:3, 3] - tip[:3, 3], (turn - turn.T)[[2, 0, 1], [1, 2, 0]] / 2
            error = np.concatenate([shift, LEAN_WEIGHT * sine])
            jacobian = self._jacobian(frames)
            step = np.linalg.lstsq(jacobian, error, rcond=1e-7)[0]
            size = np.abs(step).max()
            positions = positions + step / max(1.0, 2 * size)
            if size**2 < PRECISION / 4:  # what such a step misses goes with its square
                left = np.abs(error - jacobian @ step)
                is_there = left[:3].max() < PRECISION and left[3:].max() < LEAN_WEIGHT * (
                    MAX_LEAN_ERROR + lean
                )
                return positions if is_there and turn.trace() > 0 else None  # half a turn also has no sine
        return None

    def relaxed(self, positions: np.ndarray, share: float) -> np.ndarray:
        """`positions`, taken a `share` of the way to the middle of the joints' ranges without moving the tip.

        Only an arm with more than six joints can do that. If it does not, each round trip leaves its elbow
        a little further out, until a joint meets its limit.
        """
        if len(self.chain) <= 6:
            return positions
        lower, upper = np.nan_to_num([self.lower, self.upper], neginf=-math.tau, posinf=math.tau)
        spare = np.linalg.svd(self._jacobian(self.frames(positions)))[2][6:].T  # motions that keep the tip
        spans, errors = upper - lower, (lower + upper) / 2 - positions
        return (
            positions + share * spare @ np.linalg.lstsq(spare / spans[:, None], errors / spans, rcond=None)[0]
        )

    def _jacobian(self, frames: np.ndarray) -> np.ndarray:
        """Rows for the tip's position, and then for its weighted lean; a column for each joint."""
        x, y, z = axes = np.einsum("nij,nj->in", frames[1:, :3, :3], self._axes)
        u, v, w = (frames[-1, :3] @ self.tip[:, 3] - frames[1:, :3, 3]).T
        sweeps = (y * w - z * v, z * u - x * w, x * v - y * u)
        return np.concatenate([np.where(self._slides, axes, sweeps), axes * ~self._slides * LEAN_WEIGHT])

    def _check(self, joint: Joint) -> None:
        if joint.kind not in MOVING:
            raise InputError(f"{self.urdf.source}: joint {joint.name} is {joint.kind}; it must turn or slide")
        if not 0 < joint.speed < math.inf:
            raise InputError(f"{self.urdf.source}: joint {joint.name} needs a <limit> with a velocity")
        if not joint.lower < joint.upper:
            raise InputError(
                f"{self.urdf.source}: joint {joint.name} needs a lower limit below its upper one"
            )

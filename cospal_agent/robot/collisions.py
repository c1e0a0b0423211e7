"""Whether solids touch each other or an obstacle along a path. FCL decides; bounding boxes spare it most."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import fcl
import numpy as np

from cospal_agent.robot.arm import Obstacle
from cospal_agent.robot.kinematics import Kinematics
from cospal_agent.robot.solids import Solid, shifted, solid
from cospal_agent.robot.urdf import Shape

SPACING = 0.01  # metres that any point may travel between two checks; no link or obstacle is so thin
POSTURES, USUALLY = 40, 0.9  # links that touch in this share of random postures are built that way


class Collisions:
    """`pairs` are the solids that must not touch each other. The base may touch anything else."""

    def __init__(self, solids: Sequence[Solid], pairs: Sequence[tuple[int, int]] = ()) -> None:
        self._solids, self._pairs = solids, np.array(pairs, int).reshape(-1, 2)
        self._bodies = np.array([each.body for each in solids])
        self._origins = np.array([each.origin for each in solids])
        self._half_sizes = np.array([each.half_size for each in solids])

    @classmethod
    def of_arm(cls, kinematics: Kinematics, solids: Sequence[Solid]) -> "Collisions":
        """As in MoveIt, neighbouring links and those that nearly always touch are not checked."""
        apart = [(i, j) for (i, a), (j, b) in combinations(enumerate(solids), 2) if abs(a.body - b.body) > 1]
        lower, upper = np.clip([kinematics.lower, kinematics.upper], -math.tau, math.tau)
        postures = np.random.default_rng(0).uniform(lower, upper, (POSTURES, len(kinematics.joints)))
        every = cls(solids, apart)
        frames = every._place(kinematics.frames(postures))
        touches = np.zeros((len(solids), len(solids)))
        for n, i, j in every._near_each_other(*_bounds(frames, every._half_sizes)):
            touches[i, j] += _touch(solids[i], frames[n, i], solids[j], frames[n, j])
        return cls(solids, [pair for pair in apart if touches[pair] < USUALLY * POSTURES])

    def travel(self, bodies: np.ndarray) -> float:
        """A bound on how far any point goes between two successive rows of `bodies`."""
        steps = np.diff(self._place(bodies), axis=0)
        corners = np.abs(steps[..., :3, 3]) + np.einsum(
            "nsij,sj->nsi", np.abs(steps[..., :3, :3]), self._half_sizes
        )
        return float(np.linalg.norm(corners, axis=-1).max())

    def first(self, bodies: np.ndarray, obstacles: Sequence[Obstacle]) -> str | None:
        """A collision, in words, or None. `bodies` has the frames of each moment: (moments, bodies, 4, 4)."""
        solids, frames = self._solids, self._place(bodies)
        centres, halves = _bounds(frames, self._half_sizes)
        if others := [_solid_of(obstacle) for obstacle in obstacles]:
            at, half = _bounds(np.array([o.origin for o in others]), np.array([o.half_size for o in others]))
            near = (np.abs(centres[:, :, None] - at) <= halves[:, :, None] + half).all(axis=-1)
            for n, i, k in np.argwhere(near & (self._bodies > 0)[:, None]):
                if _touch(solids[i], frames[n, i], others[k], others[k].origin):
                    return f"{solids[i].name} would hit {others[k].name}"
        for n, i, j in self._near_each_other(centres, halves):
            if _touch(solids[i], frames[n, i], solids[j], frames[n, j]):
                return f"{solids[j].name} would hit {solids[i].name}"
        return None

    def _place(self, bodies: np.ndarray) -> np.ndarray:
        return bodies[:, self._bodies] @ self._origins

    def _near_each_other(self, centres: np.ndarray, halves: np.ndarray) -> list[list[int]]:
        """The moment and the two solids, wherever the bounds of a pair overlap."""
        a, b = self._pairs.T
        moments, pairs = np.nonzero(
            (np.abs(centres[:, a] - centres[:, b]) <= halves[:, a] + halves[:, b]).all(-1)
        )
        return np.column_stack([moments, self._pairs[pairs]]).tolist()


def _bounds(frames: np.ndarray, half_sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centres and half sizes of boxes along the base's axes."""
    return frames[..., :3, 3], (np.abs(frames[..., :3, :3]) @ half_sizes[..., None])[..., 0]


def _touch(a: Solid, a_frame: np.ndarray, b: Solid, b_frame: np.ndarray) -> bool:
    a.shape.setTransform(fcl.Transform(a_frame[:3, :3], a_frame[:3, 3]))
    b.shape.setTransform(fcl.Transform(b_frame[:3, :3], b_frame[:3, 3]))
    return bool(fcl.collide(a.shape, b.shape))


@lru_cache(maxsize=256)  # most obstacles stay as they are from one move to the next
def _solid_of(obstacle: Obstacle) -> Solid:
    name, (x, y, z, yaw), size, is_round = obstacle
    origin = shifted(x, y, z)
    origin[:2, :2] = [[math.cos(yaw), -math.sin(yaw)], [math.sin(yaw), math.cos(yaw)]]
    shape = Shape("cylinder", (size[0] / 2, size[2]), origin) if is_round else Shape("box", size, origin)
    return solid(name, 0, shape)

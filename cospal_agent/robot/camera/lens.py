"""A camera's calibration, and its pose over the board."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from lab_common.errors import InputError

FISHEYE = "equidistant"
MODELS = ("", "plumb_bob", "rational_polynomial", FISHEYE)


class Lens(NamedTuple):
    matrix: np.ndarray  # 3 x 3
    distortion: np.ndarray
    fisheye: bool = False

    @classmethod
    def from_info(cls, k: Sequence[float], d: Sequence[float], model: str) -> "Lens":
        """From the fields of a CameraInfo."""
        matrix, distortion = np.array(k, float).reshape(3, 3), np.array(d if len(d) else [0] * 4, float)
        if not (np.isfinite([*k, *d]).all() and matrix[0, 0] > 0 and matrix[1, 1] > 0):
            raise InputError("the camera is not calibrated: run ROS's camera_calibration on it")
        if model not in MODELS or len(distortion) not in ((4,) if model == FISHEYE else (4, 5, 8, 12, 14)):
            raise InputError(f"the distortion model {model!r} with {len(d)} coefficients is not known")
        return cls(matrix, distortion, model == FISHEYE)

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """For pixels (..., 2), where their rays cross the plane one metre before the camera."""
        undistort = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
        return undistort(pixels.reshape(-1, 1, 2), self.matrix, self.distortion).reshape(pixels.shape)


class CameraPose(NamedTuple):
    """In the board's frame."""

    axes: np.ndarray  # rows: the picture's right, its down, and the way that the camera looks
    place: np.ndarray

    @classmethod
    def fit(cls, places: np.ndarray, rays: np.ndarray) -> "CameraPose":
        """The pose from which `places` on the board, as x + iy, are seen along `rays`."""
        points, ideal = np.column_stack([places.real, places.imag, np.zeros(len(places))]), np.eye(3)
        _, turn, shift = cv2.solvePnP(points, rays, ideal, np.zeros(4), flags=cv2.SOLVEPNP_SQPNP)
        turn, shift = cv2.solvePnPRefineLM(points, rays, ideal, np.zeros(4), turn, shift)
        axes = cv2.Rodrigues(turn)[0]
        return cls(axes, -axes.T @ shift.ravel())

    def on_board(self, rays: np.ndarray) -> np.ndarray:
        """Where rays (..., 2) meet the board's surface, as x + iy."""
        ways = rays @ self.axes[:2] + self.axes[2]
        return self.foot - self.place[2] * (ways[..., 0] + 1j * ways[..., 1]) / ways[..., 2]

    def lifted(self, on_board: complex, height: float) -> complex:
        """Where the ray to a place on the board passes at `height`."""
        return self.foot + (on_board - self.foot) * (1 - height / self.place[2])

    @property
    def foot(self) -> complex:
        return complex(*self.place[:2])

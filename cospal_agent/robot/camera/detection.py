"""Finding tags in a picture. ArUco proposes them, and the fit of each pattern confirms and places it."""

from collections.abc import Collection
from typing import NamedTuple

import cv2
import numpy as np

from cospal_agent.robot.camera.alignment import align
from cospal_agent.robot.camera.tags import DICTIONARY, pattern

SMALLEST = 12  # pixels across a black square; below two to a module, no tag can be read
ENOUGH = 30  # pixels across a black square; the picture is searched at a size that gives no more
GUESSED_BITS = 2  # ArUco may correct this many, since the fit throws out a wrong guess


class Detection(NamedTuple):
    corners: np.ndarray  # (4, 2) pixels of the black square, clockwise from its top left
    misfit: float  # what the pattern does not explain, as a share of the contrast

    @property
    def side(self) -> float:
        return cv2.arcLength(self.corners.astype(np.float32), closed=True) / 4


class Detector:
    """Finds the tags `ids`, and no others."""

    def __init__(self, ids: Collection[int]) -> None:
        self._ids = np.array(sorted(ids))
        self._inks = np.array([pattern(tag)[1:-1, 1:-1] == 0 for tag in sorted(ids)], np.float32)
        ours = cv2.aruco.Dictionary(DICTIONARY.bytesList[self._ids], DICTIONARY.markerSize, GUESSED_BITS)
        self._aruco = cv2.aruco.ArucoDetector(ours)

    def detect(self, grey: np.ndarray, side: float | None = None) -> list[tuple[int, Detection]]:
        """Each tag in the picture, with its id. It is quicker if told their usual `side`, in pixels."""
        shrink = min(1.0, ENOUGH / side) if side else 1.0
        small = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        self._aruco.setDetectorParameters(_parameters(max(small.shape), side and side * shrink))
        squares, numbers, _ = self._aruco.detectMarkers(small)
        if not squares:
            return []
        numbers = numbers.ravel()
        corners, misfits = align(grey, self._inks[numbers], (np.concatenate(squares) + 0.5) / shrink - 0.5)
        found = zip(self._ids[numbers].tolist(), corners, misfits.tolist(), strict=True)
        return [(tag, Detection(square, misfit)) for tag, square, misfit in found if misfit < np.inf]


def _parameters(width: int, side: float | None) -> cv2.aruco.DetectorParameters:
    parameters = cv2.aruco.DetectorParameters()
    parameters.adaptiveThreshConstant = 12  # grey levels; with fewer, noise makes thousands of outlines
    parameters.minMarkerPerimeterRate = 4 * (0.6 * side if side else SMALLEST) / width
    parameters.perspectiveRemoveIgnoredMarginPerCell = 0.25  # blur mixes the edges of modules
    parameters.polygonalApproxAccuracyRate = 0.06  # and rounds the corners
    parameters.errorCorrectionRate = 1
    parameters.minMarkerDistanceRate = 0.03  # or the knob's edge would stand in for the tag inside it
    if side:
        parameters.maxMarkerPerimeterRate = 4 * 2 * side / width
        parameters.adaptiveThreshWinSizeMin = parameters.adaptiveThreshWinSizeMax = int(side / 2) | 1
    return parameters

"""Finding tags in a picture. ArUco proposes them, and the fit of each pattern confirms and places it."""

import math
from collections.abc import Collection
from itertools import cycle
from typing import NamedTuple

import cv2
import numpy as np

from cospal_agent.robot.camera.alignment import align
from cospal_agent.robot.camera.tags import DICTIONARY, INKED, MODULES, pattern

GUESSES = (1 / 60, 1 / 27, 1 / 110, 1 / 12)  # at a tag's side, as shares of the picture's width
SMALLEST, LARGEST = 0.4, 2.0  # the outlines that are sought, as multiples of the expected one, in pixels
ENOUGH = 42  # pixels across a black square; a picture with more is searched at half its size, or less
GUESSED_BITS = 2  # ArUco may correct this many, since the fit throws out a wrong guess
DARKER = (255 * (np.arange(256) / 255) ** 1.5).astype(np.uint8)  # blur makes white swell into black


class Detection(NamedTuple):
    corners: np.ndarray  # (4, 2) pixels of the black square, clockwise from its top left
    misfit: float  # what the pattern does not explain, as a share of the contrast

    @property
    def side(self) -> float:
        return cv2.arcLength(self.corners.astype(np.float32), closed=True) / 4


class Detector:
    """Finds the tags `ids`, at about the size that they had in the last frame. If that fails it guesses."""

    def __init__(self, ids: Collection[int]) -> None:
        self._ids = np.array(sorted(ids))
        self._inks = np.array([pattern(tag)[1:-1, 1:-1] == 0 for tag in sorted(ids)], np.float32)
        ours = cv2.aruco.Dictionary(DICTIONARY.bytesList[self._ids], DICTIONARY.markerSize, GUESSED_BITS)
        self._aruco = cv2.aruco.ArucoDetector(ours)
        self._guesses = cycle(GUESSES)
        self._share = next(self._guesses)

    def detect(self, grey: np.ndarray) -> list[tuple[int, Detection]]:
        """Each tag in the picture, with its id."""
        found = self._seek(grey, self._share * max(grey.shape))
        sides = [detection.side / max(grey.shape) for _, detection in found]
        self._share = float(np.median(sides)) if sides else next(self._guesses)
        return found

    def _seek(self, grey: np.ndarray, side: float) -> list[tuple[int, Detection]]:
        shrink = 1 / math.ceil(side / ENOUGH)
        if min(grey.shape) * shrink < MODULES:
            return []
        small = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        self._aruco.setDetectorParameters(_parameters(max(small.shape), side * shrink))
        squares, numbers, _ = self._aruco.detectMarkers(_sharpened(small, side * shrink / INKED))
        if not squares:
            return []
        which = numbers.ravel().astype(int)
        corners, misfits = align(grey, self._inks[which], (np.concatenate(squares) + 0.5) / shrink - 0.5)
        found = zip(self._ids[which].tolist(), corners, misfits.tolist(), strict=True)
        return [(tag, Detection(square, misfit)) for tag, square, misfit in found if misfit < np.inf]


def _sharpened(grey: np.ndarray, module: float) -> np.ndarray:
    """With detail the size of a module made stronger, and finer noise weaker."""
    fine, coarse = cv2.GaussianBlur(grey, (0, 0), module / 5), cv2.blur(grey, [int(2 * module) | 1] * 2)
    sharp = cv2.addWeighted(fine, 3, coarse, -2, 0)
    return cv2.LUT(cv2.normalize(sharp, sharp, 0, 255, cv2.NORM_MINMAX), DARKER)


def _parameters(width: int, side: float) -> cv2.aruco.DetectorParameters:
    parameters = cv2.aruco.DetectorParameters()
    parameters.adaptiveThreshWinSizeMin = parameters.adaptiveThreshWinSizeMax = max(3, int(side / 2) | 1)
    parameters.adaptiveThreshConstant = 14  # grey levels; with fewer, noise makes thousands of outlines
    parameters.minMarkerPerimeterRate = 4 * SMALLEST * side / width
    parameters.maxMarkerPerimeterRate = 4 * LARGEST * side / width
    parameters.perspectiveRemoveIgnoredMarginPerCell = 0.25  # blur mixes the edges of modules
    parameters.polygonalApproxAccuracyRate = 0.06  # and rounds the corners
    parameters.minMarkerDistanceRate = 0.03  # or the knob's edge would stand in for the tag inside it
    parameters.errorCorrectionRate = 1
    return parameters

"""Fitting a tag's pattern to the picture, so that every edge in it has a say in where the tag is.

A piece's height shows only in the size of its tag: 14 mm is a third of a pixel. So the fit also models what
would otherwise pass for size: blur, the camera's response to light, uneven light, and the tag's surroundings.
All tags are fitted at once, by Gauss-Newton steps. Lengths within a tag are in modules, from its centre.
"""

import cv2
import numpy as np
from scipy.special import ndtr

from cospal_agent.robot.camera.tags import INKED, MODULES

AXIS = np.arange(-3.375, 3.5, 0.25, dtype=np.float32)  # the samples reach half way into the white margin
EDGES = np.arange(INKED + 1, dtype=np.float32) - INKED / 2
ACROSS, DOWN = np.meshgrid(AXIS, AXIS)
GRID = np.stack([ACROSS.ravel(), DOWN.ravel(), np.ones(ACROSS.size, np.float32)])
SQUARE = np.array([(-3, -3, 1), (3, -3, 1), (3, 3, 1), (-3, 3, 1)], float)  # in ArUco's order of corners
LINEAR = (np.arange(256, dtype=np.float32) / 255) ** 2.2  # light for each grey level, as webcams encode it
# Light may vary over a tag as any cubic does, which is enough for the soft edge of a shadow.
SHADES = np.array([(ACROSS / 3) ** m * (DOWN / 3) ** n for m in range(4) for n in range(4 - m) if m + n])
DARKNESS = 0.9  # the share of the light that ink takes
BLURS = (0.1, 0.3, 0.7)  # the least, the first guess and the most
MOTION, SOFTNESS, SHADE = slice(1, 7), slice(7, 9), slice(12, 21)  # among the terms; the pattern is first
STEPS = 3  # a fourth gains nothing
WRONG_MODULE = 0.3  # the share of the contrast by which a module may differ from the pattern


def align(grey: np.ndarray, inks: np.ndarray, rough: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Refine the corners `rough` (tags, 4, 2) of the patterns `inks` (tags, 6, 6), which are 1 where black.

    Returns the corners, and each tag's misfit: its residual over its contrast. That is infinite where any
    module differs from the pattern, as in another tag or one that is partly hidden.
    """
    light = cv2.LUT(grey, LINEAR)
    warps = (np.linalg.pinv(SQUARE) @ rough).transpose(0, 2, 1)  # (tags, 2, 3), from modules to pixels
    blur = np.full((len(inks), 2), BLURS[1], np.float32)  # across and down
    lit = np.ones((len(inks), ACROSS.size), np.float32)  # how the light falls on each tag
    for _ in range(STEPS):
        x, y = (warps.astype(np.float32) @ GRID).transpose(1, 0, 2)
        samples = cv2.remap(light, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        samples = samples / (lit * (samples.mean(1, keepdims=True) + 1e-6))
        across, down = _profiles(blur[:, 0]), _profiles(blur[:, 1])
        terms = _terms(inks, across, down, blur)
        normal = terms @ terms.transpose(0, 2, 1) + 1e-4 * np.eye(terms.shape[1])
        weights = np.linalg.solve(normal, terms @ samples[..., None])[..., 0].astype(np.float32)
        contrast = np.maximum(-weights[:, :1], 1e-3)
        shifts = (weights[:, MOTION] / contrast).clip(-0.5, 0.5).reshape(-1, 2, 3)
        warps = warps + warps[..., :2] @ shifts
        blur = np.sqrt((blur**2 - 2 * weights[:, SOFTNESS] / contrast).clip(BLURS[0] ** 2, BLURS[2] ** 2))
        lit *= (1 + DARKNESS * (weights[:, SHADE] / contrast) @ SHADES.reshape(len(SHADES), -1)).clip(0.5, 2)
    residual = ((samples - (weights[:, None] @ terms)[:, 0]) / contrast).reshape(-1, *ACROSS.shape)
    energy = (down[0] ** 2).sum(1)[:, :, None] * (across[0] ** 2).sum(1)[:, None]
    errors = down[0].transpose(0, 2, 1) @ residual @ across[0] / energy
    wrong = abs(errors).max((1, 2)) > WRONG_MODULE
    return SQUARE @ warps.transpose(0, 2, 1), np.where(wrong, np.inf, errors.std((1, 2)))


def _profiles(blur: np.ndarray) -> np.ndarray:
    """How each module spreads along an axis, and two derivatives of that: (3, tags, samples, modules)."""
    width = blur[:, None, None]
    z = (AXIS[:, None] - EDGES) / width
    bell = np.exp(-z * z / 2) / (width * np.float32(np.sqrt(2 * np.pi)))
    return -np.diff([ndtr(z), bell, -z * bell / width], axis=-1)


def _terms(inks: np.ndarray, across: np.ndarray, down: np.ndarray, blur: np.ndarray) -> np.ndarray:
    """The pictures of which a tag's samples are a weighted sum: (tags, terms, samples)."""

    def ink(in_x: int, in_y: int) -> np.ndarray:
        return down[in_y] @ inks @ across[in_x].transpose(0, 2, 1)

    plain, slope_x, slope_y = ink(0, 0), ink(1, 0), ink(0, 1)
    motion = [slope * by for slope in (slope_x, slope_y) for by in (ACROSS, DOWN, 1)]
    softness = [ink(2, 0), ink(0, 2), ink(1, 1)]
    lighting = [1, plain * (1 - plain), *((1 - DARKNESS * plain) * shade for shade in SHADES)]
    beyond = ndtr((np.stack([AXIS, -AXIS])[:, None, None] - MODULES / 2) / blur[..., None])
    surroundings = [*beyond[:, :, 0, None, :], *beyond[:, :, 1, :, None]]
    terms = np.broadcast_arrays(plain, *motion, *softness, *lighting, *surroundings)
    return np.stack(terms, axis=1, dtype=np.float32).reshape(len(inks), len(terms), -1)

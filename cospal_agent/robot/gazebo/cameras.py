"""Gazebo's cameras, and the tags that they see."""

import cmath
import math
from collections.abc import Iterator
from pathlib import Path
from random import Random
from xml.etree.ElementTree import Element

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from cospal_agent.robot.camera.tags import Tags, pattern
from cospal_agent.robot.gazebo import sdf
from cospal_agent.robot.gazebo.sdf import tag
from cospal_agent.robot.gazebo.settings import GazeboSettings

ONLOOKER, BOARD_CAMERA, TRIGGER = "camera", "board_camera", "/board_camera/trigger"
VIEWPOINT = (1.6, -0.9, 1.04, 0, 0.485, 2.515)  # of the onlooker
WIDTH, HEIGHT, FIELD = 1280, 720, math.radians(60)  # a cheap webcam
NOISE = 5.0  # the standard deviation of each colour of each pixel, of 255
PAPER, INK = 235, 30  # grey levels
PAPER_THICKNESS = 0.0001


def models(settings: GazeboSettings, middle: tuple[float, float, float]) -> Iterator[Element]:
    """The cameras that `settings` asks for. `middle` is that of the board."""
    if settings.camera or settings.board_camera:
        yield sdf.system("sensors", render_engine="ogre2")
    image = tag("image", width=WIDTH, height=HEIGHT, anti_aliasing=4)
    if settings.camera:
        yield _camera(ONLOOKER, VIEWPOINT, tag("camera", image, horizontal_fov=0.95), update_rate=2)
    if settings.board_camera:  # rendering without a graphics card is slow, so it waits to be asked
        lens = tag("camera", image, horizontal_fov=FIELD, triggered=True, trigger_topic=TRIGGER)
        yield _camera(BOARD_CAMERA, next(mounts(settings.camera_seed, middle)), lens)


def mounts(seed: int, middle: tuple[float, float, float]) -> Iterator[tuple[float, ...]]:
    """Poses for the board's camera, as someone might clamp it: roughly overhead, and roughly aimed."""
    rng = Random(seed)
    while True:
        aside = cmath.rect(rng.uniform(0.03, 0.15), rng.uniform(0, math.tau))
        offset = np.array([aside.real, aside.imag, rng.uniform(0.85, 0.95)])
        forward = np.array([rng.uniform(-0.02, 0.02), rng.uniform(-0.02, 0.02), 0]) - offset
        roll = rng.uniform(-0.2, 0.2) + rng.choice((0, math.pi))
        left = (math.sin(roll), math.cos(roll), 0)
        turn = Rotation.align_vectors([forward, left], [(1, 0, 0), (0, 1, 0)], weights=(np.inf, 1))[0]
        yield (*(middle + offset).tolist(), *turn.as_euler("xyz").tolist())


def intrinsics() -> list[float]:
    """The matrix K of the board's camera, row by row."""
    focal = WIDTH / 2 / math.tan(FIELD / 2)
    return [focal, 0.0, (WIDTH - 1) / 2, 0.0, focal, (HEIGHT - 1) / 2, 0.0, 0.0, 1.0]


class SensorNoise:
    """A sensor's noise. Gazebo's own <noise> leaves the frames of this renderer unchanged."""

    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._stock = self._rng.normal(0, NOISE, 2 * WIDTH * HEIGHT * 3).round().astype(np.int8)

    def added_to(self, pixels: bytes) -> bytes:
        """Each frame takes another stretch of the stock, which is far quicker than new numbers."""
        start = self._rng.integers(len(self._stock) - len(pixels))
        noise = self._stock[start : start + len(pixels)]
        return (np.frombuffer(pixels, np.uint8) + noise).clip(0, 255).astype(np.uint8).tobytes()


class Stickers:
    """The tags as visuals, whose textures are written to `folder`."""

    def __init__(self, tags: Tags, side: float, folder: Path) -> None:
        self._tags, self._side, self._folder = tags, side, folder

    def on_piece(self, name: str) -> Element:
        return self._visual(self._tags.of_piece[name], 0)

    def on_board(self) -> Iterator[Element]:
        return (self._visual(number, place) for number, place in self._tags.places.items())

    def _visual(self, number: int, place: complex) -> Element:
        texture = self._folder / f"tag_{number}.png"
        cv2.imwrite(str(texture), np.where(np.dstack([pattern(number, 32)] * 3), PAPER, INK).astype(np.uint8))
        plane = tag("plane", normal=(0, 0, 1), size=(self._side, self._side))
        paper = tag("pbr", tag("metal", albedo_map=texture, metalness=0, roughness=1))
        material = tag("material", paper, ambient=(1, 1, 1, 1), diffuse=(1, 1, 1, 1))
        pose = (place.real, place.imag, PAPER_THICKNESS, 0, 0, 0)
        return tag(
            "visual", tag("geometry", plane), material, name=f"tag_{number}", pose=pose, cast_shadows=False
        )


def _camera(name: str, pose: tuple[float, ...], lens: Element, **fields: object) -> Element:
    sensor = sdf.typed("camera", tag("sensor", lens, name=name, topic=f"/{name}", **fields))
    return tag("model", tag("link", sensor, name="body"), name=name, static=True, pose=pose)

"""Random boards rendered by Gazebo, from random places, to score the camera's reader on a second renderer."""

import math
import queue
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from benchmarks.camera_renderer import Poses, expose, lay_out, random_shot, scattered
from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.camera.alignment import LINEAR
from cospal_agent.robot.camera.lens import Lens
from cospal_agent.robot.camera.memory import DOUBTFUL_LOOKS
from cospal_agent.robot.gazebo import cameras, scene
from cospal_agent.robot.gazebo.arm_model import arm_home
from cospal_agent.robot.gazebo.settings import GazeboSettings
from cospal_agent.robot.gazebo.simulator import Simulator

SETTLE = 0.1  # simulated seconds


def scenes(board: Board, seed: int) -> Generator[tuple[Board, Poses, Lens, Iterator[np.ndarray]], None, None]:
    """Gazebo gives the shapes and shadows. Light, blur and noise are then varied as in the quick one."""
    rng, frames = np.random.default_rng(seed), queue.Queue[tuple[float, bytes]]()
    lens = Lens.from_info(cameras.intrinsics(), [], "")
    with closing(Simulator(board, GazeboSettings(board_camera=True))) as gazebo:
        gazebo.on_joints(lambda *_: None)
        gazebo.on_image(cameras.BOARD_CAMERA, lambda seconds, image: frames.put((seconds, image.data)))

        def render(after: float) -> np.ndarray:
            while True:
                gazebo.trigger()
                with suppress(queue.Empty):
                    seconds, pixels = frames.get(timeout=10)
                    if seconds >= after:
                        return np.frombuffer(pixels, np.uint8).reshape(cameras.HEIGHT, cameras.WIDTH, 3)

        while not gazebo.ready:
            render(0)
        home = arm_home("ur5e")
        aside = np.add(list(home.values()), (math.pi / 2, 0, 0, 0, 0, 0))
        gazebo.follow("arm", list(home), np.linspace(list(home.values()), aside, 250))
        render(gazebo.time + 2)
        for mount in cameras.mounts(seed, scene.middle(board)):
            layout = scattered(board, rng)
            poses = lay_out(layout, rng, in_holes=0.0005)
            places = {
                scene.model_name(piece): (
                    *np.add(poses[piece.name][:3], scene.ORIGIN),
                    0,
                    0,
                    poses[piece.name][3],
                )
                for piece in layout.pieces
            }
            gazebo.place({cameras.BOARD_CAMERA: mount, **places})
            light = LINEAR[cv2.cvtColor(render(gazebo.time + SETTLE), cv2.COLOR_RGB2GRAY)]
            frame = partial(expose, light, replace(random_shot(rng), size=light.shape[::-1]), rng)
            yield layout, poses, lens, (frame() for _ in range(DOUBTFUL_LOOKS))

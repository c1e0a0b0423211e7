"""A camera over the fake table: the real reader, on frames from the quick renderer."""

import numpy as np

from benchmarks.camera_renderer import Shot, draw, expose
from cospal_agent.robot.camera.memory import CameraMemory
from cospal_agent.robot.camera.reader import Reader
from cospal_agent.robot.geometry import rectangle
from cospal_agent.robot.settings import PhysicalSettings
from cospal_agent.robot.world import PhysicalWorld
from cospal_agent.world import HardwareFault
from test.arm.fake_table import BOARD, FakeRig, Table

SETTINGS = PhysicalSettings(
    tracker={"source": "camera", "stale_after": 60}, motion={"board_pose": FakeRig.ARM_POSE}
)
OVERHEAD = Shot(size=(960, 540), field=0.95, place=(0.1, 0.3, 0.85))


class FakeCamera:
    """It takes a frame only when asked. The arm hides a strip from its base to its hand."""

    def __init__(self, table, shot=OVERHEAD):
        self.table, self.shot, self.dead, self.frames = table, shot, False, 0
        self._reader = Reader(table.board, SETTINGS.table, SETTINGS.tracker)
        self._time, self._rng = 0.0, np.random.default_rng(0)
        self.trigger()

    def now(self):
        self._time += 0.25
        return self._time

    def view(self):
        if self.dead:
            raise HardwareFault("the camera is stale")
        return self._view

    def trigger(self):
        x, y = self.table.hand[:2]
        poses = {name: tuple(at) for name, at in self.table.pieces.items()}
        scene = draw(self.table.board, poses, self.shot, arm=rectangle(complex(x - 0.2, y), 0.5, 0.12))
        self.frames += 1
        self._view = self._reader.read(expose(scene, self.shot, self._rng), self.shot.lens(), self.now())


def set_up(board=BOARD, shot=OVERHEAD, file=None):
    """Not yet started. The world is told the `file`, whose pieces need not be where `board` has them."""
    table = Table(board)
    rig, camera = FakeRig(table), FakeCamera(table, shot)
    memory = CameraMemory(file or board, camera, SETTINGS.table, SETTINGS.tracker)
    return PhysicalWorld(file or board, rig, memory, SETTINGS), rig, camera, table

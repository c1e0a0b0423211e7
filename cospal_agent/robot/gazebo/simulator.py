"""Gazebo itself: its processes, and its topics in plain Python terms."""

import importlib
import math
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.gazebo import cameras, scene
from cospal_agent.robot.gazebo.arm_model import FINGERS_HOME, arm_home
from cospal_agent.robot.gazebo.settings import GazeboSettings
from lab_common.errors import InputError

RELEASES = {"9": ("gz.transport14", "gz.msgs11"), "8": ("gz.transport13", "gz.msgs10")}  # Ionic, Harmonic
JOINT_RATE = 80  # a second of wall time
SHORTEST_PERIOD = 0.018  # simulated seconds between messages, so that a slow simulation sends fewer
TOUCH_GAP = 0.5  # seconds without contact, after which the next counts as another
PATIENCE = 20  # seconds
NO_GAZEBO = "Gazebo Ionic or Harmonic, with its Python bindings, is missing: run `make gazebo`"


def _installed() -> tuple[str, str, Any, str]:
    """PATH for `gz`, the major version of its simulator, the transport module, and the messages' package."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    for version, (transport, messages) in RELEASES.items():
        try:
            module = importlib.import_module(transport)
        except ModuleNotFoundError:
            continue
        if shutil.which("gz", path=path):
            return path, version, module, messages
    raise InputError(NO_GAZEBO)


class Simulator:
    """A running Gazebo. The callbacks get simulated time first, and run on Gazebo's threads."""

    def __init__(self, board: Board, settings: GazeboSettings) -> None:
        # Gazebo stays on this machine unless told otherwise, and apart from any other that runs here.
        os.environ.setdefault("GZ_IP", "127.0.0.1")
        self.partition = os.environ["GZ_PARTITION"] = f"induction_lab_{os.getpid()}"
        path, version, self._transport, self._messages = _installed()
        self._environment = {**os.environ, "PATH": path}
        self._board = board
        self._names = {scene.model_name(piece): piece.name for piece in board.pieces}
        self._home = arm_home(settings.arm) | FINGERS_HOME
        self.time = 0.0
        self.joints: dict[str, tuple[float, float]] = {}  # position and velocity
        self.board_contacts = 0
        self._touched_at = -math.inf
        self._poses: dict[str, Any] = {}
        self._poses_changed = threading.Condition()
        self._closing, self._closed = threading.Lock(), False

        self._node = self._transport.Node()
        trajectory = self._message("joint_trajectory", "JointTrajectory")
        self._controllers = {
            n: self._node.advertise(f"/{n}/trajectory", trajectory) for n in ("arm", "gripper")
        }
        self._trigger = self._node.advertise(cameras.TRIGGER, self._message("boolean", "Boolean"))
        self._node.subscribe_raw(
            "/contacts", self._on_contacts, "gz.msgs.Contacts", self._transport.SubscribeOptions()
        )

        self._folder = tempfile.TemporaryDirectory(prefix="induction_lab_")
        world = Path(self._folder.name) / "world.sdf"
        world.write_text(scene.world_sdf(board, settings, world.parent), encoding="utf-8")
        rendering = ["--headless-rendering"] if settings.camera or settings.board_camera else []
        gz_sim = ["gz", "sim", "--force-version", version, "-v", "1"]
        self.server = self._launch(*gz_sim, "-s", "-r", *rendering, str(world))
        self._window = self._launch(*gz_sim, "-g") if settings.window else None

    @property
    def ready(self) -> bool:
        return bool(self.joints) and all(each.has_connections() for each in self._controllers.values())

    def on_joints(self, callback: Callable[[float, Mapping[str, tuple[float, float]]], None]) -> None:
        def receive(model: Any) -> None:
            self.time = _seconds(model)
            self.joints = {
                joint.name: (self._home[joint.name] + joint.axis1.position, joint.axis1.velocity)
                for joint in model.joint
                if joint.name in self._home
            }
            callback(self.time, self.joints)

        self._subscribe("/joints", self._message("model", "Model"), receive, JOINT_RATE)

    def on_poses(self, callback: Callable[[float, Mapping[str, Any]], None]) -> None:
        def receive(poses: Any) -> None:
            with self._poses_changed:
                self._poses = {self._names[p.name]: p for p in poses.pose if p.name in self._names}
                self._poses_changed.notify_all()
            callback(_seconds(poses), self._poses)

        self._subscribe(f"/world/{scene.WORLD}/dynamic_pose/info", self._message("pose_v", "Pose_V"), receive)

    def on_image(self, camera: str, callback: Callable[[float, Any], None]) -> None:
        kind = self._message("image", "Image")
        self._subscribe(f"/{camera}", kind, lambda image: callback(_seconds(image), image), period=0)

    def trigger(self) -> None:
        """Have the board's camera render one frame."""
        self._trigger.publish(self._message("boolean", "Boolean")(data=True))

    def follow(self, controller: str, joints: Sequence[str], steps: np.ndarray) -> None:
        """Have a controller go through `steps`, one row of joint positions for each time step."""
        message = self._message("joint_trajectory", "JointTrajectory")(joint_names=joints)
        for n, positions in enumerate((steps - [self._home[joint] for joint in joints]).tolist()):
            when = message.points.add(positions=positions).time_from_start
            when.sec, when.nsec = divmod(round(n * scene.TIME_STEP * 1e9), 10**9)
        self._controllers[controller].publish(message)

    def reset(self) -> bool:
        """Put the pieces where the board's file has them, and say whether they got there."""
        places = {piece.name: scene.starting_pose(self._board, piece) for piece in self._board.pieces}

        def in_place() -> bool:
            at = {name: (pose.position.x, pose.position.y) for name, pose in self._poses.items()}
            return bool(at) and all(math.dist(at[name], places[name][:2]) < 0.002 for name in at)

        self.place({model: (*places[name][:3], 0, 0, places[name][3]) for model, name in self._names.items()})
        with self._poses_changed:
            self._poses = {}
            return self._poses_changed.wait_for(in_place, PATIENCE)

    def place(self, poses: Mapping[str, Sequence[float]]) -> None:
        """Move models, by name, to x, y, z, roll, pitch and yaw."""
        request = self._message("pose_v", "Pose_V")()
        for model, pose in poses.items():
            position = dict(zip("xyz", pose[:3], strict=True))
            turn = dict(zip("xyzw", Rotation.from_euler("xyz", pose[3:]).as_quat(), strict=True))
            request.pose.add(name=model, position=position, orientation=turn)
        # From this process a request would time out: the bindings hold Python's lock while they wait, and
        # the thread that would take the reply is waiting for that lock to run a subscription's callback.
        service = ["-s", f"/world/{scene.WORLD}/set_pose_vector", "--timeout", str(PATIENCE * 1000)]
        types = ["--reqtype", "gz.msgs.Pose_V", "--reptype", "gz.msgs.Boolean"]
        self._launch("gz", "service", *service, *types, "--req", str(request)).wait()

    def close(self) -> None:
        """No callback runs after this, though messages may still be queued."""
        with self._closing:
            self._closed = True
        for process in filter(None, (self._window, self.server)):
            process.kill()  # it has nothing to save
            process.wait()
        for topic in self._node.subscribed_topics():
            self._node.unsubscribe(topic)
        self._folder.cleanup()

    def _on_contacts(self, contacts: bytes, _info: object) -> None:
        """Called at every step while a piece is held, so the names are sought without decoding."""
        if b"board::" in contacts or b"table::" in contacts:
            self.board_contacts += self.time - self._touched_at > TOUCH_GAP
            self._touched_at = self.time

    def _subscribe(
        self,
        topic: str,
        kind: Any,
        callback: Callable[[Any], None],
        rate: int = 0,
        period: float = SHORTEST_PERIOD,
    ) -> None:
        options = self._transport.SubscribeOptions()
        if rate:
            options.msgs_per_sec = rate
        last = -math.inf

        def receive(message: Any) -> None:
            nonlocal last
            with self._closing:
                if not self._closed and abs(_seconds(message) - last) >= period:
                    last = _seconds(message)
                    callback(message)

        self._node.subscribe(kind, topic, receive, options)

    def _message(self, file: str, name: str) -> Any:
        return getattr(importlib.import_module(f"{self._messages}.{file}_pb2"), name)

    def _launch(self, *command: str) -> subprocess.Popen:
        """A child that a terminal's Ctrl-C does not reach, and that ends even if this process is killed."""
        return subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", *command],
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            process_group=0,
        )


def _seconds(message: Any) -> float:
    return message.header.stamp.sec + message.header.stamp.nsec / 1e9

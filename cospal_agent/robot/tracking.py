"""Perception from a pose for each piece, as motion capture gives. The noise is measured, and averaged out."""

import math
import threading
import time
from collections import deque
from collections.abc import Mapping
from statistics import median
from typing import NamedTuple, Protocol

import numpy as np
from scipy.spatial.transform import Rotation

from cospal_agent.games.sorter.board import Board, Column
from cospal_agent.robot.arm import POLL, Check
from cospal_agent.robot.perception import NUDGE, LostPiece, Perception, Pieces, Seen
from cospal_agent.robot.settings import TableSettings, TrackerSettings, required

RESTLESS_AFTER = 5.0  # seconds of movement after which a piece is given up on
PRECISION = 0.00025  # m; poses are averaged until their mean is this good, a sixth of a hole's play
NOISIEST = 0.002  # m; more than this is movement, since it would take too many poses to average
JUMP = 5.5  # standard deviations from the mean; noise goes further once in a million poses
REMEMBERED = 31  # poses from which the noise is measured
BEND = math.sqrt(6)  # a second difference has this many times the noise of one pose


class PieceSighting(NamedTuple):
    """The centre of a piece's top, in the tracker's frame."""

    time: float
    position: tuple[float, float, float]
    quaternion: tuple[float, float, float, float]  # x, y, z, w


class Tracker(Protocol):
    def now(self) -> float:
        """The present, on the clock that stamps the sightings."""

    def sightings(self) -> Mapping[str, PieceSighting]:
        """The newest sighting of every piece, by name. HardwareFault if one is missing or stale."""


class PieceTrack:
    """The poses of one piece since it last moved. A pose is (3, 3): its place, its x axis and its z axis."""

    def __init__(self, radius: float) -> None:
        self._radius = radius  # at which a turn counts as a shift
        self._poses: deque[np.ndarray] = deque(maxlen=round((NOISIEST / PRECISION) ** 2))
        self._latest: deque[np.ndarray] = deque(maxlen=3)
        self._bends: deque[float] = deque(maxlen=REMEMBERED)
        self._anchor = np.full(3, np.inf)  # where it came to rest
        self.noise, self.held = 0.0, False
        self.since = self.time = -math.inf

    def add(self, stamp: float, pose: np.ndarray) -> None:
        self._measure_noise(pose)
        self.time = stamp
        if math.dist(pose[0], self._anchor) > max(NUDGE, JUMP * self.noise):
            self._poses.clear()
            self.since = stamp
        self._poses.append(pose)
        if len(self._poses) <= self._needed:
            self._anchor = np.mean(self._poses, axis=0)[0]

    def restart(self) -> None:
        """Average only the poses that are still to come."""
        self._poses.clear()

    @property
    def is_precise(self) -> bool:
        return len(self._poses) >= self._needed

    def seen(self) -> Seen:
        poses = list(self._poses)[-self._needed :] or [self._latest[-1]]
        (x, y, z), along, up = np.mean(poses, axis=0).tolist()
        yaw, tilt = math.atan2(along[1], along[0]), math.atan2(math.hypot(*up[:2]), up[2])
        return Seen(x, y, z, yaw, tilt, self.time)

    @property
    def _needed(self) -> int:
        return max(1, round((self.noise / PRECISION) ** 2))

    def _measure_noise(self, pose: np.ndarray) -> None:
        """From second differences, which steady movement does not show in, and their median, nor jumps."""
        self._latest.append(pose)
        if len(self._latest) == 3 and not self.held:
            shift, turn, _ = np.linalg.norm(self._latest[0] - 2 * self._latest[1] + pose, axis=1)
            self._bends.append(max(shift / 1.54, turn * self._radius / 1.18))  # the medians of chi, 3 and 2
            self.noise = min(NOISIEST, median(self._bends) / BEND)


class PoseTracking(Perception):
    def __init__(
        self, board: Board, tracker: Tracker, table: TableSettings, settings: TrackerSettings
    ) -> None:
        super().__init__(board, table, settings)
        pose = required(settings.board_pose, "tracker.board_pose")
        self._tracker, self._origin = tracker, np.array(pose[:3])
        self._axes = Rotation.from_euler("xyz", pose[3:], degrees=True).as_matrix()
        self._lock = threading.Lock()
        self._tracks = {piece.name: PieceTrack(table.pitch / 2) for piece in board.pieces}
        self._seen: Pieces = {}

    def glance(self) -> Pieces:
        with self._lock:
            sightings = self._tracker.sightings()
            if news := {name: at for name, at in sightings.items() if at.time != self._tracks[name].time}:
                stamps, positions, quaternions = zip(*news.values(), strict=True)
                frames = self._axes.T @ Rotation.from_quat(quaternions).as_matrix()
                places = (np.array(positions) - self._origin) @ self._axes
                poses = np.stack([places, frames[..., 0], frames[..., 2]], axis=1)
                for name, stamp, pose in zip(news, stamps, poses, strict=True):
                    self._tracks[name].add(stamp, pose)
                self._seen = {**self._seen, **{name: self._tracks[name].seen() for name in news}}
            return self._seen

    def look(self, check: Check) -> Pieces:
        asked = self._tracker.now()
        while True:
            check()
            if all(seen.time >= asked for seen in self.glance().values()):
                break
            time.sleep(POLL)
        with self._lock:
            for track in self._tracks.values():
                if track.noise > PRECISION:
                    track.restart()
        return self._steady(check, 0)

    def at_rest(self, check: Check) -> Pieces:
        return self._steady(check, self._settings.settle)

    def noise(self) -> float:
        return max(track.noise for track in self._tracks.values())

    def picked_up(self, name: str) -> None:
        self._tracks[name].held = True

    def released(self, name: str, column: Column | None = None) -> None:
        self._tracks[name].held = False

    def _steady(self, check: Check, settle: float) -> Pieces:
        """Wait until no piece has moved for `settle` seconds, and each has enough poses to average."""
        pieces = self.glance()
        began = self._tracker.now()
        while unsteady := [
            name
            for name, track in self._tracks.items()
            if abs(track.time - track.since) < settle or not track.is_precise
        ]:
            for name in unsteady:
                if self._tracks[name].since > began + settle + RESTLESS_AFTER:
                    raise LostPiece(
                        f"{name} does not come to rest, or its noise is over {NOISIEST * 1000:.0f} mm"
                    )
            time.sleep(POLL)
            check()
            pieces = self.glance()
        return pieces

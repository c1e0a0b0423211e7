"""Perception through a camera: what it shows now, and what it showed of the pieces that are hidden since."""

import math
import threading
import time

from cospal_agent.games.sorter.board import Board, Column
from cospal_agent.robot.arm import POLL, Check
from cospal_agent.robot.camera.occlusion import Occlusion
from cospal_agent.robot.camera.view import Camera, View
from cospal_agent.robot.geometry import Geometry
from cospal_agent.robot.perception import LostPiece, Perception, Pieces, Seen, Unseen, wrapped
from cospal_agent.robot.settings import TableSettings, TrackerSettings
from cospal_agent.world import HardwareFault
from lab_common.health import Health, Level

LOOKS = 3  # frames in which a piece is sought, before the arm is asked to move
DOUBTFUL_LOOKS = 10  # for a piece that is in sight but in doubt, since the camera averages its frames
LATE_AFTER = 5.0  # seconds, beyond the time in which the camera goes stale, to wait for a new frame


class Astray(Unseen, LostPiece):
    """A piece seems to be in no cell. The arm's shadow may make it seem so, so the arm first moves away."""


class CameraMemory(Perception):
    """A hidden piece is taken to be where it was, for as long as only the arm can have touched the board."""

    sees_hand = False

    def __init__(self, board: Board, camera: Camera, table: TableSettings, settings: TrackerSettings) -> None:
        super().__init__(board, table, settings)
        self._camera, self._geometry = camera, Geometry(board.shape, table)
        self._names = [piece.name for piece in board.pieces]
        self._lock = threading.RLock()
        self._view = View(stamp=-math.inf)
        self._place: tuple[float, float, float] | None = None  # the camera's, when it was last known
        self._known: dict[str, Seen] = {}  # replaced, never changed: callers keep what they were given
        self._held: str | None = None
        self._moving: str | None = None  # from its grasp until it is first looked for
        self._dropped: dict[str, Column] = {}  # where pieces were let go that have not been seen since
        self._fresh_from = -math.inf  # frames before this time show the board as it no longer is
        self._glanced = time.monotonic()
        self._covers: set[str] = set()  # the tops of the stacks, when the whole board was last vouched for
        self._watched = True  # every frame since then has shown them
        self._tampered = False  # someone may have changed what is hidden

    def glance(self) -> Pieces:
        with self._lock:
            view = self._camera.view()
            self._watched &= time.monotonic() - self._glanced <= self._settings.stale_after
            self._glanced = time.monotonic()
            if view.stamp != self._view.stamp:
                self._view, self._place = view, view.camera or self._place
                self._take_in(view)
            return self._known

    def look(self, check: Check) -> Pieces:
        self._await(max(self._camera.now(), self._fresh_from), check)
        return self.glance()

    def at_rest(self, check: Check) -> Pieces:
        since = self._await(self._fresh_from, check).stamp
        looks, self._moving = 1, None
        while True:
            with self._lock:
                view = self._view
                try:
                    return self._vouch(since)
                except (LostPiece, Unseen):
                    in_doubt = any(found.trouble for found in view.pieces.values())
                    if looks >= (DOUBTFUL_LOOKS if in_doubt else LOOKS):
                        raise
            looks += 1
            self._await(math.nextafter(view.stamp, math.inf), check)

    def board(self) -> Board:
        """From memory, so one poor frame does not lose it."""
        with self._lock:
            known = self.glance()
            self._occlusion().check_complete(self._unknown(), self._dropped)
            return self.snap(known)

    def health(self) -> Health:
        health, view = super().health(), self._view
        if self._moving and health.level != Level.ERROR:  # the arm hides things, as it must
            return Health(health.name, Level.OK, f"will look for {self._moving} next", health.values)
        troubles = [found.trouble for name, found in view.pieces.items() if name != self._held]
        if health.level == Level.OK and (trouble := view.trouble or max(troubles, default="")):
            return Health(health.name, Level.WARN, trouble, health.values)
        return health

    def noise(self) -> float:
        return self._view.noise

    def resume(self) -> None:
        with self._lock:
            self.glance()
            self._tampered |= not self._watched
            self.arm_moved()

    def picked_up(self, name: str) -> None:
        with self._lock:
            self._held = self._moving = name
            self._known = {other: seen for other, seen in self._known.items() if other != name}

    def released(self, name: str, column: Column | None = None) -> None:
        with self._lock:
            self._held = None
            self._dropped |= {name: column} if column else {}
            self._fresh_from = self._camera.now() + self._settings.settle

    def arm_moved(self) -> None:
        with self._lock:
            self._fresh_from = max(self._fresh_from, self._camera.now())

    def _await(self, stamp: float, check: Check) -> View:
        """The first view of a frame that was taken at `stamp` or later."""
        deadline = time.monotonic() + self._settings.settle + self._settings.stale_after + LATE_AFTER
        asked_after = None
        while True:
            check()
            self.glance()
            if (view := self._view).stamp >= stamp:
                return view
            if asked_after is not view and self._camera.now() >= self._fresh_from:
                asked_after = view
                self._camera.trigger()
            if time.monotonic() > deadline:
                raise HardwareFault("the camera's frames are late, or its clock differs from the arm's")
            time.sleep(POLL)

    def _take_in(self, view: View) -> None:
        shown = {
            name: Seen(*found.pose, 0.0, view.stamp)
            for name, found in view.pieces.items()
            # An old frame may show a piece where it was before the arm took it.
            if found.pose and name != self._held and (name in self._known or view.stamp >= self._fresh_from)
        }
        if strangers := shown.keys() - self._names:
            raise HardwareFault(f"board_camera has another board file: it sees {min(strangers)}")
        self._watched &= self._covers <= shown.keys()
        self._tampered |= any(self._has_moved(name, seen) for name, seen in shown.items())
        self._dropped = {name: column for name, column in self._dropped.items() if name not in shown}
        hidden = {
            name: seen._replace(hidden=True)
            for name, seen in self._known.items()
            if name not in shown and not any(self._shows_through(seen, other) for other in shown.values())
        }
        self._known = hidden | shown

    def _has_moved(self, name: str, seen: Seen) -> bool:
        if (was := self._known.get(name)) is None:
            return False
        turn = abs(wrapped(seen.yaw - was.yaw)) * self._table.pitch / 2
        return max(seen.distance(was), turn) > self._settings.tolerance / 2

    def _shows_through(self, remembered: Seen, shown: Seen) -> bool:
        """Whether the remembered piece would cover the shown one, or take its place."""
        return math.dist(remembered[:2], shown[:2]) < self._table.pitch / 2 and remembered.z >= shown.z

    def _vouch(self, since: float) -> Pieces:
        """The pieces, if each is in a frame from `since` on, or is remembered where it cannot be seen."""
        if self._view.trouble:
            raise Unseen(self._view.trouble)
        self._check_findings(since)
        if self._tampered and not self._held:  # a full hand could not uncover them
            self._known = {name: seen for name, seen in self._known.items() if seen.time >= since}
            self._tampered = False
        occlusion = self._occlusion()
        for name, seen in self._known.items():
            if seen.time < since and not occlusion.hides(name):
                raise Unseen(f"{name} is not in view")
        occlusion.check_complete(self._unknown(), self._dropped)
        self._covers, self._watched = {n for n in occlusion.covers() if not self._known[n].hidden}, True
        return self._known

    def _check_findings(self, since: float) -> None:
        """Raise the trouble with a piece in sight, unless a frame from `since` on had it in a cell."""
        for name, found in self._view.pieces.items():
            is_settled = not found.pose and name in self._known and self._known[name].time >= since
            if found.trouble and name != self._held and not is_settled:
                raise (Astray if found.lost else Unseen)(found.trouble)

    def _unknown(self) -> list[str]:
        return [name for name in self._names if name not in self._known and name != self._held]

    def _occlusion(self) -> Occlusion:
        if not self._place:
            raise Unseen(self._view.trouble)
        return Occlusion(self._board, self._geometry, self._known, self._place, self.identify)

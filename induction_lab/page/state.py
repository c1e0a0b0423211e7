"""What the page knows of the lab, and how much of it is still true. Times come from `steady_time`."""

import math
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, NamedTuple

from pydantic_core import from_json

from induction_lab.page.camera import CameraState
from lab_common.health import Level
from lab_common.room import Room
from lab_common.settings import validated
from mdl_learner.recordings.dataset import room_from

STREAM_LIFE = 1.5  # for which a token, a pose or a classification counts
NODE_LIFE = 3.5  # for which a node counts as running after its last status; it sends one a second
HISTORY_SECONDS = 300
MAX_STATUSES = 200  # for each node, and nodes in all
MAX_DOCUMENT_LENGTH = 2_000_000

BRIDGE, LEARNER, AGENT = "sensor_bridge", "mdl_learner", "cospal_agent"

# The latched JSON topics, each named `<its node>/<its part of the view>`.
DOCUMENTS = (
    f"{LEARNER}/windows",
    f"{LEARNER}/model",
    f"{LEARNER}/recent",
    f"{AGENT}/board",
    f"{AGENT}/progress",
)


class DiagnosticEntry(NamedTuple):
    """One entry of /diagnostics."""

    name: str  # "/room_a/sensor_bridge: sensor_1"
    level: int
    message: str


class ScoreSample(NamedTuple):
    time: float
    probability: dict[str, float]


class PageView(NamedTuple):
    """The lab at one moment. Never changed once made, so that the server's thread can read it."""

    parts: dict[str, Any]  # by the name under which the browser gets each; None for what is not live
    history: tuple[ScoreSample, ...]


class Recent:
    """Values by key, which lapse unless they are renewed."""

    def __init__(self, life: float) -> None:
        self._life = life
        self._entries: dict[str, tuple[float, Any]] = {}

    def put(self, key: str, value: object, now: float) -> None:
        self._entries[key] = now, value

    def get(self, key: str, now: float) -> Any:
        heard, value = self._entries.get(key, (-math.inf, None))
        return value if now - heard <= self._life else None


class LabState:
    def __init__(self, namespace: str) -> None:
        self.room = Room()  # until room/layout says otherwise
        self.camera = CameraState()
        self._namespace = namespace
        self._streams = Recent(STREAM_LIFE)
        self._documents: dict[str, Any] = {}
        self._history: deque[ScoreSample] = deque(maxlen=HISTORY_SECONDS + 1)
        self._reports: dict[str, tuple[float, list[dict[str, Any]]]] = {}  # each node's newest, with its time

    def layout(self, text: str) -> None:
        """ValueError, and no change, if the text describes no room."""
        self.room = validated(Room, asdict(room_from(_parse(text))), "layout")

    def document(self, topic: str, text: str) -> None:
        """ValueError if the text is not JSON; what it replaces is gone all the same."""
        self._documents[topic] = None
        self._documents[topic] = _parse(text)

    def token(self, token: int, now: float) -> None:
        self._streams.put("token", token, now)

    def pose(self, robot: str, x: float, y: float, now: float) -> None:
        position = [round(x, 3), round(y, 3)] if math.isfinite(x + y) else None
        self._streams.put(f"pose/{robot}", position, now)

    def current(self, behaviour: str, now: float) -> None:
        self._streams.put("current", behaviour, now)

    def scores(self, probability: dict[str, float], reason: str, now: float) -> None:
        """`reason` says what speaks for the answer, or why that is unknown."""
        probability = {name: round(value, 3) for name, value in probability.items() if 0 <= value <= 1}
        self._streams.put("scores", {"probability": probability, "reason": reason}, now)
        if probability and (not self._history or int(now) > int(self._history[-1].time)):
            self._history.append(ScoreSample(round(now, 2), probability))

    def diagnostics(self, statuses: Iterable[DiagnosticEntry], now: float) -> None:
        """One message of /diagnostics, which all rooms share. It replaces its node's last report."""
        reports: dict[str, list[dict[str, Any]]] = {}
        for name, level, message in statuses:
            path, _, part = name.partition(": ")
            folder, slash, node = path.rpartition("/")
            if slash and (folder or "/") == self._namespace:
                entry = {"part": part, "level": min(level, int(Level.ERROR)), "message": message}
                reports.setdefault(node, []).append(entry)
        for node, entries in reports.items():
            if node in self._reports or len(self._reports) < MAX_STATUSES:
                self._reports[node] = now, entries[:MAX_STATUSES]

    def model(self) -> Any:
        return self._documents.get(f"{LEARNER}/model")

    def is_running(self, node: str, now: float) -> bool:
        return node in self._reports and now - self._reports[node][0] <= NODE_LIFE

    def view(self, now: float) -> PageView:
        parts = {
            "time": round(now, 2),
            "namespace": self._namespace,
            "room": self._floor_plan(),
            "robots": self._robots(now),
            "behaviour": self._behaviour(now),
            "health": [self._health(node, now) for node in self._nodes()],
            **self.camera.parts(now),
        }
        for topic in DOCUMENTS:
            node, _, part = topic.partition("/")
            parts[part] = self._documents.get(topic) if self.is_running(node, now) else None
        return PageView(parts, tuple(self._history))

    def _floor_plan(self) -> dict[str, Any]:
        names = [self.room.section_name(section) for section in range(self.room.section_count)]
        return {**asdict(self.room), "sections": names}

    def _robots(self, now: float) -> dict[str, Any] | None:
        """Each robot's section and position, as far as they are known. None while no token arrives."""
        if (token := self._streams.get("token", now)) is None:
            return None
        placed = 0 <= token < self.room.token_count
        positions = [self._streams.get(f"pose/{robot}", now) for robot in self.room.robots]
        return {
            "token": self.room.name(token) if placed else None,
            "sections": self.room.sections(token).tolist() if placed else [None] * len(self.room.robots),
            "positions": positions,
            "zones": [[z for z in self.room.zones if at and self.room.in_zone(z, at)] for at in positions],
        }

    def _behaviour(self, now: float) -> dict[str, Any] | None:
        name, scores = self._streams.get("current", now), self._streams.get("scores", now)
        return {"name": name, **scores} if name is not None and scores is not None else None

    def _nodes(self) -> list[str]:
        return list(dict.fromkeys([BRIDGE, LEARNER, AGENT, *self._reports]))

    def _health(self, node: str, now: float) -> dict[str, Any]:
        if node not in self._reports:
            return {"node": node, "state": "absent"}
        heard, statuses = self._reports[node]
        if self.is_running(node, now):
            return {"node": node, "state": "running", "statuses": statuses}
        return {"node": node, "state": "silent", "seconds": int(now - heard)}


def steady_time() -> float:
    """Runs on while the machine is suspended, so that what was heard ages then too."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def _parse(text: str) -> Any:
    if len(text) > MAX_DOCUMENT_LENGTH:
        raise ValueError(f"longer than the limit of {MAX_DOCUMENT_LENGTH:,} characters")
    return from_json(text)

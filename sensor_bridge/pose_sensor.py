"""Robots that are known by pose topics or tf, as one sensor."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lab_common.errors import InputError
from lab_common.health import Level
from lab_common.poses.cdr import DamagedMessageError, Messages
from lab_common.poses.floor import on_floor, up_axis
from lab_common.poses.frames import Tree, locate, moving_link, waits_for_motion
from lab_common.poses.links import (
    LINK_TYPES,
    MAX_LINKS,
    ODOMETRY_TYPE,
    TF_TYPE,
    Floats,
    FrameLink,
    decode_links,
)
from lab_common.poses.sources import (
    PoseSource,
    Rank,
    choose,
    describe_choice,
    is_odometry,
    match_robots,
    path_rank,
)
from lab_common.room import Room
from sensor_bridge.protocols.base import Sighting
from sensor_bridge.sensor import Sensor
from sensor_bridge.settings import SensorSettings

TRAIL = 300  # sightings of each robot, from which the vertical axis is told
PACE_SECONDS = 5.0  # over which stamps are compared with the bridge's clock
OFF_PACE = 1.3  # the factor by which they may differ
UNLOCALISED = 30.0  # seconds; a running localisation sends its tf many times in that, even when parked


class Latest(NamedTuple):
    """A link's newest message."""

    values: Floats
    stamp: float
    time: float  # when it came
    interval: float  # since the one before


class PoseSensor(Sensor):
    """`speed` is the robots' seconds in one of the bridge's. `resolve` gives a topic's full name."""

    def __init__(
        self,
        name: str,
        settings: SensorSettings,
        room: Room,
        stale_after: float,
        speed: float = 1.0,
        resolve: Callable[[str], str] = str,
    ) -> None:
        super().__init__(name, settings, room, stale_after)
        self.topics = [topic and resolve(topic) for topic in settings.topics]
        self.chosen: dict[str, PoseSource] = {}  # by the room's name for each robot
        self.stamp = 0.0  # of the newest sighting
        self._links: dict[FrameLink, Latest] = {}
        self._changed = False  # whether there are new links since the sources were chosen
        self._refusal = ""
        self._deserted: set[str] = set()  # topics that have lost their publishers
        self._last_poll = self._checked = -math.inf
        self._trails = {robot: deque[Floats](maxlen=TRAIL) for robot in room.robots}
        self._up: str | None = None  # as the motion shows it
        self._speed, self._pace, self._paced_from = speed, 1.0, (-math.inf, 0.0)

    def wanted(self, topic: str, kind: str) -> bool:
        if not any(self.topics):
            return kind in LINK_TYPES and path_rank(topic) is not Rank.OWN
        if kind == TF_TYPE:  # only odometry needs it, and it is costly to follow
            return any(link.kind == ODOMETRY_TYPE for link in self._links)
        return kind in LINK_TYPES and topic in self.topics

    def receive(self, topic: str, kind: str, payloads: Sequence[bytes]) -> None:
        """Take the serialised messages that have come since the last poll."""
        time = self._last_poll  # so that a pose which waited out a stall of this process is stale
        self._deserted.discard(topic)
        try:
            links = decode_links(Messages.of(payloads), topic, kind)
        except DamagedMessageError:
            self.complain(f"{topic} has a message that is no {kind}", time)
            return
        for link, (_, stamps, values) in links.items():
            before = self._links.get(link)
            if before and stamps[-1] and stamps[-1] == before.stamp and not link.static:
                if any(link == moving_link(source.chain) for source in self.chosen.values()):
                    self.complain(f"{topic} repeats an old pose; check that the tracker sees the robot", time)
            elif before or len(self._links) < MAX_LINKS:
                self._changed |= before is None
                self._links[link] = Latest(
                    values[-1:], stamps[-1], time, time - before.time if before else math.inf
                )

    def lose(self, topic: str) -> None:
        """Nobody publishes the topic any more, so its silence no longer means that a robot is parked."""
        self._deserted.add(topic)

    def poll(self, now: float) -> None:
        if self._changed:
            self._changed = False
            try:
                self.chosen, self._refusal = self._choose(), ""
            except InputError as error:
                self.chosen, self._refusal = {}, str(error)
        sightings = {
            robot: found for robot, source in self.chosen.items() if (found := self._locate(source, now))
        }
        self._check(sightings, now)
        for robot, (point, time) in sightings.items():
            if self._up in (None, self._room.up):
                self.see(Sighting(robot, *on_floor(point, self._room.up).tolist()), time)
        self._last_poll = now

    def _choose(self) -> dict[str, PoseSource]:
        sources = Tree({link: latest.time for link, latest in self._links.items()}).sources()
        chosen = self._asked_for(sources) if any(self.topics or self.settings.ids) else self._found(sources)
        if not any(self.topics) and any(is_odometry(source.frame) for source in chosen.values()):
            raise InputError(f"finds only {describe_choice(chosen)}; start the localisation in a map")
        return chosen

    def _asked_for(self, sources: list[PoseSource]) -> dict[str, PoseSource]:
        """Of the robots that the settings name, those that have been heard of."""
        robots, heard = self._room.robots, {}
        for robot, text in zip(robots, self.topics or self.settings.ids, strict=True):
            with suppress(InputError):
                if text and choose(sources, [text], robots):
                    heard[robot] = text
        if not heard:
            return {}
        return dict(zip(heard, choose(sources, list(heard.values()), robots).values(), strict=True))

    def _found(self, sources: list[PoseSource]) -> dict[str, PoseSource]:
        """Robots with the room's names count as they appear, and others once all are there."""
        robots = self._room.robots
        found = choose(sources, (), robots)
        if order := match_robots(list(found), robots):
            return {robot: list(found.values())[index] for robot, index in zip(robots, order, strict=True)}
        if not found.keys() <= set(robots):
            raise InputError(
                f"finds {describe_choice(found)}, but the room has {', '.join(robots)}; "
                f"name them so in the room file, or set {self.name}.ids"
            )
        return found

    def _locate(self, source: PoseSource, now: float) -> tuple[Floats, float] | None:
        """The robot's x, y and z and when that was known, if it is news."""
        latest = self._links[link := moving_link(source.chain)]
        parked = waits_for_motion(link, latest.interval) and link.topic not in self._deserted
        if latest.time < self._last_poll and not parked:
            return None
        if not parked:
            self.stamp = latest.stamp
        point = locate(source.chain, lambda link: (np.zeros(1), self._links[link].values), np.zeros(1))[0]
        return point, now if parked else latest.time

    def _check(self, sightings: dict[str, tuple[Floats, float]], now: float) -> None:
        """Watch the vertical axis until it is the room's, and the pace of the stamps."""
        if self._up != self._room.up and sightings:
            for robot, (point, _) in sightings.items():
                self._trails[robot].append(point)
            if now - self._checked >= 0.5:
                self._up = up_axis(np.array(trail) for trail in self._trails.values() if trail) or self._up
                self._checked = now
        time, stamp = self._paced_from
        if sightings and now - time >= PACE_SECONDS:
            steady = stamp and self.stamp > stamp and now - time < 2 * PACE_SECONDS
            self._pace = (self.stamp - stamp) / (now - time) / self._speed if steady else 1.0
            self._paced_from = now, self.stamp

    def _state(self, now: float) -> tuple[Level, str]:
        if self._refusal:
            return Level.ERROR, self._refusal
        if self._up not in (None, self._room.up):
            remedy = f"write `up: {self._up}` in the room file"
            return Level.ERROR, f"has {self._up} up, not {self._room.up}; {remedy}"
        level, message = super()._state(now)
        if level == Level.OK and not 1 / OFF_PACE < self._pace < OFF_PACE:
            level = Level.WARN
            message += f", but its stamps run at {self._pace:.2g} times the bridge's clock; publish /clock"
        if level == Level.OK and (link := self._silent_localisation(now)):
            level = Level.WARN
            message += f", but tf from {link.parent} to {link.child} has stopped, so positions drift"
        return level, f"{message}; {describe_choice(self.chosen)}" if self.chosen else message

    def _silent_localisation(self, now: float) -> FrameLink | None:
        links = (source.odometry for source in self.chosen.values())
        moving = (link for link in links if link and link.kind == TF_TYPE and not link.static)
        return next((link for link in moving if now - self._links[link].time > UNLOCALISED), None)

    def _trouble(self, now: float, complaint: str) -> str:
        asked = ", ".join(filter(None, self.settings.topics or self.settings.ids)) or "tf or any pose topic"
        return complaint or f"silent: no poses of {asked}; check the names, and that the tracker runs"

"""Symbols from positions: quantities that a person would name, at several time scales, in learned bands."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from lab_common.room import Room
from mdl_learner.measures import bands, motion_words
from mdl_learner.measures.kinematics import MotionQuantities, Walls
from mdl_learner.measures.source import ALL, Floats, Ints, Measure, Source, String, Structure, Timeline

# Time scales in readings: one step, 0.6 s, 2 s and 6 s. Each is about three times the last.
ALONE = {
    "speed": (1, 3, 10, 30),
    "path_speed": (10, 30),
    "top_speed": (30,),
    "lowest_speed": (30,),
    "straightness": (10, 30),
    "steadiness": (30,),
    "acceleration": (1, 3),
    "speeding_up": (3,),
    "turning": (1, 3, 10),
    "turning_left": (3,),
    "x": (0,),
    "y": (0,),
    "x_velocity": (3,),
    "y_velocity": (3,),
    "slant": (10,),
    "wall": (0,),
}
IN_PAIRS = {
    "distance": (0,),
    "least_distance": (30,),
    "greatest_distance": (30,),
    "closing": (1, 3, 10, 30),
    "approach": (1, 3, 10),
    "sideways": (3,),
    "bearing": (1, 3, 10),
    "alignment": (1, 3, 10),
    "relative_speed": (1, 3, 10),
    "circling": (10,),
    "faster": (3, 30),
    "share": (10, 30),
    "copying": (4,),
    "other_speed": (3,),
    "other_bearing": (3,),
    "trailing": (10,),
}
IN_GROUPS = {"spread": (0,)}
CHAINS = ("speed 3", "turning 3", "distance", "closing 3", "x", "y", "zone")  # whose order is worth a machine
PAIRS = {  # that are always offered a machine, since a small sample may not suggest them
    "distance": ("speed 3", "bearing 3", "closing 3", "approach 3", "turning 3", "relative_speed 3"),
    "other_bearing 3": ("bearing 3",),
    "other_speed 3": ("speed 3",),
    "wall": ("speed 3",),
    "speed 3": ("turning 3",),
    "x": ("y",),
}
STRAYS = 0.5  # per cent of the positions that may lie beyond each wall, as tracking errors do
CUT_READINGS = 10_000  # enough to place the bands


class Motion(Source):
    kind = "motion"
    memory = 34  # the longest scale, over a speed that looks back three readings, and the state before
    pieces = (15, 150)

    def __init__(self, room: Room, walls: Walls, measures: Iterable[Measure]) -> None:
        self.room, self.walls = room, walls
        self.measures = {measure.name: measure for measure in measures}
        alone = {robot: (index,) for index, robot in enumerate(room.robots) if len(room.robots) > 1}
        self.roles = {**alone, ALL: tuple(range(len(room.robots)))}

    @staticmethod
    def offered(room: Room) -> dict[str, Measure]:
        """Every measure that suits the room, with no bands yet."""
        robots = len(room.robots)
        quantities = ALONE | (IN_PAIRS if robots > 1 else {}) | (IN_GROUPS if robots > 2 else {})
        measures = [Measure(quantity, scale) for quantity, scales in quantities.items() for scale in scales]
        measures += [Measure("zone", values=("no zone", *room.zones))] if room.zones else []
        return {measure.name: measure for measure in measures}

    @classmethod
    def uncut(cls, room: Room, tracks: Sequence[String]) -> "Motion":
        """With no bands yet. The walls are as far as the tracks go."""
        points = np.concatenate([track[:: len(track) // 100 + 1] for track in tracks]).reshape(-1, 2)
        left, near, right, far = np.percentile(points, [STRAYS, 100 - STRAYS], axis=0).ravel().tolist()
        return cls(room, (left, near, right, far), cls.offered(room).values())

    @classmethod
    def learned(cls, room: Room, tracks: Sequence[String], labels: Ints, weights: Floats) -> "Motion":
        """With the bands that tell the tracks' labels apart. A reading counts as its track's weight."""
        uncut, timeline = cls.uncut(room, tracks), Timeline(tracks)
        numbers = uncut.quantities(tracks, timeline)
        step = len(timeline.now) // CUT_READINGS + 1
        labels = labels.repeat(timeline.lengths)[::step]
        weights = weights.repeat(timeline.lengths)[::step] * step
        ordered = {
            m: numbers(m.quantity, m.scale)[:, ::step] for m in uncut.measures.values() if not m.values
        }
        measures = [*bands.cut(ordered, labels, weights), *(m for m in uncut.measures.values() if m.values)]
        return cls(room, uncut.walls, [measure for measure in measures if measure.size > 1])

    def quantities(self, strings: Sequence[String], timeline: Timeline) -> MotionQuantities:
        return MotionQuantities(strings, timeline, self.room, self.walls)

    def structures(self) -> list[Structure]:
        alone = [Structure((), name, final) for name in self.measures for final in (False, True)]
        pairs = [Structure((state,), reads) for state, own in PAIRS.items() for reads in own]
        return alone + [Structure((name,), name) for name in CHAINS] + pairs

    def pairable(self) -> list[str]:
        return list(self.measures)

    def title(self, measure: str, role: str) -> str:
        return motion_words.title(self.measures[measure], self.room, role)

    def label(self, measure: str, symbol: int) -> str:
        return motion_words.label(self.measures[measure], self.room, symbol)

    def subject(self, role: str) -> str:
        return motion_words.names(self.room, role)[0]

    def predicate(self, measure: str, first: int, last: int, role: str) -> str:
        return motion_words.predicate(self.measures[measure], self.room, first, last, role)

    def to_json(self) -> dict[str, Any]:
        return {"walls": self.walls}

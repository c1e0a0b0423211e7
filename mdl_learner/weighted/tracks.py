"""The registers of a room: what is remembered of each robot along each axis.

All but those of place are the same in a mirrored or turned room, because they count along a robot's heading.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from lab_common.room import Room
from mdl_learner.weighted.history import HORIZON, History, Ints, ages
from mdl_learner.weighted.questions import Clock, Register, bands, spans

FINE, MEDIUM, COARSE = Clock(Clock.STEPS), Clock(Clock.MEDIUM), Clock(Clock.COARSE)
SHORT_STAYS = (1, 2, 4, 8, 22, 50)
PACES = (0, 0.5, 0.75, 0.9, 1.1, 1.3, 2)

_SHORT_STAY = bands(SHORT_STAYS) + 1
_PACE = np.searchsorted(PACES, np.arange(41) / 20, "right").astype(np.int8)


def registers(room: Room) -> dict[str, Register]:
    """In the labels, to cross is to pass a boundary on the axis asked about; to veer, on the other."""
    sections = [f"in {room.section_name(section)}" for section in range(room.section_count)]
    found = {
        "robot": Register(room.robots),
        "axis": Register(["along x", "along y"]),
        "crossed": FINE.register("crossed"),
        "crossed_medium": FINE.register("crossed", Clock.MEDIUM, "crossed"),
        "crossed_coarse": FINE.register("crossed", Clock.COARSE, "crossed"),
        "veered": MEDIUM.register("veered"),
        "veered_coarse": MEDIUM.register("veered", Clock.COARSE, "veered"),
        "moved": MEDIUM.register("moved"),
        "moved_coarse": MEDIUM.register("moved", Clock.COARSE, "moved"),
        "last": Register(["no move yet", "last veered", "last crossed"]),
        "before": Register(["no stay before", *(f"stayed {span} before" for span in spans(SHORT_STAYS))]),
        "pace": Register(["no pace yet", *(f"at {pace:g}+ of the last leg's time" for pace in PACES)]),
        "turned": Register(["not turned back", "turned back"]),
        "ahead": Register(["at the wall", "1 from the wall", "2+ from the wall"]),
        "aside": Register(["at the side wall", "1 from the side wall", "2+ from the side wall"]),
        "section": Register(sections),
        "heading": Register(["heading left or away", "heading right or near"]),
        "sense": Register(["circling anticlockwise", "circling clockwise"]),
        "meanwhile": Register(["first to move now", "crossing in x too", "another moves now", "both now"]),
    }
    for other in range(1, len(room.robots)):
        who = "the other" if len(room.robots) == 2 else f"the robot {other} on"
        places = {
            "lead": ["far behind", "behind", "level", "ahead", "far ahead"],
            "side": ["far to the rear side", "to the rear side", "in line", "to the side", "far to the side"],
        }
        for name, labels in places.items():
            found[f"{name}{other}"] = Register([f"{who} {label}" for label in labels])
        found |= {
            f"crossed{other}": MEDIUM.register(f"{who} crossed"),
            f"crossed{other}_coarse": MEDIUM.register(f"{who} crossed", Clock.COARSE, f"crossed{other}"),
            f"veered{other}": COARSE.register(f"{who} veered"),
            f"recent{other}": Register(
                [
                    "no move by either",
                    "own crossing last",
                    "own veer last",
                    f"{who}'s crossing last",
                    f"{who}'s veer last",
                ]
            ),
            f"quiet{other}": COARSE.register(f"this or {who} moved"),
        }
    return found


class Tracks:
    """The registers just before some readings, as arrays shaped (robots, 2 axes, readings)."""

    def __init__(self, room: Room, history: History, readings: Ints) -> None:
        self._room = room
        self._history, self._readings = history, readings
        self._run = history.run[readings - 1]
        self._cells = cells(room, history.symbols)
        self._steps = np.diff(self._cells, prepend=self._cells[..., :1])
        self._crossing = history.latest(self._steps != 0)
        self._known: dict[str, Ints] = {}
        self.size = np.array([[room.columns], [room.rows]], np.int16)
        self.cell = self._now(self._cells)
        self.step = self._cells.take(history.run[readings], axis=-1) - self.cell
        self.age = ages(readings, self._now(history.times(self._crossing)))
        self._watched = ages(readings, history.opened[self._run])

    def __call__(self, name: str) -> Ints:
        if name not in self._known:
            stem = name.rstrip("0123456789")
            if stem == name:
                self._known[name] = _OWN[name](self)
            else:
                self._known[name] = _RELATIVE[stem](self, int(name[len(stem) :]))
        return self._known[name]

    @cached_property
    def heading(self) -> Ints:
        """1 or -1: the way of the last crossing, or before any, away from the middle."""
        last = self._now(np.sign(np.take_along_axis(self._steps, self._crossing, -1)))
        outwards = (2 * self.cell >= self.size) * np.int16(2) - 1
        return np.where(self.age < HORIZON, last, outwards)

    @cached_property
    def room_ahead(self) -> Ints:
        """Cells between the robot and the wall that it heads for."""
        return np.where(self.heading > 0, self.size - 1 - self.cell, self.cell)

    def _now(self, by_run: Ints) -> Ints:
        return by_run.take(self._run, axis=-1)

    def _earlier(self, runs: Ints) -> Ints:
        """The ages of what `runs` held just before each track's last crossing."""
        earlier = np.take_along_axis(runs, (self._crossing - 1).clip(0), -1)
        age = ages(self._readings, self._now(self._history.times(earlier)))
        return np.where(self.age < HORIZON, age, np.int16(HORIZON))

    @cached_property
    def _age_before(self) -> Ints:
        return self._earlier(self._crossing)

    def _before(self) -> Ints:
        return _SHORT_STAY.take(self._age_before - self.age) * (self._age_before < HORIZON)

    def _turned(self) -> Ints:
        ways = np.sign(np.take_along_axis(self._steps, self._crossing, -1))
        turned = ways != np.take_along_axis(ways, (self._crossing - 1).clip(0), -1)
        return (self._now(turned) & (self._age_before < HORIZON)).view(np.int8)

    def _pace(self) -> Ints:
        """Time since the last veer, against the time from the crossing before it to that veer."""
        start = _across(self._earlier(_across(self._crossing)))
        veered = _across(self.age)
        twentieths = (veered * np.float32(20) / (start - veered).clip(1)).clip(0, 40).astype(np.int8)
        return _PACE.take(twentieths) * (start < HORIZON)

    @cached_property
    def _age_moved(self) -> Ints:
        return self.age.min(axis=1, keepdims=True)

    def _last(self) -> Ints:
        return (self._age_moved < HORIZON) * (1 + (self.age < _across(self.age)).view(np.int8))

    def _meanwhile(self) -> Ints:
        """What has been coded of this reading so far: x comes before y, and the robots in their order."""
        crossing = self.step != 0
        moving = crossing.any(axis=1, keepdims=True)
        value = np.zeros(crossing.shape, np.int8)
        value[:, 1] = crossing[:, 0]
        for robot in range(1, len(value)):
            value[robot:] |= moving[robot - 1] * np.int8(2)
        return value

    def _lead(self, other: int) -> Ints:
        return ((_of(self.cell, other) - self.cell) * self.heading).clip(-2, 2) + 2

    def _recent(self, other: int) -> Ints:
        own, theirs = self._age_moved, _of(self._age_moved, other)
        last = self("last")
        return np.where(own <= theirs, _LAST_OWN.take(last), _LAST_OTHER.take(_of(last, other)))


def cells(room: Room, tokens: Ints) -> Ints:
    """Each robot's column and row, shaped (robots, 2, tokens)."""
    rows, columns = np.divmod(room.sections(tokens).T.astype(np.int16), room.columns)
    return np.stack([columns, rows], axis=1)


def _across(values: Ints) -> Ints:
    """The same robot's values on the other axis."""
    return values[:, ::-1]


def _of(values: Ints, other: int) -> Ints:
    """The values of the robot that comes `other` places on."""
    return np.concatenate([values[other:], values[:other]])


_LAST_OWN, _LAST_OTHER = np.array([0, 2, 1], np.int8), np.array([0, 4, 3], np.int8)
_AXES = np.arange(2).reshape(2, 1)
_OWN: dict[str, Callable[[Tracks], Ints]] = {
    "robot": lambda t: np.arange(len(t.cell)).reshape(-1, 1, 1),
    "axis": lambda t: _AXES,
    "crossed": lambda t: FINE.read(t.age, t._watched),
    "_crossed": lambda t: MEDIUM.read(t.age, t._watched),
    "veered": lambda t: _across(t("_crossed")),
    "moved": lambda t: MEDIUM.read(t._age_moved, t._watched),
    "last": Tracks._last,
    "before": Tracks._before,
    "pace": Tracks._pace,
    "turned": Tracks._turned,
    "ahead": lambda t: t.room_ahead.clip(0, 2),
    "aside": lambda t: _across(t("ahead")),
    "section": lambda t: t.cell[:, 1:] * t.size[0] + t.cell[:, :1],
    "heading": lambda t: (t.heading > 0).view(np.int8),
    "sense": lambda t: ((t.heading == _across(t.heading)) ^ (_AXES == 1)).view(np.int8),
    "meanwhile": Tracks._meanwhile,
}
_RELATIVE: dict[str, Callable[[Tracks, int], Ints]] = {
    "lead": Tracks._lead,
    "side": lambda t, other: _across(t(f"lead{other}")),
    "crossed": lambda t, other: _of(t("_crossed"), other),
    "veered": lambda t, other: _across(_of(COARSE.read(t.age, t._watched), other)),
    "recent": Tracks._recent,
    "quiet": lambda t, other: COARSE.read(np.minimum(t._age_moved, _of(t._age_moved, other)), t._watched),
}

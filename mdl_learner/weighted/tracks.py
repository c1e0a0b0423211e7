"""The registers of a room: what is remembered of each robot along each axis.

All but those of place are the same in a mirrored or turned room, because they count along a robot's heading.
"""

from functools import cached_property

import numpy as np

from lab_common.room import Room
from mdl_learner.weighted.history import HORIZON, History, Ints, ages
from mdl_learner.weighted.questions import Clock, Register, bands, spans

FINE, MEDIUM, COARSE = Clock(Clock.STEPS), Clock(Clock.MEDIUM), Clock(Clock.COARSE)
STAYS = (1, 2, 4, 8, 22, 50)
TRAIL = 8  # readings by which a follower lags
PACES = (0, 0.5, 0.75, 0.9, 1.1, 1.3, 2)

_STAY = bands(STAYS) + 1
_PACE = np.searchsorted(PACES, np.arange(41) / 20, "right").astype(np.int8)


def registers(room: Room) -> dict[str, Register]:
    """In the labels, to cross is to pass a boundary on the axis asked about; to veer, on the other."""
    sections = [room.section_name(section) for section in range(room.section_count)]
    found = {
        "robot": Register(room.robots),
        "axis": Register(["along x", "along y"]),
        "crossed": FINE.register("crossed"),
        "crossed_coarse": FINE.register("crossed", Clock.COARSE, "crossed"),
        "before": Register(["no earlier stay", *(f"stayed {span} before" for span in spans(STAYS))]),
        "moved": MEDIUM.register("moved"),
        "last": Register(["no move yet", "last veered", "last crossed"]),
        "pace": Register(["no pace yet", *(f"at {pace:g}+ times the last leg" for pace in PACES)]),
        "ahead": Register(["facing the wall", "1 from the wall", "2+ from the wall"]),
        "aside": Register(["by the side wall", "1 from the side wall", "2+ from the side wall"]),
        "meanwhile": Register(["moving alone", "as it veers", "as another moves", "as both happen"]),
        "section": Register([f"in {section}" for section in sections]),
        "next_section": Register([f"{_who(room, 1)} in {section}" for section in sections]),
        "heading": Register(["heading left or away", "heading right or near"]),
    }
    for other in range(1, len(room.robots)):
        who = _who(room, other)
        leads = ["far behind", "behind", "level", "ahead", "far ahead"]
        sides = [
            "far to the rear side",
            "to the rear side",
            "in line",
            "to the front side",
            "far to the front side",
        ]
        recent = ["nobody moved", "own veer came last", "own crossing came last"]
        found |= {
            f"lead{other}": Register([f"{who} {lead}" for lead in leads]),
            f"side{other}": Register([f"{who} {side}" for side in sides]),
            f"trail{other}": Register([f"{who} was {lead}" for lead in leads]),
            f"trail_side{other}": Register([f"{who} was {side}" for side in sides]),
            f"crossed{other}": MEDIUM.register(f"{who} crossed"),
            f"crossed{other}_coarse": MEDIUM.register(f"{who} crossed", Clock.COARSE, f"crossed{other}"),
            f"recent{other}": Register([*recent, f"{who}'s veer came last", f"{who}'s crossing came last"]),
            f"quiet{other}": COARSE.register(f"it or {who} moved"),
        }
    return found


class Tracks:
    """The registers just before some readings, as arrays that broadcast to (robots, 2 axes, readings).

    Each register is the method of the same name. A number at its end says which other robot it is about.
    """

    def __init__(self, room: Room, history: History, readings: Ints) -> None:
        self._history, self._readings = history, readings
        self._run = history.run[readings - 1]
        self._cells = by_run = cells(room, history.symbols)
        self._steps = np.diff(by_run, prepend=by_run[..., :1])
        self._crossing = history.latest(self._steps != 0)
        self._values: dict[str, Ints] = {}
        self.size = np.array([[room.columns], [room.rows]], np.int16)
        self.cell = self._now(by_run)
        self.step = by_run.take(history.run[readings], axis=-1) - self.cell
        self._age = self._ages(self._crossing)
        self._age_moved = self._age.min(axis=1, keepdims=True)
        self._watched = ages(readings, history.opened[self._run])

    def value(self, register: str) -> Ints:
        if register not in self._values:
            name = register.rstrip("0123456789")
            other = [] if name == register else [int(register.removeprefix(name))]
            self._values[register] = getattr(self, name)(*other)
        return self._values[register]

    @cached_property
    def way(self) -> Ints:
        """1 or -1: the way of the last crossing, or before any, away from the middle."""
        last = self._now(np.sign(np.take_along_axis(self._steps, self._crossing, -1)))
        outwards = (2 * self.cell >= self.size) * np.int16(2) - 1
        return outwards + (last - outwards) * (self._age < HORIZON)

    def robot(self) -> Ints:
        return np.arange(len(self.cell)).reshape(-1, 1, 1)

    def axis(self) -> Ints:
        return np.arange(2).reshape(2, 1)

    def crossed(self, other: int = 0) -> Ints:
        return (
            MEDIUM.read(_of(self._age, other), self._watched)
            if other
            else FINE.read(self._age, self._watched)
        )

    def before(self) -> Ints:
        """The stay between the last two crossings."""
        earlier = self._ages(self._just_before_crossing(self._crossing))
        return _STAY.take(earlier - self._age) * (earlier < HORIZON)

    def moved(self) -> Ints:
        return MEDIUM.read(self._age_moved, self._watched)

    def last(self) -> Ints:
        return (self._age_moved < HORIZON) * (1 + (self._age < _across(self._age)).view(np.int8))

    def pace(self) -> Ints:
        """Time since the last veer, against the time that led up to it from the crossing before."""
        start = _across(self._ages(self._just_before_crossing(_across(self._crossing))))
        veered = _across(self._age)
        twentieths = (veered * np.float32(20) / (start - veered).clip(1)).clip(0, 40).astype(np.int8)
        return _PACE.take(twentieths) * (start < HORIZON)

    def ahead(self) -> Ints:
        return (self.cell + (self.way > 0) * (self.size - 1 - 2 * self.cell)).clip(0, 2)

    def aside(self) -> Ints:
        return _across(self.value("ahead"))

    def meanwhile(self) -> Ints:
        """What has been coded of this reading so far: x comes before y, and the robots in their order."""
        crossing = self.step != 0
        moving = crossing.any(axis=1, keepdims=True)
        value = np.zeros(crossing.shape, np.int8)
        value[:, 1] = crossing[:, 0]
        for robot in range(1, len(value)):
            value[robot:] |= moving[robot - 1] * np.int8(2)
        return value

    def section(self) -> Ints:
        return self.cell[:, 1:] * self.size[0] + self.cell[:, :1]

    def next_section(self) -> Ints:
        return _of(self.value("section"), 1)

    def heading(self) -> Ints:
        return (self.way > 0).view(np.int8)

    def lead(self, other: int) -> Ints:
        return ((_of(self.cell, other) - self.cell) * self.way).clip(-2, 2) + 2

    def side(self, other: int) -> Ints:
        return _across(self.value(f"lead{other}"))

    def trail(self, other: int) -> Ints:
        """Like `lead`, to where the other robot was a moment ago."""
        then = self._history.run[self._readings - np.minimum(self._watched, TRAIL + 1)]
        return ((_of(self._cells, other).take(then, axis=-1) - self.cell) * self.way).clip(-2, 2) + 2

    def trail_side(self, other: int) -> Ints:
        return _across(self.value(f"trail{other}"))

    def recent(self, other: int) -> Ints:
        last, theirs = self.value("last"), _of(self._age_moved, other) < self._age_moved
        return last + (_of(last, other) + 2 - last) * theirs

    def quiet(self, other: int) -> Ints:
        return COARSE.read(np.minimum(self._age_moved, _of(self._age_moved, other)), self._watched)

    def _now(self, by_run: Ints) -> Ints:
        return by_run.take(self._run, axis=-1)

    def _ages(self, runs: Ints) -> Ints:
        return ages(self._readings, self._now(self._history.times(runs)))

    def _just_before_crossing(self, by_run: Ints) -> Ints:
        """What `by_run` held before each track's last crossing, or at the start if there was none."""
        return np.take_along_axis(by_run, self._crossing - ~self._history.opens[self._crossing], -1)


def cells(room: Room, tokens: Ints) -> Ints:
    """Each robot's column and row, shaped (robots, 2, tokens)."""
    rows, columns = np.divmod(room.sections(tokens).T.astype(np.int16), room.columns)
    return np.stack([columns, rows], axis=1)


def _who(room: Room, other: int) -> str:
    return "the other" if len(room.robots) == 2 else f"robot+{other}"


def _across(values: Ints) -> Ints:
    """The same robot's values on the other axis."""
    return values[:, ::-1]


def _of(values: Ints, other: int) -> Ints:
    """The values of the robot that comes `other` places later in the room's list, going round."""
    return np.concatenate([values[other:], values[:other]])

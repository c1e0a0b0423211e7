"""The quantities of a room's tokens: what is remembered of each robot along each axis.

A robot *crosses* when it passes a boundary on the axis concerned, and *moves* when it passes any. Its heading
is the way of its last crossing, or before any, outwards. "The other" is the next robot in the room's list.
Quantities that count along the heading are the same in a mirrored room.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab_common.room import Room
from mdl_learner.measures.source import Floats, Ints, String, Timeline

HORIZON = 150  # readings; nothing older is remembered
WATCHED = 14  # readings after which "not since the string began" is worth knowing


class Crossings:
    """Each quantity is the method of its name. It broadcasts to (robots, 2 axes, readings)."""

    def __init__(self, strings: Sequence[String], timeline: Timeline, room: Room) -> None:
        self._time, self._size = timeline, np.array([[room.columns], [room.rows]], np.int16)
        self._section = room.sections(np.concatenate(strings)).T.astype(np.int16)[:, None]
        self._cell = np.concatenate(np.divmod(self._section, np.int16(room.columns))[::-1], axis=1)
        self._step = np.sign(self._cell - timeline.back(self._cell, 1))
        self._now = timeline.now.astype(np.int32)
        self._watched = np.minimum(timeline.age, HORIZON).astype(np.float32)
        self._crossed = np.maximum.accumulate(self._now * (self._step != 0), axis=-1)  # when, last
        self._known: dict[tuple[str, int], NDArray[Any]] = {}

    def __call__(self, quantity: str, scale: int = 0) -> NDArray[Any]:
        numbers = self._of(quantity, scale)
        return (numbers if numbers.shape[1] == 2 else numbers.repeat(2, axis=1)).reshape(-1, len(self._now))

    # One robot

    def since(self, scale: int) -> Floats:
        return self._ago(self._crossed)

    def way(self, scale: int) -> Ints:
        outwards = (2 * self._cell >= self._size) * np.int16(2) - 1
        return np.where(np.isnan(self._of("since")), outwards, _at(self._step, self._crossed))

    def crossing(self, scale: int) -> Ints:
        onwards = self._step * self._time.back(self._of("way"), 1) > 0
        return (self._step != 0).view(np.int8) + onwards - (self._time.age == 0)

    def wait(self, scale: int) -> Floats:
        return self._at_least(self._of("since"))

    def stay(self, scale: int) -> Floats:
        """Between the last two crossings."""
        return self._ago(_at(self._crossed, np.maximum(self._crossed - 1, 0))) - self._of("since")

    def moved(self, scale: int) -> Floats:
        return np.fmin(self._of("since")[:, :1], self._of("since")[:, 1:])

    def rest(self, scale: int) -> Floats:
        return self._at_least(self._of("moved"))

    def last(self, scale: int) -> Ints:
        """1 if the last move was on this axis alone."""
        return (self._crossed > _across(self._crossed)).view(np.int8) - 2 * np.isnan(self._of("moved"))

    def pace(self, scale: int) -> Floats:
        """The time since the last move on the other axis, over the time that led up to that from this one."""
        turned = _across(self._of("since"))
        return turned / (self._ago(_at(self._crossed, np.maximum(_across(self._crossed) - 1, 0))) - turned)

    def moves(self, scale: int) -> Floats:
        total = np.cumsum((self._step != 0).any(axis=1, keepdims=True), axis=-1, dtype=np.float32)
        return np.where(self._time.age >= WATCHED, total - self._time.back(total, scale), np.float32(np.nan))

    def ahead(self, scale: int) -> Ints:
        return np.minimum(np.where(self._of("way") > 0, self._size - 1 - self._cell, self._cell), 2)

    def aside(self, scale: int) -> Ints:
        return _across(self._of("ahead"))

    def section(self, scale: int) -> Ints:
        return self._section

    def heading(self, scale: int) -> Ints:
        return (self._of("way") > 0).view(np.int8)

    # A robot and the other

    def lead(self, scale: int) -> Ints:
        """Whether the other, as it was `scale` readings ago, is behind, level or ahead."""
        return np.sign(self._time.back(_other(self._cell), scale) - self._cell) * self._of("way") + 1

    def side(self, scale: int) -> Ints:
        return _across(self._of("lead", scale))

    def other_section(self, scale: int) -> Ints:
        return _other(self._section)

    def other_wait(self, scale: int) -> Floats:
        return _other(self._of("wait"))

    def quiet(self, scale: int) -> Floats:
        return self._at_least(np.fmin(self._of("moved"), _other(self._of("moved"))))

    def latest(self, scale: int) -> Ints:
        """`last` of whichever moved last, plus 2 if that is the other."""
        moved, last = np.fmin(self._of("moved"), HORIZON), self._of("last")
        return np.where(_other(moved) < moved, _other(last) + 2, last)

    def apart(self, scale: int) -> Ints:
        steps = np.abs(_other(self._cell) - self._cell)
        return np.minimum(steps[:, :1] + steps[:, 1:], 3)

    def together(self, scale: int) -> Floats:
        total = np.cumsum(self._of("apart") == 0, axis=-1)
        return (total - self._time.back(total, scale)) / np.minimum(self._time.age, scale)

    def _of(self, quantity: str, scale: int = 0) -> NDArray[Any]:
        if (quantity, scale) not in self._known:
            with np.errstate(invalid="ignore"):
                self._known[quantity, scale] = getattr(self, quantity)(scale)
        return self._known[quantity, scale]

    def _ago(self, times: Ints) -> Floats:
        """Readings since then; NaN beyond the horizon, or before the string began."""
        ago = (self._now - times).astype(np.float32)
        ago[ago >= self._watched] = np.nan
        return ago

    def _at_least(self, ago: Floats) -> Floats:
        return np.fmin(ago, np.where(self._watched >= WATCHED, self._watched, np.float32(np.nan)))


def _at(series: NDArray[Any], times: Ints) -> NDArray[Any]:
    rows = np.arange(0, series.size, series.shape[-1]).reshape(*series.shape[:-1], 1)
    return series.take(times + rows)


def _across(values: NDArray[Any]) -> NDArray[Any]:
    """The same robot's values on the other axis."""
    return values[:, ::-1]


def _other(values: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([values[1:], values[:1]])

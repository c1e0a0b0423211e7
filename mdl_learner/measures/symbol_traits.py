"""The profiles of a room's tokens and of plain symbols: how often each of some events happens."""

from collections.abc import Sequence

import numpy as np

from lab_common.room import Room
from mdl_learner.measures.profiles import SECOND, Grain, Profiler, Statistic, Trait
from mdl_learner.measures.source import Floats, Ints, String, Timeline

LEVEL, _, IMBALANCE = Statistic
MAX_SHARES = 24  # sections, symbols or steps between symbols that have a series each
SHARE, EVENT = 0.1, 0.03  # the resolution of the root of a share of the time, and of an event's rate
BRIEF, SOON, LONG = 8, 15, 40  # readings: a brief stay, the time to answer another's move, and a long stay
HORIZON = 100  # readings after which a robot's last move is forgotten

ALONE = (
    Trait("move", LEVEL, "stiller", "busier", EVENT),
    Trait("move", IMBALANCE, "more equally busy", "more unequally busy", EVENT),
    Trait("x move", LEVEL, "less along x", "more along x", EVENT, defining=False),
    Trait("y move", LEVEL, "less along y", "more along y", EVENT, defining=False),
    Trait("return", LEVEL, "less to and fro", "more to and fro", EVENT),
    Trait("turn", LEVEL, "less round the room", "more round the room", EVENT),
    Trait("turn", IMBALANCE, "more alike in route", "less alike in route", EVENT),
    Trait("wait", LEVEL, "busier", "stiller", SHARE),
    Trait("hurry", LEVEL, "less hurried", "more hurried", EVENT),
    Trait("resume", LEVEL, "less stop-and-go", "more stop-and-go", EVENT),
    Trait("stray", LEVEL, "more in the usual sections", "more in unusual sections", SHARE, defining=False),
)
IN_PAIRS = (
    Trait("together", LEVEL, "less often in one section", "more often in one section", SHARE),
    Trait("apart", LEVEL, "less often far apart", "more often far apart", SHARE),
    Trait("join", LEVEL, "less towards each other", "more towards each other", EVENT),
    Trait("join", IMBALANCE, "more mutual in approach", "more one-sided in approach", EVENT),
    Trait("answer", LEVEL, "less in step", "more in step", EVENT),
    Trait("follow", LEVEL, "less in each other's tracks", "more in each other's tracks", EVENT),
)


class TokenProfiler(Profiler):
    """Where the robots are counts in discovery. It is no trait, since runs of a behaviour differ in it."""

    counts, memory = True, HORIZON // SECOND + 1

    def __init__(self, room: Room, strings: Sequence[String]) -> None:
        self._room, self.subjects = room, len(room.robots)
        self.traits = [*ALONE, *IN_PAIRS] if self.subjects > 1 else [t for t in ALONE if t.statistic is LEVEL]
        visited = _commonest(room.sections(np.concatenate(strings)), room.section_count)
        self._unvisited = ~np.isin(np.arange(room.section_count), visited)
        self._places = {f"in {section}": section for section in visited[:MAX_SHARES].tolist()}
        self.lags = dict.fromkeys([*(trait.series for trait in self.traits), *self._places], 1)
        self.lags |= dict.fromkeys(("wait", "resume"), LONG // SECOND)
        precision = {trait.series: trait.resolution for trait in self.traits if trait.defining}
        precision |= dict.fromkeys(self._places, SHARE)
        own = [trait.series for trait in ALONE]
        self.grain = Grain(step=15, delay=0, precision=precision, own=own, switch=5, price=0.05, routine=1)

    def values(self, strings: Sequence[String], timeline: Timeline) -> Floats:
        sections = self._room.sections(np.concatenate(strings)).T
        # One reading late, so that a glitch of one reading can be left out.
        sections = np.where(sections == timeline.back(sections, 1), sections, timeline.back(sections, 2))
        rows, columns = np.divmod(sections, self._room.columns)
        place = (columns + 1j * rows).astype(np.complex64)
        step = place - timeline.back(place, 1)
        moved = step != 0
        latest = np.maximum.accumulate(timeline.now * (moved | (timeline.age == 0)), axis=1)
        waited = timeline.now - latest
        last_step = np.take_along_axis(step, latest, axis=1) * (waited < HORIZON)
        bend, stayed = step * timeline.back(last_step, 1).conj(), timeline.back(waited, 1)
        series = {
            "move": moved,
            "x move": step.real != 0,
            "y move": step.imag != 0,
            "return": (bend.real < 0) & (bend.imag == 0),
            "turn": np.sign(bend.imag),  # left turns cancel right ones
            "wait": np.minimum(waited, LONG) / LONG,
            "hurry": moved & (stayed < BRIEF),
            "resume": moved & (stayed >= LONG),
            "stray": self._unvisited[sections],
        } | {name: sections == section for name, section in self._places.items()}
        if len(place) > 1:
            apart = np.abs(place[:, None] - place)
            apart[np.diag_indices(len(place))] = np.inf
            distance, other = apart.min(axis=1), (apart.argmin(axis=1), timeline.now)
            series |= {"together": distance == 0, "apart": distance > 1, "join": moved & (distance == 0)}
            series["answer"] = moved & (waited[other] < SOON)
            series["follow"] = series["answer"] & series["join"] & (last_step[other] == step)
        return np.array([series[name] for name in self.lags], np.float32)


class PlainProfiler(Profiler):
    counts = True

    def __init__(self, names: Sequence[str], strings: Sequence[String]) -> None:
        self._count, self.subjects = len(names) + 1, 1
        symbols, steps = self._codes(strings, Timeline(strings))
        self._symbols, self._steps = _commonest(symbols), _commonest(steps[steps >= 0])
        shares = [f"symbol {names[symbol]}" for symbol in self._symbols]
        shares += [f"steps from {names[s // self._count]} to {names[s % self._count]}" for s in self._steps]
        self.traits = [
            Trait(str(index), LEVEL, f"poorer in {what}", f"richer in {what}", SHARE / 2)
            for index, what in enumerate([*shares, "rare symbols", "rare steps"])
        ]
        self.lags = {trait.series: 0 for trait in self.traits}
        precision = dict.fromkeys(self.lags, SHARE)
        self.grain = Grain(step=4, delay=0, precision=precision, own=precision, switch=10, price=0.01)

    def values(self, strings: Sequence[String], timeline: Timeline) -> Floats:
        symbols, steps = self._codes(strings, timeline)
        common_symbols, common_steps = symbols == self._symbols[:, None], steps == self._steps[:, None]
        rare = ~common_symbols.any(axis=0), ~common_steps.any(axis=0) & (steps >= 0)
        return np.vstack([common_symbols, common_steps, *rare], dtype=np.float32)[:, None]

    def _codes(self, strings: Sequence[String], timeline: Timeline) -> tuple[Ints, Ints]:
        """Each reading's symbol, and the step to it as one number, which is -1 where the symbol repeats."""
        symbols = np.concatenate(strings).astype(np.int64)
        before = timeline.back(symbols, 1)
        return symbols, np.where(symbols == before, -1, before * self._count + symbols)


def _commonest(codes: Ints, most: int = MAX_SHARES) -> Ints:
    seen, counts = np.unique(codes, return_counts=True)
    return seen[np.argsort(-counts, kind="stable")[:most]]

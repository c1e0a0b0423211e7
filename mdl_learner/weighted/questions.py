"""A reading is coded as answers to yes-or-no questions. Machines set the odds of each answer.

A register is one thing that is remembered, such as how long a robot has stayed. A machine has one state
for each combination of values of a few registers. Machines over related registers form a panel, whose
states are looked up together.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from mdl_learner.recordings import RATE
from mdl_learner.weighted.history import HORIZON, Flags, History, Ints

Machine = tuple[str, ...]  # the names of its registers


@dataclass(frozen=True)
class Register:
    labels: Sequence[str]  # each value in words
    source: str | None = None  # a finer register, of which this one merges some values
    merged: Sequence[int] = ()  # the value here for each value there

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {label: value for value, label in enumerate(self.labels)}


@dataclass(frozen=True, eq=False)
class Question:
    name: str
    registers: Mapping[str, Register]
    panels: Sequence[Sequence[Machine]]
    scopes: Sequence[Machine] = ((),)  # a machine is offered once with each of these before its registers
    readable: bool = True  # whether its states make sense to a person one at a time

    def size(self, machine: Machine) -> int:
        return math.prod(len(self.registers[name].labels) for name in machine)

    def state(self, machine: Machine, values: Callable[[str], Ints]) -> Ints:
        """The machine's state as one number, from the values of its registers."""
        state = np.zeros(1, np.min_scalar_type(-1 - self.size(machine)))
        for name in machine:
            state = state * len(self.registers[name].labels) + values(name).astype(state.dtype, copy=False)
        return state

    def values(self, machine: Machine, states: Ints) -> dict[str, Ints]:
        """The inverse of `state`, with every register that follows from the machine's own."""
        values, states = {}, states.astype(np.int64)
        for name in reversed(machine):
            states, values[name] = np.divmod(states, len(self.registers[name].labels))
        for name, (source, merged) in self._merges.items():
            if source in values:
                values[name] = merged[values[source]]
        return values

    def labels(self, machine: Machine, states: Ints) -> list[tuple[str, ...]]:
        """Each state in words."""
        values = self.values(machine, states)
        columns = [
            [self.registers[name].labels[value] for value in values[name].tolist()] for name in machine
        ]
        return list(zip(*columns, strict=True)) if machine else [()] * len(states)

    def labelled(self, machine: Machine, columns: Sequence[Sequence[str]]) -> Ints:
        """The states that have these labels, given as one column for each register."""
        values = {
            name: np.array([self.registers[name].numbers[label] for label in column])
            for name, column in zip(machine, columns, strict=True)
        }
        return self.state(machine, values.__getitem__)

    def machines(self, panel: int) -> list[Machine]:
        """The first panel also holds the machine with one state, which sets the base odds."""
        scoped = [(*scope, *machine) for scope in self.scopes for machine in self.panels[panel]]
        return list(dict.fromkeys(scoped if panel else [(), *scoped]))

    def finest(self, machines: Iterable[Machine]) -> Machine:
        """The smallest machine from whose state the states of all these follow."""
        names = (self.registers[name].source or name for machine in machines for name in machine)
        return tuple(dict.fromkeys(names))

    @cached_property
    def _merges(self) -> dict[str, tuple[str, Ints]]:
        return {name: (r.source, np.array(r.merged)) for name, r in self.registers.items() if r.source}


class Asked(NamedTuple):
    """One question, as it came up in some readings: a row for each time."""

    question: Question
    reading: Ints
    answer: Flags
    values: Callable[[str], Ints]  # a register's values, which broadcast to `shape`
    shape: tuple[int, ...]
    kept: Ints | None = None  # which elements of `shape` are the rows; by default all

    def states(self, machine: Machine) -> Ints:
        states = np.broadcast_to(self.question.state(machine, self._value), self.shape).ravel()
        return states if self.kept is None else states[self.kept]

    def _value(self, name: str) -> Ints:
        register = self.question.registers[name]
        return (
            np.take(register.merged, self.values(register.source)) if register.source else self.values(name)
        )


class Scheme(Protocol):
    """How the symbols of one alphabet are spelled as answers. Every string has exactly one spelling."""

    questions: Sequence[Question]
    symbol_count: int

    def ask(self, history: History, readings: Ints) -> Iterator[Asked]: ...


class Clock:
    """Time since an event, in steps that lengthen. Where none was seen, the time for which none was."""

    STEPS = (1, 2, 3, 4, 6, 8, 11, 14, 18, 22, 27, 33, 40, 50, 62, 78, 100)
    MEDIUM = (1, 2, 4, 8, 14, 22, 33, 50, 78)
    COARSE = (1, 3, 8, 18, 33, 62)
    WAITS = (1, 14, 33)

    def __init__(self, steps: Sequence[int]) -> None:
        self._steps = steps
        self._values = np.concatenate([bands(steps), len(steps) + bands(self.WAITS)]).astype(np.int8)

    def read(self, age: Ints, watched: Ints) -> Ints:
        """`watched` is the age of the string."""
        return self._values.take(age + (age == HORIZON) * (1 + watched))

    def register(self, event: str, steps: Sequence[int] | None = None, source: str | None = None) -> Register:
        """This clock's register, or with `steps` a coarser one that follows from it."""
        labels = [f"{event} {span} ago" for span in spans(steps or self._steps)]
        labels += [f"{event} not once in {span}" for span in spans(self.WAITS)]
        if steps is None:
            return Register(labels)
        waits = range(len(steps), len(labels))
        return Register(labels, source, [*bands(steps)[list(self._steps)], *waits])


def machines_named(panels: Iterable[Iterable[str]]) -> list[list[Machine]]:
    return [[tuple(names.split()) for names in panel] for panel in panels]


def bands(steps: Sequence[int]) -> Ints:
    """For each age up to HORIZON, the number of the last step that it has reached."""
    return (np.searchsorted(steps, np.arange(HORIZON + 1), "right") - 1).clip(0).astype(np.int8)


def spans(steps: Sequence[int]) -> list[str]:
    """The time from each step to the next, in words."""
    closed = [f"{low / RATE:g}-{high / RATE:g} s" for low, high in pairwise(steps)]
    return [*closed, f"{steps[-1] / RATE:g}+ s"]


def halvings(values: Ints, size: Ints | int, excluded: Ints | int = -1) -> tuple[Ints, Ints, Flags]:
    """Spell each value below `size` by halving the range: which value, the split, and is it at or above?

    A question is left out if one half holds nothing but `excluded`, which the value is known not to be.
    """
    low, high = np.zeros_like(values), np.zeros_like(values) + size
    rows = []
    for _ in range(max(1, int(np.max(size) - 1).bit_length())):
        split = (low + high) // 2
        above = values >= split
        open_below = split - low > (excluded == low)
        open_above = high - split > (excluded == split)
        asked = np.flatnonzero(open_below & open_above)
        rows.append((asked, split[asked], above[asked]))
        low, high = np.where(above, split, low), np.where(above, high, split)
    which, splits, answers = map(np.concatenate, zip(*rows, strict=True))
    return which, splits, answers

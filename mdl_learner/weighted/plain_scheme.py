"""A plain symbol as answers: does it differ from the last one, and if so, which is it?"""

from collections.abc import Iterator, Sequence

import numpy as np

from lab_common.errors import InputError
from mdl_learner.weighted.history import HORIZON, History, Ints, ages
from mdl_learner.weighted.questions import (
    Asked,
    Clock,
    Question,
    Register,
    bands,
    halvings,
    machines_named,
    spans,
)

MAX_SYMBOLS = 4_000
STAYS = (1, 2, 4, 8, 14, 22, 33, 50)
CLOCK = Clock(Clock.STEPS)

_STAY = bands(STAYS) + 1

CHANGES = [
    ["", "stay_coarse", "stay", "symbol", "symbol stay_coarse", "symbol stay_medium"],
    ["stay_coarse before", "stay_medium before", "stay_coarse returned"],
    ["symbol second", "symbol second stay_coarse"],
    ["symbol second third"],
]
BECOMES = [
    ["split", "split symbol", "split second", "split symbol second"],
    ["split third", "split symbol third", "split symbol second third"],
    ["split symbol stay_coarse", "split symbol second stay_coarse"],
]


class PlainScheme:
    """One symbol more than the alphabet has stands for all that were never seen."""

    def __init__(self, names: Sequence[str]) -> None:
        if len(names) > MAX_SYMBOLS:
            raise InputError(f"{len(names):,} different symbols are more than the limit of {MAX_SYMBOLS:,}")
        self.symbol_count = len(names) + 1
        shown = [*map(repr, names), "a new symbol"]
        registers = {
            "split": Register([f"split at {name}" for name in shown]),
            "symbol": Register([f"in {name}" for name in shown]),
            "second": Register(["after nothing", *(f"after {name}" for name in shown)]),
            "third": Register(["nothing earlier", *(f"earlier {name}" for name in shown)]),
            "stay": CLOCK.register("changed"),
            "stay_medium": CLOCK.register("changed", Clock.MEDIUM, "stay"),
            "stay_coarse": CLOCK.register("changed", Clock.COARSE, "stay"),
            "before": Register(["no stay before", *(f"stayed {span} before" for span in spans(STAYS))]),
            "returned": Register(["not returned", "returned"]),
        }
        self._starts = Question("starts beyond the split", registers, [[("split",)]], readable=False)
        self._changes = Question("changes", registers, machines_named(CHANGES))
        self._becomes = Question("goes beyond the split", registers, machines_named(BECOMES), readable=False)
        self.questions: Sequence[Question] = [self._starts, self._changes, self._becomes]

    def ask(self, history: History, readings: Ints) -> Iterator[Asked]:
        opening = history.opening[readings]
        firsts, readings = readings[opening], readings[~opening]
        row, split, above = halvings(history.symbols[history.run[firsts]], self.symbol_count)
        yield Asked(self._starts, firsts[row], above, {"split": split}.__getitem__, row.shape)

        values = self._values(history, readings)
        next_symbol = history.symbols[history.run[readings]]
        changes = next_symbol != values["symbol"]
        yield Asked(self._changes, readings, changes, values.__getitem__, readings.shape)

        row, split, above = halvings(next_symbol[changes], self.symbol_count, values["symbol"][changes])
        row = np.flatnonzero(changes)[row]
        yield Asked(
            self._becomes,
            readings[row],
            above,
            lambda n: split if n == "split" else values[n][row],
            row.shape,
        )

    @staticmethod
    def _values(history: History, readings: Ints) -> dict[str, Ints]:
        symbols, run = history.symbols, history.run[readings - 1]
        second, third = (run - 1).clip(0), (run - 2).clip(0)
        age = ages(readings, history.times(run))
        seen = age < HORIZON
        age_before = ages(readings, history.times(second))
        seen_before = seen & (age_before < HORIZON)
        return {
            "symbol": symbols[run],
            "second": seen * (1 + symbols[second]),
            "third": seen_before * (1 + symbols[third]),
            "stay": CLOCK.read(age, ages(readings, history.opened[run])),
            "before": seen_before * _STAY[(age_before - age).clip(0)],
            "returned": seen_before & (symbols[third] == symbols[run]),
        }

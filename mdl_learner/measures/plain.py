"""Symbols from a plain alphabet: the last few symbols, with and without their repeats, and the stay."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lab_common.errors import InputError
from mdl_learner.measures.source import ALL, Ints, Measure, Source, String, Structure, Timeline

MAX_SYMBOLS = 4_000
MAX_GRAMS = 1_000  # of one length: the commonest are kept, so that time does not grow with the alphabet
HORIZON = 100  # readings; nothing older is remembered
STAYS = (1, 2, 4, 8, 16, 32)  # readings, doubling
GRAMS = [("symbols", 2), ("symbols", 3), ("changes", 1), ("changes", 2), ("changes", 3), ("changes", 4)]

Grams = dict[str, list[list[int]]]  # by measure, each gram that it knows, the newest symbol last


class Plain(Source):
    kind = "symbols"
    memory = HORIZON + 2
    pieces = (60, 250)

    def __init__(self, names: Sequence[str], grams: Grams) -> None:
        if len(names) > MAX_SYMBOLS:
            raise InputError(f"{len(names):,} different symbols are more than the limit of {MAX_SYMBOLS:,}")
        self._base, self._grams, self.roles = len(names) + 1, grams, {ALL: (0,)}
        measures = [
            Measure("symbol", values=tuple(names)),
            Measure("change", values=("repeats", "changes"), event=True),
            Measure("stay", cuts=STAYS),
        ]
        self._codes: dict[tuple[str, int], Ints] = {}
        for quantity, length in GRAMS:
            if known := grams.get(f"{quantity} {length}"):
                values = tuple(" ".join(names[symbol] for symbol in gram) for gram in known)
                measures.append(Measure(quantity, length, values=values, event=quantity == "changes"))
                self._codes[quantity, length] = np.array(known) @ self._base ** np.arange(length)[::-1]
        self.measures = {measure.name: measure for measure in measures}

    @classmethod
    def learned(cls, names: Sequence[str], strings: Sequence[String]) -> "Plain":
        """With the grams that the strings use most."""
        spelled, grams = _Grams(strings, Timeline(strings), len(names) + 1), {}
        for quantity, length in GRAMS:
            codes = spelled.codes(quantity, length)
            seen, counts = np.unique(codes[codes >= 0], return_counts=True)
            common = np.sort(seen[np.argsort(-counts, kind="stable")[:MAX_GRAMS]])
            digits = np.unravel_index(common, (len(names) + 1,) * length)
            grams[f"{quantity} {length}"] = np.transpose(digits).tolist()
        return cls(names, grams)

    def quantities(self, strings: Sequence[String], timeline: Timeline) -> Callable[[str, int], Any]:
        spelled = _Grams(strings, timeline, self._base)

        def numbers(quantity: str, scale: int) -> Any:
            if quantity == "symbol":
                return np.where(spelled.symbols < self._base - 1, spelled.symbols, -1)
            if quantity == "change":
                return np.where(timeline.age > 0, spelled.changing, -1)
            if quantity == "stay":
                return np.minimum(timeline.now - spelled.began + 1.0, HORIZON)
            known, codes = self._codes[quantity, scale], spelled.codes(quantity, scale)
            place = known.searchsorted(codes).clip(0, len(known) - 1)
            return np.where(known[place] == codes, place, -1)

        return lambda quantity, scale: numbers(quantity, scale)[None]

    def structures(self) -> list[Structure]:
        return [
            *(Structure((), name) for name in self.measures),
            Structure((), "symbol", final=True),
            Structure(("symbol",), "symbol"),
            Structure(("symbol",), "change"),
            Structure(("stay",), "change"),
            Structure(("symbol", "stay"), "change"),
        ]

    def title(self, measure: str, role: str) -> str:
        found = self.measures[measure]
        return {
            "symbol": "the symbol",
            "change": "whether the symbol changes",
            "stay": "times in a row",
            "symbols": f"the last {found.scale} symbols",
            "changes": f"the last {found.scale} changes" if found.scale > 1 else "the symbol changed to",
        }[found.quantity]

    def label(self, measure: str, symbol: int) -> str:
        return self.measures[measure].values[symbol] if measure != "stay" else _times(symbol, symbol)

    def subject(self, role: str) -> str:
        return "the string"

    def predicate(self, measure: str, first: int, last: int, role: str) -> str:
        if measure == "stay":
            return f"has had one symbol {_times(first, last)} times in a row"
        found, value = self.measures[measure], self.label(measure, first)
        return {
            "symbol": f"is at {value}",
            "change": value,
            "symbols": f"has {value} in a row",
            "changes": f"changes {'through' if found.scale > 1 else 'to'} {value}",
        }[found.quantity]

    def to_json(self) -> dict[str, Any]:
        return {"grams": self._grams}


class _Grams:
    """The last few symbols at each reading, as the digits of one number; -1 where there are too few."""

    def __init__(self, strings: Sequence[String], timeline: Timeline, base: int) -> None:
        self._time, self._base = timeline, base
        self.symbols = np.concatenate(strings).astype(np.int64)
        self.changing = self.symbols != timeline.back(self.symbols, 1)
        self.began = np.maximum.accumulate(timeline.now * (self.changing | (timeline.age == 0)))

    def codes(self, quantity: str, length: int) -> Ints:
        """`symbols` counts repeats. `changes` does not, and has a value only as the symbol changes."""
        at, codes = self._time.now, self.symbols
        for power in range(1, length):
            at = np.maximum((at if quantity == "symbols" else self.began[np.maximum(at, 0)]) - 1, -1)
            codes = codes + self.symbols[at] * self._base**power
        whole = self._time.now - at <= np.minimum(self._time.age, HORIZON)
        return np.where(whole & (self.changing | (quantity == "symbols")), codes, -1)


def _times(first: int, last: int) -> str:
    low = STAYS[first - 1] + 1 if first else 1
    if last == len(STAYS):
        return f"{low} or more"
    return f"{low} to {STAYS[last]}" if low < STAYS[last] else str(low)

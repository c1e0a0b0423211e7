"""The learner's stored windows: a journal of what arrived while a label was open.

Each token is written as it arrives, so an open window survives a crash. Reading the journal gives a stream
like any recording's, which is cut into windows by the same code.
"""

from array import array
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from lab_common.errors import InputError
from lab_common.journal import read_journal
from lab_common.room import GAP, Room
from mdl_learner.recordings.copies import originals
from mdl_learner.recordings.dataset import room_from
from mdl_learner.recordings.stream import Stream, index_tokens

FORMAT, VERSION = "induction_lab.windows", 1


@dataclass
class Take:
    """All that came under one label: one stored window, which gaps may cut into several."""

    id: int
    label: str
    started: float  # epoch seconds
    readings: int = 0  # gaps apart
    tokens: array = field(default_factory=lambda: array("i"))


class Contents:
    """What a journal's records add up to. The node keeps only the counts, so that its memory stays flat."""

    def __init__(self, keep_tokens: bool) -> None:
        self.room: Room | None = None
        self.takes: dict[int, Take] = {}
        self.last_id = 0
        self.bases: dict[str, str | None] = {}  # by the digest of each model learned: the model it adds to
        self._keep_tokens = keep_tokens

    def load(self, records: Iterable[dict[str, Any]], path: Path) -> "Contents":
        for line, record in enumerate(records, 2):
            try:
                self.apply(record)
            except (LookupError, TypeError, ValueError, OverflowError) as error:
                raise InputError(f"{path}: line {line} is damaged ({error!r}); mend or delete it") from None
        return self

    def apply(self, record: dict[str, Any]) -> None:
        if "tokens" in record:
            take, tokens = self.takes[self.last_id], array("i", record["tokens"])
            take.readings += len(tokens) - tokens.count(GAP)
            if self._keep_tokens:
                take.tokens += tokens
        elif "open" in record:
            self.last_id = int(record["open"])
            self.takes[self.last_id] = Take(self.last_id, str(record["label"]), float(record["started"]))
        elif "discard" in record:
            self.takes.pop(record["discard"], None)
        elif "room" in record:
            self.room = room_from(record["room"])
        elif "learned" in record:
            self.bases.pop(record["learned"], None)  # the newest comes last
            self.bases[record["learned"]] = record["base"]


def refuse(line: int) -> None:
    raise InputError(f"line {line} is damaged")


def read_store(path: Path) -> Stream:
    contents = Contents(keep_tokens=True).load(read_journal(path, FORMAT, VERSION, dict, refuse), path)
    takes = [take for take in contents.takes.values() if take.readings]
    starts = [0, *accumulate(len(take.tokens) for take in takes)][:-1]
    firsts = originals((take.label, np.frombuffer(take.tokens, np.int32)) for take in takes)
    repeats = len(takes) - len(set(firsts))
    return Stream(
        str(path),
        *index_tokens(np.frombuffer(b"".join(take.tokens for take in takes), np.int32)),
        place=lambda reading: f"window {takes[bisect_right(starts, reading) - 1].id}",
        labels=[(start, take.label) for start, take in zip(starts, takes, strict=True)],
        recordings=[
            (start, f"window {takes[first].id}") for start, first in zip(starts, firsts, strict=True)
        ],
        room=contents.room,
        notes=[f"{repeats} window(s) repeat earlier ones, as when a bag is played again"] if repeats else [],
    )

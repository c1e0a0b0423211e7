"""A prototype or a window, as people read it."""

from dataclasses import dataclass

import numpy as np

from lab_common.pictures.drawing import Drawing
from lab_common.room import Room
from mdl_learner.pictures.floor import draw_paths, draw_tracks
from mdl_learner.recognition import Prototype, symbol_name
from mdl_learner.recognition.stays import runs_of
from mdl_learner.recordings import Alphabet, Window

MAX_STAYS = 24  # that are spelled out and drawn


@dataclass(frozen=True)
class Spelling:
    stays: list[tuple[str, int]]  # the first symbols, each with its repeats
    more: int  # stays that are left out
    paths: Drawing | None  # across the room, if there is one


def spell(alphabet: Alphabet, string: Window | Prototype) -> Spelling:
    if string.positions is not None and isinstance(alphabet, Room):
        return Spelling([], 0, draw_tracks(alphabet, string.positions))
    symbols = np.asarray(string.symbols, dtype=int)
    values, repeats = runs_of(symbols)
    names = (symbol_name(alphabet, symbol) for symbol in values[:MAX_STAYS].tolist())
    stays = list(zip(names, repeats[:MAX_STAYS].tolist(), strict=True))
    paths = draw_paths(alphabet, symbols[: repeats[:MAX_STAYS].sum()]) if isinstance(alphabet, Room) else None
    return Spelling(stays, len(values) - len(stays), paths)

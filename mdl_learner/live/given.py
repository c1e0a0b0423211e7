"""A model that the user has given the node, and what Learn takes over from it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from lab_common.room import Room
from mdl_learner.recognition import Model
from mdl_learner.recordings import Window, behaviour_key
from mdl_learner.recordings.store import StoredWindow

Renaming = Sequence[tuple[str, str | None]]  # in order; None drops the behaviour


def shares_tokens(model: Model, room: Room) -> bool:
    return isinstance(model.alphabet, Room) and model.alphabet.same_tokens(room)


def check_fits(model: Model, room: Room, source: object) -> None:
    """A model of motion needs only the robots and the unit: its room may have been fitted to a recording."""
    own = model.alphabet
    alike = isinstance(own, Room) and own.same_tokens(replace(own, robots=room.robots, unit=room.unit))
    if not (model.motion and alike):
        model.check_alphabet(room, source)


def name_now(name: str | None, renamed: Renaming) -> str | None:
    for old, new in renamed:
        if name and behaviour_key(name) == behaviour_key(old):
            name = new
    return name


def given_windows(
    model: Model, renamed: Renaming, stored: Iterable[StoredWindow], room: Room
) -> list[Window]:
    """What the model was taught, under today's names and with this room's tokens.

    The model may have been learned from the store, which has the last word on those readings: they may have
    been discarded, trimmed or relabelled since. So any part of a stored window is left out.
    """
    tokens, positions = defaultdict(list), defaultdict(list)  # by each label that a stored window has had
    for source in stored:
        for key in set(map(behaviour_key, (source.label, *source.former_labels))):
            tokens[key].append(source.tokens.tobytes())
            positions[key].append(source.positions.tobytes())
    windows = []
    for window in model.training.windows:
        own, among = (window.symbols, tokens) if window.positions is None else (window.positions, positions)
        wanted, label = own.tobytes(), name_now(window.label, renamed)
        if not label or any(wanted in whole for whole in among[behaviour_key(window.label or "")]):
            continue
        if shares_tokens(model, room):
            symbols = window.symbols
        elif window.positions is not None:
            symbols = np.asarray(room.tokens(room.track(window.positions)))
        else:
            continue
        windows.append(replace(window, symbols=symbols, label=label, recording=f"given {window.recording}"))
    return windows

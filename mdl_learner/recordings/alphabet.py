"""Deciding whether symbols are a room's tokens or a plain alphabet, and numbering them."""

import re
from collections.abc import Sequence

import numpy as np

from lab_common.errors import InputError
from lab_common.room import GAP, Room
from mdl_learner.recordings.dataset import Alphabet
from mdl_learner.recordings.options import ReadOptions
from mdl_learner.recordings.stream import Glitches, Stream

MISSING = frozenset({"", "-", "-1", "nan", "na", "n/a", "#n/a", "null", "none"})  # a gap, among tokens
GLITCH_SHARE = 0.01  # more strays than this are not glitches, but the tokens of another room
WHOLE_NUMBER = re.compile(r"([+-]?[0-9]{1,10})(?:[.,]0*)?")  # spreadsheets write 5 as 5.0 or 5,00


def encode(streams: Sequence[Stream], options: ReadOptions, expected: Alphabet | None) -> Alphabet:
    """Choose one alphabet for the streams, and renumber their symbols in it."""
    if isinstance(expected, tuple):
        return _encode_plain(streams, expected)
    if options.plain and expected is None:
        return _encode_plain(streams, ())
    stated = _stated_room(streams, expected or options.room)
    room = stated or Room()
    tables = [[token_of(name, room) for name in stream.names] for stream in streams]
    mistakes = []
    for stream, table in zip(streams, tables, strict=True):
        if None not in table:
            continue
        strays = np.array([token is None for token in table])[stream.symbols]
        if not strays.any():
            continue
        stray = _describe_stray(stream, int(strays.argmax()), room)
        rare = strays.sum() <= max(1, GLITCH_SHARE * len(strays))
        if rare and stream.glitches is Glitches.ARE_GAPS:
            stream.notes.append(f"{stray}; {strays.sum():,} such reading(s) count as gaps")
        elif stated:
            raise InputError(f"{stream.source}: {stray}")
        elif rare and stream.glitches is Glitches.ARE_MISTAKES:  # unless another file is plainly plain
            mistakes.append(f"{stream.source}: {stray}")
        else:
            stream.notes.append(f"{stray}, so the symbols are read as a plain alphabet; see --room")
            return _encode_plain(streams, ())
    if mistakes:
        raise InputError(f"{mistakes[0]}; correct it, write -1 for a gap, or give --alphabet plain")
    for stream, table in zip(streams, tables, strict=True):
        stream.symbols = np.array([GAP if t is None else t for t in table], np.int32)[stream.symbols]
    return room


def token_of(name: str, room: Room) -> int | None:
    """The token written as `5` or `bb`, GAP for a missing one, and None for anything else."""
    name = name.strip()
    if number := WHOLE_NUMBER.fullmatch(name):
        return int(number[1]) if GAP <= int(number[1]) < room.token_count else None
    token = room.parse(name)
    return GAP if token is None and name.lower() in MISSING else token


def _stated_room(streams: Sequence[Stream], room: Room | None) -> Room | None:
    for stream in streams:
        if stream.room and room and not room.same_tokens(stream.room):
            raise InputError(f"{stream.source}: recorded in {stream.room}, not in {room}")
        room = room or stream.room
    return room


def _describe_stray(stream: Stream, reading: int, room: Room) -> str:
    name = stream.names[stream.symbols[reading]]
    return f"{stream.place(reading)}: {name!r:.40} is not a token of {room} (0 to {room.token_count - 1})"


def _encode_plain(streams: Sequence[Stream], known: tuple[str, ...]) -> tuple[str, ...]:
    """Known symbols keep their numbers. New ones follow, sorted, whatever the order of the rows."""
    found = {name.strip() for stream in streams for name in stream.names} - {"", str(GAP), *known}
    alphabet = (*known, *sorted(found, key=lambda name: (len(name), name)))
    numbers = {name: number for number, name in enumerate(alphabet)}
    for stream in streams:
        table = np.array([numbers.get(name.strip(), GAP) for name in stream.names], np.int32)
        stream.symbols = table[stream.symbols]
    return alphabet

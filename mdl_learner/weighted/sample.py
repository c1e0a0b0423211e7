"""The training strings, cut into pieces that look like what will be recognised, and dealt into folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mdl_learner.weighted.history import Floats, History, Ints

FOLDS = 4
PIECE = (100, 250)  # readings, least and most. Most pieces start in mid-behaviour, as live windows do.
MAX_CUTS = 4  # a small sample is cut several times over, in different places
AMPLE_READINGS = 150_000  # one cut is enough for this many
MAX_READINGS = 2_000_000  # beyond these, pieces are drawn evenly from all the strings
MAX_MOVES = 200_000
MIN_STAYS = 50_000


@dataclass(frozen=True)
class Sample:
    history: History  # of the pieces
    string: Ints  # for each piece: which string it is from
    behaviour: Ints
    fold: Ints
    length: Ints
    piece: Ints  # for each reading of the history: which piece it is in
    weight: Floats  # for each reading: how many it stands for in its piece. Most stays have 0.
    cuts: int  # the number of times that each string occurs
    lessons: Ints  # for each behaviour: how many strings it has


def draw(strings: Sequence[Ints], behaviours: Ints, recordings: Ints) -> Sample:
    random = np.random.default_rng(0)
    lengths = np.fromiter(map(len, strings), np.intp, len(strings))
    cuts = int(np.clip(AMPLE_READINGS // lengths.sum(), 1, MAX_CUTS))
    string, start, end = map(np.concatenate, zip(*(_cut(lengths, random) for _ in range(cuts)), strict=True))
    fold = _deal(lengths, behaviours, recordings, string, (start + end) // 2)
    moves = np.array([np.count_nonzero(symbols[1:] != symbols[:-1]) + 1 for symbols in strings])
    load = np.maximum(
        np.bincount(behaviours, lengths) / MAX_READINGS, np.bincount(behaviours, moves) / MAX_MOVES
    )
    kept = random.random(len(string)) * (cuts * len(load) * load[behaviours[string]]) < 1
    kept[np.unique(behaviours[string], return_index=True)[1]] = True
    string, start, end, fold = string[kept], start[kept], end[kept], fold[kept]
    history = History([strings[i][a:b] for i, a, b in zip(string, start, end, strict=True)])
    piece = np.repeat(np.arange(len(string)), end - start)
    weight, lessons = _thin(history), np.bincount(behaviours)
    return Sample(history, string, behaviours[string], fold, end - start, piece, weight, cuts, lessons)


def _cut(lengths: Ints, random: np.random.Generator) -> tuple[Ints, Ints, Ints]:
    """Each piece's string, start and end. A string's first piece is any part of a whole one."""
    step = random.integers(*PIECE, len(lengths))
    skipped = random.integers(0, step) * (lengths > PIECE[0])
    count = -(-(lengths + skipped) // step)
    string = np.repeat(np.arange(len(lengths)), count)
    number = np.arange(len(string)) - np.repeat(np.cumsum(count) - count, count)
    start = number * step[string] - skipped[string]
    return string, start.clip(0), np.minimum(start + step[string], lengths[string])


def _deal(lengths: Ints, behaviours: Ints, recordings: Ints, string: Ints, middle: Ints) -> Ints:
    """Each piece's fold. A recording stays in one, unless it is most of what its behaviour has."""
    fold = np.zeros(len(string), np.intp)
    for behaviour in range(behaviours.max() + 1):
        own = behaviours == behaviour
        recording = np.zeros(len(lengths), np.intp)
        recording[own] = np.unique(recordings[own], return_inverse=True)[1]
        total = lengths[own].sum()
        dominant = np.bincount(recording[own], lengths[own]) > 0.45 * total
        pieces = own[string]
        position = (np.cumsum(lengths * own) - lengths)[string[pieces]] + middle[pieces]
        number = recording[string[pieces]]
        fold[pieces] = np.where(dominant[number], position * FOLDS // total, number % FOLDS)
    return fold


def _thin(history: History) -> Floats:
    """Every move counts. Stays are many and alike, so a few of them can stand for the rest."""
    weight = history.changing.astype(np.float32)
    stays = np.flatnonzero(~history.changing)
    count = min(len(stays), max(MIN_STAYS, len(history.begins)))
    if count:
        spacing = len(stays) / count
        weight[stays[((np.arange(count) + 0.5) * spacing).astype(np.intp)]] = spacing
    return weight

"""Weighting a machine's arcs by counts, and trying it on the pieces that were not counted."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mdl_learner.measures.source import Floats, Ints, Source, Structure, Timeline
from mdl_learner.weighted.pieces import FOLDS, Pieces

BLUR = 0.55  # bands; a count is spread this far along an ordered measure, since a cut is no natural border
PRIOR = 0.3  # surprises' worth of counts by which a behaviour starts out like behaviours in general
# Held-out costs are brought to a common scale, so that a strength has the same price in every machine.
STATE_SCALE = 0.2  # a state lasts for many readings, which all tell the same
EVENT_SCALE = 1.5
PAIR_READINGS = 20_000  # enough to see which measures interact
PAIR_CONTRASTS = 6  # the main differences among the behaviours, along which interactions are looked for


class Candidate(NamedTuple):
    """A machine on offer, with a code for each behaviour."""

    structure: Structure
    role: str
    general: Floats  # the bits of each arc for behaviours in general, shaped as the machine
    own: Floats  # by how many bits each behaviour differs from that, shaped (behaviours, *machine)
    held_out: Floats  # what `own` adds up to over each piece, when counted without its fold


class Counter:
    def __init__(self, source: Source, pieces: Pieces) -> None:
        self._source, self._pieces = source, pieces
        self._timeline = Timeline(pieces.strings)
        self._symbols = source.symbols(pieces.strings, source.measures, self._timeline)
        self._piece = np.arange(len(pieces.length), dtype=np.int32).repeat(pieces.length)
        self._folds = [slice(*ends) for ends in pairwise(pieces.fold.searchsorted(np.arange(FOLDS + 2)))]
        self._labels = np.eye(pieces.behaviour.max() + 1, dtype=np.float32)[pieces.behaviour].T
        subjects = range(max(map(max, source.roles.values())) + 1)
        self._in_role = np.array(
            [[s in role for s in subjects] for role in source.roles.values()], np.float32
        )

    def candidates(self, structure: Structure, weights: Floats) -> Iterator[Candidate]:
        """The machine in each role. Each piece counts as much as its weight."""
        pieces, shape = self._pieces, self._source.shape(structure)
        event = self._source.measures[structure.reads].event
        if structure.final:
            scale, counted = 1.0, pieces.whole * 1.0
            heard = counted
        else:
            scale, heard = EVENT_SCALE if event else STATE_SCALE, pieces.discount
            counted = np.ones(len(heard)) if event else heard * scale
        uses = self._uses(structure, math.prod(shape))
        labels = self._labels * (counted * weights).astype(np.float32)
        by_fold = np.stack([labels[:, fold] @ uses[:, fold] for fold in self._folds])
        total = by_fold.sum(axis=0)
        by_fold[FOLDS] = 0
        counts = self._blurred(np.maximum(total - by_fold, 0), structure)
        # An event is coded given the state. Otherwise the state is evidence too, and the arc is coded whole.
        general, own = _codes(counts.reshape(*counts.shape[:3], *((-1, shape[-1]) if event else (1, -1))))
        own = own.reshape(counts.shape) * np.float32(scale)
        held_out = np.concatenate(
            [uses[:, at] @ own[i].swapaxes(1, 2) for i, at in enumerate(self._folds)], 1
        )
        held_out *= heard.astype(np.float32)[:, None]
        for index, role in enumerate(self._source.roles):
            tables = (
                general[FOLDS, index].reshape(shape) * scale,
                own[FOLDS, index].reshape(-1, *shape).copy(),
            )
            yield Candidate(structure, role, *tables, held_out[index])

    def pairs(self, count: int) -> list[Structure]:
        """The pairs of measures whose products differ most among the behaviours."""
        names, pieces = self._source.pairable(), self._pieces
        if len(names) < 2:
            return []
        some = slice(None, None, len(self._piece) // PAIR_READINGS + 1)
        bands = np.stack([self._symbols[name][:, some] for name in names], axis=1)
        steps = np.array([[2 / (self._source.measures[name].size - 1)] for name in names], np.float32)
        levels = (bands * steps - 1) * (bands >= 0)  # shaped (subjects, measures, readings), from -1 to 1
        unexplained = (self._labels.T - self._labels.mean(axis=1)) * (pieces.weight * pieces.discount)[
            :, None
        ]
        axes, sizes, _ = np.linalg.svd(unexplained.astype(np.float32), full_matrices=False)
        contrasts = (axes * sizes)[self._piece[some], :PAIR_CONTRASTS].T
        score = sum((((levels * by) @ levels.swapaxes(1, 2)) ** 2).sum(axis=0) for by in contrasts)
        squares = levels[0] ** 2
        ranked = np.argsort(-np.triu(score / np.sqrt(squares @ squares.T + 1e-9), 1), axis=None)
        firsts, seconds = np.divmod(ranked[: min(count, math.comb(len(names), 2))], len(names))
        return [Structure((names[a],), names[b]) for a, b in zip(firsts, seconds, strict=True) if a < b]

    def _uses(self, structure: Structure, arcs: int) -> Floats:
        """How often the subjects in each role take each arc, shaped (roles, pieces, arcs)."""
        count = len(self._pieces.length)
        rows: Ints = np.arange(count) if structure.final else self._piece
        taken = self._source.arcs(structure, self._symbols, self._timeline) + (rows * (arcs + 1) + 1)
        uses = np.empty((len(taken), count, arcs), np.float32)
        for subject, cells in enumerate(taken):
            uses[subject] = np.bincount(cells, minlength=count * (arcs + 1)).reshape(count, -1)[:, 1:]
        return (self._in_role @ uses.reshape(len(uses), -1)).reshape(-1, count, arcs)

    def _blurred(self, counts: Floats, structure: Structure) -> Floats:
        measures = [self._source.measures[name] for name in structure.measures]
        later = counts.shape[-1]
        blurred = counts
        for measure in measures:
            later //= measure.size
            if measure.values:
                continue
            if later == 1:
                blurred = blurred.reshape(-1, measure.size) @ _blur(measure.size)
            else:
                blurred = _blur(measure.size).T @ blurred.reshape(-1, measure.size, later)
        return blurred.reshape(counts.shape)


def _codes(counts: Floats) -> tuple[Floats, Floats]:
    """From counts shaped (..., behaviours, states, symbols): the general bits, and each behaviour's more."""
    pooled = counts.sum(axis=-3, keepdims=True)
    anywhere = _shares(pooled.sum(axis=-2, keepdims=True) + np.float32(PRIOR / counts.shape[-1]))
    general = _shares(pooled + _prior(anywhere))
    return -np.log2(general), -np.log2(_shares(counts + _prior(general)) / general)


def _shares(counts: Floats) -> Floats:
    return counts / counts.sum(axis=-1, keepdims=True)


def _prior(shares: Floats) -> Floats:
    """So many counts that the rarer symbols have PRIOR among them."""
    return shares * (PRIOR / (1.001 - shares.max(axis=-1, keepdims=True)))


@cache
def _blur(bands: int) -> Floats:
    steps = np.arange(bands, dtype=np.float32)
    return _shares(np.exp(-0.5 * ((steps[:, None] - steps) / BLUR) ** 2))

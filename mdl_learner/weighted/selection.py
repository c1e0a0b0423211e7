"""Choosing machines by description length: the bits of the labels, plus a price for each machine."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mdl_learner.measures.source import ALL, Floats, Ints, Source
from mdl_learner.recognition.concept import Progress
from mdl_learner.weighted import strengths
from mdl_learner.weighted.counting import Candidate, Counter
from mdl_learner.weighted.machine import SHOWN
from mdl_learner.weighted.pieces import Pieces

PAIRS = 50  # of measures, that the data suggest and that are offered a machine
PRICE = 0.1  # bits for each unit of strength, times √pieces: what a useless machine seems to save by chance
ROLE_PRICE = 2.0  # times dearer for one robot alone, since a few windows may agree on roles by chance
RIDGE = 2.0  # shares the strength among machines that tell the same, so that no one measure is relied on
FACTOR_RIDGE = 0.002  # keeps the strengths finite where the behaviours never look alike
RATE_SCALE = 6.0  # large, so that the ridge hardly holds back a behaviour's flat cost for each reading
OUTLYING = 4.0  # deviations from its own behaviour's strings, beyond which a label is doubted
MAD = 1.48  # standard deviations in a median absolute deviation
RELIABLE = 0.7  # labels are doubted only in a behaviour of which this share is recognised
SETTLED = 150  # readings; a string that is longer than this is no surer to be mislabelled


class Selection(NamedTuple):
    candidates: list[Candidate]
    strengths: Floats
    rates: Floats  # each behaviour's flat bits for each reading
    priors: Floats  # its bits for each window, from how common it is
    label_bits: Floats  # what the labels of its held-out pieces cost
    doubted: list[int]  # training strings


def select(source: Source, pieces: Pieces, progress: Progress) -> Selection:
    counter = Counter(source, pieces)
    offered = [
        structure
        for structure in dict.fromkeys((*source.structures(), *counter.pairs(PAIRS)))
        if source.fits(structure) and (pieces.whole.any() or not structure.final)
    ]
    candidates: list[Candidate] = []
    for done, structure in enumerate(offered):
        progress(done, len(offered))
        candidates += counter.candidates(structure, pieces.weight)
    chosen, chances = _weigh(candidates, pieces, pieces.weight)
    if doubted := _doubted(chances, pieces):
        weights = pieces.weight * ~np.isin(pieces.example, doubted)
        structures = dict.fromkeys(candidate.structure for candidate in chosen.candidates)
        candidates = [candidate for s in structures for candidate in counter.candidates(s, weights)]
        chosen = _weigh(candidates, pieces, weights)[0]._replace(doubted=doubted)
    return chosen


def _weigh(candidates: Sequence[Candidate], pieces: Pieces, weights: Floats) -> tuple[Selection, Floats]:
    """The machines that pay, and each piece's held-out chances under them."""
    count = pieces.behaviour.max() + 1
    priors = _rarity(pieces.behaviour, weights)
    flat = np.eye(count)[:, None] * (RATE_SCALE * pieces.length * pieces.discount)[:, None]
    costs = np.array([*flat, *(candidate.held_out for candidate in candidates)], np.float32)
    unit = PRICE * np.sqrt(weights.sum())
    price = np.array([0] * count + [unit * (1 if c.role == ALL else ROLE_PRICE) for c in candidates])

    def fit(costs: Floats, price: Floats, ridge: float) -> tuple[Floats, Floats]:
        return strengths.fit(costs, priors, pieces.behaviour, weights, price, ridge)

    found = fit(costs, price, RIDGE)[0]
    # Again, with the price shifted from the weighty machines to the slight ones, so that a few decide.
    live = np.union1d(np.arange(count), np.flatnonzero(found))
    costs = costs[live]
    weight = found[live] * costs.std(axis=1).max(axis=1) + 1e-9
    shift = np.sqrt(np.sort(weight[count:])[-SHOWN:][:1].sum() / weight).clip(0.1, 3)
    found[live] = fit(costs, price[live] * shift, RIDGE / 4)[0]
    # The prices have held all strengths back. One free factor on them all makes the confidence honest.
    whole = np.tensordot(found[live].astype(np.float32), costs, 1)[None]
    (factor,), chances = fit(whole, np.zeros(1), FACTOR_RIDGE)
    found *= factor
    used = np.flatnonzero(found[count:])
    surprise = -np.log2(chances[np.arange(len(chances)), pieces.behaviour] + 1e-30)
    label_bits = np.bincount(pieces.behaviour, weights * surprise).astype(float)
    kept, rates = [candidates[index] for index in used.tolist()], RATE_SCALE * found[:count]
    windows = np.unique(pieces.example, return_index=True)[1]  # how often each was cut is mere chance
    priors = _rarity(pieces.behaviour[windows], np.sign(weights[windows]))
    return Selection(kept, found[count:][used], rates, priors, label_bits, []), chances


def _rarity(behaviours: Ints, weights: Floats) -> Floats:
    """The bits to name each behaviour."""
    commonness = np.bincount(behaviours, weights)
    return np.log2(commonness.sum() / commonness)


def _doubted(chances: Floats, pieces: Pieces) -> list[int]:
    """The strings that lie among another behaviour's, and far from all that have their own label."""
    examples, example = np.unique(pieces.example, return_inverse=True)
    labels = np.zeros(len(examples), np.intp)
    labels[example] = pieces.behaviour
    lengths = np.bincount(example, pieces.length * pieces.weight)
    per_reading = -np.log2(chances + 1e-30) * (pieces.weight / pieces.discount)[:, None]
    mean = np.stack([np.bincount(example, bits) for bits in per_reading.T], axis=1) / lengths[:, None]
    bits = mean * np.sqrt(np.minimum(lengths, SETTLED))[:, None]
    answers, doubted = bits.argmin(axis=1), []
    for label, answer in set(zip(labels.tolist(), answers.tolist(), strict=True)):
        lead = bits[:, label] - bits[:, answer]
        own, theirs = lead[labels == label], lead[labels == answer]
        if label == answer or np.mean(answers[labels == label] == label) < RELIABLE:
            continue
        spread = MAD * np.median(np.abs(np.concatenate([own - np.median(own), theirs - np.median(theirs)])))
        least = max(np.median(own) + OUTLYING * spread, np.median(theirs) / 2)
        doubted += examples[(labels == label) & (answers == answer) & (lead > least)].tolist()
    return sorted(doubted)

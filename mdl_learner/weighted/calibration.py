"""What the held-out costs of the training pieces say: how sure to be, what is usual, and whom to trust."""

from typing import NamedTuple

import numpy as np

from mdl_learner.recognition.classification import probabilities
from mdl_learner.weighted.history import Floats, Ints
from mdl_learner.weighted.sample import Sample

TEMPERATURES = np.geomspace(1, 16, 29)
MISLABELLED = 0.05  # the share of wrong labels that is expected before the data are seen
CAUTION = 4.0  # the temperature at which labels are judged: a rare way of doing a behaviour is no mistake
FLOOR = 1e-4  # the least probability that a label is charged for
MAX_PIECES = 3_000  # that the temperature is fitted to
SETTLED = 150  # readings; over longer strings, the cost a reading varies no less than over this many
SPREADS = 3.0  # a cost this far above the usual is not the behaviour's
MIN_SPREAD = 0.1


class Usual(NamedTuple):
    """A behaviour's cost in bits a reading: its mean, and its spread over SETTLED readings."""

    rate: float
    spread: float

    def limit(self, lengths: Ints) -> Floats:
        return lengths * self.rate + SPREADS * self.spread * _scale(lengths)


def temperature(bits: Floats, labels: Ints, trusted: Floats) -> float:
    """The one at which the pieces' labels are cheapest to code. `bits` is shaped (pieces, behaviours)."""
    some = slice(None, None, -(-len(bits) // MAX_PIECES))
    bits, labels, trusted = bits[some], labels[some], trusted[some]
    costs = []
    for candidate in TEMPERATURES:
        own = probabilities(bits, candidate)[np.arange(len(bits)), labels]
        costs.append(-trusted @ np.log2(own + FLOOR))
    return round(float(TEMPERATURES[np.argmin(costs)]), 2)


def trust(bits: Floats, sample: Sample, strings: int) -> Floats:
    """For each training string, the probability that its label is right."""
    count = bits.shape[1]
    totals = np.stack([np.bincount(sample.string, column, strings) for column in bits.T], axis=1)
    lengths = np.bincount(sample.string, sample.length, strings) / sample.cuts
    labels = np.zeros(strings, np.intp)
    labels[sample.string] = sample.behaviour
    evidence = totals / sample.cuts * (2 * SETTLED / lengths.clip(2 * SETTLED))[:, None]
    own = probabilities(evidence, CAUTION)[np.arange(strings), labels]
    right, wrong = (1 - MISLABELLED) * own, MISLABELLED * (1 - own) / max(1, count - 1)
    right /= right + wrong
    # A label is doubted only against a majority of its behaviour's readings.
    trusted = np.bincount(labels, right * lengths, count) / np.bincount(labels, lengths, count)
    return np.where(trusted[labels] > 0.5, right, 1.0)


def usual(bits: Floats, lengths: Ints) -> Usual:
    """From one behaviour's pieces and their held-out costs."""
    rate = bits.sum() / lengths.sum()
    spread = np.sqrt(np.mean(((bits - rate * lengths) / _scale(lengths)) ** 2))
    return Usual(round(float(rate), 3), round(max(float(spread), MIN_SPREAD), 3))


def _scale(lengths: Ints) -> Floats:
    return np.sqrt(lengths * np.maximum(lengths, SETTLED, dtype=float))

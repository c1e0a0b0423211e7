"""Which concept codes a window most cheaply, how sure that is, and why."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lab_common.room import Room
from mdl_learner.recognition.alphabet import checked, symbol_name
from mdl_learner.recognition.concept import Bits, Progress
from mdl_learner.recognition.model import Model
from mdl_learner.recordings import UNKNOWN, Alphabet

BATCH = 1000  # strings between reports of progress


@dataclass(frozen=True)
class Classification:
    behaviour: str  # the cheapest; UNKNOWN only if the window is outside every language
    known: bool  # whether that behaviour explains the window
    bits: dict[str, float]
    probability: dict[str, float]

    def to_json(self) -> dict[str, object]:
        bits = {name: None if bits == np.inf else round(bits, 3) for name, bits in self.bits.items()}
        probability = {name: round(chance, 8) for name, chance in self.probability.items()}
        return {"behaviour": self.behaviour, "known": self.known, "bits": bits, "probability": probability}


@dataclass(frozen=True)
class Reason:
    text: str
    count: int  # readings
    bits: float  # saved against the rival


@dataclass(frozen=True)
class Explanation:
    behaviour: str
    rival: str
    margin: float  # bits saved in all
    reasons: list[Reason]  # the weightiest first


def classify(
    model: Model, strings: Sequence[ArrayLike], progress: Progress | None = None
) -> list[Classification]:
    """Each string's cheapest description."""
    columns, names = model.columns, model.behaviours
    symbols = [checked(string, model.alphabet) for string in strings]
    by_column = np.zeros((len(symbols), len(columns.concepts)))
    for first in range(0, len(symbols), BATCH):
        by_column[first : first + BATCH] = columns.coder.strings(symbols[first : first + BATCH])
        if progress:
            progress(first, len(symbols))
    priced = by_column + columns.price
    best = priced.argmin(axis=1)
    lengths = np.array([len(string) for string in symbols], int)
    known = np.zeros(len(symbols), bool)
    for column, concept in enumerate(columns.concepts):
        won = best == column
        known[won] = concept.explains(by_column[won, column], lengths[won])
    known &= 2 * np.array([sum(end - start for start, end in model.idle(s)) for s in symbols]) <= lengths
    bits = np.minimum.reduceat(priced, columns.firsts, axis=1)
    winners = np.where(np.isinf(bits.min(axis=1)), len(names), columns.owner[best])
    rows = (winners, known, bits, probabilities(bits, model.temperature))
    answers = (*names, UNKNOWN)
    return [
        Classification(
            answers[winner],
            fits,
            dict(zip(names, costs, strict=True)),
            dict(zip(names, chances, strict=True)),
        )
        for winner, fits, costs, chances in zip(*(row.tolist() for row in rows), strict=True)
    ]


def probabilities(bits: Bits, temperature: float) -> Bits:
    """Along the last axis. Where every cost is infinite, all are equally likely."""
    bits = np.minimum(bits, np.finfo(np.float32).max)
    weights = np.exp2((bits.min(axis=-1, keepdims=True) - bits) / temperature)
    return weights / weights.sum(axis=-1, keepdims=True)


def explain(
    model: Model, symbols: ArrayLike, behaviour: str | None = None, rival: str | None = None
) -> Explanation:
    """Which moves and stays save or cost bits against a rival; by default the winner and the runner-up."""
    string, columns, names = checked(symbols, model.alphabet), model.columns, model.behaviours
    ranked = np.argsort(columns.coder.strings([string])[0] + columns.price, kind="stable")
    ranking = [names[owner] for owner in columns.owner[ranked]]
    behaviour = model.find(behaviour) if behaviour else ranking[0]
    rival = model.find(rival) if rival else next((name for name in ranking if name != behaviour), behaviour)
    own, other = ranked[ranking.index(behaviour)], ranked[ranking.index(rival)]
    saved = np.concatenate([bits[:, other] - bits[:, own] for bits in columns.coder.readings(string)])
    saved[0] += columns.price[other] - columns.price[own]
    pairs, pair = np.unique(
        np.concatenate([[0], string[:-1] + 1], dtype=np.int64) << 32 | string, return_inverse=True
    )
    totals: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
    for both, *total in zip(pairs.tolist(), np.bincount(pair), np.bincount(pair, saved), strict=True):
        totals[_step_in_words(model.alphabet, (both >> 32) - 1, both & 0xFFFFFFFF)] += total
    reasons = [Reason(text, int(count), float(bits)) for text, (count, bits) in totals.items()]
    reasons.sort(key=lambda reason: -abs(reason.bits))
    return Explanation(behaviour, rival, float(saved.sum(dtype=float)), reasons)


def _step_in_words(alphabet: Alphabet, before: int, after: int) -> str:
    if before < 0:
        return f"starts in {symbol_name(alphabet, after)}"
    if before == after:
        return f"stays in {symbol_name(alphabet, after)}"
    if not isinstance(alphabet, Room):
        return f"moves from {symbol_name(alphabet, before)} to {symbol_name(alphabet, after)}"
    name = alphabet.section_name
    places = zip(alphabet.robots, *alphabet.sections([before, after]).tolist(), strict=True)
    return " as ".join(f"{robot} moves from {name(a)} to {name(b)}" for robot, a, b in places if a != b)

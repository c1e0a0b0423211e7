"""Which concept codes a window most cheaply, how sure that is, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mdl_learner.measures.source import String
from mdl_learner.recognition.alphabet import is_track
from mdl_learner.recognition.concept import Bits, Progress, Reason
from mdl_learner.recognition.model import IDLE, OUTSIDE, Model
from mdl_learner.recordings import UNKNOWN

BATCH = 1000  # strings between reports of progress


@dataclass(frozen=True)
class Classification:
    behaviour: str  # the cheapest; UNKNOWN only if the window is outside every language
    known: bool  # whether the window is like anything that was taught
    bits: dict[str, float]
    probability: dict[str, float]
    reason: str = ""  # why it is not known

    def to_json(self) -> dict[str, object]:
        bits = {name: None if bits == np.inf else round(bits, 3) for name, bits in self.bits.items()}
        probability = {name: round(chance, 8) for name, chance in self.probability.items()}
        answer = {"behaviour": self.behaviour, "known": self.known, "reason": self.reason}
        return answer | {"bits": bits, "probability": probability}


@dataclass(frozen=True)
class Explanation:
    behaviour: str
    rival: str
    margin: float  # bits saved in all
    reasons: list[Reason]  # the weightiest first


def classify(
    model: Model, strings: Sequence[object], progress: Progress | None = None
) -> list[Classification]:
    """Each string's cheapest description. A string is a window, a track, or a sequence of symbols."""
    answers: dict[int, Classification] = {}
    tracked = np.array([is_track(string) for string in strings], bool)
    for with_positions in (True, False):
        which = np.flatnonzero(tracked == with_positions).tolist()
        for first in range(0, len(which), BATCH):
            batch = which[first : first + BATCH]
            found = _classify(model.reading(with_positions), [strings[index] for index in batch])
            answers.update(zip(batch, found, strict=True))
            if progress:
                progress(len(answers), len(strings))
    return [answers[index] for index in range(len(strings))]


def costs(model: Model, strings: Sequence[String]) -> Bits:
    """Shaped (strings, behaviours)."""
    columns = model.columns
    return np.minimum.reduceat(columns.coder.strings(strings) + columns.price, columns.firsts, axis=1)


def _classify(model: Model, given: Sequence[object]) -> list[Classification]:
    names, strings = model.behaviours, list(map(model.string, given))
    bits = costs(model, strings)
    answers = (*names, UNKNOWN)
    winners = [answers[n] for n in np.where(np.isinf(bits.min(axis=1)), len(names), bits.argmin(axis=1))]
    rows = (winners, _objections(model, strings, winners), bits.tolist(), probabilities(bits).tolist())
    return [
        Classification(
            winner,
            not reason,
            dict(zip(names, own, strict=True)),
            dict(zip(names, chances, strict=True)),
            reason,
        )
        for winner, reason, own, chances in zip(*rows, strict=True)
    ]


def _objections(model: Model, strings: Sequence[String], winners: Sequence[str]) -> list[str]:
    """Why each string is unknown, if it is. An `and` knows only what all of its members know."""
    reasons = model.novelty.reasons(strings)
    for index, (string, winner) in enumerate(zip(strings, winners, strict=True)):
        if model.is_idle(string):
            reasons[index] = IDLE
        elif winner == UNKNOWN:
            reasons[index] = reasons[index] or OUTSIDE
        for member in _conjuncts(model, winner):
            reasons[index] = reasons[index] or model.novelty.reasons([string], only=member)[0]
    return reasons


def _conjuncts(model: Model, name: str) -> Iterator[int]:
    """The numbers of the learned behaviours that an `and` needs."""
    for definition in model.definitions:
        if definition.name == name and definition.connective == "and":
            for member in definition.members:
                yield from _conjuncts(model, member)
                if member in model.learned:
                    yield model.training.behaviours.index(member)


def probabilities(bits: Bits) -> Bits:
    """Along the last axis. Where every cost is infinite, all are equally likely."""
    bits = np.minimum(bits, np.finfo(np.float32).max)
    weights = np.exp2(bits.min(axis=-1, keepdims=True) - bits)
    return weights / weights.sum(axis=-1, keepdims=True)


def explain(
    model: Model, string: object, behaviour: str | None = None, rival: str | None = None
) -> Explanation:
    """What saves or costs bits against a rival; by default the winner and the runner-up."""
    model = model.reading(is_track(string))
    read, columns, names = model.string(string), model.columns, model.behaviours
    bits = columns.coder.strings([read])[0] + columns.price
    ranked = np.argsort(bits, kind="stable")
    ranking = [names[owner] for owner in columns.owner[ranked]]
    behaviour = model.find(behaviour) if behaviour else ranking[0]
    rival = model.find(rival) if rival else next((name for name in ranking if name != behaviour), behaviour)
    own, other = ranked[ranking.index(behaviour)], ranked[ranking.index(rival)]
    found = columns.concepts[own].reasons(read, columns.concepts[other])
    reasons = sorted(found, key=lambda reason: -abs(reason.bits))
    listed = sum(reason.bits for reason in reasons)
    margin = float(bits[other] - bits[own]) if np.isfinite(bits[[own, other]]).all() else listed
    rest = [Reason("everything else", len(read), margin - listed)] if abs(margin - listed) > 1e-3 else []
    return Explanation(behaviour, rival, margin, reasons + rest)

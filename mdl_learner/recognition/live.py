"""Recognition reading by reading, at constant cost."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from lab_common.errors import InputError
from lab_common.room import GAP
from mdl_learner.measures.source import String
from mdl_learner.recognition.alarm import Alarm, Watch
from mdl_learner.recognition.classification import explain
from mdl_learner.recognition.concept import Bits
from mdl_learner.recognition.model import IDLE, OUTSIDE, Model
from mdl_learner.recordings import UNKNOWN

SWITCH = 1 / 200  # the chance, at each reading, that the behaviour changes
STRANGE = 1e-5  # the chance that it changes to something never taught
LEAD = 3.0  # a behaviour takes over once it is this many times as likely as the one announced
RECENT = 150  # readings over which bits are reported, and reasons are sought


@dataclass(frozen=True)
class Verdict:
    behaviour: str
    reason: str = ""  # why the behaviour is unknown
    bits: dict[str, float] = field(default_factory=dict)
    probability: dict[str, float] = field(default_factory=dict)
    since: int = 0  # readings since the behaviour most probably began, this one included


class Recogniser:
    """Keeps the probability of each behaviour, and of none, given the readings since the last gap."""

    def __init__(self, model: Model) -> None:
        self._taught = model
        self._use(model)

    def reset(self) -> None:
        """Forget the past, as after a gap or a jump in time."""
        self._past: String | None = None
        self._watch.reset()
        self._recent = np.zeros((0, len(self._columns.concepts)))
        self._belief = self._prior
        self._path = np.zeros(len(self._prior))  # for each column, the bits of the likeliest way into it
        self._lasted = np.zeros(len(self._prior), int)  # and for how long that way has been in it
        self._symbol, self._stay = GAP, 0
        self._announced: int | None = None

    def step(self, reading: int | ArrayLike) -> Verdict:
        """The verdict after one more token, or after the robots' positions, shaped (robots, 2)."""
        given = np.asarray(reading)
        if not np.isfinite(given).all() if given.ndim else given == GAP:
            self.reset()
            return Verdict(UNKNOWN, "a robot's place is unknown")
        return self.steps(given[None])[0]

    def steps(self, readings: Sequence[int] | ArrayLike, positions: ArrayLike | None = None) -> list[Verdict]:
        """The verdict after each of some readings, none a gap. Many cost little more to code than one.

        The readings are tokens or positions. Tokens may come with their `positions`.
        """
        given = np.asarray(positions if positions is not None and self._taught.motion else readings)
        if (model := self._taught.reading(given.ndim == 3)) is not self._model:
            self._use(model)
        try:
            string = self._string(given)
        except InputError:
            self.reset()
            raise
        coder = self._columns.coder
        past = (
            string[:0] if self._past is None else self._past[-max(coder.memory, self._watch.memory, RECENT) :]
        )
        self._past = np.concatenate([past, string])
        costs = self._columns.with_unknown(np.concatenate(list(coder.readings(self._past, len(past)))).T)
        symbols = [GAP] * len(string) if model.motion else string.tolist()
        return list(map(self._weigh, symbols, costs.T, self._watch.steps(self._past, len(string))))

    def why(self, k: int = 2) -> list[str]:
        """In words, what has lately spoken most for the behaviour that is announced."""
        if self._past is None or self._announced in (None, len(self._model.behaviours)):
            return []
        recent = self._past[-min(RECENT, self._since()) :]
        reasons = explain(self._model, recent, self._answers[self._announced or 0]).reasons
        return [reason.text for reason in reasons[:-1] if reason.bits > 0][:k]

    def _use(self, model: Model) -> None:
        self._model, self._columns = model, model.columns
        self._watch = Watch(model.novelty)
        self._answers = (*model.behaviours, UNKNOWN)
        self._prior = np.append(np.exp2(-self._columns.price) / len(model.behaviours), STRANGE / SWITCH)
        self._entry = -np.log2(SWITCH * self._prior)
        self._firsts = np.append(self._columns.firsts, len(self._columns.concepts))
        self._owner = np.append(self._columns.owner, len(model.behaviours))
        self.reset()

    def _string(self, given: String) -> String:
        """A model of tokens gets those of the positions, with the room's margin kept from step to step."""
        room = self._model.alphabet
        if (
            given.ndim == 3
            and not self._model.motion
            and self._past is not None
            and not isinstance(room, tuple)
        ):
            self._model.string(given)
            return room.tokens(room.track(given, room.sections(self._past[-1]).tolist()))
        return self._model.string(given)

    def _since(self) -> int:
        own = np.flatnonzero(self._owner == self._announced)
        return int(self._lasted[own[self._path[own].argmin()]])

    def _weigh(self, symbol: int, costs: Bits, alarm: Alarm) -> Verdict:
        """Take in one more reading, and what it costs in each of the model's columns and as unknown."""
        belief = (1 - SWITCH) * self._belief + SWITCH * self._prior
        belief *= np.exp2(costs.min() - costs)
        self._belief = belief / belief.sum()
        self._lasted = np.where(self._path <= self._entry, self._lasted + 1, 1)
        self._path = np.minimum(self._path, self._entry) + costs
        self._path -= self._path.min()
        chances = np.add.reduceat(self._belief, self._firsts) + 1e-300
        best = int(chances.argmax())
        if self._announced is None or chances[best] > LEAD * chances[self._announced]:
            self._announced = best
        behaviour, since = self._answers[self._announced], min(self._since(), alarm.since)
        reason = OUTSIDE if behaviour == UNKNOWN else ""
        if alarm.reason:
            behaviour, reason, since = UNKNOWN, *alarm

        self._symbol, self._stay = symbol, self._stay + 1 if symbol == self._symbol else 1
        if self._model.patience and self._stay > self._model.patience:
            self._belief, self._announced, since = self._prior, None, self._stay
            behaviour, reason = UNKNOWN, IDLE

        self._recent = np.concatenate([self._recent[1 - RECENT :], [costs[:-1]]])
        bits = np.minimum.reduceat(self._recent.sum(axis=0) + self._columns.price, self._columns.firsts)
        names, probability = self._model.behaviours, chances[:-1] / chances[:-1].sum()
        scores = (dict(zip(names, numbers.tolist(), strict=True)) for numbers in (bits, probability))
        return Verdict(behaviour, reason, next(scores), next(scores), since)

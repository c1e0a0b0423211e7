"""Recognition token by token, at constant cost."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from lab_common.errors import InputError
from lab_common.room import GAP
from mdl_learner.recognition.alphabet import checked
from mdl_learner.recognition.concept import Bits
from mdl_learner.recognition.model import Model
from mdl_learner.recordings import UNKNOWN

SWITCH = 1 / 200  # the chance, at each reading, that the behaviour changes
STRANGE = 1e-5  # the chance that it changes to something never taught
LEAD = 2.0  # a behaviour takes over once it is this many times as likely as the one announced
RECENT = 150  # readings over which bits are reported


@dataclass(frozen=True)
class Verdict:
    behaviour: str
    reason: str = ""  # why the behaviour is unknown
    bits: dict[str, float] = field(default_factory=dict)
    probability: dict[str, float] = field(default_factory=dict)


class Recogniser:
    """Keeps the probability of each behaviour, and of none, given the tokens since the last gap."""

    def __init__(self, model: Model) -> None:
        self._model, self._columns = model, model.columns
        self._answers = (*model.behaviours, UNKNOWN)
        self._prior = np.append(np.exp2(-self._columns.price) / len(model.behaviours), STRANGE / SWITCH)
        self._firsts = np.append(self._columns.firsts, len(self._columns.concepts))
        self.reset()

    def reset(self) -> None:
        """Forget the past, as after a gap or a jump in time."""
        self._tokens = np.zeros(0, np.int32)
        self._recent = np.zeros((0, len(self._columns.concepts)))
        self._belief = self._prior
        self._symbol, self._stay = GAP, 0
        self._announced: int | None = None

    def step(self, token: int) -> Verdict:
        if token == GAP:
            self.reset()
            return Verdict(UNKNOWN, "a robot's place is unknown")
        return self.steps([token])[0]

    def steps(self, tokens: Sequence[int]) -> list[Verdict]:
        """The verdict after each of some tokens, none a GAP. Many cost little more to code than one."""
        try:
            symbols = checked(tokens, self._model.alphabet)
        except InputError:
            self.reset()
            raise
        coder = self._columns.coder
        past = self._tokens[-coder.memory :]
        self._tokens = np.concatenate([past, symbols])
        costs = self._columns.with_unknown(np.concatenate(list(coder.readings(self._tokens, len(past)))).T)
        return list(map(self._weigh, symbols.tolist(), costs.T))

    def _weigh(self, symbol: int, costs: Bits) -> Verdict:
        """Take in one more reading, and what it costs in each of the model's columns and as unknown."""
        belief = (1 - SWITCH) * self._belief + SWITCH * self._prior
        belief *= np.exp2((costs.min() - costs) / self._model.temperature)
        self._belief = belief / belief.sum()
        chances = np.add.reduceat(self._belief, self._firsts) + 1e-300
        best = int(chances.argmax())
        if self._announced is None or chances[best] > LEAD * chances[self._announced]:
            self._announced = best
        behaviour = self._answers[self._announced]
        reason = "no behaviour explains the recent tokens" if behaviour == UNKNOWN else ""

        self._symbol, self._stay = symbol, self._stay + 1 if symbol == self._symbol else 1
        if self._model.patience and self._stay > self._model.patience:
            self._belief, self._announced = self._prior, None
            behaviour, reason = UNKNOWN, "the token has not changed for longer than in any training"

        self._recent = np.concatenate([self._recent[1 - RECENT :], [costs[:-1]]])
        bits = np.minimum.reduceat(self._recent.sum(axis=0) + self._columns.price, self._columns.firsts)
        names, probability = self._model.behaviours, chances[:-1] / chances[:-1].sum()
        return Verdict(
            behaviour, reason, *(dict(zip(names, x.tolist(), strict=True)) for x in (bits, probability))
        )

"""Recognition token by token, at constant cost."""

from dataclasses import dataclass, field

import numpy as np

from lab_common.errors import InputError
from lab_common.room import GAP
from mdl_learner.recognition.model import Model
from mdl_learner.recordings import UNKNOWN

SWITCH = 1 / 600  # the chance, at each reading, that the behaviour changes
STRANGE = 1e-5  # the chance that it changes to something never taught
LEAD = 3.0  # a behaviour takes over once it is this many times as likely as the one announced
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
        self.reset()

    def reset(self) -> None:
        """Forget the past, as after a gap or a jump in time."""
        self._tokens = np.zeros(0, np.int32)
        self._recent = np.zeros((0, len(self._columns.concepts)))
        self._belief = self._prior
        self._announced: int | None = None

    def step(self, token: int) -> Verdict:
        if token == GAP:
            self.reset()
            return Verdict(UNKNOWN, "a robot's place is unknown")
        try:
            symbol = self._model.checked([token])
        except InputError:
            self.reset()
            raise
        coder = self._columns.coder
        self._tokens = np.concatenate([self._tokens[-coder.memory :], symbol])
        return self.weigh(next(coder.readings(self._tokens, len(self._tokens) - 1))[0])

    def weigh(self, bits: np.ndarray) -> Verdict:
        """Take in what one more reading costs in each of the model's columns."""
        columns, names = self._columns, self._model.behaviours
        self._recent = np.concatenate([self._recent[1 - RECENT :], [bits]])
        costs = np.append(bits, columns.ceiling)
        belief = (1 - SWITCH) * self._belief + SWITCH * self._prior
        belief *= np.exp2((costs.min() - costs) / self._model.temperature)
        self._belief = belief / belief.sum()
        chances = np.add.reduceat(self._belief, np.append(columns.firsts, len(bits))) + 1e-300
        best = int(chances.argmax())
        if self._announced is None or chances[best] > LEAD * chances[self._announced]:
            self._announced = best
        recent = np.minimum.reduceat(self._recent.sum(axis=0) + columns.price, columns.firsts)
        return Verdict(
            self._answers[self._announced],
            "no behaviour explains the recent tokens" if self._announced == len(names) else "",
            dict(zip(names, recent.tolist(), strict=True)),
            dict(zip(names, (chances[:-1] / chances[:-1].sum()).tolist(), strict=True)),
        )

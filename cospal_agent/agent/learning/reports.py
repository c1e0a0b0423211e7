"""Whether a game's reports of success can be wrong. They are trusted until the trials themselves say not."""

from collections import Counter

from cospal_agent.agent.learning.concept import TRUSTED_BITS
from cospal_agent.agent.matching import State
from cospal_agent.agent.trial import Trial
from cospal_agent.ilp.noise import DOUBTED, exception_price

SEEN_WEIGHT = 3.0  # a success that changed the state counts as this many reports
LONE_SUCCESSES = 5  # that nothing bears out, and that no rule shares: more than rare cases account for
CONFIRMATIONS = 2  # reports that came out alike when repeated, after which lone successes are believed
MIN_REPORTS = 250  # the share of wrong reports is not estimated from fewer


class Reports:
    """There are three kinds of evidence of noise.

    One action in one state had both outcomes. An action reported as illegal had just the effects of a legal
    one. Or, where hardly anything was repeated, many successes are each one of a kind.
    """

    def __init__(self) -> None:
        self._contradictions = self._confirmations = self._total = 0
        self._scattered = False
        self._counts: Counter[tuple[State, tuple, bool]] = Counter()
        self._carried_out: set[tuple[State, tuple]] = set()
        self._idle: set[tuple[State, tuple]] = set()  # reported as legal, without the effects foreseen

    @property
    def noisy(self) -> bool:
        return bool(self._contradictions) or (self._scattered and self._confirmations < CONFIRMATIONS)

    def error_bits(self) -> float:
        """The price of a report that the rules leave unexplained."""
        if not self.noisy:
            return TRUSTED_BITS
        return exception_price(max(self._contradictions, DOUBTED), max(self._total, MIN_REPORTS))

    def add(self, trial: Trial, foreseen: State | None) -> None:
        """`foreseen` is the state that the theory expects after the action, were it legal."""
        key, legal = (trial.before, trial.action), trial.legal
        if foreseen is not None and trial.after != trial.before and (legal or trial.after == foreseen):
            self._carried_out.add(key)
        if foreseen is not None and legal and trial.after == trial.before != foreseen:
            self._idle.add(key)
        self._total += 1
        self._counts[*key, legal] += 1
        disputed = self._counts[*key, not legal] or (key in self._carried_out and not legal)
        self._contradictions += bool(disputed) and self._counts[*key, legal] == 1
        self._confirmations += legal and self._counts[*key, legal] == 2

    def review(self, lone_successes: list[Trial]) -> None:
        unproven = [t for t in lone_successes if (t.before, t.action) not in self._carried_out]
        self._scattered |= len(unproven) >= LONE_SUCCESSES

    def believed(self, trial: Trial) -> bool:
        return trial.legal or (trial.before, trial.action) in self._carried_out

    def weights(self, trial: Trial) -> tuple[float, float]:
        """How much the trial speaks for legality, and how much against."""
        if self.noisy and (trial.before, trial.action) in self._carried_out:
            return SEEN_WEIGHT, 0
        return float(trial.legal), float(not trial.legal)

    def unconfirmed(self, trial: Trial) -> bool:
        """Whether the trial is a success that changed nothing, against expectation, and was not repeated."""
        key = trial.before, trial.action
        return key in self._idle and self._counts[*key, True] - self._counts[*key, False] < 2

    def shows_effects(self, trial: Trial) -> bool:
        return self.believed(trial) and not self.unconfirmed(trial)

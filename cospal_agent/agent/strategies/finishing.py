"""When to say that nothing is left to test. That is no proof: a case that never arose stays unknown."""

from collections import deque
from statistics import quantiles

RECENT = 30  # choices since the last change of the rules, whose certainty counts
MIN_CALM, MAX_CALM = 250, 350  # attempts for which the theory must stand: as long as it took to find
QUARTER_BITS, MEDIAN_BITS = 8.0, 9.5  # the certainty that three quarters and half of those choices must have
EXHAUSTED_BITS = 13.0  # if every choice was this certain, a small game has been tried through
EXHAUSTED_CALM = 80


class Finishing:
    def __init__(self) -> None:
        self.attempts = self.calm = 0
        self._certainties: deque[float] = deque(maxlen=RECENT)

    def reached(self, all_actions_known: bool) -> bool:
        if len(self._certainties) < RECENT:
            return False
        if all_actions_known and self.calm >= EXHAUSTED_CALM and min(self._certainties) >= EXHAUSTED_BITS:
            return True
        quarter, median, _ = quantiles(self._certainties)
        needed = min(max(self.attempts - self.calm, MIN_CALM), MAX_CALM)
        return self.calm >= needed and quarter >= QUARTER_BITS and median >= MEDIAN_BITS

    def note_choice(self, certainty: float) -> None:
        """Of the most doubtful action within reach."""
        self._certainties.append(certainty)

    def note_attempt(self, taught: bool, rules_changed: bool) -> None:
        self.attempts, self.calm = self.attempts + 1, 0 if taught else self.calm + 1
        if taught or rules_changed:
            self._certainties.clear()

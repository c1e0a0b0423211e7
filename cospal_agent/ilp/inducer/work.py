"""Count a search's work in cells of its tables, so that its result does not depend on the machine's speed."""

import math
from collections.abc import Callable

BUDGET = 4e8  # about half a second
NEARLY_EXACT = 2  # budgets, for a theory with few mistakes: an exact one is then likely to exist
WALK = 1.2e8  # for the search of one clause among the tables
LEAST_WALK = 0.08  # of that, however little is at stake
LATE_WALK = 0.3  # of that, once the budget is spent

Progress = Callable[[float, float], None]  # is told the work done, and a guess at all of it


class Work:
    """A first theory is finished whatever it takes. Only the attempts to better it have a limit."""

    def __init__(self, effort: float, progress: Progress | None) -> None:
        self._budget, self._walk, self._progress = effort * BUDGET, effort * WALK, progress
        self.cells = self._walk_start = 0.0
        self._limit = math.inf

    @property
    def is_spent(self) -> bool:
        return self.cells > self._limit

    def allow(self, stake: float) -> None:
        """After a better theory: as much work again, or the share of the budget that is still at stake."""
        most = self._budget * (NEARLY_EXACT if stake < 1 else 1)
        self._limit = min(most, self.cells + max(self.cells, stake * self._budget))

    def start_walk(self) -> None:
        self._walk_start = self.cells

    def may_walk(self, stake: float) -> bool:
        """`stake` is the share of a whole walk that what is left to gain would be worth."""
        share = min(stake, LATE_WALK if self._walk_start > self._budget else 1)
        return self.cells - self._walk_start < self._walk * max(share, LEAST_WALK) and not self.is_spent

    def spend(self, cells: float) -> None:
        self.cells += cells
        if self._progress:
            self._progress(self.cells, self.cells + self._budget)

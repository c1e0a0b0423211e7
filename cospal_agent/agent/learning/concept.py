"""Examples described by literals, and the shortest clauses found that single out the positive ones."""

from collections.abc import Sequence

import numpy as np

from cospal_agent.agent.learning.pricing import NEVER
from cospal_agent.ilp.covering import Covering
from cospal_agent.ilp.search import Criteria, Draft
from cospal_agent.ilp.table import TruthTable

Clause = frozenset[int]  # rows of the description
TRUSTED_BITS = 64.0  # the price of an exception while outcomes are trusted: more than any clause
MIN_BITS = 1.0  # what a literal costs a theory at least, however likely it is
SEARCHED_LITERALS = 500  # the cheapest of those that differ on the examples
COVERING_LITERALS = 250  # the same, for one clause whose positive examples are given
OBVIOUS_BITS = 3.0  # a single clause with no dearer literal has no rival worth a search
DEAR_BITS = 10.5  # a literal that costs more may stand for two clauses, which a greedy search would miss
TRIES = 16  # at the cheapest conjunction


class Hypothesis:
    """`truth` has a row for each literal and a column for each example; the weights are by example."""

    def __init__(self, bits: np.ndarray, truth: np.ndarray, rng: np.random.Generator) -> None:
        self.bits, self.truth, self._rng = bits, truth, rng
        self.positives = self.negatives = np.zeros(truth.shape[1], np.float32)
        self.clauses: list[Clause] = []
        self.error_bits = TRUSTED_BITS

    def covered(self, clauses: Sequence[Clause], truth: np.ndarray | None = None) -> np.ndarray:
        truth = self.truth if truth is None else truth
        result = np.zeros(truth.shape[1], bool)
        for clause in clauses:
            result |= truth[list(clause)].all(axis=0)
        return result

    def exceptions(self) -> np.ndarray:
        """The examples whose usual outcome the clauses get wrong."""
        more, fewer = self.positives > self.negatives, self.positives < self.negatives
        return np.where(self.covered(self.clauses), fewer, more)

    def shared(self, examples: np.ndarray) -> np.ndarray:
        """The literals that hold for all these examples, their most specific clause, the cheapest first."""
        rows = np.flatnonzero(self.truth[:, examples].all(axis=1) & (self.bits < NEVER))
        return rows[np.argsort(self.bits[rows], kind="stable")]

    def revise(self, effort: int) -> None:
        """Mend the clauses, and make `effort` attempts to shorten them."""
        positive = self.positives > self.negatives
        if not positive.any():
            self.clauses = []
            return
        single = self._conjunction(positive)
        if single is not None and all(self.bits[row] <= OBVIOUS_BITS for row in single):
            self.clauses = [single]
            return
        starts = [self.clauses] if single is None else [self.clauses, [single]]
        self.clauses = self._search(starts, effort)
        if len(self.clauses) == 1 and any(self.bits[row] > DEAR_BITS for row in self.clauses[0]):
            self.clauses = self._search([self.clauses, self._without_dear_literals()], effort=0)
        if self.error_bits == TRUSTED_BITS and self.exceptions().any():
            self._mend()

    def _search(self, starts: Sequence[Sequence[Clause]], effort: int) -> list[Clause]:
        """Literals that the examples cannot tell apart are one row of the table: the cheapest."""
        used = sorted({row for start in starts for clause in start for row in clause})
        kinds = column_keys(self.truth.T)
        useful = self.truth[:, self.positives > 0].any(axis=1) & ~self.truth.all(axis=1) & (self.bits < NEVER)
        order = np.argsort(self.bits, kind="stable")
        cheapest: dict[bytes, int] = {}
        for row in order[useful[order]].tolist():
            cheapest.setdefault(kinds[row], row)
        rows = list(
            dict.fromkeys(
                [*list(cheapest.values())[:SEARCHED_LITERALS], *(cheapest.get(kinds[r], r) for r in used)]
            )
        )
        places = {kinds[row]: place for place, row in enumerate(rows)}
        prices = dict(zip(rows, np.maximum(self.bits[rows], MIN_BITS).tolist(), strict=True))
        table = TruthTable(prices, self.truth[rows], np.arange(self.truth.shape[1]))
        criteria = Criteria(self.error_bits, None)
        first, *rivals = (
            [Draft(table, frozenset(places[kinds[r]] for r in c)) for c in start] for start in starts
        )
        covering = Covering(table, self.positives, self.negatives, criteria, self._rng)
        best = min([covering.revise(first, effort), *rivals], key=covering.bits)
        return [frozenset(rows[place] for place in draft.rows) for draft in best]

    def _without_dear_literals(self) -> list[Clause]:
        """Other clauses that say of the examples just what the present ones say."""
        twin = Hypothesis(np.where(self.bits > DEAR_BITS, NEVER, self.bits), self.truth, self._rng)
        covered = self.covered(self.clauses)
        twin.positives, twin.negatives = self.positives * covered, self.negatives * ~covered
        return twin._search([[]], effort=1)

    def _mend(self) -> None:
        """Leave no exception that some clause could explain, however dear."""
        positive, negative = self.positives > self.negatives, self.positives < self.negatives
        self.clauses = [clause for clause in self.clauses if not (self.covered([clause]) & negative).any()]
        for example in np.flatnonzero(positive):
            if not self.covered(self.clauses, self.truth[:, [example]])[0]:
                clause = self._conjunction(np.arange(len(positive)) == example)
                self.clauses += [] if clause is None else [clause]

    def _conjunction(self, examples: np.ndarray) -> Clause | None:
        """A cheap clause that covers these examples and no negative one, if there is any."""
        rows = self.shared(examples)
        excludes = ~self.truth[rows][:, self.positives < self.negatives]
        if not excludes.any(axis=0).all():
            return None
        rows, excludes = needed(rows, excludes)
        price = np.maximum(self.bits[rows], MIN_BITS)
        jitter = self._rng.logistic(0, 0.3, (TRIES, len(rows))) * (np.arange(TRIES) > 0)[:, None]
        chosen = set_covers(price * np.exp2(jitter), excludes, np.zeros(jitter.shape, bool))
        best = chosen[(chosen @ price).argmin()]
        for place in np.flatnonzero(best)[::-1]:  # a later choice may have made it needless
            best[place] = False
            best[place] = not excludes[best].any(axis=0).all()
        return frozenset(rows[best].tolist())


def column_keys(truth: np.ndarray) -> list[bytes]:
    """Equal columns get equal keys."""
    packed = np.packbits(np.ascontiguousarray(truth.T), axis=1)
    return packed.view(f"V{packed.shape[1]}").ravel().tolist() if packed.size else [b""] * truth.shape[1]


def needed(rows: np.ndarray, excludes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first few rows, and further ones only for examples that those do not exclude."""
    keep = np.arange(len(rows)) < COVERING_LITERALS
    if len(rows):
        keep[excludes.argmax(axis=0)] = True
    return rows[keep], excludes[keep]


def set_covers(
    prices: np.ndarray, excludes: np.ndarray, chosen: np.ndarray, ignored: np.ndarray | bool = False
) -> np.ndarray:
    """For each row of prices, add to the `chosen` literals greedily until each example is excluded."""
    matrix = excludes.astype(np.float32)
    left = (chosen @ matrix == 0) & excludes.any(axis=0) & ~np.asarray(ignored)
    while len(unfinished := np.flatnonzero(left.any(axis=1))):
        best = (np.sqrt(left[unfinished] @ matrix.T) / prices[unfinished]).argmax(axis=1)
        chosen[unfinished, best] = True
        left[unfinished] &= ~excludes[best]
    return chosen

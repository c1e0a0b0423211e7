"""Before an action's first success: the chance that it is legal, given only how it has failed so far."""

import math
from collections import Counter
from collections.abc import Mapping

import numpy as np

from cospal_agent.agent.learning.concept import Hypothesis, column_keys
from cospal_agent.agent.learning.language import Language
from cospal_agent.agent.learning.pricing import TEST_BITS
from cospal_agent.ilp.bias import EQUALS

LITERALS = 120  # the likeliest, of which the unknown rule is taken to consist
ROUNDS = 8  # failures that are taken in turn for each action: those most like it
MAX_CHANCE = 0.4  # of a plain literal; less where there are many more of them than arguments
PRECEDENT_WEIGHT = 2.0  # how many known actions count as much as that chance does
INTRICATE_BITS = 0.5  # more for a literal that is not plain
UNLIKELY_BITS = 2.0  # more for a negation or an equality: most rules ask that things be so
RARE_BITS = 4.0  # more for a link, which seldom holds: the common case is sought first
DISTINCT_BITS = -1.5  # the price of "these two arguments differ": a success with two alike is ambiguous
SLIP_BITS = 16  # a failure is never more certain than this
BEST_BITS = 0.8  # the certainty of the likeliest action seen
REST = 0.5  # the weight of each other failure, since they say much the same
# The weights of the literals that an action lacks. Plain ones count little, since many exclude each other.
PLAIN_WEIGHT, OTHER_WEIGHT = 0.35, 2.0
OUTDONE_BITS = 1.3  # against an action, for each fact that it lacks and that could be had with all of its own
MAX_FULLEST = 200  # sets of plain facts that no other outdoes, which are remembered
GUIDES = 24  # the likeliest literals, which steer the draw of actions


class FirstGuess:
    """Stands in for a `Doubt`. The action is taken to be possible at all, so chances are relative.

    `precedents` says, for a predicate, whether each action with a known rule needs it.
    """

    def __init__(self, concept: Hypothesis, language: Language, precedents: Mapping[str, list[bool]]) -> None:
        self._concept, half = concept, len(language.calls)
        equality = np.array([call.name == EQUALS for call in language.calls] * 2, bool)
        negated, likely = np.arange(2 * half) >= half, np.flatnonzero(language.likely)
        bits = language.bits + INTRICATE_BITS * ~language.plain + UNLIKELY_BITS * (equality != negated)
        bits += RARE_BITS * language.links
        bits[equality & negated & language.plain & (language.bits < TEST_BITS + 1)] = DISTINCT_BITS
        usual = min(MAX_CHANCE, (len(language.types) + 1) / max(len(likely), 1))
        names = [language.calls[row].name for row in likely]
        ways = Counter(names)
        for row, name in zip(likely, names, strict=True):
            needs = precedents.get(name, [])
            chance = (PRECEDENT_WEIGHT * usual + sum(needs) / ways[name]) / (PRECEDENT_WEIGHT + len(needs))
            bits[row] = math.log2(1 / chance - 1)
        self._rows = np.argsort(bits, kind="stable")[:LITERALS]
        self._chance = (1 / (1 + np.exp2(bits[self._rows]))).astype(np.float32)
        self._lacking_bits = -np.log2(1 - self._chance) * np.where(
            np.isin(self._rows, likely), PLAIN_WEIGHT, OTHER_WEIGHT
        )
        self._likely, self._fullest = likely, np.zeros((0, len(likely)), bool)
        self._least = np.inf  # the fewest bits that any action has had before its failures were counted
        self.clauses, self.links = [self._rows[:GUIDES].tolist()], list[int]()

    def suspects(self, count: int) -> list[int]:
        return self._rows[GUIDES : GUIDES + count].tolist()

    def certainty(self, descriptions: np.ndarray) -> np.ndarray:
        """The unknown rule holds if it lacks each literal that is false, yet accounts for the failures."""
        holds = np.vstack([descriptions[self._rows].T, np.ones(len(self._rows), bool)])  # the last: any rule
        lacking = ~holds[:-1] @ self._lacking_bits
        self._least = min(self._least, lacking.min())
        accounting = self._accounting(holds * self._chance)
        lacking = lacking - self._least + OUTDONE_BITS * self._outdone(descriptions[self._likely].T)
        return BEST_BITS + lacking + accounting[:-1] - accounting[-1]

    def _outdone(self, facts: np.ndarray) -> np.ndarray:
        """The most plain facts that some action seen so far has had beyond all of each one's own."""
        kinds = np.vstack([self._fullest, facts])
        kinds = kinds[list({key: row for row, key in enumerate(column_keys(kinds.T))}.values())]
        within = kinds.astype(np.float32) @ ~kinds.T == 0
        self._fullest = kinds[within.sum(axis=1) == 1][-MAX_FULLEST:]
        beyond = self._fullest.sum(axis=1) - facts.sum(axis=1, keepdims=True)
        return (beyond * (facts.astype(np.float32) @ ~self._fullest.T == 0)).max(axis=1)

    def _accounting(self, chances: np.ndarray) -> np.ndarray:
        """The bits of a rule having, for each failure, a literal that was false there.

        The failures are taken in turn, the hardest first, and each raises the odds of what would explain it.
        """
        excludes, everyone = ~self._concept.truth[self._rows], np.arange(len(chances))
        slips = min(self._concept.error_bits, SLIP_BITS) * np.maximum(self._concept.negatives, 1)
        slip = np.exp2(-np.minimum(slips, 100))  # any rarer would round to 0
        bits, left = np.zeros(len(chances)), np.ones((len(chances), excludes.shape[1]), bool)
        for _ in range(min(ROUNDS, excludes.shape[1])):
            explained = np.where(left, slip - np.expm1(np.log1p(-chances) @ excludes), 2)
            hardest = explained.argmin(axis=1)
            least = np.minimum(explained[everyone, hardest], 1)
            bits -= np.log2(least)
            chances = np.where(excludes.T[hardest], np.minimum(chances / least[:, None], 0.999), chances)
            left[everyone, hardest] = False
        if left.any():
            explained = np.where(left, slip - np.expm1(np.log1p(-chances) @ excludes), 1)
            bits -= REST * np.log2(explained).sum(axis=1)
        return bits

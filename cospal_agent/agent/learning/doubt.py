"""How far the examples so far leave the outcome of an action in doubt.

Clauses can be wrong about an action in two ways. A clause may have the wrong literals, which a committee of
its variants reveals. Or a whole clause or exception may be missing, which is the likelier, the fewer bits it
takes to tell the action from the like actions that have been tried. However many bits that is, an action
close to a clause stays in doubt until one of its kind has been tried.
"""

import math
from functools import cached_property

import numpy as np

from cospal_agent.agent.learning.concept import NOISY_BITS, Clause, Concept, column_keys, needed, set_covers
from cospal_agent.agent.learning.language import PLAIN_BITS, Language

COMMITTEE = 48
REUSE_BITS = 1.0  # for a literal that another clause has
CONDITION_LENGTH = 3  # literals that a missing clause or exception adds to a known clause
CONDITION_LITERALS = 200  # the cheapest, from which they are taken
MISSING_BITS = 6.0  # the price of supposing that anything is missing
DROP_BITS = 1.5  # for each literal of the nearest clause that a missing clause would do without
LINK_BITS = 3.0  # off the price of a relation between two things: exceptions tend to hinge on one
SHARPNESS = 1.5  # above 1, one cheap condition counts for more than many dear ones
LINKS = 8  # the cheapest, which set kinds of action apart
UNTRIED_BITS, UNTRIED_DROP_BITS = 10.0, 2.0  # the most certainty about an untried kind; more for each miss
PLAINNESS_BITS = 3.0  # more for a literal that is not plain; halved by each such that the clauses have
_UNUSABLE = np.float32(1000)


class Doubt:
    """The doubt that one set of examples and clauses leaves."""

    def __init__(
        self, concept: Concept, clauses: list[Clause], language: Language, rng: np.random.Generator
    ) -> None:
        self._concept, self._rng = concept, rng
        self.clauses = [sorted(clause) for clause in clauses]
        self._used = sorted({row for clause in clauses for row in clause})
        intricate = np.count_nonzero(~language.plain[self._used])
        self._bits = bits = concept.bits + np.float32(PLAINNESS_BITS * 0.5**intricate) * ~language.plain
        likely = [row for row in self._used if concept.bits[row] == PLAIN_BITS]
        room = len(language.types) + 1
        if len(likely) > room:  # few rules need so many, so each is less likely
            bits[likely] += 1.5 * math.log2(len(likely) / room)
        self._prices = bits.copy()
        self._prices[self._used] = np.minimum(bits[self._used], REUSE_BITS)
        self._is_link = language.links
        rows = np.flatnonzero(language.links)
        self.links = rows[np.argsort(bits[rows], kind="stable")[:LINKS]]
        self._predicted = concept.covered(clauses)

    def certainty(self, descriptions: np.ndarray) -> np.ndarray:
        """For each column, about -log2 of the chance that the clauses are wrong about it."""
        allowed, bits = self._missing(descriptions)
        votes = np.zeros((COMMITTEE, len(bits)), bool)
        for rows, variants in self._committee:
            votes |= variants @ ~descriptions[rows] == 0
        return -np.log2(np.exp2(-bits) + np.minimum((votes != allowed).mean(axis=0), 0.5))

    def suspects(self, count: int) -> list[int]:
        """The literals that clauses are likeliest to have, beside those that they do have."""
        shares = np.zeros(len(self._bits))
        for rows, variants in self._committee:
            shares[rows] += variants.mean(axis=0)
        shares[self._used] = 0
        return [row for row in np.argsort(-shares, kind="stable")[:count].tolist() if shares[row]]

    @cached_property
    def _committee(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each clause, some literals, and which of them each member takes.

        A member takes a literal by its odds, and then enough cheap ones to exclude the failures.
        """
        concept, committee = self._concept, []
        positive, negative = concept.positives > concept.negatives, concept.positives < concept.negatives
        price = self._prices if len(self.clauses) > 1 else self._bits
        for clause in self.clauses:
            covered = concept.truth[clause].all(axis=0)
            rows = concept.shared(covered & positive)
            rows = rows[np.argsort(price[rows], kind="stable")]
            rows, excludes = needed(rows, ~concept.truth[rows][:, ~covered & negative])
            jittered = price[rows] + self._rng.logistic(0, 1 / np.log(2), (COMMITTEE, len(rows)))
            slip = np.exp2(2 - concept.error_bits * concept.negatives[~covered & negative])
            ignored = (
                self._rng.random((COMMITTEE, len(slip))) < slip if concept.error_bits == NOISY_BITS else False
            )
            variants = set_covers(np.maximum(jittered, 0) + 0.3, excludes, jittered < 0, ignored)
            committee.append((rows, variants.astype(np.float32)))
        return committee

    def _missing(self, descriptions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """An action's rivals are the examples, predicted alike, that meet all that it meets of its clause."""
        concept, predicted = self._concept, self._predicted
        failures = np.array([(~descriptions[rows]).sum(axis=0) for rows in self.clauses])
        nearest, dropped = failures.argmin(axis=0), failures.min(axis=0)
        allowed = dropped == 0
        rivals = np.zeros((len(allowed), len(predicted)), np.float32)
        needless = np.zeros(len(allowed))  # the bits of the nearest clause not needing what the action lacks
        for number, clause in enumerate(self.clauses):
            mine = nearest == number
            needless[mine] = np.log2(1 + np.exp2(-self._prices[clause])) @ ~descriptions[clause][:, mine]
            rivals[mine] = descriptions[clause][:, mine].T.astype(np.float32) @ ~concept.truth[clause] == 0
        rivals *= allowed[:, None] == predicted
        # A rival that went against the clauses speaks for the missing one, so its weight is negative.
        rivals *= (concept.positives - concept.negatives) * np.where(predicted, 1, -1)
        for number, clause in enumerate(self.clauses):
            rivals[allowed & (nearest == number)] -= self._savings(clause) / concept.error_bits

        price = np.maximum(self._prices - np.float32(LINK_BITS) * self._is_link, 1)
        rows = np.argsort(price, kind="stable")[:CONDITION_LITERALS]
        relevant = rivals.any(axis=0)
        offers = np.where(descriptions[rows].T, price[rows], _UNUSABLE)
        bits = _condition_bits(
            offers, concept.truth[rows][:, relevant], rivals[:, relevant], concept.error_bits
        )
        ceiling = np.where(self._untried(descriptions), UNTRIED_BITS + UNTRIED_DROP_BITS * dropped, _UNUSABLE)
        ceiling = np.where(allowed | rivals.any(axis=1), ceiling, np.minimum(ceiling, 1 + needless))
        return allowed, np.minimum(MISSING_BITS + DROP_BITS * dropped + bits, ceiling)

    def _untried(self, descriptions: np.ndarray) -> np.ndarray:
        """Whether no example is of the action's kind: alike in each literal of the clauses, and each link."""
        rows = [*self.links, *self._used]
        tried = set(column_keys(self._concept.truth[rows]))
        return np.array([kind not in tried for kind in column_keys(descriptions[rows])])

    def _savings(self, clause: list[int]) -> np.ndarray:
        """The bits spent on each example that one literal alone excludes. An exception might save them."""
        fails = ~self._concept.truth[clause]
        alone = fails & (fails.sum(axis=0) == 1) & ~self._predicted
        return np.maximum(self._bits[clause], 0) / np.maximum(alone.sum(axis=1), 1) ** 2 @ alone


def _condition_bits(
    offers: np.ndarray, truth: np.ndarray, rivals: np.ndarray, error_bits: float
) -> np.ndarray:
    """The price of telling each action from its rivals: grow a condition, and pool all ways to end it."""
    matrix, actions = truth.T.astype(np.float32), np.arange(len(rivals))
    spent = np.zeros(len(rivals))
    chance = _chance(error_bits * rivals.sum(axis=1)).astype(float)
    for _ in range(CONDITION_LENGTH):
        left, before = rivals @ matrix, rivals.sum(axis=1, keepdims=True)
        helpful = offers + _UNUSABLE * (left >= before)
        chance += np.exp2(-SHARPNESS * spent) * _chance(helpful + error_bits * left).sum(axis=1)
        best = (helpful + 3 * np.log2(np.maximum(left, 0) + 1) + _UNUSABLE * (left <= 0)).argmin(axis=1)
        spent += helpful[actions, best].clip(max=60)
        rivals = rivals * truth[best]
    return -np.log2(chance) / SHARPNESS


def _chance(bits: np.ndarray) -> np.ndarray:
    return np.exp2(-SHARPNESS * bits.clip(-10, 60))

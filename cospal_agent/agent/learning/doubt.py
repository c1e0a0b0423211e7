"""How far the examples so far leave the outcome of an action in doubt.

Clauses can be wrong about an action in two ways. A clause may have the wrong literals, which a committee of
its variants reveals. Or a whole clause or exception may be missing, which is the likelier, the fewer bits it
takes to tell the action from the like actions that have been tried. However many bits that is, an action
close to a clause stays in doubt until one of its kind, and a few with its links, have been tried.
"""

import math
from functools import cached_property

import numpy as np

from cospal_agent.agent.learning.concept import Clause, Hypothesis, column_keys, needed, set_covers
from cospal_agent.agent.learning.language import Language
from cospal_agent.agent.learning.literals import is_identity
from cospal_agent.agent.learning.pricing import PLAIN_BITS

COMMITTEE = 48
REUSE_BITS = 1.0  # for a literal that another clause has
PLAINNESS_BITS = 3.0  # more for a literal that is not plain; halved by each such that the clauses have
EXCESS_BITS = 1.5  # more for each doubling of plain literals beyond the few that a rule usually needs
LIKELY_BITS = 2.0  # a dearer literal is drawn too seldom for a committee to measure
OVERLOOKED_BITS = 0.5  # more for such a literal, since nothing has called for it so far
LEAST_BITS = 0.3  # what a literal costs a member, however lucky its draw
SLIP_BITS = 2.0  # a member ignores a failure 2^this times as often as reports are wrong
CONDITION_LENGTH = 3  # literals that a missing clause or exception adds to a known clause
CONDITION_LITERALS = 200  # the cheapest, from which they are taken
MISSING_BITS = 4.0  # the price of supposing that anything is missing
DROP_BITS = 1.5  # for each literal of the nearest clause that a missing clause would do without
LINK_BITS = 3.0  # off the price of a link: exceptions tend to hinge on one
SHARPNESS = 1.5  # above 1, one cheap condition counts for more than many dear ones
# Whatever a missing clause would cost, certainty has two ceilings. Each rises with the literals dropped.
UNTRIED_BITS, UNTRIED_DROP_BITS = 9.0, 2.0  # for an action of a kind that was never tried
UNLINKED_BITS, UNLINKED_DROP_BITS = 5.5, 0.7  # for an action with links that no rival has had
LINKED_BITS, MAX_LINKS = 2.0, 2  # less for each of those links
TRY_BITS = 1.2  # more for each rival that did have them
COST_SHARE = 0.2  # of the missing clause's cost is added, to choose between such actions
_UNUSABLE = np.float32(1000)


class Doubt:
    """The doubt that one set of examples and clauses leaves."""

    def __init__(
        self, concept: Hypothesis, clauses: list[Clause], language: Language, rng: np.random.Generator
    ) -> None:
        self._concept, self._rng = concept, rng
        self.clauses = [sorted(clause) for clause in clauses]
        self._used = sorted({row for clause in clauses for row in clause})
        intricate = np.count_nonzero(~language.plain[self._used])
        self._bits = bits = concept.bits + np.float32(PLAINNESS_BITS * 0.5**intricate) * ~language.plain
        likely = [row for row in self._used if concept.bits[row] == PLAIN_BITS]
        room = len(language.types) + 1
        if len(likely) > room:  # few rules need so many, so each is less likely
            bits[likely] += EXCESS_BITS * math.log2(len(likely) / room)
        self._prices = bits.copy()
        self._prices[self._used] = np.minimum(bits[self._used], REUSE_BITS)
        self._is_link = language.links
        self.links = language.simplest_links
        self._identities = [row for row in self.links if is_identity(language.calls[row])]
        self._predicted = concept.covered(clauses)

    def certainty(self, descriptions: np.ndarray) -> np.ndarray:
        """For each column, about -log2 of the chance that the clauses are wrong about it."""
        allowed, bits = self._missing(descriptions)
        votes = np.zeros((COMMITTEE, len(bits)), bool)
        overlooked = allowed.astype(np.float32)  # the chance that each clause that allows it lacks a literal
        for clause, (rows, variants, odds) in zip(self.clauses, self._committee, strict=True):
            fails = (~descriptions[rows]).astype(np.float32)
            votes |= variants @ fails == 0
            chance = np.minimum((odds**SHARPNESS @ fails) ** (1 / SHARPNESS), 0.5)
            overlooked *= np.where(descriptions[clause].all(axis=0), chance, 1)
        return -np.log2(np.minimum(np.exp2(-bits) + (votes != allowed).mean(axis=0) + overlooked, 0.5))

    def suspects(self, count: int) -> list[int]:
        """The literals that clauses are likeliest to have, beside those that they do have."""
        shares = np.zeros(len(self._bits))
        for rows, variants, odds in self._committee:
            shares[rows] += variants.mean(axis=0) + odds
        shares[self._used] = 0
        return [row for row in np.argsort(-shares, kind="stable")[:count].tolist() if shares[row]]

    @cached_property
    def _committee(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each clause: some literals, which of them each member takes, and the odds of unlikely ones.

        A member takes each likely literal by its odds, and then enough cheap ones to exclude the failures.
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
            likely = price[rows] <= LIKELY_BITS
            slip = np.exp2(SLIP_BITS - concept.error_bits * concept.negatives[~covered & negative])
            ignored = self._rng.random((COMMITTEE, len(slip))) < slip
            variants = set_covers(
                np.maximum(jittered, 0) + LEAST_BITS, excludes, (jittered < 0) & likely, ignored
            )
            committee.append(
                (rows, variants.astype(np.float32), np.exp2(-price[rows] - OVERLOOKED_BITS) * ~likely)
            )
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
        bits += MISSING_BITS + DROP_BITS * dropped
        bits = np.minimum(bits, np.where(allowed | rivals.any(axis=1), _UNUSABLE, 1 + needless))
        bits = np.minimum(
            bits, self._unlinked(descriptions, rivals) + UNLINKED_DROP_BITS * dropped + COST_SHARE * bits
        )
        untried = UNTRIED_BITS + UNTRIED_DROP_BITS * dropped
        return allowed, np.where(self._untried(descriptions), np.minimum(bits, untried), bits)

    def _unlinked(self, descriptions: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """The ceiling for an action with links, given how few of its rivals have just those links."""
        codes = 1 << np.arange(len(self.links))
        mine, theirs = codes @ descriptions[self.links], codes @ self._concept.truth[self.links]
        tries = ((mine[:, None] == theirs) & (rivals != 0)).sum(axis=1)
        count = descriptions[self.links].sum(axis=0) * ~descriptions[self._identities].any(axis=0)
        return np.where(
            mine, UNLINKED_BITS + TRY_BITS * tries - LINKED_BITS * np.minimum(count, MAX_LINKS), _UNUSABLE
        )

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

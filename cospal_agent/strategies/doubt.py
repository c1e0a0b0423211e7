"""How far the trials so far leave the outcome of a move in doubt.

A theory can be wrong about a move in two ways. A rule may have the wrong literals, which a committee of
variants of the rule reveals. Or a whole rule or exception may be missing, which is the likelier, the fewer
bits it takes to tell the move from the like moves that have been tried. However many bits that is, a move
close to a rule stays in doubt until one of its kind has been tried.
"""

from typing import NamedTuple

import numpy as np

from cospal_agent.ilp.bias import EQUALS
from cospal_agent.ilp.clauses import Literal
from cospal_agent.ilp.covering import prices
from cospal_agent.learner import Learner

COMMITTEE = 48
CONDITION_LENGTH = 3  # literals that a missing rule or exception adds to a known rule
CONDITION_LITERALS = 250  # the cheapest, from which they are taken
MISSING_BITS = 6.0  # the price of supposing that anything is missing
DROP_BITS = 1.5  # for each literal of the nearest rule that a missing rule would do without
LINK_BITS = 5.0  # off the price of a relation between two things: exceptions tend to hinge on one
SHARPNESS = 1.5  # above 1, one cheap condition counts for more than many dear ones
MAX_LINK_BITS = 7  # dearer links do not set a kind of move apart
UNTRIED_BITS, UNTRIED_DROP_BITS = 10.0, 2.0  # the most certainty about an untried kind; more for each miss
NEVER = np.float32(1000)


class Doubt(NamedTuple):
    certainty: np.ndarray  # in bits: about -log2 of the chance that the theory is wrong
    allowed: np.ndarray  # by the theory


def is_link(literal: Literal) -> bool:
    """Whether the literal asserts a relation between two things that were looked up, as opposed to places."""
    inputs = literal.call.inputs
    looked_up = [v for v in inputs if v.call and all(given.type != v.type for given in v.call.inputs)]
    return not literal.negated and len(inputs) == len(looked_up) == 2


def cheap_links(learner: Learner) -> np.ndarray:
    """Their rows in the learner's table."""
    return np.flatnonzero(learner.mark(is_link) & (learner.table.bits <= MAX_LINK_BITS))


def assess(learner: Learner, descriptions: np.ndarray, rng: np.random.Generator) -> Doubt:
    """The doubt about each move, given as a column of `descriptions`."""
    if not learner.legal.any():
        return Doubt(_first_guess(learner, descriptions), np.zeros(descriptions.shape[1], bool))
    missing = _missing_rule(learner, descriptions)
    chance = np.exp2(-missing.certainty) + _disagreement(learner, descriptions, rng)
    return Doubt(-np.log2(chance), missing.allowed)


def _first_guess(learner: Learner, descriptions: np.ndarray) -> np.ndarray:
    """Before any success, prefer a move of which much is true that was not true of each failure."""
    table = learner.table
    rows = np.flatnonzero(table.bits < 5)
    unlikely = np.array(
        [table.literals[row].negated != (table.literals[row].call.name == EQUALS) for row in rows]
    )
    weights = descriptions[rows].T * np.log1p(np.exp2(-table.bits[rows] - 2 * unlikely))
    escapes = 1e-3 - np.expm1(-weights @ ~table.truth[rows])  # the chance that a rule excludes each failure
    return -15 * weights.sum(axis=1) - np.log(escapes).sum(axis=1)


def _disagreement(learner: Learner, descriptions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The share of a committee in the minority. Each member has its own variant of every rule."""
    table = learner.table
    price = prices(table, learner.drafts) if len(learner.drafts) > 1 else table.bits
    legal, illegal = learner.legal > learner.illegal, learner.illegal > learner.legal
    votes = np.zeros((COMMITTEE, descriptions.shape[1]), bool)
    for draft in learner.drafts:
        covered = table.covered(draft.rows, len(legal))
        shared = np.flatnonzero(table.truth[:, covered & legal].all(axis=1))  # its most specific form
        variants = _variants(price[shared], ~table.truth[shared][:, ~covered & illegal], rng)
        votes |= variants.astype(np.float32) @ ~descriptions[shared] == 0
    share = votes.mean(axis=0)
    return np.minimum(share, 1 - share)


def _variants(price: np.ndarray, excludes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Cheap sets of literals that exclude every failure, each under prices jittered as the prior would."""
    matrix = excludes[:, excludes.any(axis=0)].astype(np.float32)
    jittered = price + rng.logistic(0, 1 / np.log(2), (COMMITTEE, len(price))).astype(np.float32)
    chosen = jittered < 0
    jittered = np.maximum(jittered, 0) + np.float32(0.3)
    left = chosen @ matrix == 0
    while len(unfinished := np.flatnonzero(left.any(axis=1))):
        best = (np.sqrt(left[unfinished] @ matrix.T) / jittered[unfinished]).argmax(axis=1)
        chosen[unfinished, best] = True
        left[unfinished] &= matrix[best] == 0
    return chosen


def _missing_rule(learner: Learner, descriptions: np.ndarray) -> Doubt:
    """A move's rivals are the trials, predicted alike, that meet all that it meets of its nearest rule."""
    table, predicted = learner.table, learner.predictions()
    rules = [list(draft.rows) for draft in learner.drafts] or [[]]
    failures = np.array([(~descriptions[rows]).sum(axis=0) for rows in rules])
    nearest, dropped = failures.argmin(axis=0), failures.min(axis=0)
    allowed = (dropped == 0) & bool(learner.drafts)
    rivals = np.zeros((len(allowed), len(predicted)), np.float32)
    for number, rule in enumerate(rules):
        mine = nearest == number
        rivals[mine] = descriptions[rule][:, mine].T.astype(np.float32) @ ~table.truth[rule] == 0
    rivals *= allowed[:, None] == predicted
    # A rival that went against the theory speaks for the missing rule, so its weight is negative.
    rivals *= np.where(predicted, learner.legal - learner.illegal, learner.illegal - learner.legal)
    for number, rule in enumerate(rules):
        rivals[allowed & (nearest == number)] -= _savings(learner, rule, ~predicted) / learner.error_bits

    price = prices(table, learner.drafts)
    price = np.maximum(price - np.float32(LINK_BITS) * learner.mark(is_link), np.minimum(price, 1))
    rows = np.argsort(price, kind="stable")[:CONDITION_LITERALS]
    relevant = rivals.any(axis=0)
    offers = np.where(descriptions[rows].T, price[rows], NEVER)
    bits = _condition_bits(offers, table.truth[rows][:, relevant], rivals[:, relevant], learner.error_bits)
    ceiling = np.where(_untried(learner, descriptions), UNTRIED_BITS + UNTRIED_DROP_BITS * dropped, NEVER)
    return Doubt(np.minimum(MISSING_BITS + DROP_BITS * dropped + bits, ceiling), allowed)


def _untried(learner: Learner, descriptions: np.ndarray) -> np.ndarray:
    """Whether no trial is of the move's kind: alike in each literal of the rules, and in each cheap link."""
    rows = [*cheap_links(learner), *(row for draft in learner.drafts for row in draft.rows)]
    tried = set(map(bytes, np.packbits(learner.table.truth[rows], axis=0).T))
    return np.array([bytes(kind) not in tried for kind in np.packbits(descriptions[rows], axis=0).T])


def _savings(learner: Learner, rule: list[int], refused: np.ndarray) -> np.ndarray:
    """The bits spent on each trial that one literal alone excludes. An exception might save them."""
    fails = ~learner.table.truth[rule]
    alone = fails & (fails.sum(axis=0) == 1) & refused
    return learner.table.bits[rule] / np.maximum(alone.sum(axis=1), 1) ** 2 @ alone


def _condition_bits(
    offers: np.ndarray, truth: np.ndarray, rivals: np.ndarray, error_bits: float
) -> np.ndarray:
    """The price of telling each move from its rivals: grow a condition, and pool all ways to end it."""
    matrix, moves = truth.T.astype(np.float32), np.arange(len(rivals))
    spent = np.zeros(len(rivals))
    chance = _chance(error_bits * rivals.sum(axis=1)).astype(float)
    for _ in range(CONDITION_LENGTH):
        left, before = rivals @ matrix, rivals.sum(axis=1, keepdims=True)
        helpful = offers + NEVER * (left >= before)
        chance += np.exp2(-SHARPNESS * spent) * _chance(helpful + error_bits * left).sum(axis=1)
        best = (helpful + 3 * np.log2(np.maximum(left, 0) + 1) + NEVER * (left <= 0)).argmin(axis=1)
        spent += helpful[moves, best].clip(max=60)
        rivals = rivals * truth[best]
    return -np.log2(chance) / SHARPNESS


def _chance(bits: np.ndarray) -> np.ndarray:
    return np.exp2(-SHARPNESS * bits.clip(-10, 60))

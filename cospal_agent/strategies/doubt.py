"""How far the trials so far leave each untried move in doubt.

A move's certainty is the number of bits that the theory would have to grow by, were the move to come out
the other way: the price of a condition that singles it out from the like trials that went as predicted.
"""

import numpy as np

from cospal_agent.ilp.covering import prices
from cospal_agent.learner import Learner

import os
P = lambda k, d: float(os.environ.get(k, d))
DROP_BITS = P("DROP", 2.0)  # for each literal of a rule that a new rule would do without
CONDITION_LENGTH = 3
SOFT = P("SOFT", 1.0)
MAX_RIVALS = 500


def certainty(learner: Learner, descriptions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The certainty in bits and the prediction for each move, given as a column of `descriptions`."""
    table, moves = learner.table, descriptions.shape[1]
    rules = [list(draft.rows) for draft in learner.drafts] or [[]]
    failures = np.array([(~descriptions[rows]).sum(axis=0) for rows in rules])
    nearest, dropped = failures.argmin(axis=0), failures.min(axis=0)
    allowed = (dropped == 0) & bool(learner.drafts)

    # A move's rivals are the trials, predicted alike, that meet all that it meets of the nearest rule.
    predicted = learner.predictions()
    rivals = np.zeros((moves, len(predicted)), np.float32)
    for number, rows in enumerate(rules):
        mine = nearest == number
        rivals[mine] = descriptions[rows][:, mine].T.astype(np.float32) @ ~table.truth[rows] == 0
    rivals *= allowed[:, None] == predicted
    rivals *= np.where(predicted, 1, -1) * (learner.legal - learner.illegal)
    relevant = np.flatnonzero(rivals.any(axis=0))
    bits = _separate(descriptions, table.truth[:, relevant], rivals[:, relevant], learner)
    return bits + DROP_BITS * dropped, allowed


def _separate(descriptions: np.ndarray, truth: np.ndarray, rivals: np.ndarray, learner: Learner) -> np.ndarray:
    """Grow each move's condition greedily, and sum the prior probability of every way to finish it."""
    price = np.where(descriptions.T, prices(learner.table, learner.drafts), np.float32(1e3))
    weights, moves = truth.T.astype(np.float32), np.arange(len(rivals))
    error_bits = np.float32(learner.error_bits)
    spent = np.zeros(len(rivals), np.float32)
    mass = np.exp2(-SOFT * error_bits * np.clip(rivals.sum(axis=1), -2, 2), dtype=float)
    for _ in range(CONDITION_LENGTH):
        left = rivals @ weights
        before = rivals.sum(axis=1)
        cost = price + error_bits * left + np.float32(1e3) * (left == before[:, None])
        mass += np.exp2(-SOFT * spent) * np.exp2(-SOFT * np.clip(cost, -40, 60)).sum(axis=1)
        best = (price + np.float32(3) * np.log2(np.maximum(left, 0) + 1) + np.float32(1e3) * (left >= before[:, None]) + np.float32(1e3) * (left == 0)).argmin(axis=1)
        spent += price[moves, best]
        rivals = rivals * truth[best]
    return -np.log2(mass) / SOFT

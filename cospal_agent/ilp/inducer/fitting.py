"""Fit a theory to some examples: cover them again and again in different ways, and keep the best clauses."""

import numpy as np

from cospal_agent.ilp.bias import Bias
from cospal_agent.ilp.clauses import Clause
from cospal_agent.ilp.covering import Covering, theory_bits
from cospal_agent.ilp.inducer.selection import EXACT_BITS, THEORY_WEIGHT, Pool
from cospal_agent.ilp.inducer.tables import Tables
from cospal_agent.ilp.noise import exception_bits
from cospal_agent.ilp.search import Criteria

FIRST_PRICE = 8.0  # of an exception, at least, until a theory shows how common they are
PATIENCE = 2  # searches in a row that find no clause, before an attempt ends
STALE_ATTEMPTS = 6  # in a row that bring no better theory
FULL_STAKE = 0.2  # mistakes for each positive example that are worth the whole budget
MANY_POSITIVES = 50  # among so many, a clause for a single one is likelier noise than a rule

Theory = dict[Clause, float]  # with the bits of each clause


def fit(
    tables: Tables, bias: Bias, positive: np.ndarray, rng: np.random.Generator, effort: int = 1
) -> Theory:
    """Each attempt after the first drops a few clauses, and covers anew what they did.

    Every other attempt allows a clause no negative example. That splits a rough clause into exact ones.
    """
    pool, weights = Pool(positive, exact=bias.noise == 0), positive.astype(np.float32)
    attempt = stale = 0
    while not attempt or (stale < effort * _patience(pool) and not tables.work.is_spent):
        is_strict, best = attempt % 2 == 1, pool.best
        faulty = [draft for draft in best if is_strict and pool.false_alarms(draft)]
        among = faulty or best
        count = len(among) if faulty and attempt == 1 else rng.integers(1, 4)
        dropped = [among[number] for number in rng.permutation(len(among))[:count]]
        criteria = _criteria(bias, positive, pool.errors(best), 0 if attempt else FIRST_PRICE)
        criteria = criteria._replace(noise=0) if is_strict else criteria
        covering = Covering(tables.root, weights, 1 - weights, criteria, rng, seeded=attempt > 1)
        theory = covering.cover([draft for draft in best if draft not in dropped], [], positive, PATIENCE)
        stale = 0 if pool.offer(theory) or not attempt else stale + 1
        if not stale:
            tables.work.allow(pool.errors(pool.best) / positive.sum() / FULL_STAKE)
        attempt += 1
    return {draft.table.clause(draft.rows): theory_bits([draft]) for draft in pool.best}


def _criteria(bias: Bias, positive: np.ndarray, errors: int, least_price: float) -> Criteria:
    """An exception costs what those of the best theory cost on average, in the bits of a theory."""
    if bias.noise == 0:
        return Criteria(EXACT_BITS, bias.length, 0, bias.min_positives, bias.min_accuracy)
    errors = max(errors, 1)
    return Criteria(
        max(exception_bits(errors, len(positive)) / errors / THEORY_WEIGHT, least_price),
        bias.length,
        bias.noise or np.inf,
        max(bias.min_positives, 2 if positive.sum() >= MANY_POSITIVES else 1),
        bias.min_accuracy,
    )


def _patience(pool: Pool) -> int:
    """A theory with no exception can only get shorter, and one clause seldom does."""
    return STALE_ATTEMPTS if pool.errors(pool.best) else int(len(pool.best) > 1)

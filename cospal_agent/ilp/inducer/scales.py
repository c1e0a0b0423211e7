"""Find the modes that compare a number with a threshold, as `gteq(+kg, #kg)` does, by trying them."""

import operator
from collections.abc import Callable
from itertools import product

import numpy as np

from cospal_agent.ilp.background.arithmetic import evaluate
from cospal_agent.ilp.bias import Mode
from cospal_agent.ilp.facts import UNDEFINED
from cospal_agent.ilp.inducer.relations import Relations
from cospal_agent.ilp.syntax import Real

MAX_THRESHOLDS = 2000  # on one number; more are thinned out evenly
PROBES = 4  # values, each of which is compared with each


def thresholds(mode: Mode, codes: np.ndarray, relations: Relations) -> tuple[list, np.ndarray] | None:
    """The values as thresholds, from the loosest, and how many each code meets. None for any other mode."""
    if mode.signs not in ("+#", "#+") or mode.negated:
        return None
    distinct, inverse = np.unique(codes, return_inverse=True)
    values = [relations.constants[code] for code in distinct.tolist() if code != UNDEFINED]
    if len(values) < 2 or not all(isinstance(value, int | Real) for value in values):
        return None
    cuts = sorted(values, key=evaluate)
    if not (compare := _comparison(mode, cuts, relations)):
        return None
    sign = 1 if compare(1, 0) else -1
    cuts = cuts[::sign][:: 1 + len(cuts) // MAX_THRESHOLDS]
    numbers, limits = (sign * np.array(list(map(evaluate, each)), float) for each in (values, cuts))
    ranks = limits.searchsorted(numbers, "right" if compare(0, 0) else "left")
    return cuts, np.concatenate([[0] * (len(distinct) - len(values)), ranks]).astype(np.intp)[inverse]


def _comparison(mode: Mode, values: list, relations: Relations) -> Callable[[float, float], bool] | None:
    last = len(values) - 1
    probes = {values[last * step // (PROBES - 1)] for step in range(PROBES)} | {values[1]}
    pairs = list(product(sorted(probes, key=evaluate), repeat=2))
    inputs = relations.rows_coded(pairs, 2).T[:: 1 if mode.signs == "+#" else -1]
    found = (relations.answer(mode.predicate, (0, 1), list(inputs)) != 0).tolist()
    for compare in (operator.ge, operator.gt, operator.le, operator.lt):
        if found == [compare(evaluate(value), evaluate(cut)) for value, cut in pairs]:
            return compare
    return None

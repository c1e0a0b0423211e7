"""What the counts in a state are worth, in weight and in bits of description.

The other machines give a state some chance of a yes. A Beta prior around that chance, as strong as
`prior` yeses, turns the state's counts into a weight, and defines a code for its answers.
"""

import numpy as np

from mdl_learner.weighted.history import Floats

PRIORS = np.array([0.15, 0.7, 3, 12, 50])
MIN_SHARE = 0.02  # a machine less likely than this to pay its price is dropped


def weights(yes: Floats, asked: Floats, chance: Floats) -> Floats:
    """For each prior, log2 of the factor by which the counts correct the odds."""
    prior = PRIORS.reshape(-1, *[1] * yes.ndim)
    return np.log2((prior + yes * (1 - chance)) / (prior + (asked - yes).clip(0) * chance))


def saving(yes: Floats, asked: Floats, chance: Floats) -> Floats:
    """For each prior, the bits saved by keeping each state apart, net of the bits to learn its weight."""
    for_yes, for_no = PRIORS[:, None] / (1 - chance), PRIORS[:, None] / chance
    nats = _rising(for_yes, yes) + _rising(for_no, (asked - yes).clip(0)) - _rising(for_yes + for_no, asked)
    return nats / np.log(2)


def mixture(saved: Floats, price: Floats) -> tuple[Floats, Floats]:
    """Mix the priors, and doing without the machine, by description length: shares, and the bits saved."""
    best = np.maximum(saved.max(axis=0), price)
    shares = np.exp2(saved - best) / len(PRIORS)
    total = shares.sum(axis=0) + np.exp2(price - best)
    used = shares.sum(axis=0) >= MIN_SHARE * total
    return shares / total * used, (best + np.log2(total / (1 + 2**price))) * used


def _rising(x: Floats, n: Floats) -> Floats:
    """ln(Γ(x + n) / (Γ(x) xⁿ)), by Stirling's series from x + 1. SciPy's would double the start-up time."""
    y = x + 1
    stirling = (y + n - 0.5) * np.log1p(n / y) - n - n / (12 * y * (y + n))
    return stirling + n * np.log1p(1 / x) - np.log1p(n / x)

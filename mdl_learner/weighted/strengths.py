"""How much each machine counts: the strengths, none negative, that code the labels in the fewest bits."""

import numpy as np

from mdl_learner.measures.source import Floats, Ints

LN2 = float(np.log(2))
NEWCOMERS = 40  # machines that are let in at each step, the most promising first
MAX_STEPS = 25
SETTLED = 1e-3  # the share of the description that a step must still save


def chances(bits: Floats) -> Floats:
    """Along the last axis."""
    weights = np.exp2(bits.min(axis=-1, keepdims=True) - bits)
    return weights / weights.sum(axis=-1, keepdims=True)


def fit(
    costs: Floats, offset: Floats, labels: Ints, weights: Floats, price: Floats, ridge: float
) -> tuple[Floats, Floats]:
    """Newton's method over the machines in use. Returns the strengths, and each piece's chances.

    A piece costs `offset + strengths @ costs` as each behaviour; `costs` are (machines, pieces, behaviours).
    The description is the labels' bits, plus `price` and `ridge / 2` for each strength and its square.
    """
    flat, rows = costs.reshape(len(costs), -1), np.arange(len(labels))
    weights, offset = weights.astype(np.float32), offset.astype(np.float32)

    def describe(strengths: Floats) -> tuple[float, Floats]:
        used = np.flatnonzero(strengths)
        chance = chances(offset + (strengths[used].astype(np.float32) @ flat[used]).reshape(costs.shape[1:]))
        label_bits = -weights @ np.log2(chance[rows, labels] + 1e-30)
        return float(label_bits + price @ strengths + ridge / 2 * strengths @ strengths), chance

    strengths = np.zeros(len(costs))
    bits, chance = describe(strengths)
    for _ in range(MAX_STEPS):
        error = -chance
        error[rows, labels] += 1
        slope = flat @ (error * weights[:, None]).ravel() + price + ridge * strengths
        eager = np.argsort(np.where(strengths > 0, np.inf, slope))[:NEWCOMERS]
        used = np.union1d(np.flatnonzero(strengths), eager[slope[eager] < 0])
        spread = costs[used]
        spread -= np.einsum("mpb,pb->mp", spread, chance)[..., None]
        spread *= np.sqrt(chance * weights[:, None])
        spread = spread.reshape(len(used), flat.shape[1])
        curvature = LN2 * (spread @ spread.T).astype(float) + ridge * np.eye(len(used))
        step = -strengths
        step[used] += _least(curvature, curvature @ strengths[used] - slope[used])
        for stride in (1, 0.5, 0.2, 0.05):
            trial_bits, trial_chance = describe(strengths + stride * step)
            if trial_bits < bits:
                break
        else:
            break
        saved, bits, chance, strengths = (
            bits - trial_bits,
            trial_bits,
            trial_chance,
            strengths + stride * step,
        )
        if saved < SETTLED * bits:
            break
    return strengths, chance


def _least(curvature: Floats, pull: Floats) -> Floats:
    """The x >= 0 at which x·curvature·x / 2 - pull·x is least, by block pivoting."""
    free = np.ones(len(pull), bool)
    for _ in range(20):  # it nearly always ends in five, and the line search makes up for the rest
        x = np.zeros(len(pull))
        x[free] = np.linalg.solve(curvature[np.ix_(free, free)], pull[free])
        wanted = np.where(free, x > 0, pull > curvature @ x)
        if (wanted == free).all():
            break
        free = wanted
    return x.clip(0)

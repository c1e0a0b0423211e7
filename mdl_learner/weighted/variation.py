"""Varying the tracks of a behaviour that was shown only a few times.

What one or two windows agree on may be chance: which way round, which robot, how fast, how wide, where they
parked. Holding out cannot tell, since the pieces of one window all agree.
"""

import numpy as np

from mdl_learner.measures.source import Floats
from mdl_learner.weighted.pieces import Pieces

VARIED = 0.7  # of the evidence, at most; the rest can still tell clockwise from anticlockwise
FEW = 4  # windows at which half as much is varied; at ten, hardly any is
PACE = 0.3  # by how much, in its logarithm, the speed may differ another time
SIZE = 0.2  # and the size of the figure
PARKED = 0.05  # of the floor: robots that stay within this have only their sensors' noise


def varied(pieces: Pieces) -> Pieces:
    random, points = np.random.default_rng(0), np.concatenate(pieces.strings)
    points = points[:: len(points) // 2000 + 1]
    walls = np.percentile(points.reshape(-1, 2), [1, 99], axis=0)
    windows = np.bincount(pieces.behaviour[np.unique(pieces.example, return_index=True)[1]])
    share = VARIED / (1 + (windows[pieces.behaviour] / FEW) ** 4)
    chance = np.minimum(1, 2 * share)  # of a varied copy, which then carries that share on average
    copied = random.random(len(share)) < chance
    of = np.arange(len(share)).repeat(1 + copied)
    tracks, weight = [pieces.strings[index] for index in of.tolist()], (pieces.weight * (1 - share))[of]
    copies = np.flatnonzero(np.diff(of) == 0)
    weight[copies] = (pieces.weight * share / chance)[copied]
    for index in copies.tolist():
        track = tracks[index][:, random.permutation(points.shape[1])]
        if np.ptp(track, axis=0).max() < PARKED * np.ptp(walls, axis=0).max():
            tracks[index] = track - track[0] + random.choice(points)
        else:
            tracks[index] = _another_time(track, walls.mean(axis=0), random)
    lengths = np.array(list(map(len, tracks)))
    return Pieces(
        tracks, pieces.example[of], pieces.behaviour[of], pieces.fold[of], lengths, weight, pieces.whole[of]
    )


def _another_time(track: Floats, middle: Floats, random: np.random.Generator) -> Floats:
    """Mirrored or not, at another pace and size. Half of the time each robot has its own."""
    robots = track.shape[1]
    logarithms = random.uniform(-1, 1, (2, random.choice([1, robots]))) * [[PACE], [SIZE]]
    paces, sizes = np.broadcast_to(np.exp(logarithms), (2, robots))
    times = np.arange(int((len(track) - 1) / paces.max()) + 1)[:, None] * paces
    before, part = times.astype(np.intp), (times % 1)[..., None]
    after, robot = np.minimum(before + 1, len(track) - 1), np.arange(robots)
    paced = track[before, robot] * (1 - part) + track[after, robot] * part
    return middle + (paced - middle) * sizes[:, None] * random.choice([-1, 1], 2)

"""Cutting unlabelled strings into clusters of like stretches, with description length choosing how many.

It starts with too many, from k-means. Then it cuts the strings afresh by Viterbi's algorithm, and merges the
clusters that do not shorten the description enough to pay for their names, in turn until none merge. Lengths
are in nats.
"""

from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from mdl_learner.measures.profiles import Tally, slide
from mdl_learner.measures.source import Floats, Ints
from mdl_learner.recognition.viterbi import cheapest_in
from mdl_learner.recordings.options import Progress

SEEDS = 48  # clusters at the start, and so the most behaviours that are found at once
SEED_SECONDS = 20  # in each window that k-means is given
SEED_EVERY = 45  # seconds of input for each seed, where there is too little for all
ITERATIONS = 10  # of k-means, which need only be rough
RESTARTS = 3  # since behaviours that are alike may get mixed at the start, and stay so
MODEL = 6  # switches that cost as much as one cluster's distribution, in comparing restarts
RECUTS = 2  # before the first merge, to make the clusters pure
ROUNDS = 4  # of merging and cutting at most; nearly always the second merges nothing
TAILS = 8  # degrees of freedom of a step's Student t, so that a tracking error starts no stretch
BORROWED = 5  # steps' worth of the overall covariance in each cluster's, which keeps a tiny one invertible
SETTLING = 8  # seconds at the start of a stretch in which the robots may still be taking their places
ENOUGH = 10.0  # minutes of a cluster that count, or any flaw in the code would split a long recording
PRIOR = 0.25  # minutes' worth of the pooled covariance in each cluster's, so that a small one cannot overfit
OWN_MOTION = 0.25  # the weight of each robot's own levels, which steady motion hides from the dynamics
NEW_NAME = 3.0  # nats for one more behaviour, beside those that say which minutes are its
PLAIN = 4.5  # standard deviations between two clusters' own motion that keep them apart, however brief
# Among more than five clusters a doubtful split is kept, since a user can merge behaviours but not split one.
CROWDED, CROWDED_PRICE = 5, 0.82
BLUR = 0.003  # of each series' overall variance: the least that it has in a cluster
ERRATIC = 0.75  # nats that each series of a wandering robot costs in a step


class Cut(NamedTuple):
    string: int
    start: int  # seconds into the string
    end: int
    cluster: int


class Moments(NamedTuple):
    """Of a cluster's steps, each joined to the step before it."""

    minutes: float
    mean: Floats
    covariance: Floats

    def plus(self, other: "Moments") -> "Moments":
        minutes, apart = self.minutes + other.minutes, other.mean - self.mean
        share = other.minutes / minutes
        within = (1 - share) * self.covariance + share * other.covariance
        return Moments(
            minutes, self.mean + share * apart, within + share * (1 - share) * np.outer(apart, apart)
        )


def cluster(tally: Tally, progress: Progress) -> list[Cut]:
    """Cuts that cover each string of at least one step, in order."""
    steps = _Steps(tally)
    if not len(steps.starts):
        return []
    found = []
    for restart in range(RESTARTS):
        progress(restart, RESTARTS)
        found.append(_search(steps, np.random.default_rng(restart)))
    return steps.cuts(min(found, key=lambda result: result[1])[0])


def _search(steps: "_Steps", random: np.random.Generator) -> tuple[Ints, float]:
    """Each step's cluster, and the length of that description."""
    labels = steps.seeds(random)
    for _ in range(RECUTS):
        labels, length = steps.recut(labels)
    for _ in range(ROUNDS):
        merged = steps.merged(labels)
        if (merged == labels).all():
            break
        labels, length = steps.recut(steps.recut(merged)[0])
    return labels, length


class _Steps:
    """The strings in steps of a few seconds, each with every robot's mean of some series."""

    def __init__(self, tally: Tally) -> None:
        self._tally, self._grain = tally, tally.profiler.grain
        self._size, precision = self._grain.step, self._grain.precision
        self.starts, self._strings = tally.windows(self._size, self._size)
        means = tally.means(self.starts, self.starts + self._size, list(precision))
        self._values = np.ascontiguousarray(means.transpose(0, 2, 1) / list(precision.values()), np.float32)
        self._own = np.array([name in self._grain.own for name in precision])

    def seeds(self, random: np.random.Generator) -> Ints:
        """A cluster for the steps in the middle of each window, and -1 for the others."""
        tally, shortest = self._tally, max(SEED_SECONDS // 2, self._size)
        sizes = np.clip(tally.lengths, shortest, max(SEED_SECONDS, 3 * self._size))
        starts, strings = slide(tally.starts, tally.lengths, sizes, 2 * self._size)
        if not len(starts):
            return np.zeros(len(self.starts), int)
        traits = [trait for trait in tally.profiler.within(shortest) if trait.defining]
        profiles = tally.profiles(starts, starts + sizes[strings], traits)
        profiles /= [trait.resolution for trait in traits]
        count = min(SEEDS, max(len(tally.lengths), int(tally.lengths.sum()) // SEED_EVERY + 2))
        labels = np.full(len(self.starts), -1)
        middles = np.searchsorted(self.starts, starts + (sizes[strings] - self._size) // 2, side="right") - 1
        labels[np.minimum(middles + 1, len(labels) - 1)] = labels[middles] = _k_means(profiles, count, random)
        return labels

    def recut(self, labels: Ints) -> tuple[Ints, float]:
        """Fit a distribution to the steps of each cluster, and find the shortest description by those."""
        clusters = np.unique(labels[labels >= 0])
        if not len(clusters):
            labels, clusters = np.zeros_like(labels), np.zeros(1, int)
        series = self._values.shape[-1]
        flat = self._values.reshape(-1, series)
        overall, costs = _covariance(flat) + np.eye(series), []
        for label in clusters:
            own = self._values[labels == label].reshape(-1, series)
            covariance = (len(own) * _covariance(own) + BORROWED * overall) / (len(own) + BORROWED)
            root = np.linalg.cholesky(covariance + BLUR * np.diag(overall.diagonal()))
            whitened = (flat - own.mean(axis=0)) @ np.linalg.inv(root).T.astype(np.float32)
            distances = np.einsum("ij,ij->i", whitened, whitened).reshape(len(labels), -1)
            surprise = (series + TAILS) / 2 * np.log1p(distances / TAILS).mean(axis=1)
            costs.append(surprise + np.log(root.diagonal()).sum())
        table, found = np.array(costs), np.zeros_like(labels)
        for first, last in pairwise(_edges(self._strings)):
            for start, end, label in cheapest_in(
                table[:, first:last], np.zeros(len(table)), self._grain.switch
            ):
                found[first + start : first + end] = label
        switches = self._grain.switch * (len(_edges(found)) + MODEL * len(np.unique(found)))
        return found, table[found, np.arange(len(found))].sum() + switches

    def merged(self, labels: Ints) -> Ints:
        """With the least worthwhile split undone, again and again. A cluster that never settles gets -1."""
        clusters = self._moments(labels)
        labels = np.where(np.isin(labels, list(clusters)), labels, -1)
        if len(clusters) < 2:
            return labels
        pooled = np.average(
            [c.covariance for c in clusters.values()], 0, [c.minutes for c in clusters.values()]
        )
        worth = {(a, b): self._worth(clusters[a], clusters[b], pooled) for a, b in combinations(clusters, 2)}
        while worth and min(worth.values()) < (CROWDED_PRICE if len(clusters) > CROWDED else 1):
            kept, gone = min(worth, key=worth.__getitem__)
            clusters[kept] = clusters[kept].plus(clusters.pop(gone))
            labels[labels == gone] = kept
            worth = {
                (a, b): self._worth(clusters[a], clusters[b], pooled) if kept in (a, b) else worth[a, b]
                for a, b in combinations(clusters, 2)
            }
        return labels

    def cuts(self, labels: Ints) -> list[Cut]:
        tally, cuts = self._tally, list[Cut]()
        for first, last in pairwise(_edges(labels, self._strings).tolist()):
            string = int(self._strings[first])
            start = max(0, int(self.starts[first] - tally.starts[string]) - self._grain.delay)
            if start:
                cuts[-1] = cuts[-1]._replace(end=start)
            cuts.append(Cut(string, start, int(tally.lengths[string]), int(labels[last - 1])))
        return cuts

    def _moments(self, labels: Ints) -> dict[int, Moments]:
        edges = _edges(labels, self._strings)
        lengths = np.diff(edges).repeat(np.diff(edges))
        age = np.arange(len(labels)) - edges[:-1].repeat(np.diff(edges))
        settled = (age > np.minimum(SETTLING // self._size, lengths // 3)) & (age < lengths - 1)
        clusters = {}
        for label in np.unique(labels[settled]).tolist():
            at = np.flatnonzero(settled & (labels == label))
            pairs = np.concatenate([self._values[at - 1], self._values[at]], axis=-1, dtype=float)
            pairs = pairs.reshape(-1, pairs.shape[-1])
            clusters[label] = Moments(len(at) * self._size / 60, pairs.mean(axis=0), _covariance(pairs))
        return clusters

    def _worth(self, first: Moments, second: Moments, pooled: Floats) -> float:
        """What two codes save over one, as a multiple of what they cost.

        A step is coded given the step before it, to a fixed precision. So what merely persists, such as
        the gap between two robots on one circuit, costs little, and the dynamics decide.

        The runs of a routine, such as following the walls, still differ sharply in mere layout, while erratic
        behaviours differ only subtly. So a split costs more, the easier the steps are to predict.
        """
        first, second = (c._replace(minutes=min(c.minutes, ENOUGH)) for c in (first, second))
        three, series = (first, second, first.plus(second)), len(self._own)
        minutes = np.array([c.minutes for c in three])
        covariances = np.array(
            [(c.minutes * c.covariance + PRIOR * pooled) / (c.minutes + PRIOR) for c in three]
        )
        covariances += np.eye(2 * series)
        dynamics = np.log(np.linalg.cholesky(covariances).diagonal(0, 1, 2)[:, series:]).sum(axis=1)
        levels = np.log(covariances.diagonal(0, 1, 2)[:, series:][:, self._own]).sum(axis=1) / 2
        spread = np.sqrt(covariances[:2].diagonal(0, 1, 2).mean(axis=0))
        apart = np.linalg.norm(((first.mean - second.mean) / spread)[series:][self._own])
        if apart > PLAIN:
            return np.inf
        saved = (dynamics + OWN_MOTION * levels) @ (minutes * [-1, -1, 1])
        naming = NEW_NAME - minutes[:2] @ np.log(minutes[:2] / minutes[2])
        routine = np.exp(self._grain.routine * (ERRATIC - dynamics[2] / series))
        return float(saved / (naming * self._grain.price * series * routine))


def _covariance(points: Floats) -> Floats:
    centred = points - points.mean(axis=0, dtype=float)
    return centred.T @ centred / len(points)


def _edges(*series: Ints) -> Ints:
    """Where any of the series changes, and both ends."""
    changes = np.any([np.diff(each) != 0 for each in series], axis=0)
    return np.flatnonzero(np.concatenate([[True], changes, [True]]))


def _k_means(points: Floats, count: int, random: np.random.Generator) -> Ints:
    """Started as k-means++ does, so that a rare behaviour gets a centre of its own."""
    centres, gaps = [points[0]], np.square(points - points[0]).sum(axis=1)
    while len(centres) < count and gaps.any():
        centres.append(points[random.choice(len(points), p=gaps / gaps.sum())])
        gaps = np.minimum(gaps, np.square(points - centres[-1]).sum(axis=1))
    means = np.array(centres)
    for _ in range(ITERATIONS):
        nearest = (np.square(means).sum(axis=1) - 2 * points @ means.T).argmin(axis=1)
        means = np.array([points[nearest == index].mean(axis=0) for index in np.unique(nearest)])
    return nearest

"""What is normal for each behaviour in windows of one length: a Gaussian over profiles, and a limit."""

from collections.abc import Sequence

import numpy as np

from mdl_learner.measures.profiles import Trait
from mdl_learner.measures.source import Floats, Ints

FOLDS = 5
SHRINKAGE = 0.07  # of each trait's variance, added so that no chance correlation is trusted fully
FLOOR = 0.1  # of a trait's resolution: the least by which it is taken to vary
SPREADS = 1.5  # standard deviations of the held-out distances, above their mean, at which a limit starts
ROOM = 0.5  # how far a limit then moves towards the nearest other behaviours, in log distance
NEAREST = 5  # per cent of the other behaviours' windows that count as the nearest
# The limits leave about 2% of unseen windows out. The held-out windows' own top 2% may be one recording,
# so the tail is extended from their 70th and 90th percentiles, by this share of the step between those.
TAIL = 0.5
DOUBT = 8.0  # divided by the number of recordings, is added to that share, since few give a rough estimate
FEW = 4  # recordings; fewer cannot show how runs differ, so the traits' resolutions stand in
LOOSE = 3.0  # their limit is then at least this squared distance for each trait


class Norms:
    """A distance is the log of a squared Mahalanobis distance. A window's excess is that, less the limit."""

    def __init__(
        self, traits: Sequence[Trait], profiles: Floats, labels: Ints, recordings: Ints, noise: float
    ) -> None:
        """`noise` is a variance that every trait has at least."""
        self.traits, self._noise = traits, noise
        self.labels, labels = np.unique(labels, return_inverse=True)
        self.lowest, self.highest = profiles.min(axis=0), profiles.max(axis=0)
        self._resolution = np.array([trait.resolution for trait in traits])
        owns = [labels == label for label in range(len(self.labels))]
        runs = [np.unique(recordings[own], return_inverse=True)[1] for own in owns]
        fits = [self._fit(profiles[own], run.max() + 1) for own, run in zip(owns, runs, strict=True)]
        self.means, self.deviations, self._whitening = map(np.array, zip(*fits, strict=True))
        self.limits: Floats = np.zeros(len(owns))
        distances = self.excess(profiles)
        for label, (own, run) in enumerate(zip(owns, runs, strict=True)):
            if run.max() > 0:
                distances[label, own] = self._held_out(profiles[own], run)
        self.limits = self._calibrated(distances, labels, np.array([run.max() + 1 for run in runs]))

    def excess(self, profiles: Floats) -> Floats:
        """Shaped (behaviours, windows). Above 0, the window is unlike the behaviour."""
        fits = zip(self.means, self._whitening, strict=True)
        return np.array([_distances(profiles, *fit) for fit in fits]) - self.limits[:, None]

    def _fit(self, profiles: Floats, recordings: int) -> tuple[Floats, Floats, Floats]:
        """The mean, each trait's standard deviation, and the matrix that whitens."""
        mean = profiles.mean(axis=0)
        covariance = (profiles - mean).T @ (profiles - mean) / len(profiles)
        unseen = self._resolution**2 * max(FLOOR**2, 1 / recordings**2)
        covariance += np.diag(SHRINKAGE * covariance.diagonal() + unseen + self._noise)
        return mean, np.sqrt(covariance.diagonal()), np.linalg.inv(np.linalg.cholesky(covariance)).T

    def _held_out(self, profiles: Floats, runs: Ints) -> Floats:
        """Each window's distance from a Gaussian that was fitted without its recording."""
        distances, count = np.zeros(len(runs)), runs.max() + 1
        for fold in range(min(FOLDS, count)):
            held = runs % FOLDS == fold
            mean, _, whitening = self._fit(profiles[~held], count)
            distances[held] = _distances(profiles[held], mean, whitening)
        return distances

    def _calibrated(self, distances: Floats, labels: Ints, recordings: Ints) -> Floats:
        """A behaviour that is far from all others gets a wide limit, which leaves tight ones for the rest."""
        owns = [row[labels == label] for label, row in enumerate(distances)]
        few = recordings < FEW
        variances = np.array([own.var() for own in owns])
        spreads = np.sqrt((variances + np.median(variances)) / 2)
        limits = np.array([own.mean() for own in owns]) + SPREADS * spreads
        limits[few] = np.maximum(limits[few], np.log(LOOSE * len(self.traits)))
        if len(owns) > 1:
            nearest = [np.percentile(row[labels != label], NEAREST) for label, row in enumerate(distances)]
            limits += ROOM * np.maximum(nearest - limits, 0)
        shown = (distances - limits[:, None]).min(axis=0)[~few[labels]]
        if len(shown):
            high, higher = np.quantile(shown, [0.7, 0.9])
            limits[~few] += higher + (TAIL + DOUBT / recordings[~few].sum()) * (higher - high)
        return np.maximum(limits, np.log1p(len(self.traits) / 2))  # however alike the training runs were


def _distances(profiles: Floats, mean: Floats, whitening: Floats) -> Floats:
    whitened = (profiles - mean) @ whitening
    return np.log1p(np.einsum("wt,wt->w", whitened, whitened))

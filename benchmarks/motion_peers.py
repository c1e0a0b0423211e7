"""The learners that learning from tracks is measured against, and ours, behind one interface."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mdl_learner.recognition import classify, learn
from mdl_learner.recordings import Alphabet, Window

Classifier = Callable[[Sequence[np.ndarray]], Sequence[str]]
Learner = Callable[[Sequence[Window], Alphabet, int | None], Classifier]  # the last is the test's length

HOP = 25  # readings between the pieces that a peer is taught, where the test windows have one length
ROCKET_LENGTH = 50  # to which windows of unequal length are resampled


def series(track: np.ndarray) -> np.ndarray:
    """Speed, turn, place, wall, distance and bearing, shaped (channels, readings)."""
    place = np.pad(track @ (1, 1j), ((1, max(0, 2 - len(track))), (0, 0)), "edge").T
    step = np.diff(place)
    slow = place[:, 1:] - place[:, np.maximum(np.arange(step.shape[1]) - 4, 0)]
    before, here = np.roll(step, 1, axis=1), place[:, 1:]
    channels = [abs(step), abs(slow), abs(np.angle(step * before.conj())), abs(step - before)]
    channels += [here.real, here.imag]
    if len(place) == 2:
        gap = here[::-1] - here
        apart = abs(gap[:1])
        channels += [apart, np.diff(apart, prepend=apart[:, :1]), np.cos(np.angle(slow * gap.conj()))]
        channels += [np.cos(np.angle(slow[:1] * slow[1:].conj()))]
    return np.concatenate(channels)


def statistics(tracks: Sequence[np.ndarray], walls: np.ndarray) -> np.ndarray:
    rows = []
    for track in tracks:
        wall = np.minimum(track - walls[0], walls[1] - track).min(axis=2).T
        row = [[len(track)], np.linalg.norm(track[-1] - track[0], axis=1)]
        for values in (series(track), wall):
            ordered = np.sort(values)[:, np.arange(5) * (values.shape[1] - 1) // 4]
            row += [values.mean(axis=1), values.std(axis=1), ordered.ravel(), values[:, 0], values[:, -1]]
        rows.append(np.concatenate(row))
    return np.array(rows)


def pieces(windows: Sequence[Window], length: int | None) -> tuple[list[Any], list[Any]]:
    cut = [
        (window.positions[start : start + (length or len(window.symbols))], window.label)
        for window in windows
        for start in (range(0, len(window.symbols) - length + 1, HOP) if length else [0])
    ]
    return [track for track, _ in cut], [label for _, label in cut]


def on_statistics(make: Callable[[], Any]) -> Learner:
    def fit(windows: Sequence[Window], alphabet: Alphabet, length: int | None) -> Classifier:
        tracks, labels = pieces(windows, length)
        walls = np.percentile(np.concatenate(tracks).reshape(-1, 2), [0.5, 99.5], axis=0)
        fitted = make().fit(statistics(tracks, walls), labels)
        return lambda tracks: fitted.predict(statistics(tracks, walls))

    return fit


def forest() -> Learner:
    from sklearn.ensemble import RandomForestClassifier

    return on_statistics(lambda: RandomForestClassifier(200, random_state=0))


def boosting() -> Learner:
    from sklearn.ensemble import HistGradientBoostingClassifier

    return on_statistics(lambda: HistGradientBoostingClassifier(max_features=0.2, random_state=0))


def minirocket() -> Learner:
    from aeon.classification.convolution_based import MiniRocketClassifier

    def fit(windows: Sequence[Window], alphabet: Alphabet, length: int | None) -> Classifier:
        def resampled(tracks: Sequence[np.ndarray]) -> np.ndarray:
            times = np.linspace(0, 1, length or ROCKET_LENGTH)
            every = map(series, tracks)
            return np.array([[np.interp(times, np.linspace(0, 1, len(c)), c) for c in own] for own in every])

        tracks, labels = pieces(windows, length)
        taught = resampled(tracks)
        mean, deviation = taught.mean(axis=(0, 2), keepdims=True), taught.std(axis=(0, 2), keepdims=True)
        fitted = MiniRocketClassifier(random_state=0).fit((taught - mean) / deviation, np.array(labels))
        return lambda tracks: fitted.predict((resampled(tracks) - mean) / deviation)

    return fit


def hmm() -> Learner:
    from hmmlearn.hmm import GaussianHMM

    logging.getLogger("hmmlearn").setLevel(logging.ERROR)

    def fit(windows: Sequence[Window], alphabet: Alphabet, length: int | None) -> Classifier:
        taught = [series(window.positions).T for window in windows]
        mean, deviation = np.concatenate(taught).mean(axis=0), np.concatenate(taught).std(axis=0)
        models = {}
        for label in sorted({str(window.label) for window in windows}):
            own = [(x - mean) / deviation for x, w in zip(taught, windows, strict=True) if w.label == label]
            model = GaussianHMM(6, covars_prior=1.0, startprob_prior=1.1, transmat_prior=1.1, random_state=0)
            models[label] = model.fit(np.concatenate(own), list(map(len, own)))
        return lambda tracks: [
            max(models, key=lambda label: models[label].score(x))
            for x in ((series(track).T - mean) / deviation for track in tracks)
        ]

    return fit


def ours() -> Learner:
    def fit(windows: Sequence[Window], alphabet: Alphabet, length: int | None) -> Classifier:
        model = learn(windows, alphabet)
        return lambda tracks: [answer.behaviour for answer in classify(model, tracks)]

    return fit


LEARNERS: dict[str, Callable[[], Learner]] = {
    "Ours": ours,
    "Random forest": forest,
    "Gradient boosting": boosting,
    "MiniRocket": minirocket,
    "Gaussian HMM": hmm,
}

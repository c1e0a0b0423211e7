"""The learner with scikit-learn's conventions."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pandas import isna
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from lab_common.errors import InputError
from lab_common.room import GAP, Room
from mdl_learner.measures.profiles import spans
from mdl_learner.measures.source import String
from mdl_learner.recognition.classification import classify, costs, probabilities
from mdl_learner.recognition.model import learn
from mdl_learner.recognition.segmentation import Segment, segment
from mdl_learner.recordings import UNKNOWN, Alphabet, Window, behaviour_key, positions
from mdl_learner.recordings.arrays import alphabet_for, numbered, readings_of, windows_of


class BehaviourClassifier(ClassifierMixin, BaseEstimator):
    """Learns a behaviour for each label. After `fit`, `model_` is the Model, to save or give to the node.

    A window of X is a track shaped (readings, robots, 2) at 5 Hz, a DataFrame with the columns of a
    recording, or a sequence of symbols. Lengths may differ. Short dropouts are bridged; a window with a
    longer gap is judged by its longest stretch, and one with no reading by how common each behaviour is.

    `room` gives the robots' names, the unit and the zones. With `plain`, numbers are never taken for tokens.
    """

    def __init__(
        self,
        room: Room | None = None,
        input: str | None = None,
        plain: bool = False,
        method: str = "weighted",
    ) -> None:
        self.room, self.input, self.plain, self.method = room, input, plain, method

    def fit(self, X: Iterable[Any], y: ArrayLike, groups: ArrayLike | None = None) -> "BehaviourClassifier":
        """`groups` names each window's recording, which learning then holds out whole."""
        given, labels = windows_of(X), np.asarray(y)
        recordings = np.arange(len(given)) if groups is None else np.asarray(groups)
        if not given or labels.shape != (len(given),) or recordings.shape != labels.shape:
            raise InputError(f"X has {len(given)} windows, so y and any groups must have as many entries")
        if missing := [index for index, label in enumerate(np.asarray(y, object)) if isna(label)]:
            raise InputError(f"window {missing[0]} has no label; leave out the windows that have none")
        self.classes_, counts = np.unique(labels, return_counts=True)
        self._commonness = counts / counts.sum()
        if len({behaviour_key(str(name)) for name in self.classes_} - {"", UNKNOWN}) < len(self.classes_):
            raise InputError(f"labels must differ in more than case, and none may be empty or {UNKNOWN!r}")
        robots = self.room.robots if self.room else readings_of(given[0])[1]
        readings = [readings_of(window, robots, self.room.unit if self.room else "")[0] for window in given]
        alphabet = self.room or alphabet_for(readings, robots, self.plain)
        owned = [
            (i, part) for i, window in enumerate(readings) for part in _stretches(_string(window, alphabet))
        ]
        symbols = _symbols([part for _, part in owned], alphabet)
        windows = [
            Window(
                tokens,
                str(labels[index]),
                f"group {recordings[index]}",
                place=f"window {index}",
                positions=part if part.ndim == 3 else None,
            )
            for (index, part), tokens in zip(owned, symbols, strict=True)
        ]
        self.model_ = learn(windows, alphabet, self.method, input=self.input)
        return self

    def predict_proba(self, X: Iterable[Any]) -> NDArray[np.float64]:
        """Shaped (windows, classes), in the order of `classes_`."""
        strings = self._longest(X)
        chances = np.tile(self._commonness, (len(strings), 1))
        present = [index for index, string in enumerate(strings) if len(string)]
        column = {behaviour_key(str(name)): index for index, name in enumerate(self.classes_)}
        if present:
            model = self.model_.reading(strings[present[0]].ndim == 3)
            found = probabilities(costs(model, [model.string(strings[index]) for index in present]))
            chances[present] = 0
            chances[np.ix_(present, [column[behaviour_key(name)] for name in model.behaviours])] = found
        return chances

    def predict(self, X: Iterable[Any]) -> NDArray[Any]:
        """Always one of `classes_`. `known` says whether that explains the window."""
        chances = self.predict_proba(X)
        return self.classes_[chances.argmax(axis=1)]

    def known(self, X: Iterable[Any]) -> NDArray[np.bool_]:
        """Whether each window is like something that was taught."""
        strings = self._longest(X)
        known = np.array([len(string) > 0 for string in strings], bool)
        known[known.copy()] = [a.known for a in classify(self.model_, [s for s in strings if len(s)])]
        return known

    def segment(self, track: Any) -> list[Segment]:
        """Cut one run into behaviours. Its gaps, and what nothing taught explains, are `unknown`."""
        string = self._string(track)
        return segment(self.model_, string)

    def _string(self, given: Any) -> String:
        check_is_fitted(self)
        alphabet = self.model_.alphabet
        robots, unit = (alphabet.robots, alphabet.unit) if isinstance(alphabet, Room) else ((), "")
        return _string(readings_of(given, robots, unit)[0], alphabet)

    def _longest(self, X: Iterable[Any]) -> list[String]:
        strings = [self._string(window) for window in windows_of(X)]
        if len({string.ndim for string in strings}) > 1:
            raise InputError("the windows must all be symbols, or all be tracks")
        return [max(_stretches(string), key=len, default=string[:0]) for string in strings]


def _string(readings: np.ndarray, alphabet: Alphabet) -> String:
    return readings if readings.ndim == 3 else numbered(readings, alphabet)


def _stretches(string: String) -> list[String]:
    seen = np.isfinite(string).all(axis=(1, 2)) if string.ndim == 3 else string != GAP
    return [string] if seen.all() else [string[start:end] for start, end in spans(np.asarray(seen))]


def _symbols(strings: Sequence[String], alphabet: Alphabet) -> Sequence[String]:
    """A track's symbols are the room's tokens."""
    if not strings or strings[0].ndim == 1 or not isinstance(alphabet, Room):
        return strings
    if strings[0].shape[1] != len(alphabet.robots):
        raise InputError(
            f"the tracks are of {strings[0].shape[1]} robots, but the room has {len(alphabet.robots)}"
        )
    ends = np.cumsum([len(string) for string in strings])[:-1]
    return np.split(positions.track(np.concatenate(strings), ends.tolist(), alphabet), ends)

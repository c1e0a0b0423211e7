"""Arrays, DataFrames and sequences of symbols as windows, for callers in Python."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lab_common.errors import InputError
from lab_common.poses.sources import match_robots
from lab_common.room import GAP, Room
from mdl_learner.recordings.alphabet import MISSING, token_of
from mdl_learner.recordings.dataset import RATE, Alphabet
from mdl_learner.recordings.positions import MAX_OUTSIDE, fitted_room
from mdl_learner.recordings.table import header
from mdl_learner.recordings.tracks import Track, follow

Readings = np.ndarray  # a track shaped (readings, robots, 2) with NaN in its gaps, or the names of symbols


def readings_of(given: Any, robots: Sequence[str] = ()) -> tuple[Readings, tuple[str, ...]]:
    """One window at 5 Hz, and the robots' names if it gives them. Named robots are put in the given order."""
    if hasattr(given, "columns"):
        return _from_frame(given, robots)
    array = np.asarray(list(given) if isinstance(given, str) else given)
    if not array.size or not 1 <= array.ndim <= 3:
        raise InputError("a window must be a track, a DataFrame or a sequence of symbols, and not empty")
    if array.ndim == 1:
        return array.astype(str), ()
    if array.shape[-1] % 2 or (array.ndim == 3 and array.shape[-1] != 2):
        raise InputError(f"a track must be shaped (readings, robots, 2), not {array.shape}")
    track = array.astype(float, copy=False).reshape(len(array), -1, 2)
    return (track if np.isfinite(track).all() else _followed(list(track.swapaxes(0, 1)), None)), ()


def alphabet_for(windows: Sequence[Readings], robots: Sequence[str], plain: bool) -> Alphabet:
    """As for a file: the default room if the windows fit it, or else a fitted room or a plain alphabet."""
    if len({window.shape[1:] for window in windows}) > 1:
        raise InputError("the windows must all be symbols, or all be tracks of the same number of robots")
    if windows[0].ndim == 1:
        names = set(np.concatenate(windows).tolist())
        numbers = not plain and not any(name[:1].isalpha() for name in names - MISSING)
        if numbers and all(token_of(name, Room()) is not None for name in names):
            return Room()
        return tuple(sorted(names - {str(GAP)}, key=lambda name: (len(name), name)))
    positions = np.concatenate(windows)
    if np.isnan(positions).all():
        raise InputError("no position is known")
    fitted = fitted_room(positions, robots)
    usual = Room(robots=fitted.robots)
    return usual if usual.outside(positions).mean() <= MAX_OUTSIDE else fitted


def numbered(names: Readings, alphabet: Alphabet) -> np.ndarray:
    """Symbols as a model reads them. A plain symbol that it never saw comes after those that it did."""
    distinct, which = np.unique(names, return_inverse=True)
    if isinstance(alphabet, Room):
        numbers = [token_of(name, alphabet) for name in distinct.tolist()]
        if None in numbers:
            raise InputError(f"{str(distinct[numbers.index(None)])!r:.40} is not a token of {alphabet}")
    else:
        known = {name: number for number, name in enumerate(alphabet)} | {str(GAP): GAP}
        numbers = [known.get(name, len(alphabet)) for name in distinct.tolist()]
    return np.array(numbers, np.int32)[which]


def _from_frame(frame: Any, robots: Sequence[str]) -> tuple[Readings, tuple[str, ...]]:
    names = list(map(str, frame.columns))
    places = {robot: axes for robot, axes in header.places(names).items() if len(axes) > 1}
    if not places:
        if not (tokens := header.columns(names, "token")):
            raise InputError("a DataFrame needs each robot's x and y, such as x1 and y1, or a column token")
        return readings_of(frame.iloc[:, tokens[0]].to_numpy())
    if len(places) == 1 and any(frame.iloc[:, i].nunique() > 1 for i in header.columns(names, "robot")):
        raise InputError("the DataFrame's rows are of several robots; give each robot its own columns")
    order = match_robots(list(places), robots) if robots else range(len(places))
    if order is None:
        raise InputError(f"has the positions of {', '.join(places)}, not of {', '.join(robots)}")
    cells, chosen = frame.to_numpy(), [list(places)[index] for index in order]
    points = [cells[:, places[robot][:2]].astype(float) for robot in chosen]
    times = None
    for index in header.columns(names, "time")[:1]:
        clock = frame.iloc[:, index]
        unit = header.SECONDS.get(header.split(names[index])[1], 1)
        times = (clock - clock.iloc[0]).to_numpy()
        times = times / np.timedelta64(1, "s") if times.dtype.kind == "m" else times.astype(float) * unit
    track = np.stack(points, axis=1)
    regular = times is None or np.allclose(np.diff(times), 1 / RATE, atol=0.1 / RATE)
    named = tuple(robot or "robot1" for robot in chosen)
    return (track if regular and np.isfinite(track).all() else _followed(points, times)), named


def _followed(points: Sequence[np.ndarray], times: np.ndarray | None) -> Readings:
    """Resampled, and with its dropouts bridged, as a file's positions are."""
    times = np.arange(len(points[0])) / RATE if times is None else times
    tracks = {f"robot{n}": Track.of_column(own, waits=False) for n, own in enumerate(points, 1)}
    return follow(tracks, times, [], lambda row: f"row {row}", "z").positions

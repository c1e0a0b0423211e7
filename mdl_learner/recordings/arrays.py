"""Arrays, DataFrames and sequences of symbols as windows, for callers in Python."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lab_common.errors import InputError
from lab_common.poses.sources import match_robots
from lab_common.room import GAP, METRES, Room
from mdl_learner.recordings.alphabet import MISSING, token_of
from mdl_learner.recordings.dataset import RATE, Alphabet
from mdl_learner.recordings.positions import MAX_OUTSIDE, fitted_room
from mdl_learner.recordings.table import header, values
from mdl_learner.recordings.table.rows import Block, Sheet
from mdl_learner.recordings.timing import sample, unwrapped
from mdl_learner.recordings.tracks import Track, follow

Readings = np.ndarray  # a track shaped (readings, robots, 2) with NaN in its gaps, or the names of symbols


def windows_of(given: Any) -> list[Any]:
    """Iterating over one window would make a window of each of its readings, columns or letters."""
    one_track = isinstance(given, np.ndarray) and given.ndim == 3 and given.shape[1] == 1
    if one_track or isinstance(given, str) or hasattr(given, "columns"):
        raise InputError("X must be a list of windows, and this is one window; give it as [window]")
    return list(given)


def readings_of(given: Any, robots: Sequence[str] = (), unit: str = "") -> tuple[Readings, tuple[str, ...]]:
    """One window at 5 Hz, and the robots' names if it gives them. Named robots are put in the given order.

    Columns that name their unit are converted to `unit`, or to metres.
    """
    if hasattr(given, "columns"):
        return _from_frame(given, robots, unit)
    array = np.asarray(list(given) if isinstance(given, str) else given)
    if not array.size or not 1 <= array.ndim <= 3:
        raise InputError("a window must be a track, a DataFrame or a sequence of symbols, and not empty")
    if array.ndim == 1:
        return _names(array), ()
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


def _names(symbols: np.ndarray) -> Readings:
    """A column of whole numbers turns into floats when one is missing, so 3.0 is 3, and NaN is a gap."""
    if symbols.dtype.kind != "f":
        return symbols.astype(str)
    whole = np.where(np.isfinite(symbols), symbols, GAP)
    if (whole % 1).any():
        raise InputError("a sequence of fractions is not symbols; shape a track as (readings, robots, 2)")
    return whole.astype(np.int64).astype(str)


def _from_frame(frame: Any, robots: Sequence[str], unit: str) -> tuple[Readings, tuple[str, ...]]:
    names = list(map(str, frame.columns))
    table = Sheet(Path("the DataFrame"), [], names, iter(()), 0)
    places = {robot: axes for robot, axes in header.places(names).items() if len(axes) > 1}
    if not len(frame):
        raise InputError("the DataFrame has no rows")
    times = _times(frame, table)
    if not places:
        if not (tokens := header.columns(names, "token")):
            raise InputError("a DataFrame needs each robot's x and y, such as x1 and y1, or a column token")
        column = frame.iloc[:, tokens[0]]
        symbols = _numbers(column) if column.dtype.kind in "iuf" else column.to_numpy(object, na_value=GAP)
        return _names(symbols if times is None else sample(times, [], _row).take(symbols)), ()
    if len(places) == 1 and any(frame.iloc[:, i].nunique() > 1 for i in header.columns(names, "robot")):
        raise InputError("the DataFrame's rows are of several robots; give each robot its own columns")
    order = match_robots(list(places), robots) if robots else range(len(places))
    if order is None:
        raise InputError(f"has the positions of {', '.join(places)}, not of {', '.join(robots)}")
    chosen = [list(places)[index] for index in order]
    axes = [places[robot][:2] for robot in chosen]
    sizes = header.metres(names, [index for own in axes for index in own])
    scales = {index: size / METRES.get(unit, 1) for index, size in sizes.items()}
    points = [np.column_stack([_numbers(frame.iloc[:, i]) * scales.get(i, 1) for i in own]) for own in axes]
    track = np.stack(points, axis=1)
    regular = times is None or np.allclose(np.diff(times), 1 / RATE, atol=0.1 / RATE)
    named = tuple(robot or "robot1" for robot in chosen)
    return (track if regular and np.isfinite(track).all() else _followed(points, times)), named


def _numbers(column: Any) -> np.ndarray:
    try:
        return np.asarray(column.to_numpy(float, na_value=np.nan))
    except (TypeError, ValueError) as error:
        raise InputError(f"the DataFrame's column {column.name!r:.40}: {error}") from None


def _times(frame: Any, table: Sheet) -> np.ndarray | None:
    """The seconds of each row, from a column that is read as a file's is, or else from an index of times."""
    time, counter, nanosec = header.clock(table)
    if time is not None:
        clock = frame.iloc[:, time]
    elif frame.index.dtype.kind in "mM" or header.columns([str(frame.index.name)], "time"):
        clock = frame.index.to_series()
    elif counter is not None:
        raise InputError("the DataFrame has frames and no times; add a column time, in seconds")
    else:
        return None
    if clock.isna().any():
        raise InputError(f"the DataFrame's {_row(int(clock.isna().argmax()))} has no time")
    if clock.dtype.kind in "mM":
        return _numbers((clock - clock.iloc[0]).dt.total_seconds())
    cells = list(map(str, clock.tolist()))
    block = Block(replace(table, header=[str(clock.name)]), [cells], np.arange(1, len(cells) + 1))
    times = unwrapped(values.seconds(block, 0))
    fine = np.zeros(1) if nanosec is None else _numbers(frame.iloc[:, nanosec])
    if fine.max() < 1e9 and not (times % 1).any():
        times = times + fine / 1e9
    return times - times[0]


def _row(index: int) -> str:
    return f"row {index}"


def _followed(points: Sequence[np.ndarray], times: np.ndarray | None) -> Readings:
    """Resampled, and with its dropouts bridged, as a file's positions are."""
    times = np.arange(len(points[0])) / RATE if times is None else times
    tracks = {f"robot{n}": Track.of_column(own, waits=False) for n, own in enumerate(points, 1)}
    return follow(tracks, times, [], _row, "z").positions

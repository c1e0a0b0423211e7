"""Where each robot is at each reading, from its sightings in a table or a bag."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lab_common.poses.floor import on_floor, up_axis
from lab_common.poses.links import Floats
from lab_common.room import Up
from mdl_learner.recordings.dataset import MAX_DROPOUT, MAX_SILENCE
from mdl_learner.recordings.dropouts import failures, possible
from mdl_learner.recordings.timing import MIN_RATE, PERIOD, Sampling, sample

SNAP = 0.1 * PERIOD  # a sighting this near to a reading is taken as it is, and not interpolated
SAME_MOMENT = 0.005  # seconds within which sightings of several robots make one row
OVERHANG = 2 * PERIOD  # for which a sighting holds at either end of a recording
SEAM = 2 / MIN_RATE  # seconds put between recordings, to line them up on one clock


class Track(NamedTuple):
    """One robot's sightings."""

    rows: NDArray[np.intp]  # increasing indices into the source's times
    points: Floats  # a row of x and y, or of x, y and z, for each; NaN where the robot is lost
    waits: bool = False  # whether the source is known to be silent while the robot is parked

    @classmethod
    def of_column(cls, points: Floats, waits: bool) -> "Track":
        """From a point for every row. The rows of other robots are empty, in PlotJuggler's tables."""
        rows = np.flatnonzero(~np.isnan(points[:, 0]))
        return cls(rows, points if len(rows) == len(points) else points[rows], waits)


@dataclass
class Followed:
    sampling: Sampling
    positions: Floats  # (readings, robots, 2), NaN in a gap
    up: Up
    notes: list[str]


def in_rows(
    times: Sequence[Floats], parts: Sequence[NDArray] | None = None
) -> tuple[NDArray[np.intp], list[NDArray[np.intp]]]:
    """Rows in order of time for the sightings of several robots, each of which has its `times`.

    Gives each row's first sighting, counting through the robots, and for each robot its sightings' rows.
    `parts` number the recordings that the sightings are from; by default one ends where the time goes back.
    """
    part = np.concatenate(parts or [np.cumsum(np.diff(own, prepend=own[0]) < -MAX_SILENCE) for own in times])
    moments = np.floor(np.concatenate(times) / SAME_MOMENT + 0.5)
    order = np.lexsort((moments, part))
    new = np.append(True, (np.diff(moments[order]) != 0) | (np.diff(part[order]) != 0))
    rows = np.empty(len(order), np.intp)
    rows[order] = new.cumsum() - 1
    return order[new], np.split(rows, np.cumsum([len(own) for own in times[:-1]], dtype=int))


def alternates(points: Floats, turn: int) -> bool:
    """Whether sightings are of `turn` robots one after another, rather than of one."""
    if not 1 < turn < len(points) / 4:
        return False
    points = possible(points)
    near, far = (np.median(np.nan_to_num(np.abs(points[n:] - points[:-n]).sum(axis=1))) for n in (turn, 1))
    return bool(far > 3 * near)


def follow(
    tracks: Mapping[str, Track],
    times: Floats,
    starts: Sequence[int],
    where: Callable[[int], str],
    default_up: Up,
    sampling: Sampling | None = None,
) -> Followed:
    """The robots' positions at 5 Hz, or at the readings of `sampling`. See `sample` for the arguments."""
    tracks = {robot: track._replace(points=possible(track.points)) for robot, track in tracks.items()}
    solid = [track.points for track in tracks.values() if track.points.shape[1] == 3]
    up = (up_axis(solid) or default_up) if len(solid) == len(tracks) > 0 else "z"
    notes = ["y is up, so the floor's x and y are the recording's x and -z"] if up == "y" else []
    clock = _Clock(times, starts)
    waits = [
        track.waits or reports_only_moves(track.points, clock.at(track.rows, times))
        for track in tracks.values()
    ]
    sampling = sampling or sample(times, starts, where, bridged=np.inf if any(waits) else MAX_DROPOUT)
    rows = sampling.take(np.arange(len(times)))
    ticks = clock.laps[rows], clock.shifts[clock.laps[rows]] + sampling.times
    positions = np.full((len(rows), len(tracks), 2), np.nan)
    for index, (robot, track) in enumerate(tracks.items()):
        points = on_floor(track.points, up)
        seen = np.flatnonzero(np.isfinite(points[:, 0] + points[:, 1]))
        if not len(seen):
            continue
        known, points = clock.at(track.rows[seen], sampling.row_times), points[seen]
        usual = _usual_interval(known, MAX_DROPOUT if waits[index] else 1 / MIN_RATE)
        if (failed := failures(known, points, usual)).any():
            notes.append(f"{failed.sum():,} position(s) of {robot} are impossible, and count as dropouts")
            seen, known, points = seen[~failed], known[~failed], points[~failed]
        if len(seen):
            sightings = clock.laps[track.rows[seen]], known
            positions[:, index] = _at(ticks, sightings, points, usual, waits[index])
    for robot, lost in zip(tracks, np.isnan(positions[:, :, 0]).sum(axis=0).tolist(), strict=True):
        if lost:
            notes.append(f"{lost:,} reading(s) are gaps, where {robot} is lost for over {MAX_DROPOUT:g} s")
    return Followed(sampling, positions, up, sampling.notes + notes)


class _Clock:
    """One clock that never goes back. A lap is a recording, or what follows a jump back in time."""

    def __init__(self, times: Floats, starts: Sequence[int]) -> None:
        new = np.diff(times, prepend=np.inf) < 0
        new[list(starts)] = True
        firsts = np.flatnonzero(new)
        spans = times[np.append(firsts[1:], len(times)) - 1] - times[firsts] + SEAM
        self.laps = new.cumsum(dtype=np.int32) - 1  # of each row
        self.shifts = spans.cumsum() - spans - times[firsts]  # of each lap

    def at(self, rows: NDArray[np.intp], times: Floats) -> Floats:
        return times[rows] + self.shifts[self.laps[rows]]


def _usual_interval(times: Floats, longest: float) -> float:
    steps = np.diff(times)
    return min(float(np.median(steps[steps > 0])), longest) if (steps > 0).any() else PERIOD


def _longest_bridged(usual: float) -> float:
    """Seconds between two sightings."""
    return max(MAX_DROPOUT + min(usual, PERIOD) + SNAP, 2.5 * usual)


def reports_only_moves(points: Floats, times: Floats) -> bool:
    """Whether the source never shows the robot at rest, and after each silence finds it where it was."""
    intervals = np.diff(times)
    silent = (intervals > _longest_bridged(_usual_interval(times, MAX_DROPOUT))) & ~np.isclose(
        intervals, SEAM
    )
    if not 0 < silent.sum() < len(silent) / 2:
        return False
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    short, middle = np.quantile(steps, (0.1, 0.5))
    return bool(short > middle / 2 and (steps[silent] < 2 * middle).all())


def _at(
    ticks: tuple[NDArray, Floats],
    sightings: tuple[NDArray, Floats],
    points: Floats,
    usual: float,
    waits: bool,
) -> Floats:
    """A robot's position at each tick. Ticks and sightings are each their laps and their times."""
    (tick_laps, now), (laps, known) = ticks, sightings
    if np.array_equal(now, known):
        return points
    after = known.searchsorted(now, "right")
    before, has_after = np.maximum(after - 1, 0), after < len(known)
    after = np.minimum(after, len(known) - 1)
    since = np.where((laps[before] == tick_laps) & (known[before] <= now), now - known[before], np.inf)
    until = np.where((laps[after] == tick_laps) & has_after, known[after] - now, np.inf)
    nearest, at_an_end = np.minimum(since, until), np.isinf(since) != np.isinf(until)
    shares = (until < since).astype(float)  # of the way to the sighting after
    bridged = since + until <= _longest_bridged(usual)
    between = bridged & (nearest > SNAP)
    shares[between] = since[between] / (since + until)[between]
    found = bridged | (nearest <= SNAP) | (at_an_end & (nearest <= max(OVERHANG, usual) + SNAP))
    if waits:  # the robot stood until just before the next sighting, unless that is too far away
        steps = np.linalg.norm(np.diff(points, axis=0, append=points[-1:]), axis=1)
        parked = ~bridged & np.isfinite(since + until) & (steps <= 4 * np.quantile(steps, 0.9))[before]
        shares[parked] = np.maximum(1 - until[parked] / usual, 0)
        found |= parked | at_an_end
    shares[~found] = np.nan
    return points[before] * (1 - shares[:, None]) + points[after] * shares[:, None]

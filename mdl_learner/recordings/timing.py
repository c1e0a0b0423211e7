"""Bringing timed rows to five readings a second, and finding the jumps in their times."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lab_common.errors import InputError
from mdl_learner.recordings.dataset import MAX_SILENCE, RATE, check_size

PERIOD = 1 / RATE
TOLERANCE = 0.05 * PERIOD  # rows this near to 5 Hz are taken as they are
DIALS = (3600.0, 86_400.0)  # seconds in a round of a clock that shows no hour, or no date
MIN_RATE, MAX_RATE = 0.2, 2000.0  # rows a second


@dataclass(frozen=True)
class Sampling:
    """The readings that a source's rows make."""

    rows: NDArray[np.intp] | None  # the row behind each reading; None if each row is one reading
    times: NDArray[np.float64]  # of each reading
    breaks: list[int]  # readings that follow a jump in time, either way
    restarts: list[int]  # readings that follow a jump back
    notes: list[str]
    row_times: NDArray[np.float64]  # of each row, spread out where a coarse clock gave many one time

    def take(self, values: NDArray) -> NDArray:
        """A value for each reading, from a value for each row."""
        return values if self.rows is None else values[self.rows]

    def row(self, reading: int) -> int:
        return reading if self.rows is None else int(self.rows[reading])

    def readings(self, rows: Sequence[int] | NDArray[np.intp]) -> list[int]:
        """The first reading at or after each row."""
        return (np.asarray(rows) if self.rows is None else np.searchsorted(self.rows, rows)).tolist()

    def marks(self, by_row: Sequence[tuple[int, str]]) -> list[tuple[int, str]]:
        """Texts that hold from a row on, as texts that hold from a reading on."""
        readings = self.readings([row for row, _ in by_row])
        return [(reading, text) for reading, (_, text) in zip(readings, by_row, strict=True)]


def sample(
    times: NDArray[np.float64], starts: Sequence[int], where: Callable[[int], str], bridged: float = 0.0
) -> Sampling:
    """Readings for rows at `times`, in seconds. Each recording, from a row in `starts`, has its own rate.

    A silence of up to `bridged` seconds is filled with readings, so that motion keeps its speed.
    """
    times = times.copy()
    steps = np.diff(times, prepend=times[:1] - PERIOD)
    steps[list(starts)] = PERIOD
    restarts = np.flatnonzero(steps < 0)
    if len(restarts) > max(10, len(times) // 4):
        raise InputError(f"{where(int(restarts[0]))}: the time keeps going back; sort the rows by time")
    steps[restarts] = PERIOD
    edges = sorted({0, len(times), *starts, *restarts.tolist()})
    uneven = (steps < PERIOD - TOLERANCE) | (steps > PERIOD + TOLERANCE)
    breaks = restarts.tolist()
    resampled: dict[int, tuple[NDArray[np.intp], NDArray[np.float64]]] = {}
    rates = set()
    total = len(times)
    for part in np.flatnonzero(np.logical_or.reduceat(uneven, edges[:-1])).tolist():
        start, end = edges[part : part + 2]
        times[start:end] = part_times = _spread_ties(times[start:end])
        period, gaps = _period_and_gaps(part_times, bridged + PERIOD if bridged else MAX_SILENCE)
        breaks += [start + gap for gap in gaps]
        heard = np.delete(np.diff(part_times), [gap - 1 for gap in gaps])
        if period != PERIOD or (bridged and (heard > 1.5 * PERIOD).any()):
            period = min(period, PERIOD) if bridged == np.inf else period
            _check_rate(period, where(start + 1))
            check_size(total := total + round(heard.sum() / PERIOD) - (end - start), where(start))
            rows, grid = _resample(part_times, period, gaps)
            resampled[start] = start + rows, grid
            rates.add(float(f"{1 / period:.2g}"))
    notes = _jump_notes(breaks)
    if not resampled:
        return Sampling(None, times, sorted(breaks), restarts.tolist(), notes, times)
    parts = [resampled.get(a) or (np.arange(a, b), times[a:b]) for a, b in pairwise(edges)]
    rows, grid = map(np.concatenate, zip(*parts, strict=True))
    if rates := rates - {RATE}:
        notes.append(
            f"resampled from {', '.join(f'{rate:g}' for rate in sorted(rates)[:5])} Hz to {RATE:g} Hz"
        )
    return Sampling(
        rows,
        grid,
        rows.searchsorted(sorted(breaks)).tolist(),
        rows.searchsorted(restarts).tolist(),
        notes,
        times,
    )


def one_each(times: NDArray[np.float64], clock_jumps: Sequence[int]) -> Sampling:
    """A reading for each token, however fast they came, as on the live topic.

    `clock_jumps` are the tokens that follow a jump back on /clock.
    """
    steps_back = np.flatnonzero(np.diff(times) < -PERIOD) + 1
    restarts = sorted({*steps_back.tolist(), *clock_jumps} - {0, len(times)})
    silences = _period_and_gaps(times, MAX_SILENCE)[1] if len(times) > 1 else []
    breaks = sorted({*restarts, *silences})
    return Sampling(None, times, breaks, restarts, _jump_notes(breaks), times)


def at_rate(each: Sampling, rate: float, source: object) -> Sampling:
    """The readings of tokens that came at `rate` a second of the robots' time, from one for each token."""
    check_size(round(len(each.times) * RATE / rate), source)
    edges = pairwise([0, *each.breaks, len(each.times)])
    places = np.concatenate([np.arange(start, end - 1e-6, rate / RATE) for start, end in edges])
    rows = (places + 1e-6).astype(np.intp)
    times = np.interp(places, np.arange(len(each.times)), each.times)
    breaks, restarts = (rows.searchsorted(jumps).tolist() for jumps in (each.breaks, each.restarts))
    notes = [*each.notes, f"resampled from {rate:.3g} Hz to {RATE:g} Hz"]
    return Sampling(rows, times, breaks, restarts, notes, each.times)


def unwrapped(times: NDArray[np.float64]) -> NDArray[np.float64]:
    """A clock's times, counting on where it goes round to zero."""
    for dial in DIALS:
        if dial - MAX_SILENCE <= times.max() < dial:
            return times + dial * np.cumsum(np.diff(times, prepend=0) <= MAX_SILENCE - dial)
    return times


def _jump_notes(breaks: list[int]) -> list[str]:
    return [f"the time jumps at {len(breaks):,} place(s), where windows end"] if breaks else []


def _spread_ties(times: NDArray[np.float64]) -> NDArray[np.float64]:
    """Where a coarse clock gives many rows one time, space them evenly over its tick."""
    firsts = np.flatnonzero(np.diff(times, prepend=-np.inf))
    if not 1 < len(firsts) < 0.75 * len(times):
        return times
    counts = np.diff(firsts, append=len(times))
    ranks = np.arange(len(times)) - firsts.repeat(counts)
    ticks = np.diff(times[firsts], append=np.inf)
    return times + ranks * (np.minimum(ticks, np.median(ticks[:-1])) / counts).repeat(counts)


def _period_and_gaps(times: NDArray[np.float64], silence: float) -> tuple[float, list[int]]:
    """The usual step (exactly PERIOD if near it), and the rows that follow a silence."""
    steps = np.diff(times)
    usual = float(np.median(steps))
    if len(steps) < 3 and usual > MAX_SILENCE:  # too few to tell a slow rate from gaps
        usual = PERIOD
    silent = steps > max(silence + TOLERANCE, 2.5 * usual)
    mean = usual if silent.all() else float(steps[~silent].mean())
    if abs(usual - PERIOD) <= TOLERANCE and mean < PERIOD - 2 * TOLERANCE:  # faster for part of the time
        usual = mean
    # Lost rows disturb the mean, and rows that arrive in bursts the median.
    on_time = min(abs(usual - PERIOD), abs(mean - PERIOD)) <= TOLERANCE
    period = usual if mean / 2 < usual < mean * 2 else mean
    return PERIOD if on_time else period, (np.flatnonzero(silent) + 1).tolist()


def _check_rate(period: float, place: str) -> None:
    if not 1 / MAX_RATE <= period <= 1 / MIN_RATE:
        raise InputError(
            f"{place}: readings are {period:g} s apart, outside the limits of {MIN_RATE:g} to {MAX_RATE:g} "
            "a second; if a table's times are not seconds, name the unit in its header, as in time_ms"
        )


def _resample(
    times: NDArray[np.float64], period: float, gaps: list[int]
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The newest row at each tick of 5 Hz. The ticks start afresh after each gap."""
    rows, grids = [], []
    for start, end in pairwise([0, *gaps, len(times)]):
        count = max(1, int((times[end - 1] - times[start] + period) / PERIOD + 0.55))
        grids.append(times[start] + np.arange(count) * PERIOD)
        ticks = grids[-1] + 0.45 * min(period, PERIOD)  # a row that is a little late still counts
        rows.append(start + np.searchsorted(times[start:end], ticks, side="right") - 1)
    return np.concatenate(rows), np.concatenate(grids)

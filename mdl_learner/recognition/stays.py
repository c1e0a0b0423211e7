"""Stays in one symbol: how long they may be, and windows whose label was left open over one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdl_learner.measures.source import Ints
from mdl_learner.recordings import RATE, Window

MIN_PATIENCE = 100  # readings
OVERLONG = 4  # a window of this many times the usual length for its behaviour was probably left open
MINUTE = int(60 * RATE)  # readings; no window is overlong beside shorter ones than this


def runs_of(symbols: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The symbol and the length of each run of one symbol."""
    edges = np.concatenate([[True], symbols[1:] != symbols[:-1], [True]]).nonzero()[0]
    return symbols[edges[:-1]], edges[1:] - edges[:-1]


def patience(strings: Sequence[Ints]) -> int | None:
    """Twice the longest stay; None if standing still was taught, as some string that never changes."""
    stays = [runs_of(string)[1] for string in strings]
    if any(len(lengths) == 1 and lengths[0] >= MIN_PATIENCE // 2 for lengths in stays):
        return None
    return max(MIN_PATIENCE, 2 * max(int(lengths.max()) for lengths in stays))


def overlong(windows: Sequence[Window], behaviours: Ints) -> dict[int, tuple[int, float, str]]:
    """For each overlong window: where the robots parked, a weight for what came before, and a remark.

    It then counts as much as a usual window, or as a minute.
    """
    lengths, found = np.array([len(window.symbols) for window in windows]), {}
    for index in np.flatnonzero(lengths > OVERLONG * MINUTE).tolist():
        fellows = np.flatnonzero((behaviours == behaviours[index]) & (np.arange(len(windows)) != index))
        usual = max(MINUTE, np.quantile(lengths[fellows], 0.5, method="lower")) if len(fellows) else np.inf
        if lengths[index] > OVERLONG * usual:
            limit = patience([windows[other].symbols for other in fellows[lengths[fellows] <= usual]])
            stays = runs_of(windows[index].symbols)[1]
            parked = np.append(stays > 2 * (limit or np.inf), True).argmax()
            end = max(1, int(stays[:parked].sum()))
            remark = (
                f"it lasts {lengths[index] / MINUTE:.0f} min, far longer than the other "
                f"{windows[index].label!r}, so it counts as {min(end, usual) / MINUTE:.1f} min; "
                "was its label left open?"
            )
            found[index] = end, min(1.0, usual / end), remark
    return found

"""Finding windows that were given twice, as when a file is copied or a bag is played again.

A copy must be taught once, and cross-validation must not test on what it has learned.
"""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

from mdl_learner.recordings.labels import behaviour_key

EDGE = 2  # readings by which the edges of two live copies of one window may differ
FINGERPRINT = 40  # readings by which a copy is looked up
MIN_MOVES = 3  # robots that stand still repeat without any copying
MIN_TOKENS = 40  # fewer may also be equal by chance
ROUNDING = 1e-3  # by which a format may have moved a position

Tokens = NDArray[np.int32]
Positions = NDArray[np.float64] | None


def originals(windows: Iterable[tuple[str, Tokens] | tuple[str, Tokens, Positions]]) -> list[int]:
    """For each label with its tokens, the index of the earlier one that it is a copy of, or its own.

    Where two windows both come with positions, those decide.
    """
    seen: dict[Hashable, tuple[int, NDArray]] = {}
    found = []
    for index, (label, tokens, *rest) in enumerate(windows):
        positions = rest[0] if rest and rest[0] is not None and np.isfinite(rest[0]).all() else None
        key = behaviour_key(label)
        own = [("tokens", tokens), ("bare tokens", tokens) if positions is None else ("positions", positions)]
        sought = own[:1] if positions is None else [own[1], ("bare tokens", tokens)]
        matches = (_find(seen, (key, kind), values) for kind, values in sought)
        found.append(next((match for match in matches if match is not None), index))
        for kind, values in own if found[-1] == index and len(tokens) > 2 * EDGE else ():
            for shift in range(2 * EDGE + 1):
                part = values[shift:]
                seen[(key, kind), _fingerprint(part[: len(values) - 2 * EDGE])] = index, part
    return found


def _find(seen: dict[Hashable, tuple[int, NDArray]], key: Hashable, values: NDArray) -> int | None:
    middle = values[EDGE:-EDGE]
    if len(middle) < (MIN_TOKENS if values.ndim == 1 else 1) or (key, _fingerprint(middle)) not in seen:
        return None
    index, theirs = seen[key, _fingerprint(middle)]
    moves = np.diff(middle, axis=0).reshape(len(middle) - 1, middle[0].size).any(axis=1).sum()
    same = len(theirs) >= len(middle) and np.abs(middle - theirs[: len(middle)]).max() <= ROUNDING
    return index if same and moves >= MIN_MOVES else None


def _fingerprint(values: NDArray) -> Hashable:
    """Of positions it is their sum, coarsely, so that rounding seldom changes it."""
    first = values[:FINGERPRINT]
    return first.tobytes() if values.ndim == 1 else round(float(first.sum()), 1)

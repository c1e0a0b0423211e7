"""Finding windows that were given twice, as when a bag is played again.

Cross-validation must see copies as one recording, or it would test on what it has learned.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from mdl_learner.recordings.labels import behaviour_key

EDGE = 2  # readings by which the edges of two live copies of one window may differ
FINGERPRINT = 40  # readings by which a copy is looked up


def originals(windows: Iterable[tuple[str, NDArray[np.int32]]]) -> list[int]:
    """For each label with its tokens, the index of the earlier one that it is a copy of, or its own."""
    seen: dict[tuple[str, bytes], tuple[int, NDArray[np.int32]]] = {}
    found = []
    for index, (label, tokens) in enumerate(windows):
        key, middle = behaviour_key(label), tokens[EDGE:-EDGE]
        original, its_tokens = seen.get((key, middle[:FINGERPRINT].tobytes()), (index, tokens))
        moves = np.count_nonzero(np.diff(middle))  # robots that stand still repeat without any replay
        if original == index or moves < 3 or not np.array_equal(middle, its_tokens[: len(middle)]):
            original = index
            for shift in range(2 * EDGE + 1):
                seen[key, tokens[shift : shift + FINGERPRINT].tobytes()] = index, tokens[shift:]
        found.append(original)
    return found

"""The cheapest way to give each step to a column, with a price for each switch."""

from collections.abc import Iterable

import numpy as np

from mdl_learner.recognition.concept import Bits

BLOCK = 320  # steps that are solved at once


def cheapest_in(costs: Bits, naming: Bits, switch: float) -> list[tuple[int, int, int]]:
    """`cheapest`, for costs that are all at hand."""
    return cheapest((costs[:, at : at + BLOCK] for at in range(0, costs.shape[1], BLOCK)), naming, switch)


def cheapest(blocks: Iterable[Bits], naming: Bits, switch: float) -> list[tuple[int, int, int]]:
    """Viterbi's algorithm over costs shaped (columns, steps): each segment's start, end and column.

    A block is solved by whole-array passes, each of which allows one more switch, until none helps.
    """
    totals = naming.astype(float)  # of the cheapest description so far that ends in each column
    entered = np.zeros(len(naming), np.int32)  # where its last segment starts
    last_columns, last_starts = [], []  # for each step, of the cheapest description that ends there
    done = 0
    for costs in blocks:
        count = costs.shape[1]
        spent = np.cumsum(costs, axis=1, dtype=float)
        toll = naming[:, None] + switch - (spent - costs)
        best = np.append(totals.min(), (totals[:, None] + spent).min(axis=0))
        while True:
            entries = best[:-1] + toll
            carried = entries[:, 0] >= totals
            entries[carried, 0] = totals[carried]
            entry = np.minimum.accumulate(entries, axis=1)
            reached = entry + spent
            improved = reached.min(axis=0)
            if (improved >= best[1:] - 1e-9).all():
                break
            best[1:] = improved
        starts = np.where(entries == entry, np.arange(done, done + count, dtype=np.int32), np.int32(0))
        starts[carried, 0] = entered[carried]
        starts = np.maximum.accumulate(starts, axis=1)
        column = reached.argmin(axis=0)
        last_columns.append(column.astype(np.int16))
        last_starts.append(starts[column, np.arange(count)])
        totals, entered, done = reached[:, -1] - improved[-1], starts[:, -1], done + count
    columns, starts = np.concatenate(last_columns), np.concatenate(last_starts)
    segments = []
    while done:
        segments.append((int(starts[done - 1]), done, int(columns[done - 1])))
        done = segments[-1][0]
    return segments[::-1]

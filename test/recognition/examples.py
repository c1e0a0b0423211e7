"""Small data for the tests: routes that are plainly different, and the simulated room."""

import numpy as np

from mdl_learner.recordings import Window
from sensor_bridge.simulation.recording import record

ROUTES = {"circling": [0, 5, 15, 10], "pacing": [2, 7], "sweeping": [3, 7, 15, 11]}


def follow(route, length, seed):
    """A route's symbols over and over from anywhere along it, each held for a few readings."""
    random = np.random.default_rng(seed)
    stops = np.resize(np.roll(route, random.integers(len(route))), length)
    return stops.repeat(random.integers(5, 12, length))[:length].astype(np.int32)


def routes(count, length=150, seed=0, named=ROUTES):
    return [
        Window(
            follow(route, length, [seed, number, index]),
            label,
            f"{label} {seed} {index}",
            place=f"row {index}",
        )
        for number, (label, route) in enumerate(named.items())
        for index in range(count)
    ]


def simulated(room, behaviours, count, length, seed, positions=False):
    labels = enumerate([behaviour for behaviour in behaviours for _ in range(count)], seed)
    runs = [(next(record(room, [(label, length)], own)), own) for own, label in labels]
    return [
        Window(run.tokens, run.behaviour, str(own), positions=run.positions if positions else None)
        for run, own in runs
    ]


def write_tsv(path, windows):
    rows = [f"{window.label}\t{' '.join(map(str, window.symbols))}\n" for window in windows]
    path.write_text("".join(rows), encoding="utf-8")
    return path

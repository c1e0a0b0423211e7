"""Labelled runs of the simulated room, through the same fusion as live sensors."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.typing import NDArray

from lab_common.errors import InputError
from lab_common.room import Room
from sensor_bridge.fusion import RATE, Floats, Fusion, Mount
from sensor_bridge.simulation.behaviours import behaviour_name
from sensor_bridge.simulation.rigs import SENSORS, Rig
from sensor_bridge.simulation.room import NOISE, SimulatedRoom

MAX_READINGS = 10_000_000  # in a shuffled script; 23 days
LEAD_IN = 50  # readings before a run is recorded, so that it starts in mid-behaviour
MEMORY = 10  # readings that are kept for the next stretch; older sightings are stale anyway


@dataclass(frozen=True)
class Performance:
    """Consecutive readings of one behaviour."""

    behaviour: str
    tokens: NDArray[np.int32]
    positions: Floats  # as fused, shaped (readings, robots, 2)


def shuffled_script(
    behaviours: Sequence[str], minutes: float, run_seconds: float, seed: int
) -> list[tuple[str, int]]:
    """A script for `record` with `minutes` of each behaviour, in rounds that each have a run of every one."""
    names = list(dict.fromkeys(map(behaviour_name, behaviours)))
    if not 1 <= minutes * 60 * RATE <= MAX_READINGS / len(names):
        raise InputError(f"{minutes:g} minutes a behaviour: a recording has 1 to {MAX_READINGS:,} readings")
    total, run = round(minutes * 60 * RATE), round(run_seconds * RATE)
    random = Random(seed)
    script: list[tuple[str, int]] = []
    for start in range(0, total, run):
        random.shuffle(names)
        if script and script[-1][0] == names[0]:  # two runs with one label would read as one
            names.reverse()
        script += [(name, min(run, total - start)) for name in names]
    return script


def record(
    room: Room,
    script: Iterable[tuple[str, int]],
    seed: int = 0,
    noise: float = NOISE,
    rig: Rig = Rig.OVERLAPPING,
) -> Iterator[Performance]:
    """One unbroken run, with a stretch for each (behaviour, number of readings) in `script`."""
    simulated = SimulatedRoom(room, seed, noise, rig)
    fusion = Fusion(room, [Mount()] * SENSORS)
    reports = None
    for behaviour, readings in script:
        simulated.begin(behaviour)
        if reports is None:
            reports = simulated.sense(simulated.move(LEAD_IN))
        reports = np.concatenate([reports[-MEMORY:], simulated.sense(simulated.move(readings))])
        coordinates, ages = _newest(reports)
        positions, tokens = fusion.advance(coordinates[MEMORY:], ages[MEMORY:])
        yield Performance(simulated.behaviour, tokens, positions)


def _newest(reports: Floats) -> tuple[Floats, Floats]:
    """At each reading, the last reported value of each coordinate, and its age in seconds."""
    now = np.arange(len(reports)).reshape(-1, 1, 1, 1)
    last = np.maximum.accumulate(np.where(np.isnan(reports), -1, now))
    return np.take_along_axis(reports, last, axis=0), np.where(last < 0, np.inf, (now - last) / RATE)

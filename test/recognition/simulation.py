"""Tracks of the simulated room, made once for the tests of novelty and discovery."""

from functools import cache

import numpy as np

from lab_common.room import Room
from mdl_learner.recognition import learn
from mdl_learner.recordings import Window
from sensor_bridge.simulation.recording import record

TAUGHT = ("random_walking", "wall_following", "patrolling")


@cache
def run_of(*behaviours, each=300, seed=0, room=Room()):  # noqa: B008
    """One unbroken run, labelled if it has one behaviour."""
    parts = list(record(room, [(behaviour, each) for behaviour in behaviours], seed))
    tokens, positions = (
        np.concatenate([getattr(part, n) for part in parts]) for n in ("tokens", "positions")
    )
    label = behaviours[0] if len(behaviours) == 1 else None
    return Window(tokens, label, f"{behaviours} {seed}", positions=positions)


def runs_of(behaviours, count, each=300, seed=0):
    return [run_of(name, each=each, seed=seed + index) for name in behaviours for index in range(count)]


@cache
def taught():
    return learn(runs_of(TAUGHT, 10), Room())

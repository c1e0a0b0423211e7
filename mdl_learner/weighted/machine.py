"""One small automaton, with a weight in bits on each arc."""

from typing import NamedTuple

import numpy as np

from mdl_learner.measures.source import Floats, Ints, Structure

SHOWN = 8  # machines of a behaviour; a person reads no more


class Machine(NamedTuple):
    """Each subject in its role runs a copy of it. While a measure has no value, the copy costs nothing."""

    structure: Structure
    role: str
    bits: Floats  # with an axis for each measure of the state, and a last one for the symbol that is read


def discount(readings: Ints | float) -> Floats:
    """What a window's arcs are multiplied by. Readings repeat each other, so n of them count as √n."""
    return 1 / np.sqrt(readings)

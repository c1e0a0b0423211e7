"""Inducing weighted concepts: symbols from the training strings, then machines, then their weights."""

import math

import numpy as np
from threadpoolctl import threadpool_limits

from lab_common.room import Room
from mdl_learner.measures.motion import Motion
from mdl_learner.measures.plain import Plain
from mdl_learner.measures.source import ALL, Floats, Source, Structure
from mdl_learner.measures.tokens import Tokens
from mdl_learner.recognition.concept import Induced, Progress
from mdl_learner.recognition.training import Training
from mdl_learner.recordings import Alphabet
from mdl_learner.weighted.code import Product
from mdl_learner.weighted.concept import Behaviour, Family
from mdl_learner.weighted.counting import Counter
from mdl_learner.weighted.machine import Machine
from mdl_learner.weighted.pieces import Pieces, cut
from mdl_learner.weighted.selection import Selection, select
from mdl_learner.weighted.serial import DECIMALS, from_json, to_json
from mdl_learner.weighted.variation import varied

__all__ = ["from_json", "induce", "to_json"]

BAND_EVIDENCE = 0.6  # what a reading counts for when bands are cut, after the discount
DESCRIPTIVE = ("speed 3", "distance", "wall", "section", "rest", "symbol")  # of a behaviour with no rival


def induce(training: Training, alphabet: Alphabet, motion: bool, progress: Progress) -> Induced:
    names, examples = training.behaviours, training.examples(motion)
    kind = Motion if motion else Tokens if isinstance(alphabet, Room) else Plain
    pieces = cut(examples.strings, examples.behaviours, examples.recordings, examples.weights, kind.pieces)
    pieces = varied(pieces) if motion else pieces
    with threadpool_limits(1):  # on matrices this small, more threads only burn time
        source = _source(alphabet, motion, pieces)
        chosen = select(source, pieces, progress) if len(names) > 1 else _described(source, pieces)
    weighted = list(zip(chosen.candidates, chosen.strengths.tolist(), strict=True))
    shared = [_machine(c.structure, c.role, c.general * strength) for c, strength in weighted]
    family = Family(alphabet, source, training, shared)
    # A machine weighs as much as its held-out bits vary from one piece to another.
    spread = np.array([c.held_out.std(axis=0) * strength for c, strength in weighted]).reshape(-1, len(names))
    for index, name in enumerate(names):
        own = [_machine(c.structure, c.role, c.own[index] * strength) for c, strength in weighted]
        machines = [own[i] for i in np.argsort(-spread[:, index], kind="stable")]
        flat = (round(float(bits[index]), DECIMALS) for bits in (chosen.rates, chosen.priors))
        model_bits = _model_bits(machines, float(pieces.weight.sum()))
        Behaviour(
            family, name, Product(machines, *flat), model_bits, round(float(chosen.label_bits[index]), 1)
        )
    doubted = {
        examples.windows[index]: "set aside, since it looks nothing like the other"
        for index in chosen.doubted
    }
    return Induced(family.members, {window: f"{why} {window.label!r}" for window, why in doubted.items()})


def _source(alphabet: Alphabet, motion: bool, pieces: Pieces) -> Source:
    if not isinstance(alphabet, Room):
        return Plain.learned(alphabet, pieces.strings)
    if not motion:
        return Tokens(alphabet)
    evidence = BAND_EVIDENCE * pieces.weight * pieces.discount
    return Motion.learned(alphabet, pieces.strings, pieces.behaviour, evidence)


def _described(source: Source, pieces: Pieces) -> Selection:
    """One behaviour alone has no label to code. It gets the machines that say most plainly what it does."""
    counter = Counter(source, pieces)
    structures = [Structure((), name) for name in DESCRIPTIVE if name in source.measures]
    candidates = [c for s in structures for c in counter.candidates(s, pieces.weight) if c.role == ALL]
    own = [c._replace(general=0 * c.general, own=c.general[None]) for c in candidates]
    return Selection(own, np.ones(len(own)), np.zeros(1), np.zeros(1), np.zeros(1), [])


def _machine(structure: Structure, role: str, bits: Floats) -> Machine:
    return Machine(structure, role, bits.astype(float).round(DECIMALS) + 0.0)


def _model_bits(machines: list[Machine], pieces: float) -> float:
    """Rissanen's price of a parameter, for each machine's strength. Holding out pays for the counts."""
    return round(len(machines) * math.log2(1 + pieces) / 2, 1)

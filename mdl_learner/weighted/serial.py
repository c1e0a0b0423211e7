"""Weighted concepts as JSON: all that is needed to recompute any cost."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from lab_common.room import Room
from mdl_learner.measures.motion import Motion
from mdl_learner.measures.plain import Plain
from mdl_learner.measures.source import Measure, Source, Structure
from mdl_learner.measures.tokens import Tokens
from mdl_learner.recognition.concept import number
from mdl_learner.recognition.training import Training
from mdl_learner.recordings import Alphabet
from mdl_learner.weighted.code import Product
from mdl_learner.weighted.concept import Behaviour, Family
from mdl_learner.weighted.machine import Machine

DECIMALS = 3  # of a weight
MAX_BITS = 1e6  # of a weight, so that sums stay finite
MAX_PLACE = 1e15


def to_json(concepts: Mapping[str, Behaviour]) -> dict[str, Any]:
    family = next(iter(concepts.values())).family
    source = family.source
    used = dict.fromkeys(name for machine in family.shared for name in machine.structure.measures)
    return {
        "input": source.kind,
        **source.to_json(),
        "roles": source.roles,
        "measures": {name: _measure_to_json(source.measures[name]) for name in used},
        "behaviours": {
            name: {
                "model_bits": concept.model_bits,
                "data_bits": concept.data_bits,
                "rate": concept.product.rate,
                "prior": concept.product.prior,
                "machines": _machines_to_json(concept.product.machines),
            }
            for name, concept in concepts.items()
        },
        "shared": _machines_to_json(family.shared),
    }


def from_json(stored: Any, training: Training, alphabet: Alphabet) -> dict[str, Behaviour]:
    source = _source(stored, alphabet)
    if source.kind == "motion" and not training.has_motion:
        raise ValueError("it reads motion, but lacks the positions that it was taught")
    family = Family(alphabet, source, training, _machines_from_json(stored["shared"], source))
    for name, entry in stored["behaviours"].items():
        rate, prior = (number(entry[key], key, 0, MAX_BITS) for key in ("rate", "prior"))
        product = Product(_machines_from_json(entry["machines"], source), rate, prior)
        Behaviour(family, name, product, *(number(entry[key], key) for key in ("model_bits", "data_bits")))
    return family.members


def _measure_to_json(measure: Measure) -> dict[str, Any]:
    symbols = {"values": measure.values} if measure.values else {"cuts": measure.cuts}
    return {"quantity": measure.quantity, "scale": measure.scale, **symbols}


def _source(stored: Any, alphabet: Alphabet) -> Source:
    if stored["input"] not in (("motion", "tokens") if isinstance(alphabet, Room) else ("symbols",)):
        raise ValueError(f"its input {stored['input']!r:.40} does not suit its alphabet")
    if not isinstance(alphabet, Room):
        return Plain(alphabet, stored["grams"])
    if stored["input"] != "motion":
        return Tokens(alphabet)
    offered, measures = Motion.offered(alphabet), []
    for name, entry in stored["measures"].items():
        cuts = tuple(number(cut, f"a cut of {name}", -MAX_PLACE, MAX_PLACE) for cut in entry.get("cuts", ()))
        if any(low >= high for low, high in pairwise(cuts)):
            raise ValueError(f"the cuts of {name} do not rise")
        measures.append(Measure(offered[name].quantity, offered[name].scale, cuts, offered[name].values))
    left, near, right, far = (number(wall, "a wall", -MAX_PLACE, MAX_PLACE) for wall in stored["walls"])
    return Motion(alphabet, (left, near, right, far), measures)


def _machines_to_json(machines: Sequence[Machine]) -> list[dict[str, Any]]:
    return [
        {**structure._asdict(), "role": role, "bits": bits.tolist()} for structure, role, bits in machines
    ]


def _machines_from_json(stored: Any, source: Source) -> list[Machine]:
    machines = []
    for entry in stored:
        structure = Structure(tuple(entry["state"]), entry["reads"], bool(entry["final"]))
        bits = np.array(entry["bits"], float)
        if not source.fits(structure) or entry["role"] not in source.roles:
            raise ValueError(f"no machine has the measures {structure.measures} and the role {entry['role']}")
        if bits.shape != source.shape(structure) or not (np.abs(bits) < MAX_BITS).all():
            raise ValueError(f"the weights of the machine {structure.measures} do not fit it")
        machines.append(Machine(structure, entry["role"], bits))
    return machines

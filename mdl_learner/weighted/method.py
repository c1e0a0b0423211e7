"""Inducing weighted concepts, and storing them."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from lab_common.room import Room
from mdl_learner.recognition.concept import Induced, Progress
from mdl_learner.recognition.storage import number
from mdl_learner.recognition.training import Training
from mdl_learner.recordings import Alphabet
from mdl_learner.weighted import calibration
from mdl_learner.weighted.calibration import Usual
from mdl_learner.weighted.code import Weights
from mdl_learner.weighted.concept import Family, WeightedConcept
from mdl_learner.weighted.fitting import QuestionFit
from mdl_learner.weighted.history import Floats
from mdl_learner.weighted.plain_scheme import PlainScheme
from mdl_learner.weighted.questions import Scheme
from mdl_learner.weighted.room_scheme import RoomScheme
from mdl_learner.weighted.sample import draw

ROUNDS = 5
TRUST_BEFORE = (2,)  # the rounds before which labels are checked
DOUBTED = 0.1


def induce(training: Training, alphabet: Alphabet, progress: Progress) -> Induced:
    names, lessons, scheme = training.behaviours, training.lessons, _scheme(alphabet)
    index = {name: number for number, name in enumerate(names)}
    behaviours = np.array([index[lesson.behaviour] for lesson in lessons])
    sample = draw(
        [lesson.symbols for lesson in lessons], behaviours, np.array([x.recording for x in lessons])
    )
    asked = scheme.ask(sample.history, np.flatnonzero(sample.weight))
    fits = [QuestionFit(rows, sample, len(names)) for rows in asked if len(rows.answer)]

    def held_out_bits() -> Floats:
        return np.sum([fit.held_out_bits() for fit in fits], axis=0).T

    trust = np.ones(len(lessons))
    for done in range(ROUNDS):
        progress(done, ROUNDS)
        if done in TRUST_BEFORE:
            trust = calibration.trust(held_out_bits(), sample, len(lessons))
            for fit in fits:
                fit.trust(trust[sample.string])
        for fit in fits:
            fit.refine()

    bits = held_out_bits()
    family = Family(alphabet, scheme, [weights for fit in fits for weights in fit.weights(None)])
    concepts = {}
    for behaviour, name in enumerate(names):
        pieces = sample.behaviour == behaviour
        usual = calibration.usual(
            bits[pieces, behaviour], sample.length[pieces], trust[sample.string[pieces]] > 0.5
        )
        own = [weights for fit in fits for weights in fit.weights(behaviour)]
        concepts[name] = WeightedConcept(family, own, usual, 0.0, 0.0, partial(training.strings, name))
    return Induced(concepts, calibration.temperature(bits, sample), np.flatnonzero(trust < DOUBTED).tolist())


def to_json(concepts: Mapping[str, WeightedConcept]) -> dict[str, Any]:
    behaviours = {
        name: {
            "model_bits": round(concept.model_bits, 1),
            "data_bits": round(concept.data_bits, 1),
            **concept.usual._asdict(),
            "machines": _machines_to_json(concept.own),
        }
        for name, concept in concepts.items()
    }
    family = next(iter(concepts.values())).family
    return {"behaviours": behaviours, "shared": _machines_to_json(family.shared)}


def from_json(stored: Any, training: Training, alphabet: Alphabet) -> dict[str, WeightedConcept]:
    scheme = _scheme(alphabet)
    family = Family(alphabet, scheme, _machines_from_json(stored["shared"], scheme))
    return {
        name: WeightedConcept(
            family,
            _machines_from_json(entry["machines"], scheme),
            Usual(*(number(entry[key], key) for key in Usual._fields)),
            *(number(entry[key], key) for key in ("model_bits", "data_bits")),
            partial(training.strings, name),
        )
        for name, entry in stored["behaviours"].items()
    }


def _scheme(alphabet: Alphabet) -> Scheme:
    return RoomScheme(alphabet) if isinstance(alphabet, Room) else PlainScheme(alphabet)


def _machines_to_json(product: Sequence[Weights]) -> list[dict[str, Any]]:
    return [
        {
            "question": question.name,
            "registers": machine,
            "states": [
                [*labels, round(weight, 2)]
                for labels, weight in zip(question.labels(machine, states), bits.tolist(), strict=True)
            ],
        }
        for question, machine, states, bits in product
    ]


def _machines_from_json(stored: Any, scheme: Scheme) -> list[Weights]:
    questions = {question.name: question for question in scheme.questions}
    product = []
    for entry in stored:
        question, machine = questions[entry["question"]], tuple(entry["registers"])
        if not any(machine in question.machines(panel) for panel in range(len(question.panels))):
            raise ValueError(f"no machine has the registers {machine}")
        *labels, weights = zip(*entry["states"], strict=True)
        bits = np.array(weights, np.float32)
        if bits.ndim != 1 or not (np.abs(bits) < 100).all():
            raise ValueError(f"a weight of the machine {machine} is out of range")
        states = np.broadcast_to(question.labelled(machine, labels), bits.shape)
        product.append(Weights(question, machine, states, bits))
    return product

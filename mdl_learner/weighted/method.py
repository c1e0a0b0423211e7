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
from mdl_learner.weighted.haunts import Haunts, Survey
from mdl_learner.weighted.history import Flags, Floats, sums
from mdl_learner.weighted.plain_scheme import PlainScheme
from mdl_learner.weighted.questions import Scheme
from mdl_learner.weighted.room_scheme import RoomScheme
from mdl_learner.weighted.sample import FOLDS, Sample, draw

AMPLE_PIECES = 100  # held out, for each behaviour
DOUBTED = 0.1  # the user is told of strings that are trusted less than this


def induce(training: Training, alphabet: Alphabet, progress: Progress) -> Induced:
    names, lessons, scheme = training.behaviours, training.lessons, _scheme(alphabet)
    behaviours = np.array([names.index(lesson.behaviour) for lesson in lessons])
    recordings = np.array([lesson.recording for lesson in lessons])
    sample = draw([lesson.symbols for lesson in lessons], behaviours, recordings)
    asked = scheme.ask(sample.history, np.flatnonzero(sample.weight))
    fits = [QuestionFit(rows, sample) for rows in asked if len(rows.answer)]
    survey = Survey(sample)

    bits, held_out = _try_out(fits, sample, progress)
    bits += np.transpose([survey.held_out_bits(behaviour) for behaviour in range(len(names))])
    trust = calibration.trust(bits, sample, len(lessons))
    trusted = trust[sample.string]
    for fit in fits:
        fit.count(trusted)
        fit.refine()

    family = Family(alphabet, scheme, [weights for fit in fits for weights in fit.weights(None)])
    model_bits = np.sum([fit.model_bits() for fit in fits], axis=0)
    rates = np.sum([fit.data_bits() for fit in fits], axis=0) / sums(sample.behaviour, sample.length)
    data_bits = rates * sums(behaviours, np.array([len(lesson.symbols) for lesson in lessons]))
    concepts = {}
    for behaviour, name in enumerate(names):
        pieces = (sample.behaviour == behaviour) & (trusted > 0.5)
        concepts[name] = WeightedConcept(
            family,
            [weights for fit in fits for weights in fit.weights(behaviour)],
            survey.haunts(behaviour, pieces),
            calibration.usual(bits[pieces, behaviour], sample.length[pieces]),
            round(float(model_bits[behaviour]), 1),
            round(float(data_bits[behaviour]), 1),
            partial(training.strings, name),
        )
    temperature = calibration.temperature(bits[held_out], sample.behaviour[held_out], trusted[held_out])
    return Induced(concepts, temperature, np.flatnonzero(trust < DOUBTED).tolist())


def _try_out(fits: Sequence[QuestionFit], sample: Sample, progress: Progress) -> tuple[Floats, Flags]:
    """Fit without each fold in turn: the bits of each piece as each behaviour, and whether it was held out.

    With ample data one fold is enough, and a piece's own counts hardly change what it costs.
    """
    bits = np.zeros((len(sample.fold), sample.behaviour.max() + 1))
    held_out = np.zeros(len(sample.fold), bool)
    for fold in range(FOLDS):
        progress(fold, FOLDS + 1)
        for fit in fits:
            fit.start((sample.fold != fold).astype(float))
            fit.refine()
        bits[~held_out] = np.sum([fit.piece_bits() for fit in fits], axis=0).T[~held_out]
        held_out |= sample.fold == fold
        if held_out.sum() >= AMPLE_PIECES * sample.cuts * bits.shape[1]:
            break
    return bits, held_out


def to_json(concepts: Mapping[str, WeightedConcept]) -> dict[str, Any]:
    behaviours = {
        name: {
            "model_bits": concept.model_bits,
            "data_bits": concept.data_bits,
            **concept.usual._asdict(),
            "visited": concept.haunts.symbols.tolist(),
            "escape": concept.haunts.escape,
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
            Haunts(
                np.array([int(number(s, "a symbol")) for s in entry["visited"]], int),
                number(entry["escape"], "escape", 0, 1),
            ),
            Usual(*(number(entry[key], key) for key in Usual._fields)),
            number(entry["model_bits"], "model_bits"),
            number(entry["data_bits"], "data_bits"),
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

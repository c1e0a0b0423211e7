"""The report of `learn`: each behaviour's sentences, automata and prototypes."""

from pathlib import Path

from induction_lab.reports.strings import spell
from induction_lab.reports.templates import render
from lab_common.outputs import REPORT, write_output
from lab_common.room import Room
from mdl_learner.pictures.machines import draw_machines
from mdl_learner.recognition import Model

PROTOTYPES = 3


def write_learning_report(path: Path, model: Model, source: str) -> None:
    alphabet = model.alphabet
    page = render(
        "learning.html",
        source=source,
        model=model,
        room=alphabet if isinstance(alphabet, Room) else None,
        legend=model.legend,
        machines={name: draw_machines(concept) for name, concept in model.concepts.items()},
        prototypes={
            name: [(spell(alphabet, found), found) for found in concept.prototypes(PROTOTYPES)]
            for name, concept in model.concepts.items()
        },
    )
    write_output(path, REPORT, page)

"""The report of `learn`, and the SVG of `show`: each behaviour's automata, prototypes and bits."""

from collections.abc import Sequence
from pathlib import Path

from induction_lab.reports.machines import draw_machines
from induction_lab.reports.strings import spell
from induction_lab.reports.templates import render
from lab_common.outputs import REPORT, write_output
from lab_common.room import Room
from mdl_learner.recognition import Model

PROTOTYPES = 3
RULES = 3


def write_learning_report(path: Path, model: Model, source: str) -> None:
    alphabet = model.alphabet
    page = render(
        "learning.html",
        source=source,
        model=model,
        room=alphabet if isinstance(alphabet, Room) else None,
        machines={name: draw_machines(concept, alphabet) for name, concept in model.concepts.items()},
        rules={name: concept.rules(RULES) for name, concept in model.concepts.items()},
        prototypes={
            name: [(spell(alphabet, found.symbols), found.bits) for found in concept.prototypes(PROTOTYPES)]
            for name, concept in model.concepts.items()
        },
    )
    write_output(path, REPORT, page)


def model_svg(model: Model, names: Sequence[str], max_arcs: int | None = None) -> str:
    """The automata of the named behaviours, one behaviour above the next."""
    machines = {name: draw_machines(model.concepts[name], model.alphabet, max_arcs).all for name in names}
    return render("model.svg", model=model, machines=machines)

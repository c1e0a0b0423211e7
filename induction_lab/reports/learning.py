"""The report of `learn`, and the SVG of `show`: each behaviour's sentences, automata and prototypes."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import wrap

from induction_lab.reports.machines import Figure, draw_machines
from induction_lab.reports.strings import spell
from induction_lab.reports.templates import render
from lab_common.outputs import REPORT, write_output
from lab_common.room import Room
from mdl_learner.recognition import Model
from mdl_learner.recognition.text import legend

PROTOTYPES = 3
SHEET_WIDTH = 1200  # pixels, after which the machines of an SVG go on in the next row
TITLE_LETTER = 6.5  # pixels


def write_learning_report(path: Path, model: Model, source: str) -> None:
    alphabet = model.alphabet
    page = render(
        "learning.html",
        source=source,
        model=model,
        room=alphabet if isinstance(alphabet, Room) else None,
        legend=legend(model),
        machines={name: draw_machines(concept) for name, concept in model.concepts.items()},
        prototypes={
            name: [(spell(alphabet, found), found) for found in concept.prototypes(PROTOTYPES)]
            for name, concept in model.concepts.items()
        },
    )
    write_output(path, REPORT, page)


def model_svg(model: Model, names: Sequence[str], max_arcs: int | None = None) -> str:
    """The sentences and automata of the named behaviours, one behaviour above the next."""
    behaviours = {
        name: (
            [
                line
                for text in (*model.sentences(name), model.concepts[name].shown())
                for line in _lines(text)
            ],
            _rows(draw_machines(model.concepts[name], max_arcs)),
        )
        for name in names
    }
    return render("model.svg", model=model, legend=_lines(legend(model)), behaviours=behaviours)


def _lines(text: str, width: float = SHEET_WIDTH) -> list[str]:
    return wrap(text, int(width / TITLE_LETTER))


def _rows(figures: Sequence[Figure]) -> list[list[tuple[Figure, list[str], float]]]:
    """Each figure with the lines of its caption, and its width."""
    rows: list[list[tuple[Figure, list[str], float]]] = [[]]
    for figure in figures:
        width = max(figure.drawing.width, 220)
        if rows[-1] and sum(taken for *_, taken in rows[-1]) + width > SHEET_WIDTH:
            rows.append([])
        rows[-1].append((figure, _lines(": ".join(filter(None, (figure.title, figure.note))), width), width))
    return rows

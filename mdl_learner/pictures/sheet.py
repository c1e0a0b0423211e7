"""A model on one sheet of SVG: each behaviour's sentences and automata, one behaviour above the next."""

from collections.abc import Mapping, Sequence
from textwrap import wrap

from lab_common.pictures.templates import environment
from mdl_learner.pictures.machines import Figure, draw_machines
from mdl_learner.recognition.concept import Concept

SHEET_WIDTH = 1200  # pixels, after which the machines of an SVG go on in the next row
TITLE_LETTER = 6.5  # pixels

_TEMPLATE = environment("mdl_learner.pictures").get_template("model.svg")


def sheet(legend: str, described: Mapping[str, tuple[Concept, list[str]]], max_arcs: int | None) -> str:
    """Each concept comes with its sentences."""
    behaviours = {
        name: (
            [line for text in (*sentences, concept.shown()) for line in _lines(text)],
            _rows(draw_machines(concept, max_arcs)),
        )
        for name, (concept, sentences) in described.items()
    }
    return _TEMPLATE.render(legend=_lines(legend), behaviours=behaviours)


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

"""Pictures of a behaviour's automata. Every number in them is read from the model that decides."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import pairwise
from textwrap import wrap

import numpy as np

from lab_common.pictures.colours import FLOOR, INK, MUTED, RULE, colour, tint
from lab_common.pictures.diagram import SMALL_FONT, Edge, Node, draw_diagram
from lab_common.pictures.drawing import Drawing, Shape, Text, box, path, text_width
from lab_common.text import shorten
from mdl_learner.recognition.concept import Concept
from mdl_learner.recognition.graph import Graph, Transitions, weight_text

LABELLED_ARCS = 60  # in a picture of the paper's automaton, unless the user says; loops come free
MAX_ARCS = 100  # whatever the user says: more are slow to lay out, and cannot be read
CELL = complex(50, 22)  # of a table, in pixels
HEADER_LETTERS = 8  # on a line of a column's heading
STATE_PITCH = 36  # pixels from one state of a chain to the next


@dataclass(frozen=True)
class Figure:
    title: str
    drawing: Drawing
    note: str  # what is left out


def draw_machines(concept: Concept, max_arcs: int | None = None) -> list[Figure]:
    if tables := concept.tables(max_arcs):
        darkest = max(float(np.abs(table.bits).max()) for table in tables) or 1.0
        return [Figure(table.title, _draw_table(table, darkest), table.note) for table in tables]
    graph = concept.graph()
    shown = graph.likely(min(max_arcs or LABELLED_ARCS, MAX_ARCS))
    drawn, moves = (sum(arc.source != arc.target for arc in each.arcs) for each in (shown, graph))
    note = f"{drawn} of its {moves:,} arcs between states" if drawn < moves else ""
    return [Figure("The automaton", _draw_graph(shown), note)]


def _shade(bits: float, darkest: float) -> str:
    """Blue speaks for the behaviour, and orange against it."""
    return tint(colour(int(bits > 0)), 0.6 * (abs(bits) / darkest) ** 0.7)


def _draw_table(table: Transitions, darkest: float) -> Drawing:
    """A row for each state, and a column for each symbol that an arc out of it reads."""
    if not table.states:
        return _draw_chain(table, darkest)
    names = [shorten(name, 70) for name in table.states]
    headings = [wrap(shorten(name, 30), HEADER_LETTERS) for name in table.symbols]
    corner = complex(
        max(text_width(name, SMALL_FONT) for name in names) + 8, 13 * max(map(len, headings)) + 6
    )
    drawing = Drawing(corner.real + CELL.real * len(headings) + 2, corner.imag + CELL.imag * len(names) + 2)
    for column, lines in enumerate(headings):
        for above, line in enumerate(reversed(lines)):
            at = corner + complex((column + 0.5) * CELL.real, -10 - 13 * above)
            drawing.texts.append(Text(at, line, SMALL_FONT - 1, MUTED, tooltip=table.symbols[column]))
    for row, name in enumerate(names):
        left = corner + (row + 0.5) * CELL.imag * 1j
        drawing.texts.append(Text(left - 5, name, SMALL_FONT, INK, "end"))
        for column, bits in enumerate(table.bits[row].tolist()):
            centre = left + (column + 0.5) * CELL.real
            drawing.shapes.append(Shape(box(centre, CELL.real, CELL.imag), _shade(bits, darkest), RULE))
            drawing.texts.append(Text(centre, weight_text(bits), SMALL_FONT))
    return drawing


def _draw_chain(table: Transitions, darkest: float) -> Drawing:
    """A machine of one measure has a state for each symbol, and every arc into a state has its weight."""
    names = [shorten(name, 30) for name in table.symbols]
    width = max(text_width(name) for name in names) + 80
    drawing = Drawing(width + 4, STATE_PITCH * len(names) - 8)
    centres = [complex(2 + width / 2, 14 + STATE_PITCH * state) for state in range(len(names))]
    for centre, name, bits in zip(centres, names, table.bits[0].tolist(), strict=True):
        drawing.shapes.append(Shape(box(centre, width, 22, 11), _shade(bits, darkest), MUTED))
        drawing.texts.append(Text(centre - width / 2 + 10, name, anchor="start"))
        drawing.texts.append(Text(centre + width / 2 - 10, weight_text(bits), anchor="end", bold=True))
    for upper, lower in pairwise(centres if table.ordered else ()):
        for start, tip in ((upper - 8 + 11j, lower - 8 - 11j), (lower + 8 - 11j, upper + 8 + 11j)):
            base = (start + tip) / 2
            drawing.arrow(path("L", [start, base]), base, tip, MUTED, 1.0)
    return drawing


def _draw_graph(graph: Graph) -> Drawing:
    """As in the paper. Parallel arcs share an arrow."""
    bundles: dict[tuple[int, int], list[str]] = defaultdict(list)
    for arc in graph.arcs:
        bundles[arc.source, arc.target].append(arc.name)
    edges = []
    for (source, target), names in bundles.items():
        more = f" +{len(names) - 4}" if names[4:] else ""
        label = " ".join(shorten(name, 12) for name in names[:4]) + more
        edges.append(Edge(source, target, label, 1.2, tooltip=", ".join(names)))
    nodes: dict[Hashable, Node] = {
        state.id: Node(shorten(state.name, 18), fill=FLOOR, bold=state.start, double=state.final)
        for state in graph.states
    }
    return draw_diagram(nodes, edges)

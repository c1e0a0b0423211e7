"""Boxes and arrows, laid out by Graphviz.

Graphviz is given sizes and numbers only. It never sees a user's text, and needs no fonts.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from pygraphviz import AGraph

from lab_common.pictures.colours import INK, MUTED, WHITE
from lab_common.pictures.drawing import FONT_SIZE, Drawing, Shape, Text, box, path, text_width

SMALL_FONT = 11.0
_POINTS_AN_INCH = 72
_MARGIN = 8


@dataclass(frozen=True)
class Node:
    name: str
    note: str = ""  # a smaller second line
    fill: str = WHITE
    rounded: bool = True
    bold: bool = False  # a heavy outline
    double: bool = False  # a second outline
    tooltip: str = ""

    @property
    def height(self) -> float:
        return 40 if self.note else 28

    @property
    def width(self) -> float:
        return max(self.height, text_width(self.name) + 16, text_width(self.note, SMALL_FONT) + 14)

    def draw(self, drawing: Drawing, centre: complex) -> None:
        radius = 14 if self.rounded else 3
        if self.double:
            outer = box(centre, self.width + 6, self.height + 6, radius + 3)
            drawing.shapes.append(Shape(outer, WHITE, INK))
        outline = box(centre, self.width, self.height, radius)
        stroke, weight = (INK, 2.5) if self.bold else (MUTED, 1.0)
        drawing.shapes.append(Shape(outline, self.fill, stroke, weight, self.tooltip))
        lift = 7j if self.note else 0
        drawing.texts.append(
            Text(centre - lift, self.name, FONT_SIZE, bold=self.rounded, tooltip=self.tooltip)
        )
        if self.note:
            drawing.texts.append(Text(centre + 8j, self.note, SMALL_FONT, tooltip=self.tooltip))


@dataclass(frozen=True)
class Edge:
    source: Hashable
    target: Hashable
    label: str = ""
    weight: float = 1.0  # of the line
    tooltip: str = ""


def draw_diagram(nodes: Mapping[Hashable, Node], edges: Sequence[Edge], colour: str = MUTED) -> Drawing:
    """The nodes in ranks, so that most arrows point downwards."""
    numbers = {key: number for number, key in enumerate(nodes)}
    graph = AGraph(directed=True, strict=False, nodesep=0.24, ranksep=0.28)
    for key, node in nodes.items():
        width, height = ((side + 6 * node.double) / _POINTS_AN_INCH for side in (node.width, node.height))
        shape = "ellipse" if node.rounded and node.width == node.height < 40 else "box"
        graph.add_node(numbers[key], label="", shape=shape, fixedsize=True, width=width, height=height)
    for number, edge in enumerate(edges):
        space = {"label": _blank(text_width(edge.label, SMALL_FONT) + 10)} if edge.label else {}
        graph.add_edge(numbers[edge.source], numbers[edge.target], str(number), arrowsize=0.8, **space)
    graph.layout("dot")

    _, _, right, top = map(float, graph.graph_attr["bb"].split(","))
    drawing = Drawing(right + 2 * _MARGIN, top + 2 * _MARGIN)

    def point(pair: str) -> complex:
        x, y = map(float, pair.removeprefix("e,").split(","))
        return complex(x + _MARGIN, top - y + _MARGIN)

    for number, edge in enumerate(edges):
        placed = graph.get_edge(numbers[edge.source], numbers[edge.target], str(number)).attr
        tip, *spline = map(point, placed["pos"].split())
        drawing.arrow(path("C", spline), spline[-1], tip, colour, edge.weight, edge.tooltip)
        if edge.label:
            drawing.texts.append(
                Text(point(placed["lp"]), edge.label, SMALL_FONT, halo=True, tooltip=edge.tooltip)
            )
    for key, node in nodes.items():
        node.draw(drawing, point(graph.get_node(numbers[key]).attr["pos"]))
    graph.close()
    return drawing


def _blank(width: float) -> str:
    """An empty label, which keeps room for ours."""
    return f'<<table border="0" fixedsize="true" width="{width:.0f}" height="13"><tr><td></td></tr></table>>'

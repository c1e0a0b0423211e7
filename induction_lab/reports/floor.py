"""Pictures on the room's floor plan: a machine whose states are sections, and the robots' paths."""

import cmath
import math
from collections.abc import Hashable, Mapping, Sequence

from numpy.typing import ArrayLike

from induction_lab.reports.colours import FLOOR, MUTED, RULE, WHITE, colour
from induction_lab.reports.diagram import SMALL_FONT, Edge, Node
from induction_lab.reports.drawing import Drawing, Shape, Text, box, circle, path, polygon, unit
from lab_common.room import Room
from mdl_learner.recognition.training import runs_of

MAX_LABELLED_SIDE = 8  # sections


class FloorPlan(Drawing):
    """The room from above, with the far wall at the top."""

    def __init__(self, room: Room, width: float, least_side: float) -> None:
        """About `width` pixels wide, and more where a section's side would be under `least_side`."""
        self.room = room
        self.cell_width = max(width / room.columns, least_side)
        aspect = (room.depth / room.rows) / (room.width / room.columns)
        self.cell_height = max(self.cell_width * min(aspect, 1.5), least_side)
        super().__init__(self.cell_width * room.columns + 2, self.cell_height * room.rows + 2)
        size = complex(self.width - 2, self.height - 2)
        self.shapes.append(Shape(box(1 + 1j + size / 2, size.real, size.imag), FLOOR, RULE, 1.5))
        corners = [1 + 1j + n * self.cell_width for n in range(1, room.columns)]
        lines = [path("L", [corner, corner + size.imag * 1j]) for corner in corners]
        corners = [1 + 1j + n * self.cell_height * 1j for n in range(1, room.rows)]
        lines += [path("L", [corner, corner + size.real]) for corner in corners]
        self.shapes.append(Shape("".join(lines), stroke=RULE))

    def centre(self, section: int) -> complex:
        row, column = divmod(section, self.room.columns)
        return complex(1 + (column + 0.5) * self.cell_width, 1 + (row + 0.5) * self.cell_height)


def draw_on_floor(
    room: Room,
    nodes: Mapping[Hashable, Node],
    sections: Mapping[Hashable, int],
    edges: Sequence[Edge],
    ink: str,
) -> Drawing:
    """Each node in its section, which must have no other."""
    if max(room.columns, room.rows) > MAX_LABELLED_SIDE:
        return _draw_flow(room, nodes, sections, edges, ink)
    plan = FloorPlan(room, width=284, least_side=96)
    for edge in sorted(edges, key=lambda edge: -edge.weight):
        start, end = plan.centre(sections[edge.source]), plan.centre(sections[edge.target])
        # Every arrow bends to its own left, which parts it from the one that comes back.
        bend = (start + end) / 2 - 1j * unit(end - start) * (8 + 0.1 * abs(end - start))
        start, tip = _rim(nodes[edge.source], start, bend), _rim(nodes[edge.target], end, bend)
        base = tip - unit(tip - bend) * (6 + edge.weight)
        plan.arrow(path("Q", [start, bend, base]), base, tip, ink, edge.weight, edge.tooltip)
        # Where it is crowded the busier arrow has its label, and the other only its tooltip.
        place = next((at for at in _label_places(start, bend, tip) if _is_free(plan, at)), None)
        if place is not None:
            plan.texts.append(Text(place, edge.label, SMALL_FONT, halo=True, tooltip=edge.tooltip))
    for key, node in nodes.items():
        node.draw(plan, plan.centre(sections[key]))
    return plan


def _draw_flow(
    room: Room,
    nodes: Mapping[Hashable, Node],
    sections: Mapping[Hashable, int],
    edges: Sequence[Edge],
    ink: str,
) -> Drawing:
    """For a grid too fine for figures: shaded sections, and bare arrows."""
    plan = FloorPlan(room, width=520, least_side=16)
    half = complex(plan.cell_width - 1, plan.cell_height - 1) / 2
    for key, node in nodes.items():
        centre = plan.centre(sections[key])
        corners = [centre + corner for corner in (half, half.conjugate(), -half, -half.conjugate())]
        plan.shapes.append(Shape(polygon(corners), node.fill, tooltip=node.tooltip))
    for edge in edges:
        start, end = plan.centre(sections[edge.source]), plan.centre(sections[edge.target])
        way = unit(end - start)
        start, tip = start + way * (2 - 3j), end - way * (2 + 3j)
        plan.arrow(path("L", [start, tip - 6 * way]), tip - 6 * way, tip, ink, edge.weight / 2)
    return plan


def _rim(node: Node, centre: complex, towards: complex) -> complex:
    """Where the line from the node's centre leaves it."""
    way = unit(towards - centre)
    return centre + way / max(abs(way.real) / (node.width / 2 + 1), abs(way.imag) / (node.height / 2 + 1))


def _label_places(start: complex, bend: complex, end: complex) -> list[complex]:
    """Beside the middle of a level or upright arrow. On a slanting one, somewhere along it."""
    way = unit(end - start)
    if min(abs(way.real), abs(way.imag)) < 0.2:
        return [(start + 2 * bend + end) / 4 + complex(17 * way.imag, -10 * way.real)]
    return [(1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end for t in (0.5, 0.4, 0.6, 0.3, 0.7)]


def _is_free(plan: FloorPlan, place: complex) -> bool:
    return all(abs((text.at - place).real) > 26 or abs((text.at - place).imag) > 11 for text in plan.texts)


def draw_paths(room: Room, tokens: ArrayLike) -> Drawing:
    """Each robot's way through the sections, from a ring to an arrowhead. A larger dot is a longer stay."""
    plan = FloorPlan(room, width=190, least_side=min(24, 340 / room.columns))
    corner = complex(plan.cell_width / 2 - 4, plan.cell_height / 2 - 8)
    if min(plan.cell_width, plan.cell_height) >= 36:
        for section in range(room.section_count):
            plan.texts.append(
                Text(plan.centre(section) - corner, room.section_name(section), 11, MUTED, "start")
            )
    for robot, sections in enumerate(room.sections(tokens).T):
        visits, stays = runs_of(sections)
        _draw_path(plan, robot, visits.tolist(), (stays / stays.sum()).tolist())
    return plan


def _draw_path(plan: FloorPlan, robot: int, sections: list[int], shares: list[float]) -> None:
    ink, side = colour(robot), min(plan.cell_width, plan.cell_height)
    points = []
    for visit, section in enumerate(sections):
        # Each robot has its own part of a section, and drifts round it so that its visits stay apart.
        own = cmath.rect(0.2 * side, math.tau * (robot / len(plan.room.robots) + 5 / 8))
        drift = cmath.rect(0.13 * side, math.tau * visit / len(sections)) if len(sections) > 1 else 0
        points.append(plan.centre(section) + own + drift)
    radii = [1.5 + 0.1 * side * math.sqrt(share) for share in shares]
    if len(points) > 1:
        way = unit(points[-1] - points[-2])
        tip = points[-1] - way * radii[-1]
        plan.arrow(
            path("L", [*points[:-1], tip - 8 * way]), tip - 8 * way, tip, ink, 1.5, plan.room.robots[robot]
        )
    plan.shapes.append(Shape("".join(map(circle, points[1:], radii[1:])), ink))
    plan.shapes.append(Shape(circle(points[0], max(radii[0], 4)), WHITE, ink, 2.5, plan.room.robots[robot]))

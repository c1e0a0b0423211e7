"""Pictures on the room's floor plan: the robots' tracks, or their paths through the sections."""

import cmath
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lab_common.pictures.colours import FLOOR, MUTED, RULE, WHITE, colour
from lab_common.pictures.drawing import Drawing, Shape, Text, box, circle, path, polygon, unit
from lab_common.room import Room
from mdl_learner.recognition.stays import runs_of
from mdl_learner.recordings import RATE

MAX_POINTS = 600  # of a track; a longer one is thinned
INSET = 8  # pixels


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


def draw_tracks(room: Room, positions: NDArray[np.float64], width: float = 220) -> Drawing:
    """Each robot's track to scale, from a ring to an arrowhead, with a dot for each second."""
    points = positions[:: len(positions) // MAX_POINTS + 1] @ (1, 1j)
    near_left = complex(*room.origin)
    extent = np.append(points, [near_left, near_left + complex(room.width, room.depth)])
    corner = complex(extent.real.min(), extent.imag.max())
    scale = (width - 2 * INSET) / max(np.ptp(extent.real), np.ptp(extent.imag))

    def on_page(places: Any) -> Any:
        return np.conj(places - corner) * scale + INSET * (1 + 1j)

    drawing = Drawing(np.ptp(extent.real) * scale + 2 * INSET, np.ptp(extent.imag) * scale + 2 * INSET)
    middle = on_page(near_left + complex(room.width, room.depth) / 2)
    drawing.shapes.append(Shape(box(middle, room.width * scale, room.depth * scale), FLOOR, RULE, 1.5))
    for zone, corners in room.zones.items():
        drawing.shapes.append(
            Shape(polygon(on_page(np.array(corners) @ (1, 1j)).tolist()), WHITE, RULE, 1, zone)
        )
    for robot, track in enumerate(on_page(points).T.tolist()):
        ink, name = colour(robot), room.robots[robot]
        way = unit(track[-1] - track[max(0, len(track) - 4)])
        drawing.arrow(path("L", [track[0], *track]), track[-1], track[-1] + 7 * way, ink, 1.3, name)
        if len(track) == len(positions):
            drawing.shapes.append(Shape("".join(circle(at, 1.7) for at in track[:: int(RATE)]), ink))
        drawing.shapes.append(Shape(circle(track[0], 4), WHITE, ink, 2, name))
    return drawing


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

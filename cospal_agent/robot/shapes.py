"""The outline of each kind of piece and of its hole, and the boxes that stand for them in the physics.

The sizes are chosen so that a piece enters only its own hole at its own orientation, and lies flat on every
other. Boxes, unlike meshes, collide quickly and exactly. A piece's first box lies under its centre.
"""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

PLAY = 0.0015  # between a piece and its hole, on every side
RIM = 0.006  # thickness of a hole's walls

Outline = list[complex]  # corners as x + iy, anticlockwise


class Box(NamedTuple):
    """A rectangle seen from above; `length` lies along `angle`."""

    centre: complex
    length: float
    width: float
    angle: float = 0.0


@dataclass(frozen=True)
class Convex:
    """Sides at equal angles, each at its distance from the centre."""

    distances: Sequence[float]
    boxes: Sequence[Box]

    def outline(self, margin: float = 0.0) -> Outline:
        step = math.tau / len(self.distances)
        sides = [distance + margin for distance in self.distances]
        return [
            complex(this, (following - this * math.cos(step)) / math.sin(step)) * cmath.rect(1, n * step)
            for n, (this, following) in enumerate(zip(sides, sides[1:] + sides[:1], strict=True))
        ]


@dataclass(frozen=True)
class Spokes:
    count: int
    reach: float
    width: float

    @property
    def boxes(self) -> list[Box]:
        angles = [n * math.tau / self.count for n in range(self.count)]
        if self.count % 2 == 0:  # opposite spokes are one box
            return [Box(0, 2 * self.reach, self.width, angle) for angle in angles[: self.count // 2]]
        spokes = [Box(cmath.rect(self.reach / 2, angle), self.reach, self.width, angle) for angle in angles]
        return [Box(0, self.width, self.width), *spokes]

    def outline(self, margin: float = 0.0) -> Outline:
        reach, half = self.reach + margin, self.width / 2 + margin
        crotch = complex(half / math.tan(math.pi / self.count), half)
        spoke = (complex(reach, -half), complex(reach, half), crotch)
        return [
            corner * cmath.rect(1, n * math.tau / self.count) for n in range(self.count) for corner in spoke
        ]


ROUND = {"circle": 0.027}  # a disc of this radius, around its boxes
_TRIANGLE_SIDES = [Box(cmath.rect(0.016, a), 0.008, 0.06, a) for a in (math.pi / 3, math.pi, -math.pi / 3)]

SHAPES: dict[str, Convex | Spokes] = {
    "bar": Convex([0.038, 0.011] * 2, [Box(0, 0.076, 0.022)]),
    "circle": Convex([ROUND["circle"]] * 12, [Box(0, 0.03, 0.03)]),
    "cross": Spokes(4, reach=0.038, width=0.015),
    "square": Convex([0.023] * 4, [Box(0, 0.046, 0.046)]),
    "star": Spokes(5, reach=0.038, width=0.009),
    "triangle": Convex([0.036, 0.02] * 3, [Box(0, 0.026, 0.026), *_TRIANGLE_SIDES]),  # with blunt tips
}


def hole_outline(kind: str, centre: complex, angle: float) -> Outline:
    return [centre + corner * cmath.rect(1, angle) for corner in SHAPES[kind].outline(PLAY)]


def walls(outline: Outline) -> Iterator[Box]:
    """A box outside each side. Where sides meet in a sharp notch, it stops short of the hole beyond."""
    for n, start in enumerate(outline):
        before, end, after = outline[n - 1], outline[(n + 1) % len(outline)], outline[(n + 2) % len(outline)]
        along = (end - start) / abs(end - start)
        first = start + along * _short_of(before, start, end)
        last = end - along * _short_of(start, end, after)
        yield Box((first + last) / 2 - 1j * along * RIM / 2, abs(last - first), RIM, cmath.phase(along))


def _short_of(before: complex, corner: complex, after: complex) -> float:
    turn = cmath.phase((after - corner) / (corner - before))
    return RIM * math.tan(-turn - math.pi / 2) if turn < -math.pi / 2 else 0.0

"""A picture as plain shapes and texts, which data/drawing.svg turns into SVG.

Texts stay texts, so the viewer's fonts set any script. A point is a complex number of pixels, y downwards.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from lab_common.pictures.colours import INK
from lab_common.text import columns

FONT_SIZE = 13.0
_LETTER_WIDTH = 0.58  # of the font size: a little above the mean of common sans-serif faces


@dataclass(frozen=True)
class Shape:
    path: str
    fill: str = "none"
    stroke: str = "none"
    weight: float = 1.0
    tooltip: str = ""


@dataclass(frozen=True)
class Text:
    at: complex
    text: str
    size: float = FONT_SIZE
    colour: str = INK
    anchor: str = "middle"
    bold: bool = False
    halo: bool = False  # a white edge, for text that lies over lines
    tooltip: str = ""


@dataclass
class Drawing:
    width: float
    height: float
    shapes: list[Shape] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)  # drawn over the shapes

    def arrow(
        self, path: str, base: complex, tip: complex, colour: str, weight: float, tooltip: str = ""
    ) -> None:
        """A line along `path`, which ends at `base`, and a head from there to `tip`."""
        side = unit(tip - base) * 1j * (3 + 0.7 * weight)
        self.shapes.append(Shape(path, stroke=colour, weight=weight, tooltip=tooltip))
        self.shapes.append(Shape(polygon([tip, base + side, base - side]), fill=colour))


def text_width(text: str, size: float = FONT_SIZE) -> float:
    return columns(text) * size * _LETTER_WIDTH


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def path(command: str, points: Sequence[complex]) -> str:
    """SVG path data from the first point through the others: L for lines, Q or C for Bézier curves."""
    first, *others = (f"{point.real:.1f},{point.imag:.1f}" for point in points)
    return f"M{first}{command}{' '.join(others)}"


def polygon(corners: Sequence[complex]) -> str:
    return path("L", corners) + "Z"


def box(centre: complex, width: float, height: float, radius: float = 0.0) -> str:
    """A rectangle with rounded corners."""
    if not radius:
        return (
            f"M{centre.real - width / 2:.1f},{centre.imag - height / 2:.1f}h{width:g}v{height:g}h{-width:g}Z"
        )
    across, down = width - 2 * radius, height - 2 * radius
    r = f"{radius:.1f}"
    corner = f"a{r},{r} 0 0 1 "
    return (
        f"M{centre.real - across / 2:.1f},{centre.imag - height / 2:.1f}"
        f"h{across:.1f}{corner}{r},{r}v{down:.1f}{corner}-{r},{r}"
        f"h{-across:.1f}{corner}-{r},-{r}v{-down:.1f}{corner}{r},-{r}Z"
    )


def circle(centre: complex, radius: float) -> str:
    return box(centre, 2 * radius, 2 * radius, radius)

"""Small builders for SDFormat, Gazebo's description of a world."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

Colour = tuple[float, float, float]


def tag(_tag: str, *children: Element, name: str | None = None, **fields: object) -> Element:
    """An element with a child for each field. A tuple becomes numbers separated by spaces."""
    element = Element(_tag, {} if name is None else {"name": name})
    element.extend([*(text(key, value) for key, value in fields.items()), *children])
    return element


def text(_tag: str, value: object, **attributes: str) -> Element:
    element = Element(_tag, attributes)
    parts = value if isinstance(value, tuple) else (value,)
    element.text = " ".join(str(part).lower() if isinstance(part, bool) else str(part) for part in parts)
    return element


def typed(kind: str, element: Element) -> Element:
    element.set("type", kind)
    return element


def system(name: str, *children: Element, **fields: object) -> Element:
    """One of Gazebo's own systems, named as in its file: `scene-broadcaster`."""
    element = tag("plugin", *children, name=f"gz::sim::systems::{name.title().replace('-', '')}", **fields)
    element.set("filename", f"gz-sim-{name}-system")
    return element


def box(*size: float) -> Element:
    return tag("box", size=size)


def cylinder(radius: float, length: float) -> Element:
    return tag("cylinder", radius=radius, length=length)


def prism(outlines: Iterable[Iterable[complex]], height: float) -> list[Element]:
    """For the eye only. Outlines inside the first are holes in it."""
    return [
        tag("polyline", *(text("point", (at.real, at.imag)) for at in [*outline, outline[0]]), height=height)
        for outline in map(list, outlines)
    ]


def collision(name: str, pose: tuple[float, ...], shape: Element, friction: float) -> Element:
    surface = tag("surface", tag("friction", tag("ode", mu=friction, mu2=friction)))
    return tag("collision", tag("geometry", shape), surface, name=name, pose=_six(pose))


def visual(name: str, pose: tuple[float, ...], colour: Colour, *shape: Element) -> Element:
    material = tag("material", ambient=(*colour, 1), diffuse=(*colour, 1))
    return tag("visual", tag("geometry", *shape), material, name=name, pose=_six(pose))


def inertial(mass: float, moment: float, centre: tuple[float, ...] = ()) -> Element:
    return tag("inertial", tag("inertia", ixx=moment, iyy=moment, izz=moment), mass=mass, pose=_six(centre))


def _six(pose: tuple[float, ...]) -> tuple[float, ...]:
    """x, y, z, roll, pitch, yaw, where those left off the end are zero."""
    return (*pose, *[0] * (6 - len(pose)))

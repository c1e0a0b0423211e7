"""Filling templates. Every value is escaped, so that users' text stays text."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lab_common.pictures.colours import colour, tint
from lab_common.text import printable, shorten


def environment(package: str) -> Environment:
    """For the templates in a package's data/, which may use the macros of drawing.svg."""
    made = Environment(
        loader=ChoiceLoader([PackageLoader(name, "data") for name in (package, "lab_common.pictures")]),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters.update(shorten=shorten)
    made.globals.update(colour=colour, tint=tint)
    return made


def _shown(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value

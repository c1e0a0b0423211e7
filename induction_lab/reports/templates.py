"""Filling the templates in data/. Every value is escaped, so that users' text stays text."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from induction_lab.reports import colours, text
from mdl_learner.recognition.text import printable


def _shown(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


_ENVIRONMENT = Environment(
    loader=PackageLoader("induction_lab.reports", "data"),
    autoescape=True,
    finalize=_shown,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters.update(
    counted=text.counted,
    percent=text.percent,
    shorten=text.shorten,
    signed=text.signed,
)
_ENVIRONMENT.globals.update(colour=colours.colour, tint=colours.tint)


def render(template: str, **values: object) -> str:
    return _ENVIRONMENT.get_template(template).render(values)

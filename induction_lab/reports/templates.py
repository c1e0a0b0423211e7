"""Filling the reports' templates."""

from induction_lab.reports import text
from lab_common.pictures.templates import environment

_ENVIRONMENT = environment("induction_lab.reports")
_ENVIRONMENT.filters.update(counted=text.counted, percent=text.percent, signed=text.signed)


def render(template: str, **values: object) -> str:
    return _ENVIRONMENT.get_template(template).render(values)

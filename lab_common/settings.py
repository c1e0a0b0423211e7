"""Checked configuration, from YAML files and from ROS parameters."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from lab_common.errors import InputError

T = TypeVar("T")

MAX_YAML_BYTES = 1_000_000


class Settings(BaseModel):
    """A group of parameters. Give each field a default and a description."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


def validated(kind: type[T], values: Any, source: object) -> T:
    """`values` as a `kind`, or an InputError that names `source`, the field and the cause."""
    try:
        return TypeAdapter(kind).validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        if first["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            cause = "no such setting"
        elif isinstance(first["input"], str | int | float):
            cause += f" (got {first['input']!r:.60})"
        raise InputError(": ".join(filter(None, (str(source), place, cause)))) from None


def load_yaml(path: Path, kind: type[T]) -> T:
    """A YAML file as a `kind` (a pydantic model or a dataclass)."""
    with path.open("rb") as file:
        content = file.read(MAX_YAML_BYTES + 1)
    if len(content) > MAX_YAML_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_YAML_BYTES:,} bytes")
    try:
        values = yaml.safe_load(content)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{path}: {line}{error.problem}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: not YAML: {str(error).splitlines()[0]}") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None
    return validated(kind, {} if values is None else values, path)

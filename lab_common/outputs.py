"""The rule for all that commands and API calls write: an output replaces only a file of its own kind.

A command calls `check_outputs` before its work starts. `write_output` checks again as it writes.
"""

import re
from pathlib import Path
from typing import NamedTuple

from lab_common.errors import InputError
from lab_common.files import write_atomically

HEAD_BYTES = 65_536  # a report's mark comes after its style sheet


class Kind(NamedTuple):
    """A kind of file that we write. `mark` matches at the start of ours, and of nobody else's in that format.

    Without a mark nothing is ever replaced. That suits what cannot be made again, or what people edit.
    """

    name: str  # with its article
    mark: str | None = None  # a regular expression, in which a dot matches line ends too

    @classmethod
    def stored(cls, name: str, format_name: str) -> "Kind":
        """A JSON document or a journal, which names its format first."""
        return cls(name, rf'\s*\{{\s*"format":\s*"{re.escape(format_name)}"')

    def recognises(self, path: Path) -> bool:
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
        return self.mark is not None and re.match(self.mark.encode(), head, re.DOTALL) is not None


MODEL = Kind.stored("a model", "induction_lab model")
TRIAL_LOG = Kind.stored("a trial log", "induction-lab trials")
REPORT = Kind("a report", r'<!DOCTYPE html>.*<header>\s*<p class="brand">induction_lab</p>')
DRAWING = Kind(
    "a drawing of a model",
    r"Method \w+, for "
    r'|\{"format": "induction_lab model shown"'
    r"|digraph model \{\n  rankdir=LR; node \[shape=circle\];\n  subgraph cluster_0"
    r'|<svg [^>]*font-size="13" fill="#1c2430">\n<rect width="100%"',
)
RECORDING = Kind("a recording")


def check_outputs(*outputs: tuple[Path | None, Kind]) -> None:
    """Refuse outputs that would replace a file of another kind, or each other. A path may be None."""
    taken: dict[Path, Kind] = {}
    for path, kind in outputs:
        if path is None or (path.exists() and not path.is_file() and not path.is_dir()):  # a pipe, a terminal
            continue
        if path.is_dir() or (path.exists() and path.stat().st_size and not kind.recognises(path)):
            other = f", and is not {kind.name} that induction-lab wrote" if kind.mark else ""
            raise InputError(f"{path}: exists already{other}; choose another name for the output")
        if (place := path.resolve()) in taken:
            raise InputError(f"{path}: named for both {taken[place].name} and {kind.name}")
        taken[place] = kind


def write_output(path: Path, kind: Kind, text: str) -> None:
    """Write `path` whole or not at all, unless that would replace a file of another kind."""
    check_outputs((path, kind))
    write_atomically(path, text)

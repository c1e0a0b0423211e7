"""The names of behaviours."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from lab_common.errors import InputError

UNKNOWN = "unknown"  # reserved: no behaviour has this name
MAX_LABEL_LENGTH = 200
NO_LABEL = frozenset({"NA", "N/A", "#N/A", "NaN", "nan", "NULL"})  # as R, NumPy and spreadsheets write it
FORMULA_SIGNS = ("=", "+", "-", "@")


def behaviour_key(label: str) -> str:
    """Equal for labels that differ only in case or outer spaces."""
    return unicodedata.normalize("NFKC", label).strip().casefold()


def clean_label(text: str) -> str | None:
    """The behaviour that a label names; None for an empty label and for `unknown`."""
    return None if behaviour_key(text) in ("", UNKNOWN) else text.strip()


def checked_label(text: str) -> str:
    """The name of a behaviour, or an InputError."""
    if not text.strip() or "\0" in text:  # a ROS string ends at its first NUL
        raise InputError("a behaviour needs a name, in plain text")
    if behaviour_key(text) == UNKNOWN:
        raise InputError(f"the name {UNKNOWN} is reserved")
    if len(text.strip()) > MAX_LABEL_LENGTH:
        raise InputError(f"the name is over the limit of {MAX_LABEL_LENGTH} characters")
    return text.strip()


def usual_spellings(labels: Iterable[str]) -> dict[str, str]:
    """For each label, its behaviour's commonest spelling. Lower case wins a tie, whatever the order."""
    counts = Counter(labels)
    usual = {behaviour_key(label): label for label in sorted(counts, key=lambda name: (counts[name], name))}
    return {label: usual[behaviour_key(label)] for label in counts}


def as_cell(label: str) -> str:
    """The label for a CSV or TSV file. An apostrophe keeps a spreadsheet from taking it for a formula."""
    return f"'{label}" if label.lstrip().startswith(FORMULA_SIGNS) else label


def from_cell(cell: str) -> str:
    if cell in NO_LABEL:
        return ""
    return cell[1:] if as_cell(cell[1:]) == cell else cell

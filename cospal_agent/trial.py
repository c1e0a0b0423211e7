"""One attempt and its outcome: all that the agent learns from."""

from typing import NamedTuple

STRATEGIES = ("curious", "bootstrap", "passive")


class Trial(NamedTuple):
    move: tuple[int, ...]
    legal: bool
    facts: tuple[tuple[str, tuple], ...]  # before the attempt
    shape: tuple[int, int, int]
    predicted: bool | None = None  # what the theory expected

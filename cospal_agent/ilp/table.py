"""Examples described by literals: what the search runs on."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from cospal_agent.ilp.clauses import Clause, Literal


class Table:
    """`truth` has a row for each literal and a column for each binding of an example.

    Every clause of the table begins with `choices`, its calls with many answers. With none, an example has
    exactly one binding.
    """

    def __init__(
        self,
        bits: Mapping[Literal, float],
        truth: np.ndarray,
        owners: np.ndarray,
        choices: Mapping[Literal, float] | None = None,
    ) -> None:
        self.literals = list(bits)
        self.bits = np.fromiter(bits.values(), np.float32, len(bits))
        self.truth, self.owners, self.choices = truth, owners, choices or {}

    def extensions(self) -> Sequence["Table"]:
        """The tables with one more choice."""
        return ()

    def clause(self, rows: Iterable[int]) -> Clause:
        return (*self.choices, *(self.literals[row] for row in sorted(rows)))

    def covered(self, rows: Iterable[int], examples: int) -> np.ndarray:
        """The examples with a binding for which all of the rows hold."""
        result = np.zeros(examples, bool)
        result[self.owners[self.truth[list(rows)].all(axis=0)]] = True
        return result

"""Examples described by literals: what the search runs on."""

from collections.abc import Callable, Iterable, Mapping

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
        extend: Callable[[float], Iterable["Table"]] = lambda _bits: (),
    ) -> None:
        self.literals = list(bits)
        self.bits = np.fromiter(bits.values(), np.float32, len(bits))
        self.truth, self.owners, self.choices = truth, owners, choices or {}
        self.extensions = (
            extend  # the tables with one more choice, whose choices cost less than the given bits
        )

    def clause(self, rows: Iterable[int]) -> Clause:
        return (*self.choices, *(self.literals[row] for row in sorted(rows)))

    def uses_choices(self, rows: Iterable[int]) -> bool:
        """Whether each choice feeds another literal. If not, a smaller table has the clause."""
        fed = (list(literal.call.derivation())[:-1] for literal in self.clause(rows))
        return not self.choices or {call for calls in fed for call in calls} >= {
            lit.call for lit in self.choices
        }

    def covered(self, rows: Iterable[int], examples: int) -> np.ndarray:
        """The examples with a binding for which all of the rows hold."""
        result = np.zeros(examples, bool)
        result[self.owners[self.truth[list(rows)].all(axis=0)]] = True
        return result

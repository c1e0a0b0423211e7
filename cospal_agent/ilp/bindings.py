"""Run clauses on many examples at once."""

from collections.abc import Sequence

import numpy as np

from cospal_agent.ilp.clauses import Call, Clause, Constant, Literal, Variable, positive_calls
from cospal_agent.ilp.facts import Facts, Index


class TooManyBindingsError(Exception):
    """A call has more answers than the caller has room for."""


class Bindings:
    """The values of variables, as arrays that broadcast against each other.

    It starts with an entry for each example. `choose` makes a row for each answer of a call; `owners`
    then says which example a row belongs to.
    """

    def __init__(self, facts: Facts, head: Sequence[np.ndarray]) -> None:
        self.facts, self._head = facts, head
        self._answers: dict[Call, np.ndarray] = {}
        self._chosen: list[Call] = []
        self.owners = np.arange(len(head[0]))

    def value(self, term: Variable | Constant) -> np.ndarray:
        if isinstance(term, Constant):
            return self.facts.code([term.value])
        if term.call is None:
            return self._head[term.place]
        return self._index(term.call).columns[term.place].take(self._answer(term.call))

    def holds(self, literal: Literal) -> np.ndarray:
        answer = self._answer(literal.call)
        return answer == 0 if literal.negated else answer != 0

    def satisfy(self, clause: Clause) -> np.ndarray:
        """Where all of the literals hold. Those of one shape are joined first, while they are small."""
        by_shape: dict[tuple[int, ...], np.ndarray] = {}
        for literal in clause:
            truth = self.holds(literal)
            by_shape[truth.shape] = by_shape.get(truth.shape, True) & truth
        result = np.ones(np.broadcast_shapes(*(values.shape for values in self._head)), bool)
        for truth in by_shape.values():
            result &= truth
        return result

    def choose(self, call: Call, limit: int) -> "Bindings":
        """A row for each answer of `call` in each row."""
        index, inputs = self._index(call), self._inputs(call)
        counts = np.broadcast_to(index.count(inputs), self.owners.shape)
        if counts.sum() > limit:
            raise TooManyBindingsError
        rows = np.repeat(np.arange(len(counts)), counts)
        child = self.select(rows)
        first = np.broadcast_to(index.first(inputs), counts.shape) - (counts.cumsum() - counts)
        child._answers[call] = first[rows] + np.arange(len(rows))
        child._chosen.append(call)
        return child

    def select(self, rows: np.ndarray) -> "Bindings":
        child = Bindings(self.facts, [values[rows] for values in self._head])
        child._answers = {call: self._answers[call][rows] for call in self._chosen}
        child._chosen = list(self._chosen)
        child.owners = self.owners[rows]
        return child

    def _answer(self, call: Call) -> np.ndarray:
        if call not in self._answers:
            self._answers[call] = self.facts.answer(
                (call.name, len(call.args)), call.bound, self._inputs(call)
            )
        return self._answers[call]

    def _inputs(self, call: Call) -> list[np.ndarray]:
        return [self.value(arg) for arg in call.args if arg is not None]

    def _index(self, call: Call) -> Index:
        return self.facts.index((call.name, len(call.args)), call.bound)


def covers(clause: Clause, facts: Facts, examples: np.ndarray, limit: int = 2_000_000) -> np.ndarray:
    """Which examples, a row of codes each, the clause proves. Halves them when bindings grow too many."""
    choices = [call for call in positive_calls(clause) if call.choice]
    bindings = Bindings(facts, list(examples.T))
    try:
        for done in range(len(choices) + 1):
            later = set(choices[done:])
            ready = tuple(literal for literal in clause if later.isdisjoint(literal.call.derivation()))
            bindings = bindings.select(np.flatnonzero(bindings.satisfy(ready)))
            if later:
                bindings = bindings.choose(choices[done], limit)
    except TooManyBindingsError:
        if len(examples) == 1:
            raise
        return np.concatenate([covers(clause, facts, half, limit) for half in np.array_split(examples, 2)])
    return np.bincount(bindings.owners, minlength=len(examples)) > 0

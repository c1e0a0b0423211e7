"""What the agent believes: rules that say which moves are legal."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from cospal_agent.ilp.bias import Bias
from cospal_agent.ilp.bindings import Bindings
from cospal_agent.ilp.clauses import Clause, Literal, Variable
from cospal_agent.ilp.printing import ANONYMOUS, Goal, WrittenClause, program
from cospal_agent.view import View
from cospal_agent.world import Move, Scene

if TYPE_CHECKING:
    import networkx as nx

    from cospal_agent.remapping import Remapping


class Rule:
    """One clause."""

    def __init__(self, clause: Clause, bias: Bias) -> None:
        self.clause, self._bias = clause, bias

    @cached_property
    def written(self) -> WrittenClause:
        return WrittenClause(self.clause, self._bias)

    @cached_property
    def remapping(self) -> "Remapping":
        from cospal_agent.remapping import Remapping  # networkx is slow to load

        return Remapping(self.written, self._bias)

    @property
    def prolog(self) -> str:
        return self.written.prolog()

    @property
    def english(self) -> str:
        return self.written.english()

    def percepts(self) -> tuple[str, ...]:
        """The arguments of the remapped action: ("A", "B") stands for move(A, B)."""
        return self.remapping.percepts

    def graph(self) -> "nx.DiGraph":
        """Edges lead from inputs to a literal and on to its outputs. Nodes have kind, label and percept."""
        return self.remapping.graph.copy()

    def objections(self, move: Bindings) -> list[str]:
        """Why the rule does not allow the one move of the bindings, in the world's own names."""
        reasons = []
        for literal in self.clause:
            if move.holds(literal).all():
                continue
            call = next(
                (c for c in literal.call.derivation() if not move.holds(Literal(c)).all()), literal.call
            )
            args = [
                move.facts.constants[move.value(arg or Variable("", place, call))[0]]
                for place, arg in enumerate(call.args)
            ]
            goal = Goal(call, tuple(ANONYMOUS if arg is None else str(arg) for arg in args))
            reasons.append(self.written.say(goal, holds=literal.negated))
        return reasons


class Theory:
    """A move is legal if any rule allows it."""

    def __init__(self, clauses: Sequence[Clause], bias: Bias) -> None:
        self.rules = tuple(Rule(clause, bias) for clause in clauses)
        self._bias = bias

    def legal_moves(self, world: Scene) -> set[Move]:
        view = View.of(world)
        allowed = np.zeros(view.sides, bool)
        for rule in self.rules:
            allowed |= view.grid.satisfy(rule.clause)
        return set(map(tuple, view.moves(np.flatnonzero(allowed)).tolist()))

    def allows(self, world: Scene, move: Move) -> bool:
        return self.why_not(world, move) is None

    def why_not(self, world: Scene, move: Move) -> str | None:
        """What stands in the move's way under the rule that comes nearest to allowing it; None if nothing."""
        view = View.of(world)
        if not view.contains(move):
            return "the move leaves the board"
        bindings = view.bind([move])
        objections = [rule.objections(bindings) for rule in self.rules]
        nearest = min(objections, key=len, default=["no rule has been learned yet"])
        return ", and ".join(dict.fromkeys(nearest)) or None

    def to_prolog(self) -> str:
        """Standard Prolog, with each rule in English as a comment."""
        return program([rule.written for rule in self.rules], self._bias)

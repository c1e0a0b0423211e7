"""One way for an action to be legal."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from cospal_agent.agent import prolog
from cospal_agent.agent.game import Signature
from cospal_agent.agent.remapping import Remapping
from cospal_agent.agent.schemas import Atom, Exists, Formula, Parameter, Schema, conjuncts
from cospal_agent.agent.wording import sentences
from cospal_agent.ilp.clauses import Literal

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True)
class Rule:
    """A clause. Its body is atoms and then negations, inside one `Exists` if it has variables of its own."""

    action: str
    body: Formula
    signature: Signature = field(compare=False, repr=False)
    literals: tuple[Literal, ...] = field(default=(), compare=False, repr=False)  # the body, for the learner

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.signature.parameters(self.action)

    @property
    def head(self) -> Atom:
        return Atom(self.action, self.parameters)

    @property
    def conditions(self) -> list[Formula]:
        return conjuncts(self.body.part if isinstance(self.body, Exists) else self.body)

    @cached_property
    def remapping(self) -> Remapping:
        return Remapping(self.parameters, self.conditions, self.signature)

    @property
    def prolog(self) -> str:
        return prolog.clause(self.head, self.body)

    @property
    def english(self) -> str:
        return sentences(self.signature, [Schema(self.action, self.parameters, self.body)])[0]

    def percepts(self) -> tuple[str, ...]:
        """The arguments of the remapped action: ("A", "B") stands for move(A, B)."""
        return tuple(percept.name for percept in self.remapping.percepts)

    def graph(self) -> "nx.DiGraph":
        """Edges lead from inputs to a literal and on to its outputs. Nodes have kind, label and percept."""
        return self.remapping.graph()

"""Percept remapping (section 4.1): the fewest variables of a rule from which its action can be recovered."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from cospal_agent.agent.game import Signature
from cospal_agent.agent.matching import Query, State
from cospal_agent.agent.schemas import EQUALS, Atom, Formula, Parameter, conjunction, free_variables

if TYPE_CHECKING:
    import networkx as nx

Step = tuple[Atom, tuple[int, ...]]  # a literal, and the places that it is run from


class Remapping:
    """A rule's input and output graph, and the action space that running it backwards gives."""

    def __init__(
        self, parameters: Sequence[Parameter], conditions: Sequence[Formula], signature: Signature
    ) -> None:
        self._parameters = tuple(parameters)
        self._atoms = [atom for atom in conditions if isinstance(atom, Atom)]
        self._ways: list[Step] = [
            (atom, inputs) for atom in self._atoms for inputs in signature.keys.get(atom.predicate, ())
        ]
        self._depths = dict.fromkeys(parameters, 0)
        for atom in self._atoms:
            variables = free_variables(atom)
            depth = 1 + max((self._depths.get(variable, 0) for variable in variables), default=0)
            self._depths.update((variable, depth) for variable in variables if variable not in self._depths)
        self.percepts = self._smallest_basis()

    def domain(self, percept: Parameter, state: State) -> list[Hashable]:
        """The values that a percept can take."""
        if percept in self._parameters:
            return list(state.objects[percept.type])
        atom = next(atom for atom in self._atoms if percept in atom.args and atom.predicate != EQUALS)
        place = atom.args.index(percept)
        return list(dict.fromkeys(row[place] for row in state.tables.get(atom.predicate, ())))

    def arguments(self, percepts: Mapping[Parameter, Hashable], state: State) -> tuple | None:
        """The action's arguments for these percepts, or None if they name no action."""
        steps = conjunction(atom for atom, _ in self._recover(self.percepts)[1])
        answers = Query(steps, list(percepts), self._parameters, state)(state, tuple(percepts.values()))
        return answers[0] if answers else None

    def graph(self) -> "nx.DiGraph":
        import networkx as nx  # slow to load

        graph = nx.DiGraph()
        for variable in self._parameters:
            graph.add_node(variable.name, kind="head", label=variable.name, percept=variable in self.percepts)
        for number, atom in enumerate(self._atoms):
            graph.add_node(number, kind="literal", label=atom.predicate, percept=False)
            for variable in free_variables(atom):
                if (name := variable.name) in graph:
                    graph.add_edge(name, number)
                else:
                    graph.add_node(name, kind="variable", label=name, percept=variable in self.percepts)
                    graph.add_edge(number, name)
        return graph

    def _smallest_basis(self) -> tuple[Parameter, ...]:
        """Of equally small sets, the one furthest downstream: the most abstract."""
        useful = {atom.args[place] for atom, places in self._ways for place in places}
        order = sorted(self._depths, key=self._depths.__getitem__)
        derived = [v for v in reversed(order) if v in useful and v not in self._parameters]
        best = self._parameters
        for size in range(1, min(len(derived), len(best) - 1) + 1):
            for chosen in combinations(derived, size):
                known = self._recover(chosen)[0]
                basis = (*chosen, *(variable for variable in self._parameters if variable not in known))
                if len(basis) < len(best):
                    best = basis
            if len(best) <= size + 1:
                break
        return tuple(variable for variable in self._depths if variable in best)

    def _recover(self, given: Iterable[Parameter]) -> tuple[set[Hashable], list[Step]]:
        """The variables that follow from the given ones, and the steps that find them."""
        known: set[Hashable] = set(given)
        steps = []
        while step := next((way for way in self._ways if _advances(way, known)), None):
            known.update(step[0].args)
            steps.append(step)
        return known, steps


def _advances(step: Step, known: set[Hashable]) -> bool:
    atom, places = step
    missing = set(free_variables(atom)) - known
    return bool(missing) and missing.isdisjoint(atom.args[place] for place in places)

"""Percept remapping (section 4.1): the fewest variables of a clause from which its move can be recovered."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Any

import networkx as nx

from cospal_agent.ilp.bias import EQUALS, Bias
from cospal_agent.ilp.facts import Facts
from cospal_agent.ilp.printing import ANONYMOUS, Goal, WrittenClause, variable_names

Step = tuple[Goal, tuple[int, ...]]  # a literal, and the places that it is run from


class Remapping:
    """A clause's input and output graph, and the action space that running it backwards gives."""

    def __init__(self, clause: WrittenClause, bias: Bias) -> None:
        self._head = clause.head
        self._goals = list(_named(clause))
        self._ways: list[Step] = [
            (goal, mode.places("+"))
            for goal in self._goals
            for mode in bias.body
            if mode.predicate == (goal.call.name, len(goal.args))
            and mode.determinate
            and not mode.negated
            and "-" in mode.signs
        ]
        self.graph = self._draw()
        self.percepts = self._smallest_basis()
        for name in self.percepts:
            self.graph.nodes[name]["percept"] = True

    def domain(self, percept: str, facts: Facts) -> list[Any]:
        """The values that a percept can take; none for an argument of the head that no literal mentions."""
        for goal in self._goals:
            if percept in goal.args and goal.call.name != EQUALS:
                place = goal.args.index(percept)
                return list(dict.fromkeys(row[place] for row in facts.rows((goal.call.name, len(goal.args)))))
        return []

    def action(self, percepts: Mapping[str, Any], facts: Facts) -> tuple | None:
        """The head's arguments for these percepts, or None if they name no action."""
        values = dict(percepts)
        for goal, places in self._recover(self.percepts)[1]:
            index = facts.index((goal.call.name, len(goal.args)), places)
            fact = index.first([facts.code([values[goal.args[place]]]) for place in places])[0]
            if not fact:
                return None
            for name, code in zip(goal.args, index.columns[:, fact], strict=True):
                values.setdefault(name, facts.constants[code])
        return tuple(values[name] for name in self._head)

    def _draw(self) -> nx.DiGraph:
        graph = nx.DiGraph()
        for name in self._head:
            graph.add_node(name, kind="head", label=name, percept=False)
        for number, goal in enumerate(self._goals):
            graph.add_node(number, kind="literal", label=goal.call.name, percept=False)
            for name in filter(lambda name: name[0].isupper(), goal.args):  # not the constants
                if name in graph:
                    graph.add_edge(name, number)
                else:
                    graph.add_node(name, kind="variable", label=name, percept=False)
                    graph.add_edge(number, name)
        return graph

    def _smallest_basis(self) -> tuple[str, ...]:
        """Of equally small sets, the one furthest downstream: the most abstract."""
        order = [node for layer in nx.topological_generations(self.graph) for node in layer]
        useful = {goal.args[place] for goal, places in self._ways for place in places}
        derived = [name for name in reversed(order) if name in useful and name not in self._head]
        best = self._head
        for size in range(1, min(len(derived), len(self._head) - 1) + 1):
            for chosen in combinations(derived, size):
                known = self._recover(chosen)[0]
                basis = (*chosen, *(name for name in self._head if name not in known))
                if len(basis) < len(best):
                    best = basis
            if len(best) <= size + 1:
                break
        return tuple(name for name in self.graph if name in best)

    def _recover(self, given: Iterable[str]) -> tuple[set[str], list[Step]]:
        """The variables that follow from the given ones, and the steps that find them."""
        known, steps = set(given), []
        while step := next((way for way in self._ways if _advances(way, known)), None):
            known.update(step[0].args)
            steps.append(step)
        return known, steps


def _advances(step: Step, known: set[str]) -> bool:
    goal, places = step
    return all(goal.args[place] in known for place in places) and not known.issuperset(goal.args)


def _named(clause: WrittenClause) -> Iterator[Goal]:
    """The positive goals, with a name for each anonymous variable: it may turn out to be a percept."""
    goals = [*clause.goals, *(goal for group in clause.denials.values() for goal in group)]
    taken = {*clause.head, *(arg for goal in goals for arg in goal.args)}
    spare = (name for name in variable_names("") if name not in taken)
    for goal in clause.goals:
        yield Goal(goal.call, tuple(next(spare) if arg == ANONYMOUS else arg for arg in goal.args))

"""A weighted machine as named states and arcs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mdl_learner.measures.source import Floats, Source
from mdl_learner.recognition.graph import Arc, Graph, State, Transitions
from mdl_learner.weighted.machine import Machine

JUNCTION = "next"
MAX_STATES, MAX_SYMBOLS = 12, 10  # in a table, unless the user says; a machine of motion has 8 at most


def title(source: Source, machine: Machine) -> str:
    *state, reads = (source.title(name, machine.role) for name in machine.structure.measures)
    if machine.structure.final:
        return f"{reads}, at the end"
    if state == [reads]:
        return f"{reads}, from one reading to the next"
    return f"{reads}, by {' and '.join(state)}" if state else reads


def state_names(source: Source, machine: Machine) -> list[str]:
    return [
        ", ".join(map(source.label, machine.structure.state, symbols)) or "any"
        for symbols in np.ndindex(machine.bits.shape[:-1])
    ]


def symbol_names(source: Source, machine: Machine) -> list[str]:
    return [source.label(machine.structure.reads, symbol) for symbol in range(machine.bits.shape[-1])]


def table(source: Source, machine: Machine, max_arcs: int | None) -> Transitions:
    names, symbols = state_names(source, machine), symbol_names(source, machine)
    bits = machine.bits.reshape(len(names), -1)
    columns = _weightiest(
        bits.T, min(max_arcs, MAX_SYMBOLS) if max_arcs and names[1:] else max_arcs or MAX_SYMBOLS
    )
    rows = _weightiest(bits[:, columns], max(1, max_arcs // len(columns)) if max_arcs else MAX_STATES)
    count = len(rows) * len(columns)
    return Transitions(
        title(source, machine),
        [names[row] for row in rows] if machine.structure.state else [],
        [symbols[column] for column in columns],
        bits[np.ix_(rows, columns)],
        len(columns) == len(symbols) and not source.measures[machine.structure.reads].values,
        f"the weightiest {count} of its {bits.size:,} arcs" if count < bits.size else "",
    )


def _weightiest(bits: Floats, count: int) -> list[int]:
    return sorted(np.argsort(-np.abs(bits).max(axis=1), kind="stable")[:count].tolist())


def graph(source: Source, machine: Machine) -> Graph:
    """Where other measures decide the next state, the arcs meet in a junction that leads to all for free."""
    names, symbols = state_names(source, machine), symbol_names(source, machine)
    bits = machine.bits.reshape(len(names), -1).astype(float)
    odds, weight = np.exp2(-bits), np.abs(bits) / max(np.abs(bits).sum(), 1e-9)
    chances = odds / odds.sum(axis=1, keepdims=True)
    states = [State(state, name, None, weight[state].sum()) for state, name in enumerate(names)]
    chained = machine.structure.state == (machine.structure.reads,)
    onward = len(names) if machine.structure.state else 0
    arcs = [
        Arc(i, j if chained else onward, j, symbols[j], chances[i, j], weight[i, j], float(bits[i, j]))
        for i, j in np.ndindex(bits.shape)
    ]
    if machine.structure.state and not chained:
        arcs += [Arc(onward, state.id, None, "ε", 1 / len(names), 0.0, 0.0) for state in states]
        states.append(State(onward, JUNCTION, None, 0.0))
    return Graph(states, arcs)


def side_by_side(connective: str, graphs: Sequence[Graph]) -> Graph:
    """A new start state, with an empty arc to each graph."""
    states, arcs = [State(0, connective, None, 0.0, start=True)], []
    for each in graphs:
        ids = {state.id: index for index, state in enumerate(each.states, len(states))}
        states += [replace(state, id=ids[state.id]) for state in each.states]
        arcs += [replace(arc, source=ids[arc.source], target=ids[arc.target]) for arc in each.arcs]
        arcs += [Arc(0, ids[state.id], None, "ε", 1 / len(graphs), 0.0, 0.0) for state in each.states[:1]]
    return Graph(states, arcs)

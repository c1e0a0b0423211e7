"""Pictures of a behaviour's automata."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from induction_lab.reports.colours import MUTED, colour, tint
from induction_lab.reports.diagram import Edge, Node, draw_diagram
from induction_lab.reports.drawing import Drawing
from induction_lab.reports.floor import draw_on_floor
from induction_lab.reports.text import duration, percent, shorten
from lab_common.room import Room
from mdl_learner.recognition import Arc, Concept, Graph, State
from mdl_learner.recordings import Alphabet

MAX_ARCS = 200  # of one machine, whatever is asked for: laying out more is slow, and no one can read it
MAX_FLOOR_SIDE = 8  # sections; the plan of a finer grid is too large to take in


@dataclass(frozen=True)
class Machine:
    title: str
    drawing: Drawing
    note: str  # what is left out
    of_symbols: bool  # each state stands for a symbol, so the arrows need not name theirs


def draw_machines(concept: Concept, alphabet: Alphabet, max_arcs: int) -> list[Machine]:
    """One for each robot, if the concept is their product, and then the whole."""
    limit = min(max_arcs, MAX_ARCS)
    if not isinstance(alphabet, Room):
        return [_draw("The automaton", concept.graph(), limit, colour(0), timed=False)]
    floor = alphabet if max(alphabet.columns, alphabet.rows) <= MAX_FLOOR_SIDE else None
    parts = concept.parts().items()
    machines = [
        _draw(robot, graph, limit, colour(index), floor) for index, (robot, graph) in enumerate(parts)
    ]
    if len(machines) != 1:
        machines.append(_draw("The whole room", concept.graph(), limit, MUTED))
    return machines


def _draw(
    title: str, graph: Graph, limit: int, ink: str, floor: Room | None = None, timed: bool = True
) -> Machine:
    symbols: dict[Hashable, int] = {
        state.id: state.symbol for state in graph.states if state.symbol is not None
    }
    names = {state.id: state.name for state in graph.states}
    if len(symbols) < len(names) or any(arc.name != names[arc.target] for arc in graph.arcs):
        return _draw_general(title, graph, limit, ink)

    # Staying is by far the likeliest arc of every state. It is shown as a time, and the arrows share the rest.
    moves = [arc for arc in graph.arcs if arc.source != arc.target]
    leaving = {state.id: 1.0 for state in graph.states}
    leaving.update({arc.source: 1 - arc.probability for arc in graph.arcs if arc.source == arc.target})
    shown = graph.likely(limit)
    arcs = [arc for arc in shown.arcs if arc.source != arc.target]
    edges = []
    for arc, weight in zip(arcs, _weights([arc.share for arc in arcs]), strict=True):
        chance = percent(min(1, arc.probability / leaving[arc.source]))
        tooltip = (
            f"{chance} of the moves from {shorten(names[arc.source])} go to {shorten(names[arc.target])}"
        )
        edges.append(Edge(arc.source, arc.target, chance, weight, tooltip))
    busiest = max((state.share for state in graph.states), default=0)
    nodes: dict[Hashable, Node] = {
        state.id: _node(state, ink, busiest, _stay(leaving[state.id], timed)) for state in shown.states
    }
    drawing = draw_on_floor(floor, nodes, symbols, edges, ink) if floor else draw_diagram(nodes, edges, ink)
    return Machine(title, drawing, _left_out(arcs, moves, "moves"), of_symbols=True)


def _draw_general(title: str, graph: Graph, limit: int, ink: str) -> Machine:
    shown = graph.likely(limit)
    bundles: dict[tuple[int, int], list[Arc]] = defaultdict(list)
    for arc in sorted(shown.arcs, key=lambda arc: -arc.share):
        bundles[arc.source, arc.target].append(arc)
    weights = _weights([sum(arc.share for arc in arcs) for arcs in bundles.values()])
    edges = []
    for (ends, arcs), weight in zip(bundles.items(), weights, strict=True):
        label = " ".join(shorten(arc.name, 12) for arc in arcs[:4]) + (
            f" +{len(arcs) - 4}" if arcs[4:] else ""
        )
        edges.append(Edge(*ends, label, weight, tooltip=", ".join(arc.name for arc in arcs)))
    busiest = max((state.share for state in graph.states), default=0)
    nodes: dict[Hashable, Node] = {
        state.id: replace(_node(state, ink, busiest), bold=state.start, double=state.final)
        for state in shown.states
    }
    return Machine(title, draw_diagram(nodes, edges, ink), _left_out(shown.arcs, graph.arcs, "arcs"), False)


def _node(state: State, ink: str, busiest: float, note: str = "") -> Node:
    fill = tint(ink, 0.45 * state.share / (busiest or 1))
    return Node(
        shorten(state.name, 18), note, fill, tooltip=f"{state.name}: {percent(state.share)} of the time"
    )


def _stay(leaving: float, timed: bool) -> str:
    """The mean length of a stay that ends with this probability at each reading."""
    if leaving <= 0:
        return "stays"
    return duration(1 / leaving) if timed else f"×{1 / leaving:.1f}"


def _weights(shares: Sequence[float]) -> list[float]:
    most = max(shares, default=0) or 1
    return [0.5 + 3 * math.pow(share / most, 0.8) for share in shares]


def _left_out(shown: Sequence[Arc], arcs: Sequence[Arc], noun: str) -> str:
    if len(shown) == len(arcs):
        return ""
    use = sum(arc.share for arc in shown) / (sum(arc.share for arc in arcs) or 1)
    return f"{len(shown)} of {len(arcs):,} {noun}, {percent(use)} of their use"

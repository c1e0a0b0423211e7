"""Pictures of a behaviour's automata."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from induction_lab.reports.colours import FLOOR, MUTED, colour, tint
from induction_lab.reports.diagram import Edge, Node, draw_diagram
from induction_lab.reports.drawing import Drawing
from induction_lab.reports.floor import draw_on_floor
from induction_lab.reports.text import duration, percent, shorten
from lab_common.room import Room
from mdl_learner.recognition import Arc, Concept, Graph, State
from mdl_learner.recordings import Alphabet

# How many arcs a picture holds, unless the user says. Loops come free.
MOVES = 20
LABELLED_ARCS = 60
MAX_ARCS = 100  # off the floor plan, whatever the user says: more are slow to lay out, and cannot be read
MAX_FLOOR_ARCS = 250

LEAST_COVER = 1 / 3  # a picture of the whole room that holds less of its moves is only fragments


@dataclass(frozen=True)
class Machine:
    title: str
    drawing: Drawing
    note: str  # what is left out
    of_symbols: bool  # each state stands for a symbol, so the arrows need not name theirs


@dataclass(frozen=True)
class Machines:
    whole: Machine | None  # None where the robots' own machines say it better
    robots: list[Machine]  # where the concept is their product

    @property
    def all(self) -> list[Machine]:
        return [self.whole, *self.robots] if self.whole else self.robots


def draw_machines(concept: Concept, alphabet: Alphabet, max_arcs: int | None = None) -> Machines:
    graph = concept.graph()
    limit = min(max_arcs or (MOVES if _is_of_symbols(graph) else LABELLED_ARCS), MAX_ARCS)
    if not isinstance(alphabet, Room):
        return Machines(_draw("The automaton", graph, limit, colour(0), timed=False), [])
    own_limit = min(max_arcs or MAX_FLOOR_ARCS, MAX_FLOOR_ARCS)
    robots = [
        _draw(robot, part, own_limit, colour(index), floor=alphabet)
        for index, (robot, part) in enumerate(concept.parts().items())
    ]
    if len(robots) == 1 or (robots and _cover(graph.likely(limit), graph) < LEAST_COVER):
        return Machines(None, robots)
    return Machines(_draw("The whole room", graph, limit, MUTED), robots)


def _is_of_symbols(graph: Graph) -> bool:
    """Whether every arc reads the symbol that its target is named for."""
    names = {state.id: state.name for state in graph.states if state.symbol is not None}
    return len(names) == len(graph.states) and all(arc.name == names[arc.target] for arc in graph.arcs)


def _draw(
    title: str, graph: Graph, limit: int, ink: str, floor: Room | None = None, timed: bool = True
) -> Machine:
    shown = graph.likely(limit)
    drawn, moves = len(_moves(shown)), len(_moves(graph))
    if not _is_of_symbols(graph):
        note = f"{drawn} of its {moves:,} arcs between states" if drawn < moves else ""
        return Machine(title, _draw_labelled(shown, ink), note, of_symbols=False)

    # Staying is by far the likeliest arc of a state. It is shown as a time, and the arrows share the rest.
    leaving: dict[int, float] = defaultdict(float)
    for arc in _moves(graph):
        leaving[arc.source] += arc.probability
    busiest = max((state.share for state in graph.states), default=0)
    nodes: dict[Hashable, Node] = {
        state.id: _symbol_node(
            state, tint(ink, 0.45 * state.share / busiest), _stay(leaving[state.id], timed)
        )
        for state in (graph if floor else shown).states
    }
    edges = _move_edges(shown, leaving)
    if floor:
        drawing = draw_on_floor(floor, nodes, {s.id: s.symbol or 0 for s in graph.states}, edges, ink)
    else:
        drawing = draw_diagram(nodes, edges, ink)
    note = (
        f"{drawn} of {moves:,} arrows, with {percent(_cover(shown, graph))} of moves" if drawn < moves else ""
    )
    return Machine(title, drawing, note if nodes else "empty", of_symbols=True)


def _symbol_node(state: State, fill: str, stay: str) -> Node:
    tooltip = f"{state.name}: {percent(state.share)} of the time"
    return Node(shorten(state.name, 18), stay, fill, tooltip=tooltip)


def _stay(leaving: float, timed: bool) -> str:
    """The mean length of a stay that ends with this probability at each reading."""
    if not leaving:
        return "no exit"
    return duration(1 / leaving) if timed else f"\N{MULTIPLICATION SIGN}{1 / leaving:.1f}"


def _move_edges(graph: Graph, leaving: dict[int, float]) -> list[Edge]:
    names = {state.id: shorten(state.name) for state in graph.states}
    moves = _moves(graph)
    most = max((arc.share for arc in moves), default=0)
    edges = []
    for arc in moves:
        chance = percent(arc.probability / leaving[arc.source])
        tooltip = f"{chance} of the moves from {names[arc.source]} go to {names[arc.target]}"
        edges.append(Edge(arc.source, arc.target, chance, 0.6 + 2.8 * arc.share / most, tooltip))
    return edges


def _draw_labelled(graph: Graph, ink: str) -> Drawing:
    """As in the paper. Parallel arcs share an arrow."""
    bundles: dict[tuple[int, int], list[str]] = defaultdict(list)
    for arc in graph.arcs:
        bundles[arc.source, arc.target].append(arc.name)
    edges = []
    for (source, target), names in bundles.items():
        label = " ".join(shorten(name, 12) for name in names[:4]) + (
            f" +{len(names) - 4}" if names[4:] else ""
        )
        edges.append(Edge(source, target, label, 1.2, tooltip=", ".join(names)))
    nodes: dict[Hashable, Node] = {
        state.id: Node(shorten(state.name, 18), fill=FLOOR, bold=state.start, double=state.final)
        for state in graph.states
    }
    return draw_diagram(nodes, edges, ink)


def _moves(graph: Graph) -> Sequence[Arc]:
    return [arc for arc in graph.arcs if arc.source != arc.target]


def _cover(shown: Graph, graph: Graph) -> float:
    """The share of all moves that take the arcs shown."""
    total = sum(arc.share for arc in _moves(graph))
    return sum(arc.share for arc in _moves(shown)) / total if total else 1.0

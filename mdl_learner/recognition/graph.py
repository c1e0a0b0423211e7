"""A concept as states and arcs, ready to be drawn."""

from dataclasses import dataclass

from mdl_learner.measures.source import Floats

PAPER_LEGEND = (
    "An arc reads one of its symbols, and ε reads nothing. In a picture, a start state has a heavy outline, "
    "and a final state a double one."
)
WEIGHTED_LEGEND = (
    "A weight is the bits that one reading costs, more than for behaviours in general, so a weight below 0 "
    "speaks for the behaviour. A machine of one measure has a state for each of its bands, and every arc "
    "into a state has that state's weight. In a table, the row is the state after the last reading, and the "
    "column is what is read now. A window's weights are added up and divided by the root of its length."
)


@dataclass(frozen=True)
class State:
    id: int
    name: str
    symbol: int | None  # the token, section or plain symbol that the state stands for, if there is just one
    share: float  # of the graph's weight
    start: bool = False
    final: bool = False


@dataclass(frozen=True)
class Arc:
    source: int
    target: int
    symbol: int | None  # None reads nothing
    name: str
    probability: float  # given the source
    share: float  # of the graph's weight
    bits: float  # in a weighted machine, more than for behaviours in general, so that less than 0 is a saving


@dataclass(frozen=True, eq=False)
class Transitions:
    """A weighted machine's transition table, or the weightiest part of it."""

    title: str
    states: list[str]  # none if the machine has one measure, whose symbols are then its states
    symbols: list[str]
    bits: Floats  # with a row for each state, and a column for each symbol
    ordered: bool  # the symbols are bands, each next to the one before
    note: str  # what is left out


@dataclass(frozen=True)
class Graph:
    states: list[State]
    arcs: list[Arc]

    def likely(self, max_arcs: int = 40) -> "Graph":
        """The weightiest arcs and the states that they touch. Loops are kept with their states, for free."""
        ranked = sorted(self.arcs, key=lambda arc: (arc.symbol is not None, -arc.share))
        moves = [arc for arc in ranked if arc.source != arc.target]
        if len(moves) <= max_arcs:
            return self
        kept = {state for arc in moves[:max_arcs] for state in (arc.source, arc.target)}
        loops = [arc for arc in ranked if arc.source == arc.target and arc.source in kept]
        return Graph([state for state in self.states if state.id in kept], moves[:max_arcs] + loops)


def weight_text(bits: float) -> str:
    return f"{bits:+.2f}" if round(bits, 2) else "0"

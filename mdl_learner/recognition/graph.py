"""A concept as states and arcs, ready to be drawn."""

from dataclasses import dataclass


@dataclass(frozen=True)
class State:
    id: int
    name: str
    symbol: int | None  # the token, section or plain symbol that the state stands for, if there is just one
    share: float  # of the time
    start: bool = False
    final: bool = False


@dataclass(frozen=True)
class Arc:
    source: int
    target: int
    symbol: int | None  # None reads nothing
    name: str
    probability: float  # given the source
    share: float  # of all steps


@dataclass(frozen=True)
class Graph:
    states: list[State]
    arcs: list[Arc]

    def likely(self, max_arcs: int = 40) -> "Graph":
        """The arcs most used and the states that they touch. Loops are kept with their states, for free."""
        ranked = sorted(self.arcs, key=lambda arc: (arc.symbol is not None, -arc.share))
        moves = [arc for arc in ranked if arc.source != arc.target]
        if len(moves) <= max_arcs:
            return self
        kept = {state for arc in moves[:max_arcs] for state in (arc.source, arc.target)}
        loops = [arc for arc in ranked if arc.source == arc.target and arc.source in kept]
        return Graph([state for state in self.states if state.id in kept], moves[:max_arcs] + loops)

"""The paper's search: from the prefix tree, merge states greedily until no merge lowers the total."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mdl_learner.paper.automaton import Automaton, Symbol
from mdl_learner.paper.exact import totals_after
from mdl_learner.paper.incremental import EPSILON, HeldParses
from mdl_learner.paper.sample import Sample

# Within both limits, each step parses afresh for every pair of states.
EXACT_STATES = 40
EXACT_WORK = 2_000_000  # pairs x symbols


def induce(strings: Iterable[Iterable[Symbol]], alphabet_size: int | None = None) -> Automaton:
    """A machine for `strings` whose total no single merge lowers.

    The alphabet is by default the symbols seen. A greedy descent from the prefix tree can end above the
    machine with one state for each symbol, which is also a series of merges, so the search descends from
    both and keeps the cheaper result.
    """
    sample = Sample(strings, alphabet_size)
    ends = [descend(start, sample) for start in (sample.prefix_tree(), sample.symbol_machine())]
    best = min(ends, key=lambda machine: round(sample.total(machine), 6))
    number = {state: index for index, state in enumerate(best.states)}
    arcs: Any = best.ordered_arcs
    return Automaton(
        ((number[source], sample.symbols[symbol], number[target]) for source, symbol, target in arcs),
        starts=[0],
        finals=(number[final] for final in best.finals),
    )


def descend(machine: Automaton, sample: Sample) -> Automaton:
    """Merge to a fixed point. The last step always checks every pair against the true total."""
    while True:
        merged = machine
        if not _is_small(len(machine.states), sample):
            merged = _merge_incrementally(machine, sample)
        if merged is machine:
            merged = _merge_exactly(machine, sample)
        if merged is machine:
            return machine
        machine = merged


def _is_small(state_count: int, sample: Sample) -> bool:
    pairs = state_count * (state_count - 1) // 2
    return state_count <= EXACT_STATES and pairs * sample.length <= EXACT_WORK


def _merge_incrementally(machine: Automaton, sample: Sample) -> Automaton:
    held = HeldParses(machine, sample)
    while not _is_small(held.state_count, sample) and held.merge_best():
        pass
    return held.machine() if held.state_count < len(machine.states) else machine


def _merge_exactly(machine: Automaton, sample: Sample) -> Automaton:
    """Make the best merge. On a large machine, go on to the runners-up that still help after it."""
    states = np.sort(np.array(machine.states))
    pairs = states[np.column_stack(np.triu_indices(len(states), 1))]
    total = sample.total(machine)
    totals = totals_after(machine, sample, pairs)
    helpful = totals < total - EPSILON
    symbols = _symbols_around(machine)
    # Ties go to states that read alike, then to near ones: these merges close the loops that later ones fold.
    ranked = sorted(
        (round(bits - total, 6), symbols[p] != symbols[q], q - p, p, q)
        for bits, (p, q) in zip(totals[helpful].tolist(), pairs[helpful].tolist(), strict=True)
    )
    for *_, p, q in ranked[:1] if _is_small(len(machine.states), sample) else ranked:
        if p in machine.price and q in machine.price:
            bits = totals_after(machine, sample, np.array([[p, q]]))[0]
            if bits < total - EPSILON:
                machine, total = _merged(machine, p, q), bits
    return machine


def _symbols_around(machine: Automaton) -> dict[Any, set[tuple[str, Symbol]]]:
    symbols: dict[Any, set[tuple[str, Symbol]]] = {state: set() for state in machine.states}
    for source, symbol, target in machine.arcs:
        symbols[source].add(("out", symbol))
        symbols[target].add(("in", symbol))
    return symbols


def _merged(machine: Automaton, p: int, q: int) -> Automaton:
    def renamed(state: Any) -> int:
        return p if state == q else state

    arcs = ((renamed(source), symbol, renamed(target)) for source, symbol, target in machine.ordered_arcs)
    return Automaton(arcs, [0], map(renamed, machine.finals))

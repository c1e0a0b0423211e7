"""What machines say, in words: the arcs that set a behaviour apart, and those that decided a window."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mdl_learner.measures.source import Floats, Source, String, Structure, Timeline
from mdl_learner.recognition.concept import Reason
from mdl_learner.weighted.machine import Machine, discount

WIDEN = 0.1  # a range takes in the next band if that adds this share to its bits

Box = list[tuple[int, int]]  # the first and the last symbol of each of a machine's measures


def uses(source: Source, machines: Sequence[Machine], strings: Sequence[String]) -> Iterator[Floats]:
    """For each machine, how often its copies take each arc."""
    timeline = Timeline(strings)
    names = {name for machine in machines for name in machine.structure.measures}
    symbols = source.symbols(strings, names, timeline)
    for structure, role, bits in machines:
        arcs = source.arcs(structure, symbols, timeline)[list(source.roles[role])]
        yield np.bincount(arcs.ravel() + 1, minlength=bits.size + 1)[1:].reshape(bits.shape).astype(float)


def sentences(
    source: Source, machines: Sequence[Machine], own: Sequence[String], others: Sequence[String]
) -> Iterator[str]:
    """For each machine, the arcs that save the behaviour the most bits, and how often it takes them."""
    said: set[str] = set()
    theirs: Iterable[Floats] = uses(source, machines, others) if others else (0 * m.bits for m in machines)
    for machine, here, there in zip(machines, uses(source, machines, own), theirs, strict=True):
        here, there = here / max(1, here.sum()), there / max(1, there.sum())
        saving = (here - there).clip(0) * (-machine.bits.clip(None, 0) if others else 1)
        quantities = {source.measures[name].quantity for name in machine.structure.measures}
        box = _best_box(source, machine.structure, saving)
        share, usual = (table[_cells(box)].sum() for table in (here, there))
        if saving.any() and share > usual and not quantities <= said:
            said |= quantities
            of = "of its windows" if machine.structure.final else "of the time"
            against = f", against {_percent(usual)} in the other behaviours" if others else ""
            yield f"{_say(source, machine, box)}: {_percent(share)} {of}{against}"


def reasons(source: Source, differences: Sequence[Machine], string: String) -> Iterator[Reason]:
    """Each machine holds the bits that its arcs save against a rival. Its weightiest arcs are a reason."""
    for machine, counts in zip(differences, uses(source, differences, [string]), strict=True):
        saved = counts * machine.bits * (1 if machine.structure.final else discount(len(string)))
        if saved.any():
            cells = _cells(box := _best_box(source, machine.structure, saved * np.sign(saved.sum())))
            readings = min(len(string), int(counts[cells].sum()))
            yield Reason(_say(source, machine, box), readings, float(saved[cells].sum()))


def _best_box(source: Source, structure: Structure, worth: Floats) -> Box:
    """The arc of most worth, widened along the ordered measures while that adds much."""
    box = [(int(symbol), int(symbol)) for symbol in np.unravel_index(worth.argmax(), worth.shape)]
    ordered = [axis for axis, name in enumerate(structure.measures) if not source.measures[name].values]
    while True:
        wider = [
            [*box[:axis], span, *box[axis + 1 :]]
            for axis in ordered
            for span in ((box[axis][0] - 1, box[axis][1]), (box[axis][0], box[axis][1] + 1))
            if span[0] >= 0 and span[1] < worth.shape[axis] and span[1] - span[0] < worth.shape[axis] - 1
        ]
        best = max(wider, key=lambda option: worth[_cells(option)].sum(), default=box)
        if worth[_cells(best)].sum() <= (1 + WIDEN) * worth[_cells(box)].sum():
            return box
        box = best


def _cells(box: Box) -> tuple[slice, ...]:
    return tuple(slice(first, last + 1) for first, last in box)


def _say(source: Source, machine: Machine, box: Box) -> str:
    structure = machine.structure
    spans = zip(structure.measures, box, strict=True)
    *state, read = (source.clause(name, *span, machine.role) for name, span in spans)
    if structure.final:
        return f"at the end, {read}"
    if structure.state == (structure.reads,):
        return f"{read}, and keeps to that" if state == [read] else f"{state[0]}, and next {read}"
    return f"{read} while {' and '.join(state)}" if state else read


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0995 or not share else f"{share:.1%}"

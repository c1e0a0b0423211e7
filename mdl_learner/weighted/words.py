"""What machines say, in words: the arcs that set a behaviour apart, and those that decided a window."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mdl_learner.measures.source import Floats, Source, String, Structure, Timeline
from mdl_learner.recognition.concept import Reason
from mdl_learner.weighted.machine import Machine, discount

WIDEN = 0.1  # a range takes in the next band if that adds this share to its bits
RARE = 0.02  # a share of the time that is added to both sides of a comparison, since it may be chance
BREVITY = 1.25  # a sentence with a clause less is preferred unless the longer tells this many times as much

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
    """Of each machine, the arcs that save the behaviour the most, and how often it takes them.

    The most telling come first, and each brings a new topic.
    """
    found = []
    theirs: Iterable[Floats] = uses(source, machines, others) if others else (0 * m.bits for m in machines)
    for machine, here, there in zip(machines, uses(source, machines, own), theirs, strict=True):
        here, there = here / max(1, here.sum()), there / max(1, there.sum())
        if source.measures[machine.structure.reads].event:  # it is the rare symbols that tell
            here[..., here.sum(axis=tuple(range(here.ndim - 1))) > 0.5] = 0
        saving = (here - there) * (machine.bits < 0) if others else here
        if saving.max() > 0:
            box = _best_box(source, machine.structure, saving)
            box = (
                max(_loosened(box, here.shape), key=lambda box: _telling(here, there, box)) if others else box
            )
            found.append(
                (_telling(here, there, box), machine, box, here[_cells(box)].sum(), there[_cells(box)].sum())
            )
    said: set[str] = set()
    for _, machine, box, share, usual in sorted(found, key=lambda entry: -entry[0]):
        text = _say(source, machine, box)
        topics = {source.measures[name].topic for name, _ in _spans(machine, box)}
        if not (topics := {text} if source.kind == "symbols" else topics) <= said:
            said |= topics
            of = "of its windows" if machine.structure.final else "of the time"
            against = f", against {_percent(usual)} in the other behaviours" if others else ""
            yield f"{text}: {_percent(share)} {of}{against}"


def reasons(source: Source, differences: Sequence[Machine], string: String) -> Iterator[Reason]:
    """Each machine holds the bits that its arcs save against a rival. Its weightiest arcs are a reason."""
    for machine, counts in zip(differences, uses(source, differences, [string]), strict=True):
        saved = counts * machine.bits * (1 if machine.structure.final else discount(len(string)))
        if saved.any():
            cells = _cells(box := _best_box(source, machine.structure, saved * np.sign(saved.sum())))
            readings = round(counts[cells].sum() / len(source.roles[machine.role]))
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


def _loosened(box: Box, shape: tuple[int, ...]) -> Iterator[Box]:
    """The box, and for a machine of two measures, the same with nothing said of one."""
    yield box
    for axis in range(2 * (len(shape) == 2)):
        yield [(0, shape[axis] - 1) if axis == index else span for index, span in enumerate(box)]


def _telling(here: Floats, there: Floats, box: Box) -> float:
    """The bits by which being in the box speaks for the behaviour, with a bonus for saying less."""
    share, usual = here[_cells(box)].sum(), there[_cells(box)].sum()
    unsaid = sum(last - first + 1 == size for (first, last), size in zip(box, here.shape, strict=True))
    return float(share * np.log2((share + RARE) / (usual + RARE)) * BREVITY**unsaid)


def _spans(machine: Machine, box: Box) -> list[tuple[str, tuple[int, int]]]:
    """The measures that the box says something of."""
    axes = zip(machine.structure.measures, box, machine.bits.shape, strict=True)
    return [(name, span) for name, span, size in axes if span[1] - span[0] + 1 < size or size == 1]


def _cells(box: Box) -> tuple[slice, ...]:
    return tuple(slice(first, last + 1) for first, last in box)


def _say(source: Source, machine: Machine, box: Box) -> str:
    structure, subject = machine.structure, source.subject(machine.role)
    *state, read = (source.predicate(name, *span, machine.role) for name, span in _spans(machine, box))
    if structure.final:
        return f"at the end, {subject} {read}"
    if state in ([], [read]):
        return f"{subject} {read}"
    if source.measures[structure.reads].event:
        return f"{subject} {read} when it {' and '.join(state)}"
    return f"{subject} {state[0]}, and {'then ' * (structure.state[0] == structure.reads)}{read}"


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0995 or not share else f"{share:.1%}"

"""The report of `segment`: the timeline, against the labels where there are any."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from induction_lab.reports.templates import render
from induction_lab.reports.text import clock, duration
from induction_lab.reports.timeline import NOTHING, SLOTS, Bar, Lane, readings_each, rows
from lab_common.outputs import REPORT, write_output
from lab_common.pictures.colours import colour
from mdl_learner.recognition import Segment
from mdl_learner.recordings import UNKNOWN, DataSet, behaviour_key
from mdl_learner.recordings.dataset import seconds_into

MAX_LISTED = 1000  # stretches in the table
_UNKNOWN_COLOUR = "#8a939f"


@dataclass(frozen=True)
class LegendLine:
    """A line of the legend. The amounts are readings."""

    name: str
    colour: str
    stretches: int
    found: int
    labelled: int
    agreed: int


def write_segmentation_report(
    path: Path, data: DataSet, segments: Sequence[Segment], answers: Mapping[str, str], source: str
) -> None:
    """`segments` count readings as the data's windows do, and `answers` are the model's."""
    write_output(
        path, REPORT, render("segmentation.html", source=source, **timeline_values(data, segments, answers))
    )


def timeline_values(
    data: DataSet, segments: Sequence[Segment], answers: Mapping[str, str]
) -> dict[str, object]:
    """What segmentation.html is filled with."""
    labels = [
        Segment(window.start, window.end, answers.get(behaviour_key(window.label), window.label))
        for window in data.windows
        if window.label
    ]
    names = {behaviour_key(name): name for _, _, name in (*labels, *segments)}
    index = {key: number for number, key in enumerate(sorted(names, key=lambda key: (key == UNKNOWN, key)))}
    found, labelled = (
        Lane(Bar(start, end, index[behaviour_key(name)]) for start, end, name in stretches)
        for stretches in (segments, labels)
    )
    counts = Counter(stretch.behaviour for stretch in found.stretches)
    behaviours = [
        LegendLine(
            names[key],
            _UNKNOWN_COLOUR if key == UNKNOWN else colour(index[key]),
            counts[index[key]],
            *amounts,
        )
        for key, *amounts in zip(index, *readings_each(found, labelled, len(index)), strict=True)
    ]
    notes = list(data.notes)
    called = {behaviour_key(name) for name in (*answers, *answers.values(), *(s.behaviour for s in segments))}
    strangers = sorted({name for _, _, name in labels if behaviour_key(name) not in called})
    if strangers and any(behaviour.labelled for behaviour in behaviours):
        notes.append(
            f"The model has no behaviour called {', '.join(map(repr, strangers[:10]))}, so those labels "
            f"cannot match. Its behaviours are {', '.join(map(repr, sorted(set(answers.values()))))}."
        )
    timed = data.runs[0].time is not None
    return {
        "notes": notes,
        "comparable": any(behaviour_key(name) in called for _, _, name in labels),
        "behaviours": behaviours,
        "rows": rows(found, labelled),
        "stretches": found.stretches,
        "any_labels": bool(labels),
        "timed": timed,
        "position": (lambda reading: clock(seconds_into(data.runs, reading))) if timed else "{:,.0f}".format,
        "length": duration if timed else "{:,.0f}".format,
        "nothing": NOTHING,
        "slots": SLOTS,
        "max_listed": MAX_LISTED,
    }

"""The report of `discover`: the timeline, and excerpts by which to name each behaviour that was found."""

from collections.abc import Sequence
from pathlib import Path

from induction_lab.reports.segmentation import timeline_values
from induction_lab.reports.strings import spell
from induction_lab.reports.templates import render
from lab_common.outputs import REPORT, write_output
from lab_common.room import Room
from mdl_learner.recognition import Group, Model, Segment
from mdl_learner.recognition.episodes import Clock
from mdl_learner.recordings import DataSet, Window


def write_discovery_report(
    path: Path,
    data: DataSet,
    searched: Sequence[Window],
    model: Model,
    groups: Sequence[Group],
    segments: Sequence[Segment],
    source: str,
) -> None:
    """The groups' stretches lie in the `searched` runs, and the `segments` are the model's of those runs."""
    clock = Clock(data.runs)
    excerpts = {
        group.name: [
            (
                spell(model.alphabet, stretch.of(searched, with_positions=model.motion)),
                clock.span(stretch.of(searched)),
            )
            for stretch in group.excerpts
        ]
        for group in groups
    }
    page = render(
        "discovery.html",
        source=source,
        model=model,
        room=model.alphabet if isinstance(model.alphabet, Room) else None,
        groups=groups,
        excerpts=excerpts,
        **timeline_values(data, segments, model.answers) | {"notes": data.notes},  # no label need match
    )
    write_output(path, REPORT, page)

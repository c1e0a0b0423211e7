"""Recordings without labels: segment, discover and rename."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from induction_lab.commands.behaviours import (
    Input,
    InputOption,
    ModelArgument,
    OutputOption,
    naming,
    print_notes,
    print_summary,
    read_for,
    title,
)
from induction_lab.commands.common import JsonOption, ReportOption, note, print_json, progress
from induction_lab.commands.recordings import DataArguments, read_data, reads_data
from lab_common.errors import InputError
from lab_common.outputs import MODEL, REPORT, check_outputs, write_output

if TYPE_CHECKING:
    from mdl_learner.recognition import Model
    from mdl_learner.recordings import DataSet, ReadOptions, Window

app = typer.Typer()

LabelFileOption = Annotated[
    Path | None,
    typer.Option("--write-labels", metavar="FILE.csv", help="Also write the segments, for --labels to read."),
]


@app.command()
@reads_data
def segment(
    model_file: ModelArgument,
    data: DataArguments,
    reading: "ReadOptions",
    unlabelled: Annotated[
        bool, typer.Option("--unlabelled", help="Only the stretches that have no label.")
    ] = False,
    label_file: LabelFileOption = None,
    report: ReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Cut a run into behaviours: its cheapest description, with a price for each switch."""
    from mdl_learner import recognition
    from mdl_learner.recognition import episodes

    check_outputs((report, REPORT), (label_file, episodes.LABEL_FILE))
    model = recognition.Model.load(model_file)
    data_set = read_for(model, data, reading)
    with naming(*data):
        _check_times(data_set, label_file)
        if not (runs := _unlabelled(data_set) if unlabelled else data_set.runs):
            raise InputError("every reading has a label")
    with progress("Segmenting") as advance:
        segments = recognition.segment_runs(model, runs, advance)
    found = episodes.episodes(model, data_set.runs, segments)
    if label_file:
        write_output(label_file, episodes.LABEL_FILE, episodes.label_file(found))
    if as_json:
        for episode in found:
            print_json(episode._asdict())
    else:
        print(episodes.episodes_text(found, data_set.runs))
    if report:
        from induction_lab.reports.segmentation import write_segmentation_report

        write_segmentation_report(report, data_set, segments, model.answers, title(*data))


@app.command()
@reads_data
def discover(
    data: DataArguments,
    output: OutputOption,
    reading: "ReadOptions",
    add_to: Annotated[
        Path | None,
        typer.Option(metavar="MODEL", help="Keep this model's behaviours, and find only what is new."),
    ] = None,
    ignore_labels: Annotated[
        bool, typer.Option("--ignore-labels", help="Search all of DATA, and teach none of its labels.")
    ] = False,
    given: InputOption = None,
    label_file: LabelFileOption = None,
    report: ReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the behaviours in recordings with few labels or none, and learn them."""
    from mdl_learner import recognition
    from mdl_learner.recognition import episodes

    check_outputs((output, MODEL), (report, REPORT), (label_file, episodes.LABEL_FILE))
    known = recognition.Model.load(add_to) if add_to else None
    data_set = read_for(known, data, reading) if known else read_data(data, reading)
    if not ignore_labels and not _unlabelled(data_set):
        note("note: every reading has a label, so the labels are ignored")
        ignore_labels = True
    runs = data_set.runs if ignore_labels else _unlabelled(data_set)
    with naming(*data):
        _check_times(data_set, label_file)
        if data_set.labelled and not ignore_labels:
            known = _taught(data_set, known, given)
        with progress("Discovering") as advance:
            model, groups = recognition.discover(
                runs, data_set.alphabet, known, advance, given and given.value
            )
    model.save(output)
    if not groups:
        note("note: the behaviours that were taught explain everything that recurs")
    with progress("Segmenting") as advance:
        segments = recognition.segment_runs(model, runs, advance) if label_file or as_json or report else []
    found = episodes.episodes(model, data_set.runs, segments)
    if label_file:
        write_output(label_file, episodes.LABEL_FILE, episodes.label_file(found))
    if as_json:
        for episode in found:
            print_json(episode._asdict())
    elif groups:
        print(episodes.groups_text(groups, runs, data_set.runs))
        note(f"Name them with: induction-lab rename {output} {groups[0].name}=NAME ... -o {output}")
    if report:
        from induction_lab.reports.discovery import write_discovery_report

        write_discovery_report(report, data_set, runs, model, groups, segments, title(*data))


@app.command()
def rename(
    model_file: ModelArgument,
    output: OutputOption,
    changes: Annotated[
        list[str] | None,
        typer.Argument(metavar="[OLD=NEW]...", help="Behaviours that get the same name are merged."),
    ] = None,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="BEHAVIOUR", help="Forget it. May be given several times.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Name, merge or drop a model's behaviours, and learn it again."""
    from mdl_learner import recognition

    check_outputs((output, MODEL))
    if not (changes or drop):
        raise InputError("give a change such as behaviour_1=chasing, or --drop BEHAVIOUR")
    model = recognition.Model.load(model_file)
    with naming(model_file), progress("Learning") as advance:
        pairs = [*(_change(text, model) for text in changes or ()), *((name, None) for name in drop or ())]
        model = recognition.rename(model, pairs, advance)
    model.save(output)
    print_notes(list(model.notes))
    print_summary(model, as_json)


def _unlabelled(data_set: "DataSet") -> Sequence["Window"]:
    return [window for window in data_set.windows if window.label is None]


def _check_times(data_set: "DataSet", label_file: Path | None) -> None:
    if label_file and any(run.time is None for run in data_set.runs):
        raise InputError("has no times for a label file to refer to; --json counts readings instead")


def _taught(data_set: "DataSet", base: "Model | None", given: Input | None) -> "Model":
    from mdl_learner import recognition

    with progress("Learning the labels") as advance:
        model = recognition.learn(
            data_set.labelled, data_set.alphabet, None, base, advance, input=given and given.value
        )
    print_notes(list(model.notes))
    return model


def _change(text: str, model: "Model") -> tuple[str, str]:
    """A name may itself hold an equals sign, so the one that counts comes after a behaviour's name."""
    from mdl_learner.recordings import behaviour_key

    splits = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == "="]
    if not splits:
        raise InputError(f"expected OLD=NEW, not {text!r:.60}")
    names = set(map(behaviour_key, (*model.learned, *model.concepts)))
    return next((split for split in splits if behaviour_key(split[0]) in names), splits[0])

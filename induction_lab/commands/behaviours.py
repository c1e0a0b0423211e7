"""Teaching behaviours and recognising them: learn, classify, evaluate, show and combine."""

import dataclasses
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from induction_lab.commands.common import JsonOption, ReportOption, note, print_json, progress
from induction_lab.commands.recordings import DataArgument, DataArguments, read_data, reads_data
from lab_common.errors import InputError
from lab_common.outputs import DRAWING, MODEL, REPORT, check_outputs, write_output

if TYPE_CHECKING:
    from mdl_learner.recognition import Evaluation, Model
    from mdl_learner.recordings import DataSet, ReadOptions

app = typer.Typer()

MAX_NOTES = 10


class MethodChoice(StrEnum):
    WEIGHTED = "weighted"
    PAPER = "paper"


class Input(StrEnum):
    MOTION = "motion"
    TOKENS = "tokens"


class Connective(StrEnum):
    AND = "and"
    OR = "or"


class FormatChoice(StrEnum):
    TEXT = "text"
    DOT = "dot"
    SVG = "svg"


METHOD_HELP = "Automata weighted by counts, or the paper's own search."
InputOption = Annotated[
    Input | None,
    typer.Option("--input", help="Learn from positions, or from tokens.  [default: motion if there is any]"),
]
ModelArgument = Annotated[Path, typer.Argument(metavar="MODEL", help="A model that `learn` wrote.")]
OutputOption = Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model to write.")]


@app.command()
@reads_data
def learn(
    data: DataArguments,
    output: OutputOption,
    reading: "ReadOptions",
    method: Annotated[MethodChoice | None, typer.Option(help=f"{METHOD_HELP}  [default: weighted]")] = None,
    source: InputOption = None,
    add_to: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Keep all that this model was taught, and add to it.")
    ] = None,
    report: ReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Induce one concept for each label."""
    from mdl_learner import recognition

    check_outputs((output, MODEL), (report, REPORT))
    base = recognition.Model.load(add_to) if add_to else None
    data_set = read_for(base, data, reading) if base else read_data(data, reading)
    with progress("Learning") as advance, naming(*data):
        if not data_set.labelled:
            raise InputError(
                "no labelled windows to learn from; give them with --labels FILE, or run discover"
            )
        model = recognition.learn(
            data_set.labelled, data_set.alphabet, method and method.value, base, advance, input=source
        )
    model.save(output)
    print_notes(list(model.notes))
    print_summary(model, as_json)
    if report:
        from induction_lab.reports.learning import write_learning_report

        write_learning_report(report, model, title(*data))


@app.command()
@reads_data
def classify(
    model_file: ModelArgument,
    data: DataArgument,
    reading: "ReadOptions",
    why: Annotated[bool, typer.Option("--why", help="Say what decided.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Name the behaviour of each window: the concept that describes it in the fewest bits."""
    from lab_common.text import printable
    from mdl_learner import recognition
    from mdl_learner.recognition.text import explanation_text

    model = recognition.Model.load(model_file)
    windows = read_for(model, data, reading).windows
    with progress("Classifying") as advance:
        answers = recognition.classify(model, windows, advance)
    for window, answer in zip(windows, answers, strict=True):
        explanation = recognition.explain(model, window) if why else None
        if as_json:
            place = {"start": window.start, "end": window.end, "place": window.place}
            print_json(answer.to_json() | place | ({"why": asdict(explanation)} if explanation else {}))
            continue
        verdict = f"{answer.behaviour} ({max(answer.probability.values()):.0%})"
        if not answer.known:
            verdict = f"{recognition.UNKNOWN} ({answer.reason})"
        print(printable(f"{window.place}: {verdict}"))
        if explanation:
            print(explanation_text(explanation))


@app.command()
@reads_data
def evaluate(
    model_file: ModelArgument,
    data: DataArgument,
    reading: "ReadOptions",
    report: ReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a model on labelled data that it has not seen."""
    from mdl_learner import recognition

    check_outputs((report, REPORT))
    model = recognition.Model.load(model_file)
    data_set = read_for(model, data, reading)
    with progress("Classifying") as advance, naming(data):
        evaluation = recognition.evaluate(model, data_set.labelled, advance)
    _print_evaluation(evaluation, as_json)
    if report:
        from induction_lab.reports.evaluation import write_evaluation_report

        write_evaluation_report(report, evaluation, data_set.alphabet, title(model_file, data))


@app.command()
@reads_data
def cross_validate(
    data: DataArguments,
    reading: "ReadOptions",
    method: Annotated[MethodChoice, typer.Option(help=METHOD_HELP)] = MethodChoice.WEIGHTED,
    source: InputOption = None,
    folds: Annotated[int, typer.Option(min=2, max=100, help="How many models to learn.")] = 5,
    report: ReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Estimate accuracy from training data alone. No recording is split between training and test."""
    from mdl_learner import recognition

    check_outputs((report, REPORT))
    data_set = read_data(data, reading)
    with progress("Cross-validating") as advance, naming(*data):
        evaluation = recognition.cross_validate(
            data_set.labelled, data_set.alphabet, method.value, folds, advance, source
        )
    _print_evaluation(evaluation, as_json)
    if report:
        from induction_lab.reports.evaluation import write_evaluation_report

        write_evaluation_report(report, evaluation, data_set.alphabet, title(*data), cross_validated=True)


@app.command()
def show(
    model_file: ModelArgument,
    behaviours: Annotated[
        list[str] | None, typer.Argument(metavar="[BEHAVIOUR]...", help="By default, all.")
    ] = None,
    drawing: Annotated[
        FormatChoice | None,
        typer.Option("--format", help="By default as the output's name ends, or else text."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output."),
    ] = None,
    prototypes: Annotated[
        int, typer.Option("--prototypes", "-k", min=0, max=100, help="How many to list.")
    ] = 3,
    arcs: Annotated[
        int | None,
        typer.Option(min=1, help="Keep this many of each machine's weightiest arcs.  [default: what fits]"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every state, arc and weight.")] = False,
) -> None:
    """Say what sets each behaviour apart, list its prototypes, and draw its automata."""
    from mdl_learner import recognition
    from mdl_learner.recognition.text import ARCS, model_json, model_text

    check_outputs((output, DRAWING))
    model = recognition.Model.load(model_file)
    suffix = output.suffix.lower() if output else ""
    drawing = drawing or {".dot": FormatChoice.DOT, ".gv": FormatChoice.DOT, ".svg": FormatChoice.SVG}.get(
        suffix, FormatChoice.TEXT
    )
    with naming(model_file):
        names = [model.find(name) for name in behaviours or model.behaviours]
    if as_json:
        text = json.dumps(model_json(model, names), ensure_ascii=False)
    elif drawing is FormatChoice.DOT:
        text = recognition.to_dot(model, names, arcs or ARCS)
    elif drawing is FormatChoice.SVG:
        text = model.to_svg(names, arcs)
    else:
        text = model_text(model, names, prototypes, arcs)
    if output:
        write_output(output, DRAWING, text + "\n")
    else:
        print(text)


@app.command()
def combine(
    model_file: ModelArgument,
    connective: Annotated[Connective, typer.Argument(metavar="and|or", help="Product, or union.")],
    behaviours: Annotated[list[str], typer.Argument(metavar="BEHAVIOUR...", help="Two or more.")],
    output: OutputOption,
    name: Annotated[str | None, typer.Option(help="The new concept's.  [default: A and B]")] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Answer with the new concept in place of its members.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Add to a model the `and` or the `or` of some of its concepts."""
    from mdl_learner import recognition

    check_outputs((output, MODEL))
    model = recognition.Model.load(model_file)
    with naming(model_file):
        model = recognition.combine(model, connective.value, behaviours, name, replace)
    model.save(output)
    print_summary(model, as_json)


def read_for(model: "Model", data: Path | Sequence[Path], reading: "ReadOptions") -> "DataSet":
    """Read DATA as the model needs it."""
    data_set = read_data(data, dataclasses.replace(reading, motion=model.motion), model.alphabet)
    if model.motion and any(run.positions is None for run in data_set.runs):
        note("note: where there are no positions, the behaviours are told apart by tokens alone")
    return data_set


@contextmanager
def naming(*sources: Path) -> Iterator[None]:
    """Put the files' names before an error about what they hold."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{', '.join(map(str, sources))}: {error}") from None


def title(*sources: Path) -> str:
    """For a report, which may be passed on: the files' names without their folders."""
    return ", ".join(source.absolute().name for source in sources)


def print_notes(notes: list[str]) -> None:
    for message in notes[:MAX_NOTES]:
        note(f"note: {message}")
    if len(notes) > MAX_NOTES:
        note(f"note: and {len(notes) - MAX_NOTES:,} more like these")


def print_summary(model: "Model", as_json: bool) -> None:
    from mdl_learner.recognition.text import summary_text

    if not as_json:
        print(summary_text(model))
        return
    for name, concept in model.concepts.items():
        bits = {"model_bits": round(concept.model_bits, 1), "data_bits": round(concept.data_bits, 1)}
        print_json({"behaviour": name, "readings": model.readings[name], **bits})


def _print_evaluation(evaluation: "Evaluation", as_json: bool) -> None:
    from mdl_learner.recognition.text import evaluation_text

    print_notes(evaluation.notes)
    if as_json:
        print_json(evaluation.to_json())
    else:
        print(evaluation_text(evaluation))

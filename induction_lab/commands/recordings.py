"""`inspect`, and the options of every command that reads DATA."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from induction_lab.commands.common import JsonOption, RoomOption, note, print_json, progress

if TYPE_CHECKING:
    from mdl_learner.recordings import Alphabet, DataSet, ReadOptions

app = typer.Typer()


class AlphabetChoice(StrEnum):
    AUTO = "auto"
    PLAIN = "plain"


DATA_HELP = "A rosbag2 (folder, .mcap or .db3), a table (.csv, .tsv, .xlsx), or the learner's windows.jsonl."
DataArgument = Annotated[Path, typer.Argument(metavar="DATA", help=DATA_HELP)]
DataArguments = Annotated[list[Path], typer.Argument(metavar="DATA...", help=DATA_HELP)]


def read_options(
    room: RoomOption = None,
    alphabet: Annotated[
        AlphabetChoice, typer.Option(help="With plain, symbols are never taken for room tokens.")
    ] = AlphabetChoice.AUTO,
    labels: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A table of start, end and label, or an export of BORIS, ELAN or Audacity.",
        ),
    ] = None,
    observation: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which recording of the file of labels this is.")
    ] = None,
    robots: Annotated[
        list[str] | None,
        typer.Option(
            "--robot",
            "--pose-topic",
            metavar="NAME",
            help="A robot's name, pose topic or tf frame; once for each robot, in order.  [default: all]",
        ),
    ] = None,
    rate: Annotated[
        float | None,
        typer.Option(metavar="HZ", help="Rows or tokens a second, for a file that does not say."),
    ] = None,
    token_topic: Annotated[
        str | None, typer.Option(metavar="TOPIC", help="A bag's topic of tokens.  [default: room/token]")
    ] = None,
    label_topic: Annotated[
        str | None, typer.Option(metavar="TOPIC", help="A bag's topic of labels.  [default: behaviour/label]")
    ] = None,
) -> "ReadOptions":
    from lab_common.room import Room
    from mdl_learner.recordings import ReadOptions

    return ReadOptions(
        room=Room.load(room) if room else None,
        plain=alphabet is AlphabetChoice.PLAIN,
        labels=labels,
        token_topic=token_topic,
        label_topic=label_topic,
        pose_topics=tuple(robots or ()),
        rate=rate,
        observation=observation,
    )


def reads_data(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of reading in place of its parameter `reading`, which receives them."""
    shared = signature(read_options).parameters
    parameters = [
        option.replace(kind=Parameter.KEYWORD_ONLY)
        for own in signature(command).parameters.values()
        for option in (shared.values() if own.name == "reading" else [own])
    ]

    @wraps(command)
    def run(**arguments: Any) -> None:
        reading = read_options(**{name: arguments.pop(name) for name in shared})
        command(**arguments, reading=reading)

    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def read_data(
    data: Path | Sequence[Path], reading: "ReadOptions", model_alphabet: "Alphabet | None" = None
) -> "DataSet":
    """Read DATA with a progress bar, and pass the reader's notes on to the user."""
    from mdl_learner.recordings import read

    with progress("Reading") as advance:
        data_set = read(data, reading, model_alphabet, advance)
    for message in data_set.notes:
        note(f"note: {message}")
    return data_set


@app.command()
@reads_data
def inspect(
    data: DataArgument,
    reading: "ReadOptions",
    room_file: Annotated[
        bool, typer.Option("--room-file", help="Print a room file that fits the recording's positions.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Say what a recording holds: its topics, robots, readings and labelled behaviours."""
    from mdl_learner.recordings.summary import summarise

    with progress("Reading") as advance:
        summary = summarise(data, reading, advance)
    for message in summary.notes:
        note(f"note: {message}")
    if room_file:
        print(summary.room_file(), end="")
    elif as_json:
        print_json(summary.to_json())
    else:
        print(summary.to_text())

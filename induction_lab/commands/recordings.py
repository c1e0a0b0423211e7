"""`inspect`, and the options of every command that reads DATA."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from induction_lab.commands.common import JsonOption, RoomOption, note, print_json, progress

if TYPE_CHECKING:
    from mdl_learner.recordings import Alphabet, DataSet, ReadOptions

app = typer.Typer()


class AlphabetChoice(StrEnum):
    AUTO = "auto"
    PLAIN = "plain"


DATA_HELP = "A rosbag2 (folder, .mcap or .db3), a .csv, a .tsv, or the learner's windows.jsonl."
DataArgument = Annotated[Path, typer.Argument(metavar="DATA", help=DATA_HELP)]
DataArguments = Annotated[list[Path], typer.Argument(metavar="DATA...", help=DATA_HELP)]
AlphabetOption = Annotated[
    AlphabetChoice, typer.Option("--alphabet", help="With plain, symbols are never taken for room tokens.")
]
LabelsOption = Annotated[
    Path | None,
    typer.Option("--labels", metavar="FILE.csv", help="Take the labels from a CSV of start, end and label."),
]
TokenTopicOption = Annotated[
    str | None,
    typer.Option("--token-topic", metavar="TOPIC", help="A bag's topic of tokens.  [default: room/token]"),
]
LabelTopicOption = Annotated[
    str | None,
    typer.Option(
        "--label-topic", metavar="TOPIC", help="A bag's topic of labels.  [default: behaviour/label]"
    ),
]
PoseTopicsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--pose-topic", metavar="TOPIC", help="Read a bag's poses instead of tokens; once for each robot."
    ),
]


def read_data(
    data: Path | Sequence[Path],
    room: Path | None,
    alphabet: AlphabetChoice,
    labels: Path | None,
    token_topic: str | None,
    label_topic: str | None,
    pose_topics: list[str] | None,
    model_alphabet: "Alphabet | None" = None,
) -> "DataSet":
    """Read DATA as the options say, with a progress bar, and pass the reader's notes on to the user."""
    from mdl_learner.recordings import read

    options = _read_options(room, alphabet, labels, token_topic, label_topic, pose_topics)
    with progress("Reading") as advance:
        data_set = read(data, options, model_alphabet, advance)
    for message in data_set.notes:
        note(f"note: {message}")
    return data_set


@app.command()
def inspect(
    data: DataArgument,
    room: RoomOption = None,
    alphabet: AlphabetOption = AlphabetChoice.AUTO,
    labels: LabelsOption = None,
    token_topic: TokenTopicOption = None,
    label_topic: LabelTopicOption = None,
    pose_topics: PoseTopicsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what a recording holds: its topics, readings and labelled behaviours."""
    from mdl_learner.recordings.summary import summarise

    options = _read_options(room, alphabet, labels, token_topic, label_topic, pose_topics)
    with progress("Reading") as advance:
        summary = summarise(data, options, advance)
    for message in summary.notes:
        note(f"note: {message}")
    if as_json:
        print_json(summary.to_json())
    else:
        print(summary.to_text())


def _read_options(
    room: Path | None,
    alphabet: AlphabetChoice,
    labels: Path | None,
    token_topic: str | None,
    label_topic: str | None,
    pose_topics: list[str] | None,
) -> "ReadOptions":
    from lab_common.room import Room
    from mdl_learner.recordings import ReadOptions

    return ReadOptions(
        room=Room.load(room) if room else None,
        plain=alphabet is AlphabetChoice.PLAIN,
        labels=labels,
        token_topic=token_topic,
        label_topic=label_topic,
        pose_topics=tuple(pose_topics or ()),
    )

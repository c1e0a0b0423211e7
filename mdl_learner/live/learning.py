"""One run of Learn, in a process of its own, so that it neither stalls recognition nor leaves memory behind.

The node writes a Request as JSON to this module's standard input, and reads an Outcome from its output.
"""

import hashlib
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from lab_common.errors import InputError, describe
from lab_common.files import write_atomically
from lab_common.room import Room
from mdl_learner.recognition import Model, cross_validate, learn
from mdl_learner.recognition.model import Definition
from mdl_learner.recordings import read

MAX_NOTES = 5  # in one reply


@dataclass(frozen=True)
class Request:
    windows: str
    model: str
    draft: str  # where the new model goes, until the node has swapped it in
    room: dict[str, Any]
    method: str
    bases: dict[str, str | None]  # as in the store's Contents
    node_pid: int


@dataclass
class Outcome:
    error: str = ""
    base: str | None = None  # the file, beside the store, of the given model that the new one adds to
    digest: str = ""  # of the new model
    accuracy: float | None = None
    notes: list[str] = field(default_factory=list)


def digest(model: Model) -> str:
    """Of what the model was taught, so that it is still known as the node's own after `combine`."""
    return hashlib.sha256(json.dumps([model.method, model.training.to_json()]).encode()).hexdigest()


def run(request: Request) -> Outcome:
    room, outcome = Room(**request.room), Outcome()
    data = read(request.windows, alphabet=room)
    outcome.base, definitions = _inherited(request, room, outcome.notes)
    base = Model.load(Path(request.windows).with_name(outcome.base)) if outcome.base else None
    method = base.method if base else request.method
    model = learn(data.labelled, room, method=method, base=base, definitions=definitions)
    outcome.digest = digest(model)
    try:
        outcome.accuracy = cross_validate(data.labelled, room, method=method).accuracy
    except InputError as error:
        outcome.notes.append(f"accuracy not estimated: {error}")
    notes = [note.removeprefix(f"{request.windows}: ") for note in (*data.notes, *model.notes)]
    outcome.notes += notes[:MAX_NOTES]
    if len(notes) > MAX_NOTES:
        outcome.notes.append(f"and {len(notes) - MAX_NOTES} more like these")
    if os.getppid() == request.node_pid:  # or else the node was killed, and its successor owns the draft
        model.save(Path(request.draft))
    return outcome


def _inherited(request: Request, room: Room, notes: list[str]) -> tuple[str | None, Sequence[Definition]]:
    """The name of the model to add the windows to, and the combined concepts to keep.

    A model file that was not learned from these windows holds what they cannot give back. It is copied, and
    every later Learn starts from that copy, so no window is counted twice.
    """
    path = Path(request.model)
    if not path.exists():
        return None, ()
    try:
        present = Model.load(path)
        found = digest(present)
    except InputError:
        aside = path.with_name(f"{path.name}.damaged-{_tag(path)}")
        aside.write_bytes(path.read_bytes())
        notes.append(f"the unreadable model is kept as {aside}")
        return next(reversed(request.bases.values()), None), ()
    present.check_alphabet(room, str(path))
    if found in request.bases:
        return request.bases[found], present.definitions
    copy = Path(request.windows).with_name(f"given-model-{_tag(path)}.json")
    write_atomically(copy, path.read_bytes().decode())
    notes.append(f"added to the given model, whose original is kept as {copy}")
    return copy.name, present.definitions


def _tag(path: Path) -> str:
    """Tells apart the files that are kept."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]


def main() -> None:
    os.nice(5)
    try:
        outcome = run(Request(**json.load(sys.stdin)))
    except (InputError, OSError) as error:
        outcome = Outcome(error=describe(error))
    print(json.dumps(asdict(outcome)))


if __name__ == "__main__":
    main()

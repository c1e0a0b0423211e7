"""One run of Learn: from the store, and from what a given model was taught besides."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lab_common.errors import InputError
from lab_common.files import write_atomically
from lab_common.journal import Record
from lab_common.room import Room
from mdl_learner.live.given import Renaming, check_fits, given_windows, name_now
from mdl_learner.recognition import Evaluation, Model, cross_validate, learn
from mdl_learner.recognition.model import Definition
from mdl_learner.recordings import Window, behaviour_key, read
from mdl_learner.recordings.store import StoreContents, StoredWindow, window_number

MAX_NOTES = 5  # in one reply


@dataclass
class Learned:
    """What the store keeps of a Learn, beside the model's digest."""

    base: str | None = None  # the file, beside the store, of the given model that the new one adds to
    renamed: Renaming = ()  # that model's behaviours
    windows: str = ""  # the `fingerprint` of the store at the time
    accuracy: float | None = None
    untested: Sequence[str] = ()  # behaviours that the accuracy says nothing of
    doubted: Sequence[tuple[int, str, str]] = ()  # stored windows: the number, `state_of` it, and the reason
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, record: Record) -> "Learned":
        return cls(**{name: record[name] for name in vars(cls()) if name in record})


def state_of(window: StoredWindow) -> str:
    return f"{window.label} {window.start}:{window.stop}"


def fingerprint(contents: StoreContents) -> str:
    """Changes when, and only when, Learn would have something else to learn from."""
    windows = [(window.id, state_of(window)) for window in contents.kept if window.readings]
    return hashlib.sha256(repr(windows).encode()).hexdigest()[:16]


def digest(model: Model) -> str:
    """Of what the model was taught, so that it is still known as the node's own after `combine`."""
    found = hashlib.sha256(model.method.encode())
    for window in model.training.windows:
        found.update(f"{window.label} {len(window.symbols)}".encode() + window.symbols.tobytes())
    return found.hexdigest()


def tag(path: Path) -> str:
    """Tells apart the copies of model files that are kept."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]


def learn_from_store(store: Path, path: Path, draft: Path, room: Room, method: str, node_pid: int) -> Learned:
    """Learn the successor of the model at `path`, and save it as `draft`."""
    contents = StoreContents.read(store)
    learned, definitions = _inherited(contents, store, path, room)
    learned.windows = fingerprint(contents)
    data = read(store, alphabet=room) if any(window.readings for window in contents.kept) else None
    stored, given = data.labelled if data else [], []
    if learned.base:
        base = Model.load(store.with_name(learned.base))
        method = base.method
        given = given_windows(base, learned.renamed, contents.windows.values(), room)
    model = learn([*given, *stored], room, method=method, definitions=definitions)
    notes = [*(data.notes if data else ()), *model.notes]
    doubts = dict(model.doubted)
    evaluation = _evaluation(stored, room, method)
    if evaluation:
        scored = set(map(behaviour_key, evaluation.recall))
        learned.accuracy = evaluation.accuracy
        learned.untested = [name for name in model.learned if behaviour_key(name) not in scored]
        for suspect in evaluation.suspects:
            doubts.setdefault(suspect.window.place, f"it looks like {suspect.classification.behaviour!r}")
    else:
        learned.notes.append("accuracy is measured once two behaviours have two windows each")
    numbered = ((contents.windows.get(window_number(place)), why) for place, why in doubts.items())
    learned.doubted = [(window.id, state_of(window), why) for window, why in numbered if window]
    learned.notes += [note.removeprefix(f"{store}: ") for note in notes[:MAX_NOTES]]
    if len(notes) > MAX_NOTES:
        learned.notes.append(f"and {len(notes) - MAX_NOTES} more like these")
    if os.getppid() == node_pid:  # or else the node was killed, and its successor owns the draft
        model.save(draft)
    return learned


def _evaluation(windows: list[Window], room: Room, method: str) -> Evaluation | None:
    """None unless two behaviours can be scored: with one, every answer is right."""
    try:
        evaluation = cross_validate(windows, room, method=method)
    except InputError:
        return None
    return evaluation if len(evaluation.recall) > 1 else None


def _inherited(
    contents: StoreContents, store: Path, path: Path, room: Room
) -> tuple[Learned, list[Definition]]:
    """Which model to add the windows to, and the combined concepts to keep.

    A model file that the node did not learn holds what the store cannot give back. It is copied, and every
    later Learn starts from that copy.
    """
    if not path.exists():
        return Learned(), []
    notes = []
    try:
        present = Model.load(path)
        found = digest(present)
    except InputError:
        write_atomically(aside := path.with_name(f"{path.name}.damaged-{tag(path)}"), path.read_bytes())
        notes.append(f"the unreadable model is kept as {aside}")
        last, definitions = Learned.of(next(reversed(contents.learned.values()), {})), []
    else:
        check_fits(present, room, path)
        last, definitions = Learned.of(contents.learned.get(found, {})), list(present.definitions)
        if found not in contents.learned:
            write_atomically(copy := store.with_name(f"given-model-{tag(path)}.json"), path.read_bytes())
            notes.append(f"added to the given model, whose original is kept as {copy}")
            last.base = copy.name
    definitions = [
        replace(old, name=name, members=tuple(name_now(m, contents.renamed) or m for m in old.members))
        for old in definitions
        if (name := name_now(old.name, contents.renamed))
    ]
    renamed = [*last.renamed, *contents.renamed] if last.base else []
    return Learned(last.base, renamed, notes=notes), definitions

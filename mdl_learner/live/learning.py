"""One run of Learn: from the store, and from what a given model was taught besides."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from lab_common.errors import InputError
from lab_common.files import write_atomically
from lab_common.journal import Record
from lab_common.room import Room
from mdl_learner.recognition import Model, cross_validate, learn
from mdl_learner.recognition.model import Definition
from mdl_learner.recordings import Window, behaviour_key, read
from mdl_learner.recordings.store import StoreContents, StoredWindow, window_number

MAX_NOTES = 5  # in one reply
SAME_PLACE = 1e-3  # of the room's width: a model may keep positions less exactly than the store does

Renaming = Sequence[tuple[str, str | None]]  # in order; None drops the behaviour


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


def taught(model: Model) -> list[Window]:
    return [replace(window, recording=f"given {window.recording}") for window in model.training.windows]


def digest(model: Model) -> str:
    """Of what the model was taught, so that it is still known as the node's own after `combine`."""
    found = hashlib.sha256(model.method.encode())
    for window in taught(model):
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
        given = _renamed(_not_from(taught(base), contents.windows.values(), room), learned.renamed)
    model = learn([*given, *stored], room, method=method, definitions=definitions)
    notes = [*(data.notes if data else ()), *model.notes]
    doubts = dict(model.doubted)
    try:
        evaluation = cross_validate(stored, room, method=method)
        if len(scored := {behaviour_key(name) for name in evaluation.recall}) < 2:
            raise InputError("it needs two windows each of two behaviours")
        learned.accuracy = evaluation.accuracy
        learned.untested = [name for name in model.learned if behaviour_key(name) not in scored]
        for suspect in evaluation.suspects:
            doubts.setdefault(suspect.window.place, f"it looks like {suspect.classification.behaviour!r}")
    except InputError:
        learned.notes.append("accuracy is measured once two behaviours have two windows each")
    numbered = ((contents.windows.get(window_number(place)), why) for place, why in doubts.items())
    learned.doubted = [(window.id, state_of(window), why) for window, why in numbered if window]
    learned.notes += [note.removeprefix(f"{store}: ") for note in notes[:MAX_NOTES]]
    if len(notes) > MAX_NOTES:
        learned.notes.append(f"and {len(notes) - MAX_NOTES} more like these")
    if os.getppid() == node_pid:  # or else the node was killed, and its successor owns the draft
        model.save(draft)
    return learned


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
        present.check_alphabet(room, str(path))
        last, definitions = Learned.of(contents.learned.get(found, {})), list(present.definitions)
        if found not in contents.learned:
            write_atomically(copy := store.with_name(f"given-model-{tag(path)}.json"), path.read_bytes())
            notes.append(f"added to the given model, whose original is kept as {copy}")
            last.base = copy.name
    definitions = [
        replace(old, name=name, members=tuple(_name_now(m, contents.renamed) or m for m in old.members))
        for old in definitions
        if (name := _name_now(old.name, contents.renamed))
    ]
    renamed = [*last.renamed, *contents.renamed] if last.base else []
    return Learned(last.base, renamed, notes=notes), definitions


def _name_now(name: str | None, renamed: Renaming) -> str | None:
    for old, new in renamed:
        if name and behaviour_key(name) == behaviour_key(old):
            name = new
    return name


def _renamed(windows: Iterable[Window], renamed: Renaming) -> list[Window]:
    return [replace(window, label=name) for window in windows if (name := _name_now(window.label, renamed))]


def _not_from(windows: Iterable[Window], stored: Iterable[StoredWindow], room: Room) -> list[Window]:
    """The windows that are no part of a stored one, under any label that it has had.

    A given model may have been learned from the store. The store has the last word on those readings: they
    may have been discarded, trimmed or relabelled since.
    """
    sources = defaultdict(list)
    for source in stored:
        for key in set(map(behaviour_key, (source.label, *source.former_labels))):
            sources[key].append((source, source.tokens.tobytes()))

    def is_part(window: Window, source: StoredWindow, tokens: bytes) -> bool:
        wanted, at = window.symbols.astype(np.int32).tobytes(), -1
        while (at := tokens.find(wanted, at + 1)) >= 0:
            start, misaligned = divmod(at, source.tokens.itemsize)
            if not misaligned and (
                window.positions is None
                or np.allclose(
                    source.part(start, start + 1)[1], window.positions[:1], 0, SAME_PLACE * room.width
                )
            ):
                return True
        return False

    return [
        w for w in windows if not any(is_part(w, *pair) for pair in sources[behaviour_key(w.label or "")])
    ]

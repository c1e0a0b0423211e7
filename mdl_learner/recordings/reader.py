"""Reading any mix of recordings into one data set."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import numpy as np

from lab_common.errors import InputError, not_text
from lab_common.room import MAX_ROBOTS
from mdl_learner.recordings.alphabet import encode
from mdl_learner.recordings.bag import STORAGE_SUFFIXES
from mdl_learner.recordings.dataset import MAX_WINDOWS, Alphabet, DataSet, Window, check_size
from mdl_learner.recordings.labelling import apply_labels
from mdl_learner.recordings.labels import (
    MAX_LABEL_LENGTH,
    UNKNOWN,
    behaviour_key,
    clean_label,
    usual_spellings,
)
from mdl_learner.recordings.options import Progress, ReadOptions, no_progress
from mdl_learner.recordings.positions import place_in_room
from mdl_learner.recordings.store import read_store
from mdl_learner.recordings.stream import Stream, cut
from mdl_learner.recordings.table.label_file import read_spans
from mdl_learner.recordings.table.readings import read_table
from mdl_learner.recordings.tsv import is_table, read_tsv


def read(
    paths: Iterable[Path | str] | Path | str,
    options: ReadOptions | None = None,
    alphabet: Alphabet | None = None,
    progress: Progress = no_progress,
) -> DataSet:
    """The windows of bags, tables, TSV files, and window stores.

    `alphabet` is that of the model that the data is for. Data from another room is then refused, and a plain
    alphabet keeps its numbering and grows by the symbols that are new.
    """
    options = options or ReadOptions()
    if isinstance(alphabet, tuple | None):
        room = options.room
    elif options.room and not options.room.same_tokens(alphabet):
        raise InputError(f"the model was made for {alphabet}, not for {options.room}")
    else:
        room = options.room or alphabet
    options = replace(options, room=room)
    files = [Path(paths)] if isinstance(paths, Path | str) else list(map(Path, paths))
    data = assemble([read_stream(path, options, progress) for path in files], options, alphabet)
    if files and not data.runs:
        cause = f"{files[0]}: every reading is a gap: a token of -1 or none, or a robot not seen"
        raise InputError("; ".join([cause, *data.notes[-MAX_ROBOTS:]]))
    return data


def read_stream(path: Path, options: ReadOptions, progress: Progress = no_progress) -> Stream:
    """One recording, with its symbols as the source writes them."""
    try:
        stream = _read_by_format(path, options, progress)
    except UnicodeDecodeError:
        raise not_text(path) from None
    if not len(stream.symbols):
        raise InputError("; ".join([f"{path}: holds no readings", *stream.notes]))
    return stream


def is_bag(path: Path) -> bool:
    return (
        path.is_dir() or path.name == "metadata.yaml" or path.suffix.lower() in (*STORAGE_SUFFIXES, ".zstd")
    )


def _read_by_format(path: Path, options: ReadOptions, progress: Progress) -> Stream:
    """The libraries for bags are loaded only when they are needed."""
    if is_bag(path):
        from mdl_learner.recordings.bag.readings import read_bag
        from mdl_learner.recordings.bag.storage import open_bag

        with open_bag(path) as bag:
            return read_bag(bag, options, progress)
    if path.suffix.lower() == ".bag":
        raise InputError(f"{path}: a ROS 1 bag; convert it with rosbags-convert")
    if path.suffix.lower() == ".jsonl":
        return read_store(path)
    if path.suffix.lower() == ".tsv" and not is_table(path):
        return read_tsv(path, progress)
    return read_table(path, options, progress)


def assemble(streams: list[Stream], options: ReadOptions, alphabet: Alphabet | None = None) -> DataSet:
    if options.labels:
        apply_labels(options.labels, read_spans(options.labels), streams, options.observation)
    place_in_room(streams, replace(options, plain=options.plain or isinstance(alphabet, tuple)))
    alphabet = encode(streams, options, alphabet)
    _unify_labels(streams)
    windows: list[Window] = []
    runs: list[Window] = []
    offset = 0
    for stream in _without_copies(streams):
        windows += cut(stream, stream.labels, offset)
        runs += cut(stream, [], offset)
        offset += len(stream.symbols)
    notes = [f"{stream.source}: {note}" for stream in streams for note in stream.notes]
    return DataSet(alphabet, windows, runs, notes)


def _without_copies(streams: list[Stream]) -> Iterator[Stream]:
    """A file that holds just what an earlier one does is left out."""
    firsts: dict[Hashable, Stream] = {}
    for stream in streams:
        values = np.ascontiguousarray(stream.symbols if stream.positions is None else stream.positions)
        first = firsts.setdefault((sha256(values.data).digest(), *stream.labels), stream)
        if (
            first is stream or not np.diff(values, axis=0).any()
        ):  # robots that stand still repeat by themselves
            yield stream
        else:
            stream.notes[:] = [f"is a copy of {first.source}, and is left out"]


def _unify_labels(streams: list[Stream]) -> None:
    """Spell each behaviour one way, and drop the marks that change nothing."""
    spellings = usual_spellings(filter(None, (clean_label(text) for s in streams for _, text in s.labels)))
    for stream in streams:
        if any(behaviour_key(text) == UNKNOWN for _, text in stream.labels):
            stream.notes.append(f"the label {UNKNOWN} is reserved, and counts as no label")
        changes: dict[int, str] = {}  # of several at one reading, the last holds, and opens a new window
        current = ""
        for start, text in stream.labels:
            label = spellings.get(text.strip(), "")
            if start < len(stream.symbols) and label != current:
                if len(label) > MAX_LABEL_LENGTH:
                    raise InputError(
                        f"{stream.source}: {stream.place(start)}: "
                        f"the label is longer than the limit of {MAX_LABEL_LENGTH} characters"
                    )
                changes[start] = current = label
        check_size(len(changes), stream.source, MAX_WINDOWS, "windows")
        stream.labels = []
        for start, label in changes.items():
            if label or (stream.labels and stream.labels[-1][1]):
                stream.labels.append((start, label))

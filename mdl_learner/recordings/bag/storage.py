"""A bag as the sum of its storage files.

The files are the authority on topics and messages: metadata.yaml may be missing, or disagree with them.
"""

import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import yaml
import zstandard
from numpy.typing import NDArray

from lab_common.errors import InputError
from mdl_learner.recordings.bag import STORAGE_SUFFIXES
from mdl_learner.recordings.bag.mcap_file import McapFile
from mdl_learner.recordings.bag.messages import Batch, DamagedMessageError, decode
from mdl_learner.recordings.bag.sqlite_file import SqliteFile
from mdl_learner.recordings.dataset import check_size
from mdl_learner.recordings.options import Progress

MAX_METADATA_BYTES = 1_000_000
MAX_EXPANSION = 1000  # times that a compressed file may grow; bags reach about 20


class StorageFile(Protocol):
    types: dict[str, str]  # by topic
    damaged: bool  # found so far

    def counts(self) -> Counter[str]: ...
    def batches(self, topics: Collection[str]) -> Iterator[tuple[Batch, float]]: ...


class Series(NamedTuple):
    """One topic's messages, in the order in which they were stored."""

    times: NDArray[np.float64]  # seconds
    order: NDArray[np.float64]  # grows with the place in the bag, across topics
    values: NDArray


class Bag:
    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.path = path
        self._files: dict[Path, StorageFile] = {}
        self._notes: list[str] = []
        paths = _storage_paths(path) if path.is_dir() else [path]
        for file in paths:
            try:
                self._files[file] = _open(file, stack)
            except InputError as error:
                if not self._files:
                    raise
                self._notes.append(f"left out {error}")  # a recorder killed as it began a new file
        if path.is_dir():
            self._notes += _compare_with_metadata(path, paths)
        self.types = {topic: kind for file in self._files.values() for topic, kind in file.types.items()}

    @property
    def notes(self) -> list[str]:
        damaged = [path.name for path, file in self._files.items() if file.damaged]
        return self._notes + [f"{name} is cut off or damaged; what is intact was read" for name in damaged]

    def counts(self) -> dict[str, int]:
        """The number of messages on each topic."""
        counts = sum((file.counts() for file in self._files.values()), Counter[str]())
        return {topic: counts[topic] for topic in sorted(self.types)}

    def series(self, topics: Collection[str], progress: Progress) -> dict[str, Series]:
        """The decoded messages of each of `topics` that has any."""
        parts = defaultdict(list)
        counts: Counter[str] = Counter()
        for number, file in enumerate(self._files.values()):
            for batch, done in file.batches([topic for topic in topics if topic in file.types]):
                kind = self.types[batch.topic]
                try:
                    values = decode(batch, kind)
                except DamagedMessageError:
                    raise InputError(f"{self.path}: {batch.topic} has a message that is no {kind}") from None
                parts[batch.topic].append((batch.times / 1e9, number * 2.0**40 + batch.order, values))
                counts[batch.topic] += len(values)
                check_size(counts[batch.topic], self.path)
                progress(number + done, len(self._files))
        return {topic: Series(*map(np.concatenate, zip(*parts.pop(topic), strict=True))) for topic in counts}


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    with ExitStack() as stack:
        yield Bag(path.parent if path.name == "metadata.yaml" else path, stack)


def _storage_paths(folder: Path) -> list[Path]:
    """In the recorder's order. A file that was being compressed counts once."""
    plain = {path for path in folder.iterdir() if path.suffix in STORAGE_SUFFIXES and path.is_file()}
    packed = {path for suffix in STORAGE_SUFFIXES for path in folder.glob(f"*{suffix}.zstd")}
    paths = plain | {path for path in packed if path.with_suffix("") not in plain}
    if not paths:
        raise InputError(f"{folder}: not a bag: the folder has no .mcap or .db3 file")
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name))


def _open(path: Path, stack: ExitStack) -> StorageFile:
    size = path.stat().st_size
    if path.suffix.lower() == ".zstd":
        unpacked = Path(stack.enter_context(tempfile.TemporaryDirectory()), path.stem)
        with path.open("rb") as source, unpacked.open("wb") as target:
            reader = zstandard.ZstdDecompressor().stream_reader(source, read_across_frames=True)
            with suppress(zstandard.ZstdError):  # what came before the damage is still of use
                while block := reader.read(2**17):
                    check_size(
                        target.tell() // (size + 2**10), path, MAX_EXPANSION, "times its size, unpacked"
                    )
                    target.write(block)
        try:
            return _open(unpacked, stack)
        except InputError as error:
            raise InputError(str(error).replace(str(unpacked), str(path))) from None
    return McapFile(path, stack) if path.suffix.lower() == ".mcap" else SqliteFile(path, stack)


def _compare_with_metadata(folder: Path, paths: list[Path]) -> list[str]:
    try:
        with (folder / "metadata.yaml").open("rb") as file:
            metadata = yaml.safe_load(file.read(MAX_METADATA_BYTES))
        listed = [Path(name).name for name in metadata["rosbag2_bagfile_information"]["relative_file_paths"]]
    except (OSError, yaml.YAMLError, LookupError, TypeError, ValueError, RecursionError):
        return ["no readable metadata.yaml, as when a recorder is cut off; what is intact was read"]
    present = {path.name.removesuffix(".zstd") for path in paths}
    missing = [name for name in listed if name.removesuffix(".zstd") not in present]
    return [f"{name} is listed in metadata.yaml, but is missing" for name in missing]

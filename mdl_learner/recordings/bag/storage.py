"""A bag as the sum of its storage files.

The files are the authority on topics and messages: metadata.yaml may be missing, or disagree with them.
"""

import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
import yaml
import zstandard
from numpy.typing import NDArray

from lab_common.errors import InputError
from lab_common.poses.cdr import DamagedMessageError, Messages
from lab_common.poses.links import MAX_LINKS, Floats, FrameLink, decode_links
from mdl_learner.recordings.bag import STORAGE_SUFFIXES
from mdl_learner.recordings.bag.mcap_file import McapFile
from mdl_learner.recordings.bag.messages import CLOCK_TYPE, Batch, decode, decompressed
from mdl_learner.recordings.bag.sqlite_file import SqliteFile
from mdl_learner.recordings.dataset import check_size
from mdl_learner.recordings.options import Progress
from mdl_learner.recordings.topics import CLOCK

MAX_METADATA_BYTES = 1_000_000
MAX_EXPANSION = 1000  # times that a compressed file may grow; bags reach about 20
FINEST = 0.05  # seconds between the poses that are kept of one link; a reading needs no more

K = TypeVar("K")
Parts = Iterator[tuple[K, slice | np.ndarray, np.ndarray]]  # a key, which messages, and their values


class StorageFile(Protocol):
    types: dict[str, str]  # by topic
    damaged: bool  # found so far

    def counts(self) -> Counter[str]: ...
    def end(self) -> float: ...
    def batches(self, topics: Collection[str]) -> Iterator[tuple[Batch, float]]: ...


class TopicSeries(NamedTuple):
    """One topic's messages, in the order in which they were stored."""

    times: NDArray[np.float64]  # seconds
    order: NDArray[np.float64]  # grows with the place in the bag, across topics
    values: NDArray

    def only(self, rows: slice | NDArray) -> "TopicSeries":
        return TopicSeries(self.times[rows], self.order[rows], self.values[rows])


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

    def has_clock(self) -> bool:
        return self.types.get(CLOCK) == CLOCK_TYPE

    def end(self) -> float:
        """When the last message on any topic was recorded, in seconds."""
        return max(file.end() for file in self._files.values())

    def series(self, topics: Collection[str], progress: Progress) -> dict[str, TopicSeries]:
        """The decoded messages of each of `topics` that has any."""

        def parts(topic: str, messages: Messages, _times: Floats) -> Parts[str]:
            yield topic, slice(None), decode(messages, self.types[topic])

        return self._collect(topics, parts, progress)

    def links(
        self,
        topics: Collection[str],
        progress: Progress,
        every: bool = False,
        unneeded: Callable[[FrameLink], bool] = lambda _: False,
    ) -> dict[FrameLink, TopicSeries]:
        """The links on pose topics and tf. Each value is a stamp, and then as in `Poses`.

        Fast links are thinned, unless `every` pose is needed. Of `unneeded` ones, hardly any is kept.
        """

        def parts(topic: str, messages: Messages, times: Floats) -> Parts[FrameLink]:
            for link, (rows, stamps, values) in decode_links(messages, topic, self.types[topic]).items():
                steps = np.diff(np.floor(np.column_stack((stamps, times[rows])) / FINEST + 0.01), axis=0)
                keep = np.append(True, steps.any(axis=1) | (every or link.static))
                keep[1:] &= not unneeded(link)
                yield link, rows[keep], np.column_stack((stamps[keep], values[keep]))

        return self._collect(topics, parts, progress)

    def _collect(
        self, topics: Collection[str], parts: Callable[[str, Messages, Floats], Parts[K]], progress: Progress
    ) -> dict[K, TopicSeries]:
        found = defaultdict(list)
        counts: Counter[str] = Counter()
        for number, file in enumerate(self._files.values()):
            for (topic, nanoseconds, order, messages), done in file.batches(
                [t for t in topics if t in file.types]
            ):
                times = nanoseconds / 1e9
                try:
                    for key, rows, values in parts(topic, decompressed(messages), times):
                        found[key].append((times[rows], number * 2.0**40 + order[rows], values))
                except DamagedMessageError:
                    raise InputError(
                        f"{self.path}: {topic} has a message that is no {self.types[topic]}"
                    ) from None
                counts[topic] += len(times)
                check_size(counts[topic], self.path)
                check_size(len(found), self.path, MAX_LINKS, "frames and pose topics")
                progress(number + done, len(self._files))
        return {
            key: TopicSeries(*map(np.concatenate, zip(*found.pop(key), strict=True))) for key in list(found)
        }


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

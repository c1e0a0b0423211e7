"""A bag's .db3 file."""

import os
import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lab_common.errors import InputError
from lab_common.poses.cdr import Messages
from mdl_learner.recordings.bag.messages import Batch

BATCH = 20_000  # messages
TOPICS = """SELECT id, name, type FROM topics
    WHERE typeof(id) = 'integer' AND typeof(name) = 'text' AND typeof(type) = 'text'"""
LAST_TIME = "SELECT timestamp FROM messages ORDER BY id DESC LIMIT 1"
MESSAGES = """group_concat(CAST(ifnull(timestamp, 0) AS INTEGER)), group_concat(id),
    group_concat(length(data)), group_concat(hex(data), '')"""


class SqliteFile:
    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.damaged = False
        try:
            self._database = stack.enter_context(closing(_connect(path, stack)))
            self._database.execute("PRAGMA writable_schema = ON")  # lets SQLite read a file that is cut short
            topics = self._database.execute(TOPICS).fetchall()
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise InputError(f"{path}: not a readable rosbag2 file ({error})") from None
        self._names = {number: name for number, name, _ in topics}
        self.types: dict[str, str] = {name: kind for _, name, kind in topics}

    def counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for _, numbers in self._aggregate(
            "group_concat(CAST(ifnull(topic_id, 0) AS INTEGER))", "topic_id", "TRUE"
        ):
            for number, count in zip(*np.unique(_integers(numbers), return_counts=True), strict=True):
                counts[self._names.get(number, "")] += int(count)
        return counts

    def end(self) -> float:
        with suppress(sqlite3.DatabaseError, TypeError):
            return float(self._database.execute(LAST_TIME).fetchone()[0] / 1e9)
        return 0.0

    def batches(self, topics: Collection[str]) -> Iterator[tuple[Batch, float]]:
        """Messages, each batch with the share of the work that is done."""
        total = 1
        with suppress(sqlite3.DatabaseError):
            total = self._database.execute("SELECT max(id) FROM messages").fetchone()[0]
        for done, topic in enumerate(topics):
            numbers = ",".join(str(number) for number, name in self._names.items() if name == topic)
            wanted = f"topic_id IN ({numbers}) AND length(data) > 0"
            for last, times, order, sizes, data in self._aggregate(MESSAGES, "timestamp, data", wanted):
                ends = (lengths := _integers(sizes)).cumsum()
                buffer = np.frombuffer(bytes.fromhex(data), np.uint8)
                batch = Batch(
                    topic, _integers(times), _integers(order), Messages(buffer, ends - lengths, ends)
                )
                yield batch, (done + last / max(total, last, 1)) / len(topics)

    def _aggregate(self, aggregates: str, columns: str, condition: str) -> Iterator[tuple]:
        """The last id and the aggregates of each batch of rows, up to the first damaged page.

        SQLite joins a batch into a few strings twice as fast as Python makes objects of its rows.
        """
        query = f"""SELECT max(id), {aggregates} FROM (
            SELECT id, {columns} FROM messages WHERE id > ? AND {condition} ORDER BY id LIMIT ?)"""
        last, size = -1, BATCH
        while size:
            try:
                row = self._database.execute(query, (last, size)).fetchone()
            except sqlite3.DatabaseError:
                self.damaged, size = True, size // 2
                continue
            if row[0] is None:
                return
            if row[0] <= last:  # ids out of order would lead round in circles
                self.damaged = True
                return
            last = row[0]
            yield row


def _integers(text: str) -> NDArray[np.int64]:
    return np.fromstring(text, np.int64, sep=",")


def _connect(path: Path, stack: ExitStack) -> sqlite3.Connection:
    """A killed recorder's log is replayed, and a torn page dropped, on a copy of the file."""
    logs = [Path(f"{path}{end}") for end in ("-wal", "-journal")]
    logs = [log for log in logs if log.exists() and log.stat().st_size]
    with path.open("rb") as file:
        page_size = max(int.from_bytes(file.read(18)[16:], "big"), 512)
    size = path.stat().st_size
    if not logs and not size % page_size:
        return sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)
    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    for source in (path, *logs):
        shutil.copyfile(source, scratch / source.name)
    os.truncate(scratch / path.name, size - size % page_size)  # SQLite would fill it with zeros
    return sqlite3.connect(scratch / path.name)

"""A bag's .db3 file."""

import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path

from lab_common.errors import InputError
from mdl_learner.recordings.bag.messages import Batch

BATCH = 20_000  # messages


class SqliteFile:
    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.damaged = False
        try:
            self._database = stack.enter_context(closing(_connect(path, stack)))
            self._database.execute("PRAGMA writable_schema = ON")  # lets SQLite read a file that is cut short
            topics = self._database.execute("SELECT id, name, type FROM topics").fetchall()
        except sqlite3.Error as error:
            raise InputError(f"{path}: not a readable rosbag2 file ({error})") from None
        self._names = {number: name for number, name, _ in topics}
        self.types: dict[str, str] = {name: kind for _, name, kind in topics}

    def counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for rows in self._select("SELECT topic_id FROM messages NOT INDEXED"):
            for (number,), count in Counter(rows).items():
                counts[self._names.get(number, "")] += count
        return counts

    def batches(self, topics: Collection[str]) -> Iterator[tuple[Batch, float]]:
        """Messages, each batch with the share of the work that is done."""
        last = max((rows[0][0] or 0 for rows in self._select("SELECT max(id) FROM messages")), default=0)
        for done, topic in enumerate(topics):
            numbers = ",".join(str(int(number)) for number, name in self._names.items() if name == topic)
            query = f"SELECT timestamp, id, data FROM messages NOT INDEXED WHERE topic_id IN ({numbers})"
            for rows in self._select(query):
                times, order, data = ([row[column] for row in rows] for column in range(3))
                try:
                    batch = Batch.of(topic, times, order, data)
                except (TypeError, ValueError):  # the torn end of a page
                    self.damaged = True
                    intact = [row for row in rows if tuple(map(type, row)) == (int, int, bytes)]
                    if not intact:
                        continue
                    batch = Batch.of(topic, *zip(*intact, strict=True))
                yield batch, (done + order[-1] / max(last, order[-1], 1)) / len(topics)

    def _select(self, query: str) -> Iterator[list[tuple]]:
        """The rows up to the first damaged page."""
        rows: list[tuple] = []
        try:
            cursor = self._database.execute(query)
            while True:
                rows.extend(islice(cursor, BATCH))
                if len(rows) < BATCH:
                    break
                yield rows
                rows = []
        except sqlite3.DatabaseError:
            self.damaged = True
        if rows:
            yield rows


def _connect(path: Path, stack: ExitStack) -> sqlite3.Connection:
    """Never writes beside the bag. The log of a killed recorder is replayed on a copy."""
    logs = [
        log for end in ("-wal", "-journal") if (log := Path(f"{path}{end}")).exists() and log.stat().st_size
    ]
    if not logs:
        return sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)
    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    for file in (path, *logs):
        shutil.copyfile(file, scratch / file.name)
    return sqlite3.connect(scratch / path.name)

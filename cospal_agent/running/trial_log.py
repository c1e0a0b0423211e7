"""Every attempt and its outcome, on disk as it happens. Each line stands alone, with its whole board."""

import time
from collections import deque
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from cospal_agent.games.sorter.board import Board, ends
from cospal_agent.world import Move
from lab_common.errors import InputError
from lab_common.files import Journal, read_journal

FORMAT, VERSION = "induction-lab trials", 1
MAX_TRIALS = 50_000


class Entry(NamedTuple):
    world: str  # where it was tried: "grid", "grbl", ...
    board: Board  # before the attempt
    move: Move
    legal: bool


def read_log(path: Path) -> list[Entry]:
    """The entries of a log, which another process may be writing."""
    return _entries(read_journal(path, FORMAT, VERSION), path)


class TrialLog:
    """The log of one world, open for writing. `earlier` holds what was in it."""

    def __init__(self, path: Path, world: str) -> None:
        self.path, self._world = path, world
        self._journal = Journal(path, FORMAT, VERSION)
        self._unwritten: deque[dict[str, Any]] = deque()
        try:
            self.earlier = _entries(self._journal.records(), path)
            if other := next((entry.world for entry in self.earlier if entry.world != world), None):
                raise InputError(f"{path}: holds trials of the world {other}, not {world}; use another log")
        except BaseException:
            self.close()
            raise

    def append(self, board: Board, move: Move, legal: bool) -> None:
        """Write an entry. On OSError it is kept for the next `flush`."""
        outcome = {"move": list(map(int, move)), "legal": bool(legal), "board": board.to_dict()}
        self._unwritten.append({"time": round(time.time(), 3), "world": self._world, **outcome})
        self.flush()

    def flush(self) -> None:
        while self._unwritten:
            self._journal.append(self._unwritten[0])
            self._unwritten.popleft()

    def close(self) -> None:
        """OSError if a trial is still waiting for room on the disk."""
        with closing(self._journal):
            self.flush()


def _entries(records: Iterable[dict[str, Any]], path: Path) -> list[Entry]:
    entries: list[Entry] = []
    stored_board = None
    for line, record in enumerate(records, 2):
        if len(entries) == MAX_TRIALS:
            raise InputError(f"{path}: more than the limit of {MAX_TRIALS:,} trials")
        try:
            # An unchanged board is shared, and its facts with it.
            unchanged = entries and record["board"] == stored_board
            entries.append(
                _entry(record, entries[-1].board if unchanged else Board.from_dict(record["board"]))
            )
        except (KeyError, TypeError, ValueError) as error:
            cause = f"no {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{path}: line {line} is damaged ({cause}); mend or delete it") from None
        stored_board = record["board"]
    return entries


def _entry(record: dict[str, Any], board: Board) -> Entry:
    move = tuple(record["move"])
    if len(move) != 6 or not all(map(board.contains, ends(move))):
        raise ValueError("move must be two cells of the board")
    if not isinstance(record["legal"], bool):
        raise ValueError("legal must be true or false")
    return Entry(str(record["world"]), board, tuple(map(int, move)), record["legal"])

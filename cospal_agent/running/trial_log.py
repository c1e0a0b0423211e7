"""Every attempt and its outcome, on disk as it happens. Each line stands alone, with its whole board."""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from cospal_agent.games.sorter.board import Board, ends
from cospal_agent.world import Move
from lab_common.errors import InputError
from lab_common.journal import Journal, damage_note, read_journal

FORMAT, VERSION = "induction-lab trials", 1
MAX_TRIALS = 50_000

_log = logging.getLogger(__name__)


class Entry(NamedTuple):
    world: str  # where it was tried: "grid", "grbl", ...
    board: Board  # before the attempt
    move: Move
    legal: bool


def read_log(path: Path, note: Callable[[str], None] = _log.warning) -> list[Entry]:
    """The entries of a log, which another process may be writing. `note` is told of damaged lines."""
    entries: list[Entry] = []
    damaged: list[int] = []
    stored_board = None

    def parse(record: dict[str, Any]) -> Entry:
        nonlocal stored_board
        # An unchanged board is shared, and its facts with it.
        unchanged = entries and record["board"] == stored_board
        entry = _entry(record, entries[-1].board if unchanged else Board.from_dict(record["board"]))
        stored_board = record["board"]
        return entry

    for entry in read_journal(path, FORMAT, VERSION, parse, damaged.append):
        if len(entries) == MAX_TRIALS:
            raise InputError(f"{path}: more than the limit of {MAX_TRIALS:,} trials")
        entries.append(entry)
    if damaged:
        note(f"{path}: {damage_note(damaged)}")
    return entries


class TrialLog:
    """The log of one world, open for writing. `earlier` holds what was in it."""

    def __init__(self, path: Path, world: str) -> None:
        self.path, self._world = path, world
        self._journal = Journal(path, FORMAT, VERSION)
        try:
            self.earlier = read_log(path)
            if other := next((entry.world for entry in self.earlier if entry.world != world), None):
                raise InputError(f"{path}: holds trials of the world {other}, not {world}; use another log")
        except BaseException:
            self.close()
            raise

    def append(self, board: Board, move: Move, legal: bool) -> None:
        """Write an entry. On OSError it is kept for the next `flush`."""
        outcome = {"move": list(map(int, move)), "legal": bool(legal), "board": board.to_dict()}
        self._journal.append({"time": round(time.time(), 3), "world": self._world, **outcome})

    def flush(self) -> None:
        self._journal.flush()

    def close(self) -> None:
        """OSError if a trial is still waiting for room on the disk."""
        self._journal.close()


def _entry(record: dict[str, Any], board: Board) -> Entry:
    move = tuple(record["move"])
    if len(move) != 6 or not all(map(board.contains, ends(move))):
        raise ValueError("move must be two cells of the board")
    if not isinstance(record["legal"], bool):
        raise ValueError("legal must be true or false")
    return Entry(str(record["world"]), board, tuple(map(int, move)), record["legal"])

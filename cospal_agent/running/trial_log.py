"""Every attempt and its outcome, on disk as it happens. Each line stands alone, with its whole scene."""

import logging
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Any

from cospal_agent.agent.matching import Fact, State
from cospal_agent.games.sorter.board import Board, ends
from lab_common.errors import InputError
from lab_common.journal import Journal, damage_note, read_journal

FORMAT, VERSION = "induction-lab trials", 2
MAX_TRIALS = 50_000

_log = logging.getLogger(__name__)

Scene = Board | State  # a game on the table is logged as boards, from which its facts follow


@dataclass(frozen=True)
class Entry:
    action: tuple  # its name, then its arguments
    legal: bool
    before: Scene
    after: Scene | None = None  # None if it is not known
    predicted: bool | None = None
    theory: dict[str, Any] | None = None  # what the agent believed after this trial, if that had changed
    world: str = ""  # where it was tried: "grid", "grbl", "grid/hanoi", ...

    @property
    def move(self) -> tuple:
        return self.action[1:]


@dataclass(frozen=True)
class StandIn:
    """For a thing that JSON cannot hold, and that a log therefore knows only by its repr."""

    text: str

    def __repr__(self) -> str:
        return self.text


def encoded(thing: Any) -> Any:
    if isinstance(thing, tuple):
        return list(map(encoded, thing))
    if thing is None or isinstance(thing, str | bool | float):
        return thing
    return int(thing) if isinstance(thing, Integral) else {"repr": repr(thing)}


def decoded(value: Any) -> Hashable:
    if isinstance(value, list):
        return tuple(map(decoded, value))
    return StandIn(str(value["repr"])) if isinstance(value, dict) else value


def read_log(path: Path, note: Callable[[str], None] = _log.warning) -> list[Entry]:
    """The entries of a log, which another process may be writing. `note` is told of damaged lines."""
    entries: list[Entry] = []
    damaged: list[int] = []
    for entry in read_journal(path, FORMAT, VERSION, _Parser(), damaged.append):
        if len(entries) == MAX_TRIALS:
            raise InputError(f"{path}: more than the limit of {MAX_TRIALS:,} trials")
        if entries and entries[-1].after is None and _leads_to(entries[-1], entry.before):
            entries[-1] = replace(entries[-1], after=entry.before)
        entries.append(entry)
    if damaged:
        note(f"{path}: {damage_note(damaged)}")
    return entries


class TrialLog:
    """The log of one world, open for writing. `earlier` is what it held, and `notes` what was skipped."""

    def __init__(self, path: Path, world: str) -> None:
        self.path, self._world = path, world
        self._journal = Journal(path, FORMAT, VERSION)
        self.notes: list[str] = []
        try:
            self.earlier = read_log(path, self.notes.append)
            if other := next((entry.world for entry in self.earlier if entry.world != world), None):
                raise InputError(f"{path}: holds trials of the world {other}, not {world}; use another log")
        except BaseException:
            self.close()
            raise

    def edited(self) -> bool:
        """Whether someone else has changed or removed the file since this was last asked."""
        return self._journal.edited()

    def append(self, entry: Entry) -> None:
        """On OSError the entry is kept for the next `flush`."""
        record = {
            "time": round(time.time(), 3),
            "world": self._world,
            "action": entry.action[0],
            "move": encoded(entry.move),
            "legal": entry.legal,
            "predicted": entry.predicted,
            **_scenes(entry.before, entry.after),
        }
        self._journal.append({**record, "theory": entry.theory} if entry.theory else record)

    def flush(self) -> None:
        self._journal.flush()

    def close(self) -> None:
        """OSError if a trial is still waiting for room on the disk."""
        self._journal.close()


def _scenes(before: Scene, after: Scene | None) -> dict[str, Any]:
    """The first whole, and the second as changes to it."""
    if isinstance(before, Board):
        record = {"board": before.to_dict()}
        if isinstance(after, Board) and after != before:  # a fixed board says nothing of what actions do
            return {**record, "changed": replace(after, pieces=_changed(before, after)).to_dict()["pieces"]}
        return record
    objects = {type_: encoded(tuple(things)) for type_, things in before.objects.items()}
    record = {"objects": objects, "facts": _tables(list(before.facts))}
    if isinstance(after, State):
        record["added"] = _tables([fact for fact in after.facts if fact not in before.facts])
        record["deleted"] = _tables([fact for fact in before.facts if fact not in after.facts])
    return record


def _changed(before: Board, after: Board) -> tuple:
    return tuple(piece for piece in after.pieces if piece not in before.pieces)


def _tables(facts: list[Fact]) -> dict[str, list]:
    tables: dict[str, list] = {}
    for predicate, args in facts:
        tables.setdefault(predicate, []).append(encoded(args))
    return tables


def _facts(tables: dict[str, list]) -> list[Fact]:
    return [(name, tuple(map(decoded, args))) for name, rows in dict(tables).items() for args in rows]


class _Parser:
    """Reads records of either version. A scene that is as in the last record is shared with it."""

    def __init__(self) -> None:
        self._last: tuple[list, Scene] | None = None

    def __call__(self, record: dict[str, Any]) -> Entry:
        legal, predicted, theory = record["legal"], record.get("predicted"), record.get("theory")
        if not (
            isinstance(legal, bool) and isinstance(predicted, bool | None) and isinstance(theory, dict | None)
        ):
            raise ValueError("a value is of the wrong kind")
        action = (str(record.get("action", "move")), *map(decoded, record["move"]))
        before = self._before(record)
        return Entry(action, legal, before, _after(record, before), predicted, theory, str(record["world"]))

    def _before(self, record: dict[str, Any]) -> Scene:
        stored = [record.get(key) for key in ("board", "objects", "facts")]
        if not self._last or self._last[0] != stored:
            if "board" in record:
                self._last = stored, Board.from_dict(record["board"])
            else:
                objects = {type_: map(decoded, things) for type_, things in dict(record["objects"]).items()}
                self._last = stored, State(objects, _facts(record["facts"]))
        return self._last[1]


def _after(record: dict[str, Any], before: Scene) -> Scene | None:
    if isinstance(before, State):
        return (
            before.changed(_facts(record["added"]), _facts(record["deleted"])) if "added" in record else None
        )
    if "changed" not in record:
        return None
    changed = {piece["name"]: piece for piece in record["changed"]}
    pieces = [changed.get(piece["name"], piece) for piece in record["board"]["pieces"]]
    return Board.from_dict({**record["board"], "pieces": pieces})


def _leads_to(entry: Entry, scene: Scene) -> bool:
    """Version 1 kept no board after a move, but the next line's shows it unless there was a new deal."""
    if not (entry.legal and isinstance(entry.before, Board) and isinstance(scene, Board)):
        return False
    moved = [piece.cell for piece in (*_changed(scene, entry.before), *_changed(entry.before, scene))]
    return len(entry.move) == 6 and moved == [*ends(entry.move)] and scene.holes == entry.before.holes

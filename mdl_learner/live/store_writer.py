"""The store as the node holds it: in memory at once, and on disk as soon as there is room."""

from dataclasses import asdict
from itertools import groupby
from pathlib import Path

import numpy as np

from lab_common.errors import InputError, describe
from lab_common.journal import Journal, Record
from lab_common.room import Room
from mdl_learner.recordings.store import FORMAT, VERSION, Readings, StoreContents, StoredWindow

DECIMALS = 4  # of a stored position: a tenth of a millimetre, in metres


class StoreWriter:
    def __init__(self, path: Path, room: Room) -> None:
        self.path, self.room = path, room
        self.revision = 0  # grows with every change but a new reading
        self.disk_error = ""
        self._journal = Journal(path, FORMAT, VERSION)
        self.contents = StoreContents.read(path)
        if conflict := self.conflict():
            self._journal.close()
            raise InputError(conflict)

    def conflict(self) -> str:
        """Why this room's windows cannot go into the store, if they cannot."""
        for other in {window.room for window in self.contents.kept if window.room}:
            if not other.same_tokens(self.room):
                remedy = "set the parameter `windows` to another file"
                return f"{self.path}: holds windows of {other}, not of {self.room}; {remedy}"
        return ""

    def write(self, record: Record) -> None:
        """Readings and the opening of a window are synced to disk with the next other record."""
        self.contents.apply(record)
        self.revision += "tokens" not in record
        try:
            self._journal.append(record, sync=record.keys().isdisjoint(("tokens", "open", "room")))
            self.disk_error = ""
        except OSError as error:
            self.disk_error = describe(error)

    def begin(self, label: str, started: float) -> StoredWindow:
        if self.contents.room != self.room:
            self.write({"room": asdict(self.room)})
        self.write({"open": self.contents.last_id + 1, "label": label, "started": round(started, 1)})
        return self.contents.windows[self.contents.last_id]

    def add(self, window: StoredWindow, readings: Readings) -> None:
        """One record for each stretch with positions, and for each without."""
        tokens, positions = readings
        start = 0
        for placed, group in groupby(np.isfinite(positions.sum(axis=(1, 2))).tolist()):
            end = start + len(list(group))
            record: Record = {"window": window.id, "tokens": tokens[start:end].tolist()}
            if placed:
                record["positions"] = positions[start:end].round(DECIMALS).ravel().tolist()
            self.write(record)
            start = end

    def catch_up(self) -> StoreContents | None:
        """Write what waits. If others have changed the file, read it and return what it held."""
        before = self.contents
        try:
            self._journal.flush()
            if self._journal.edited():
                self.contents = StoreContents.read(self.path)
                self.revision += 1
            self.disk_error = ""
        except (InputError, OSError) as error:
            self.disk_error = describe(error)
        return None if self.contents is before else before

    def close(self) -> None:
        try:
            self._journal.close()
        except OSError as error:
            raise OSError(f"the readings that were held in memory are lost: {describe(error)}") from None

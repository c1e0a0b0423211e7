"""Storing the tokens that arrive under a label, so that neither a crash nor a full disk loses them."""

import time
from collections import Counter, deque
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from lab_common.errors import InputError, describe
from lab_common.health import Health, Level
from lab_common.journal import Journal
from lab_common.room import GAP, Room
from mdl_learner.recordings.dataset import LABEL_LEAD, RATE
from mdl_learner.recordings.labels import MAX_LABEL_LENGTH, behaviour_key, clean_label
from mdl_learner.recordings.store import FORMAT, VERSION, Contents, Take, refuse

MAX_STORED_READINGS = 10_000_000  # 23 days
MAX_STORED_WINDOWS = 100_000
LISTED = 200  # windows in a summary
RECORD_TOKENS = 1000  # in one record that waits for the disk


class Recorder:
    def __init__(self, path: Path, room: Room) -> None:
        self.path = path
        self.revision = 0  # grows whenever the summary changes
        self._journal = Journal(path, FORMAT, VERSION)
        self.contents = Contents(keep_tokens=False).load(self._journal.records(dict, refuse), path)
        if self.contents.takes and self.contents.room and not self.contents.room.same_tokens(room):
            raise InputError(
                f"{path}: holds windows of {self.contents.room}, not of {room}; "
                "set the parameter `windows` to another file"
            )
        self._room = room
        self._stored = sum(take.readings for take in self.contents.takes.values())
        self._open: Take | None = None
        self._after_gap = True
        self._since_label = 0  # readings since the last label message
        self._unwritten: deque[dict[str, Any]] = deque()
        self._disk_error = ""
        self._warning = ""

    def label(self, text: str) -> None:
        """Open a window under a name, or close it with an empty text. A repeat changes nothing."""
        label = clean_label(text)
        self._since_label = 0
        if self._open and label and behaviour_key(label) == behaviour_key(self._open.label):
            return
        self._close()
        if text.strip():
            self._warning = self._refusal(label)
        if label and not self._warning:
            if self.contents.room != self._room:
                self._write({"room": asdict(self._room)})
            self._write({"open": self.contents.last_id + 1, "label": label, "started": round(time.time(), 1)})
            self._open, self._after_gap = self.contents.takes[self.contents.last_id], True

    def token(self, token: int) -> None:
        """Store a token if a label is open. One GAP stands for a whole stretch of them."""
        self._since_label += 1
        if not self._open or (token == GAP and self._after_gap):
            return
        self._after_gap = token == GAP
        self._stored += token != GAP
        self._write({"tokens": [token]})
        if self._stored >= MAX_STORED_READINGS:
            self._warning = self._refusal(self._open.label)
            self._close()

    def time_went_back(self) -> None:
        """What follows is another recording, so the open label ends, unless it has only just been sent."""
        if self._open and self._since_label > LABEL_LEAD:
            self._warning = f"time jumped back, as when a bag loops, which closed {self._open.label!r}"
            self._close()
        self.token(GAP)

    def discard(self, number: int) -> None:
        if number not in self.contents.takes:
            self._warning = f"there is no window {number} to discard"
            return
        if self._open and self._open.id == number:
            self._open = None
        self._stored -= self.contents.takes[number].readings
        self._warning = ""
        self._write({"discard": number})

    def note_model(self, digest: str, base: str | None) -> None:
        """Remember, on disk or not at all, that a model came from these windows."""
        record = {"learned": digest, "base": base}
        self._journal.append(record)
        self.contents.apply(record)

    def flush(self) -> str:
        """Write what waits for the disk. Returns why that failed, or an empty text."""
        try:
            while self._unwritten:
                record = self._unwritten.popleft()
                self._journal.append(record, sync="closed" in record or "discard" in record)
            self._journal.flush()
            self._disk_error = ""
        except OSError as error:
            self._disk_error = describe(error)
        return self._disk_error

    def close(self) -> None:
        """Raises OSError if readings that were held in memory could not be stored."""
        self._close()
        self.flush()
        self._journal.close()
        if self._unwritten:
            raise OSError(f"the readings that were held in memory are lost: {self._disk_error}")

    def summary(self) -> dict[str, Any]:
        """The stored windows, as mdl_learner/windows shows them."""
        takes = self.contents.takes.values()
        spellings: dict[str, str] = {}
        readings: Counter[str] = Counter()
        for take in takes:
            readings[spellings.setdefault(behaviour_key(take.label), take.label)] += take.readings
        return {
            "open": spellings[behaviour_key(self._open.label)] if self._open else None,
            "open_id": self._open.id if self._open else None,
            "minutes": {label: round(count / RATE / 60, 3) for label, count in readings.items()},
            "count": len(takes),
            "windows": [
                {
                    "id": take.id,
                    "label": spellings[behaviour_key(take.label)],
                    "started": take.started,
                    "readings": take.readings,
                    "seconds": take.readings / RATE,
                }
                for take in islice(takes, max(0, len(takes) - LISTED), None)
            ],
        }

    def health(self) -> Health:
        values = {"path": self.path, "windows": len(self.contents.takes), "readings": self._stored}
        if self._disk_error:
            message = f"{self._disk_error}; new readings are held in memory until there is room for them"
            return Health("windows", Level.ERROR, message, values)
        if self._warning:
            return Health("windows", Level.WARN, self._warning, values)
        state = f"recording {self._open.label!r}" if self._open else "no label is open"
        return Health("windows", Level.OK, f"{state}; {len(self.contents.takes)} window(s) stored", values)

    def _refusal(self, label: str | None) -> str:
        if label is None:
            return "the label unknown is reserved, so nothing is being recorded"
        if len(label) > MAX_LABEL_LENGTH:
            return (
                f"the label is over the limit of {MAX_LABEL_LENGTH} characters, so nothing is being recorded"
            )
        if self._stored >= MAX_STORED_READINGS or len(self.contents.takes) >= MAX_STORED_WINDOWS:
            return (
                f"{self.path} is at the limit of {MAX_STORED_READINGS:,} readings or {MAX_STORED_WINDOWS:,} "
                "windows, so nothing is being recorded; discard windows, or move the file away and restart"
            )
        return ""

    def _close(self) -> None:
        if self._open:
            take, self._open = self._open, None
            self._write({"closed" if take.readings else "discard": take.id})

    def _write(self, record: dict[str, Any]) -> None:
        self.contents.apply(record)
        self.revision += "tokens" not in record
        waiting = self._unwritten[-1].get("tokens") if self._unwritten else None
        if "tokens" in record and waiting and len(waiting) < RECORD_TOKENS:
            waiting += record["tokens"]
        else:
            self._unwritten.append(record)
        self.flush()

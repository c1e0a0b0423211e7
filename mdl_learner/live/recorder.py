"""Labelling: storing the readings that arrive under a label, and recent ones that are labelled afterwards."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab_common.errors import InputError
from lab_common.health import Health, Level
from lab_common.room import GAP
from mdl_learner.live.recent import RecentReadings, Span
from mdl_learner.live.store_writer import StoreWriter
from mdl_learner.recordings.dataset import LABEL_LEAD, RATE
from mdl_learner.recordings.labels import behaviour_key, checked_label
from mdl_learner.recordings.store import StoreContents, StoredWindow

MAX_STORED_READINGS = 10_000_000  # 23 days
MAX_STORED_WINDOWS = 100_000
LISTED = 200  # windows in a summary; the request `windows` finds the others
NOTICE_SECONDS = 60.0  # for which news of the store stays on /diagnostics


class Recorder:
    def __init__(self, store: StoreWriter) -> None:
        self.store = store
        self.recent = RecentReadings(len(store.room.robots))
        self.open: StoredWindow | None = None
        self.stopped = ""  # why nothing is being recorded although nobody ended the label; until the next
        self._firsts: dict[int, int] = {}  # by window, the number of its first reading among the recent
        self._room_left = 0  # readings that the open window may still take
        self._since_label = 0  # readings since the last label message
        self._notice, self._noticed_at = "", 0.0
        self._notify(store.contents.damage and f"{store.path}: {store.contents.damage}")
        for window in store.contents.kept:
            if not window.closed:
                store.write({"interrupted" if window.tokens else "discard": window.id})
                self._stop(f"the learner was restarted, which ended the label {window.label!r}")

    def label(self, text: str) -> None:
        """Open a window under a name, or close it with an empty text. A repeat changes nothing."""
        self.catch_up()
        self._since_label = 0
        if self.open and behaviour_key(text) == behaviour_key(self.open.label):
            return
        self._close()
        if self.stopped:
            self.stopped = self._notice = ""
        if text.strip():
            try:
                label, self._room_left = checked_label(text), self._free_room()
            except InputError as error:
                self._stop(f"nothing is being recorded: {error}")
            else:
                self.open = self.store.begin(label, time.time())

    def add(self, token: int, positions: NDArray[np.float64] | None, now: float) -> None:
        """Take in a reading, and store it if a label is open."""
        self._since_label += 1
        if self.open:
            self.catch_up()
        if not self.recent.add(token, positions, now) or not self.open:
            return
        if token != GAP or self.open.tokens:
            self._firsts.setdefault(self.open.id, self.recent.end - 1 - len(self.open.tokens))
            self.store.add(self.open, self.recent.part(self.recent.end - 1, self.recent.end))
        if self.open.readings >= self._room_left:
            self._stop(f"the label {self.open.label!r} was ended: {self._at_limit()}")

    def label_recent(self, label: str, spans: Sequence[Span]) -> int:
        """Store each span of recent readings as a window, less what is stored already. Returns how many."""
        label, stored = checked_label(label), 0
        for span in spans:
            for start, end in self.unlabelled(span):
                if end - start > self._free_room():
                    raise InputError(self._at_limit())
                window = self.store.begin(label, self.recent.time(start))
                self.store.add(window, self.recent.part(start, end))
                self.store.write({"closed": window.id})
                self._firsts[window.id] = start
                stored += end - start
        if not stored:
            raise InputError("that stretch holds no readings without a label")
        return stored

    def labelled(self) -> list[tuple[Span, StoredWindow]]:
        """Where stored windows lie among the recent readings."""
        windows = self.store.contents.windows
        self._firsts = {
            number: first
            for number, first in self._firsts.items()
            if first + len(windows[number].tokens) > self.recent.start
        }
        placed = ((first, windows[number]) for number, first in self._firsts.items())
        return [((first + w.start, first + w.stop), w) for first, w in placed if not w.discarded]

    def unlabelled(self, span: Span) -> list[Span]:
        """The parts of a span that no stored window holds. Gaps do not part them."""
        taken = sorted(other for other, _ in self.labelled() if other[0] < span[1] and other[1] > span[0])
        starts, ends = [span[0], *(end for _, end in taken)], [*(start for start, _ in taken), span[1]]
        runs = (self.recent.runs(part, without=taken) for part in zip(starts, ends, strict=True))
        return [(found[0][0], found[-1][1]) for found in runs if found]

    def time_went_back(self) -> None:
        """What follows is another recording, so the open label ends, unless it has only just been sent."""
        if self.open and self._since_label > LABEL_LEAD:
            self._stop(f"time jumped back, as when a bag loops, which ended the label {self.open.label!r}")

    def discard(self, number: int) -> None:
        self.catch_up()
        if number not in self.store.contents.windows:
            self._notify(f"there is no window {number} to discard")
            return
        if self.open and self.open.id == number:
            self.open = None
        self.store.write({"discard": number})

    def catch_up(self) -> None:
        """Write what waits for the disk, and take over what others have done to the file."""
        if before := self.store.catch_up():
            self._carry_over(before)

    def summary(self) -> dict[str, Any]:
        """The stored windows, as mdl_learner/windows shows them."""
        contents = self.store.contents
        kept = contents.kept
        by_label: Counter[str] = Counter()
        for window in kept:
            by_label[window.label] += window.readings
        readings: Counter[str] = Counter()
        for label, count in by_label.items():
            readings[contents.spelling(label)] += count
        return {
            "open": contents.spelling(self.open.label) if self.open else None,
            "open_id": self.open.id if self.open else None,
            "arriving": self.recent.arriving,
            "stopped": self.stopped,
            "names": [{"number": number, "name": name} for number, name in sorted(contents.names.values())],
            "minutes": {label: round(count / RATE / 60, 3) for label, count in readings.items()},
            "count": len(kept),
            "revision": self.store.revision,
            "windows": [self.describe(window) for window in kept[-LISTED:]],
        }

    def describe(self, window: StoredWindow) -> dict[str, Any]:
        return {
            "id": window.id,
            "label": self.store.contents.spelling(window.label),
            "started": window.started,
            "readings": window.readings,
            "seconds": window.readings / RATE,
        }

    def health(self) -> Health:
        kept = self.store.contents.kept
        values = {"path": self.store.path, "windows": len(kept), "readings": sum(w.readings for w in kept)}
        if self.store.disk_error:
            message = f"{self.store.disk_error}; new readings are held in memory until they can be written"
            return Health("windows", Level.ERROR, message, values)
        if self._notice and time.monotonic() - self._noticed_at < NOTICE_SECONDS:
            return Health("windows", Level.WARN, self._notice, values)
        state = f"recording {self.open.label!r}" if self.open else "no label is open"
        return Health("windows", Level.OK, f"{state}; {len(kept)} window(s) stored", values)

    def _carry_over(self, before: StoreContents) -> None:
        """Go on with the open window in a file that was edited, replaced or removed.

        An editor saves the file as it was when it was opened. So the windows that an edit has lost or cut
        short come back as discarded ones, which can be restored. A new file starts afresh.
        """
        contents, was_open = self.store.contents, self.open
        same = {
            number: window
            for number, old in before.windows.items()
            if (window := contents.windows.get(number)) and window.started == old.started
        }
        whole = {number for number in same if len(same[number].tokens) >= len(before.windows[number].tokens)}
        self._firsts = {number: first for number, first in self._firsts.items() if number in same}
        self.open = None
        if conflict := self.store.conflict():
            self._stop(f"nothing is being recorded: {conflict}")
            return
        lost = [old for old in before.kept if same and old.id not in whole and old is not was_open]
        for old in lost:
            self.store.write({"discard": self._copy(old).id})
        if was_open and was_open.id in whole and not same[was_open.id].closed:
            self.open = same[was_open.id]
        elif was_open:
            if was_open.id in same:
                self.store.write({"discard": was_open.id})
            self.open = self._copy(was_open)
        news = [f"{self.store.path} was changed or removed, and now holds {len(contents.kept)} window(s)"]
        news += [f"{len(lost)} that it had lost can be restored from the discarded ones"] if lost else []
        self._notify("; ".join(filter(None, (*news, contents.damage))))

    def _copy(self, old: StoredWindow) -> StoredWindow:
        window = self.store.begin(old.label, old.started)
        self.store.add(window, old.part(0, len(old.tokens)))
        return window

    def _free_room(self) -> int:
        """How many more readings the store takes; InputError for none."""
        if conflict := self.store.conflict():
            raise InputError(conflict)
        kept = self.store.contents.kept
        free = MAX_STORED_READINGS - sum(window.readings for window in kept)
        if free <= 0 or len(kept) >= MAX_STORED_WINDOWS:
            raise InputError(self._at_limit())
        return free

    def _at_limit(self) -> str:
        return (
            f"{self.store.path} is at the limit of {MAX_STORED_READINGS:,} readings or "
            f"{MAX_STORED_WINDOWS:,} windows; discard windows, or move the file away"
        )

    def _stop(self, why: str) -> None:
        self._close()
        self.stopped = why
        self._notify(why)

    def _notify(self, news: str) -> None:
        self._notice, self._noticed_at = news, time.monotonic()

    def _close(self) -> None:
        if self.open:
            window, self.open = self.open, None
            self.store.write({"closed" if window.readings else "discard": window.id})

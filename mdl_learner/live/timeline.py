"""The live answers as stretches of one behaviour, and the events at their ends."""

from collections import deque
from typing import NamedTuple

from mdl_learner.live.recent import RecentReadings
from mdl_learner.recordings import UNKNOWN


class Answer(NamedTuple):
    start: int  # the number of its first reading; it lasts until the next starts
    behaviour: str | None  # `unknown` for what is unlike all that was taught; None while there is no answer


class BehaviourEvent(NamedTuple):
    ended: str | None
    started: str | None
    start: int  # the reading at which the change is estimated to have happened
    noticed: int
    reason: str  # why what started is unknown, or why there is no answer


class LiveTimeline:
    def __init__(self, recent: RecentReadings) -> None:
        self.stretches = deque([Answer(0, None)])
        self._recent = recent
        self._events: list[BehaviourEvent] = []

    def note(self, number: int, behaviour: str | None, since: int = 0, reason: str = "") -> None:
        """The answer at a reading, which is thought to have held for `since` readings before it."""
        last = self.stretches[-1]
        if behaviour == last.behaviour:
            return
        start = number - since
        # Until an alarm is raised the taught behaviours take turns, so it is dated back past all of those.
        while behaviour == UNKNOWN and self._follows_an_answer() and self.stretches[-1].start > start:
            self.stretches.pop()
        start = number if last.behaviour is None else max(self.stretches[-1].start, start)
        self._events.append(BehaviourEvent(last.behaviour, behaviour, start, number, reason))
        if start == self.stretches[-1].start:  # it turns out never to have held
            self.stretches.pop()
        if not self.stretches or self.stretches[-1].behaviour != behaviour:
            self.stretches.append(Answer(start, behaviour))
        while len(self.stretches) > 1 and self.stretches[1].start <= self._recent.start:
            self.stretches.popleft()

    def spans(self) -> list[tuple[int, int, str]]:
        """The start, end and behaviour of each stretch that has an answer."""
        ends = [*(stretch.start for stretch in self.stretches), self._recent.end][1:]
        return [
            (max(start, self._recent.start), end, behaviour)
            for (start, behaviour), end in zip(self.stretches, ends, strict=True)
            if behaviour and end > self._recent.start
        ]

    def events(self) -> list[BehaviourEvent]:
        """Those since the last call."""
        events, self._events = self._events, []
        return events

    def _follows_an_answer(self) -> bool:
        return len(self.stretches) > 1 and self.stretches[-2].behaviour is not None

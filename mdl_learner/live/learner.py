"""What the learner does with each thing that arrives, free of ROS."""

import json
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab_common.files import state_folder, user_path
from lab_common.health import Health, Level
from lab_common.room import GAP, Room
from mdl_learner.live.given import shares_tokens
from mdl_learner.live.recorder import Recorder
from mdl_learner.live.settings import LearnerSettings
from mdl_learner.live.store_writer import StoreWriter
from mdl_learner.live.suggestions import Suggestions
from mdl_learner.live.timeline import LiveTimeline
from mdl_learner.live.trainer import Trainer
from mdl_learner.recognition import Recogniser, Verdict
from mdl_learner.recordings import RATE, UNKNOWN
from mdl_learner.recordings.dataset import room_from

WARNING_SECONDS = 10.0  # for which a passing fault stays on /diagnostics
QUEUE = 2000  # readings that may wait to be handled, as on the topics
HELD_READINGS = 5  # for which the last positions stand in for lost ones: a second
NO_POSITIONS = "the model is of another room's motion, so it needs positions, and none are arriving"
WHY_SECONDS = 4.0  # for which an explanation stands, so that people can read it
CATCH_UP = 150  # readings that a new model is shown: the half minute on which an answer rests
SHOWN_STRETCHES = 1000  # the newest, on the timeline


class LiveLearner:
    """`now` is in epoch seconds: when the message arrived, not when it is handled."""

    def __init__(self, settings: LearnerSettings, namespace: str) -> None:
        folder = state_folder(namespace)
        self.room = Room.load(settings.room)
        self.store = StoreWriter(user_path(settings.windows or folder / "windows.jsonl"), self.room)
        self.recorder = Recorder(self.store)
        self.trainer = Trainer(
            user_path(settings.model or folder / "model.json"), settings.method, self.store
        )
        self.timeline = LiveTimeline(self.recorder.recent)
        self.suggestions = Suggestions(self.recorder, self.timeline, self.trainer)
        self._timeout = settings.token_timeout
        self._counts = dict.fromkeys(("received", "out_of_range", "lost", "time_jumps"), 0)
        self._last_token: float | None = None  # None while there is silence
        self._ros_time = 0.0
        self._trouble = "no readings have arrived yet"  # with the newest token, or for want of one
        self._wrong_room = ""
        self._positions: deque[tuple[float, Sequence[float]]] = deque(maxlen=QUEUE)  # with when each was sent
        self._held: NDArray[np.float64] | None = None
        self._held_for = 0
        self._answered = 0  # the number of the first reading without an answer
        self._verdicts: list[Verdict] = []
        self._caught_up: Recogniser | None = None
        self._why: tuple[float, str | None, str] = 0.0, None, ""  # when, of which behaviour, and the words
        self._warning, self._warned_at = "", 0.0

    def positions(self, values: Sequence[float], sent: float = 0.0) -> None:
        """Each robot's x and y, for the token that is sent next."""
        self._positions.append((sent, values))

    def token(self, token: int, now: float, lost: int = 0, sent: float = 0.0) -> None:
        """Record a token; `verdicts` has its answer. `lost` counts those sent before it that never came."""
        self.notice_silence(now)
        self._last_token = now
        self._counts["received"] += 1
        if lost:
            cause = f"{lost} token(s) were lost on the way, or two nodes publish them"
            self._fault("lost", lost, cause, now)
        had_positions, positions = self._held is not None, self._positions_for(sent)
        self._trouble = self._wrong_room or self._check(token, now)
        if self._trouble:
            self._break(self._trouble, now)
            self._verdicts.append(Verdict(UNKNOWN, self._trouble))
            return
        if had_positions != (positions is not None) or self.recorder.recent.end - self._answered >= QUEUE:
            self._recognise()
        self.recorder.add(token, positions, now)

    def notice_silence(self, now: float) -> None:
        """Once tokens have stopped, one more verdict withdraws the last."""
        if self._last_token is not None and now - self._last_token > self._timeout:
            self._trouble = f"tokens have stopped: none has arrived for over {self._timeout:g} s"
            self._break(self._trouble, self._last_token)
            self._verdicts.append(Verdict(UNKNOWN, self._trouble))
            self._last_token = self._held = None

    def verdicts(self) -> list[Verdict]:
        """The answers to all that came since the last call, in order."""
        self._recognise()
        verdicts, self._verdicts = self._verdicts, []
        return verdicts

    def why(self, behaviour: str, now: float) -> str:
        """What speaks for the newest answer, if that is this behaviour."""
        lasts = WHY_SECONDS if behaviour == self._why[1] else 1 / RATE
        if now - self._why[0] >= lasts and self.trainer.recogniser:
            self._why = now, self.timeline.stretches[-1].behaviour, "; ".join(self.trainer.recogniser.why())
        return self._why[2] if behaviour == self._why[1] else ""

    def clock(self, ros_time: float, now: float) -> None:
        if ros_time < self._ros_time - 1 / RATE:
            self._fault("time_jumps", 1, "time jumped back on /clock, as when a bag loops", now)
            self.recorder.time_went_back()
        self._ros_time = ros_time

    def layout(self, text: str) -> None:
        """The room as the tokens' publisher describes it. Tokens of another room would mislead."""
        try:
            theirs = room_from(json.loads(text))
        except (ValueError, RecursionError):
            return
        mismatch = f"the tokens are from {theirs}, but the learner's parameter `room` gives {self.room}"
        self._wrong_room = "" if theirs.same_tokens(self.room) else mismatch

    def poll(self) -> None:
        """Attend to the disk, and to the work that other processes do."""
        self.recorder.catch_up()
        self.trainer.poll()
        self.suggestions.poll()

    def recent_summary(self) -> dict[str, Any]:
        """The recent readings, as mdl_learner/recent shows them."""
        recent, spelling = self.recorder.recent, self.store.contents.spelling
        return {
            "began": recent.began,
            "start": recent.start,
            "end": recent.end,
            "stretches": self.timeline.spans()[-SHOWN_STRETCHES:],
            "labelled": [(*span, spelling(w.label)) for span, w in self.recorder.labelled()][
                -SHOWN_STRETCHES:
            ],
            **self.suggestions.summary(),
        }

    def health(self, now: float) -> list[Health]:
        warning = self._trouble or (self._warning if now - self._warned_at < WARNING_SECONDS else "")
        level = Level.ERROR if self._wrong_room else Level.WARN if warning else Level.OK
        tokens = Health("tokens", level, self._wrong_room or warning or "tokens are arriving", self._counts)
        return [tokens, self.trainer.health(), self.recorder.health()]

    def close(self, now: float) -> None:
        """An open window is left open, so that the next start can say that it was cut short."""
        self._break("the learner has stopped", now)
        self.recorder.open = None
        self.suggestions.close()
        self.trainer.close()
        self.store.close()

    def _positions_for(self, sent: float) -> NDArray[np.float64] | None:
        """The newest positions that were sent before a token. Later ones may have arrived already."""
        self._held_for += 1
        while self._positions and self._positions[0][0] <= sent:
            values = np.array(self._positions.popleft()[1], float)
            usable = len(values) == 2 * len(self.room.robots) and np.isfinite(values).all()
            self._held, self._held_for = values.reshape(-1, 2) if usable else None, 0
        if self._held_for > HELD_READINGS:
            self._held = None
        return self._held

    def _check(self, token: int, now: float) -> str:
        if token == GAP:
            return "a robot's place is unknown (token -1)"
        if 0 <= token < self.room.token_count:
            return ""
        cause = f"token {token} is out of range: {self.room} has 0 to {self.room.token_count - 1}"
        self._fault("out_of_range", 1, cause, now)
        return cause

    def _fault(self, kind: str, count: int, message: str, now: float) -> None:
        self._counts[kind] += count
        self._warning, self._warned_at = message, now
        self._break(message, now)

    def _break(self, reason: str, now: float) -> None:
        self._recognise()
        self.recorder.add(GAP, None, now)
        self._answered = self.recorder.recent.end
        self.timeline.note(self._answered - 1, None, reason=reason)
        if self.trainer.recogniser:
            self.trainer.recogniser.reset()

    def _recognise(self) -> None:
        """Readings that have queued up are recognised together, which is many times cheaper."""
        first, self._answered = self._answered, self.recorder.recent.end
        if first == self._answered:
            return
        tokens, positions = self.recorder.recent.part(first, self._answered)
        placed, model, recogniser = np.isfinite(positions).all(), self.trainer.model, self.trainer.recogniser
        if not (model and recogniser and (placed or shares_tokens(model, self.room))):
            reason = NO_POSITIONS if model else self.trainer.why_no_model
            self._verdicts += [Verdict(UNKNOWN, reason)] * len(tokens)
            self.timeline.note(first, None, reason=reason)
            return
        if recogniser is not self._caught_up:
            self._catch_up(recogniser, first, bool(placed))
        verdicts = recogniser.steps(tokens, positions if placed else None)
        for number, verdict in enumerate(verdicts, first):
            self.timeline.note(number, verdict.behaviour, max(0, verdict.since - 1), verdict.reason)
        self._verdicts += verdicts

    def _catch_up(self, recogniser: Recogniser, until: int, placed: bool) -> None:
        """Show a new model the last readings, so that its first answers are no guesses."""
        self._caught_up, recent = recogniser, self.recorder.recent
        for start, end in recent.runs((until - CATCH_UP, until), with_positions=placed):
            if end == until:
                tokens, positions = recent.part(start, end)
                recogniser.steps(tokens, positions if placed else None)

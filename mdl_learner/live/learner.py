"""What the learner does with each thing that arrives, free of ROS."""

import json

from lab_common.files import state_folder, user_path
from lab_common.health import Health, Level
from lab_common.room import GAP, Room
from mdl_learner.live.recorder import Recorder
from mdl_learner.live.settings import LearnerSettings
from mdl_learner.live.trainer import Trainer
from mdl_learner.recognition import Verdict
from mdl_learner.recordings import RATE, UNKNOWN
from mdl_learner.recordings.dataset import room_from

WARNING_SECONDS = 10.0  # for which a passing fault stays on /diagnostics


class Learner:
    """`now` is in seconds, on any one clock: when the message arrived, not when it is handled."""

    def __init__(self, settings: LearnerSettings, namespace: str) -> None:
        folder = state_folder(namespace)
        self.room = Room.load(settings.room)
        self.recorder = Recorder(user_path(settings.windows or folder / "windows.jsonl"), self.room)
        model = user_path(settings.model or folder / "model.json")
        self.trainer = Trainer(model, self.room, settings.method, self.recorder)
        self._timeout = settings.token_timeout
        self._counts = dict.fromkeys(("received", "out_of_range", "lost", "time_jumps"), 0)
        self._last_token: float | None = None  # None while there is silence
        self._ros_time = 0.0
        self._trouble = "no token has arrived on room/token yet"  # with the newest token, or for want of one
        self._wrong_room = ""
        self._unanswered: list[int] = []
        self._verdicts: list[Verdict] = []
        self._warning, self._warned_at = "", 0.0

    def token(self, token: int, now: float, lost: int = 0) -> None:
        """Record a token; `verdicts` has its answer. `lost` counts those sent before it that never came."""
        self.notice_silence(now)
        self._last_token = now
        self._counts["received"] += 1
        if lost:
            cause = f"{lost} token(s) were lost on the way, or room/token has two publishers"
            self._fault("lost", lost, cause, now)
        self._trouble = self._wrong_room or self._check(token, now)
        if self._trouble:
            self._break(Verdict(UNKNOWN, self._trouble))
        else:
            self.recorder.token(token)
            self._unanswered.append(token)

    def notice_silence(self, now: float) -> None:
        """Once tokens have stopped, one more verdict withdraws the last."""
        if self._last_token is not None and now - self._last_token > self._timeout:
            self._last_token = None
            self._trouble = f"tokens have stopped: none on room/token for over {self._timeout:g} s"
            self._break(Verdict(UNKNOWN, self._trouble))

    def verdicts(self) -> list[Verdict]:
        """The answers to all that came since the last call, in order."""
        self._recognise()
        verdicts, self._verdicts = self._verdicts, []
        return verdicts

    def clock(self, ros_time: float, now: float) -> None:
        if ros_time < self._ros_time - 1 / RATE:
            self.recorder.time_went_back()
            self._fault("time_jumps", 1, "time jumped back on /clock, as when a bag loops", now)
        self._ros_time = ros_time

    def layout(self, text: str) -> None:
        """The room as the tokens' publisher describes it. Tokens of another room would mislead."""
        try:
            theirs = room_from(json.loads(text))
        except (ValueError, RecursionError):
            return
        mismatch = f"the tokens are from {theirs}, but the learner's parameter `room` gives {self.room}"
        self._wrong_room = "" if theirs.same_tokens(self.room) else mismatch

    def health(self, now: float) -> list[Health]:
        warning = self._trouble or (self._warning if now - self._warned_at < WARNING_SECONDS else "")
        level = Level.ERROR if self._wrong_room else Level.WARN if warning else Level.OK
        tokens = Health("tokens", level, self._wrong_room or warning or "tokens are arriving", self._counts)
        return [tokens, self.trainer.health(), self.recorder.health()]

    def close(self) -> None:
        self.trainer.close()
        self.recorder.close()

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
        self._break()

    def _break(self, *verdicts: Verdict) -> None:
        self._recognise()
        self._verdicts += verdicts
        self.recorder.token(GAP)
        if self.trainer.recogniser:
            self.trainer.recogniser.reset()

    def _recognise(self) -> None:
        """Tokens that have queued up are recognised together, which is many times cheaper."""
        tokens, self._unanswered = self._unanswered, []
        if self.trainer.recogniser is None:
            self._verdicts += [Verdict(UNKNOWN, self.trainer.why_no_model)] * len(tokens)
        elif tokens:
            self._verdicts += self.trainer.recogniser.steps(tokens)

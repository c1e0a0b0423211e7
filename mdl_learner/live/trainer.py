"""The node's model: loading it, having a new one learned, and swapping that in."""

import json
import os
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lab_common.errors import InputError, describe
from lab_common.health import Health, Level
from lab_common.room import Room
from mdl_learner.live.learning import Outcome, Request
from mdl_learner.live.recorder import Recorder
from mdl_learner.recognition import Model, Recogniser
from mdl_learner.recordings import behaviour_key

NO_MODEL = "no model yet: label some windows on behaviour/label, then call mdl_learner/learn"


class Trainer:
    def __init__(self, path: Path, room: Room, method: str, recorder: Recorder) -> None:
        self.path = path.resolve()
        self.recogniser: Recogniser | None = None
        self.why_no_model = f"{NO_MODEL} ({path} does not exist)"
        self.message = self.why_no_model  # what happened last
        self.failed = False
        self._room, self._method, self._recorder = room, method, recorder
        self._behaviours: tuple[str, ...] = ()
        self._accuracy: float | None = None
        self._notes: list[str] = []
        self._draft = self.path.with_name(f".{self.path.name}.draft")
        self._waiter = ThreadPoolExecutor(1)
        self._process: subprocess.Popen[str] | None = None
        self._job: Future[tuple[Outcome, Model, Recogniser]] | None = None
        if self.path.exists():
            self._load()

    @property
    def learning(self) -> bool:
        return self._job is not None

    def start(self) -> None:
        """Begin to learn, or set `failed` and `message`."""
        try:
            if cause := self._recorder.flush():
                raise InputError(cause)
            if not any(take.readings for take in self._recorder.contents.takes.values()):
                raise InputError(
                    "no labelled windows yet: publish a name on behaviour/label while tokens arrive"
                )
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "mdl_learner.live.learning"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C is for the node, which ends this process itself
            )
        except (InputError, OSError) as error:
            self._fail(error)
            return
        request = Request(
            windows=str(self._recorder.path),
            model=str(self.path),
            draft=str(self._draft),
            room=asdict(self._room),
            method=self._method,
            bases=dict(self._recorder.contents.bases),
            node_pid=os.getpid(),
        )
        self._job = self._waiter.submit(self._await_model, self._process, request)
        self.message, self.failed = "learning", False

    def poll(self) -> None:
        """If learning has ended, save its model and swap it in."""
        if self._job is None or not self._job.done():
            return
        job, self._job = self._job, None
        try:
            outcome, model, recogniser = job.result()
            # Noted first, so that no crash leaves a model of ours that looks like one that the user gave.
            self._recorder.note_model(outcome.digest, outcome.base)
            self._draft.replace(self.path)
        except (InputError, OSError) as error:
            self._fail(error)
            return
        kept = set(map(behaviour_key, model.behaviours))
        parts = [f"learned {', '.join(model.behaviours)}", f"saved to {self.path}"]
        if outcome.accuracy is not None:
            parts.append(f"cross-validated accuracy {outcome.accuracy:.0%}")
        self._notes = outcome.notes
        if dropped := [name for name in self._behaviours if behaviour_key(name) not in kept]:
            self._notes.insert(0, f"dropped {', '.join(dropped)}, of which no window is left")
        self.message = "; ".join(parts + self._notes)
        self.recogniser, self._behaviours, self._accuracy = recogniser, model.behaviours, outcome.accuracy

    def close(self) -> None:
        if self._process:
            self._process.kill()
        self._waiter.shutdown()

    def summary(self) -> dict[str, Any]:
        """The model, as mdl_learner/model shows it."""
        return {
            "behaviours": self._behaviours,
            "path": str(self.path),
            "learning": self.learning,
            "accuracy": self._accuracy,
            "notes": self._notes,
            "message": self.message,
            "failed": self.failed,
        }

    def health(self) -> Health:
        level = Level.ERROR if self.failed else Level.OK if self.recogniser else Level.WARN
        return Health("model", level, self.message, {"path": self.path, "behaviours": len(self._behaviours)})

    def _load(self) -> None:
        try:
            model = Model.load(self.path)
            model.check_alphabet(self._room, str(self.path))
        except (InputError, OSError) as error:
            self.message = self.why_no_model = f"no usable model: {describe(error)}"
            self.failed = True
        else:
            self.recogniser, self._behaviours = Recogniser(model), model.behaviours
            self.message = f"loaded {', '.join(model.behaviours)} from {self.path}"

    def _await_model(
        self, process: "subprocess.Popen[str]", request: Request
    ) -> tuple[Outcome, Model, Recogniser]:
        """Runs in a thread."""
        output, _ = process.communicate(json.dumps(asdict(request)))
        if process.returncode:
            raise InputError(f"the learning process ended with status {process.returncode}")
        outcome = Outcome(**json.loads(output))
        if outcome.error:
            raise InputError(outcome.error)
        model = Model.load(self._draft)
        return outcome, model, Recogniser(model)

    def _fail(self, error: InputError | OSError) -> None:
        self.message, self.failed = f"not learned: {describe(error)}", True

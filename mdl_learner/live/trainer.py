"""The node's model: loading it, having a new one learned, and swapping that in."""

import os
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from lab_common.errors import InputError, describe
from lab_common.health import Health, Level
from mdl_learner.live.given import check_fits
from mdl_learner.live.job import Job
from mdl_learner.live.learning import Learned, digest, fingerprint, learn_from_store, state_of, tag
from mdl_learner.live.store_writer import StoreWriter
from mdl_learner.recognition import Model, Recogniser
from mdl_learner.recordings import behaviour_key

NO_MODEL = "no model yet: label some behaviours, then learn from them"


class Trainer:
    def __init__(self, path: Path, method: str, store: StoreWriter) -> None:
        self.path = path.resolve()
        self.model: Model | None = None
        self.recogniser: Recogniser | None = None
        self.learned = Learned()  # what is known of the model, if the node has learned it
        self.why_no_model = NO_MODEL
        self.message = NO_MODEL  # what happened last
        self.failed = False
        self._method, self._store = method, store
        self._digest = ""
        self._settled = NO_MODEL  # the message before a Learn that failed
        self._failed_at: int | None = None  # the store's revision then
        self._draft = self.path.with_name(f".{self.path.name}.draft")
        self._job: Job[tuple[Learned, Model, Recogniser]] | None = None
        if self.path.exists():
            self._load()

    @property
    def learning(self) -> bool:
        return self._job is not None

    @property
    def behaviours(self) -> tuple[str, ...]:
        return self.model.behaviours if self.model else ()

    def start(self) -> None:
        """Begin to learn, or set `failed` and `message`. A Learn under way gives way to this one."""
        self.close()
        store = self._store
        try:
            if cause := store.disk_error or store.conflict():
                raise InputError(cause)
            if not (self.model or any(window.readings for window in store.contents.kept)):
                raise InputError("no labelled windows yet: label a behaviour while the robots do it")
            call = partial(learn_from_store, store.path, self.path, self._draft, store.room, self._method)
            self._job = Job(partial(call, os.getpid()), self._load_draft)
            self.message, self.failed = "learning", False
        except (InputError, OSError) as error:
            self._fail(error)

    def poll(self) -> None:
        """If learning has ended, save its model and swap it in."""
        if self._job is None:
            if self._failed_at not in (None, self._store.revision):  # what failed is no longer what is asked
                self._settle(self._settled)
            return
        if not self._job.done():
            return
        job, self._job = self._job, None
        try:
            learned, model, recogniser = job.result()
            kept = set(map(behaviour_key, model.behaviours))
            kept |= {behaviour_key(old) for old, _ in self._store.contents.renamed}
            if dropped := [name for name in self.behaviours if behaviour_key(name) not in kept]:
                learned.notes.insert(0, f"dropped {', '.join(dropped)}, of which no window is left")
            # Noted first, so that no crash leaves a model of ours that looks like one that the user gave.
            self._store.write({"learned": digest(model), **asdict(learned)})
            if self._store.disk_error:
                raise InputError(self._store.disk_error)
            self._draft.replace(self.path)
        except (InputError, OSError) as error:
            self._fail(error)
            return
        self._use(model, recogniser)
        parts = [f"learned {', '.join(model.behaviours)}", f"saved to {self.path}"]
        if learned.accuracy is not None:
            unscored = f", not counting {', '.join(learned.untested)}" if learned.untested else ""
            parts.append(f"cross-validated accuracy {learned.accuracy:.0%}{unscored}")
        self._settle("; ".join(parts + learned.notes))

    def clear(self) -> None:
        """Do without a model. Its file is kept under another name."""
        self.close()
        kept = ""
        if self.path.exists():
            aside = self.path.replace(self.path.with_name(f"{self.path.name}.cleared-{tag(self.path)}"))
            kept = f"; the last one is kept as {aside}"
        self.model, self.recogniser, self.learned, self._digest = None, None, Learned(), ""
        self._store.write({"learned": "", "base": None})
        self.why_no_model = NO_MODEL
        self._settle(NO_MODEL + kept)

    def close(self) -> None:
        if self._job:
            self._job.cancel()
            self._job = None

    def summary(self) -> dict[str, Any]:
        """The model, as mdl_learner/model shows it."""
        contents, learned = self._store.contents, self.learned
        if learned.windows:
            changed = learned.windows != fingerprint(contents)
        else:
            changed = any(window.readings for window in contents.kept)
        return {
            "behaviours": self.behaviours,
            "path": str(self.path),
            "digest": self._digest,
            "learning": self.learning,
            "stale": bool(self.model and (changed or contents.renamed)),
            "accuracy": learned.accuracy,
            "untested": learned.untested,
            "doubted": sorted(self.doubts()),
            "notes": learned.notes,
            "message": self.message,
            "failed": self.failed,
        }

    def doubts(self) -> dict[int, str]:
        """The windows that the last Learn doubted and that are unchanged since, each with the reason."""
        windows = self._store.contents.windows
        return {
            number: why
            for number, state, why in self.learned.doubted
            if number in windows and not windows[number].discarded and state == state_of(windows[number])
        }

    def health(self) -> Health:
        level = Level.ERROR if self.failed else Level.OK if self.model else Level.WARN
        return Health("model", level, self.message, {"path": self.path, "behaviours": len(self.behaviours)})

    def _load(self) -> None:
        try:
            model = Model.load(self.path)
            check_fits(model, self._store.room, self.path)
            self._use(model, _warmed(model))
            self._settle(f"loaded {', '.join(model.behaviours)} from {self.path}")
        except (InputError, OSError) as error:
            self.why_no_model = f"no usable model: {describe(error)}"
            self._settle(self.why_no_model)

    def _load_draft(self, learned: Learned) -> tuple[Learned, Model, Recogniser]:
        model = Model.load(self._draft)
        return learned, model, _warmed(model)

    def _use(self, model: Model, recogniser: Recogniser) -> None:
        contents, self._digest = self._store.contents, digest(model)
        self.model, self.recogniser = model, recogniser
        self.learned = Learned.of(contents.learned.get(self._digest, {}))
        known = {*contents.names, *(behaviour_key(old) for old, _ in contents.renamed)}
        for name in model.behaviours:
            if behaviour_key(name) not in known:
                self._store.write({"name": name})

    def _settle(self, message: str) -> None:
        self.message = self._settled = message
        self.failed, self._failed_at = not self.model and self.why_no_model != NO_MODEL, None

    def _fail(self, error: InputError | OSError) -> None:
        self.message, self.failed = f"not learned: {describe(error)}", True
        self._failed_at = self._store.revision


def _warmed(model: Model) -> Recogniser:
    """A recogniser's first answer loads its compiled code, which a live reading should not wait for."""
    recogniser = Recogniser(model)
    window = max(model.training.windows, key=lambda window: window.positions is not None)
    recogniser.steps(window.symbols[:1], None if window.positions is None else window.positions[:1])
    recogniser.reset()
    return recogniser

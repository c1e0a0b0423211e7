"""What the page, or any other node, may ask of the learner on mdl_learner/request.

A request is a JSON object: an `action`, which names a method here, that method's arguments, and any `id`. The
reply has the same `id`, `success`, a `message` for people, and `data`.
"""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, NonNegativeInt, ValidationError, validate_call
from pydantic_core import from_json

from lab_common.errors import InputError, describe
from mdl_learner.live.learner import LiveLearner
from mdl_learner.live.pictures import tracks_of
from mdl_learner.live.recent import Span
from mdl_learner.recordings import RATE, behaviour_key
from mdl_learner.recordings.labels import checked_label
from mdl_learner.recordings.store import MAX_NAMES, StoredWindow

PAGE = 8  # windows in one reply
EXCERPTS = 3  # of a behaviour

Name = Annotated[str, AfterValidator(checked_label)]
Result = str | dict[str, Any]  # a message, or data

ACTIONS: dict[str, Callable[..., Result]] = {}


def action(method: Callable[..., Result]) -> Callable[..., Result]:
    ACTIONS[method.__name__] = validate_call(method)
    return method


class Requests:
    def __init__(self, learner: LiveLearner) -> None:
        self._room, self._store, self._recorder = learner.room, learner.store, learner.recorder
        self._trainer, self._suggestions = learner.trainer, learner.suggestions

    def answer(self, text: str) -> dict[str, Any]:
        reply: dict[str, Any] = {"id": None, "success": False, "message": "", "data": None}
        try:
            if not isinstance(request := from_json(text, allow_inf_nan=False), dict):
                raise InputError("a request must be a JSON object")
            reply["id"] = request.pop("id", None)
            if (method := ACTIONS.get(str(request.pop("action", "")))) is None:
                raise InputError(f"the action must be one of {', '.join(ACTIONS)}")
            self._recorder.catch_up()
            result = method(self, **request)
        except ValidationError as error:
            first = error.errors()[0]
            cause = first.get("ctx", {}).get("error") or f"{first['loc'][0]}: {first['msg']}"
            return reply | {"message": str(cause)}
        except (ValueError, OSError) as error:
            return reply | {"message": describe(error) if isinstance(error, OSError) else str(error)}
        return reply | {"success": True, "message" if isinstance(result, str) else "data": result}

    @action
    def windows(
        self,
        show: Literal["kept", "doubted", "discarded"] = "kept",
        search: str = "",
        page: NonNegativeInt = 0,
    ) -> Result:
        """Stored windows with their tracks, the newest first. `search` is a number, or part of a name."""
        doubts, wanted = self._trainer.doubts(), behaviour_key(search).removeprefix("#")
        found = [
            window
            for window in reversed(self._store.contents.windows.values())
            if window.tokens
            and (
                str(window.id) == wanted
                or (
                    wanted in behaviour_key(window.label)
                    and window.discarded == (show == "discarded")
                    and (show != "doubted" or window.id in doubts)
                )
            )
        ]
        pages = max(1, -(-len(found) // PAGE))
        page = min(page, pages - 1)
        listed = [
            self._recorder.describe(window)
            | {"start": window.start, "end": window.stop, "length": len(window.tokens)}
            | {"discarded": window.discarded, "doubt": doubts.get(window.id)}
            | {"tracks": tracks_of(*window.part(window.start, window.stop), window.room or self._room)}
            for window in found[page * PAGE : (page + 1) * PAGE]
        ]
        return {"count": len(found), "page": page, "pages": pages, "windows": listed}

    @action
    def tracks(self, start: NonNegativeInt, end: NonNegativeInt, window: int | None = None) -> Result:
        """Of a part of a stored window, or without one, of the recent readings."""
        if window is None:
            return {"tracks": tracks_of(*self._recorder.recent.part(start, end), self._room)}
        stored = self._window(window)
        return {"tracks": tracks_of(*stored.part(start, end), stored.room or self._room)}

    @action
    def relabel(self, window: int, label: Name) -> Result:
        self._store.write({"relabel": self._window(window).id, "label": label})
        return f"window {window} is now {label}"

    @action
    def trim(self, window: int, start: NonNegativeInt, end: NonNegativeInt) -> Result:
        """Keep only these readings of all that the window has had."""
        if (stored := self._window(window)) is self._recorder.open:
            raise InputError(f"window {window} is still being recorded; end its label first")
        if not start < end <= len(stored.tokens):
            raise InputError(f"the part to keep must lie within the window's {len(stored.tokens) / RATE:g} s")
        self._store.write({"trim": window, "start": start, "end": end})
        return f"window {window} now lasts {stored.readings / RATE:g} s"

    @action
    def discard(self, window: int) -> Result:
        self._recorder.discard(self._window(window).id)
        return f"window {window} is discarded, and can be restored"

    @action
    def restore(self, window: int) -> Result:
        if (room := self._window(window).room) and not room.same_tokens(self._room):
            raise InputError(f"window {window} is of {room}, not of {self._room}")
        self._store.write({"restore": window})
        return f"window {window} is restored"

    @action
    def add_name(self, name: Name) -> Result:
        if len(self._store.contents.names) >= MAX_NAMES:
            raise InputError(f"there are {MAX_NAMES} names, which is the limit")
        self._store.write({"name": name})
        return ""

    @action
    def rename(self, name: str, to: Name | None) -> Result:
        """Rename a behaviour, merge it into another, or with null drop it. The model follows."""
        key = behaviour_key(name)
        if key not in self._store.contents.names:
            raise InputError(f"there is no behaviour {name!r:.60}")
        if not to and self._recorder.open and behaviour_key(self._recorder.open.label) == key:
            self._recorder.label("")
        known = set(map(behaviour_key, self._trainer.behaviours))
        if to and behaviour_key(to) != key:
            to = self._store.contents.spelling(to)
        self._store.write({"rename": name, "to": to, "in_model": key in known})
        if key in known and not to and known.isdisjoint(self._store.contents.names):
            self._trainer.clear()
        elif key in known or self._trainer.learning:
            self._trainer.start()
        return f"{name} is now {to}" if to else f"{name} is removed"

    @action
    def behaviour(self, name: str) -> Result:
        """What the model has learned of it."""
        if not (model := self._trainer.model):
            raise InputError(self._trainer.why_no_model)
        prototypes = model.concepts[model.find(name)].prototypes(EXCERPTS)
        excerpts = [tracks_of(np.array(p.symbols), p.positions, self._room) for p in prototypes]
        return {"sentences": model.sentences(name), "excerpts": excerpts}

    @action
    def clear_model(self) -> Result:
        self._trainer.clear()
        return "the model is cleared"

    @action
    def label_recent(self, label: Name, start: int, end: int | None = None) -> Result:
        """Store recent readings by their numbers. A negative `start` counts back from the newest."""
        newest = self._recorder.recent.end
        return self._label(label, [(start if start >= 0 else newest + start, newest if end is None else end)])

    @action
    def discover(self) -> Result:
        self._suggestions.discover()
        return ""

    @action
    def teach(self, group: int, label: Name) -> Result:
        """Label a suggested group's stretches, and learn."""
        message = self._label(label, self._suggestions.group(group).spans)
        self._trainer.start()
        return message

    @action
    def dismiss(self, group: int) -> Result:
        self._suggestions.dismiss(group)
        return ""

    def _label(self, label: str, spans: list[Span]) -> str:
        return f"{self._recorder.label_recent(label, spans) / RATE:.0f} s are stored as {label}"

    def _window(self, number: int) -> StoredWindow:
        if number not in self._store.contents.windows:
            raise InputError(f"there is no window {number}")
        return self._store.contents.windows[number]

"""The picture of a behaviour's automata, drawn from the learner's model file by the code of the reports."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from lab_common.errors import InputError
from mdl_learner.live.job import Job


class AutomataPictures:
    """One is drawn at a time, in a process of its own, so that the page stays small and Stop stays quick."""

    def __init__(self, model: Callable[[], dict[str, str] | None]) -> None:
        """`model` gives what the learner last published of it."""
        self._model = model
        self._turn = asyncio.Lock()

    async def draw(self, behaviour: str) -> str:
        async with self._turn:
            if not (model := self._model()):
                raise InputError("there is no model")
            call = partial(_svg, Path(model["path"]), model["digest"], behaviour)
            return await asyncio.to_thread(Job(call, str).result)


def _svg(path: Path, expected: str, behaviour: str) -> str:
    from mdl_learner.live.learning import digest
    from mdl_learner.recognition import Model

    if not path.exists() or digest(model := Model.load(path)) != expected:
        raise InputError(f"the model that is in use is not the file {path} on the page's machine")
    return model.to_svg([model.find(behaviour)])

"""The parameters of the mdl_learner node."""

from typing import Literal

from pydantic import Field

from lab_common.settings import Settings
from mdl_learner.recordings.dataset import MAX_SILENCE


class LearnerSettings(Settings):
    model: str = Field(
        "", description="The model to load at start, and to save to. Empty: model.json in the state folder."
    )
    windows: str = Field(
        "", description="Where labelled windows are stored. Empty: windows.jsonl in the state folder."
    )
    room: str = Field(
        "", description="A YAML file with the room's size, grid and robots. Empty: the default."
    )
    method: Literal["weighted", "paper"] = Field(
        "weighted", description="How to learn. A model that you give the node keeps its own method."
    )
    token_timeout: float = Field(
        MAX_SILENCE,
        gt=0,
        description="Seconds without a token that end a window and make the result unknown.",
    )

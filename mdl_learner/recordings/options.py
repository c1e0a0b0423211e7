"""What a user may say about how to read a recording."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lab_common.errors import InputError
from lab_common.room import Room, Up
from mdl_learner.recordings.timing import MAX_RATE, MIN_RATE

Progress = Callable[[float, float], None]  # (done, total)


def no_progress(done: float, total: float) -> None:
    """For callers that show none."""


@dataclass(frozen=True)
class ReadOptions:
    room: Room | None = None  # None: the room that the recording names, or else the default room
    plain: bool = False  # never take the symbols for room tokens
    labels: Path | None = None  # a table of start, end and label, in place of the recording's own labels
    token_topic: str | None = None  # None: room/token, in any namespace
    label_topic: str | None = None  # None: behaviour/label, in the tokens' namespace
    pose_topics: tuple[str, ...] = ()  # each robot's name, pose topic or tf frame, in order; not tokens
    rate: float | None = None  # rows or tokens in a second of the robots' time, where the file does not say
    observation: str | None = None  # the recording in the file of labels, where it labels several
    motion: bool = False  # the model reads positions, which need not fit its room

    def __post_init__(self) -> None:
        if self.rate is not None and not MIN_RATE <= self.rate <= MAX_RATE:
            raise InputError(f"the rate must be {MIN_RATE:g} to {MAX_RATE:g} a second (got {self.rate:g})")

    @property
    def robots(self) -> tuple[str, ...]:
        """The names to look for in a recording."""
        return self.room.robots if self.room else ()

    @property
    def up(self) -> Up:
        """The vertical axis of a recording that does not show its own."""
        return self.room.up if self.room else "z"

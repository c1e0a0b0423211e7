"""What to publish for a recording, reading by reading."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import Field

from lab_common.errors import InputError
from lab_common.files import user_path
from lab_common.room import GAP, Room
from lab_common.settings import Settings
from mdl_learner.recordings import ReadOptions
from mdl_learner.recordings.reader import assemble, read_stream


class ReplaySettings(Settings):
    bag: str = Field("", description="The recording: a rosbag2 folder, or a .mcap or .db3 file, or a table.")
    rate: float = Field(1.0, ge=0.25, le=100, description="The speed, as a multiple of real time.")
    room: str = Field(
        "", description="A YAML file with the room. Empty: the recording's own, or one that fits."
    )
    labels: str = Field("", description="A CSV of start, end and label, in place of the recording's labels.")
    token_topic: str = Field(
        "", description="The bag's topic of tokens. Empty: room/token, in any namespace."
    )
    label_topic: str = Field("", description="The bag's topic of labels. Empty: behaviour/label.")
    robots: list[str] = Field([], description="Each robot's name, pose topic or tf frame. Empty: all.")


class Cue(NamedTuple):
    labels: Sequence[str]  # to publish before the token
    token: int
    positions: Sequence[Sequence[float]] = ()  # x and y of each robot, NaN where unseen
    is_reading: bool = True


class Script:
    """The recording as the reader sees it, so that the learner stores the windows that reading it gives."""

    def __init__(self, settings: ReplaySettings) -> None:
        if not settings.bag:
            raise InputError("set the parameter `bag` to the recording to replay")
        path = user_path(settings.bag)
        options = ReadOptions(
            room=Room.load(settings.room) if settings.room else None,
            labels=user_path(settings.labels) if settings.labels else None,
            token_topic=settings.token_topic or None,
            label_topic=settings.label_topic or None,
            pose_topics=tuple(settings.robots),
        )
        self._stream = stream = read_stream(path, options)
        data = assemble([stream], options, options.room or stream.room or (Room() if stream.names else None))
        assert isinstance(data.alphabet, Room)
        self.room, self.notes = data.alphabet, data.notes
        self.readings = len(stream.symbols)
        self._positions = stream.positions

    def steps(self) -> Iterator[Cue]:
        """A jump in time becomes one GAP. Each new recording is labelled afresh."""
        labels, breaks = dict(self._stream.labels), set(self._stream.breaks)
        recordings = {start for start, _ in self._stream.recordings}
        label = ""
        for reading, token in enumerate(self._stream.symbols):
            if reading and (reading in breaks or reading in recordings):
                yield Cue([""] if reading in recordings else [], GAP, is_reading=False)
            texts = [""] if labels.get(reading) == label else []  # or else the repeat would change nothing
            label = labels.get(reading, label)
            if reading in labels or reading in recordings or not reading:
                texts.append(label)
            positions = () if self._positions is None else self._positions[reading].tolist()
            yield Cue(texts, int(token), positions)

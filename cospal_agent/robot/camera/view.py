"""What the camera made of one frame. As JSON, it is the message of `board_camera/view`."""

from typing import Protocol

from pydantic import BaseModel

from cospal_agent.games.sorter.board import Cell

VIEW_TOPIC, LOOK_TOPIC, PICTURE_TOPIC = (f"board_camera/{name}" for name in ("view", "look", "picture"))


class TagFinding(BaseModel, frozen=True):
    """A piece whose tag is in the picture. Without a `cell`, `trouble` says why."""

    cell: Cell | None = None
    orientation: int | None = None
    pose: tuple[float, float, float, float] | None = None  # x, y, z and yaw of its top, in the board's frame
    trouble: str = ""
    lost: bool = False  # the picture is clear, and shows that it is in no cell


class View(BaseModel, frozen=True):
    stamp: float
    camera: tuple[float, float, float] | None = None  # its place in the board's frame; if not, see `trouble`
    trouble: str = ""
    noise: float = 0.0  # of a piece's height, m
    pieces: dict[str, TagFinding] = {}


class Camera(Protocol):
    def now(self) -> float:
        """The present, on the clock that stamps the frames."""

    def view(self) -> View:
        """The newest. HardwareFault if it is missing or stale."""

    def trigger(self) -> None:
        """Ask for a frame. A camera that runs by itself needs no asking."""

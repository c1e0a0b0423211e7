"""The parameters of the `board_camera` node."""

import posixpath

from pydantic import Field

from lab_common.settings import Settings


class CameraSettings(Settings):
    config: str = Field(
        default="", description="Path of the agent's parameter file, for its board, table and tolerances"
    )
    board: str = Field(default="", description="Path of the board's YAML, if not the one that config names")
    image_topic: str = Field(default="image_raw", description="The camera's Image; camera_info is beside it")
    rate: float = Field(default=10.0, gt=0, description="Most frames to read in a second")

    def info_topic(self) -> str:
        return posixpath.join(posixpath.dirname(self.image_topic), "camera_info")

"""The parameters of the `gazebo_bridge` node."""

from typing import Literal

from pydantic import Field

from lab_common.settings import Settings


class GazeboSettings(Settings):
    board: str = Field(default="", description="Path of the board's YAML, the same as the agent's. Required")
    window: bool = Field(default=False, description="Open Gazebo's window")
    speed: float = Field(default=1.0, ge=0.1, le=20, description="Real-time factor to aim for")
    camera: bool = Field(
        default=False, description="Render a view of the table to gazebo_bridge/image; no display needed"
    )
    board_camera: bool = Field(
        default=False, description="Hang a noisy camera over the board, on image_raw and camera_info"
    )
    camera_seed: int = Field(default=0, ge=0, description="Chooses where that camera hangs")
    poses: bool = Field(default=True, description="Publish the pose of each piece")
    arm: Literal["ur5e", "fr3"] = Field(default="ur5e", description="Whose joints the simulated arm has")
    actions: bool = Field(default=False, description="Serve control_msgs' actions in place of the topics")

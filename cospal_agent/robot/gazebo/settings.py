"""The parameters of the `gazebo_bridge` node."""

from pydantic import Field

from lab_common.settings import Settings


class GazeboSettings(Settings):
    board: str = Field(default="", description="Path of the board's YAML, the same as the agent's. Required")
    window: bool = Field(default=False, description="Open Gazebo's window")
    speed: float = Field(default=1.0, ge=0.1, le=20, description="Real-time factor to aim for")
    camera: bool = Field(
        default=False, description="Render a view of the table to gazebo_bridge/image; no display needed"
    )

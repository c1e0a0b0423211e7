"""What the page knows of the board's camera."""

import base64
import math
from typing import Any

from cospal_agent.robot.camera.view import View

LIFE = 8.0  # seconds for which a frame counts; an idle Gazebo renders one every four
MAX_PICTURE_BYTES = 1_000_000


class CameraState:
    def __init__(self) -> None:
        self._view: dict[str, Any] | None = None
        self._picture: str | None = None
        self._viewed = self._pictured = -math.inf

    def view(self, text: str, now: float) -> None:
        """ValueError if the text is not a view."""
        self._view, self._viewed = View.model_validate_json(text).model_dump(), now

    def picture(self, jpeg: bytes, now: float) -> None:
        if len(jpeg) > MAX_PICTURE_BYTES:
            raise ValueError(f"larger than the limit of {MAX_PICTURE_BYTES:,} bytes")
        self._picture, self._pictured = base64.b64encode(jpeg).decode(), now

    def parts(self, now: float) -> dict[str, Any]:
        """The picture goes with the other parts, and so only to a browser that has the token."""
        return {
            "camera": self._view if now - self._viewed <= LIFE else None,
            "picture": self._picture if now - self._pictured <= LIFE else None,
        }

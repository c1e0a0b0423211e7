"""A frame with what was found in it, for people to look at."""

from collections.abc import Iterable

import cv2
import numpy as np

from cospal_agent.robot.camera.detection import Detection
from cospal_agent.robot.camera.tags import Tags
from cospal_agent.robot.camera.view import View

WIDTH = 960  # pixels; about 50 kB as JPEG
BLUE, GREEN, ORANGE = (230, 150, 40), (110, 220, 60), (0, 150, 255)  # as blue, green, red


def annotated(
    frame: np.ndarray, detections: Iterable[tuple[int, Detection]], tags: Tags, view: View
) -> bytes:
    """A JPEG: the board's tags in blue, pieces with their cells in green, and those in doubt in orange."""
    scale = WIDTH / frame.shape[1]
    picture = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    for tag, detection in detections:
        corners = detection.corners * scale
        outline = np.round(corners + (corners - corners.mean(0)) * 0.45).astype(np.int32)
        found = view.pieces.get(name := tags.names.get(tag, ""))
        colour = BLUE if not name else GREEN if found and found.cell else ORANGE
        cv2.polylines(picture, [outline], True, colour, 2 if name else 1, cv2.LINE_AA)
        if name:
            _label(picture, [name, str(found.cell) if found and found.cell else "?"], outline, colour)
    return cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, 80))[1].tobytes()


def _label(picture: np.ndarray, lines: list[str], outline: np.ndarray, colour: tuple[int, int, int]) -> None:
    font, size, bottom = cv2.FONT_HERSHEY_SIMPLEX, 0.45, int(outline[:, 1].max()) + 2
    for line in lines:
        (width, height), below = cv2.getTextSize(line, font, size, 1)
        left = int(outline[:, 0].mean()) - width // 2
        cv2.rectangle(
            picture, (left - 2, bottom), (left + width + 2, bottom + height + below + 2), (0, 0, 0), -1
        )
        cv2.putText(picture, line, (left, bottom + height + 2), font, size, colour, 1, cv2.LINE_AA)
        bottom += height + below + 2

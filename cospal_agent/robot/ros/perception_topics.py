"""The sources of perception on ROS topics: a pose for each piece, or the views of `board_camera`."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from geometry_msgs.msg import PoseStamped
from pydantic import ValidationError
from rclpy.node import Node
from std_msgs.msg import Empty, String

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.camera.memory import CameraMemory
from cospal_agent.robot.camera.view import LOOK_TOPIC, VIEW_TOPIC, View
from cospal_agent.robot.perception import Perception
from cospal_agent.robot.ros.feeds import Feed, JointFeed
from cospal_agent.robot.settings import PhysicalSettings, TrackerSettings
from cospal_agent.robot.tracking import PieceSighting, PoseTracking
from cospal_agent.world import HardwareFault


def connect_perception(
    node: Node, settings: PhysicalSettings, board: Board, joints: JointFeed | None
) -> Perception:
    """The source must be stamped by the same clock as the arm's `joints`, if it has any."""
    table, tracker = settings.table, settings.tracker
    now = joints.now if joints else time.time
    if tracker.source == "camera":
        return CameraMemory(board, TopicCamera(node, tracker, now), table, tracker)
    names = [piece.name for piece in board.pieces]
    return PoseTracking(board, TopicTracker(node, names, tracker, now), table, tracker)


class PoseFeed(Feed):
    def __init__(self, node: Node, topic: str, piece: str) -> None:
        super().__init__(node, PoseStamped, topic, [piece], depth=1)

    def values(self, message: PoseStamped) -> Iterator[tuple[str, tuple]]:
        point, turn = message.pose.position, message.pose.orientation
        position, quaternion = (point.x, point.y, point.z), (turn.x, turn.y, turn.z, turn.w)
        if math.hypot(*position) < 1e6 and 0.5 < math.hypot(*quaternion) < 2:  # a lost marker gives nan or 0
            yield self._names[0], (position, quaternion)


class TopicTracker:
    """A PoseStamped topic for each piece."""

    def __init__(
        self, node: Node, pieces: Sequence[str], settings: TrackerSettings, now: Callable[[], float]
    ) -> None:
        self._feeds = {name: PoseFeed(node, settings.topic.replace("{piece}", name), name) for name in pieces}
        self._stale_after, self.now = settings.stale_after, now

    def sightings(self) -> dict[str, PieceSighting]:
        now, sightings = self.now(), {}
        for name, feed in self._feeds.items():
            (heard,) = feed.fresh([name], self._stale_after)
            if abs(now - heard.stamp) > self._stale_after:
                now = self.now()  # this thread may have been held up since it read the clock
            if abs(lag := now - heard.stamp) > self._stale_after:
                raise HardwareFault(
                    f"{name} is stale: its stamp on {feed.topic} is {abs(lag):.1f} s from the arm's time. "
                    "The tracker is late, or the clocks differ"
                )
            sightings[name] = PieceSighting(heard.stamp, *heard.value)
        return sightings


class ViewFeed(Feed):
    NAME = "the camera"

    def __init__(self, node: Node) -> None:
        super().__init__(node, String, VIEW_TOPIC, [self.NAME], depth=1)

    def stamp(self, message: String) -> float:
        return next((view.stamp for _, view in self.values(message)), 0.0)

    def values(self, message: String) -> Iterator[tuple[str, View]]:
        with suppress(ValidationError):
            yield self.NAME, View.model_validate_json(message.data)


class TopicCamera:
    def __init__(self, node: Node, settings: TrackerSettings, now: Callable[[], float]) -> None:
        self._views, self._looks = ViewFeed(node), node.create_publisher(Empty, LOOK_TOPIC, 1)
        self._stale_after, self.now = settings.stale_after, now

    def view(self) -> View:
        (heard,) = self._views.fresh([ViewFeed.NAME], self._stale_after)
        if (lead := heard.stamp - self.now()) > self._stale_after:  # an old frame would pass for a new one
            raise HardwareFault(f"the camera's stamps are {lead:.1f} s ahead of the arm's: the clocks differ")
        return heard.value

    def trigger(self) -> None:
        self._looks.publish(Empty())

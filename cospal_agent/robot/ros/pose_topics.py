"""The poses of pieces, on ROS topics."""

import math
import time
from collections.abc import Iterator, Sequence

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node

from cospal_agent.robot.perception import Sighting
from cospal_agent.robot.ros.feeds import Feed, JointFeed
from cospal_agent.robot.settings import TrackerSettings
from cospal_agent.world import HardwareFault


class PoseFeed(Feed):
    def __init__(self, node: Node, topic: str, piece: str) -> None:
        super().__init__(node, PoseStamped, topic, [piece], depth=1)

    def values(self, message: PoseStamped) -> Iterator[tuple[str, tuple]]:
        point, turn = message.pose.position, message.pose.orientation
        position, quaternion = (point.x, point.y, point.z), (turn.x, turn.y, turn.z, turn.w)
        if math.hypot(*position) < 1e6 and 0.5 < math.hypot(*quaternion) < 2:  # a lost marker gives nan or 0
            yield self._names[0], (position, quaternion)


class TopicTracker:
    """A PoseStamped topic for each piece, stamped by the same clock as the arm's `joints`, if it has any."""

    def __init__(
        self, node: Node, pieces: Sequence[str], settings: TrackerSettings, joints: JointFeed | None
    ) -> None:
        self._feeds = {name: PoseFeed(node, settings.topic.replace("{piece}", name), name) for name in pieces}
        self._stale_after, self._joints = settings.stale_after, joints

    def now(self) -> float:
        return self._joints.now() if self._joints else time.time()

    def sightings(self) -> dict[str, Sighting]:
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
            sightings[name] = Sighting(heard.stamp, *heard.value)
        return sightings

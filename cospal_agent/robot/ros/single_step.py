"""Single-step mode on ROS: the services that allow a move, and its picture for RViz."""

from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import Point, Pose, Vector3
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker, MarkerArray

from cospal_agent.robot.stepping import NextMove, SingleStep
from cospal_agent.ros.markers import FRAME
from lab_common.node import LATCHED

AMBER = ColorRGBA(r=1.0, g=0.65, b=0.0, a=1.0)
ARROW = Vector3(
    x=0.005, y=0.012, z=0.0
)  # metres across the shaft and the head; RViz chooses the head's length
LETTERS = 0.02  # their height in metres


class SingleStepServices:
    def __init__(self, node: Node, single_step: SingleStep, pitch: float) -> None:
        self._single_step, self._pitch = single_step, pitch
        self._markers = node.create_publisher(MarkerArray, "cospal_agent/next_move", LATCHED)
        self._shown: NextMove | None = None
        node.create_service(Trigger, "cospal_agent/step", partial(_serve, single_step.step))
        node.create_service(Trigger, "cospal_agent/resume", partial(_serve, single_step.resume))

    def show(self) -> dict[str, Any]:
        """Publish the waiting move if it is new, and give what the agent's progress should say of it."""
        move = self._single_step.next_move
        if move is not self._shown:
            self._shown = move
            self._markers.publish(_markers(move))
        fields: dict[str, Any] | None = {"text": move.text} if move else None
        if move and move.line:
            start, end = ([round(at / self._pitch, 2) for at in pose[:2]] for pose in move.line)
            fields = {"text": move.text, "from": start, "to": end}
        return {"single_step": self._single_step.is_on, "next_move": fields}


def _serve(
    press: Callable[[], str], _request: Trigger.Request, response: Trigger.Response
) -> Trigger.Response:
    response.success, response.message = True, press()
    return response


def _markers(move: NextMove | None) -> MarkerArray:
    marker = partial(Marker, header=Header(frame_id=FRAME), color=AMBER)
    markers = [marker(ns="clear", action=Marker.DELETEALL)]
    if move:
        ends = [Point(x=float(pose.x), y=float(pose.y), z=float(pose.z)) for pose in move.line or ()]
        start, end = ends or (Point(), Point())
        above = Pose(position=Point(x=end.x, y=end.y, z=max(start.z, end.z) + LETTERS))
        markers.append(
            marker(
                ns="text", type=Marker.TEXT_VIEW_FACING, pose=above, scale=Vector3(z=LETTERS), text=move.text
            )
        )
        if start != end:
            markers.append(marker(ns="line", type=Marker.ARROW, points=[start, end], scale=ARROW))
    return MarkerArray(markers=markers)

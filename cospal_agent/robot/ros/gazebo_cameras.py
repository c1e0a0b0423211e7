"""Gazebo's cameras on the topics of `gazebo_bridge`."""

import time
from collections.abc import Callable
from typing import Any

from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.camera.settings import CameraSettings
from cospal_agent.robot.camera.view import LOOK_TOPIC
from cospal_agent.robot.gazebo import cameras, scene
from cospal_agent.robot.gazebo.settings import GazeboSettings
from cospal_agent.robot.gazebo.simulator import Simulator
from cospal_agent.robot.ros.images import stamp
from lab_common.node import LabNode

IDLE_PERIOD = 4.0  # seconds between frames that nobody has asked for, which keep the page and the health live


class CameraTopics:
    def __init__(
        self,
        node: LabNode,
        gazebo: Simulator,
        board: Board,
        settings: GazeboSettings,
        may_publish: Callable[[], bool],
    ) -> None:
        self._gazebo, self._may_publish = gazebo, may_publish
        if settings.camera:
            onlooker = node.create_publisher(Image, "~/image", 1)
            gazebo.on_image(cameras.ONLOOKER, lambda at, frame: onlooker.publish(_image(at, frame.data)))
        if not settings.board_camera:
            return
        topics = CameraSettings()
        self._images = node.create_publisher(Image, topics.image_topic, 1)
        self._infos = node.create_publisher(CameraInfo, topics.info_topic(), 1)
        self._mounts = cameras.mounts(settings.camera_seed, scene.middle(board))
        next(self._mounts)  # where it hangs now
        self._triggered, self._grain = 0.0, cameras.SensorNoise(settings.camera_seed)
        gazebo.on_image(cameras.BOARD_CAMERA, self._publish)
        node.create_subscription(Empty, LOOK_TOPIC, lambda _: self._trigger(), 1)
        node.create_timer(IDLE_PERIOD / 4, self._idle, clock=node.steady_clock)
        node.create_service(Trigger, "~/knock", self._knock)

    def _trigger(self) -> None:
        self._triggered = time.monotonic()
        self._gazebo.trigger()

    def _idle(self) -> None:
        if time.monotonic() > self._triggered + IDLE_PERIOD:
            self._trigger()

    def _publish(self, seconds: float, frame: Any) -> None:
        if self._may_publish():
            image = _image(seconds, self._grain.added_to(frame.data))
            size = {"width": image.width, "height": image.height}
            self._infos.publish(CameraInfo(header=image.header, k=cameras.intrinsics(), **size))
            self._images.publish(image)

    def _knock(self, _request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._gazebo.place({cameras.BOARD_CAMERA: next(self._mounts)})
        response.success, response.message = True, "the camera hangs somewhere else"
        return response


def _image(seconds: float, pixels: bytes) -> Image:
    message = Image(width=cameras.WIDTH, height=cameras.HEIGHT, step=cameras.WIDTH * 3, encoding="rgb8")
    message.header.stamp = stamp(seconds)
    message.data.frombytes(pixels)
    return message

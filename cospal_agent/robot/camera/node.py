"""The `board_camera` node: a camera's frames in, and what each shows of the board out."""

import math
import time
from collections.abc import Iterator

import cv2
from rclpy.exceptions import NameValidationException
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import String

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.camera.lens import Lens
from cospal_agent.robot.camera.picture import annotated
from cospal_agent.robot.camera.reader import Reader
from cospal_agent.robot.camera.settings import CameraSettings
from cospal_agent.robot.camera.view import PICTURE_TOPIC, VIEW_TOPIC, View
from cospal_agent.robot.parameter_file import RobotParameters, read_parameters
from cospal_agent.robot.ros.images import to_bgr
from cospal_agent.robot.settings import required
from lab_common.errors import InputError
from lab_common.files import user_path
from lab_common.health import Health, Level
from lab_common.node import LabNode

PICTURE_PERIOD = 0.5  # seconds


class BoardCamera(LabNode):
    def __init__(self, given: tuple[RobotParameters, Board] | None = None) -> None:
        """`given` stands for the files that `config` and `board` name."""
        super().__init__("board_camera")
        self._settings = settings = self.declare_settings(CameraSettings)
        agent, board = given or _read_files(settings)
        cv2.setNumThreads(1)  # the other cores are the arm's
        self._reader, self._stale_after = Reader(board, agent.table, agent.tracker), agent.tracker.stale_after
        self._info: CameraInfo | None = None
        self._frames: Subscription | None = None
        self._waiting: tuple[bytes, float] | None = None  # the newest frame, and when it came
        self._view: View | None = None
        self._read_at = self._drawn_at = -math.inf
        self._seconds = 0.0  # that the last frame took

        self._views = self.create_publisher(String, VIEW_TOPIC, 1)
        self._pictures = self.create_publisher(CompressedImage, PICTURE_TOPIC, 1)
        try:
            self._topic = self.resolve_topic_name(settings.image_topic)
            self.create_subscription(
                CameraInfo, settings.info_topic(), self._on_info, qos_profile_sensor_data
            )
        except (NameValidationException, RuntimeError):
            raise InputError(f"parameter image_topic: {settings.image_topic!r} is no topic's name") from None
        self.create_timer(0.25, self._subscribe, clock=self.steady_clock)
        self.create_timer(0.25 / settings.rate, self._read_if_due, clock=self.steady_clock)

    def health(self) -> Iterator[Health]:
        if not (view := self._view) or time.monotonic() - self._read_at > self._stale_after:
            yield Health("", Level.ERROR, f"no frames come on {self._topic}")
        elif not view.camera:
            yield Health("", Level.WARN, view.trouble)
        else:
            values = {
                "camera, m": ", ".join(f"{at:.3f}" for at in view.camera),
                "noise of heights, mm": f"{view.noise * 1000:.1f}",
                "a frame, ms": f"{self._seconds * 1000:.0f}",
            }
            yield Health("", Level.OK, f"sees the board and {len(view.pieces)} pieces", values)

    def _subscribe(self) -> None:
        """Reliably if the camera offers it: a large frame seldom arrives whole by best effort."""
        offers = {each.qos_profile.reliability for each in self.get_publishers_info_by_topic(self._topic)}
        reliable = offers == {ReliabilityPolicy.RELIABLE}
        qos = QoSProfile(depth=1, reliability=ReliabilityPolicy["RELIABLE" if reliable else "BEST_EFFORT"])
        if offers and not (self._frames and self._frames.qos_profile.reliability == qos.reliability):
            if self._frames:
                self.destroy_subscription(self._frames)
            self._frames = self.create_subscription(Image, self._topic, self._on_frame, qos, raw=True)

    def _on_info(self, info: CameraInfo) -> None:
        self._info = info

    def _on_frame(self, data: bytes) -> None:
        self._waiting = data, time.time()
        self._read_if_due()

    def _read_if_due(self) -> None:
        if not self._waiting or time.monotonic() < self._read_at + 1 / self._settings.rate:
            return
        (data, received), self._waiting = self._waiting, None
        self._read_at = time.monotonic()
        image = deserialize_message(data, Image)
        stamp = image.header.stamp.sec + image.header.stamp.nanosec / 1e9 or received
        frame, detections = None, []
        try:
            frame = to_bgr(image)
            self._view = self._reader.read(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), self._lens(image), stamp)
            detections = self._reader.detections
        except InputError as error:
            self._view = View(stamp=stamp, trouble=f"{self._topic}: {error}")
        self._seconds = time.monotonic() - self._read_at
        self._views.publish(String(data=self._view.model_dump_json()))
        is_wanted = (
            self._pictures.get_subscription_count() and self._read_at > self._drawn_at + PICTURE_PERIOD
        )
        if frame is not None and is_wanted:
            self._drawn_at = self._read_at
            jpeg = annotated(frame, detections, self._reader.tags, self._view)
            self._pictures.publish(CompressedImage(header=image.header, format="jpeg", data=jpeg))

    def _lens(self, image: Image) -> Lens:
        if not (info := self._info):
            raise InputError(f"no calibration has come on {self._settings.info_topic()}")
        lens = Lens.from_info(info.k, info.d, info.distortion_model)
        if (info.width, info.height) != (image.width, image.height):
            raise InputError(
                f"the calibration is for {info.width} x {info.height} pixels, "
                f"and the frames have {image.width} x {image.height}"
            )
        return lens


def _read_files(settings: CameraSettings) -> tuple[RobotParameters, Board]:
    agent = read_parameters(user_path(settings.config)) if settings.config else RobotParameters()
    return agent, Board.load(required(settings.board or agent.board, "board"))

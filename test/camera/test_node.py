"""The board_camera node on real topics, and its card on the page."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy")

from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import String

from benchmarks.camera_renderer import draw, expose, lay_out
from cospal_agent.robot.ros.images import ENCODINGS, to_bgr
from lab_common.errors import InputError
from test.arm.fake_table import BOARD, CONFIG
from test.camera.rig import OVERHEAD
from test.page.conftest import browser, start_page, tab  # noqa: F401


def image_of(pixels, encoding, padding=0):
    height, width = pixels.shape[:2]
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (0, padding)))
    image = Image(height=height, width=width, step=rows.shape[1], encoding=encoding)
    image.data.frombytes(rows.tobytes())
    return image


def frame(shot, poses):
    grey = expose(draw(BOARD, poses, shot), shot, np.random.default_rng(0))
    return image_of(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), "rgb8")


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_grey_stays_grey_in_every_encoding_with_padded_rows(encoding):
    pixels = np.full((4, 6, ENCODINGS[encoding][0]), 128, np.uint8)
    assert to_bgr(image_of(pixels, encoding, padding=5)) == pytest.approx(np.full((4, 6, 3), 128), abs=3)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (Image(encoding="16UC1"), "'16UC1' is not one of mono8"),
        (Image(encoding="rgb8", width=9, height=9, step=27), "0 bytes are no image of 9 x 9"),
    ],
)
def test_an_image_that_cannot_be_read_is_named(image, cause):
    with pytest.raises(InputError, match=cause):
        to_bgr(image)


def test_the_node_names_what_is_missing_reads_the_board_and_shows_it_on_the_page(ros, start_page, tab):  # noqa: F811
    from playwright.sync_api import expect

    node = ros.start(
        "cospal_agent.robot.camera", {"board": CONFIG / "gazebo_board.yaml", "image_topic": "cam/image"}
    )
    tab.goto(start_page().url)
    ros.says("board_camera", "no frames come on")
    expect(tab.locator("#camera")).to_contain_text("No frames come from the camera")

    views, poses = ros.listen(String, "board_camera/view"), lay_out(BOARD, np.random.default_rng(0))
    images, infos = (
        ros.publisher(Image, "cam/image", 1),
        ros.publisher(CameraInfo, "cam/camera_info", qos_profile_sensor_data),
    )
    sent = {images: frame(OVERHEAD, poses)}
    ros.node.create_timer(0.2, lambda: [publisher.publish(message) for publisher, message in sent.items()])

    def shows(condition):
        return ros.wait(lambda: views and condition(view := json.loads(views[-1].data)) and view)

    shows(lambda view: "no calibration has come" in view["trouble"])
    sent[infos] = CameraInfo(width=960, height=540)
    shows(lambda view: "is not calibrated" in view["trouble"])
    sent[infos] = CameraInfo(width=640, height=480, k=OVERHEAD.lens().matrix.ravel())
    shows(lambda view: "calibration is for 640 x 480" in view["trouble"])
    sent[infos].width, sent[infos].height = OVERHEAD.size
    view = shows(lambda view: view["camera"])
    assert view["camera"] == pytest.approx(OVERHEAD.place, abs=0.002)
    cells = {name: tuple(found["cell"]) for name, found in view["pieces"].items()}
    assert cells == {piece.name: piece.cell for piece in BOARD.tops.values()}

    knocked = replace(OVERHEAD, place=(0.2, 0.35, 0.9), roll=0.2)
    sent[images] = frame(knocked, {**poses, "bar_1": (0.11, 0.09, 0.036, 0.0)})
    shows(lambda view: view["camera"] == pytest.approx(knocked.place, abs=0.002))
    ros.wait(lambda: "bar_1 is 20 mm from the centre" in tab.locator("#camera").inner_text())
    expect(tab.locator("#camera")).to_contain_text("cross_1 is at (1, 5, 2), with orientation 1")
    ros.wait(lambda: tab.locator("#camera canvas").get_attribute("width") == "960")
    node.stop()

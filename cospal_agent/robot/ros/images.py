"""ROS's images as arrays, without cv_bridge, which is built for one OpenCV and one NumPy."""

import cv2
import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import Image

from lab_common.errors import InputError

# For each encoding, the bytes of a pixel and its conversion. OpenCV names a Bayer pattern by its second row.
ENCODINGS = {
    "mono8": (1, cv2.COLOR_GRAY2BGR),
    "rgb8": (3, cv2.COLOR_RGB2BGR),
    "bgr8": (3, None),
    "rgba8": (4, cv2.COLOR_RGBA2BGR),
    "bgra8": (4, cv2.COLOR_BGRA2BGR),
    "yuv422": (2, cv2.COLOR_YUV2BGR_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2BGR_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2BGR_YUY2),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2BGR),
}


def to_bgr(image: Image) -> np.ndarray:
    if image.encoding not in ENCODINGS:
        raise InputError(f"the encoding {image.encoding!r} is not one of {', '.join(ENCODINGS)}")
    size, conversion = ENCODINGS[image.encoding]
    if not 0 < image.width * size <= image.step or not 0 < image.height * image.step <= len(image.data):
        raise InputError(f"{len(image.data)} bytes are no image of {image.width} x {image.height} pixels")
    pixels = np.ndarray(
        (image.height, image.width, size), np.uint8, image.data, strides=(image.step, size, 1)
    )
    try:
        return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
    except cv2.error:
        raise InputError(f"an image in {image.encoding} cannot be {image.width} pixels wide") from None


def stamp(seconds: float) -> Time:
    whole, nanoseconds = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=whole, nanosec=nanoseconds)

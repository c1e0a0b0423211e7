"""Serialised messages in bulk, and the few fields that we take from them.

Decoding one message at a time would cost ten times the rest of reading a bag, so the fields are gathered from
their places in the CDR encoding, for a whole batch at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

ENCAPSULATION = 4  # bytes before a message's fields; the second is odd for little-endian
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MAX_MESSAGE_BYTES = 2**16  # of a compressed token, label or pose

TOKEN_TYPES = {
    f"std_msgs/msg/{name}": np.dtype(name.lower())
    for name in ("Int8", "Int16", "Int32", "Int64", "UInt8", "UInt16", "UInt32")
}
TEXT_TYPES = ("std_msgs/msg/String",)
CLOCK_TYPE = "rosgraph_msgs/msg/Clock"
POSE_TYPES = {  # the number of frame names between the stamp and x, y; None where there is no header
    "geometry_msgs/msg/PoseStamped": 1,
    "geometry_msgs/msg/PoseWithCovarianceStamped": 1,
    "geometry_msgs/msg/PointStamped": 1,
    "geometry_msgs/msg/TransformStamped": 2,
    "nav_msgs/msg/Odometry": 2,
    "geometry_msgs/msg/Pose": None,
    "geometry_msgs/msg/Pose2D": None,
    "geometry_msgs/msg/Point": None,
}


class DamagedMessageError(ValueError):
    """A message is too short for its type, or is not CDR."""


@dataclass(frozen=True)
class Batch:
    """Messages of one topic, as slices of one buffer."""

    topic: str
    times: NDArray[np.int64]  # nanoseconds, when each was recorded
    order: NDArray  # grows with the place in the file, across topics
    buffer: NDArray[np.uint8]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]

    @classmethod
    def of(cls, topic: str, times: Sequence[int], order: Sequence[int], data: Sequence[bytes]) -> "Batch":
        sizes = np.fromiter(map(len, data), np.int64, len(data))
        ends = sizes.cumsum()
        buffer = np.frombuffer(b"".join(data), np.uint8)
        return cls(
            topic, np.asarray(times, np.int64), np.asarray(order, np.int64), buffer, ends - sizes, ends
        )

    def payloads(self) -> list[bytes]:
        whole = self.buffer.data
        return [bytes(whole[a:b]) for a, b in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]


def decode(batch: Batch, kind: str) -> NDArray:
    """Tokens, seconds, texts, or rows of x and y, according to the message type."""
    if batch.buffer[batch.starts[0] :][:4].tobytes() == ZSTD_MAGIC:
        batch = _decompressed(batch)
    if kind in TOKEN_TYPES:
        return _field(batch, 0, TOKEN_TYPES[kind]).astype(np.promote_types(TOKEN_TYPES[kind], np.int32))
    if kind == CLOCK_TYPE:
        return _field(batch, 0, np.dtype(np.int32)) + _field(batch, 4, np.dtype(np.uint32)) / 1e9
    return _positions(batch, POSE_TYPES[kind]) if kind in POSE_TYPES else _texts(batch)


def _texts(batch: Batch) -> NDArray[np.object_]:
    sizes = _field(batch, 0, np.dtype(np.uint32)).tolist()  # with the closing zero
    texts = [data[ENCAPSULATION + 4 :][:size] for data, size in zip(batch.payloads(), sizes, strict=True)]
    return np.array([text.rstrip(b"\0").decode(errors="replace") for text in texts], dtype=object)


def _positions(batch: Batch, frame_names: int | None) -> NDArray[np.float64]:
    offset = np.full(len(batch.starts), 0 if frame_names is None else 8)
    for _ in range(frame_names or 0):
        offset += -offset % 4
        offset += 4 + _field(batch, offset, np.dtype(np.uint32)).astype(np.int64)
    offset += -offset % 8
    return np.column_stack([_field(batch, offset + step, np.dtype(np.float64)) for step in (0, 8)])


def _field(batch: Batch, offset: int | NDArray[np.int64], kind: np.dtype) -> NDArray:
    places = batch.starts + ENCAPSULATION + offset
    if (places + kind.itemsize > batch.ends).any() or batch.buffer[batch.starts].any():
        raise DamagedMessageError
    values = gather(batch.buffer, places, kind.newbyteorder("<"))
    return np.where(batch.buffer[batch.starts + 1] & 1, values, values.byteswap())


def gather(buffer: NDArray[np.uint8], places: NDArray[np.int64], kind: np.dtype | str) -> NDArray:
    """The values that start at these bytes of a buffer."""
    count = max(0, len(buffer) - np.dtype(kind).itemsize + 1)
    return np.ndarray(count, kind, buffer.data, strides=(1,))[places]


def _decompressed(batch: Batch) -> Batch:
    import zstandard

    reader = zstandard.ZstdDecompressor().stream_reader
    try:
        data = [reader(payload).read(MAX_MESSAGE_BYTES) for payload in batch.payloads()]
    except zstandard.ZstdError:
        raise DamagedMessageError from None
    return Batch.of(batch.topic, batch.times.tolist(), batch.order.tolist(), data)

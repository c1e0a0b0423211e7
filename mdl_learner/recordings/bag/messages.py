"""A bag's messages in batches, and the values of those that are not poses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import zstandard
from numpy.typing import NDArray

from lab_common.poses.cdr import ENCAPSULATION, DamagedMessageError, Messages
from lab_common.room import MAX_ROBOTS

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MAX_MESSAGE_BYTES = 2**16  # of a compressed token, label, pose or set of transforms

TOKEN_TYPES = {
    f"std_msgs/msg/{name}": np.dtype(name.lower())
    for name in ("Int8", "Int16", "Int32", "Int64", "UInt8", "UInt16", "UInt32")
}
TEXT_TYPES = ("std_msgs/msg/String",)
CLOCK_TYPE = "rosgraph_msgs/msg/Clock"
POSITIONS_TYPE = "std_msgs/msg/Float64MultiArray"


class Batch(NamedTuple):
    """Messages of one topic."""

    topic: str
    times: NDArray[np.int64]  # nanoseconds, when each was recorded
    order: NDArray  # grows with the place in the file, across topics
    messages: Messages

    @classmethod
    def of(cls, topic: str, times: Sequence[int], order: Sequence[int], data: Sequence[bytes]) -> "Batch":
        return cls(topic, np.asarray(times, np.int64), np.asarray(order, np.int64), Messages.of(data))


def decode(messages: Messages, kind: str) -> NDArray:
    """Tokens, seconds, texts, or rows of coordinates, according to the message type."""
    if kind in TOKEN_TYPES:
        return messages.field(0, TOKEN_TYPES[kind]).astype(np.promote_types(TOKEN_TYPES[kind], np.int32))
    if kind == CLOCK_TYPE:
        return messages.seconds(0)
    return _coordinates(messages) if kind == POSITIONS_TYPE else _texts(messages)


def decompressed(messages: Messages) -> Messages:
    """A recorder may compress each message by itself."""
    if messages.buffer[messages.starts[0] :][:4].tobytes() != ZSTD_MAGIC:
        return messages
    reader = zstandard.ZstdDecompressor().stream_reader
    try:
        return Messages.of([reader(payload).read(MAX_MESSAGE_BYTES) for payload in messages.payloads()])
    except zstandard.ZstdError:
        raise DamagedMessageError from None


def _texts(messages: Messages) -> NDArray[np.object_]:
    sizes = messages.field(0, np.uint32).tolist()  # with the closing zero
    texts = [data[ENCAPSULATION + 4 :][:size] for data, size in zip(messages.payloads(), sizes, strict=True)]
    return np.array([text.rstrip(b"\0").decode(errors="replace") for text in texts], dtype=object)


def _coordinates(messages: Messages) -> NDArray[np.float64]:
    """Arrays with no layout, as the bridge sends them, padded with NaN to the limit of robots."""
    dimensions, _, sizes = messages.fields(0, np.uint32, 3).T
    rows = np.full((len(messages), 2 * MAX_ROBOTS), np.nan)
    for size in np.unique(sizes[(sizes > 0) & (sizes <= 2 * MAX_ROBOTS)]).tolist():
        own = (sizes == size) & (dimensions == 0)
        rows[own, :size] = messages[own].fields(16, np.float64, size)
    return rows

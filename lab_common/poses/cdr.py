"""Serialised ROS messages in bulk.

Decoding one message at a time would cost ten times the rest of reading a bag, so fields are gathered from
their places in the CDR encoding, for many messages at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike, NDArray

Ints = NDArray[np.int64]

ENCAPSULATION = 4  # bytes before a message's fields; the second is odd for little-endian
MAX_NAME = 256  # bytes of a frame's name


class DamagedMessageError(ValueError):
    """A message is too short for its type, or is not CDR."""


@dataclass(frozen=True)
class Messages:
    """Messages of one type, as slices of one buffer. Offsets count from each message's first field."""

    buffer: NDArray[np.uint8]
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, payloads: Sequence[bytes]) -> "Messages":
        sizes = np.fromiter(map(len, payloads), np.int64, len(payloads))
        ends = sizes.cumsum()
        return cls(np.frombuffer(b"".join(payloads), np.uint8), ends - sizes, ends)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: NDArray) -> "Messages":
        return Messages(self.buffer, self.starts[rows], self.ends[rows])

    def payloads(self) -> list[bytes]:
        whole = self.buffer.data
        return [bytes(whole[a:b]) for a, b in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]

    def fields(self, offsets: int | Ints, kind: DTypeLike, count: int) -> NDArray:
        """`count` numbers in a row from each message, shaped (messages, count)."""
        kind = np.dtype(kind).newbyteorder("<")
        places = self.starts + ENCAPSULATION + offsets
        if (places + kind.itemsize * count > self.ends).any() or self.buffer[self.starts].any():
            raise DamagedMessageError
        values = gather(self.buffer, places, f"V{kind.itemsize * count}").view(kind).reshape(-1, count)
        if (big_endian := self.buffer[self.starts + 1] & 1 == 0).any():
            values[big_endian] = values[big_endian].byteswap()
        return values

    def field(self, offsets: int | Ints, kind: DTypeLike) -> NDArray:
        return self.fields(offsets, kind, 1)[:, 0]

    def seconds(self, offsets: int | Ints) -> NDArray[np.float64]:
        """A builtin_interfaces/Time from each message."""
        whole, nanoseconds = self.fields(offsets, np.int32, 2).T
        return whole + nanoseconds / 1e9

    def after_string(self, offsets: Ints) -> Ints:
        """The offsets past the strings at `offsets`, aligned for another."""
        return aligned(offsets + 4 + self.field(offsets, np.uint32), 4)

    def names(self, offsets: Ints) -> tuple[NDArray[np.intp], list[str]]:
        """The short strings at `offsets`, as an index for each message into the distinct ones."""
        sizes = self.field(offsets, np.uint32).astype(np.int64)  # with the closing zero
        places = self.starts + ENCAPSULATION + offsets + 4
        width = int(aligned(sizes, 8).max(initial=8))
        if width > MAX_NAME or (places + sizes > self.ends).any():
            raise DamagedMessageError
        buffer = self.buffer
        if places.max() + width > len(buffer):
            buffer = np.pad(buffer, (0, width))
        letters = gather(buffer, places, f"V{width}").view(np.uint8).reshape(-1, width)
        letters *= np.arange(width) < sizes[:, None]
        # Sorting one 64-bit digest a name is several times faster than sorting the names.
        digests = np.zeros(len(letters), np.uint64)
        for word in letters.view(np.uint64).T:
            digests = (digests ^ digests >> np.uint64(29) ^ word) * np.uint64(0x9E3779B97F4A7C15)
        _, firsts, indices = np.unique(digests, return_index=True, return_inverse=True)
        return indices, [bytes(letters[row]).rstrip(b"\0").decode(errors="replace") for row in firsts]


def aligned(offsets: Ints, size: int) -> Ints:
    return offsets + -offsets % size


def gather(buffer: NDArray[np.uint8], places: Ints, kind: DTypeLike) -> NDArray:
    """The values that start at these bytes of a buffer."""
    count = max(0, len(buffer) - np.dtype(kind).itemsize + 1)
    return np.ndarray(count, kind, buffer.data, strides=(1,))[places]

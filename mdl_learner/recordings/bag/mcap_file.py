"""A bag's .mcap file: through its index, or record by record where it has none, as when it was cut off."""

import io
import struct
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path

import lz4.frame
import numpy as np
import zstandard
from mcap.data_stream import ReadDataStream
from mcap.exceptions import EndOfFile, McapError
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, ChunkIndex, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader
from mcap.summary import Summary

from lab_common.errors import InputError
from lab_common.poses.cdr import Messages, gather
from mdl_learner.recordings.bag.messages import Batch

MAGIC = b"\x89MCAP0\r\n"
MAX_CHUNK_BYTES = 2**28  # uncompressed; recorders write about a megabyte
BATCH = 20_000  # messages
RECORD_HEAD = 9  # bytes: opcode and length
MESSAGE_HEAD = RECORD_HEAD + 22  # and channel, sequence, log time and publish time
DAMAGE = (McapError, struct.error, ValueError, IndexError, OverflowError, RuntimeError, zstandard.ZstdError)


class McapFile:
    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.damaged = False
        self._file = stack.enter_context(path.open("rb"))
        self._size = path.stat().st_size
        if not MAGIC.startswith(self._file.read(len(MAGIC))):
            raise InputError(f"{path}: not an MCAP file")
        self._summary = self._read_summary()
        self._schemas = dict(self._summary.schemas) if self._summary else {}
        self._channels = dict(self._summary.channels) if self._summary else {}
        if self._summary and self._summary.statistics:
            self._counts = self._summary.statistics.channel_message_counts
            self._end = self._summary.statistics.message_end_time
        else:
            self._counts, self._end = Counter(), 0
            for message in self._scan():
                self._counts[message.channel_id] += 1
                self._end = message.log_time
        self.types = {
            channel.topic: self._schemas[channel.schema_id].name if channel.schema_id in self._schemas else ""
            for channel in self._channels.values()
        }

    def counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for number, channel in self._channels.items():
            counts[channel.topic] += self._counts.get(number, 0)
        return counts

    def end(self) -> float:
        return self._end / 1e9

    def batches(self, topics: Collection[str]) -> Iterator[tuple[Batch, float]]:
        """Messages, each batch with the share of the work that is done."""
        wanted = {
            number: channel.topic for number, channel in self._channels.items() if channel.topic in topics
        }
        for batch in self._indexed(self._summary, wanted) if self._summary else self._scanned(wanted):
            yield batch, self._file.tell() / self._size

    def _read_summary(self) -> Summary | None:
        """The summary, if it indexes every message."""
        self._file.seek(0)
        with suppress(OSError, *DAMAGE):
            summary = SeekingReader(self._file, record_size_limit=MAX_CHUNK_BYTES).get_summary()
            chunks = summary.chunk_indexes if summary and summary.channels else []
            if chunks and all(chunk.message_index_offsets for chunk in chunks):
                return summary
        return None

    def _indexed(self, summary: Summary, wanted: dict[int, str]) -> Iterator[Batch]:
        for index in sorted(summary.chunk_indexes, key=lambda index: index.chunk_start_offset):
            if wanted.keys() & index.message_index_offsets.keys():
                try:
                    yield from self._chunk_batches(index, wanted)
                except DAMAGE:
                    self.damaged = True

    def _chunk_batches(self, index: ChunkIndex, wanted: dict[int, str]) -> Iterator[Batch]:
        self._file.seek(index.chunk_start_offset + RECORD_HEAD)
        chunk = self._read_chunk(min(index.chunk_length, MAX_CHUNK_BYTES))
        buffer = np.frombuffer(_unpack(chunk, whole=True), np.uint8)
        for number in wanted.keys() & index.message_index_offsets.keys():
            self._file.seek(index.message_index_offsets[number] + RECORD_HEAD + 2)
            size = min(int.from_bytes(self._file.read(4), "little"), len(buffer))
            times, places = np.frombuffer(self._file.read(size), "<i8").reshape(-1, 2).T
            ends = places + RECORD_HEAD + gather(buffer, places + 1, "<i8")
            if (gather(buffer, places + RECORD_HEAD, "<u2") != number).any() or (ends > len(buffer)).any():
                raise ValueError("the index does not match the chunk")
            if len(times):
                order = index.chunk_start_offset + places * index.chunk_length / len(buffer)
                yield Batch(wanted[number], times, order, Messages(buffer, places + MESSAGE_HEAD, ends))

    def _scanned(self, wanted: dict[int, str]) -> Iterator[Batch]:
        messages = enumerate(message for message in self._scan() if message.channel_id in wanted)
        while some := list(islice(messages, BATCH)):
            rows = defaultdict(list)
            for order, message in some:
                rows[wanted[message.channel_id]].append((message.log_time % 2**63, order, message.data))
            for topic, columns in rows.items():
                yield Batch.of(topic, *zip(*columns, strict=True))

    def _scan(self) -> Iterator[Message]:
        """Every intact message. Schemas and channels are noted on the way."""
        for record in self._records():
            if isinstance(record, Message):
                yield record
            elif isinstance(record, Schema):
                self._schemas[record.id] = record
            elif isinstance(record, Channel):
                self._channels[record.id] = record

    def _records(self) -> Iterator[McapRecord]:
        self._file.seek(0)
        reached = len(MAGIC)
        try:
            for record in StreamReader(
                self._file, emit_chunks=True, record_size_limit=MAX_CHUNK_BYTES
            ).records:
                reached = self._file.tell()
                yield from _inside(_unpack(record, whole=True)) if isinstance(record, Chunk) else [record]
        except DAMAGE:
            self.damaged = True
            self._file.seek(reached)
            if self._file.read(RECORD_HEAD)[:1] == bytes([Opcode.CHUNK]):  # its beginning may be there
                with suppress(*DAMAGE):
                    chunk = self._read_chunk(min(self._size - reached, MAX_CHUNK_BYTES))
                    yield from _inside(_unpack(chunk, whole=False))

    def _read_chunk(self, size: int) -> Chunk:
        return Chunk.read(ReadDataStream(io.BytesIO(self._file.read(size))))


def _unpack(chunk: Chunk, whole: bool) -> bytes:
    """The chunk's records. Unlike the mcap library's own, this also gives the start of a cut-off chunk."""
    size = min(chunk.uncompressed_size, MAX_CHUNK_BYTES)
    if chunk.compression == "zstd":
        data = zstandard.ZstdDecompressor().stream_reader(chunk.data).read(size)
    elif chunk.compression == "lz4":
        data = lz4.frame.LZ4FrameDecompressor().decompress(chunk.data, size)
    else:
        data = chunk.data
    if whole and (
        len(data) != chunk.uncompressed_size or chunk.uncompressed_crc not in (0, zlib.crc32(data))
    ):
        raise ValueError("damaged chunk")
    return data


def _inside(records: bytes) -> Iterator[McapRecord]:
    with suppress(EndOfFile):
        yield from StreamReader(io.BytesIO(records), skip_magic=True).records

"""A small labelled recording, and a bag writer that owes nothing to ours."""

import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

TYPES = get_typestore(Stores.ROS2_JAZZY)
START = 1_750_000_000.0

TOKENS = np.random.default_rng(0).integers(0, 16, 150).tolist()
LABELS = ["chase"] * 50 + [""] * 25 + ["wall following"] * 75
WINDOWS = [("chase", 0, TOKENS[:50]), (None, 50, TOKENS[50:75]), ("wall following", 75, TOKENS[75:])]


def contents(data):
    return [(window.label, window.start, window.symbols.tolist()) for window in data.windows]


def make(kind, *fields):
    return TYPES.types[kind.replace("/", "/msg/")](*fields)


def lab_messages(namespace="/", start=START):
    """(topic, seconds, message) for TOKENS and LABELS."""
    messages = []
    for reading, (token, label) in enumerate(zip(TOKENS, LABELS, strict=True)):
        time = start + reading / 5
        if reading == 0 or label != LABELS[reading - 1]:
            messages.append((f"{namespace}behaviour/label", time - 0.05, make("std_msgs/String", label)))
        messages.append((f"{namespace}room/token", time, make("std_msgs/Int32", token)))
    return messages


def write_bag(path, messages, storage="MCAP", compression="NONE", little_endian=True):
    writer = Writer(path, version=9, storage_plugin=StoragePlugin[storage])
    writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for topic, time, message in messages:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=TYPES)
            data = TYPES.serialize_cdr(message, message.__msgtype__, little_endian=little_endian)
            writer.write(connections[topic], round(time * 1e9), data)
    return path

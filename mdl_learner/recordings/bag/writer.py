"""Writing a rosbag2 with the topics that the lab publishes."""

import json
import math
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rosbags.interfaces import Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from lab_common.errors import InputError
from lab_common.outputs import RECORDING, check_outputs
from lab_common.room import Room
from mdl_learner.recordings import topics
from mdl_learner.recordings.dataset import RATE
from mdl_learner.recordings.options import Progress

START = 1_700_000_000 * 10**9  # nanoseconds; fixed, so that equal readings give equal bags
STEP = round(10**9 / RATE)
INT32, STRING, POSE = "std_msgs/msg/Int32", "std_msgs/msg/String", "geometry_msgs/msg/PoseStamped"
TYPES = get_typestore(Stores.ROS2_JAZZY)


def write_bag(
    path: Path,
    room: Room,
    tokens: list[int],
    labels: Sequence[str],
    positions: NDArray[np.float64],
    progress: Progress,
) -> None:
    one_file = path.suffix in (".mcap", ".db3")
    check_outputs((path, RECORDING))
    path.parent.mkdir(parents=True, exist_ok=True)
    plugin = StoragePlugin.SQLITE3 if path.suffix == ".db3" else StoragePlugin.MCAP
    kinds = {topics.LAYOUT: STRING, topics.LABEL: STRING, topics.TOKEN: INT32}
    kinds |= {topics.pose(robot): POSE for robot in room.robots}
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        draft = Path(scratch, path.stem)
        try:
            with Writer(draft, version=9, storage_plugin=plugin) as writer:
                connections = {
                    topic: writer.add_connection(
                        f"/{topic}", kind, typestore=TYPES, offered_qos_profiles=[_qos(topic)]
                    )
                    for topic, kind in kinds.items()
                }
                for topic, time, message in _messages(room, tokens, labels, positions, progress):
                    writer.write(connections[topic], time, TYPES.serialize_cdr(message, kinds[topic]))
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
        (next(draft.glob(f"*{path.suffix}")) if one_file else draft).replace(path)


def _messages(
    room: Room, tokens: list[int], labels: Sequence[str], positions: NDArray[np.float64], progress: Progress
) -> Iterator[tuple[str, int, object]]:
    """Each label comes half a reading before its first token, so that a player keeps their order."""
    text, number = TYPES.types[STRING], TYPES.types[INT32]
    yield topics.LAYOUT, START - STEP // 2, text(json.dumps(asdict(room)))
    current = ""
    for reading, (token, label) in enumerate(zip(tokens, labels, strict=True)):
        time = START + reading * STEP
        if label != current:
            yield topics.LABEL, time - STEP // 2, text(current := label)
        for robot, (x, y) in zip(room.robots, positions[reading].tolist(), strict=True):
            if math.isfinite(x + y):
                yield topics.pose(robot), time, _pose(time, x, y)
        yield topics.TOKEN, time, number(token)
        progress(reading, len(tokens))
    if current:
        yield topics.LABEL, START + len(tokens) * STEP - STEP // 2, text("")


def _pose(time: int, x: float, y: float) -> object:
    kinds: dict[str, Any] = TYPES.types
    header = kinds["std_msgs/msg/Header"](kinds["builtin_interfaces/msg/Time"](*divmod(time, 10**9)), "room")
    point = kinds["geometry_msgs/msg/Point"](x, y, 0.0)
    upright = kinds["geometry_msgs/msg/Quaternion"](0.0, 0.0, 0.0, 1.0)
    return kinds[POSE](header, kinds["geometry_msgs/msg/Pose"](point, upright))


def _qos(topic: str) -> Qos:
    unset = QosTime(0, 0)
    return Qos(
        history=QosHistory.KEEP_LAST,
        depth=1000,
        reliability=QosReliability.RELIABLE,
        durability=QosDurability.TRANSIENT_LOCAL if topic == topics.LAYOUT else QosDurability.VOLATILE,
        deadline=unset,
        lifespan=unset,
        liveliness=QosLiveliness.AUTOMATIC,
        liveliness_lease_duration=unset,
        avoid_ros_namespace_conventions=False,
    )

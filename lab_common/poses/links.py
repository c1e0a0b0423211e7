"""Pose topics and tf, decoded into one form: links that each place a frame, or a robot, in a parent frame."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lab_common.poses.cdr import Ints, Messages, aligned

Floats = NDArray[np.float64]

TF_TYPE = "tf2_msgs/msg/TFMessage"
ODOMETRY_TYPE = "nav_msgs/msg/Odometry"
ESTIMATE_TYPE = "geometry_msgs/msg/PoseWithCovarianceStamped"
POSE_TYPES = {  # the frame names between the stamp and the position (0 with no header), and its coordinates
    "geometry_msgs/msg/PoseStamped": (1, 3),
    ESTIMATE_TYPE: (1, 3),
    "geometry_msgs/msg/PointStamped": (1, 3),
    "geometry_msgs/msg/TransformStamped": (2, 3),
    ODOMETRY_TYPE: (2, 3),
    "geometry_msgs/msg/Pose": (0, 3),
    "geometry_msgs/msg/Pose2D": (0, 2),
    "geometry_msgs/msg/Point": (0, 3),
}
LINK_TYPES = (*POSE_TYPES, TF_TYPE)
MAX_LINKS = 10_000
STAMP_BYTES = 8
TRANSFORM_NUMBERS = 7  # a translation and a quaternion


class Link(NamedTuple):
    topic: str
    kind: str  # the topic's type
    parent: str  # a frame; empty if the message names none
    child: str = ""  # a frame; empty for a pose topic

    @property
    def static(self) -> bool:
        return self.topic.endswith("tf_static")


class Poses(NamedTuple):
    """What some messages say about one link."""

    rows: NDArray[np.intp]  # which of the messages
    stamps: Floats  # seconds; 0 where there is no header
    values: Floats  # a row of x, y, z for each, and for tf also the quaternion's x, y, z, w


def decode_links(messages: Messages, topic: str, kind: str) -> dict[Link, Poses]:
    """The links in messages of one of LINK_TYPES. Raises DamagedMessageError."""
    if kind == TF_TYPE:
        rows, offsets = _transform_offsets(messages)
        messages, frames, numbers = messages[rows], 2, TRANSFORM_NUMBERS
    else:
        rows, offsets = np.arange(len(messages)), np.zeros(len(messages), np.int64)
        frames, numbers = POSE_TYPES[kind]
    if not len(rows):
        return {}
    if not frames:
        values = np.pad(messages.fields(0, np.float64, numbers), ((0, 0), (0, 3 - numbers)))
        return {Link(topic, kind, ""): Poses(rows, np.zeros(len(rows)), values)}
    stamps = messages.seconds(offsets)
    pairs, parents = messages.names(offsets + STAMP_BYTES)
    offsets, children = messages.after_string(offsets + STAMP_BYTES), [""]
    if kind == TF_TYPE:
        child_indices, children = messages.names(offsets)
        pairs = pairs * len(children) + child_indices
    if frames == 2:
        offsets = messages.after_string(offsets)
    values = messages.fields(aligned(offsets, 8), np.float64, numbers)
    order = np.lexsort((rows, pairs))
    links = {}
    for own in np.split(order, np.flatnonzero(np.diff(pairs[order])) + 1):
        parent, child = divmod(int(pairs[own[0]]), len(children))
        link = Link(topic, kind, parents[parent].lstrip("/"), children[child].lstrip("/"))
        links[link] = Poses(rows[own], stamps[own], values[own])
    return links


def _transform_offsets(messages: Messages) -> tuple[NDArray[np.intp], Ints]:
    """For each transform in the TFMessages: its message, and its offset in that."""
    counts = messages.field(0, np.uint32)
    rows = np.flatnonzero(counts)
    found = [(rows, offsets := np.full(len(rows), 4))]
    while (more := counts[rows] > len(found)).any():
        rows, offsets = rows[more], offsets[more]
        some = messages[rows]
        offsets = aligned(some.after_string(some.after_string(offsets + STAMP_BYTES)), 8)
        found.append((rows, offsets := offsets + 8 * TRANSFORM_NUMBERS))
    return np.concatenate([rows for rows, _ in found]), np.concatenate([offsets for _, offsets in found])

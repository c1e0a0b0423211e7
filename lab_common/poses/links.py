"""Pose topics and tf, decoded into one form: links that each place a frame, or a robot, in a parent frame."""

from collections.abc import Callable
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
BODIES_TYPE = "mocap4r2_msgs/msg/RigidBodies"
LINK_TYPES = (*POSE_TYPES, TF_TYPE, BODIES_TYPE)
MAX_LINKS = 10_000
STAMP_BYTES = 8
TRANSFORM_NUMBERS = 7  # a translation and a quaternion


class FrameLink(NamedTuple):
    topic: str
    kind: str  # the topic's type
    parent: str  # a frame; empty if the message names none
    child: str = ""  # a frame, or a rigid body; empty for a topic of one pose

    @property
    def static(self) -> bool:
        return self.topic.endswith("tf_static")


class Poses(NamedTuple):
    """What some messages say about one link."""

    rows: NDArray[np.intp]  # which of the messages
    stamps: Floats  # seconds; 0 where there is no header
    values: Floats  # a row of x, y, z for each, and for tf also the quaternion's x, y, z, w


class Places(NamedTuple):
    """Where the parts of each pose are in some messages, as offsets. A message may hold many poses."""

    rows: NDArray[np.intp]
    headers: Ints | None
    children: Ints | None
    values: Ints


def decode_links(messages: Messages, topic: str, kind: str) -> dict[FrameLink, Poses]:
    """The links in messages of one of LINK_TYPES. Raises DamagedMessageError."""
    find = {TF_TYPE: _transforms, BODIES_TYPE: _bodies}.get(kind)
    rows, headers, child_names, offsets = find(messages) if find else _single(messages, POSE_TYPES[kind][0])
    if not len(rows):
        return {}
    messages = messages[rows]
    numbers = TRANSFORM_NUMBERS if kind == TF_TYPE else POSE_TYPES.get(kind, (0, 3))[1]
    values = np.pad(messages.fields(offsets, np.float64, numbers), ((0, 0), (0, max(3 - numbers, 0))))
    if headers is None:
        return {FrameLink(topic, kind, ""): Poses(rows, np.zeros(len(rows)), values)}
    stamps = messages.seconds(headers)
    pairs, parents = messages.names(headers + STAMP_BYTES)
    child_indices, children = (0, [""]) if child_names is None else messages.names(child_names)
    pairs = pairs * len(children) + child_indices
    order = np.lexsort((rows, pairs))
    links = {}
    for own in np.split(order, np.flatnonzero(np.diff(pairs[order])) + 1):
        parent, child = divmod(int(pairs[own[0]]), len(children))
        link = FrameLink(topic, kind, parents[parent].lstrip("/"), children[child].lstrip("/"))
        links[link] = Poses(rows[own], stamps[own], values[own])
    return links


def _single(messages: Messages, frames: int) -> Places:
    rows, offsets = np.arange(len(messages)), np.full(len(messages), STAMP_BYTES if frames else 0)
    for _ in range(frames):
        offsets = messages.after_string(offsets)
    return Places(rows, np.zeros_like(offsets) if frames else None, None, aligned(offsets, 8))


def _transforms(messages: Messages) -> Places:
    def step(some: Messages, offsets: Ints) -> tuple[Ints, Ints, Ints]:
        children = some.after_string(offsets + STAMP_BYTES)
        return offsets, children, aligned(some.after_string(children), 8)

    return _sequence(messages, np.zeros(len(messages), np.int64), step)


def _bodies(messages: Messages) -> Places:
    """After the header comes a frame number. Each body has a name, its markers, and its pose."""

    def step(some: Messages, names: Ints) -> tuple[Ints, Ints, Ints]:
        markers = some.field(offsets := some.after_string(names), np.uint32).astype(np.int64)
        offsets += 4
        while (more := markers > 0).any():  # each has two numbers of its own, a name and a point
            offsets[more] = aligned(some[more].after_string(offsets[more] + 8), 8) + 3 * 8
            markers -= 1
        return np.zeros_like(names), names, aligned(offsets, 8)

    return _sequence(messages, messages.after_string(np.full(len(messages), STAMP_BYTES)) + 4, step)


def _sequence(
    messages: Messages, offsets: Ints, step: Callable[[Messages, Ints], tuple[Ints, Ints, Ints]]
) -> Places:
    """The items of a sequence at `offsets`. `step` finds an item's header, name and closing pose."""
    counts, rows, offsets = messages.field(offsets, np.uint32), np.arange(len(messages)), offsets + 4
    found = [(rows[:0], rows[:0], rows[:0], rows[:0])]
    while (more := counts[rows] >= len(found)).any():
        rows = rows[more]
        found.append((rows, *step(messages[rows], offsets[more])))
        offsets = found[-1][-1] + 8 * TRANSFORM_NUMBERS
    return Places(*map(np.concatenate, zip(*found, strict=True)))

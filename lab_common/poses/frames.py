"""The tree of frames: which links lead from a robot to a fixed frame, and where they put the robot."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from lab_common.poses.links import ESTIMATE_TYPE, ODOMETRY_TYPE, TF_TYPE, Floats, FrameLink
from lab_common.poses.sources import WISHES, PoseSource, Rank, is_odometry, path_rank

BASE = re.compile(r"(?:^|[/_])base_?(?:link|footprint)$")  # REP 105 and 120
FIXED = re.compile(r"(?:^|[/_])(?:map|world)$")
MAX_DEPTH = 64  # links from a robot to the root; more is a loop
STEADY = 0.25  # seconds; a source that publishes more often than this does not wait for motion


class Tree:
    """The links of every tf topic. A robot's own `/name/tf` is looked at before the shared `/tf`."""

    def __init__(self, weights: Mapping[FrameLink, float]) -> None:
        """Of links that give one frame or topic different parents, the one of most weight holds."""
        links = sorted(weights, key=weights.__getitem__)
        self._transforms = {(_namespace(link), link.child): link for link in links if link.kind == TF_TYPE}
        self._poses = {(link.topic, link.child): link for link in links if link.kind != TF_TYPE}
        self._namespaces = sorted({namespace for namespace, _ in self._transforms}, key=len, reverse=True)

    def sources(self) -> list[PoseSource]:
        """Each frame and pose topic that moves, once for each frame that it could be read in."""
        chains = [self._chain(link) for link in (*self._transforms.values(), *self._poses.values())]
        has_bases = any(BASE.search(chain[0].child) and not _is_static(chain) for chain in chains)
        return [source for chain in chains if not _is_static(chain) for source in _sources(chain, has_bases)]

    def _chain(self, link: FrameLink) -> tuple[FrameLink, ...]:
        namespaces = [namespace for namespace in self._namespaces if link.topic.startswith(namespace)]
        chain = [link]
        while len(chain) < MAX_DEPTH:
            above = (self._transforms.get((namespace, chain[-1].parent)) for namespace in namespaces)
            if (parent := next(filter(None, above), None)) is None or parent in chain:
                break
            chain.append(parent)
        return tuple(chain)


def _namespace(link: FrameLink) -> str:
    return link.topic[: link.topic.rfind("/") + 1]


def _is_static(chain: Sequence[FrameLink]) -> bool:
    return all(link.static for link in chain)


def _sources(chain: tuple[FrameLink, ...], has_bases: bool) -> Iterator[PoseSource]:
    """A chain is read up to its first map or world, and up to its root; a pose topic also as it is."""
    leaf = chain[0]
    carried = any(BASE.search(link.parent) for link in chain)  # such as a wheel, or a tag that a robot sees
    if leaf.kind == TF_TYPE:
        name, rank = _namespace(leaf) + leaf.child, Rank.TF
        above_others = FIXED.search(leaf.child) or is_odometry(leaf.child)
        is_placed = _is_static(chain[1:]) or is_odometry(leaf.parent)
        by_default = BASE.search(leaf.child) if has_bases else is_placed and not above_others
    else:
        name, by_default = f"{leaf.topic}/{leaf.child}".rstrip("/"), not WISHES.search(leaf.topic)
        rank = Rank.ODOMETRY if leaf.kind == ODOMETRY_TYPE else path_rank(leaf.topic)
    fixed = [depth for depth, link in enumerate(chain, 1) if FIXED.search(link.parent)]
    for depth in sorted({*fixed[:1], len(chain), *([] if leaf.kind == TF_TYPE else [1])}):
        links = chain[:depth]
        if not _is_static(links):
            odometry = _odometry_link(links)
            yield PoseSource(name, links[-1].parent, rank, bool(by_default) and not carried, links, odometry)


def _odometry_link(chain: Sequence[FrameLink]) -> FrameLink | None:
    return next((link for link in chain if is_odometry(link.child)), None)


def is_carried(link: FrameLink) -> bool:
    """Whether a link places a part of a robot, such as a wheel, and so says nothing of where the robot is."""
    return link.kind == TF_TYPE and bool(BASE.search(link.parent)) and not BASE.search(link.child)


def moving_link(chain: Sequence[FrameLink]) -> FrameLink:
    """The link whose messages say when the robot was seen: the lowest that is not static."""
    return next(link for link in chain if not link.static)


def waits_for_motion(link: FrameLink, interval: float) -> bool:
    """Whether a source is silent while its robot is parked, as AMCL and slam_toolbox are."""
    return "amcl" in link.topic or (link.kind == ESTIMATE_TYPE and interval > STEADY)


def locate(
    chain: Sequence[FrameLink], history: Callable[[FrameLink], tuple[Floats, Floats]], times: Floats
) -> Floats:
    """The x, y and z of a chain's leaf in its last frame, at `times`.

    `history` gives a link's increasing times and its values. A link is interpolated between them, and holds
    before and after.
    """
    known, values = history(chain[0])
    points = _interpolated(times, known, values[:, :3])
    for link in chain[1:]:
        known, values = history(link)
        turns = values[:, 3:].copy()  # q and -q are the same turn, and must not be averaged
        turns[1:] *= np.cumprod(np.where((turns[1:] * turns[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
        points = _turned(points, _interpolated(times, known, turns))
        points += _interpolated(times, known, values[:, :3])
    return points


def _interpolated(times: Floats, known: Floats, values: Floats) -> Floats:
    return np.column_stack([np.interp(times, known, column) for column in values.T])


def _turned(points: Floats, quaternions: Floats) -> Floats:
    """A quaternion need not be of unit length. One of zeros, as some drivers send, is no turn."""
    axes, scalars = quaternions[:, :3], quaternions[:, 3:]
    across = 2 * np.cross(axes, points) / np.maximum(np.square(quaternions).sum(axis=1, keepdims=True), 1e-12)
    return points + scalars * across + np.cross(axes, across)

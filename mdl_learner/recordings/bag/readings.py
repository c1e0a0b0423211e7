"""A bag as a stream: its tokens, or else its poses, with its labels and its room."""

import json

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.recordings import topics
from mdl_learner.recordings.bag import choice
from mdl_learner.recordings.bag.messages import TEXT_TYPES
from mdl_learner.recordings.bag.poses import read_poses
from mdl_learner.recordings.bag.storage import Bag, TopicSeries
from mdl_learner.recordings.bag.tokens import add_positions, read_tokens
from mdl_learner.recordings.dataset import room_from
from mdl_learner.recordings.options import Progress, ReadOptions
from mdl_learner.recordings.stream import Stream


def read_bag(bag: Bag, options: ReadOptions, progress: Progress) -> Stream:
    token_topic = choice.token_topic(bag, options)
    namespace = choice.namespace_of(token_topic, topics.TOKEN) if token_topic else None
    label_topic = choice.label_topic(bag, options, namespace)
    layout_topic = choice.layout_topic(bag, namespace)
    series = bag.series(list(filter(None, (token_topic, label_topic, layout_topic))), progress)
    room = _room(bag, series[layout_topic]) if layout_topic in series else None
    labels = series.get(label_topic or "")
    if token_topic in series:
        stream = read_tokens(bag, series[token_topic], labels, options.rate, progress)
        stream.room = room
        if namespace is not None:
            add_positions(stream, bag, namespace, room or options.room or Room(), progress)
    elif not options.token_topic and (found := read_poses(bag, options, room, labels, progress)):
        stream = found
    else:
        wanted = options.token_topic or f"{topics.TOKEN}, and no robot's poses"
        cause = f"no messages on {wanted}; {choice.listing(bag)}; choose with --token-topic or --robot"
        raise InputError("; ".join([f"{bag.path}: {cause}", *bag.notes]))
    stream.notes[:0] = bag.notes
    if labels is None and not options.labels and set(bag.types.values()) & set(TEXT_TYPES):
        stream.notes.append(f"no labels on {label_topic or topics.LABEL}; see --label-topic and --labels")
    return stream


def _room(bag: Bag, layouts: TopicSeries) -> Room:
    try:
        return room_from(json.loads(layouts.values[-1]))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{bag.path}: {topics.LAYOUT} does not describe a room: {error}") from None

"""Which of a bag's topics hold the room's tokens, labels and layout."""

from collections.abc import Collection

from lab_common.errors import InputError
from mdl_learner.recordings import topics
from mdl_learner.recordings.bag.messages import TEXT_TYPES, TOKEN_TYPES
from mdl_learner.recordings.bag.storage import Bag
from mdl_learner.recordings.options import ReadOptions

MAX_LISTED = 30  # topics in one message


def token_topic(bag: Bag, options: ReadOptions) -> str | None:
    if options.token_topic:
        return _named(bag, options.token_topic, TOKEN_TYPES)
    return None if options.pose_topics else _only(bag, topics.TOKEN, TOKEN_TYPES, "--token-topic")


def label_topic(bag: Bag, options: ReadOptions, namespace: str | None) -> str | None:
    if options.label_topic:
        return _named(bag, options.label_topic, TEXT_TYPES)
    if namespace is None:
        return _only(bag, topics.LABEL, TEXT_TYPES, "--label-topic")
    return _text_topic(bag, namespace + topics.LABEL)


def layout_topic(bag: Bag, namespace: str | None) -> str | None:
    """Beside the tokens; or, where their namespace is not known, the bag's only one."""
    if namespace is not None:
        return _text_topic(bag, namespace + topics.LAYOUT)
    matches = [topic for topic in bag.types if namespace_of(topic, topics.LAYOUT) is not None]
    return _text_topic(bag, matches[0]) if len(matches) == 1 else None


def _text_topic(bag: Bag, name: str) -> str | None:
    return name if bag.types.get(name) in TEXT_TYPES else None


def namespace_of(topic: str, name: str) -> str | None:
    """`/lab/` for `/lab/room/token`; None for a topic that is not named as the lab names it."""
    return topic.removesuffix(name) if f"/{topic}".endswith(f"/{name}") else None


def listing(bag: Bag) -> str:
    found = [f"{name} ({kind.rpartition('/')[2]})" for name, kind in sorted(bag.types.items())]
    more = f" and {len(found) - MAX_LISTED} more" if len(found) > MAX_LISTED else ""
    return f"the bag has {', '.join(found[:MAX_LISTED]) or 'no topics'}{more}"


def _named(bag: Bag, name: str, kinds: Collection[str]) -> str:
    exact = [topic for topic in bag.types if topic.strip("/") == name.strip("/")]
    matches = exact or [topic for topic in bag.types if topic.endswith(f"/{name}")]
    if len(matches) != 1:
        raise InputError(f"{bag.path}: {'more than one' if matches else 'no'} topic {name}; {listing(bag)}")
    if (kind := bag.types[matches[0]]) not in kinds:
        wanted = ", ".join(kind.rpartition("/")[2] for kind in kinds)
        raise InputError(f"{bag.path}: {matches[0]} holds {kind}, not {wanted}")
    return matches[0]


def _only(bag: Bag, name: str, kinds: Collection[str], option: str) -> str | None:
    matches = sorted(topic for topic in bag.types if namespace_of(topic, name) is not None)
    if len(matches) > 1:
        raise InputError(f"{bag.path}: has {', '.join(matches)}; choose one with {option}")
    return _named(bag, matches[0], kinds) if matches else None

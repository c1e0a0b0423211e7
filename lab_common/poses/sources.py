"""Finding the robots among topics, frames or a table's columns, and the best source for each."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import chain, product
from typing import NamedTuple

from lab_common.errors import InputError
from lab_common.poses.links import FrameLink
from lab_common.room import MAX_ROBOTS

# Words of a topic, frame or column that name no robot.
COMMON = re.compile(
    r"(?<![^\W_])(?:pose2d|poses?|pos|position|translation|transform|point|stamped|with|covariance|field|data|"
    r"odom|odometry|amcl|slam|ekf|filtered|locali[sz]ation|ground|truth|global|local|wheel|controller|"
    r"vrpn|mocap|mocap4r2|rigid_bodies|vicon|optitrack|qualisys|natnet|client|node|ros|tf|room|map|world|model|"
    r"base_?link|base_?footprint|diff_?drive|cent(?:re|er|roid))(?![^\W_])",
    re.IGNORECASE,
)
# Words of a place at which no robot need be.
WISHES = re.compile(
    r"(?:goal|(?:initial|set|target|staging)_?pose|motion_target|clicked|setpoint|waypoint|lookahead|dock|cmd)"
    r"(?![a-z])",
    re.IGNORECASE,
)
MAX_LISTED = 12  # sources in one message


class Rank(IntEnum):
    """The lower, the better a source."""

    OWN = 0  # the bridge's own output, which is in the room's frame
    TF = 1
    POSE = 2
    ODOMETRY = 3
    ON_MOTION = 4


class PoseSource(NamedTuple):
    name: str  # of the topic, frame or columns
    frame: str  # that its positions are in
    rank: Rank
    by_default: bool = True  # whether it is taken for a robot without being asked for
    chain: tuple[FrameLink, ...] = ()  # from the robot up to `frame`
    odometry: FrameLink | None = None  # the link of the chain that places an odom frame

    def __str__(self) -> str:
        name = f"tf frame {self.name.lstrip('/')}" if self.rank is Rank.TF else self.name
        return f"{name} in {self.frame}" if self.frame else name or "x and y"


def is_odometry(name: str) -> bool:
    return "odom" in name.lower()


def path_rank(name: str) -> Rank:
    if re.search(r"(?:^|/)room/\w+/pose\b", name):
        return Rank.OWN
    return Rank.ON_MOTION if "amcl" in name else Rank.ODOMETRY if is_odometry(name) else Rank.POSE


def named_sources(names: Sequence[str]) -> list[PoseSource]:
    """Columns of a table, whose names are all that is known of them. If all look like goals, none is one."""
    if all(map(WISHES.search, names)):
        return [PoseSource(name, "", Rank.POSE) for name in names]
    frames = ("odom" if path_rank(name) is Rank.ODOMETRY else "" for name in names)
    return [
        PoseSource(n, frame, path_rank(n), not WISHES.search(n))
        for n, frame in zip(names, frames, strict=True)
    ]


def choose(
    sources: Sequence[PoseSource], asked: Sequence[str] = (), known: Sequence[str] = ()
) -> dict[str, PoseSource]:
    """The source of each robot, by the robot's name, all in one frame. Empty if there is none.

    `asked` has a robot's name, topic or frame for each robot. By default all robots are taken, or just those
    of `known` if they are all there.
    """
    robots = _by_robot(sources, known)
    if asked:
        robots = _asked_for(sources, robots, asked)
    elif known and (order := match_robots(list(robots), known)) and len(robots) > len(known):
        robots = dict(list(robots.items())[index] for index in order)
    if len(robots) > MAX_ROBOTS:
        raise InputError(f"more than the limit of {MAX_ROBOTS} robots: {_listed(robots)}")
    return _in_one_frame(robots, bool(asked)) if robots else {}


def match_robots(found: Sequence[str], wanted: Sequence[str]) -> list[int] | None:
    """For each wanted robot, the index of a found one: by name where names agree, and else by order."""
    have, want = ([name.casefold() for name in names] for names in (found, wanted))
    if set(want) <= set(have):
        return [have.index(name) for name in want]
    if len(have) != len(want):
        return None
    if len({re.sub(r"\d+$", "", name) for name in have + want}) == 1:
        return list(range(len(have)))  # robot1 is another robot where the count starts at robot0
    others = (index for index, name in enumerate(have) if name not in want)
    return [have.index(name) if name in have else next(others) for name in want]


def _by_robot(sources: Sequence[PoseSource], known: Sequence[str]) -> dict[str, list[PoseSource]]:
    """The sources that are taken by default, by robot, in the order of the robots' names."""
    usable = [source for source in sources if source.by_default]
    if any(source.rank is Rank.OWN for source in usable):
        usable = [source for source in usable if source.rank is Rank.OWN]
    robots: dict[str, list[PoseSource]] = {}
    for name, source in zip(_robot_names([source.name for source in usable], known), usable, strict=True):
        robots.setdefault(name, []).append(source)
    if "" in robots or any(source.rank is Rank.TF for source in usable):
        # A robot's drivers add topics such as /wheel_odometry and /platform/odom, which are no more robots.
        robots = {
            name: own
            for name, own in robots.items()
            if not name or name in known or name[-1].isdigit() or not all(map(_is_a_drivers, own))
        }
    if nameless := robots.pop("", None):
        if any(source.rank is Rank.TF and not is_odometry(source.frame) for source in nameless):
            robots = _fleet(robots, known)
        # Beside named robots, it is one more only if it is published as they are; else it is one of them.
        ranks = {source.rank for own in robots.values() for source in own}
        if not robots or any(source.rank in ranks for source in nameless):
            robots[_unused_name(robots)] = nameless
    return {name: robots[name] for name in sorted(robots, key=_natural)}


def _fleet(robots: dict[str, list[PoseSource]], known: Sequence[str]) -> dict[str, list[PoseSource]]:
    """Those that are plainly robots: on tf, numbered, or published as another is.

    Beside a robot that tf places in the map, a lone pose topic is its own estimate, or a thing that it sees.
    """
    forms = {name: {source.name.replace(name, "") for source in own} for name, own in robots.items()}
    counts = Counter(chain.from_iterable(forms.values()))
    return {
        name: own
        for name, own in robots.items()
        if name in known
        or name[-1].isdigit()
        or any(source.rank in (Rank.TF, Rank.ON_MOTION) for source in own)
        or any(counts[form] > 1 for form in forms[name])
    }


def _is_a_drivers(source: PoseSource) -> bool:
    return source.rank is Rank.ODOMETRY or (source.rank is Rank.POSE and source.name.rfind("/") == 0)


def _robot_names(paths: Sequence[str], known: Sequence[str] = ()) -> list[str]:
    """The part of each path that names a robot, made fit for a topic; empty if it has none."""
    parts = ((_as_name(part, known) for part in re.split("[/.:]", path)) for path in paths)
    words = [list(dict.fromkeys(filter(None, own))) for own in parts]
    named = [own for own in words if own]
    while named and all(len(own) > 1 and own[0] == named[0][0] for own in named):
        if named[0][0] in known or (_numbered(named[0][:1]) and not _numbered(named[0][1:])):
            break
        for own in named:  # a namespace that they share
            del own[0]
    alone = {*known, *(own[0] for own in named if len(own) == 1)}
    return ["_".join([name for name in own if name in alone][:1] or _numbered(own) or own) for own in words]


def _numbered(names: Sequence[str]) -> list[str]:
    return [name for name in names if name[-1].isdigit()]


def _as_name(part: str, known: Sequence[str]) -> str:
    if part in known:
        return part
    letters = "".join(c for c in unicodedata.normalize("NFKD", part) if not unicodedata.combining(c))
    words = re.findall(r"[^\W_]+", COMMON.sub("", letters))
    name = "_".join(word if word.isascii() else f"u{word.encode().hex()}" for word in words)
    return f"robot{name}" if name[:1].isdigit() else name


def _unused_name(taken: Iterable[str]) -> str:
    names = set(taken)
    return next(name for number in range(len(names) + 1) if (name := f"robot{number + 1}") not in names)


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())


def _asked_for(
    sources: Sequence[PoseSource], robots: dict[str, list[PoseSource]], asked: Sequence[str]
) -> dict[str, list[PoseSource]]:
    chosen: dict[str, list[PoseSource]] = {}
    for text in asked:
        path = text.strip("/")
        exact = [source for source in sources if source.name.strip("/") == path]
        if text in robots:
            name, own = text, robots[text]
        else:
            own = exact or [source for source in sources if source.name.endswith(f"/{path}")]
            own = [
                source for source in own if source.rank is not Rank.TF
            ] or own  # odom is a topic and a frame
            if (count := len({source.name for source in own})) != 1:
                there = f"; there are {_listed(robots)}" if robots else ""
                raise InputError(f"{'more than one' if count else 'no'} robot, topic or frame {text}{there}")
            name = next((name for name in robots if own[0] in robots[name]), _robot_names([own[0].name])[0])
        if own in chosen.values():
            raise InputError(f"{text} is given for two robots")
        chosen[name if name and name not in chosen else _unused_name(chosen)] = own
    return chosen


def _in_one_frame(robots: dict[str, list[PoseSource]], asked: bool) -> dict[str, PoseSource]:
    """Each robot's odometry has an origin of its own, so an odom frame serves one robot only."""

    def cost(sources: Sequence[PoseSource]) -> tuple[int, ...]:
        ranks, depths = zip(*((source.rank, len(source.chain)) for source in sources), strict=True)
        return is_odometry(sources[0].frame), sum(ranks), sum(depths)

    def share_odometry(sources: Sequence[PoseSource]) -> bool:
        links = [source.odometry for source in sources if source.odometry]
        return len(set(links)) < len(links) or (
            len(sources) > 1 and any(is_odometry(s.frame) for s in sources)
        )

    choices = []
    for frame, by_odometry in product(
        {source.frame for source in next(iter(robots.values()))}, (True, False)
    ):
        fitting = (
            [source for source in own if source.frame == frame and (by_odometry or not source.odometry)]
            for own in robots.values()
        )
        choices.append([min(own, key=lambda source: cost([source])) for own in fitting if own])
    choices = [choice for choice in choices if len(choice) == len(robots) and not share_odometry(choice)]
    if not choices and asked:  # frames of different names are then one frame, on the user's word
        choice = [min(own, key=lambda source: cost([source])) for own in robots.values()]
        choices = [] if share_odometry(choice) else [choice]
    if not choices:
        raise InputError(
            f"the robots share no frame, and each odom frame has an origin of its own: {_listed(robots)}; "
            "add tf from one map to each, or choose robots that share a frame"
        )
    best = min(choices, key=lambda choice: (cost(choice), choice[0].frame))
    return dict(zip(robots, best, strict=True))


def describe_choice(chosen: dict[str, PoseSource]) -> str:
    return ", ".join(f"{robot} from {source}" for robot, source in chosen.items())


def _listed(robots: dict[str, list[PoseSource]]) -> str:
    best = {name: min(own, key=lambda source: source.rank) for name, own in list(robots.items())[:MAX_LISTED]}
    return describe_choice(best) + (", and more" if len(robots) > MAX_LISTED else "")

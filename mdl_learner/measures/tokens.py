"""Symbols from a room's tokens. A subject is one robot along one axis."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from lab_common.room import Room
from mdl_learner.measures.crossings import HORIZON, Crossings
from mdl_learner.measures.source import ALL, Measure, Source, String, Structure, Timeline, span_in_words
from mdl_learner.recordings import RATE

# Cuts of a time, in readings. The steps lengthen, as the time between crossings grows less regular.
FINE = (0, 1, 2, 4, 7, 10, 13, 17, 21, 26, 32, 39, 49, 61, 77, 99)
MEDIUM = (0, 2, 6, 12, 20, 31, 48, 76)
COARSE = (1, 7, 17, 32, 61)
LEADS = ("behind", "level with", "ahead of")
SIDES = ("on the side that it came from", "in line with it", "on the side that it is bound for")
WALLS = ("no section", "one section", "two or more sections")
AXES = ("across", "along")
LATEST = tuple(f"{who}, {way}" for who in ("its own", "the other's") for way in AXES)

# The machines on offer, as "state measures > the measure that is read". A follower lags by about 8 readings.
ALONE = """
> crossing; wait > crossing; rest > crossing; wait, stay > crossing; ahead > crossing;
ahead, aside, last > crossing; last, pace > crossing; last, rest > crossing;
section > crossing; section, heading > crossing; section, heading, last > crossing;
> section; > rest; > pace; > last; > moves 25
"""
IN_COMPANY = """
lead > crossing; lead, side > crossing; lead, other_wait > crossing; lead, side, other_wait > crossing;
lead, side, latest > crossing; lead, side, quiet > crossing; lead, side, latest, quiet > crossing;
lead 8 > crossing; lead 8, side 8 > crossing; section, other_section > crossing; apart, moves 25 > crossing;
> apart; > together 50; apart > quiet; apart > rest; apart > moves 25; together 50 > moves 25;
section > other_section
"""


class TokenWords(NamedTuple):
    """{a} is the robot, {b} the other, {axis} the axis if one is meant, and {r} a range or a value."""

    title: str
    predicate: str
    unit: str = ""  # "s" for a time, whose cuts are in readings


WORDS = {
    "crossing": TokenWords("crossing of {a}{axis}", "{r}{axis}"),
    "wait": TokenWords("time since {a} crossed{axis}", "last crossed on that axis {r} ago", "s"),
    "stay": TokenWords("time between the last two crossings of {a}", "had stayed {r} before that", "s"),
    "rest": TokenWords("time that {a} has been in its section", "has been in its section for {r}", "s"),
    "last": TokenWords("last move of {a}, against the axis", "last moved {r} the axis concerned"),
    "pace": TokenWords(
        "leg of {a} against its last", "has been on this leg {r} times as long as on the last"
    ),
    "moves": TokenWords("moves of {a}", "has changed section {r} times"),
    "ahead": TokenWords("room ahead of {a}", "has {r} before the wall"),
    "aside": TokenWords("room beside {a}", "has {r} before the side wall"),
    "section": TokenWords("section of {a}", "is in section {r}"),
    "heading": TokenWords("heading of {a}", "is bound {r}"),
    "lead": TokenWords("place of {b} along the way", "has {b} {r} it"),
    "side": TokenWords("place of {b} across the way", "has {b} {r}"),
    "other_section": TokenWords("section of {b}", "has {b} in section {r}"),
    "other_wait": TokenWords("time since {b} crossed", "saw {b} cross on that axis {r} ago", "s"),
    "quiet": TokenWords("time since either moved", "has stayed in its section, as {b} has, for {r}", "s"),
    "latest": TokenWords("last move of either", "saw a last move that was {r} the axis"),
    "apart": TokenWords("place of {a} from {b}", "is {r} {b}"),
    "together": TokenWords(
        "time that {a} and {b} share a section", "has shared a section with {b} {r} of the time"
    ),
}


class Tokens(Source):
    kind = "tokens"
    memory = HORIZON + 2
    pieces = (60, 250)  # a few crossings

    def __init__(self, room: Room) -> None:
        self.room, robots = room, room.robots
        sections = tuple(map(room.section_name, range(room.section_count)))
        wide = max(room.columns, room.rows) > 2
        crossings = ("turns back over a boundary", "goes on over a boundary") if wide else ("crosses over",)
        apart = ("in one section with", "one step from", "two steps from", "further from")
        measures = [
            Measure("crossing", values=("stays", *crossings), event=True),
            Measure("wait", cuts=FINE),
            Measure("stay", cuts=COARSE),
            Measure("rest", cuts=MEDIUM),
            Measure("last", values=AXES),
            Measure("pace", cuts=(0.5, 0.75, 0.9, 1.1, 1.3, 2)),
            Measure("moves", 25, cuts=(0, 1, 2, 4, 6)),
            Measure("ahead", values=WALLS[: 2 + wide]),
            Measure("aside", values=WALLS[: 2 + wide]),
            Measure("section", values=sections),
            Measure("heading", values=("left or far", "right or near")),
            *(Measure("lead", lag, values=LEADS) for lag in (0, 8)),
            *(Measure("side", lag, values=SIDES) for lag in (0, 8)),
            Measure("other_section", values=sections),
            Measure("other_wait", cuts=MEDIUM),
            Measure("quiet", cuts=COARSE),
            Measure("latest", values=LATEST),
            Measure("apart", values=apart[: 3 + wide]),
            Measure("together", 50, cuts=(0, 0.2, 0.4, 0.6, 0.8, 0.99)),
        ]
        self.measures = {measure.name: measure for measure in measures}
        roles = {ALL: tuple(range(2 * len(robots)))}
        for index, robot in enumerate(robots):
            roles |= {f"{robot} along x": (2 * index,), f"{robot} along y": (2 * index + 1,)}
            roles |= {robot: (2 * index, 2 * index + 1)} if len(robots) > 1 else {}
        self.roles = roles

    def quantities(self, strings: Sequence[String], timeline: Timeline) -> Crossings:
        return Crossings(strings, timeline, self.room)

    def structures(self) -> list[Structure]:
        offered = ALONE.split(";") + (IN_COMPANY.split(";") if len(self.room.robots) > 1 else [])
        halves = (entry.split(">") for entry in offered)
        return [
            Structure(tuple(filter(None, map(str.strip, state.split(",")))), reads.strip())
            for state, reads in halves
        ]

    def title(self, measure: str, role: str) -> str:
        return self._say(WORDS[self.measures[measure].quantity].title, measure, role)

    def label(self, measure: str, symbol: int) -> str:
        return self._span(self.measures[measure], symbol, symbol)

    def subject(self, role: str) -> str:
        robots = self.room.robots
        return robots[0] if len(robots) == 1 else "a robot" if role == ALL else role.partition(" along ")[0]

    def predicate(self, measure: str, first: int, last: int, role: str) -> str:
        found = self.measures[measure]
        return self._say(WORDS[found.quantity].predicate, measure, role, self._span(found, first, last))

    def _say(self, text: str, measure: str, role: str, span: str = "") -> str:
        found, robots, robot = self.measures[measure], self.room.robots, self.subject(role)
        other = robots[(robots.index(robot) + 1) % len(robots)] if robot in robots else "the other"
        if found.scale:
            text += (" ({t} ago)" if found.values else " in {t}").format(t=f"{found.scale / RATE:g} s")
        return text.format(a=robot, b=other, r=span, axis="".join(role.partition(" along ")[1:]))

    @staticmethod
    def _span(measure: Measure, first: int, last: int) -> str:
        if measure.values:
            return measure.values[first]
        low, high = measure.bounds(first, last)
        if WORDS[measure.quantity].unit:
            return span_in_words(low / RATE, high / RATE, " s")
        if measure.quantity == "together":
            return span_in_words(100 * low, 100 * high, "%") if high else "none"
        if measure.quantity == "moves":  # whole numbers
            least = int(max(low + 1, 0))
            return (
                f"{least} or more"
                if high == math.inf
                else f"{least} to {high}"
                if least < high
                else str(least)
            )
        return span_in_words(low, high, "")

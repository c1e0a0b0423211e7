"""The measures of motion in words, with the user's names and unit."""

from collections.abc import Callable
from typing import NamedTuple

from lab_common.room import Room
from mdl_learner.measures.source import ALL, Measure, span_in_words
from mdl_learner.recordings import RATE

LENGTH, SPEED, ACCELERATION, ANGLE, SPIN, RATIO = " {u}", " {u}/s", " {u}/s²", "°", "°/s", ""


class Words(NamedTuple):
    """In the texts, {a} is the robot, {b} the other, and {r} a range."""

    title: str
    unit: str
    clause: str
    if_negative: str = ""  # for a range below 0, said without its sign
    across_zero: str = ""
    if_small: str = ""  # for an angle up to ACUTE
    if_large: str = ""  # for an angle from 180° less ACUTE


ACUTE = 70  # degrees
WORDS = {
    "speed": Words("speed of {a}", SPEED, "{a} moves at {r}"),
    "path_speed": Words("speed of {a} along its path", SPEED, "{a} averages {r} along its path"),
    "top_speed": Words("top speed of {a}", SPEED, "the top speed of {a} is {r}"),
    "lowest_speed": Words("lowest speed of {a}", SPEED, "the lowest speed of {a} is {r}"),
    "straightness": Words("straightness of {a}", RATIO, "{a} gets {r} times as far as its path is long"),
    "acceleration": Words("acceleration of {a}", ACCELERATION, "{a} changes its velocity by {r}"),
    "speeding_up": Words(
        "speeding up of {a}",
        ACCELERATION,
        "{a} speeds up by {r}",
        "{a} slows down by {r}",
        "the speed of {a} changes by {r}",
    ),
    "turning": Words("turning of {a}", ANGLE, "{a} turns by {r}"),
    "turning_left": Words(
        "turning of {a} to the left",
        ANGLE,
        "{a} turns left by {r}",
        "{a} turns right by {r}",
        "{a} turns by {r}, left being positive",
    ),
    "x": Words("x of {a}", LENGTH, "{a} is where x is {r}"),
    "y": Words("y of {a}", LENGTH, "{a} is where y is {r}"),
    "x_velocity": Words(
        "velocity of {a} along x", SPEED, "{a} goes towards +x at {r}", "{a} goes towards -x at {r}"
    ),
    "y_velocity": Words(
        "velocity of {a} along y", SPEED, "{a} goes towards +y at {r}", "{a} goes towards -y at {r}"
    ),
    "slant": Words("course of {a} against the x axis", ANGLE, "{a} travels at {r} to the x axis"),
    "wall": Words("distance of {a} from the edge", LENGTH, "{a} is {r} from the edge of the area"),
    "zone": Words("zone of {a}", RATIO, "{a} is in {r}"),
    "distance": Words("distance of {a} from {b}", LENGTH, "{a} is {r} from {b}"),
    "least_distance": Words("least distance of {a} from {b}", LENGTH, "at its nearest, {a} is {r} from {b}"),
    "greatest_distance": Words(
        "greatest distance of {a} from {b}", LENGTH, "at its furthest, {a} is {r} from {b}"
    ),
    "closing": Words(
        "closing speed of {a} and {b}",
        SPEED,
        "{a} and {b} draw together at {r}",
        "{a} and {b} draw apart at {r}",
    ),
    "approach": Words(
        "speed of {a} towards {b}", SPEED, "{a} moves towards {b} at {r}", "{a} moves away from {b} at {r}"
    ),
    "sideways": Words("speed of {a} round {b}", SPEED, "{a} moves round {b} at {r}"),
    "bearing": Words(
        "bearing of {b} from {a}",
        ANGLE,
        "{a} has {b} {r} off its course",
        if_small="{a} heads for {b} ({r} off)",
        if_large="{a} heads away from {b} ({r} off)",
    ),
    "alignment": Words(
        "angle between the courses of {a} and {b}",
        ANGLE,
        "the courses of {a} and {b} differ by {r}",
        if_small="{a} and {b} go the same way ({r} apart)",
        if_large="{a} and {b} go opposite ways ({r} apart)",
    ),
    "relative_speed": Words("speed of {a} relative to {b}", SPEED, "{a} moves at {r} relative to {b}"),
    "circling": Words("circling of {a} and {b}", SPIN, "{a} and {b} circle each other at {r}"),
    "faster": Words(
        "lead in speed of {a} over {b}", SPEED, "{a} is {r} faster than {b}", "{a} is {r} slower than {b}"
    ),
    "other_speed": Words("speed of {b}", SPEED, "{b} moves at {r}"),
    "other_bearing": Words(
        "bearing of {a} from {b}",
        ANGLE,
        "{b} has {a} {r} off its course",
        if_small="{b} heads for {a} ({r} off)",
        if_large="{b} heads away from {a} ({r} off)",
    ),
    "trailing": Words(
        "trailing of {b} by {a}",
        LENGTH,
        "{a} trails {b}, {r} nearer to where it was than to where it is",
        "{b} comes up on {a} by {r}",
    ),
    "spread": Words("distance of {a} from the group's middle", LENGTH, "{a} is {r} from the group's middle"),
}


def title(measure: Measure, room: Room, role: str) -> str:
    return naming(room, role)(WORDS[measure.quantity].title, "") + _over(measure)


def label(measure: Measure, room: Room, symbol: int) -> str:
    if measure.values:
        return measure.values[symbol]
    return span_in_words(*measure.bounds(symbol, symbol), _unit(measure, room))


def clause(measure: Measure, room: Room, first: int, last: int, role: str) -> str:
    words, say = WORDS[measure.quantity], naming(room, role)
    if measure.values:
        return say(words.clause, " or ".join(measure.values[first : last + 1]))
    (low, high), text = measure.bounds(first, last), words.clause
    if words.if_negative and high <= 0:
        low, high, text = -high + 0.0, -low, words.if_negative
    elif words.if_negative and low < 0:
        text = words.across_zero or f"the {words.title} is {{r}}"
    elif words.if_small and high <= ACUTE:
        text = words.if_small
    elif words.if_large and low >= 180 - ACUTE:
        text = words.if_large
    return say(text, span_in_words(low, high, _unit(measure, room))) + _over(measure)


def naming(room: Room, role: str) -> Callable[[str, str], str]:
    robots = room.robots
    robot = robots[0] if len(robots) == 1 else "a robot" if role == ALL else role
    other = "its nearest neighbour"
    if len(robots) == 2:
        other = "the other" if role == ALL else robots[1 - robots.index(role)]
    return lambda text, span: text.format(a=robot, b=other, r=span)


def _unit(measure: Measure, room: Room) -> str:
    return WORDS[measure.quantity].unit.format(u=room.unit or "units")


def _over(measure: Measure) -> str:
    return f" over {measure.scale / RATE:g} s" if measure.scale else ""

"""The measures of motion in words, with the user's names and unit."""

import math
from typing import NamedTuple

from lab_common.room import Room
from mdl_learner.measures.source import ALL, Measure, span_in_words
from mdl_learner.recordings import RATE

LENGTH, SPEED, ACCELERATION, ANGLE, SPIN, RATIO = " {u}", " {u}/s", " {u}/s²", "°", "°/s", ""


class MotionWords(NamedTuple):
    """In the texts, {a} is the robot, {b} the other, {r} a range, and {t} the time scale."""

    title: str
    unit: str
    predicate: str
    if_negative: str = ""  # for a range below 0, said without its sign
    across_zero: str = ""
    if_small: str = ""  # for an angle up to ACUTE
    if_large: str = ""  # for an angle from 180° less ACUTE


ACUTE = 70  # degrees
MOMENT = 3  # readings; a sentence need not name a time scale up to this
WORDS = {
    "speed": MotionWords("speed of {a}", SPEED, "moves at {r}"),
    "path_speed": MotionWords("speed of {a} along its path", SPEED, "has averaged {r} for {t}"),
    "top_speed": MotionWords("top speed of {a}", SPEED, "has had a top speed of {r} in the last {t}"),
    "lowest_speed": MotionWords(
        "lowest speed of {a}", SPEED, "has had a lowest speed of {r} in the last {t}"
    ),
    "straightness": MotionWords("straightness of {a}", RATIO, "has got {r} times as far as its path in {t}"),
    "steadiness": MotionWords("steadiness of {a}", RATIO, "has averaged {r} of its top speed for {t}"),
    "acceleration": MotionWords("acceleration of {a}", ACCELERATION, "changes its velocity by {r}"),
    "speeding_up": MotionWords(
        "speeding up of {a}",
        ACCELERATION,
        "speeds up by {r}",
        "slows down by {r}",
        "changes its speed by {r}",
    ),
    "turning": MotionWords("turning of {a}", ANGLE, "turns by {r} in {t}"),
    "turning_left": MotionWords(
        "turning of {a} to the left",
        ANGLE,
        "turns left by {r} in {t}",
        "turns right by {r} in {t}",
        "turns by {r} in {t}, left being positive",
    ),
    "x": MotionWords("x of {a}", LENGTH, "is where x is {r}"),
    "y": MotionWords("y of {a}", LENGTH, "is where y is {r}"),
    "x_velocity": MotionWords(
        "velocity of {a} along x", SPEED, "goes to +x at {r}", "goes to -x at {r}", "goes along x at {r}"
    ),
    "y_velocity": MotionWords(
        "velocity of {a} along y", SPEED, "goes to +y at {r}", "goes to -y at {r}", "goes along y at {r}"
    ),
    "slant": MotionWords("course of {a} against the x axis", ANGLE, "travels at {r} to the x axis"),
    "wall": MotionWords("distance of {a} from the edge", LENGTH, "is {r} from the edge of the area"),
    "zone": MotionWords("zone of {a}", RATIO, "is in {r}"),
    "distance": MotionWords("distance of {a} from {b}", LENGTH, "is {r} from {b}"),
    "least_distance": MotionWords(
        "least distance of {a} from {b}", LENGTH, "has been {r} from {b} at its nearest in {t}"
    ),
    "greatest_distance": MotionWords(
        "greatest distance of {a} from {b}", LENGTH, "has been {r} from {b} at its furthest in {t}"
    ),
    "closing": MotionWords(
        "closing speed of {a} and {b}",
        SPEED,
        "closes with {b} at {r}",
        "parts from {b} at {r}",
        "changes its distance from {b} by {r}",
    ),
    "approach": MotionWords(
        "speed of {a} towards {b}",
        SPEED,
        "moves towards {b} at {r}",
        "moves away from {b} at {r}",
        "hardly moves to or from {b} ({r})",
    ),
    "sideways": MotionWords("speed of {a} round {b}", SPEED, "moves round {b} at {r}"),
    "bearing": MotionWords(
        "bearing of {b} from {a}",
        ANGLE,
        "has {b} {r} off its course",
        if_small="heads for {b} ({r} off)",
        if_large="heads away from {b} ({r} off)",
    ),
    "alignment": MotionWords(
        "angle between the courses of {a} and {b}",
        ANGLE,
        "keeps a course {r} off that of {b}",
        if_small="goes the same way as {b} ({r} off)",
        if_large="goes the opposite way to {b} ({r} off)",
    ),
    "relative_speed": MotionWords("speed of {a} relative to {b}", SPEED, "moves at {r} relative to {b}"),
    "circling": MotionWords("circling of {a} and {b}", SPIN, "circles {b} at {r}"),
    "faster": MotionWords(
        "lead in speed of {a} over {b}",
        SPEED,
        "is {r} faster than {b}",
        "is {r} slower than {b}",
        "is about as fast as {b} ({r} faster)",
    ),
    "share": MotionWords(
        "share of {a} in moving with {b}", RATIO, "has done {r} of its and {b}'s moving in {t}"
    ),
    "copying": MotionWords(
        "copying of {b} by {a}",
        SPEED,
        "moves as {b} did {t} ago, rather than as it does now (by {r})",
        "moves as {b} does now, rather than as it did {t} ago (by {r})",
        "moves no more as {b} did {t} ago than as it does now ({r})",
    ),
    "other_speed": MotionWords("speed of {b}", SPEED, "sees {b} move at {r}"),
    "other_bearing": MotionWords(
        "bearing of {a} from {b}",
        ANGLE,
        "is {r} off the course of {b}",
        if_small="has {b} heading for it ({r} off)",
        if_large="has {b} heading away ({r} off)",
    ),
    "trailing": MotionWords(
        "trailing of {b} by {a}",
        LENGTH,
        "trails {b}, {r} nearer to where that was {t} ago than to where it is",
        "has had {b} come {r} nearer in {t}",
        "has had {b} move off by {r} in {t}",
    ),
    "spread": MotionWords(
        "distance of {a} from the group's middle", LENGTH, "is {r} from the group's middle"
    ),
}


def names(room: Room, role: str) -> tuple[str, str]:
    """What the robot in a role is called, and what the other is."""
    robots = room.robots
    robot = robots[0] if len(robots) == 1 else "a robot" if role == ALL else role
    if len(robots) != 2:
        return robot, "its nearest neighbour"
    return robot, "the other" if role == ALL else robots[1 - robots.index(role)]


def title(measure: Measure, room: Room, role: str) -> str:
    robot, other = names(room, role)
    text = WORDS[measure.quantity].title.format(a=robot, b=other)
    return f"{text} in {_seconds(measure)}" if measure.scale else text


def label(measure: Measure, room: Room, symbol: int) -> str:
    if measure.values:
        return measure.values[symbol]
    return span_in_words(*measure.bounds(symbol, symbol), _unit(measure, room))


def predicate(measure: Measure, room: Room, first: int, last: int, role: str) -> str:
    words = WORDS[measure.quantity]
    if measure.values:
        return words.predicate.format(r=measure.values[first])
    (low, high), text = measure.bounds(first, last), words.predicate
    if words.if_negative and (high <= 0 or low == -math.inf):
        low, high, text = -high + 0.0, -low, words.if_negative
    elif words.if_negative and low < 0 and high < math.inf:
        text = words.across_zero
    elif words.if_small and high <= ACUTE:
        text = words.if_small
    elif words.if_large and low >= 180 - ACUTE:
        text = words.if_large
    if measure.scale > MOMENT and "{t}" not in text:
        text += " for {t}"
    span = span_in_words(low, high, _unit(measure, room))
    return text.format(b=names(room, role)[1], r=span, t=_seconds(measure))


def _unit(measure: Measure, room: Room) -> str:
    return WORDS[measure.quantity].unit.format(u=room.unit or "units")


def _seconds(measure: Measure) -> str:
    return f"{measure.scale / RATE:g} s"

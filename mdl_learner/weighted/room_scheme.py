"""A room's token as answers: for each robot and axis, does it cross a boundary, which way, and how far?"""

from collections.abc import Iterator, Sequence

import numpy as np

from lab_common.room import Room
from mdl_learner.weighted import tracks
from mdl_learner.weighted.history import History, Ints
from mdl_learner.weighted.questions import Asked, Machine, Question, Register, halvings, machines_named

# With no scope, a machine serves all robots on both axes.
SCOPES = ((), ("robot",), ("robot", "axis"))

# Panels of machines. Each string names one machine's registers; # stands for each other robot in turn.
RHYTHM = ["", "crossed_coarse", "crossed", "crossed_coarse before"]
COURSE = ["ahead", "ahead aside last", "meanwhile"]
LEGS = ["last pace", "last moved"]
PLACE = ["section heading", "section heading last"]
COMPANY = [
    ["lead#", "lead# side#", "lead# crossed#", "lead# side# crossed#_coarse", "lead# side# meanwhile"],
    ["lead# side# recent#", "lead# side# quiet#", "lead# side# recent# quiet#"],
    ["trail#", "trail# trail_side#"],
]


def panels(room: Room) -> list[list[Machine]]:
    """The machines on offer. Description length decides which of them a behaviour uses."""
    others = range(1, len(room.robots))
    company = [[names.replace("#", str(other)) for names in panel] for other in others for panel in COMPANY]
    place = [*PLACE, "section next_section"] if others else PLACE
    return machines_named([RHYTHM, COURSE, LEGS, place, *company])


class RoomScheme:
    def __init__(self, room: Room) -> None:
        self._room, self.symbol_count = room, room.token_count
        registers = tracks.registers(room)
        self._crosses = Question("crosses", registers, panels(room), SCOPES)
        self._goes_on = Question("keeps its heading", registers, panels(room), SCOPES)
        leaps = Register(["after 1 section", "after 2 sections", "after 3+ sections"])
        self._leaps = Question("leaps further", registers | {"leapt": leaps}, [[(), ("leapt",)]], SCOPES[:2])
        cells = range(max(room.columns, room.rows))
        opening = {
            "split": Register([f"split at cell {cell}" for cell in cells]),
            "column": Register(["column open", *(f"column {cell}" for cell in cells)]),
            "neighbour": Register(["first robot", *(f"previous robot in cell {cell}" for cell in cells)]),
            "in_line": Register(["no column to compare", "columns differ", "columns agree"]),
        }
        starts = [("split",), ("split", "column"), ("split", "neighbour"), ("split", "neighbour", "in_line")]
        self._starts = Question(
            "starts beyond the split", registers | opening, [starts], SCOPES, readable=False
        )
        self.questions: Sequence[Question] = [self._starts, self._crosses, self._goes_on, self._leaps]

    def ask(self, history: History, readings: Ints) -> Iterator[Asked]:
        opening = history.opening[readings]
        if opening.any():
            yield self._ask_start(history, readings[opening])
        readings = readings[~opening]
        if not len(readings):
            return
        now = tracks.Tracks(self._room, history, readings)
        shape = now.step.shape
        rows = np.broadcast_to(readings, shape).ravel()
        answers = now.step.ravel() != 0
        if now.size.min() > 1:
            yield Asked(self._crosses, rows, answers, now.value, shape)
        else:
            kept = np.flatnonzero(np.broadcast_to(now.size > 1, shape))
            yield Asked(self._crosses, rows[kept], answers[kept], now.value, shape, kept)
        if now.size.max() > 2 and answers.any():
            yield from self._ask_way(history, readings[history.changing[readings]])

    def _ask_way(self, history: History, moves: Ints) -> Iterator[Asked]:
        now = tracks.Tracks(self._room, history, moves)
        shape = now.step.shape
        rows = np.broadcast_to(moves, shape).ravel()
        kept = np.flatnonzero((now.step != 0) & (now.cell > 0) & (now.cell < now.size - 1))
        yield Asked(self._goes_on, rows[kept], (now.step * now.way > 0).ravel()[kept], now.value, shape, kept)
        distance = np.abs(now.step).ravel()
        space = np.where(now.step > 0, now.size - 1 - now.cell, now.cell).ravel()
        count = np.minimum(distance, space - 1).clip(0)  # at the wall there is nothing to ask
        track = np.repeat(np.arange(len(count)), count)
        leapt = np.arange(len(track)) - np.repeat(np.cumsum(count) - count, count)
        values = {"robot": track // (2 * len(moves)), "leapt": leapt.clip(0, 2)}
        yield Asked(self._leaps, rows[track], distance[track] > leapt + 1, values.__getitem__, track.shape)

    def _ask_start(self, history: History, readings: Ints) -> Asked:
        cells = tracks.cells(self._room, history.symbols[history.run[readings]])
        robot, axis, which = np.indices(cells.shape).reshape(3, -1)
        size = np.array([self._room.columns, self._room.rows])[axis]
        row, split, above = halvings(cells.ravel(), size)
        robot, axis, which = robot[row], axis[row], which[row]
        column = cells[robot, 0, which]
        values = {
            "robot": robot,
            "axis": axis,
            "split": split,
            "column": axis * (1 + column),
            "neighbour": (robot > 0) * (1 + cells[robot - 1, axis, which]),
            "in_line": (robot > 0) * axis * (1 + (column == cells[robot - 1, 0, which])),
        }
        return Asked(self._starts, readings[which], above, values.__getitem__, row.shape)

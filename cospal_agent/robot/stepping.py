"""Single-step mode: each move is shown, and waits for a press."""

import threading
from typing import NamedTuple

from cospal_agent.robot.arm import Check, Pose

CHECK_PERIOD = 0.05  # seconds between checks for a halt, while a move waits


class NextMove(NamedTuple):
    """The ends of `line` are in the board's frame. They are equal if only the fingers will move."""

    text: str
    line: tuple[Pose, Pose] | None = None  # not known before homing


class SingleStep:
    """The acting thread calls `wait`, and another the rest. As in a debugger, a step also ends a free run."""

    def __init__(self, is_on: bool) -> None:
        self.is_on = is_on
        self.next_move: NextMove | None = None
        self._released = threading.Condition()

    def wait(self, move: NextMove, check: Check) -> None:
        with self._released:
            self.next_move = move if self.is_on else None
        try:
            while self.next_move:
                check()
                with self._released:
                    self._released.wait_for(lambda: not self.next_move, CHECK_PERIOD)
        finally:
            self.next_move = None

    def step(self) -> str:
        """Allow the move that is shown, and no other: a press is never kept for a later one."""
        move = self._release(is_on=True)
        return move.text if move else "no move is waiting; the next one will"

    def resume(self) -> str:
        self._release(is_on=False)
        return "moves no longer wait for step"

    def _release(self, is_on: bool) -> NextMove | None:
        with self._released:
            move, self.next_move, self.is_on = self.next_move, None, is_on
            self._released.notify()
        return move

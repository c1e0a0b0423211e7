"""Plan, act, look, and plan again when the board is not as expected."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from cospal_agent.games.sorter.board import Board, Column, ends
from cospal_agent.solving.goals import assign, reachable_holes
from cospal_agent.solving.planner import plan
from cospal_agent.solving.reasons import why_left
from cospal_agent.world import BoardReset, Cell, Move, Table
from lab_common.errors import InputError

if TYPE_CHECKING:
    from cospal_agent import Theory

TRIES = 2  # at putting one piece in one cell: once may be a slip of the gripper
MAX_PLANS = 30


class Learner(Protocol):
    """An Agent, or a Session around one."""

    @property
    def theory(self) -> "Theory": ...

    def attempt(self, move: Move) -> object: ...


class Step(NamedTuple):
    piece: str
    move: Move
    done: bool  # whether the piece was then seen in the target cell

    def __str__(self) -> str:
        source, target = ends(self.move)
        place = f"into the hole at {target[:2]}" if target[2] == 0 else f"to {target}"
        return f"{self.piece} from {source} {place}{'' if self.done else ': failed'}"


@dataclass(frozen=True)
class Solution:
    board: Board  # as it was left
    steps: tuple[Step, ...]
    left: dict[str, str]  # each piece that is not in a hole, and why
    complete: bool  # no empty hole has the outline of a piece that is left

    @property
    def inserted(self) -> list[str]:
        return [piece.name for piece in self.board.pieces if piece.name not in self.left]

    def __str__(self) -> str:
        verdict = "solved" if self.complete else "stuck"
        count = f"{len(self.inserted)} of {len(self.board.pieces)} pieces are in holes"
        return f"{verdict}: {count} after {len(self.steps)} move{'s' * (len(self.steps) != 1)}"

    def to_json(self) -> dict[str, Any]:
        return {
            "complete": self.complete,
            "moves": len(self.steps),
            "failed": sum(not step.done for step in self.steps),
            "inserted": self.inserted,
            "left": [{"piece": piece, "why": why} for piece, why in self.left.items()],
        }


class Solver:
    """Iterating makes one move at a time. The learner makes the moves, and so learns from those that fail."""

    def __init__(self, world: Table, learner: Learner) -> None:
        self._world, self._learner = world, learner
        self._steps: list[Step] = []
        self._failures: Counter[tuple[str, Cell]] = Counter()
        self._options: dict[str, set[Column]] = {}

    def __iter__(self) -> Iterator[Step]:
        for _ in range(MAX_PLANS):
            board = self._world.board
            moves = plan(board, self._goals(board), self._legal_moves)
            if not moves:
                return
            for move in moves:
                step = self._make(board, move)
                yield step
                board = board.moved(move)
                if self._world.board != board:
                    break

    def solution(self) -> Solution:
        board = self._world.board
        reasons = {
            piece.name: why_left(board, piece, self._options.get(piece.name, set()), self._failures)
            for piece in board.pieces
            if piece.cell[2] > 0
        }
        left = {name: reason.text for name, reason in reasons.items()}
        return Solution(board, tuple(self._steps), left, all(reason.no_room for reason in reasons.values()))

    def _goals(self, board: Board) -> dict[str, Column]:
        goals = {piece.name: piece.cell[:2] for piece in board.pieces if piece.cell[2] == 0}
        legal_moves = self._learner.theory.legal_moves
        for detours in (False, True):  # the first is quicker, and often enough
            if len(goals) < len(board.pieces):
                self._options = {
                    p.name: reachable_holes(board, p, legal_moves, detours) for p in board.pieces
                }
                goals = assign(board, {name: self._worth_trying(name) for name in self._options})
        return goals

    def _worth_trying(self, piece: str) -> list[Column]:
        return [hole for hole in self._options[piece] if self._failures[piece, (*hole, 0)] < TRIES]

    def _legal_moves(self, board: Board) -> set[Move]:
        """What the theory allows, less what has kept failing."""
        cells = {piece.name: piece.cell for piece in board.pieces}
        failing = {(*cells[name], *target) for (name, target), n in self._failures.items() if n >= TRIES}
        return self._learner.theory.legal_moves(board) - failing

    def _make(self, board: Board, move: Move) -> Step:
        source, target = ends(move)
        name = board.piece_at[source].name
        with suppress(BoardReset):
            self._learner.attempt(move)
        arrived = self._world.board.piece_at.get(target)
        step = Step(name, move, done=arrived is not None and arrived.name == name)
        if not step.done:
            self._failures[name, target] += 1
        self._steps.append(step)
        return step


def solve(world: Table, learner: Learner) -> Solution:
    """Put every piece that can go into a hole there."""
    if getattr(learner, "world", world) is not world:
        raise InputError("the agent would move the pieces of another world; set agent.world to this one")
    solver = Solver(world, learner)
    for _ in solver:
        pass
    return solver.solution()

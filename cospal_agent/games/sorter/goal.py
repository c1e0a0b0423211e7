"""The sorter's goal: as many pieces in holes as the theory can put there."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cospal_agent.agent.goals import TRIES, Solution, Step
from cospal_agent.agent.matching import Dynamics, State
from cospal_agent.agent.planning import plan
from cospal_agent.agent.schemas import Schema
from cospal_agent.games.sorter.assignment import assign, reachable_holes
from cospal_agent.games.sorter.board import Board, Column, Move, Piece, ends
from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.games.sorter.guide import Target, advice
from cospal_agent.games.sorter.reasons import why_left
from lab_common.errors import InputError

PATIENCE = 300  # boards examined without getting nearer to the goal: only a nearly full board needs more


@dataclass(frozen=True)
class SorterStep(Step):
    piece: str

    @property
    def move(self) -> tuple:
        return self.action[1:]

    def __str__(self) -> str:
        if self.action[0] == "turn":
            deed = f"at {self.move[:3]} turned to {self.move[3]}"
        else:
            source, target = ends(self.move)
            deed = f"from {source} " + (
                f"into the hole at {target[:2]}" if target[2] == 0 else f"to {target}"
            )
        return f"{self.piece} {deed}{'' if self.done else ': failed'}"

    def to_json(self) -> dict[str, Any]:
        return {"piece": self.piece, **super().to_json()}


@dataclass(frozen=True)
class SorterSolution(Solution):
    """It is complete if no piece is left beside an empty hole that it fits, or could be turned to fit."""

    board: Board  # as it was left
    left: dict[str, str]  # each piece that is not in a hole, and why

    @property
    def inserted(self) -> list[str]:
        return [piece.name for piece in self.board.pieces if piece.name not in self.left]

    def to_json(self) -> dict[str, Any]:
        left = [{"piece": piece, "why": why} for piece, why in self.left.items()]
        return {**super().to_json(), "inserted": self.inserted, "left": left}

    def _outcome(self) -> str:
        return f"{len(self.inserted)} of {len(self.board.pieces)} pieces are in holes"


class SorterGoal:
    """Each plan puts one more piece in."""

    def __init__(self, game: SorterGame) -> None:
        self._game = game
        self._board = game.table.board  # as the last plan or step left it
        self._failures: Counter[tuple[str, tuple]] = Counter()  # by piece, and its target cell or orientation
        self._options: dict[str, dict[Column, int]] = {}  # each piece's holes, and its orientation for each
        self._targets: dict[str, Target] = {}
        self._basis: object = None  # what the targets were chosen from

    def plan(self, schemas: Sequence[Schema], state: State, check: Callable[[], None]) -> list[tuple]:
        self._board = board = self._game.table.board
        if self._basis != (basis := (schemas, self._failures.total(), board.holes, len(board.pieces))):
            self._basis, self._targets = basis, self._choose_targets(Dynamics(schemas, state))
        if all(p.cell[2] == 0 for p in board.pieces if p.name in self._targets):
            return []
        failing = {failure for failure, times in self._failures.items() if times >= TRIES}

        def one_more_is_in(imagined: State) -> bool:
            return _inserted(self._imagine(imagined)) > _inserted(board)

        def guide(imagined: State, actions: Sequence[tuple]) -> list[tuple[float, bool]]:
            seen = self._imagine(imagined)
            return advice(seen, self._targets, actions) if seen else []

        def allowed(imagined: State, action: tuple) -> bool:
            if not any(action[4:] == target for _, target in failing):
                return True
            seen = self._imagine(imagined)
            return not seen or (self._game.piece(seen, action), action[4:]) not in failing

        return (
            plan(schemas, state.objects, state.facts, one_more_is_in, PATIENCE, guide, allowed, check) or []
        )

    def judge(self, state: State, action: tuple, done: bool) -> Step:
        """By what is seen, whatever the table reported."""
        name = self._game.piece(self._board, action) or "nothing"
        self._board = self._game.table.board
        piece = next((piece for piece in self._board.pieces if piece.name == name), None)
        done = piece is not None and action[4:] in (piece.cell, (piece.orientation,))
        if not done:
            self._failures[name, action[4:]] += 1
        return SorterStep(action, done, name)

    def solution(self, state: State, steps: tuple[Step, ...]) -> Solution:
        board = self._game.table.board
        reasons = {
            piece.name: why_left(
                board, piece, self._options.get(piece.name, ()), self._failures, self._game.turning
            )
            for piece in board.pieces
            if piece.cell[2] > 0
        }
        left = {name: reason.text for name, reason in reasons.items()}
        return SorterSolution(steps, all(reason.no_room for reason in reasons.values()), board, left)

    def _choose_targets(self, dynamics: Dynamics) -> dict[str, Target]:
        board = self._board

        def legal_moves(board: Board) -> list[Move]:
            return [action[1:] for action in dynamics.legal_actions(self._state(board), "move")]

        holes = {piece.name: piece.cell[:2] for piece in board.pieces if piece.cell[2] == 0}
        self._options = {piece.name: {} for piece in board.pieces}
        # The quicker ways come first, and are often enough.
        for turning, detours in ((False, False), (True, False), (True, True)):
            if len(holes) == min(len(board.pieces), len(board.holes)):
                break
            for piece in board.pieces:
                for turn in [piece.orientation, *(self._turns(piece, dynamics) if turning else ())]:
                    for hole in reachable_holes(
                        board, replace(piece, orientation=turn), legal_moves, detours
                    ):
                        self._options[piece.name].setdefault(hole, turn)
            holes = assign(board, {name: self._worth_trying(name) for name in self._options})
        turned = {piece.name: piece.orientation for piece in board.pieces}
        return {
            name: Target(hole, self._options[name].get(hole, turned[name])) for name, hole in holes.items()
        }

    def _turns(self, piece: Piece, dynamics: Dynamics) -> list[int]:
        """The orientations of its kind's holes that the theory lets it be turned to, on a bare board."""
        alone = replace(self._board, holes=(), pieces=(replace(piece, cell=(*piece.cell[:2], 1)),))
        possible = {action[4] for action in dynamics.legal_actions(self._state(alone), "turn")}
        wanted = {hole.orientation for hole in self._board.holes if hole.kind == piece.kind}
        return [turn for turn in sorted(possible & wanted) if self._failures[piece.name, (turn,)] < TRIES]

    def _worth_trying(self, piece: str) -> list[Column]:
        return [hole for hole in self._options[piece] if self._failures[piece, (*hole, 0)] < TRIES]

    def _state(self, board: Board) -> State:
        return State(self._game.objects_of(board), self._game.facts_of(board))

    def _imagine(self, state: State) -> Board | None:
        """The board that the facts describe; None if a young theory has made them nonsense."""
        cells = {entity: cell for entity, *cell in state.tables.get("position", ())}
        turns = dict(state.tables.get("orientation", ()))
        try:
            pieces = [
                replace(piece, cell=tuple(cells[entity]), orientation=turns.get(entity, piece.orientation))
                for entity, piece in self._board.piece_entities.items()
            ]
            return replace(self._board, pieces=tuple(pieces))
        except (KeyError, InputError):
            return None


def _inserted(board: Board | None) -> int:
    return sum(piece.cell[2] == 0 for piece in board.pieces) if board else 0

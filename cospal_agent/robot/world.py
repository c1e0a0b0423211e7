"""The one physical world: it acts with any arm, and judges each attempt from perception alone."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import product
from random import Random

from cospal_agent.games.sorter.board import ORIENTATIONS, Board, Cell, Column, Piece, ends, shape_name
from cospal_agent.robot.arm import Arm, Check, Pose
from cospal_agent.robot.hand import Hand
from cospal_agent.robot.handling import Handler
from cospal_agent.robot.perception import Buried, LostPiece, Perception, Pieces, Unseen
from cospal_agent.robot.reach import check_reach
from cospal_agent.robot.settings import PhysicalSettings
from cospal_agent.robot.stepping import SingleStep
from cospal_agent.robot.surroundings import Surroundings
from cospal_agent.robot.uncovering import uncover
from cospal_agent.world import BoardReset, Fact, Halted, Move, NeedsOperator
from lab_common.errors import InputError
from lab_common.health import Health


class PhysicalWorld:
    """A Table with real pieces. It starts halted, and halts again at any fault until the next `start`.

    `board` gives the holes, and the names and kinds of the pieces. `reset`, which only a simulator has, puts
    every piece back and returns when it has.
    """

    def __init__(
        self,
        board: Board,
        arm: Arm,
        perception: Perception,
        settings: PhysicalSettings,
        seed: int = 0,
        reset: Callable[[Check], None] | None = None,
    ) -> None:
        self.shape = board.shape
        self._arm, self._settings, self._reset, self._rng = arm, settings, reset, Random(seed)
        self._halted = threading.Event()
        self._halted.set()
        self._perception = perception
        self.single_step = SingleStep(settings.motion.single_step)
        self._hand = Hand(arm, Surroundings(board.shape, settings), settings.motion, self.single_step)
        self._handler = Handler(board, self._hand, self._perception, settings, self._may_move)
        self._holes = replace(board, pieces=())
        self._before_move: Board | None = None
        self._may_open = False  # fingers that hold something unknown, once the operator has been told

    @property
    def can_turn(self) -> bool:
        return self._hand.has_wrist

    def symmetry(self, kind: str) -> int:
        return self._settings.table.symmetry(kind)

    @property
    def board(self) -> Board:
        """The board as seen now; while a piece is being moved, as it was before."""
        self._perception.glance()  # raises if the source is stale
        return self._before_move or self._perception.board()

    def facts(self) -> Iterable[Fact]:
        if self._halted.is_set():
            return self.board.facts()
        with self._acting():
            return self._survey().facts()

    def start(self) -> None:
        """Allow movement, check the reach, set down a piece that was left in the gripper, and rise clear."""
        self._halted.clear()
        handler = self._handler
        with suppress(BoardReset), self._acting():
            self._prepare()
            if self._perception.sees_hand:
                self._perception.look(handler.check)
                handler.put_back(self._perception.at_rest(handler.check))
                self._survey()
                handler.let_go()
            else:
                handler.regrip()
                if handler.held:
                    handler.put_back(self._at_rest())
                else:
                    self._open_empty_hand()
                self._survey()

    def rehearse(self) -> None:
        """Hover over the corners, the holes and the pieces with the fingers open. It needs no `start`."""
        self._halted.clear()
        with suppress(BoardReset), self._acting():
            self._prepare()
            self._open_empty_hand()
            board = self._holes
            with suppress(Buried):  # a rehearsal moves no stack to look under it, and keeps higher instead
                pieces = self._at_rest()
                board = self._perception.snap(pieces)
                self._handler.plan_around(pieces)
            corners = product({0, self.shape[0] - 1}, {0, self.shape[1] - 1})
            for column in dict.fromkeys([*sorted(corners), *sorted({*board.hole_at, *board.tops})]):
                self._handler.hover(board, column)
        self.halt()

    def attempt(self, move: Move) -> bool:
        """Legal if the piece comes to rest in the target cell, and was not there before."""
        source, target = ends(move)
        with self._acting():
            before = self._before_move = self._survey()
            if not (before.contains(source) and before.contains(target)):
                raise InputError(f"move {move} leaves the {shape_name(self.shape)} cells")
            # On top of a full stack the piece would be off the grid, so it goes back.
            piece = self._carry(before, source, source[:2] if before.is_full(target[:2]) else target[:2])
            return piece is not None and piece.cell == target != source

    def turn(self, cell: Cell, orientation: int) -> bool:
        """Legal if the piece comes to rest in its cell at `orientation`, and was not so before."""
        with self._acting():
            before = self._before_move = self._survey()
            if not before.contains(cell) or orientation not in range(ORIENTATIONS):
                raise InputError(f"there is no cell {cell} with an orientation {orientation}")
            if not self.can_turn:
                raise InputError("this arm has no wrist, so it cannot turn a piece")
            if not (piece := self._carry(before, cell, cell[:2], orientation)):
                return False
            self._perception.check_turn(
                replace(piece, orientation=orientation), self._perception.glance()[piece.name]
            )
            return piece.cell == cell and piece != before.piece_at[cell]

    def reshuffle(self) -> None:
        """Move a few pieces with the arm, each onto the bare board or another piece; or ask the operator."""
        if self._settings.motion.reshuffle == "operator":
            self.halt()
            raise NeedsOperator("rearrange the pieces, then call start")
        for _ in range(self._settings.motion.reshuffle_moves):
            with self._acting():
                board = self._survey()
            piece = self._rng.choice(list(board.tops.values()))
            solid = [c for c in board.columns() if c in board.tops or c not in board.hole_at]
            if places := [c for c in solid if c != piece.cell[:2] and not board.is_full(c)]:
                column = self._rng.choice(places)
                self.attempt((*piece.cell, *column, board.height(column) + 1))

    def halt(self) -> None:
        self._halted.set()

    def health(self) -> Iterator[Health]:
        yield self._arm.health()
        yield self._perception.health()

    def close(self) -> None:
        self.halt()
        self._arm.close()

    def _may_move(self) -> None:
        if self._halted.is_set():
            raise Halted("the arm is halted; call start")

    def _prepare(self) -> None:
        self._perception.resume()
        self._handler.plan_around({})
        self._arm.start(self._handler.check)
        self._hand.surroundings.check_workspace(self._hand.pose())
        check_reach(self._hand, self._holes, self._settings, self._may_move)

    def _open_empty_hand(self) -> None:
        if self._hand.holds() and not self._may_open:
            self._may_open = True
            raise NeedsOperator(
                "the fingers may hold a piece: take it out, then call again, which opens them"
            )
        self._handler.let_go()
        self._may_open = False

    def _carry(
        self, before: Board, source: Cell, column: Column, orientation: int | None = None
    ) -> Piece | None:
        """The piece that was at `source`, as it has come to rest; None if the fingers closed on air."""
        perception = self._perception
        released = self._handler.carry(before, source, column, orientation)
        if perception.sees_hand:
            perception.look(self._handler.check)
        else:
            self._stand_aside(self._lookouts())
        if released is None:
            self._survey()
            return None
        piece = before.piece_at[source]
        if orientation is not None:
            piece = replace(piece, orientation=orientation)
        perception.check_turn(piece, released)
        rested = next(other for other in self._survey().pieces if other.name == piece.name)
        if rested.cell[:2] != column:
            raise LostPiece(f"{piece.name} was let go over {column}, and is at {rested.cell}")
        # Gravity may turn a piece. Only at a hole of its kind could that have decided the outcome.
        if (hole := before.hole_at.get(column)) and hole.kind == piece.kind:
            kept_out = rested.cell[2] == 1 and before.piece_at.get((*column, 0)) in (None, piece)
            strictly = kept_out and hole.orientation == piece.orientation  # a slight twist is enough
            perception.check_turn(piece, perception.glance()[piece.name], strictly)
        return rested

    def _lookouts(self) -> Iterator[Pose]:
        return iter(self._hand.surroundings.lookouts(self._hand.pose()))

    def _stand_aside(self, lookouts: Iterator[Pose]) -> bool:
        """Go to the next lookout that the arm can reach, if one is left."""
        return any(map(self._handler.stand_at, lookouts))

    def _at_rest(self) -> Pieces:
        """The pieces once they rest. While some cannot be seen, the arm tries one lookout after another."""
        lookouts = self._lookouts()
        while True:
            try:
                return self._perception.at_rest(self._handler.check)
            except Unseen as unseen:
                if isinstance(unseen, Buried) or not self._stand_aside(lookouts):
                    raise

    def _survey(self) -> Board:
        """The board once it is at rest. The next motions keep clear of its pieces."""
        pieces = uncover(self._holes, self._handler, self._perception, self._at_rest)
        self._handler.check()  # a piece that was moved since the last survey may have settled already
        board = self._perception.snap(pieces)
        self._handler.plan_around(pieces)
        return board

    @contextmanager
    def _acting(self) -> Iterator[None]:
        """Whatever goes wrong inside, the arm then stays halted; only a simulator's board is put right."""
        try:
            try:
                self._may_move()
                yield
            except LostPiece as lost:
                if self._reset is None:
                    raise NeedsOperator(f"{lost}: put the board in order, then call start") from None
                self._put_board_back(self._reset)
                raise BoardReset(f"{lost}; the board was reset") from None
        except BaseException as error:
            if not isinstance(error, BoardReset):
                self.halt()
            raise
        finally:
            self._before_move = None

    def _put_board_back(self, reset: Callable[[Check], None]) -> None:
        self._handler.plan_around({})
        self._handler.let_go()
        reset(self._handler.check)
        self._perception.look(self._handler.check)
        self._survey()

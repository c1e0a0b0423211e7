"""The one physical world: it acts with any arm, and judges each attempt from perception alone."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from random import Random

from cospal_agent.games.sorter.board import Board, ends, shape_name
from cospal_agent.robot.arm import Arm, Check
from cospal_agent.robot.handling import Handler
from cospal_agent.robot.perception import LostPiece, Perception
from cospal_agent.robot.settings import PhysicalSettings
from cospal_agent.world import BoardReset, Fact, Halted, HardwareFault, Move, NeedsOperator
from lab_common.errors import InputError
from lab_common.health import Health, Level


class PhysicalWorld:
    """A Sorter on a table. It starts halted, and halts again at any fault until the next `start`.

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
        self._handler = Handler(board, arm, self._perception, settings, self._may_move)
        self._before_move: Board | None = None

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
        """Allow movement, set down a piece that was left in the gripper, and rise clear."""
        self._halted.clear()
        handler = self._handler
        try:
            with self._acting():
                handler.plan_around({})
                self._arm.start(handler.check)
                self._perception.look(handler.check)
                handler.put_back(self._perception.at_rest(handler.check))
                self._survey()
                handler.let_go()
        except BoardReset:
            pass

    def attempt(self, move: Move) -> bool:
        """Legal if the piece comes to rest in the target cell, and was not there before."""
        source, target = ends(move)
        with self._acting():
            before = self._before_move = self._survey()
            if not (before.contains(source) and before.contains(target)):
                raise InputError(f"move {move} leaves the {shape_name(self.shape)} cells")
            self._handler.pick_up(before, source)
            piece = self._handler.held
            # On top of a full stack the piece would be off the grid, so it goes back.
            column = source[:2] if before.is_full(target[:2]) else target[:2]
            if piece:
                self._perception.check_turn(piece, self._handler.set_down(piece, column))
            self._perception.look(self._handler.check)
            after = self._survey()
            if piece is None:
                return False
            rests_at = next(other.cell for other in after.pieces if other.name == piece.name)
            if rests_at[:2] != column:
                raise LostPiece(f"{piece.name} was let go over {column}, and is at {rests_at}")
            # Gravity may turn a piece. Only at a hole of its kind could that have decided the outcome.
            if (hole := before.hole_at.get(column)) and hole.kind == piece.kind:
                kept_out = rests_at[2] == 1 and before.piece_at.get((*column, 0)) in (None, piece)
                strictly = kept_out and hole.orientation == piece.orientation  # a slight twist is enough
                self._perception.check_turn(piece, self._perception.glance()[piece.name], strictly)
            return rests_at == target and target != source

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
        try:
            yield Health("tracker", Level.OK, f"sees all {len(self.board.pieces)} pieces")
        except HardwareFault as fault:
            yield Health("tracker", Level.ERROR, str(fault))
        except LostPiece as lost:
            yield Health("tracker", Level.WARN, str(lost))

    def close(self) -> None:
        self.halt()
        self._arm.close()

    def _may_move(self) -> None:
        if self._halted.is_set():
            raise Halted("the arm is halted; call start")

    def _survey(self) -> Board:
        """The board once it is at rest. The next motions keep clear of its pieces."""
        pieces = self._perception.at_rest(self._handler.check)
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
        self._handler.let_go(above=self.shape[2] * self._settings.table.piece_height)
        reset(self._handler.check)
        self._perception.look(self._handler.check)
        self._survey()

"""Two games of towers for the sorter's table: Hanoi, and stacking by colour.

Gravity does not enforce their rules, so each game is also the referee: it refuses an illegal action, and the
arm then stays still.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise, permutations
from random import Random
from types import MappingProxyType

from cospal_agent.agent.schemas import And, Atom, Formula, Or
from cospal_agent.games.sorter.board import Board, Column, Fact, Piece
from cospal_agent.games.table import TableGame
from cospal_agent.world import NeedsOperator, Table
from lab_common.errors import InputError

DEAL = 6  # moves in a reshuffle: enough to change every tower, and about a minute of an arm's time


class Towers(TableGame):
    """Pieces stand on bases or on each other. `move(piece, place)` puts one on either."""

    BOARD: Board  # for the grid, when no other is given
    PIECE: str  # the names of the two types
    BASE: str
    goal: Formula

    def __init__(self, table: Table, board: Board, seed: int) -> None:
        super().__init__(table)
        self._rng = Random(f"deals {seed}")
        self.actions = {"move": (self.PIECE, "place")}
        self.predicates = {"on": (self.PIECE, "place"), "clear": ("place",)}
        if board.holes:
            raise InputError(f"{self.name} is played on a board without holes")
        if shared := self._bases(board).keys() & _names(board):
            raise InputError(f"no piece may be called {min(shared)}, which is the name of a {self.BASE}")
        if stray := self._stray(board):
            raise InputError(stray)

    @abstractmethod
    def _bases(self, board: Board) -> dict[str, Column]: ...

    @abstractmethod
    def _allows(self, board: Board, piece: str, below: str) -> bool:
        """Whether one piece may be put on another."""

    def _may_deal(self, board: Board, piece: str, below: str) -> bool:
        return self._allows(board, piece, below)

    def objects_of(self, board: Board) -> dict[str, Sequence[str]]:
        pieces, bases = _names(board), list(self._bases(board))
        return {self.PIECE: pieces, self.BASE: bases, "place": pieces + bases}

    def facts_of(self, board: Board) -> tuple[Fact, ...]:
        facts: list[Fact] = []
        for tower in self._towers(board):
            facts += [("on", (upper, lower)) for lower, upper in pairwise(tower)]
            facts.append(("clear", (tower[-1],)))
        return tuple(facts)

    def piece(self, board: Board, action: tuple) -> str:
        return action[1]

    def legal_actions(self) -> set[tuple]:
        """The truth about the present board, for the referee and for scoring."""
        board = self.table.board
        onto_bases, onto_pieces = self._open_moves(board)
        return {("move", *move) for move in onto_bases + [m for m in onto_pieces if self._allows(board, *m)]}

    def reshuffle(self) -> None:
        for _ in range(DEAL):
            self.facts()
            board, self.seen = self.table.board, None
            onto_bases, onto_pieces = self._open_moves(board)
            onto_pieces = [move for move in onto_pieces if self._may_deal(board, *move)]
            # Each sort is as likely as the other: most places may be bare, and a deal should make towers.
            if sorts := [moves for moves in (onto_bases, onto_pieces) if moves]:
                self._carry(board, *self._rng.choice(self._rng.choice(sorts)))

    def _perform(self, board: Board, action: tuple) -> bool:
        return tuple(action) in self.legal_actions() and self._carry(board, *action[1:])

    def _open_moves(self, board: Board) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
        """Those that gravity would allow: onto bases, and onto pieces."""
        towers = self._towers(board)
        tops, bare = [t[-1] for t in towers if t[1:]], [t[0] for t in towers if not t[1:]]
        return [(piece, base) for piece in tops for base in bare], list(permutations(tops, 2))

    def _carry(self, board: Board, piece: str, place: str) -> bool:
        cells = {base: (*column, 0) for base, column in self._bases(board).items()}
        cells |= {other.name: other.cell for other in board.pieces}
        x, y, z = cells[place]
        return self.table.attempt((*cells[piece], x, y, z + 1))

    def _towers(self, board: Board) -> list[list[str]]:
        """Each base, and the pieces on it from the bottom up."""
        if stray := self._stray(board):
            raise NeedsOperator(f"{stray}: put it back, and start it again")
        towers = {column: [base] for base, column in self._bases(board).items()}
        for piece in sorted(board.pieces, key=lambda piece: piece.cell[2]):
            towers[piece.cell[:2]].append(piece.name)
        return list(towers.values())

    def _stray(self, board: Board) -> str | None:
        columns = list(self._bases(board).values())
        strays = [piece for piece in board.pieces if piece.cell[:2] not in columns]
        return f"{strays[0]} is on no {self.BASE}; those are at {str(columns)[1:-1]}" if strays else None


class Hanoi(Towers):
    """The board lists the discs from the smallest up. The pegs are the ends and the middle of their row."""

    name, PIECE, BASE = "hanoi", "disc", "peg"
    BOARD = Board((1, 3, 5), (), tuple(Piece("circle", (0, 0, 5 - n), name=f"disc_{n}") for n in range(1, 5)))
    words = MappingProxyType({"move": "{0} goes onto {1}", "smaller": "{0} is smaller than {1}"})

    def __init__(self, table: Table, board: Board = BOARD, seed: int = 0) -> None:
        if board.shape[1] < 3 or board.shape[2] <= len(board.pieces):
            raise InputError(f"hanoi needs a board with 3 cells along y, and {len(board.pieces) + 1} along z")
        super().__init__(table, board, seed)
        self.predicates = {**self.predicates, "smaller": ("disc", "disc")}
        self.goal = And(tuple(Atom("on", pair) for pair in pairwise([*_names(board), "peg_3"])))

    def facts_of(self, board: Board) -> tuple[Fact, ...]:
        return (*super().facts_of(board), *(("smaller", pair) for pair in combinations(_names(board), 2)))

    def _bases(self, board: Board) -> dict[str, Column]:
        row, depth = board.pieces[-1].cell[0], board.shape[1]
        return {f"peg_{n}": (row, y) for n, y in enumerate((0, depth // 2, depth - 1), 1)}

    def _allows(self, board: Board, piece: str, below: str) -> bool:
        return _names(board).index(piece) < _names(board).index(below)


class Stacking(Towers):
    """A block goes only onto a bare spot or its own colour, which is the first word of its name."""

    name, PIECE, BASE = "stacking", "block", "spot"
    BOARD = Board(
        (2, 3, 5),
        (),
        tuple(
            Piece("square", (0, n % 3, 1 + n // 3), name=name)
            for n, name in enumerate(["red_1", "green_1", "blue_1", "blue_2", "red_2", "green_2"])
        ),
    )
    words = MappingProxyType({"move": "{0} goes onto {1}", "same_colour": "{1} is of {0}'s colour"})

    def __init__(self, table: Table, board: Board = BOARD, seed: int = 0) -> None:
        super().__init__(table, board, seed)
        self.predicates = {**self.predicates, "same_colour": ("block", "block")}
        # A colour may pile up on a mixed tower, and no fact would tell why a full one takes no more.
        mixed = max(2, *(piece.cell[2] for piece in board.pieces))
        if board.shape[2] < (layers := mixed + max(Counter(map(_colour, _names(board))).values())):
            raise InputError(f"stacking these blocks needs a board with {layers} cells along z")
        # One tower of each colour: every block but the first of its colour stands on another of them.
        pairs = _alike(board)
        upper = dict.fromkeys(b for a, b in combinations(_names(board), 2) if (a, b) in pairs)
        self.goal = And(tuple(Or(tuple(Atom("on", p) for p in pairs if p[0] == block)) for block in upper))

    def facts_of(self, board: Board) -> tuple[Fact, ...]:
        return (*super().facts_of(board), *(("same_colour", pair) for pair in _alike(board)))

    def _bases(self, board: Board) -> dict[str, Column]:
        return {f"spot_{x}_{y}": (x, y) for x, y in board.columns()}

    def _allows(self, board: Board, piece: str, below: str) -> bool:
        return _colour(piece) == _colour(below)

    def _may_deal(self, board: Board, piece: str, below: str) -> bool:
        return any(other.name == below and other.cell[2] == 1 for other in board.pieces)


def _names(board: Board) -> list[str]:
    return [piece.name for piece in board.pieces]


def _colour(name: str) -> str:
    return name.partition("_")[0].lower()


def _alike(board: Board) -> list[tuple[str, str]]:
    return [(a, b) for a, b in permutations(_names(board), 2) if _colour(a) == _colour(b)]

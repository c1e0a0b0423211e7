"""Two games of towers for the sorter's table: Hanoi, and stacking by colour.

Gravity does not enforce their rules, so each game is also the referee: it refuses an illegal action, and the
arm then stays still.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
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

    def __init__(self, table: Table, board: Board, bases: Mapping[str, Column], seed: int) -> None:
        super().__init__(table)
        self._pieces, self._bases = [piece.name for piece in board.pieces], bases
        self._rng = Random(f"deals {seed}")
        self.actions = {"move": (self.PIECE, "place")}
        self.predicates = {"on": (self.PIECE, "place"), "clear": ("place",)}
        if board.holes:
            raise InputError(f"{self.name} is played on a board without holes")
        if shared := bases.keys() & self._pieces:
            raise InputError(f"no piece may be called {min(shared)}, which is the name of a {self.BASE}")
        if stray := self._stray(board):
            raise InputError(stray)

    @abstractmethod
    def _allows(self, piece: str, below: str) -> bool:
        """Whether one piece may stand on another."""

    def _may_deal(self, board: Board, piece: str, below: str) -> bool:
        return self._allows(piece, below)

    def objects_of(self, board: Board) -> dict[str, Sequence[str]]:
        return {
            self.PIECE: self._pieces,
            self.BASE: list(self._bases),
            "place": [*self._pieces, *self._bases],
        }

    def facts_of(self, board: Board) -> tuple[Fact, ...]:
        facts: list[Fact] = []
        for tower in self._towers(board).values():
            facts += [("on", (upper, lower)) for lower, upper in pairwise(tower)]
            facts.append(("clear", (tower[-1],)))
        return tuple(facts)

    def piece(self, board: Board, action: tuple) -> str:
        return action[1]

    def legal_actions(self) -> set[tuple]:
        """The truth about the present board, for scoring only."""
        return self._legal(self.table.board)

    def reshuffle(self) -> None:
        for _ in range(DEAL):
            self.facts()
            board, self.seen = self.table.board, None
            moves = [m for m in self._open_moves(board) if m[1] in self._bases or self._may_deal(board, *m)]
            # Most places may be bare, and a deal should make towers.
            if onto_pieces := [move for move in moves if move[1] not in self._bases]:
                moves = self._rng.choice([moves, onto_pieces])
            if moves:
                self._carry(board, *self._rng.choice(moves))

    def _perform(self, board: Board, action: tuple) -> bool:
        return action in self._legal(board) and self._carry(board, *action[1:])

    def _legal(self, board: Board) -> set[tuple]:
        return {
            ("move", piece, place)
            for piece, place in self._open_moves(board)
            if place in self._bases or self._allows(piece, place)
        }

    def _open_moves(self, board: Board) -> list[tuple[str, str]]:
        """Those that gravity would allow."""
        tops = [tower[-1] for tower in self._towers(board).values()]
        return [(piece, place) for piece, place in permutations(tops, 2) if piece not in self._bases]

    def _carry(self, board: Board, piece: str, place: str) -> bool:
        cells = {base: (*column, 0) for base, column in self._bases.items()}
        cells |= {other.name: other.cell for other in board.pieces}
        x, y, z = cells[place]
        return self.table.attempt((*cells[piece], x, y, z + 1))

    def _towers(self, board: Board) -> dict[Column, list[str]]:
        """Each base, and the pieces on it from the bottom up."""
        if stray := self._stray(board):
            raise NeedsOperator(f"{stray}: put it back, and start it again")
        towers = {column: [base] for base, column in self._bases.items()}
        for piece in sorted(board.pieces, key=lambda piece: piece.cell[2]):
            towers[piece.cell[:2]].append(piece.name)
        return towers

    def _stray(self, board: Board) -> str | None:
        columns = list(self._bases.values())
        piece = next((piece for piece in board.pieces if piece.cell[:2] not in columns), None)
        return piece and f"{piece} is on no {self.BASE}; those are at {', '.join(map(str, columns))}"


class Hanoi(Towers):
    """The board lists the discs from the smallest up. The pegs are the ends and the middle of their row."""

    name, PIECE, BASE = "hanoi", "disc", "peg"
    BOARD = Board((1, 3, 5), (), tuple(Piece("circle", (0, 0, 5 - n), name=f"disc_{n}") for n in range(1, 5)))
    words = MappingProxyType({"move": "{0} goes onto {1}", "smaller": "{0} is smaller than {1}"})

    def __init__(self, table: Table, board: Board = BOARD, seed: int = 0) -> None:
        (_, depth, layers), row = board.shape, board.pieces[0].cell[0]
        if depth < 3 or layers <= len(board.pieces):
            raise InputError(f"hanoi needs a board with 3 cells along y, and {len(board.pieces) + 1} along z")
        pegs = {f"peg_{n}": (row, y) for n, y in enumerate((0, depth // 2, depth - 1), 1)}
        super().__init__(table, board, pegs, seed)
        self.predicates = {**self.predicates, "smaller": ("disc", "disc")}
        self.goal = And(tuple(Atom("on", pair) for pair in pairwise([*self._pieces, "peg_3"])))

    def facts_of(self, board: Board) -> tuple[Fact, ...]:
        return (*super().facts_of(board), *(("smaller", pair) for pair in combinations(self._pieces, 2)))

    def _allows(self, piece: str, below: str) -> bool:
        return self._pieces.index(piece) < self._pieces.index(below)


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
        super().__init__(table, board, {f"spot_{x}_{y}": (x, y) for x, y in board.columns()}, seed)
        self.predicates = {**self.predicates, "same_colour": ("block", "block")}
        self._colours: dict[str, list[str]] = defaultdict(list)
        for name in self._pieces:
            self._colours[_colour(name)].append(name)
        # A colour may pile up on a mixed tower, and no fact would tell why a full one takes no more.
        mixed = max(2, *(piece.cell[2] for piece in board.pieces))
        if board.shape[2] < (layers := mixed + max(map(len, self._colours.values()))):
            raise InputError(f"stacking these blocks needs a board with {layers} cells along z")
        self.goal = And(tuple(self._one_tower_each()))

    def facts_of(self, board: Board) -> tuple[Fact, ...]:
        pairs = ((a, b) for blocks in self._colours.values() for a in blocks for b in blocks if a != b)
        return (*super().facts_of(board), *(("same_colour", pair) for pair in pairs))

    def _allows(self, piece: str, below: str) -> bool:
        return _colour(piece) == _colour(below)

    def _may_deal(self, board: Board, piece: str, below: str) -> bool:
        return any(other.name == below and other.cell[2] == 1 for other in board.pieces)

    def _one_tower_each(self) -> Iterator[Formula]:
        for blocks in self._colours.values():
            for block in blocks[1:]:
                yield Or(tuple(Atom("on", (block, other)) for other in blocks if other != block))


def _colour(name: str) -> str:
    return name.partition("_")[0].lower()

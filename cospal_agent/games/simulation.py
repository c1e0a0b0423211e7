"""A simulated game as the options of `explore` and `solve` describe it."""

from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

from cospal_agent.games.choice import (
    ON_THE_TABLE,
    SORTER,
    Noisy,
    own_game,
    table_game,
    title,
    usual_board,
    world_name,
)
from cospal_agent.games.sorter.board import PAPER_SHAPE, Board
from cospal_agent.games.sorter.random_boards import jumbled, random_board
from cospal_agent.games.sorter.rules import SORTERS
from cospal_agent.grid_world import GridWorld
from lab_common.errors import InputError


@dataclass(frozen=True)
class Simulation:
    game: str = SORTER
    problem: Path | None = None
    board: Board | None = None
    shape: tuple[int, int, int] | None = None
    sorter: str = "paper"
    turning: bool = True
    fixed: bool = False
    noise: float = 0.0

    def __post_init__(self) -> None:
        if self.board and self.shape:
            raise InputError("give --board or --shape, not both: a board file has its own shape")
        if self.game != SORTER and (self.shape or self.sorter != "paper" or self.fixed):
            raise InputError("--shape, --sorter and --fixed are for the sorter only")
        if self.problem if self.game in ON_THE_TABLE else self.board:
            raise InputError(
                f"--board is for {', '.join(ON_THE_TABLE)}, and --problem for --game DOMAIN.pddl"
            )

    @property
    def cells(self) -> tuple[int, int, int]:
        return self.board.shape if self.board else self.shape or PAPER_SHAPE

    def world_name(self) -> str:
        game = self.game if self.game in ON_THE_TABLE else title(self.make(0))
        return world_name(
            "grid", game, *[self.sorter] * (self.sorter != "paper"), *["noisy"] * (self.noise > 0)
        )

    def make(self, seed: int) -> Any:
        if self.game == SORTER:
            rules = SORTERS[self.sorter]
            table = GridWorld(
                self.board, shape=self.cells, seed=seed, fixed=self.fixed, rules=rules, noise=self.noise
            )
            return table_game(SORTER, table, self.board, self.turning, seed)
        if self.game in ON_THE_TABLE:
            table = GridWorld(self.board or usual_board(self.game))
            game: Any = table_game(self.game, table, self.board, self.turning, seed)
        else:
            game = own_game(self.game, self.problem)
        return Noisy(game, self.noise, seed) if self.noise else game

    def puzzle(self, seed: int) -> Any:
        """The game as it is to be solved. A sorter with no board is dealt one that can be finished."""
        if self.game != SORTER or self.board:
            return self.make(seed)
        board = random_board(rng := Random(seed), self.cells, solvable=True)
        return replace(self, board=jumbled(rng, board) if self.turning else board, shape=None).make(seed)

    def practice(self, seed: int) -> Any:
        """The game in which to learn for a puzzle. For the sorter, many boards teach more than that one."""
        return (replace(self, board=None, shape=None) if self.game == SORTER else self).make(seed)

"""A scene's facts, indexed once, with every move that could be tried in it."""

import math
from functools import cached_property

import numpy as np

from cospal_agent.ilp.bindings import Bindings
from cospal_agent.ilp.facts import Facts
from cospal_agent.world import Fact, Move, Scene
from lab_common.errors import InputError

MAX_CELLS = 2000


class View:
    def __init__(self, facts: tuple[Fact, ...], shape: tuple[int, int, int]) -> None:
        if len(shape) != 3 or min(shape) < 1 or math.prod(shape) > MAX_CELLS:
            raise InputError(
                f"a board needs three sides and 1 to {MAX_CELLS} cells, but its shape is {shape}"
            )
        self.facts, self.shape = facts, shape
        self.sides = (*shape, *shape)  # of the grid of moves
        self.index = Facts(facts, range(max(shape)))
        self._coordinates = self.index.code(range(max(shape)))

    @classmethod
    def of(cls, scene: Scene) -> "View":
        return cls(*snapshot(scene))

    @cached_property
    def grid(self) -> Bindings:
        """All moves, an axis for each coordinate: a literal about few of them costs little."""
        return Bindings(self.index, np.ix_(*(self._coordinates[:side] for side in self.sides)))

    def bind(self, moves: np.ndarray | list[Move]) -> Bindings:
        return Bindings(self.index, list(self._coordinates[np.transpose(moves)]))

    def contains(self, move: Move) -> bool:
        return len(move) == len(self.sides) and all(
            v in range(s) for v, s in zip(move, self.sides, strict=True)
        )

    def moves(self, numbers: np.ndarray) -> np.ndarray:
        """The moves at these places of the flattened grid, one a row."""
        return np.transpose(np.unravel_index(numbers, self.sides))


def snapshot(scene: Scene) -> tuple[tuple[Fact, ...], tuple[int, int, int]]:
    facts = tuple(scene.facts())
    x, y, z = scene.shape
    return facts, (x, y, z)

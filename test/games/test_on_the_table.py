"""The three games with an arm, on a table that has sizes and gravity."""

from dataclasses import replace

import pytest

from cospal_agent import Agent
from cospal_agent.games.sorter.board import Board, Hole, Piece
from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.games.towers import Hanoi, Stacking
from cospal_agent.grid_world import GridWorld
from cospal_agent.solving import solve
from test.arm.fake_world import set_up
from test.sorter.truth import Believer


def test_the_arm_turns_pieces_to_put_them_in():
    holes = [Hole("square", (0, 1), 6), Hole("triangle", (1, 3), 2)]
    board = Board(holes=holes, pieces=[Piece("square", (2, 0, 1), 3), Piece("triangle", (1, 3, 1), 7)])
    world, _, table = set_up(board)
    game = SorterGame(world)
    assert not game.attempt(("turn", 1, 3, 1, 2))  # on its hole
    assert not game.attempt(("turn", 2, 0, 1, 6))  # a square has five orientations
    assert str(solve(game, Believer(game))) == "solved: 2 of 2 pieces are in holes after 5 moves"
    assert not table.crashes


@pytest.mark.parametrize(("kind", "board"), [(Hanoi, Hanoi.BOARD), (Stacking, Stacking.BOARD)])
def test_towers_learned_in_the_grid_are_built_by_the_arm(kind, board):
    board = replace(board, pieces=[replace(piece, kind="square") for piece in board.pieces])
    agent = Agent(kind(GridWorld(board), board))
    while agent.attempts < 60 and not agent.finished:
        agent.step()
    world, _, table = set_up(board)
    game = kind(world, board)
    game.reshuffle()
    solution = solve(game, agent)
    assert solution.complete and all(step.done for step in solution.steps)
    assert not table.crashes

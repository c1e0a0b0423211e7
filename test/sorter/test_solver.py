"""The planner apart from the learner: each test hands it a theory, right or wrong."""

from collections import Counter
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cospal_agent import Agent
from cospal_agent.games.sorter.board import Board, Hole, Piece, ends
from cospal_agent.games.sorter.random_boards import random_board
from cospal_agent.grid_world import SORTERS, GridWorld, only, paper_rules
from cospal_agent.solving import solve
from lab_common.errors import InputError

SQUARE_HOLE = Hole("square", (0, 0))


def solved(board, believed=paper_rules, true=None, attempt=GridWorld.attempt):
    world = GridWorld(board, rules=true or believed)
    theory = SimpleNamespace(legal_moves=lambda board: set(believed(board)))
    return solve(world, SimpleNamespace(theory=theory, attempt=lambda move: attempt(world, move)))


@given(st.integers(0, 10**6), st.sampled_from([(3, 8, 5), (2, 3, 4), (5, 5, 3), (1, 4, 2)]))
def test_solvable_boards_are_finished_in_few_moves(seed, shape):
    board = random_board(Random(seed), shape, solvable=True)
    solution = solved(board)
    assert (solution.left, solution.complete) == ({}, True)
    assert all(step.done for step in solution.steps)
    assert len(solution.steps) <= 2 * len(board.pieces)


@given(st.integers(0, 10**6))
def test_as_many_pieces_go_in_as_the_holes_allow(seed):
    board = random_board(Random(seed))
    holes, pieces = ([(t.kind, t.orientation) for t in things] for things in (board.holes, board.pieces))
    solution = solved(board)
    assert len(solution.inserted) == sum(min(holes.count(o), pieces.count(o)) for o in set(holes))
    assert solution.complete


def test_unstacks_and_frees_a_covered_hole():
    pieces = [Piece("square", (1, 1, 1)), Piece("star", (1, 1, 2)), Piece("star", (0, 0, 1))]
    solution = solved(Board(holes=[SQUARE_HOLE], pieces=pieces))
    assert len(solution.steps) == 3
    assert str(solution.steps[-1]) == "square_1 from (1, 1, 1) into the hole at (0, 0)"


def test_sets_no_piece_aside_that_could_wait_for_its_hole():
    pieces = [Piece("square", (2, 0, 1)), Piece("cross", (2, 0, 2)), Piece("star", (2, 5, 1))]
    solution = solved(Board(holes=[SQUARE_HOLE, Hole("cross", (2, 5))], pieces=pieces))
    assert [step.piece for step in solution.steps] == ["star_1", "cross_1", "square_1"]


def test_says_why_each_piece_stays_out():
    pieces = [Piece("square", (1, 1, 1)), Piece("square", (1, 2, 1)), Piece("square", (1, 3, 1), 4)]
    solution = solved(Board(holes=[SQUARE_HOLE], pieces=[*pieces, Piece("star", (1, 4, 1))]))
    assert solution.left == {
        "square_2": "each hole for it is taken, by square_1",
        "square_3": "it has orientation 4, and a square hole here needs 0",
        "star_1": "the board has no star hole",
    }
    assert str(solution) == "solved: 1 of 4 pieces are in holes after 1 move"


def test_plans_by_the_theory_not_by_the_truth():
    never_in = only(lambda board, move: move[5] > 0)
    solution = solved(Board(holes=[SQUARE_HOLE], pieces=[Piece("square", (1, 1, 1))]), never_in, paper_rules)
    assert (solution.steps, solution.complete) == ((), False)
    assert "rules learned so far do not let it into the square hole" in solution.left["square_1"]


def test_walks_a_piece_where_moves_are_short():
    short = only(lambda board, move: abs(move[0] - move[3]) + abs(move[1] - move[4]) == 1)
    solution = solved(Board(holes=[SQUARE_HOLE], pieces=[Piece("square", (2, 7, 1))]), short)
    assert (len(solution.steps), solution.left) == (9, {})


def test_takes_a_piece_out_of_a_hole_that_only_another_can_use():
    def near(board, move):
        return move[5] > 0 or move[4] == 0 or board.piece_at[ends(move)[0]].kind == "square"

    def any_hole(board):
        alike = [Piece("square", piece.cell) for piece in board.pieces]
        return paper_rules(Board(board.shape, board.holes, alike))

    board = Board(
        holes=[SQUARE_HOLE, Hole("square", (0, 5))],
        pieces=[Piece("square", (0, 0, 0)), Piece("star", (2, 2, 1))],
    )
    assert solved(board, only(near, any_hole)).left == {}


@pytest.mark.parametrize("sorter", ["no-stacking", "same-row"])
def test_other_sorters(sorter):
    for seed in range(10):
        board = random_board(Random(seed), solvable=True)
        rows = Counter((hole.kind, hole.orientation, hole.cell[0]) for hole in board.holes)
        in_row = Counter((piece.kind, piece.orientation, piece.cell[0]) for piece in board.pieces)
        solution = solved(board, SORTERS[sorter])
        assert len(solution.inserted) == (
            (rows & in_row).total() if sorter == "same-row" else len(board.pieces)
        )


def test_replans_after_a_slip():
    slips = [(1, 1, 1, 2, 2, 1)]
    board = Board(holes=[SQUARE_HOLE], pieces=[Piece("square", (1, 1, 1))])
    solution = solved(board, attempt=lambda world, move: world.attempt(slips.pop() if slips else move))
    assert [(step.move[:3], step.done) for step in solution.steps] == [((1, 1, 1), False), ((2, 2, 1), True)]


def test_gives_up_on_a_jammed_hole_and_takes_another():
    jammed = only(lambda board, move: move[3:] != (0, 0, 0))
    pieces = [Piece("square", (1, 1, 1)), Piece("square", (1, 2, 1))]
    solution = solved(Board(holes=[SQUARE_HOLE, Hole("square", (2, 7))], pieces=pieces), true=jammed)
    assert list(solution.left.values()) == ["putting it into the square hole at (0, 0) failed"]
    assert not solution.complete


def test_survives_a_theory_that_allows_everything():
    def anything(board):
        cells = [(*column, z) for column in board.columns() for z in range(board.shape[2])]
        return [a + b for a in cells for b in cells]

    board = Board((2, 2, 3), [SQUARE_HOLE], [Piece("square", (1, 1, 1)), Piece("star", (1, 0, 1))])
    assert solved(board, anything, paper_rules).inserted == ["square_1"]


def test_a_piece_that_cannot_be_uncovered():
    glued = only(lambda board, move: board.piece_at[ends(move)[0]].kind != "star")
    pieces = [Piece("square", (1, 1, 1)), Piece("star", (1, 1, 2)), Piece("cross", (2, 2, 1))]
    solution = solved(Board(holes=[SQUARE_HOLE], pieces=pieces), glued)
    assert solution.steps == ()
    assert solution.left["square_1"] == "no way was found to bring it to the square hole at (0, 0)"


def test_an_agent_of_another_world_is_refused():
    with pytest.raises(InputError, match="another world"):
        solve(GridWorld(seed=1), Agent(GridWorld()))

"""The planner apart from the learner: each test hands it a theory, right or wrong."""

from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cospal_agent.agent.schemas import Exists, Not, Or
from cospal_agent.games.sorter.board import Board, Hole, Piece
from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.games.sorter.random_boards import jumbled, random_board
from cospal_agent.grid_world import SORTERS, GridWorld, only, paper_rules
from cospal_agent.solving import solve
from test.sorter.truth import (
    CLAUSES,
    OTHER,
    PIECE,
    TURN,
    X1,
    X2,
    Y1,
    Y2,
    Z1,
    Believer,
    each_with,
    fact,
)

SQUARE_HOLE = Hole("square", (0, 0))


def solved(board, believed=CLAUSES, true=paper_rules, turns=True, table=GridWorld):
    game = SorterGame(table(board, rules=true))
    return solve(game, Believer(game, believed, turns))


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.sampled_from([(3, 8, 5), (2, 3, 4), (5, 5, 3), (1, 4, 2)]))
def test_solvable_boards_are_finished_in_few_moves(seed, shape):
    board = random_board(Random(seed), shape, solvable=True)
    solution = solved(board)
    assert (solution.left, solution.complete) == ({}, True)
    assert all(step.done for step in solution.steps)
    assert len(solution.steps) <= 2 * len(board.pieces)


@pytest.mark.parametrize("seed", range(4))
def test_every_piece_with_a_free_hole_of_its_kind_goes_in(seed):
    board = jumbled(Random(seed), random_board(Random(seed)))
    holes, pieces = ([thing.kind for thing in things] for things in (board.holes, board.pieces))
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


def test_takes_a_piece_off_a_hole_to_turn_it():
    solution = solved(Board(holes=[SQUARE_HOLE], pieces=[Piece("square", (0, 0, 1), 3)]))
    assert [step.action[0] for step in solution.steps] == ["move", "turn", "move"]
    assert str(solution.steps[1]).endswith("turned to 0")
    assert solution.left == {}


def test_is_stuck_with_a_turned_piece_until_turning_is_learned():
    solution = solved(Board(holes=[SQUARE_HOLE], pieces=[Piece("square", (1, 1, 1), 3)]), turns=False)
    assert not solution.complete
    assert "rules learned so far do not let it into" in solution.left["square_1"]


def test_says_why_each_piece_stays_out():
    pieces = [Piece("square", (1, 1, 1)), Piece("square", (1, 2, 1)), Piece("square", (1, 3, 1), 4)]
    solution = solved(Board(holes=[SQUARE_HOLE], pieces=[*pieces, Piece("star", (1, 4, 1))]))
    assert solution.left == {
        "square_2": "each hole for it is taken, by square_1",
        "square_3": "each hole for it is taken, by square_1",
        "star_1": "the board has no star hole",
    }
    assert str(solution) == "solved: 1 of 4 pieces are in holes after 1 move"


def test_plans_by_the_theory_not_by_the_truth():
    solution = solved(Board(holes=[SQUARE_HOLE], pieces=[Piece("square", (1, 1, 1))]), CLAUSES[:2])
    assert (solution.steps, solution.complete) == ((), False)
    assert "rules learned so far do not let it into the square hole" in solution.left["square_1"]


def test_walks_a_piece_where_moves_are_short():
    short = only(lambda board, move: abs(move[0] - move[3]) + abs(move[1] - move[4]) == 1)
    along_x = [(fact("=", Y1, Y2), Or((fact("inc_x", X1, X2), fact("inc_x", X2, X1))))]
    along_y = [(fact("=", X1, X2), Or((fact("inc_y", Y1, Y2), fact("inc_y", Y2, Y1))))]
    believed = [clause for step in along_x + along_y for clause in each_with(*step)]
    solution = solved(Board(holes=[SQUARE_HOLE], pieces=[Piece("square", (2, 7, 1))]), believed, short)
    assert (len(solution.steps), solution.left) == (9, {})


def test_takes_a_piece_out_of_a_hole_that_only_another_can_use():
    """A piece stays in its column of the board, unless it comes out of a hole."""
    believed = each_with(Or((fact("=", Y1, Y2), fact("=", Z1, 0))))
    true = only(lambda board, move: move[1] == move[4] or move[2] == 0)
    holes = [SQUARE_HOLE, Hole("square", (1, 5))]
    board = Board(holes=holes, pieces=[Piece("square", (0, 0, 0)), Piece("square", (2, 0, 1))])
    assert solved(board, believed, true).left == {}


@pytest.mark.parametrize("sorter", ["no-stacking", "same-row"])
def test_other_sorters(sorter):
    bare = Or((fact("is_hole", OTHER), Not(Exists((TURN,), fact("orientation", OTHER, TURN)))))
    believed = each_with(fact("=", X1, X2) if sorter == "same-row" else bare)
    for seed in range(4):
        board = random_board(Random(seed), solvable=True)
        rows = Counter((hole.kind, hole.orientation, hole.cell[0]) for hole in board.holes)
        in_row = Counter((piece.kind, piece.orientation, piece.cell[0]) for piece in board.pieces)
        solution = solved(board, believed, SORTERS[sorter], turns=False)
        assert len(solution.inserted) == (
            (rows & in_row).total() if sorter == "same-row" else len(board.pieces)
        )


def test_replans_after_a_slip():
    slips = [(1, 1, 1, 2, 2, 1)]

    class Slippery(GridWorld):
        def attempt(self, move):
            return super().attempt(slips.pop() if slips else move)

    solution = solved(Board(holes=[SQUARE_HOLE], pieces=[Piece("square", (1, 1, 1))]), table=Slippery)
    assert [(step.move[:3], step.done) for step in solution.steps] == [((1, 1, 1), False), ((2, 2, 1), True)]


def test_gives_up_on_a_jammed_hole_and_takes_another():
    jammed = only(lambda board, move: move[3:] != (0, 0, 0))
    pieces = [Piece("square", (1, 1, 1)), Piece("square", (1, 2, 1))]
    solution = solved(Board(holes=[SQUARE_HOLE, Hole("square", (2, 7))], pieces=pieces), true=jammed)
    assert list(solution.left.values()) == ["putting it into the square hole at (0, 0) failed"]
    assert not solution.complete


def test_survives_a_theory_that_allows_everything():
    board = Board((2, 2, 3), [SQUARE_HOLE], [Piece("square", (1, 1, 1)), Piece("star", (1, 0, 1))])
    assert solved(board, [()]).inserted == ["square_1"]


def test_a_piece_that_cannot_be_uncovered():
    glued = only(lambda board, move: board.piece_at[move[:3]].kind != "star")
    pieces = [Piece("square", (1, 1, 1)), Piece("star", (1, 1, 2)), Piece("cross", (2, 2, 0))]
    cross_hole = Hole("cross", (2, 2))
    has_a_hole = Exists((OTHER,), fact("hole_shape_match", PIECE, OTHER))
    solution = solved(Board(holes=[SQUARE_HOLE, cross_hole], pieces=pieces), each_with(has_a_hole), glued)
    assert solution.steps == ()
    assert solution.left["square_1"] == "no way was found to bring it to the square hole at (0, 0)"

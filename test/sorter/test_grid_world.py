import re
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cospal_agent.games.sorter.board import Board, Hole, Piece
from cospal_agent.grid_world import SORTERS, GridWorld

BOARD = Board(
    (2, 4, 3),
    (Hole("square", (0, 0), 2), Hole("square", (0, 1), 3), Hole("star", (0, 2), 1), Hole("star", (0, 3), 0)),
    (
        Piece("square", (1, 0, 1), 2),
        Piece("square", (1, 1, 1), 2),
        Piece("cross", (1, 1, 2)),
        Piece("star", (0, 3, 0)),
    ),
)


@pytest.mark.parametrize(
    ("move", "legal"),
    [
        pytest.param((1, 0, 1, 1, 2, 1), True, id="onto the board"),
        pytest.param((1, 0, 1, 0, 0, 0), True, id="into its hole"),
        pytest.param((1, 0, 1, 0, 1, 1), True, id="onto a turned hole"),
        pytest.param((1, 0, 1, 0, 2, 1), True, id="onto another kind of hole"),
        pytest.param((1, 0, 1, 0, 3, 1), True, id="onto a piece in a hole"),
        pytest.param((1, 1, 2, 1, 0, 2), True, id="from the top layer onto a piece"),
        pytest.param((0, 3, 0, 1, 3, 1), True, id="out of a hole"),
        pytest.param((1, 0, 1, 0, 0, 1), False, id="falls into its hole"),
        pytest.param((1, 0, 1, 0, 1, 0), False, id="into a turned hole"),
        pytest.param((1, 0, 1, 1, 2, 2), False, id="into the air"),
        pytest.param((1, 0, 1, 1, 0, 2), False, id="onto itself"),
        pytest.param((1, 0, 1, 1, 0, 1), False, id="nowhere"),
        pytest.param((1, 0, 1, 1, 1, 3), False, id="above the top layer"),
        pytest.param((1, 1, 1, 1, 2, 1), False, id="from under another"),
        pytest.param((1, 2, 0, 1, 3, 1), False, id="a tile"),
        pytest.param((0, 0, 0, 1, 3, 1), False, id="a hole"),
    ],
)
def test_stability_and_utility(move, legal):
    world = GridWorld(BOARD)
    assert world.attempt(move) == legal
    assert world.board == (BOARD.moved(move) if legal else BOARD)


def test_about_160_moves_are_legal():
    assert 150 < mean(len(GridWorld(seed=seed).legal_moves()) for seed in range(200)) < 170


@given(st.integers(0, 10**6))
def test_every_move_can_be_undone(seed):
    world = GridWorld(seed=seed)
    board, moves = world.board, sorted(world.legal_moves())
    move = moves[seed % len(moves)]
    assert world.attempt(move)
    assert world.attempt(move[3:] + move[:3])
    assert world.board == board


def test_a_fixed_board_stays_and_noise_changes_only_the_report():
    world = GridWorld(BOARD, fixed=True, noise=0.1)
    assert 850 < sum(world.attempt((1, 0, 1, 1, 2, 1)) for _ in range(1000)) < 950
    assert world.board == BOARD


def test_reshuffle_keeps_the_pieces_of_a_given_board_only():
    given, dealt = GridWorld(BOARD), GridWorld()
    holes = dealt.board.holes
    given.reshuffle()
    dealt.reshuffle()
    assert given.board != BOARD
    assert [piece.name for piece in given.board.pieces] == [piece.name for piece in BOARD.pieces]
    assert given.board.holes == BOARD.holes
    assert dealt.board.holes != holes


def test_orientations_that_look_alike_are_one():
    holes = [Hole("square", (0, 0)), Hole("circle", (0, 1), 4), Hole("bar", (0, 2)), Hole("arrow", (0, 3))]
    pieces = [Piece(hole.kind, (1, hole.cell[1], 1), 5) for hole in holes]
    world = GridWorld(Board(holes=holes, pieces=pieces))
    assert [world.attempt((1, y, 1, 0, y, 0)) for y in range(4)] == [True, True, True, False]
    marked = GridWorld(Board(holes=holes, pieces=pieces), symmetry=lambda kind: 1)
    assert not any(marked.attempt((1, y, 1, 0, y, 0)) for y in range(4))


def test_turning():
    world = GridWorld(BOARD)
    as_it_is, no_such_orientation, covered, in_a_hole = (1, 0, 1, 2), (1, 0, 1, 7), (1, 1, 1, 0), (0, 3, 0, 1)
    assert not any(
        world.turn(turn[:3], turn[3]) for turn in (as_it_is, no_such_orientation, covered, in_a_hole)
    )
    assert world.board == BOARD
    assert world.turn((1, 0, 1), 3) and world.attempt((1, 0, 1, 0, 1, 0))


def test_other_sorters():
    paper, flat, rows = (set(rules(BOARD)) for rules in SORTERS.values())
    assert {move[3:5] for move in paper - flat} == {(1, 0), (0, 3)}
    assert rows == {move for move in paper if move[0] == move[3]}


def test_agrees_with_the_benchmarks_boards(shared_data):
    """Those come from a generator that is not this project's."""
    folder = shared_data / "ilp" / "sorter"

    def facts(name, file="test.b"):
        return [
            found.split(",") for found in re.findall(rf"^{name}\((.*)\)\.", (folder / file).read_text(), re.M)
        ]

    def numbers(terms):
        return tuple(int(re.search(r"\d+$", term)[0]) for term in terms)

    turns, matches = dict(facts("orientation")), facts("hole_shape_match")
    kinds = {piece: min(h for p, h in matches if p == piece) for piece, _ in matches}
    kinds |= {hole: kinds[piece] for piece, hole in matches}
    things = {
        name: (kinds.get(name, name), numbers(cell), *numbers([turns[name]]))
        for name, *cell in facts("position")
        if name in turns
    }
    prefixes = {re.match(r"b\d+", name)[0] for name in things}
    assert len(prefixes) == 5
    for prefix in prefixes:
        pieces = [Piece(*thing) for name, thing in things.items() if name.startswith(f"{prefix}s")]
        sunk = [thing for name, thing in things.items() if name.startswith(prefix) and thing[1][2] == 0]
        board = Board((3, 8, 5), [Hole(kind, cell[:2], turn) for kind, cell, turn in sunk], pieces)
        legal = {numbers(move) for move in facts("move", "test.f") if move[0].startswith(prefix)}
        assert GridWorld(board).legal_moves() == legal

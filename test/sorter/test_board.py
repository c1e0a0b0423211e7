from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cospal_agent.games.sorter.board import Board, Hole, Piece, fits
from cospal_agent.games.sorter.random_boards import random_board, shuffled
from lab_common.errors import InputError

SAMPLE = Path(__file__).parents[1] / "samples" / "board_v1.yaml"
shapes = st.tuples(st.integers(1, 6), st.integers(2, 8), st.integers(2, 5))


def test_a_tilde_without_its_slash_is_named():
    with pytest.raises(InputError, match=r"~board\.yaml: no such user"):
        Board.load("~board.yaml")


def test_the_version_1_sample():
    assert Board.load(SAMPLE) == Board(
        (2, 3, 4),
        (Hole("square", (0, 0), 3), Hole("star", (1, 2), 0)),
        (
            Piece("square", (0, 0, 0), 3, "square_1"),
            Piece("star", (0, 1, 1), 0, "star_1"),
            Piece("star", (0, 1, 2), 9, "red_star"),
        ),
    )


def test_facts_are_the_papers():
    board = Board(
        (1, 3, 2),
        (Hole("a", (0, 0), 1), Hole("a", (0, 1), 2)),
        (Piece("a", (0, 0, 0), 1), Piece("b", (0, 2, 1), 7)),
    )
    assert set(board.facts()) == {
        ("position", ("e3", 0, 0, 0)),  # it hides the hole e0
        ("position", ("e1", 0, 1, 0)),
        ("position", ("e2", 0, 2, 0)),
        ("position", ("e4", 0, 2, 1)),
        *(("free_position", (0, y, z)) for y, z in [(0, 1), (0, 2), (1, 1), (1, 2), (2, 2)]),
        ("is_hole", ("e1",)),
        ("hole_shape_match", ("e3", "e1")),
        *(("orientation", pair) for pair in [("e1", 2), ("e3", 1), ("e4", 7)]),
        *((name, (n, n + 1)) for name in ("inc_y", "inc_z") for n in (0, 1)),
    }


@given(st.integers(0, 10**6), shapes, st.booleans())
def test_random_boards_are_at_rest_and_survive_storage(seed, shape, solvable):
    dealt = random_board(Random(seed), shape, solvable)
    for board in (dealt, shuffled(Random(seed), dealt)):
        assert len(board.pieces) == len(dealt.pieces) > 0
        assert Board.from_dict(board.to_dict()) == board
        for piece in board.pieces:
            x, y, z = piece.cell
            supported = (x, y, z - 1) in board.piece_at
            assert supported or z == (0 if fits(piece, board.hole_at.get((x, y))) else 1)


def test_a_file_as_people_type_it(tmp_path):
    text = SAMPLE.read_text().replace("kind: square, cell: [0, 0, 0]", "kind: ' Square', cell: [0, 0, 0.0]")
    (tmp_path / "b.yaml").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n\r\n").encode())
    assert Board.load(tmp_path / "b.yaml") == Board.load(SAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[0, 1, 2]", "[0, 1, 3]", r"red_star at \(0, 1, 3\) has nothing under it"),
        ("[0, 1, 2]", "[0, 3, 1]", "red_star at .* is outside the 2 x 3 x 4 cells"),
        ("[0, 1, 2]", "[0, 1, 1]", "shares its cell with star_1"),
        ("[0, 1, 2]", "[1, 1, 0]", "is inside the board"),
        ("[0, 1, 2]", "[1, 2, 0]", "red_star at .* does not fit the star hole .* orientation 0"),
        (
            "kind: square, cell: [0, 0, 0]",
            "kind: bar, cell: [0, 0, 0]",
            "bar_1 at .* does not fit the square",
        ),
        ("[0, 1, 2]", "[1, 1]", "pieces.2.cell"),
        ("[1, 2]", "[0, 0]", "star hole at .* shares its cell"),
        ("orientation: 9", "orientation: 90", "orientation must be 0 to 9"),
        ("red_star", "star_1", "two pieces are called star_1"),
        ("red_star", "'<b>'", "pieces.2.name"),
        ("holes:", "hoels:", "hoels: no such setting"),
        ("version: 1", "version: 2", "version"),
        ("[2, 3, 4]", "[9999, 9999, 9999]", "more than the limit of 2,000 cells"),
        ("[2, 3, 4]", "[2, 3, 4", "line 4"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, old, new, message):
    (tmp_path / "b.yaml").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"b.yaml: .*{message}"):
        Board.load(tmp_path / "b.yaml")

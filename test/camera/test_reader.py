"""Reading boards from rendered frames."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from benchmarks.camera import Score, scene
from benchmarks.camera_renderer import TABLE, Shot, draw, expose, lay_out
from cospal_agent.games.sorter.board import Board, Piece
from cospal_agent.robot.camera.reader import Reader
from cospal_agent.robot.camera.tags import Tags
from cospal_agent.robot.geometry import Geometry
from cospal_agent.robot.settings import TrackerSettings
from lab_common.errors import InputError
from test.arm.fake_table import BOARD
from test.camera.rig import OVERHEAD

POSES = lay_out(BOARD, np.random.default_rng(0))


def photograph(poses=POSES, shot=OVERHEAD):
    return expose(draw(BOARD, poses, shot), shot, np.random.default_rng(0))


def read(frame, shot=OVERHEAD, board=BOARD):
    return Reader(board, TABLE, TrackerSettings()).read(frame, shot.lens(), 0)


def patch_around(name, poses=POSES, pixels=14):
    x, y = OVERHEAD.project([complex(*poses[name][:2])], poses[name][2])[0].round().astype(int)
    return np.s_[y - pixels : y + pixels, x - pixels : x + pixels]


def test_random_boards_are_read_under_varied_light_blur_and_poses():
    score = Score()
    for seed in range(8):
        score.read(*scene(seed))
    assert score.outcomes["Read at once"] + score.outcomes["Read on looking again"] == 8
    assert max(score.errors) < 0.001


def test_a_noisy_frame_leaves_a_piece_on_a_hole_in_doubt_until_more_are_averaged():
    board, rng = BOARD.moved((2, 0, 1, 2, 2, 1)), np.random.default_rng(0)
    shot = replace(OVERHEAD, light=0.3, noise=11)
    picture, reader = draw(board, lay_out(board, rng), shot), Reader(board, TABLE, TrackerSettings())
    found = [reader.read(expose(picture, shot, rng), shot.lens(), n).pieces.get("square_1") for n in range(6)]
    assert (found[0].cell, found[0].lost) == (None, False)
    assert "too poor to tell how high square_1 is" in found[0].trouble
    assert {each.cell for each in found if each} == {None, (2, 2, 1)}


@pytest.mark.parametrize(
    ("pose", "trouble"),
    [
        ((0.18, 0.02, 0.036, 0), "20 mm from the centre of column (2, 0)"),
        ((0.18, 0, 0.054, 0), "between layers"),
        ((0.18, 0, 0.036, math.radians(9)), "turned +9 degrees"),
        ((0.28, 0, 0.02, 0), "off the board"),
    ],
)
def test_a_piece_that_is_in_no_cell_is_named(pose, trouble):
    found = read(photograph({**POSES, "square_1": pose})).pieces["square_1"]
    assert (found.cell, found.lost) == (None, True)
    assert trouble in found.trouble


def test_a_tag_that_leans_is_half_hidden_or_is_there_twice_gives_no_cell():
    frame = photograph()
    frame[patch_around("square_2")][:, :12] = 200
    frame[30:58, 30:58] = frame[patch_around("bar_1")]
    squeezed = np.array([[0.94, 0, 0.8], [0, 1, 0]])
    frame[patch_around("square_1")] = cv2.warpAffine(
        frame[patch_around("square_1")], squeezed, (28, 28), borderMode=cv2.BORDER_REPLICATE
    )
    pieces = read(frame).pieces
    assert "square_2" not in pieces
    assert "in the picture twice" in pieces["bar_1"].trouble
    assert "leans" in pieces["square_1"].trouble
    assert {name for name, found in pieces.items() if found.cell} == {"cross_1", "circle_1"}


def test_a_wrong_board_file_a_wrong_calibration_and_a_blank_frame_are_named():
    assert "check the board's shape" in read(photograph(), board=replace(BOARD, shape=(3, 9, 5))).trouble
    assert "calibration" in read(photograph(shot=replace(OVERHEAD, barrel=-0.3))).trouble
    for size in ((540, 960), (1, 1)):
        assert read(np.zeros(size, np.uint8)).trouble == "only 0 of the board's 36 tags can be read"


def test_tags_of_any_size_are_found_within_a_few_frames():
    board = Board((2, 2, 3), pieces=[Piece("star", (1, 0, 1), 1)])
    shot, rng = Shot(place=(0.05, 0.04, 0.25), aim=(0.045, 0.045), size=(640, 640)), np.random.default_rng(0)
    frame, reader = (
        expose(draw(board, lay_out(board, rng), shot), shot, rng),
        Reader(board, TABLE, TrackerSettings()),
    )
    views = [reader.read(frame, shot.lens(), n) for n in range(4)]
    assert (views[-1].pieces["star_1"].cell, views[-1].pieces["star_1"].orientation) == ((1, 0, 1), 1)


def test_printed_tags_stay_right_when_the_file_is_reordered_or_the_code_changes():
    geometry = Geometry(BOARD.shape, TABLE)
    tags = Tags(BOARD, geometry)
    assert Tags(replace(BOARD, pieces=BOARD.pieces[::-1]), geometry).names == tags.names
    assert (tags.of_piece["square_1"], tags.corners[10]) == (169, (1, 1))


def test_a_board_with_more_corners_than_tags_is_refused():
    with pytest.raises(InputError, match=r"tags for 130 corners .* this board has 169"):
        Reader(Board((12, 12, 3)), TABLE, TrackerSettings())

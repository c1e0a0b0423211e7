"""The simulated pieces and holes agree with the grid, by geometry alone."""

import cmath
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from cospal_agent.games.sorter.board import ORIENTATIONS, Board, Hole, Piece
from cospal_agent.robot.gazebo import scene
from cospal_agent.robot.gazebo.interpolation import check_joints, interpolate
from cospal_agent.robot.gazebo.settings import GazeboSettings
from cospal_agent.robot.perception import STEP, nearest_orientation
from cospal_agent.robot.shapes import ROUND, SHAPES, hole_outline, walls
from lab_common.errors import InputError

AXIS = np.arange(-0.05, 0.05, 0.0005)
POINTS = (AXIS[:, None] + 1j * AXIS).ravel()


def covered(points, boxes):
    inside = np.zeros(len(points), bool)
    for box in boxes:
        local = (points - box.centre) * cmath.rect(1, -box.angle)
        inside |= (abs(local.real) <= box.length / 2) & (abs(local.imag) <= box.width / 2)
    return inside


def plate(kind):
    return POINTS[covered(POINTS, SHAPES[kind].boxes) | (abs(POINTS) < ROUND.get(kind, 0))]


@pytest.mark.parametrize("kind", SHAPES)
def test_a_piece_enters_only_its_own_hole_and_lies_flat_on_the_others(kind):
    points = plate(kind)
    for hole, orientation, slip in product(SHAPES, range(ORIENTATIONS), (0.0007, -0.0007, 0.0007j, -0.0007j)):
        placed = points * cmath.rect(1, orientation * STEP) + slip
        support = placed[covered(placed, walls(hole_outline(hole, 0, 0)))] - slip
        case = (hole, orientation, slip)
        if hole == kind and nearest_orientation(orientation * STEP, scene.TABLE.symmetry(kind))[0] == 0:
            assert not len(support), case
        else:
            hull = ConvexHull(np.column_stack([support.real, support.imag]))
            assert hull.equations[:, 2].max() < -0.002, case  # the centre is well inside the support


def test_neighbours_cannot_touch():
    reach = max(abs(corner) for kind in SHAPES for corner in hole_outline(kind, 0, 0))
    rims = [abs(POINTS[covered(POINTS, walls(hole_outline(kind, 0, 0)))]).max() for kind in SHAPES]
    assert reach + max(rims) < scene.TABLE.pitch


def test_the_world_has_each_piece_where_the_board_puts_it(tmp_path):
    pieces = [Piece("star", (0, 1, 0), 2, name="board"), Piece("bar", (0, 1, 1)), Piece("circle", (2, 7, 1))]
    board = Board(holes=[Hole("star", (0, 1), 4)], pieces=pieces)
    scene.check_board(board)
    models = ElementTree.fromstring(scene.world_sdf(board, GazeboSettings(), tmp_path)).iter("model")
    poses = {model.get("name"): model.findtext("pose", "").split() for model in models}
    heights = [float(poses[scene.model_name(piece)][2]) - scene.ORIGIN[2] for piece in board.pieces]
    assert heights == pytest.approx([0.022, 0.058, 0.036])
    assert len(poses) == 6


@pytest.mark.parametrize(
    ("board", "cause"),
    [
        (Board(pieces=[Piece("heart", (0, 0, 1))]), "heart_1 .*can be simulated are bar, circle"),
        (Board((10, 10, 5)), "reaches 4 x 8 x 6 cells"),
        (
            Board(holes=[Hole("bar", (0, 0))], pieces=[Piece("bar", (0, 0, 0), 1)]),
            "does not fit the bar hole",
        ),
    ],
)
def test_a_board_that_cannot_be_built_is_refused(board, cause):
    with pytest.raises(InputError, match=cause):
        scene.check_board(board)


def test_trajectories_are_linear_without_velocities_and_cubic_with_them():
    assert interpolate([(0, 0)], [1], [[4]], [[]], 0.25)[:, 0] == pytest.approx([1, 2, 3, 4], abs=1e-4)
    assert interpolate([(0, 0)], [1], [[32]], [[0]], 0.25)[:, 0] == pytest.approx([5, 16, 27, 32], abs=1e-3)


@pytest.mark.parametrize(
    ("times", "positions"),
    [([], []), ([1, 1], [[0], [1]]), ([1], [[0, 1]]), ([1], [[np.nan]]), ([1e9], [[0]]), ([-1], [[0]])],
)
def test_a_senseless_trajectory_is_refused(times, positions):
    with pytest.raises(InputError):
        interpolate([(0, 0)], times, positions, [[]] * len(times), 0.004)


def test_a_trajectory_must_name_every_joint():
    check_joints(["b", "a"], ["a", "b"])
    with pytest.raises(InputError, match="must name the joints a, b"):
        check_joints(["a"], ["a", "b"])

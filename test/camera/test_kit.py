"""What `induction-lab kit` writes."""

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from typer.testing import CliRunner

from cospal_agent.robot.camera.detection import Detector
from cospal_agent.robot.camera.tags import Tags
from cospal_agent.robot.geometry import Geometry
from cospal_agent.robot.kit.parts import FACET, FLOOR, solids
from cospal_agent.robot.kit.sheet import pages
from cospal_agent.robot.settings import TableSettings
from induction_lab.cli import app
from lab_common.errors import InputError
from test.arm.fake_table import BOARD, CONFIG

DPI = 100


def kit(folder):
    arguments = ["kit", str(CONFIG / "gazebo_board.yaml"), "-o", str(folder)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_every_tag_is_on_the_sheet_once_upright_and_at_true_scale():
    geometry = Geometry(BOARD.shape, TableSettings(pitch=0.06))
    tags, found = Tags(BOARD, geometry), []
    for figure in list(pages(BOARD, geometry))[1:]:
        figure.set_dpi(DPI)
        (canvas := FigureCanvasAgg(figure)).draw()
        detector, page = (
            Detector([*tags.places, *tags.names]),
            np.asarray(canvas.buffer_rgba())[..., 0].copy(),
        )
        found += max((detector.detect(page) for _ in range(2)), key=len)
    assert sorted(tag for tag, _ in found) == sorted([*tags.places, *tags.names])
    tops = np.array([each.corners[1] - each.corners[0] for _, each in found]) * 25.4 / DPI
    assert tops.mean(0) == pytest.approx((12, 0), abs=0.1)


def test_a_printed_piece_enters_its_hole_only_at_its_orientation_and_the_tiles_make_the_board():
    table = TableSettings()
    parts = dict(solids(BOARD, Geometry(BOARD.shape, table)))
    for hole in BOARD.holes:
        place = (*(1000 * table.pitch * at for at in hole.cell), 1000 * FLOOR + 0.01)
        overlaps = [
            (parts[f"piece_{hole.kind}"].rotate((0, 0, 36 * turn)).translate(place) ^ parts["board"]).volume()
            for turn in (hole.orientation, hole.orientation + 1)
        ]
        assert (overlaps[0], overlaps[1] > 0) == (0, hole.kind != "circle")
    tiles = [part for name, part in parts.items() if "tile" in name]
    assert sum(tile.volume() for tile in tiles) == pytest.approx(parts["board"].volume())
    assert max(np.ptp(np.reshape(tile.bounding_box(), (2, 3)), axis=0).max() for tile in tiles) < 220


def test_the_command_replaces_its_own_files_and_no_others(tmp_path):
    assert "piece_square.stl  (2 copies)" in kit(tmp_path)
    corners = np.frombuffer((tmp_path / "piece_square.stl").read_bytes()[84:], FACET)["corners"]
    assert np.ptp(corners, axis=(0, 1)) == pytest.approx((46, 46, 36))
    (tmp_path / "board_tile_1_3.stl").write_text("solid mine")
    with pytest.raises(InputError, match=r"board_tile_1_3\.stl: exists already"):
        kit(tmp_path)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab_common.errors import InputError
from lab_common.room import GAP, Room
from sensor_bridge.calibration import calibrate, suggested_points
from sensor_bridge.fusion import Fusion, Mount

NO = np.nan
ROOM = Room()
POINTS = np.array(suggested_points(ROOM))
mounts = st.builds(Mount, st.floats(-9, 9), st.floats(-9, 9), st.floats(-180, 180), st.booleans())


def locate(sightings, mounts=None, ages=(0, 0)):
    """Where two sensors' (x, y) put one robot."""
    coordinates = np.array([[sightings]], float)
    ages = np.where(np.isnan(coordinates), np.inf, np.array(ages, float)[:, None])
    return Fusion(ROOM, mounts or [Mount()] * 2).locate(coordinates, ages)[0, 0]


@pytest.mark.parametrize(
    "sightings",
    [
        [(0.9, 2.1), (1.1, 1.9)],
        [(1, 2), (NO, NO)],
        [(NO, NO), (1, 2)],
        [(1, NO), (NO, 2)],
        [(0.8, 2), (1.2, NO)],
    ],
    ids=["overlapping", "one half or robot", "the other", "an axis each", "mixed"],
)
def test_every_rig(sightings):
    assert locate(sightings) == pytest.approx([1, 2])


def test_a_mount_turns_anticlockwise_and_then_shifts():
    assert locate([(1, 0.5), (NO, NO)], [Mount(4, 0, 90), Mount()]) == pytest.approx([3.5, 1])
    assert locate([(1, 0.5), (NO, NO)], [Mount(0, 3, mirrored=True), Mount()]) == pytest.approx([1, 2.5])


@given(mounts, mounts, st.floats(0, 4), st.floats(0, 3), st.floats(0, 1))
def test_exact_sightings_give_the_exact_point(first, second, x, y, age):
    sightings = [mount.to_sensor(np.array([x, y])) for mount in (first, second)]
    assert first.to_room(sightings[0]) == pytest.approx([x, y], abs=1e-9)
    assert locate(sightings, [first, second], (0, age)) == pytest.approx([x, y], abs=1e-6)


def test_two_range_finders_fix_a_point_only_if_they_cross():
    assert locate([(1, NO), (2, NO)], [Mount(), Mount(yaw_degrees=90)]) == pytest.approx([1, 2])
    assert np.isnan(locate([(1, NO), (3, NO)], [Mount(), Mount(4, 0, 175)])).all()


def test_an_ageing_sighting_gives_way_and_a_stale_one_is_nothing():
    assert locate([(1.8, 1), (2.3, 1)], ages=(0.9, 0.1)) == pytest.approx([2.3, 1], abs=0.01)
    assert np.isnan(locate([(1, NO), (NO, 2)], ages=(0, 1.01))).all()


def test_a_robot_on_a_boundary_does_not_flicker_live_or_in_bulk():
    coordinates = np.tile([[(2.0, 2.5)], [(3.0, 0.5)]], (200, 1, 1, 1))
    coordinates[:, 0, 0, 0] += np.random.default_rng(0).uniform(-0.04, 0.04, 200)
    coordinates[0, 0, 0, 0], coordinates[150, 0, 0, 0] = 1.9, 2.1
    ages = np.zeros_like(coordinates)
    ages[-1] = 2
    expected = [ROOM.parse("ad")] * 150 + [ROOM.parse("bd")] * 49 + [GAP]
    assert Fusion(ROOM, [Mount()]).advance(coordinates, ages)[1].tolist() == expected
    live = Fusion(ROOM, [Mount()])
    assert [live.advance(c[None], a[None])[1][0] for c, a in zip(coordinates, ages, strict=True)] == expected


@given(mounts, st.integers(0, 999))
def test_calibration_recovers_a_mount_through_noise(mount, seed):
    seen = mount.to_sensor(POINTS)
    found = calibrate(POINTS, seen + np.random.default_rng(seed).normal(0, 0.01, seen.shape)).mount
    assert found.mirrored == mount.mirrored
    assert found.to_room(seen) == pytest.approx(POINTS, abs=0.04)


@given(mounts, st.integers(0, 1))
def test_calibration_of_a_sensor_with_one_axis(mount, axis):
    seen = mount.to_sensor(POINTS)
    seen[:, 1 - axis] = NO
    assert calibrate(POINTS, seen).mount.to_sensor(POINTS)[:, axis] == pytest.approx(seen[:, axis], abs=1e-6)


@pytest.mark.parametrize(
    ("points", "seen", "cause"),
    [
        (POINTS[:2], POINTS[:2], "at least three"),
        ([(0, 0), (1, 1), (2, 2.05)], [(0, 0), (1, 1), (2, 2.05)], "on one line"),
        (POINTS, POINTS * 1000, "reports 1000 for each metre"),
        (POINTS, POINTS[[1, 0, 2, 3]], "no pose fits"),
        (POINTS, np.ones((4, 2)), "no pose fits"),
        (POINTS, POINTS * NO, "neither x nor y"),
    ],
)
def test_calibration_refuses(points, seen, cause):
    with pytest.raises(InputError, match=cause):
        calibrate(np.array(points), np.array(seen))

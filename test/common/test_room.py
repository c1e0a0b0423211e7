import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab_common.errors import InputError
from lab_common.room import GAP, Room

rooms = st.builds(
    Room, columns=st.integers(2, 7), rows=st.integers(1, 7), robots=st.sampled_from(["a", "ab", "abc"])
)


def test_the_default_layout():
    room = Room()
    corners = [[[1, 2.5], [3, 2.5]], [[3, 0.5], [1, 0.5]], [[-9, -9], [9, np.nan]]]
    tokens = room.tokens(room.track(corners)).tolist()
    assert tokens == [1, 14, GAP]
    assert [room.name(token) for token in tokens] == ["ab", "dc", "-"]
    assert [room.parse(name) for name in ("DC", "ae", "a", "14")] == [14, None, None, None]


def test_a_robot_on_a_boundary_keeps_its_side():
    room = Room(robots=["solo"])
    xs = [1.9, 2.04, 1.97, 2.06, 1.96, 2.01, 1.94]
    assert room.track([[[x, 2.5]] for x in xs])[:, 0].tolist() == [0, 0, 0, 1, 1, 1, 0]


@given(rooms, st.integers(0, 10**6))
def test_names_and_sections_round_trip(room, token):
    token %= room.token_count
    assert room.parse(room.name(token)) == token
    centres = [room.centre(section) for section in room.sections(token)]
    assert room.tokens(room.track([centres])) == [token]


@given(rooms, st.integers(0, 100))
def test_tracking_live_equals_tracking_a_recording(room, seed):
    rng = np.random.default_rng(seed)
    positions = np.array([2, 1.5]) + rng.normal(0, 0.05, (40, len(room.robots), 2)).cumsum(axis=0)
    positions[rng.random(positions.shape) < 0.03] = np.nan
    live = [None]
    for reading in positions:
        live.append(room.track([reading], live[-1])[0].tolist())
    assert live[1:] == room.track(positions).tolist()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("widht: 5", "widht: no such setting"),
        ("width: wide", "width: .*number.*'wide'"),
        ("width: -1", "above 0"),
        ("robots: [a, a]", "different names"),
        ("robots: [my robot]", "must suit a topic"),
        ("columns: 26\nrows: 26\nmargin: 0\nrobots: [a, b, c, d]", "limit of"),
        ("origin: [1]", "origin"),
        ("up: x", "up: .*'z' or 'y'"),
        ("unit: furlong", "unit must be"),
        ("zones: {dock: [[0, 0], [1, 1]]}", "3 to 1000 corners"),
        ("width: [", "line 1"),
        ("[" * 5000, "nested too deeply"),
        ("#" * 1_000_001, "limit of 1,000,000 bytes"),
    ],
    ids=range(13),
)
def test_a_bad_room_file_is_refused_by_cause(tmp_path, text, cause):
    (tmp_path / "room.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"room\.yaml: .*{cause}"):
        Room.load(tmp_path / "room.yaml")


def test_tokens_follow_the_origin_and_depend_on_the_order_of_robots():
    centred, places = Room(origin=(-2, -1.5)), np.random.default_rng(0).uniform(0, 3, (50, 2, 2))
    assert centred.track(places + centred.origin).tolist() == Room().track(places).tolist()
    assert not Room().same_tokens(centred)
    assert not Room().same_tokens(Room(robots=("robot2", "robot1")))
    assert Room().same_tokens(Room(robots=("alice", "bob"), margin=0.1, up="y"))


def test_a_zone_may_be_concave():
    room = Room(zones={"bay": [[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [0, 1]]})
    assert room.in_zone("bay", [(1, 0.5), (1, 2), (2.5, 2), (4, 0.5)]).tolist() == [True, False, True, False]

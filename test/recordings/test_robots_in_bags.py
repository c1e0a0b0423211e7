"""Bags as labs record them: tf, odometry, AMCL and motion capture, on any clock."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rosbags.typesys import get_types_from_msg

from lab_common.errors import InputError
from lab_common.poses.cdr import DamagedMessageError, Messages
from lab_common.poses.links import TF_TYPE, decode_links
from lab_common.poses.sources import choose, named_sources
from lab_common.room import Room
from mdl_learner.recordings import ReadOptions, read
from test.recordings.helpers import START, TYPES, make, write_bag
from test.robots import TIMES, header, nav2_tf, odometry, places, pose, serialised, tf

NAMES = ("tb1", "tb2")
MOCAP_FIELDS = {
    "Marker": "int8 id_type\nint32 marker_index\nstring marker_name\ngeometry_msgs/Point translation",
    "RigidBody": "string rigid_body_name\nMarker[] markers\ngeometry_msgs/Pose pose",
    "RigidBodies": "std_msgs/Header header\nuint32 frame_number\nRigidBody[] rigidbodies",
}
for kind, fields in MOCAP_FIELDS.items():
    TYPES.register(get_types_from_msg(fields, f"mocap4r2_msgs/msg/{kind}"))


def bag_of(path, publish, times=TIMES, recorded=lambda time: START + time, more=()):
    """`publish(robot, name, time, place)` yields each (topic, message)."""
    messages = [
        (topic, recorded(time), message)
        for time in times
        for robot, name in enumerate(NAMES)
        for topic, message in publish(robot, name, time, places(time)[robot])
    ]
    return write_bag(path / "bag", sorted([*messages, *more], key=lambda message: message[1]))


def one_tree(robot, name, time, place):
    yield from nav2_tf(robot, time, place, prefix=f"{name}/")
    if not time:
        yield "/tf_static", tf(0, (f"{name}/base_footprint", f"{name}/base_link", 0, 0, 0))


def own_trees(robot, name, time, place):
    yield from nav2_tf(robot, time, place, topic=f"/{name}/tf")
    yield f"/{name}/odom", pose("Odometry", *odometry(robot, time, place)[1], stamp=time, frame="odom")
    yield f"/{name}/goal_pose", pose("PoseStamped", 9, 9, stamp=time)


def odometry_topics(robot, name, time, place):
    origin, local = odometry(robot, time, place)
    yield "/tf", tf(time, ("map", f"{name}/odom", *origin))
    yield f"/{name}/odom", pose("Odometry", *local, stamp=time, frame=f"{name}/odom")


def fixed_odom_frames(robot, name, time, place):
    origin, local = odometry(robot, 0, place)
    if not time:
        yield "/tf_static", tf(0, ("/map", f"{name}_odom", *origin), ("earth", "map", 5e5, 5e6, 1))
    yield f"/{name}/tf", tf(time, (f"{name}_odom", f"{name}_base_link", *local, 0))


def tracked_frames(robot, name, time, place):
    yield "/tf", tf(time, ("world", name, *place, 0))


def other_bodies(robot, name, time, place):
    origin, local = odometry(robot, time, place)
    yield "/tf", tf(time, ("map", f"{name}/odom", *origin), (f"{name}/odom", name, *local, 0))


def mocap(robot, name, time, place):
    yield f"/vrpn_mocap/{name}/pose", pose("PoseStamped", *place, stamp=time, frame="world")


def rigid_bodies(robot, name, time, place):
    marker = make("mocap4r2_msgs/Marker", 1, 7, "m" * int(time), make("geometry_msgs/Point", 9, 9, 9))
    bodies = [
        make("mocap4r2_msgs/RigidBody", name, [marker] * int(time % 3), pose("PoseStamped", *place).pose)
        for name, place in zip(NAMES, places(time), strict=True)
    ]
    return [("/rigid_bodies", make("mocap4r2_msgs/RigidBodies", header(time, "map"), 1, bodies))] * robot


def y_up(robot, name, time, place):
    yield f"/vrpn_mocap/{name}/pose", pose("PoseStamped", place[0], 0.1 + robot / 5, -place[1], time)


def clocks_set_apart(robot, name, time, place):
    yield f"/{name}/pose", pose("PoseStamped", *place, stamp=time + 700 * robot)


def no_stamps(robot, name, time, place):
    yield f"/{name}/pose", pose("Pose2D", *place)


def assert_right(data, tolerance=1e-6):
    (run,) = data.runs
    assert data.alphabet.robots == NAMES
    assert run.positions == pytest.approx(places(TIMES), abs=tolerance)


@pytest.mark.parametrize(
    "publish",
    [
        one_tree,
        own_trees,
        odometry_topics,
        fixed_odom_frames,
        tracked_frames,
        other_bodies,
        mocap,
        rigid_bodies,
        y_up,
        clocks_set_apart,
        no_stamps,
    ],
)
def test_robots_are_found_and_placed_in_the_map_with_no_options(tmp_path, publish):
    data = read(bag_of(tmp_path, publish))
    assert_right(data)
    assert "tb2 from" in data.notes[0]
    assert data.alphabet.up == ("y" if publish is y_up else "z")


@pytest.mark.parametrize("others", [["/person_tracker/pose"], ["/camera/object_pose", "/zed/zed_node/pose"]])
def test_what_a_robot_sees_does_not_take_its_place(tmp_path, others):
    def publish(robot, name, time, place):
        if robot:
            yield from ((topic, pose("PoseStamped", *place, stamp=time)) for topic in others)
        else:
            yield from nav2_tf(robot, time, place)

    (run,) = read(bag_of(tmp_path, publish, TIMES[:20])).runs
    assert run.positions == pytest.approx(places(TIMES[:20])[:, :1])


def test_tracked_robots_are_kept_beside_the_tf_of_one(tmp_path):
    def publish(robot, name, time, place):
        yield from mocap(robot, ("alice", "bob")[robot], time, place)
        yield from () if robot else nav2_tf(robot, time, place)

    assert read(bag_of(tmp_path, publish, TIMES[:20])).alphabet.robots == ("alice", "bob")


def test_odd_rates_are_interpolated(tmp_path):
    assert_right(read(bag_of(tmp_path, one_tree, times=np.arange(0, 39.9, 1 / 7.3))), tolerance=0.015)


@pytest.mark.parametrize("asked", [("tb2", "tb1"), ("/tb2/odom", "tb1/odom"), ("tb2/base_footprint", "tb1")])
def test_an_option_chooses_the_robots_and_their_order(tmp_path, asked):
    data = read(bag_of(tmp_path, own_trees, TIMES[:20]), ReadOptions(pose_topics=asked))
    assert data.alphabet.robots == ("tb2", "tb1")
    assert data.runs[0].positions == pytest.approx(places(TIMES[:20])[:, ::-1])


@pytest.mark.parametrize("frame", ["odom", "{}/odom"])
@pytest.mark.parametrize("asked", [(), ("/tb1/odom", "/tb2/odom")])
def test_two_robots_odom_frames_are_never_one_room(tmp_path, frame, asked):
    def publish(robot, name, time, place):
        yield f"/{name}/odom", pose("Odometry", *place, stamp=time, frame=frame.format(name))
        yield "/tf", tf(time, ("map", "odom", 1, 1, 0))

    bag = bag_of(tmp_path, publish, TIMES[:10])
    with pytest.raises(InputError, match="share no frame"):
        read(bag, ReadOptions(pose_topics=asked))
    assert read(bag, ReadOptions(pose_topics=("tb2",))).alphabet.robots == ("tb2",)


@pytest.mark.parametrize("topic", ["amcl_pose", "pose"])
def test_a_source_that_publishes_on_motion_keeps_a_parked_robot(tmp_path, topic):
    """The robots drive for 10 s, stand, drive again, and stand until the bag ends."""

    def publish(robot, name, time, _):
        if time <= 10 or 20 < time <= 30:
            kind = "PoseWithCovarianceStamped" if topic == "amcl_pose" else "PoseStamped"
            stamp = 1 if not time and topic == "amcl_pose" else 3600 + time  # latched an hour ago
            yield f"/{name}/{topic}", pose(kind, (time - 10 * (time > 20)) / 4, robot, stamp=stamp)

    labels = [
        ("/behaviour/label", START + t, make("std_msgs/String", x)) for t, x in ((30, "idle"), (40, ""))
    ]
    data = read(bag_of(tmp_path, publish, np.arange(40.0), more=labels))
    (run,), (idle,) = data.runs, data.labelled
    assert run.positions[:200, 0, 0] == pytest.approx((TIMES.clip(0, 10) + TIMES.clip(20, 30) - 20) / 4)
    assert (idle.start, idle.end) == (150, 200)


def test_two_robots_that_publish_the_same_frame_are_refused(tmp_path):
    def publish(robot, name, time, place):
        yield "/tf", tf(time + robot / 10, ("map", "base_link", *place, 0))

    with pytest.raises(InputError, match="two robots seem to share tf frame base_link"):
        read(bag_of(tmp_path, publish))


def test_a_steady_source_that_ends_leaves_a_gap(tmp_path):
    def publish(robot, name, time, place):
        if not robot or time < 20:
            yield f"/{name}/pose", pose("PoseWithCovarianceStamped", *place, stamp=time)

    assert [run.end for run in read(bag_of(tmp_path, publish)).runs] == [102]


@pytest.mark.parametrize("speed", [0.4, 8])
@pytest.mark.parametrize("publish", [mocap, no_stamps])
def test_time_is_the_robots_own(tmp_path, speed, publish):
    def recorded(time):
        return START + (time + 30 * (time > 20)) / speed  # with a pause

    clock = [("/clock", recorded(t), make("rosgraph_msgs/Clock", header(t, "").stamp)) for t in TIMES]
    label = ("/behaviour/label", recorded(30), make("std_msgs/String", "late"))
    data = read(bag_of(tmp_path, publish, TIMES, recorded, [label, *clock * (publish is no_stamps)]))
    assert_right(data)
    assert [(window.start, window.time) for window in data.labelled] == [(150, pytest.approx(30))]


@pytest.mark.parametrize("start", [0, 500, START])
def test_labels_may_be_on_the_robots_clock_or_the_recorders(tmp_path, start):
    (tmp_path / "labels.csv").write_text(f"start,end,label\n{start + 10},{start + 20},a\n")
    bag = bag_of(tmp_path, mocap, TIMES + 500, lambda time: START + time - 500)
    (window,) = read(bag, ReadOptions(labels=tmp_path / "labels.csv")).labelled
    assert (window.start, window.end) == (50, 100)


def test_a_simulation_that_is_reset_gives_two_runs(tmp_path):
    messages = [
        (topic, START + 40 * lap + time, message)
        for lap in range(2)
        for time in TIMES
        for robot, name in enumerate(NAMES)
        for topic, message in one_tree(robot, name, time, places(time)[robot])
    ]
    runs = read(write_bag(tmp_path / "bag", messages)).runs
    assert [len(run.symbols) for run in runs] == pytest.approx([200, 200], abs=1)
    assert runs[1].positions[-150:] == pytest.approx(places(TIMES[-150:]))


def test_a_motion_model_takes_robots_by_name_in_its_own_unit(tmp_path):
    room = Room(4000, 3000, robots=("tb2", "tb1"), unit="mm", margin=50)
    bag = bag_of(tmp_path, mocap)
    data = read(bag, ReadOptions(motion=True), room)
    assert data.alphabet == room
    assert data.runs[0].positions == pytest.approx(1000 * places(TIMES)[:, ::-1])
    with pytest.raises(InputError, match="lie outside a 4000 x 3000 mm room"):
        read(bag, alphabet=room)


@pytest.mark.parametrize(
    ("paths", "robots"),
    [
        ("/lab1/robot2/pose /lab1/robot10/pose", "robot2 robot10"),
        ("/tb3_0/amcl_pose /tb3_0/uwb/pose /tb3_1/amcl_pose /initialpose", "tb3_0 tb3_1"),
        ("/vicon/alice/alice /vicon/bob/bob", "alice bob"),
        ("/cam/alice/pose /cam/bob/pose /carol/pose", "cam_alice cam_bob carol"),
        ("/amcl_pose /robot2/amcl_pose", "robot1 robot2"),
        ("/goalie/pose /goalie/goal_pose /jerry/pose", "goalie jerry"),
        ("/amcl_pose /odom /odom_laser /platform/odom /centroid_of_scan /staging_pose", "robot1"),
        ("/model/7/pose", "robot7"),
    ],
)
def test_robots_are_named_after_their_topics(paths, robots):
    assert list(choose(named_sources(paths.split()))) == robots.split()


FRAMES = st.text("abc/_é", min_size=1, max_size=20).filter(lambda name: name[0] != "/")
TRANSFORMS = st.tuples(FRAMES, FRAMES, st.floats(-9, 9), st.floats(-9, 9), st.just(0))


@given(st.lists(st.lists(TRANSFORMS, max_size=4), min_size=1, max_size=5), st.booleans())
def test_transforms_are_decoded_in_bulk_as_they_were_encoded(sent, little_endian):
    payloads = [bytes(TYPES.serialize_cdr(tf(3, *own), TF_TYPE, little_endian=little_endian)) for own in sent]
    found = [
        (row, link.parent, link.child, *values[:2])
        for link, poses in decode_links(Messages.of(payloads), "/tf", TF_TYPE).items()
        for row, values in zip(poses.rows, poses.values, strict=True)
    ]
    assert sorted(found) == sorted((row, *one[:4]) for row, own in enumerate(sent) for one in own)


def test_a_message_that_is_cut_short_is_refused():
    whole = serialised(tf(1, ("map", "a", 1, 2, 0), ("map", "b", 1, 2, 0)))
    for size in range(len(whole)):
        with pytest.raises(DamagedMessageError):
            decode_links(Messages.of([whole, whole[:size]]), "/tf", TF_TYPE)

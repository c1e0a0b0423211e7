"""The bridge on tf and pose topics, and its checks on what sensors say."""

import numpy as np
import pytest

from lab_common.health import Level
from lab_common.room import Room
from sensor_bridge.bridge import Bridge
from sensor_bridge.settings import BridgeSettings
from test.robots import nav2_tf, places, pose, serialised, tf

MAP = Room(7, 5, origin=(-3.5, -2.5), robots=("tb1", "tb2"))


class Lab:
    def __init__(self, room=MAP, **sensors):
        self.bridge, self.now = Bridge(BridgeSettings(**sensors), room), 100.0
        self.bridge.poll(self.now)

    def run(self, seconds, publish=lambda *_: ()):
        """`publish(robot, name, time, place)` yields each (topic, message). Gives the last positions."""
        for _ in range(round(seconds * 10)):
            self.now += 0.1
            for robot, name in enumerate(MAP.robots):
                for topic, message in publish(robot, name, self.now, places(self.now)[robot]):
                    for sensor in self.bridge.sensors:
                        if sensor.wanted(topic, message.__msgtype__):
                            sensor.receive(topic, message.__msgtype__, [serialised(message)])
            positions, self.token = self.bridge.tick(self.now)
        return positions

    def health(self, name=""):
        return next((part.level, part.message) for part in self.bridge.health(self.now) if part.name == name)


def own_trees(robot, name, time, place):
    return nav2_tf(robot, time, place, topic=f"/{name}/tf")


def mocap(robot, name, time, place):
    yield f"/mocap/{name}/pose", pose("PoseStamped", *place, stamp=time)


def test_with_no_sensor_robots_are_found_on_tf_and_named():
    lab = Lab()
    assert lab.run(1, own_trees) == pytest.approx(places(lab.now))
    assert lab.health() == (Level.OK, "every robot is in view")
    assert "tb2 from tf frame tb2/base_footprint in map" in lab.health("sensor_1")[1]
    assert np.isnan(lab.run(1.5)).all()


def test_robots_of_other_names_go_by_order_or_by_ids():
    assert (lab := Lab(Room(7, 5, origin=MAP.origin))).run(1, own_trees) == pytest.approx(places(lab.now))
    solo = Room(7, 5, origin=MAP.origin, robots=("solo",))
    (lab := Lab(solo)).run(1, own_trees)
    assert lab.health("sensor_1")[0] == Level.ERROR
    assert "set sensor_1.ids" in lab.health("sensor_1")[1]
    lab = Lab(solo, sensor_1={"protocol": "pose", "ids": ["tb2/base_footprint"]})
    assert lab.run(1, own_trees) == pytest.approx(places(lab.now)[1:])


@pytest.mark.parametrize("robots", [1, 2])
def test_odometry_alone_gives_no_token_until_the_robots_are_localised(robots):
    def unlocalised(robot, name, time, place):
        return [(f"/{name}/tf", tf(time, ("odom", "base_footprint", 1, 1, 0)))] * (robot < robots)

    assert np.isnan((lab := Lab()).run(1, unlocalised)).all()
    assert lab.health("sensor_1")[0] == Level.ERROR
    assert lab.run(1, own_trees) == pytest.approx(places(lab.now))


def test_a_localisation_that_stops_is_named_while_the_odometry_goes_on():
    (lab := Lab()).run(0.5, own_trees)
    lab.now += 30
    lab.run(0.5, lambda *now: list(own_trees(*now))[1:])
    level, message = lab.health("sensor_1")
    assert (level, "tf from map to odom has stopped" in message) == (Level.WARN, True)
    lab.run(0.5, own_trees)
    assert lab.health("sensor_1")[0] == Level.OK


def test_a_parked_robot_stays_for_as_long_as_amcl_runs():
    lab = Lab()
    parked = lab.run(
        0.1, lambda _, name, t, at: [(f"/{name}/amcl_pose", pose("PoseWithCovarianceStamped", *at))]
    )
    assert lab.run(30) == pytest.approx(parked)
    lab.bridge.sensors[0].lose("/tb2/amcl_pose")
    assert np.isnan(lab.run(1.5)[:, 0]).tolist() == [False, True]


def test_a_pose_that_waited_out_a_stall_is_stale():
    (lab := Lab()).run(0.5, mocap)
    lab.now += 5
    assert np.isnan(lab.run(0.1, mocap)).all()
    assert np.isfinite(lab.run(0.1, mocap)).all()


def test_y_up_is_an_error_unless_the_room_says_so():
    def y_up(robot, name, time, place):
        yield f"/mocap/{name}/pose", pose("PoseStamped", place[0], 0.08, -place[1], time)

    (lab := Lab()).run(5, y_up)
    assert (lab.token, *lab.health("sensor_1")) == (
        -1,
        Level.ERROR,
        "has y up, not z; write `up: y` in the room file",
    )
    lab = Lab(Room(7, 5, origin=MAP.origin, up="y"))
    assert lab.run(5, y_up) == pytest.approx(places(lab.now))


@pytest.mark.parametrize(("place", "part"), [((-1, -1), ""), ((900, 900), "sensor_1")])
def test_a_robot_that_stays_outside_the_room_is_an_error(place, part):
    def publish(robot, name, time, _):
        return mocap(robot, name, time, place if robot else (1, 1))

    (lab := Lab(Room())).run(1, publish)
    assert lab.health(part)[0] < Level.ERROR
    lab.run(3, publish)
    level, message = lab.health(part)
    assert (level, "robot2" in message, "outside" in message) == (Level.ERROR, True, True)


@pytest.mark.parametrize(("noise", "apart"), [(0.03, 0), (0.3, 0), (0.03, 1)])
def test_sensors_may_differ_by_their_noise_and_no_more(noise, apart):
    random, tokens = np.random.default_rng(0), []

    def publish(robot, name, time, place):
        for sensor, shift in (("a", 0), ("b", apart * robot)):
            yield (
                f"{sensor}/{name}",
                pose("PoseStamped", *(place + shift + random.normal(0, noise, 2)), stamp=time),
            )

    lab = Lab(
        **{
            f"sensor_{n}": {"protocol": "pose", "topics": [f"{s}/tb1", f"{s}/tb2"]}
            for n, s in ((1, "a"), (2, "b"))
        }
    )
    lab.run(2, publish)
    for _ in range(100):
        lab.run(0.1, publish)
        tokens.append(lab.token)
    assert {token == -1 for token in tokens} == {bool(apart)}
    assert ("sensors disagree about tb2" in lab.health()[1]) == bool(apart)


def test_stamps_that_run_slow_are_a_warning():
    (lab := Lab()).run(11, lambda robot, name, time, place: mocap(robot, name, time * 0.4, place))
    assert lab.health("sensor_1")[0] == Level.WARN
    assert "run at 0.4 times" in lab.health("sensor_1")[1]

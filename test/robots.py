"""Two robots' motion, and the messages in which labs publish it. rosbags serialises them, not our code."""

import math

import numpy as np

from test.recordings.helpers import TYPES, make

TIMES = np.arange(200) / 5


def places(time):
    """Where the robots are, in a map whose origin is the middle of the floor."""
    turn = np.asarray(time) / 4
    first, second = (2.5 * np.cos(turn), 1.5 * np.sin(turn)), (-1.5 * np.sin(turn), 2 * np.sin(turn / 2 + 1))
    return np.moveaxis(np.array([first, second]), (0, 1), (-2, -1))


def header(stamp, frame):
    return make("std_msgs/Header", make("builtin_interfaces/Time", *divmod(round(stamp * 1e9), 10**9)), frame)


def turn(yaw):
    return make("geometry_msgs/Quaternion", 0, 0, math.sin(yaw / 2), math.cos(yaw / 2))


def pose(kind, x, y, z=0.0, stamp=0.0, frame="map"):
    head, point = header(stamp, frame), make("geometry_msgs/Point", x, y, z)
    plain, vector = make("geometry_msgs/Pose", point, turn(0)), make("geometry_msgs/Vector3", x, y, z)
    uncertain = make("geometry_msgs/PoseWithCovariance", plain, np.zeros(36))
    twist = make(
        "geometry_msgs/TwistWithCovariance", make("geometry_msgs/Twist", vector, vector), np.zeros(36)
    )
    fields = {
        "PoseStamped": (head, plain),
        "PoseWithCovarianceStamped": (head, uncertain),
        "PointStamped": (head, point),
        "TransformStamped": (head, "base", make("geometry_msgs/Transform", vector, turn(0))),
        "Odometry": (head, "base_link", uncertain, twist),
        "Pose2D": (x, y, 0),
    }
    return make(f"{'nav' if kind == 'Odometry' else 'geometry'}_msgs/{kind}", *fields[kind])


def tf(stamp, *transforms):
    """Each transform is a parent, a child, x, y and a yaw."""
    stamped = [
        make(
            "geometry_msgs/TransformStamped",
            header(stamp, parent),
            child,
            make("geometry_msgs/Transform", make("geometry_msgs/Vector3", x, y, 0), turn(yaw)),
        )
        for parent, child, x, y, yaw in transforms
    ]
    return make("tf2_msgs/TFMessage", stamped)


def odometry(robot, time, place):
    """The place of a robot's odom frame in the map, which drifts, and the robot's place in that frame."""
    x, y, yaw = 1.0 - 3 * robot + time / 100, 0.5 + robot, 2.0 * robot + 0.7 + time / 200
    local = (complex(*place) - complex(x, y)) * np.exp(-1j * yaw)
    return (x, y, yaw), (local.real, local.imag)


def nav2_tf(robot, time, place, prefix="", topic="/tf"):
    """(topic, message) as Nav2 sends them: the localisation, the odometry, and a wheel."""
    origin, local = odometry(robot, time, place)
    odom, base = f"{prefix}odom", f"{prefix}base_footprint"
    yield topic, tf(time, ("map", odom, *origin))
    yield topic, tf(time, (f"{prefix}base_link", f"{prefix}wheel", 0, 0.1, time), (odom, base, *local, time))


def serialised(message):
    return bytes(TYPES.serialize_cdr(message, message.__msgtype__))

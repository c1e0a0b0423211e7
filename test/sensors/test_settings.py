from pathlib import Path

import pytest

from lab_common.errors import InputError
from lab_common.room import Room
from lab_common.settings import validated
from sensor_bridge.bridge import Bridge
from sensor_bridge.settings import BridgeSettings

CONFIG = Path(__file__).parents[2] / "config"


@pytest.mark.parametrize(
    ("sensor", "cause"),
    [
        ({"protocol": "nmea"}, "must be lines, dwm1001 or pose"),
        ({"protocol": "dwm1001", "ids": [12e5, "DW5B21"]}, "such as DW12E5"),
        ({"ids": ["a", "A"]}, "same id"),
        ({"ids": ["a"]}, "sensor_2: ids needs an entry for each of robot1, robot2"),
        ({"robot": "rover"}, "robot must be one of robot1, robot2"),
        ({"protocol": "pose"}, "takes topics or ids, and no port"),
        ({"topics": ["a", "b"]}, "topics needs protocol: pose"),
        ({"port": "./first"}, "sensor_1 and sensor_2 have the same port"),
    ],
)
def test_mistakes_are_named_at_start(sensor, cause):
    values = {"sensor_1": {"port": "first"}, "sensor_2": {"port": "second"} | sensor}
    with pytest.raises(InputError, match=cause):
        Bridge(validated(BridgeSettings, values, "parameters"), Room())


def test_with_no_sensor_the_bridge_says_so():
    bridge = Bridge(BridgeSettings(), Room())
    assert bridge.tick(0)[1] == -1
    assert "set sensor_1.port" in bridge.health(0)[0].message


def test_the_shipped_files():
    assert Room.load(CONFIG / "room.yaml") == Room()
    assert BridgeSettings.load(CONFIG / "sensor_bridge.yaml") == BridgeSettings()
    assert BridgeSettings.load(CONFIG / "sensor_bridge_mocap.yaml").sensors["sensor_1"].x == 2
    uwb = BridgeSettings.load(CONFIG / "sensor_bridge_dwm1001.yaml").sensor_1
    assert uwb.robots_by_id(Room()) == {"5b21": 0, "12e5": 1}

"""`probe` and `calibrate`, run in this process so that the bench can turn their clock."""

import json

import numpy as np
import pytest
import yaml
from typer.testing import CliRunner

from induction_lab.commands import sensors
from lab_common.errors import InputError
from sensor_bridge.fusion import Mount
from test.sensors.bench import AB, Gantry
from test.sensors.dwm1001_emulator import Dwm1001


def run(*arguments, keys=""):
    result = CliRunner().invoke(sensors.app, list(map(str, arguments)), input=keys, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_probe_says_where_each_robot_is_and_writes_nothing(bench):
    device = bench.device(talk=AB + b"7,0.5,\n???\n")
    report = run("probe", device.path)
    assert "protocol lines at 115200 baud" in report
    assert "robot2: at 3.00, 2.50 m, section b, 10 times a second" in report
    assert "7 (no robot's; set the sensor's ids): only the sensor's x = 0.50 m" in report
    assert device.received == b""


def test_probe_finds_the_baud_rate(bench):
    device = bench.device(talk=AB, baud=38400)
    finding = json.loads(run("probe", device.path, "--json"))
    assert (finding["baud"], [track["section"] for track in finding["tracks"]]) == (38400, ["a", "b"])
    assert device.received == b""


def test_probe_applies_the_bridges_configuration(bench, tmp_path):
    device = bench.device(Dwm1001, tags={"12E5": (1.0, 0.5), "5B21": None})
    values = {"sensor_2.port": str(device.path), "sensor_2.protocol": "dwm1001", "sensor_2.x": 2}
    values["sensor_2.ids"] = ["DW5B21", "DW12E5"]
    (tmp_path / "lab.yaml").write_text(yaml.safe_dump({"/**/sensor_bridge": {"ros__parameters": values}}))
    report = run("probe", device.path, "--config", tmp_path / "lab.yaml")
    assert "12E5 (robot2): at 3.00, 0.50 m, section d" in report
    assert "5B21 (robot1): no fix" in report


def test_probe_recognises_a_running_dwm1001(bench):
    device = bench.device(Dwm1001, tags={"12E5": (9.0, 0.5)}, listener=False, shell=True, stream="lec")
    report = run("probe", device.path)
    assert "protocol dwm1001" in report
    assert "outside the room" in report


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "is silent.*--protocol dwm1001"),
        ({"talk": b"$GPGGA,\x1b[2J\r\n"}, r"no known protocol, such as '\$GPGGA,\\x1b\[2J'"),
        ({"talk": b"7" * 99}, "line with no end"),
        ({"talk": AB, "baud": 1200}, "not text at any usual baud rate"),
        ({"kind": Gantry, "talk": b"\r\nGrbl 1.1h ['$' for help]\r\n"}, "is a GRBL machine"),
    ],
)
def test_probe_names_the_trouble_and_writes_nothing(bench, options, cause):
    device = bench.device(**options)
    with pytest.raises(InputError, match=cause):
        run("probe", device.path)
    assert device.received == b""


def test_calibrate_measures_each_point_and_asks_again_for_one_that_failed(bench, monkeypatch):
    mount = Mount(4.0, 1.0, 120.0, mirrored=True)
    device = bench.device()
    places = iter([(0.5, 0.5), (3.5, 0.5), None, (3.5, 2.5), (0.5, 2.5)])

    def carry_the_robot(prompt):
        device.send(device.talk * 20)  # the port has filled with the old place meanwhile
        place = next(places)
        device.talk = b"robot2,0,0\n"
        if place:
            device.talk += b"robot1,%.3f,%.3f\n" % tuple(mount.to_sensor(np.array(place)))

    monkeypatch.setattr(sensors, "note", carry_the_robot)
    found = yaml.safe_load(run("calibrate", device.path, "--id", "robot1", keys="\n" * 5))
    assert found == pytest.approx({"x": 4, "y": 1, "yaw_degrees": 120, "mirrored": True}, abs=0.02)


def test_calibrate_does_not_guess_between_robots(bench):
    device = bench.device(talk=AB)
    with pytest.raises(InputError, match="sees robot1, robot2; say with --id"):
        run("calibrate", device.path, keys="\n")


def test_calibrate_from_typed_numbers(cli):
    pairs = [("0,0", "1,1"), ("3,0", "1,-2"), ("0,2", "3,1")]
    result = cli("calibrate", *(word for at, saw in pairs for word in ("--at", at, "--saw", saw)))
    assert yaml.safe_load(result.stdout) == {"x": 1, "y": -1, "yaw_degrees": 90, "mirrored": False}

"""A sensor that misbehaves: no stale token, and the cause is named."""

import os
import tracemalloc

import pytest

from lab_common.health import Level
from lab_common.ports import PortError, open_port
from sensor_bridge import link
from test.sensors.bench import AB, DC


def test_the_newest_reading_counts_and_nothing_is_written(bench):
    device = bench.device(talk=AB * 50 + DC)
    bench.bridge()
    assert set(bench.run(5)) == {"dc"}
    assert device.received == b""
    assert (bench.health("").level, bench.health().level) == (Level.OK, Level.OK)


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_lines_may_come_in_pieces_with_any_line_end(bench, end):
    device = bench.device()
    bench.bridge()
    bench.run(0.2)
    text = AB.replace(b"\n", end)
    for start in range(0, len(text), 6):
        device.send(text[start : start + 6])
        tokens = bench.run(0.1)
    assert tokens == ["ab"]
    assert bench.health().values["garbled_lines"] == 0


def test_cut_and_garbled_lines_are_counted_and_skipped(bench):
    device = bench.device(talk=AB)
    bench.bridge()
    bench.run(0.2)
    device.talk = (
        AB + b"robot1,3.\nrobot1,3.0,0.robot2,1,1\n\xff\xfe\nrobot1,nan,0\nrobot1,300,0.5\nbot1,3,0\n"
    )
    assert bench.run(0.1) == ["ab"]
    counts = bench.health().values
    assert (counts["garbled_lines"], counts["out_of_room"], counts["unknown_ids"]) == (4, 1, 1)


def test_a_line_that_lost_its_start_on_connecting_is_not_another_robots(bench):
    device = bench.device()
    bridge = bench.bridge({"ids": ["1", "11"]})
    device.send(b"1,3.0,0.5\n11,3.0,0.5\n")
    assert bench.run(0.1) == ["-"]
    assert bridge.sensors[0].counts["sightings"] == 1


def test_unplugged(bench):
    device = bench.device(talk=AB)
    bench.bridge()
    assert bench.run(0.5)[-1] == "ab"
    device.unplug()
    assert set(bench.run(3)) == {"-"}
    assert bench.health().level == Level.ERROR
    assert "unplugged" in bench.health().message
    device.talk = DC
    device.plug()
    assert set(bench.run(1)) == {"-", "dc"}
    assert bench.health().message == "reconnected; sees robot1, robot2"


def test_one_of_two_overlapping_sensors_is_enough(bench):
    first, _ = bench.device(name="a", talk=AB), bench.device(name="b", talk=AB)
    bench.bridge({"port": "a"}, {"port": "b"})
    bench.run(0.5)
    first.unplug()
    assert set(bench.run(3)) == {"ab"}
    assert bench.health().level == Level.ERROR


def test_one_axis_is_not_enough(bench):
    bench.device(talk=b"robot1,1.0,\nrobot2,3.0,2.5\n")
    bench.bridge()
    assert set(bench.run(1)) == {"-"}
    assert bench.health("").message == "publishing -1: robot1 is seen along one axis only"


def test_silent(bench):
    device = bench.device(talk=AB)
    bench.bridge()
    bench.run(0.5)
    device.talk = b""
    tokens = bench.run(3)
    assert (set(tokens[:8]), set(tokens[10:])) == ({"ab"}, {"-"})
    assert "is silent" in bench.health().message


def test_what_piled_up_while_the_bridge_was_stalled_is_stale(bench):
    device = bench.device()
    bench.bridge()
    bench.run(0.2)
    device.send(AB)
    bench.now += 5
    assert bench.run(0.1) == ["-"]


def test_a_line_that_ends_late_is_stale(bench):
    device = bench.device(talk=b"")
    bench.bridge()
    bench.run(0.2)
    device.send(b"robot1,1.0,2.5")
    bench.run(3)
    device.send(b"\nrobot2,3.0,2.5\n")
    assert bench.run(0.1) == ["-"]


def test_flooding(bench, monkeypatch):
    monkeypatch.setattr(link, "MAX_PARSED", 1000)  # a pseudo-terminal holds less than the real limit
    bench.device(talk=AB * 100 + DC)
    bench.bridge()
    assert set(bench.run(1)) == {"dc"}
    assert bench.health().level == Level.WARN
    assert "flooding" in bench.health().message
    assert bench.health().values["sightings"] < 10 * 1000 / 14


def test_wrong_baud_rate(bench):
    bench.device(talk=AB, baud=9600)
    bench.bridge()
    assert set(bench.run(1)) == {"-"}
    assert "115200 baud is probably wrong" in bench.health().message


def test_a_line_with_no_end(bench):
    device = bench.device()
    bench.bridge()
    bench.run(0.2)
    device.talk = b"7" * 4000
    tracemalloc.start()
    tokens = set(bench.run(20))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert tokens == {"-"}
    assert peak < 300_000  # of 800,000 bytes sent
    assert "line with no end" in bench.health().message
    assert bench.health().values["garbled_lines"] == 1
    device.talk = AB
    assert bench.run(0.2) == ["-", "ab"]


def test_millimetres_are_not_taken_for_a_corner_of_the_room(bench):
    bench.device(talk=b"robot1,1250,800\nrobot2,3000,2500\n")
    bench.bridge()
    assert set(bench.run(1)) == {"-"}
    assert "check that it reports metres" in bench.health().message


def test_missing_port(bench):
    bench.bridge()
    assert set(bench.run(1)) == {"-"}
    assert "port is missing; plug the device in" in bench.health().message
    bench.device(talk=AB)
    assert bench.run(1)[-1] == "ab"


def test_busy_port(bench):
    device = bench.device(talk=AB)
    with open_port(device.path, 115200):
        bench.bridge()
        assert set(bench.run(1)) == {"-"}
        assert "port is busy; close the other program" in bench.health().message
    assert bench.run(1)[-1] == "ab"


def test_forbidden_port(bench):
    port = bench.device().path.resolve()
    port.chmod(0)
    user = os.geteuid()
    os.seteuid(user or 65534)  # nothing is forbidden to root
    try:
        with pytest.raises(PortError, match=r"is forbidden to this user; run `sudo usermod -aG \w+ \$USER`"):
            open_port(port, 115200)
    finally:
        os.seteuid(user)


def test_a_file_is_not_a_port(tmp_path):
    (tmp_path / "notes").write_text("kept")
    with pytest.raises(PortError, match="notes is not a serial port"):
        open_port(tmp_path / "notes", 115200)
    assert (tmp_path / "notes").read_text() == "kept"

import pytest

from lab_common.health import Level
from test.sensors.bench import Gantry
from test.sensors.dwm1001_emulator import Dwm1001

LISTENER = {"protocol": "dwm1001", "ids": ["DW5B21", "12e5"]}


@pytest.fixture
def tags():
    return {"5B21": (1.0, 2.5), "12E5": (3.0, -0.05)}


@pytest.mark.parametrize(
    "state",
    [{}, {"low_power": True}, {"shell": True}, {"stream": "lep"}],
    ids=["binary mode", "asleep", "idle shell", "stream left on behind quit"],
)
def test_the_stream_is_started_from_any_state(bench, tags, state):
    device = bench.device(Dwm1001, tags=tags, **state)
    bench.bridge(LISTENER)
    bench.run(8)
    typed = device.received
    assert set(bench.run(20)) == {"ad"}
    assert device.received == typed
    assert bench.health().values["garbled_lines"] <= 1  # a running stream cuts through the echo


@pytest.mark.parametrize("stream", ["lep", "lec", "les"])
def test_a_running_stream_is_read_without_a_byte_written(bench, tags, stream):
    device = bench.device(Dwm1001, tags=tags, shell=True, stream=stream)
    bench.bridge(LISTENER)
    assert set(bench.run(10)[5:]) == {"ad"}
    assert device.received == b""
    assert bench.health().values["garbled_lines"] == 0


@pytest.mark.parametrize("stream", ["lep", "lec", "les", None])
def test_a_tag_on_each_robot(bench, tags, stream):
    for tag, place in tags.items():
        bench.device(Dwm1001, tag, tags={tag: place}, listener=False, shell=True, stream=stream)
    bench.bridge(
        *({"port": tag, "protocol": "dwm1001", "robot": f"robot{n}"} for n, tag in enumerate(tags, 1))
    )
    assert bench.run(8)[-1] == "ad"
    bench.devices[0].tags["5B21"] = None
    assert bench.run(1.2)[-1] == "-"


def test_nan_is_no_position_and_no_reason_to_touch_the_stream(bench, tags):
    device = bench.device(Dwm1001, tags=tags, shell=True, stream="lep")
    bench.bridge(LISTENER)
    bench.run(1)
    tags["5B21"] = None
    assert set(bench.run(0.5)) == {"ad"}
    assert set(bench.run(20)[6:]) == {"-"}
    assert bench.health().message == "sees robot2, but cannot see robot1"
    assert device.received == b""


def test_a_reboot_in_mid_line_with_usb_still_connected(bench, tags):
    device = bench.device(Dwm1001, tags=tags, shell=True, stream="lep")
    bench.bridge(LISTENER)
    bench.run(1)
    device.send(b"POS,")
    device.reboot(bench.now)
    tokens = bench.run(12)
    assert (tokens[12], tokens[-1]) == ("-", "ad")


def test_a_stream_that_was_toggled_off_is_started_again(bench, tags):
    device = bench.device(Dwm1001, tags=tags, shell=True, stream="lep")
    bench.bridge(LISTENER)
    bench.run(1)
    device.stream = None
    assert bench.run(20)[-1] == "ad"
    assert device.commands.count("lep") == 1


def test_tags_at_rest_are_not_reset_and_the_remedy_is_named(bench, tags):
    device = bench.device(Dwm1001, tags=tags, period=10)
    bench.bridge(LISTENER)
    tokens = bench.run(60)
    assert 40 < tokens.count("ad") < 70  # a second after each fix, and no longer
    assert device.commands.count("reset") == 1
    assert "aurs 2 2" in bench.health().message


def test_unplugging_in_the_middle_of_starting(bench, tags):
    device = bench.device(Dwm1001, tags=tags)
    bench.bridge(LISTENER)
    bench.run(3.5)
    device.unplug()
    bench.run(1)
    assert bench.health().level == Level.ERROR
    device.reboot(bench.now)
    device.plug()
    assert bench.run(9)[-1] == "ad"


@pytest.mark.parametrize(("listener", "remedy"), [(True, "set sensor_1.ids"), (False, "set sensor_1.robot")])
def test_tags_that_belong_to_no_robot(bench, tags, listener, remedy):
    bench.device(Dwm1001, tags=tags, listener=listener, shell=True, stream="lep")
    bench.bridge({"protocol": "dwm1001"})
    assert set(bench.run(1)) == {"-"}
    assert remedy in bench.health().message


@pytest.mark.parametrize(("greeting", "written"), [(b"\r\nGrbl 1.1h ['$' for help]\r\n", b""), (b"", b"a\r")])
def test_a_gantry_on_the_port_is_left_alone(bench, greeting, written):
    gantry = bench.device(Gantry, talk=greeting)
    bench.bridge(LISTENER)
    bench.run(30)
    assert gantry.received == written
    assert "GRBL" in bench.health().message


def test_an_unknown_silent_device_gets_only_the_harmless_question(bench):
    device = bench.device()
    bench.bridge(LISTENER)
    bench.run(30)
    assert set(device.received.split(b"\r")) <= {b"a", b""}
    assert "no DWM1001 answers" in bench.health().message


def test_a_device_that_talks_of_something_else_is_sent_nothing(bench):
    device = bench.device(talk=b"T:21.5 /0.0\r\n")
    bench.bridge(LISTENER)
    bench.run(30)
    assert device.received == b""
    assert "check sensor_1.protocol" in bench.health().message

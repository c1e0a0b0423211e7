import math
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensor_bridge.protocols import PROTOCOLS
from sensor_bridge.protocols.base import GarbledError, Sighting
from sensor_bridge.protocols.lines import format_line

NO = math.nan
ANCHORS = b"DIST,2,AN0,0A01,0.00,0.00,2.00,3.10,AN1,0A02,4.00,0.00,2.00,2.95"
GOOD = [
    ("lines", b"robot1,1.25,0.80", ("robot1", 1.25, 0.8)),
    ("lines", b"7 , -.5 ,\t2e-1", ("7", -0.5, 0.2)),
    ("lines", b"robot1,,3", ("robot1", NO, 3)),
    ("lines", b"robot1,,", ("robot1", NO, NO)),
    ("dwm1001", b"POS,1.50,-2.25,0.10,71", ("", 1.5, -2.25)),
    ("dwm1001", b"lePOS,1.50,2.25,0.10,100", ("", 1.5, 2.25)),
    ("dwm1001", b"dwm> POS,1,12E5,1.50,2.25,-0.10,71,x0C", ("12E5", 1.5, 2.25)),
    ("dwm1001", b"POS,1,12E5,nan,nan,nan,0,x0C", ("12E5", NO, NO)),
    ("dwm1001", b"[000031.200 INF] 1) 12E5[1.50,2.25,0.10,71,x0C]", ("12E5", 1.5, 2.25)),
    ("dwm1001", ANCHORS + b",POS,1.50,2.25,0.10,71", ("", 1.5, 2.25)),
    ("dwm1001", ANCHORS, ("", NO, NO)),
    ("dwm1001", b"0A01[0.00,0.00,2.00]=3.10 le_us=2576 est[1.50,2.25,0.10,71]", ("", 1.5, 2.25)),
]
GARBLED = [
    *(
        ("lines", line)
        for line in (b"robot1,1.25", b",1,2", b"robot1,1,25,0,80", b"robot1,inf,1", b"r,1_0,1")
    ),
    ("lines", b"robot1,1e999,1"),
    ("dwm1001", b"POS,1,12E5,1.50,2.25"),
    ("dwm1001", b"POS,0,1234,1.20,3"),  # a listener's line, cut so that it has a tag's five fields
    ("dwm1001", b"dwm> POS,1.50,2."),
    ("dwm1001", b"POS,1.50,2.25,0.10,710"),
]


@pytest.mark.parametrize(("protocol", "line", "expected"), GOOD)
def test_good_lines(protocol, line, expected):
    name, *place = PROTOCOLS[protocol].parse(line)
    assert name == expected[0]
    assert place == pytest.approx(expected[1:], nan_ok=True)


@pytest.mark.parametrize(("protocol", "line"), GARBLED)
def test_garbled_lines(protocol, line):
    with pytest.raises(GarbledError):
        PROTOCOLS[protocol].parse(line)


@pytest.mark.parametrize("line", [b"dwm> lep", b"[000012.340 INF] loc_data: 1", b"@\x01\x01"])
def test_the_dwm1001_shell_is_neither_a_sighting_nor_garbled(line):
    assert PROTOCOLS["dwm1001"].parse(line) is None


@pytest.mark.parametrize("protocol", PROTOCOLS.values())
def test_each_protocol_reads_its_example(protocol):
    assert math.isfinite(protocol.parse(protocol.example.encode()).x)


@given(st.floats(-99, 99) | st.just(NO), st.floats(-99, 99))
def test_written_lines_read_back(x, y):
    sighting = PROTOCOLS["lines"].parse(format_line(Sighting("robot1", x, y)).strip())
    assert sighting[1:] == pytest.approx((x, y), abs=0.001, nan_ok=True)


@given(st.sampled_from(GOOD), st.integers(0, 80), st.integers(0, 9), st.binary(max_size=6))
def test_a_damaged_line_is_refused_or_finite(sample, start, length, damage):
    protocol, line, _ = sample
    with suppress(GarbledError):
        sighting = PROTOCOLS[protocol].parse(line[:start] + damage + line[start + length :])
        assert sighting is None or not (math.isinf(sighting.x) or math.isinf(sighting.y))


def test_a_dwm1001_listener_may_leave_out_the_last_field():
    assert PROTOCOLS["dwm1001"].parse(b"POS,0,5B21,1.20,3.05,0.15,88") == Sighting("5B21", 1.2, 3.05)

"""Tables of positions as trackers write them, their dropouts, and the label files of annotation tools."""

import gzip
import zipfile

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.recordings import ReadOptions, read
from mdl_learner.recordings.copies import originals
from test.robots import TIMES, places

PLACES = places(TIMES).round(4)


def wide(names, scale=1, positions=PLACES, time="{:.1f}".format, clock="time"):
    rows = (
        f"{time(t)},{','.join(map(str, row))}\n"
        for t, row in zip(TIMES, (positions * scale).reshape(-1, 4), strict=True)
    )
    return f"{clock},{names}\n" + "".join(rows).replace("nan", "")


def long(by_robot=False):
    rows = [
        (t, name, *place)
        for t, both in zip(TIMES, PLACES, strict=True)
        for name, place in zip("ab", both, strict=True)
    ]
    rows.sort(key=lambda row: row[1] * by_robot)
    return "stamp,robot,x,y\n" + "".join("{:.1f},{},{},{}\n".format(*row) for row in rows)


def motive():
    head = (
        "Format Version,1.25,Export Frame Rate,5,Length Units,Centimeters\n\n"
        f",Type{',Rigid Body' * 10}{',Marker' * 3}\n,Name{',a' * 7}{',b' * 3}{',a:Marker1' * 3}\n"
        f",,{'Rotation,' * 4}{'Position,' * 8}Position\nFrame,Time (Seconds),X,Y,Z,W{',X,Y,Z' * 3}\n"
    )
    return head + "".join(
        f"{i},{i / 5},0,0,0,1,{a[0]},8,{-a[1]},{b[0]},20,{-b[1]},1,2,3\n"
        for i, (a, b) in enumerate(100 * PLACES)
    )


def vicon():
    head = "Objects\n5\n,,Global Angle a:a,,,,,,Global Angle b:b,,,,,,\n"
    head += f"Frame,Sub Frame{',RX,RY,RZ,TX,TY,TZ' * 2}\n,{',rad,rad,rad,mm,mm,mm' * 2}\n"
    return head + "".join(
        f"{i + 1},0,1,2,3,{a[0]},{a[1]},80,1,2,3,{b[0]},{b[1]},80\n" for i, (a, b) in enumerate(1000 * PLACES)
    )


FORMS = {
    "from x0": wide("x0,y0,x1,y1"),
    "names first": wide("a_x,a_y,b_x,b_y"),
    "names last": wide("X_a,Y_a,X_b,Y_b"),
    "run together": wide("aX,aY,bX,bY"),
    "topic paths": wide(",".join(f"/{name}/pose/position/{axis}" for name in "ab" for axis in "xy")),
    "units in brackets": wide("x1 [cm],y1 [cm],x2 [cm],y2 [cm]", 100),
    "units after names": wide("a.x_mm,a.y_mm,b.x_mm,b.y_mm", 1000),
    "beside velocities": wide("a_x,a_y,b_x,b_y,a_vel_x,a_vel_y"),
    "beside an IMU": wide("a_x,a_y,b_x,b_y,q_x,q_y,gyro_x,gyro_y,mag_x,mag_y"),
    "a header's stamp": wide("x1,y1,x2,y2", time=lambda t: f"{t * 1e9 + 17e17:.0f}", clock="header.stamp"),
    "seconds and nanoseconds": wide(
        "x1,y1,x2,y2",
        time=lambda t: f"{t // 1:.0f},{t % 1 * 1e9:.0f}",
        clock="header.stamp.sec,header.stamp.nanosec",
    ),
    "units in a row": wide("x1,y1,x2,y2\ns,mm,mm,mm,mm", 1000),
    "names in another script": long().replace(",a,", ",一,").replace(",b,", ",二,"),
    "a row for each robot": long(),
    "a row for each robot, with its goal": long().replace("x,y", "x,y,goal_x,goal_y"),
    "one robot after the other": long(by_robot=True),
    "Motive": motive(),
    "Vicon": vicon(),
}


@pytest.fixture
def load(tmp_path):
    def load(text, labels=None, **options):
        (tmp_path / "run.csv").write_text(text)
        if labels:
            (tmp_path / "labels.txt").write_text(labels)
        return read(tmp_path / "run.csv", ReadOptions(labels=labels and tmp_path / "labels.txt", **options))

    return load


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_positions(load, form):
    (run,) = load(FORMS[form]).runs
    assert run.positions == pytest.approx(PLACES)


@pytest.mark.parametrize("lag", [0, 0.02])
@pytest.mark.parametrize("labels", [("go", ""), ("", "go"), ("NA", "go"), ("go", "go")])
def test_labels_may_be_on_the_rows_of_any_robot(load, labels, lag):
    rows = (
        f"{t + lag * robot},{name},{x},{y},{labels[robot]}\n"
        for t, both in zip(TIMES, PLACES, strict=True)
        for robot, (name, (x, y)) in enumerate(zip("ab", both, strict=True))
    )
    (window,) = load("time,robot,x,y,label\n" + "".join(rows)).labelled
    assert (window.label, len(window.symbols)) == ("go", len(TIMES))


def test_robots_with_labels_of_their_own_get_a_note(load):
    data = load("t,robot,x,y,label\n0,a,1,1,chase\n0,b,2,2,flee\n0.2,a,1,1,chase\n0.2,b,2,2,flee\n")
    assert [window.label for window in data.labelled] == ["chase"]
    assert "2 row(s) have another label" in data.notes[0]


@pytest.mark.parametrize(("names", "cells"), [("cursor_x,cursor_y", "500,300"), ("x,y", "u,v"), ("x1", "1")])
def test_tokens_are_not_replaced_by_other_coordinates(load, names, cells):
    data = load(f"time,token,{names}\n" + "".join(f"{n / 5},{n},{cells}\n" for n in range(16)))
    assert data.runs[0].symbols.tolist() == list(range(16))
    assert "its tokens are used" in data.notes[0]


def test_a_vague_name_gives_way_to_a_plain_one(load):
    rows = "".join(f"{n // 5 % 2},{n / 5},{n},remark,go,{n % 2}\n" for n in range(16))
    (window,) = load("sec,timestamp,token,annotation,behaviour,observation\n" + rows).labelled
    assert (window.label, len(window.symbols)) == ("go", 16)


def test_gzip_and_spreadsheets(tmp_path):
    text = wide("x1,y1,x2,y2")
    (tmp_path / "run.csv.gz").write_bytes(gzip.compress(text.encode()))
    cell = {True: '<c t="inlineStr"><is><t>{}</t></is></c>', False: "<c><v>{}</v></c>"}
    rows = "".join(
        f"<row>{''.join(cell[value[0].isalpha()].format(value) for value in line.split(','))}</row>"
        for line in text.split()
    )
    link = '<Relationships><Relationship Id="a" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{}" Target="{}"/></Relationships>'  # noqa: E501
    with zipfile.ZipFile(tmp_path / "run.xlsx", "w") as book:
        book.writestr("_rels/.rels", link.format("officeDocument", "xl/workbook.xml"))
        book.writestr("xl/workbook.xml", '<workbook><sheets><sheet name="s" r:id="a"/></sheets></workbook>')
        book.writestr("xl/_rels/workbook.xml.rels", link.format("worksheet", "worksheets/s.xml"))
        book.writestr("xl/worksheets/s.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>")
    for name in ("run.csv.gz", "run.xlsx"):
        path = tmp_path / name
        assert read(path).runs[0].positions == pytest.approx(PLACES)
        path.write_bytes(path.read_bytes()[:-50])
        with pytest.raises(InputError, match=name):
            read(path)


def test_a_rate_that_is_not_known_is_asked_for_or_noted(load):
    frames = wide("x1,y1,x2,y2", time=lambda t: round(t * 5), clock="frame")
    with pytest.raises(InputError, match="--rate"):
        load(frames)
    assert load(frames, rate=10).runs[0].positions == pytest.approx(PLACES[::2])
    assert "taken to be at 5 Hz" in load(frames.replace("frame", "remark")).notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            wide(",".join(f"/{name}/odom/pose/position/{axis}" for name in "ab" for axis in "xy")),
            "share no frame",
        ),
        (wide("x1,y1,x2,remark"), "no column of y to go with x2"),
        (wide("x,y,x,y"), "several columns are called x"),
        (long().replace("robot", "which"), "rows are of several robots"),
    ],
    ids=["odometry", "half a robot", "one name twice", "no names"],
)
def test_robots_that_cannot_be_told_apart_or_placed_are_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


@given(st.integers(0, 2**32), st.sampled_from([np.nan, -9999, 0, 60, np.inf]), st.integers(1, 10))
def test_short_dropouts_are_bridged_however_they_are_written(tmp_path_factory, seed, value, length):
    random, truth = np.random.default_rng(seed), PLACES + 5
    positions = truth.copy()
    for start in random.integers(0, 10, 4) + np.arange(10, 180, 45):
        positions[start : start + length, random.integers(2)] = value
    (path := tmp_path_factory.getbasetemp() / "dropouts.csv").write_text(
        wide("x1,y1,x2,y2", positions=positions)
    )
    (run,) = read(path).runs
    assert run.positions == pytest.approx(truth, abs=0.12)


def test_long_dropouts_are_gaps_and_lost_rows_keep_their_time(load):
    positions = PLACES.copy()
    positions[50:70, 1] = -9.999
    lines = wide("x1_mm,y1_mm,x2_mm,y2_mm", 1000, positions).splitlines(keepends=True)
    first, second = load("".join(lines[:150] + lines[153:])).runs
    assert (first.end, second.start) == (50, 70)
    assert second.positions == pytest.approx(PLACES[70:], abs=0.02)


def test_a_start_at_the_origin_and_a_correction_that_lasts_are_kept(load):
    positions = PLACES - PLACES[0]
    positions[:20] = 0
    positions[20:] -= positions[20]
    positions[100:, 0] += 3
    assert load(wide("x1,y1,x2,y2", positions=positions)).runs[0].positions == pytest.approx(positions)


def test_a_map_far_from_its_origin_loses_nothing_and_gets_a_room(load, tmp_path, cli):
    far = PLACES + np.array([500_000, 5_400_000])
    data = load(wide("x1,y1,x2,y2", positions=far))
    assert data.runs[0].positions == pytest.approx(far, abs=1e-6)
    (tmp_path / "room.yaml").write_text(cli("inspect", "run.csv", "--room-file").stdout)
    assert Room.load(tmp_path / "room.yaml") == data.alphabet
    assert yaml.safe_load((tmp_path / "room.yaml").read_text())["origin"] == [499_997.5, 5_399_998]
    assert len(set(data.runs[0].symbols)) > 4


def test_files_are_matched_by_name_and_a_copy_is_left_out(tmp_path):
    (tmp_path / "1.csv").write_text(wide("a_x,a_y,b_x,b_y"))
    (tmp_path / "2.csv").write_text(wide("b_x,b_y,a_x,a_y"))
    (tmp_path / "3.csv").write_text(long())
    data = read(sorted(tmp_path.glob("*.csv")))
    assert [run.positions[0].tolist() for run in data.runs] == [PLACES[0].tolist(), PLACES[0, ::-1].tolist()]
    assert "3.csv: is a copy of" in data.notes[0]
    (tmp_path / "4.csv").write_text(wide("x1,y1,x2,y2", 1000))
    with pytest.raises(InputError, match="different units"):
        read(sorted(tmp_path.glob("*.csv")))


def test_copies_of_tracks_are_told_by_their_positions():
    still, moving = np.zeros(200, np.int32), np.arange(200, dtype=np.int32) // 9
    windows = [("a", still, PLACES), ("A", still[1:], PLACES[1:] + 1e-5), ("a", still, PLACES + 0.1)]
    windows += [("a", still[:20], PLACES[50:70])] * 2 + [("a", still, 0 * PLACES)] * 2
    windows += [("b", moving, PLACES), ("b", moving, PLACES[::-1]), ("b", moving)]
    assert originals(windows) == [0, 0, 2, 3, 3, 5, 6, 7, 8, 8]


LABEL_FILES = {
    "Audacity": "0,000000\t20,000000\tpatrol\n\\\t100\t900\n20,000000\t40,000000\tchase\n",
    "ELAN": "tier\t\t00:00:00.000\t0.0\t00:00:20.000\t20.0\t00:00:20.000\t20.0\tpatrol\n"
    "tier\t\t00:00:20.000\t20.0\t00:00:40.000\t40.0\t00:00:20.000\t20.0\tchase\n",
    "ELAN in milliseconds": "tier\t\t0\t20000\tpatrol\ntier\t\t20000\t40000\tchase\n",
    "ELAN with a column for the tier": '"Begin Time - msec"\t"End Time - msec"\t"Moves"\t"File"\n'
    '0\t20000\t"patrol"\t"a.eaf"\n20000\t40000\t"chase"\t"a.eaf"\n',
    "BORIS, aggregated": "Observation id,Subject,Behavior,Behavior type,Start (s),Stop (s)\n"
    "one,a,patrol,STATE,0,20\none,a,bump,POINT,5,5\none,a,chase,STATE,20,40\none,b,chase,STATE,25,30\n",
    "BORIS, tabular": "Observation id,Subject,Behavior,Behavior type,Time\none,a,patrol,START,0\n"
    "one,a,bump,POINT,5\none,a,chase,START,20\none,a,patrol,STOP,20\none,a,chase,STOP,40\n",
    "among other recordings": "recording,start,end,label\nrun,0,20,patrol\nelse,0,9,x\nrun,20,40,chase\n",
}


@pytest.mark.parametrize("form", LABEL_FILES)
def test_labels_come_from_annotation_tools(load, form):
    windows = load(wide("x1,y1,x2,y2"), LABEL_FILES[form]).windows
    assert [(w.label, w.start, w.end) for w in windows] == [("patrol", 0, 100), ("chase", 100, 200)]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("Time,Behavior,Status\n0,a,START\n", "line 2: 'a' starts, and never stops"),
        ("Time,Behavior,Status\n0,a,STOP\n", "line 2: expected START"),
        ("Begin Time - msec\tEnd Time - msec\tleft\tright\n0\t9\ta\tb\n", "no column called label"),
        ("0,20,patrol\n", "no header"),
        ("soon\t20\tpatrol\n20\t40\tchase\n", "no header"),
    ],
)
def test_labels_that_cannot_be_understood_are_refused(load, labels, message):
    with pytest.raises(InputError, match=message):
        load(wide("x1,y1,x2,y2"), labels)


def test_one_label_file_serves_several_recordings(tmp_path):
    rows = wide("x1,y1,x2,y2").splitlines()
    parts = "".join(f"{name},{row}\n" for name in "pq" for row in rows[1:])
    (tmp_path / "a.csv").write_text(f"recording,{rows[0]}\n{parts}")
    (tmp_path / "b.csv").write_text(wide("x1,y1,x2,y2"))
    (labels := tmp_path / "labels.txt").write_text(
        "recording,start,end,label\nq,0,9,y\np,30,40,x\nb.csv,1,2,z\n"
    )
    data = read([tmp_path / "a.csv", tmp_path / "b.csv"], ReadOptions(labels=labels))
    assert [(w.label, w.start, w.end) for w in data.labelled] == [
        ("x", 150, 200),
        ("y", 200, 245),
        ("z", 405, 410),
    ]

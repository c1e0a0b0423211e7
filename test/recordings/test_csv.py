from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.recordings import ReadOptions, positions, read
from mdl_learner.recordings.dataset import seconds_into
from mdl_learner.recordings.table import rows
from mdl_learner.recordings.writer import write_recording
from test.recordings.helpers import LABELS, START, TOKENS, WINDOWS, contents


def table(time="{:.1f}".format, token=str, label=str, header="time,token,label", separator=","):
    cells = [
        (time(i / 5), token(t), label(name)) for i, (t, name) in enumerate(zip(TOKENS, LABELS, strict=True))
    ]
    return "".join(separator.join(row) + "\n" for row in [header.split(","), *cells])


def at_rate(hertz):
    count = round(len(TOKENS) * hertz / 5)
    held = [(i / hertz, int(i * 5 / hertz + 1e-6)) for i in range(count)]
    return "time,token,label\n" + "".join(f"{t:.4f},{TOKENS[i]},{LABELS[i]}\n" for t, i in held)


def dated(pattern):
    midnight_soon = datetime(2026, 3, 24, 23, 59, 50, tzinfo=UTC)
    return lambda seconds: (midnight_soon + timedelta(seconds=seconds)).strftime(pattern)


@pytest.fixture
def load(tmp_path):
    def load(text, name="run.csv", **options):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return read(tmp_path / name, ReadOptions(**options))

    return load


AS_PEOPLE_BRING_THEM = {
    "clean": table(),
    "semicolons and decimal commas": table(time=lambda t: f"{t:.1f}".replace(".", ","), separator=";"),
    "quoted decimal commas": table(time=lambda t: f'"{t:.1f}"'.replace(".", ",")),
    "grouped thousands": table(time=lambda t: f'"{t + 990:,.1f}"'),
    "tabs": table(separator="\t"),
    "spaces after commas": table(separator=", "),
    "byte-order mark": "\ufeff" + table(),
    "Windows line ends": table().replace("\n", "\r\n"),
    "title": 'sep=,\nRun 3, "Tuesday"\n\n' + table(),
    "empty rows": table().replace("\n", "\n\n,,\n  \n"),
    "comments": table().replace("\n5.0", "\n# robot 2 swapped, again, sorry, all\n5.0"),
    "short rows": table().replace(",\n", "\n"),
    "repeated header": table().replace("\n5.0", "\ntime,token,label\n5.0"),
    "comment from a spreadsheet": table().replace("\n5.0", "\n# battery swap,,\n5.0"),
    "joined files": table().replace("\n5.0", "\n\ufeffTime,Token,Label\n5.0"),
    "cut off in its last label": table()[:-4],
    "plural headers": table(header="time,tokens,labels"),
    "spelled-out minutes": table(time=lambda t: f"{t / 60:.6f}", header="Time (minutes),token,label"),
    "unit run together": table(time=lambda t: f"{t * 1e3:.0f}", header="timeMillis,token,label"),
    "grouped epoch": table(time=lambda t: f'"{(START + t) * 1e3:,.0f}"'),
    "grouped with points": table(time=lambda t: f"{(START + t) * 1e3:,.0f}".replace(",", ".")),
    "basic ISO": table(time=dated("%Y%m%dT%H%M%S.%f")),
    "times of day": table(time=dated("%H:%M:%S.%f")),
    "twelve-hour clock": table(time=dated("%I:%M:%S.%f %p")),
    "no hours": table(time=dated("%M:%S.%f")),
    "day or month first": table(time=dated("%d/%m/%Y %H:%M:%S.%f")).replace("\n2", "\n0"),
    "10 Hz under a longer name": at_rate(10).replace("time", "time_utc"),
    "header in capitals": table(header=" Time (s) ,TOKEN,Label"),
    "other columns": table(header="t,token,label").replace("\n", ",notes\n"),
    "epoch seconds": table(time=lambda t: f"{START + t:.3f}"),
    "epoch milliseconds": table(time=lambda t: f"{(START + t) * 1e3:.0f}"),
    "epoch nanoseconds": table(time=lambda t: f"{(START + t) * 1e9:.0f}"),
    "named milliseconds": table(time=lambda t: f"{t * 1e3:.0f}", header="time_ms,token,label"),
    "whole seconds": table(time=lambda t: str(int(t))),
    "ISO": table(time=dated("%Y-%m-%dT%H:%M:%S.%f")),
    "ISO with a zone": table(time=dated("%Y-%m-%d %H:%M:%S.%f+01:00")),
    "ISO in UTC": table(time=dated("%Y-%m-%dT%H:%M:%S.%fZ")),
    "day first": table(time=dated("%d.%m.%Y %H:%M:%S.%f")),
    "stopwatch": table(time=lambda t: f"0:{t:04.1f}"),
    "durations from pandas": table(time=lambda t: f"0 days 00:00:{t:09.6f}"),
    "no times": table(time=lambda t: "x", header="remark,token,label"),
    "tokens as letters": table(token=Room().name),
    "tokens as capitals": table(token=lambda token: Room().name(token).upper()),
    "tokens as decimals": table(token="{:.1f}".format),
    "labels with spaces": table(label=" {} ".format),
    "labels in mixed case": table().replace("chase\n", "Chase\n", 7),
    "missing labels from R": table(label=lambda name: name or "NA"),
    "10 Hz at first": "".join(at_rate(10).splitlines(True)[:81] + table().splitlines(True)[41:]),
    "10 Hz": at_rate(10),
    "30 Hz": at_rate(30),
    "120 Hz": at_rate(120),
}


@pytest.mark.parametrize("form", AS_PEOPLE_BRING_THEM)
def test_files_as_people_bring_them_give_the_clean_result(load, form):
    data = load(AS_PEOPLE_BRING_THEM[form])
    assert (data.alphabet, contents(data)) == (Room(), WINDOWS)
    assert [run.symbols.tolist() for run in data.runs] == [TOKENS]


def test_a_table_saved_as_tsv_is_read_as_a_table(load):
    assert contents(load(table(separator="\t"), "run.tsv")) == WINDOWS
    assert contents(load("token\tlabel\n1\ta\n2\ta\n", "run.tsv")) == [("a", 0, [1, 2])]
    assert contents(load("label\ttoken\na\t1\na\t2\n", "run.tsv")) == [("a", 0, [1, 2])]
    assert contents(load("\ttoken\tlabel\n0\t1\ta\n1\t2\ta\n", "run.tsv")) == [("a", 0, [1, 2])]


def test_times_into_a_recording_count_its_leading_gap(load):
    data = load("time,token\n" + "".join(f"{100 + i / 5},{-1 if i < 10 else 3}\n" for i in range(20)))
    assert seconds_into(data.runs, 15) == pytest.approx(3)


def test_a_slow_rate_is_held_until_the_next_row(load):
    data = load("time,token\n0,1\n1,2\n2,3\n3,4\n")
    assert contents(data) == [(None, 0, [1] * 5 + [2] * 5 + [3] * 5 + [4] * 5)]
    assert "resampled from 1 Hz" in data.notes[0]


def test_each_recording_has_its_own_rate(load):
    slow = "".join(f"a,{i / 5},{i}\n" for i in range(8))
    fast = "".join(f"b,{i / 10},{i // 2}\n" for i in range(16))
    data = load("recording,t,token\n" + slow + fast)
    assert contents(data) == [(None, 0, list(range(8))), (None, 8, list(range(8)))]
    assert data.windows[1].place.endswith("line 10")


def test_windows_end_at_gaps_and_at_jumps_in_time(load):
    times = [0, 0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 9, 9.2, 0, 0.2]
    tokens = [1, 2, -1, 3, "", "NaN", 4, 5, 6, 7, 8]
    data = load("time,token,label\n" + "".join(f"{t},{k},a\n" for t, k in zip(times, tokens, strict=True)))
    found = [(window.start, window.symbols.tolist()) for window in data.windows]
    assert found == [(0, [1, 2]), (3, [3]), (6, [4]), (7, [5, 6]), (9, [7, 8])]
    assert len({window.recording for window in data.windows}) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("time,token\n", "holds no readings"),
        ("time,token\n0,-1\n0.2,\n", "every reading is a gap"),
        ("time,token,Token\n0,1,1\n", "2 columns are called token"),
        ("title\ntime,token\n0,1\n\nsoon,2\n", "line 5: time 'soon' is not a"),
        ("time (frames),token\n0,1\n1,1\n", "has frames and no times.*--rate"),
        ("time,token\n00:00:01:12,1\n", "line 2: .* is not a time"),
        ("time,token\n0,0,1\n0,2,1\n", "line 2: 3 values under 2 column names"),
        ('t,x1,y1,x2,y2\n0,"1,250",1,1,1\n', "line 2: x1 '1,250' is ambiguous"),
        ("time,token\n" + "".join(f"{i * 200},1\n" for i in range(9)), "200 s apart.*time_ms"),
        ("time,token\n" + "".join(f"{-i / 5},1\n" for i in range(50)), "line 3: .*sort the rows"),
        ("recording,token\n" + "a,1\nb,1\n" * 30, "line 3: .*sort by recording"),
        ("token,label\n1," + "x" * 300, "line 2: the label is longer than the limit"),
        ('token,label,remark\n1,a,"5 inch\n2,a,\n3,a,\n', "line 2: .*quot"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(load, text, message):
    with pytest.raises(InputError, match=f"run.csv: .*{message}"):
        load(text)


def test_one_stray_among_tokens_is_named_and_many_make_a_plain_alphabet(load, tmp_path):
    typo = table() + "30.0,99,\n"
    with pytest.raises(InputError, match=r"run\.csv: line 152: '99' is not a token .* --alphabet plain"):
        load(typo)
    assert load(typo, plain=True).alphabet[-1] == "99"
    assert load(table(token=lambda token: str(token + 4)), "plain.csv").alphabet[-1] == "19"
    assert read([tmp_path / "run.csv", tmp_path / "plain.csv"]).alphabet[-2:] == ("19", "99")


def test_a_row_with_no_end_is_refused(load):
    with pytest.raises(InputError, match="limit"):
        load("token,label\n1," + "x" * 3 * rows.MAX_ROW)


def test_other_encodings_are_named(tmp_path):
    (tmp_path / "run.csv").write_text(table(), encoding="utf-16")
    with pytest.raises(InputError, match="not UTF-8"):
        read(tmp_path / "run.csv")


def test_the_size_of_blocks_changes_nothing(load, monkeypatch):
    monkeypatch.setattr(rows, "BLOCK_ROWS", 7)
    data = load(AS_PEOPLE_BRING_THEM["empty rows"])
    assert contents(data) == WINDOWS
    assert data.windows[1].place.endswith("line 205")


@given(st.lists(st.floats(1.8, 2.2) | st.just(np.nan), min_size=1, max_size=40), st.sets(st.integers(0, 39)))
def test_positions_are_tracked_as_by_the_bridge_and_afresh_in_each_recording(xs, starts):
    room, starts = Room(), sorted(start for start in starts if start < len(xs))
    places = np.array([[(x, 1.0), (4 - x, 2.0)] for x in xs])
    expected = np.concatenate([room.tokens(room.track(part)) for part in np.split(places, starts)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(positions, "BLOCK", 7)
        assert positions.track(places, starts, room).tolist() == expected.tolist()


def test_positions_win_over_tokens_that_were_made_for_another_grid(tmp_path):
    places = np.random.default_rng(1).uniform(0, 3, (60, 2, 2)).round(3)
    finer = Room(columns=4, rows=3)
    write_recording(tmp_path / "run.csv", Room(), Room().tokens(Room().track(places)), [""] * 60, places)
    data = read(tmp_path / "run.csv", ReadOptions(room=finer))
    assert data.runs[0].symbols.tolist() == finer.tokens(finer.track(places)).tolist()
    assert "the positions are used" in data.notes[0]


@pytest.mark.parametrize(
    "labels",
    [
        "start,end,label\n0,10,chase\n15,30,wall following\n",
        "From the video\nLabel;Start;End\nwall following;0:15;0:30\nchase;0:00;0:09,9\n",
        f"start,end,label\n{START},{START + 10},chase\n{START + 15},{START + 99},wall following\n",
        "start,end,label\n2025-06-15T15:06:40Z,2025-06-15T15:06:50Z,chase\n"
        "2025-06-15T15:06:55Z,2025-06-15T15:08:00Z,wall following\n",
        "start,end,label\n0,6,chase\n4,10,chase\n10,15,NA\n15,30,wall following\n",
    ],
)
def test_labels_can_come_from_a_file_of_their_own(load, tmp_path, labels):
    (tmp_path / "labels.csv").write_text(labels)
    unlabelled = table(time=lambda t: f"{START + t:.1f}", label=lambda _: "old")
    assert contents(load(unlabelled, labels=tmp_path / "labels.csv")) == WINDOWS


@pytest.mark.parametrize("times", ["14:01,14:03", "2:01 PM,2:03 PM", "14:01:00,14:03:00", "1:00,3:00"])
def test_labels_may_give_the_time_of_day(load, tmp_path, times):
    (tmp_path / "labels.csv").write_text(f"start,end,label\n{times},a\n")
    rows = "".join(f"{datetime(2027, 1, 2, 14) + timedelta(seconds=i)},1\n" for i in range(900))
    (window,) = load("time,token\n" + rows, labels=tmp_path / "labels.csv").labelled
    assert (window.start, window.end) == (300, 900)


def test_lost_rows_do_not_move_labels_to_another_clock(load, tmp_path):
    (tmp_path / "labels.csv").write_text("start,end,label\n12,16,a\n")
    rows = "".join(f"{10 + i / 5:.1f},1\n" for i in range(150) if i != 15)
    (window,) = load("time,token\n" + rows, labels=tmp_path / "labels.csv").labelled
    assert window.time == 12


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("0,10,a\n8,12,b\n", "line 3: overlaps line 2"),
        ("10,5,a\n", "line 2: end '5' is before the start"),
        ("00:00:00,00:10:00,a\n00:10:00,00:20:00,b\n00:20:00,00:30:00,a\n", "most labels .* a spreadsheet"),
        ("500,600,a\n", "no label falls within"),
    ],
)
def test_labels_that_do_not_fit_are_refused(load, tmp_path, rows, message):
    (tmp_path / "labels.csv").write_text("start,end,label\n" + rows)
    with pytest.raises(InputError, match=f"labels.csv: {message}"):
        load(table(), labels=tmp_path / "labels.csv")

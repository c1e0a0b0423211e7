from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from induction_lab.reports.segmentation import write_segmentation_report
from induction_lab.reports.timeline import MAX_ROWS, NOTHING, SLOTS, Bar, Lane, readings_each, rows
from lab_common.room import Room
from mdl_learner.recognition import Segment
from mdl_learner.recordings import DataSet, Window
from test.reports.examples import Page

EIGHT_HOURS = 8 * 3600 * 5


def window(start, end, label=None, time=None):
    return Window(np.zeros(end - start, np.int32), label, start=start, time=time)


def report(tmp_path, windows, runs, segments, answers=()):
    write_segmentation_report(
        tmp_path / "report.html", DataSet(Room(), windows, runs, []), segments, dict(answers), "run.csv"
    )
    return Page(tmp_path / "report.html")


def test_the_timeline_is_compared_with_labels_in_any_spelling(tmp_path):
    labels = [window(0, 100, "Chase"), window(100, 200, "patrol"), window(200, 300)]
    segments = [Segment(0, 150, "chase"), Segment(150, 300, "patrol")]
    page = report(tmp_path, labels, [window(0, 300, time=7.0)], segments)
    assert "75.0%of labelled readings agree" in page.text
    assert page.row("chase") == ["1", "30 s", "20 s", "100%"]
    assert page.row("patrol") == ["1", "30 s", "20 s", "50%"]
    assert page.attributes.count(("class", "differs")) == 1


def test_labels_that_the_model_lacks_are_named_as_the_cause(tmp_path):
    page = report(tmp_path, [window(0, 50, "hunt")], [window(0, 50)], [Segment(0, 50, "a")], {"a": "a"})
    assert "no behaviour called 'hunt'" in page.text
    assert "of labelled readings agree" not in page.text


def test_a_label_agrees_with_the_union_that_replaced_it(tmp_path):
    page = report(
        tmp_path, [window(0, 50, "a")], [window(0, 50)], [Segment(0, 50, "a or b")], {"a": "a or b"}
    )
    assert page.row("a or b") == ["1", "50", "50", "100%"]


def test_times_follow_the_recordings_clock_across_a_pause(tmp_path):
    runs = [window(0, 100, time=1000.0), window(100, 200, time=4600.0)]
    page = report(tmp_path, runs, runs, [Segment(0, 100, "chase"), Segment(100, 200, "unknown")])
    assert page.rows[-2:] == [["chase", "0:00:00", "20 s"], ["unknown", "1:00:00", "20 s"]]
    assert "no labels to compare" in page.text


def test_labelled_stretches_that_were_not_segmented_are_not_mistakes(tmp_path):
    page = report(tmp_path, [window(0, 50, "a"), window(50, 90)], [window(0, 90)], [Segment(50, 90, "b")])
    assert "agree" not in page.text
    assert ("class", "differs") not in page.attributes


@pytest.mark.parametrize("length", [2, 15, 130, 480])
def test_eight_hours_stay_under_5_mb_however_often_they_change(length, tmp_path):
    names = [f"{number}" + '"' * 200 for number in range(33)]
    spans = list(pairwise(range(0, EIGHT_HOURS + 1, length)))
    labels = [window(start, end, names[n % 33]) for n, (start, end) in enumerate(spans)]
    segments = [Segment(start, end, names[n // 2 * 2 % 33]) for n, (start, end) in enumerate(spans)]
    data = DataSet(Room(), labels, [window(0, EIGHT_HOURS, time=0.0)], [])
    write_segmentation_report(tmp_path / "report.html", data, segments, {}, "run.csv")
    assert (tmp_path / "report.html").stat().st_size < 5_000_000


@given(st.lists(st.tuples(st.integers(NOTHING, 2), st.integers(NOTHING, 2)), min_size=1))
def test_totals_match_counting_each_reading(pairs):
    found, labelled = (
        Lane(Bar(n, n + 1, behaviour) for n, behaviour in enumerate(side) if behaviour != NOTHING)
        for side in zip(*pairs, strict=True)
    )
    assert readings_each(found, labelled, 3) == (
        [sum(ours == n for ours, _ in pairs) for n in range(3)],
        [sum(ours != NOTHING and theirs == n for ours, theirs in pairs) for n in range(3)],
        [pairs.count((n, n)) for n in range(3)],
    )


@given(st.integers(1, 50_000_000))
def test_a_few_rows_cover_any_run(total):
    drawn = rows(Lane([Bar(0, total, 0)]), Lane([]))
    assert len(drawn) <= MAX_ROWS
    assert drawn[-1].start < total <= drawn[-1].end
    covered = sum(end - start for row in drawn for start, end, behaviour in row.found if behaviour == 0)
    assert abs(covered - total) <= drawn[0].end / SLOTS

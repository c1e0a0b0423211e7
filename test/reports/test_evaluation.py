from dataclasses import replace

import numpy as np

from induction_lab.reports.evaluation import MAX_MATRIX, write_evaluation_report
from induction_lab.reports.text import signed
from lab_common.room import Room
from mdl_learner.recognition import cross_validate, evaluate, learn
from mdl_learner.recordings import Window
from test.reports.examples import Page, windows_of


def report(evaluation, alphabet, tmp_path, **options):
    write_evaluation_report(tmp_path / "report.html", evaluation, alphabet, "data.csv", **options)
    return Page(tmp_path / "report.html")


def test_the_matrix_and_the_worst_windows_are_the_evaluations(model, tmp_path):
    windows = windows_of(Room(), seed=1)
    windows[0] = replace(windows[0], label="patrolling")
    evaluation = evaluate(model, windows)
    page = report(evaluation, Room(), tmp_path)
    for name, counts in zip(evaluation.behaviours, evaluation.confusion, strict=True):
        assert page.row(name) == [*(str(count or "") for count in counts), f"{evaluation.recall[name]:.0%}"]
    worst = evaluation.worst(1)[0]
    assert f"{worst.truth} taken for {worst.classification.behaviour} {worst.window.place};" in page.text
    reason = worst.explain().reasons[0]
    assert page.row(reason.text) == [str(reason.count), signed(reason.bits)]
    assert "Seconds kept of each window" in page.text


def test_a_faultless_cross_validation_says_so(tmp_path):
    windows = [Window(np.full(40, n % 2, np.int32), "ab"[n % 2], str(n)) for n in range(6)]
    page = report(cross_validate(windows, ("x", "y")), ("x", "y"), tmp_path, cross_validated=True)
    assert "seen nothing of its recording" in page.text
    assert "No window was judged wrongly" in page.text


def test_a_window_outside_every_language_is_taken_for_unknown(tmp_path):
    model = learn([Window(np.full(9, n, np.int32), "ab"[n]) for n in range(2)], Room(), "paper")
    page = report(evaluate(model, [Window(np.array([5], np.int32), "a")]), Room(), tmp_path)
    assert "a taken for unknown" in page.text
    assert "No behaviour fits it" in page.text


def test_of_many_behaviours_the_matrix_keeps_the_most_confused(tmp_path):
    alphabet = tuple(f"s{number:02}" for number in range(MAX_MATRIX + 5))
    windows = [Window(np.full(30, number, np.int32), name) for number, name in enumerate(alphabet)]
    model = learn(windows, alphabet, "paper")
    page = report(evaluate(model, [*windows, replace(windows[-1], label=alphabet[-2])]), alphabet, tmp_path)
    assert page.rows[0][1:-1] == [*alphabet[: MAX_MATRIX - 2], *alphabet[-2:]]
    assert f"these are the {MAX_MATRIX} most confused" in page.text

from contextlib import closing
from dataclasses import replace

import pytest

from cospal_agent.exploration import explore, unseen_boards
from cospal_agent.games.sorter.board import Board, Hole, Piece
from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.grid_world import GridWorld, paper_rules
from cospal_agent.running.session import Session
from cospal_agent.running.trial_log import TrialLog, read_log
from induction_lab.reports.exploration import draw_clause, write_exploration_report
from induction_lab.reports.sorter_board import draw_layers
from lab_common.pictures.colours import colour, tint
from test.reports.examples import HOSTILE, Page


def explored(table, attempts, strategy="curious", **options):
    session = Session(SorterGame(table), strategy, **options)
    if attempts > 1:  # so that a rule does not wait on luck
        for move in (0, 0, 0, 0, 0, 0), (0, 0, 0, 0, 0, 1), min(table.legal_moves()):
            session.attempt(("move", *move))
        attempts -= 3
    return explore(session, attempts, unseen_boards(table.shape, paper_rules, turning=True)[:2], 0)


@pytest.fixture(scope="module")
def run():
    return explored(GridWorld(shape=(3, 4, 3)), 30)


def test_the_report_has_curves_rules_and_the_board(run, tmp_path):
    board = Board(holes=(Hole(HOSTILE[0], (0, 0)),), pieces=(Piece("star", (1, 1, 1), name=HOSTILE[1]),))
    write_exploration_report(tmp_path / "report.html", [run, explored(GridWorld(board), 0, "passive")])
    page = Page(tmp_path / "report.html")
    assert page.row("curious")[:2] == ["30", f"{run.result.wrong_moves:,.2f}"]
    assert page.row("passive")[2] == "undefined"  # no rule is not 100% precision
    assert page.attributes.count(("class", "chart")) == 4
    theory = run.session.theory
    assert theory.rules
    assert all(sentence in page.text for sentence in theory.sentences())
    for rule in theory.rules:
        assert " ".join(rule.prolog.split()) in page.text
        assert f"{rule.action}({', '.join(rule.percepts())})" in page.text
    assert "0 rules from 0 attempts" in page.text
    assert f"the {HOSTILE[0]} hole at (0, 0)" in page.text
    assert f"{HOSTILE[1]} at (1, 1, 1)" in page.text


def test_a_resumed_run_has_the_curve_of_the_whole_log(tmp_path):
    with closing(TrialLog(tmp_path / "t.jsonl", "grid")) as log:
        first = explored(GridWorld(shape=(3, 4, 3)), 25, log=log)
    entries = read_log(log.path)
    resumed = explored(GridWorld(shape=(3, 4, 3)), 1, earlier=entries)
    assert set(first.curve[1:]) <= set(resumed.curve)
    bare = explored(GridWorld(shape=(3, 4, 3)), 1, earlier=[replace(e, theory=None) for e in entries])
    for run in (resumed, bare):
        assert run.curve[0].attempts == 0
        assert 3 <= next(point.attempts for point in run.curve if point.recall) < 25


def test_a_clauses_graph_marks_its_percepts(run):
    for rule in run.session.theory.rules:
        marked = {shape.tooltip for shape in draw_clause(rule).shapes if shape.fill == tint(colour(4), 0.6)}
        assert marked == set(rule.percepts())


def test_each_piece_is_in_its_own_layer():
    pieces = (Piece("cross", (0, 0, 0)), Piece("square", (1, 2, 1)), Piece("triangle", (1, 2, 2)))
    layers = draw_layers(Board(holes=(Hole("cross", (0, 0)),), pieces=pieces))
    assert [
        [shape.tooltip.split(" at ")[0] for shape in layer.shapes if shape.tooltip] for layer in layers
    ] == [
        ["the cross hole", "cross_1"],
        ["square_1"],
        ["triangle_1"],
    ]

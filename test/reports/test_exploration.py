from dataclasses import replace

import pytest

from cospal_agent import Agent
from cospal_agent.exploration import Exploration
from cospal_agent.games.sorter.board import Board, Hole, Piece
from cospal_agent.grid_world import GridWorld
from induction_lab.reports.colours import colour, tint
from induction_lab.reports.exploration import draw_clause, write_exploration_report
from induction_lab.reports.sorter_board import draw_layers
from test.reports.examples import HOSTILE, Page


@pytest.fixture(scope="module")
def run():
    world = GridWorld(shape=(3, 4, 3))
    agent = Agent(world)
    theories = [(0, agent.theory)]
    legal = sum(agent.step().legal for _ in range(80))
    theories.append((80, agent.theory))
    unseen = [GridWorld(shape=world.shape, seed=-1)]
    return Exploration("curious", 0, 80, legal, False, world.board, 0.0, theories, unseen)


def test_the_report_has_curves_rules_and_the_board(run, tmp_path):
    board = Board(holes=(Hole(HOSTILE[0], (0, 0)),), pieces=(Piece("star", (1, 1, 1), name=HOSTILE[1]),))
    idle = replace(run, strategy="passive", attempts=0, legal=0, theories=run.theories[:1], board=board)
    write_exploration_report(tmp_path / "report.html", [run, idle])
    page = Page(tmp_path / "report.html")
    assert page.row("curious")[:2] == ["80", f"{run.result.wrong_moves:,.2f}"]
    assert page.attributes.count(("class", "chart")) == 4
    assert run.theory.rules
    for rule in run.theory.rules:
        assert rule.english in page.text
        assert " ".join(rule.prolog.split()) in page.text
        assert f"move({', '.join(rule.percepts())})" in page.text
    assert "0 rules from 0 attempts" in page.text
    assert f"the {HOSTILE[0]} hole at (0, 0)" in page.text
    assert f"{HOSTILE[1]} at (1, 1, 1)" in page.text


def test_a_clauses_graph_marks_its_percepts(run):
    for rule in run.theory.rules:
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

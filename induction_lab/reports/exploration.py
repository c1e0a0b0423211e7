"""The report of `explore`: learning curves, the clauses' graphs, and the board."""

import math
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from cospal_agent.agent.rules import Rule
from cospal_agent.exploration import Exploration
from cospal_agent.games.choice import title
from induction_lab.reports.charts import chart, to_svg
from induction_lab.reports.sorter_board import draw_layers, kind_colours
from induction_lab.reports.templates import render
from lab_common.outputs import REPORT, write_output
from lab_common.pictures.colours import FLOOR, MUTED, WHITE, colour, tint
from lab_common.pictures.diagram import Edge, Node, draw_diagram
from lab_common.pictures.drawing import Drawing
from lab_common.text import shorten

MAX_GRAPHS = 12  # for one strategy; further clauses are given as text
PAPER_ACCURACY = {"bootstrap": 0.9957, "passive": 0.9928}


def write_exploration_report(path: Path, explorations: Sequence[Exploration]) -> None:
    first = explorations[0]
    charts = {}
    if first.cases:
        charts = {measure: _share_chart(explorations, measure) for measure in ("precision", "recall")}
        charts["wrong_moves"] = _wrong_moves_chart(explorations)
    if first.is_sorter:
        charts["accuracy"] = _accuracy_chart(explorations)
    page = render(
        "exploration.html",
        explorations=explorations,
        game="the shape sorter" if first.is_sorter else title(first.session.game),
        charts=charts,
        max_graphs=MAX_GRAPHS,
        draw_clause=draw_clause,
        draw_layers=draw_layers,
        kind_colours=kind_colours,
    )
    write_output(path, REPORT, page)


def draw_clause(rule: Rule) -> Drawing:
    """The paper's Figure 1: arrows run from inputs through literals to outputs."""
    graph = rule.graph()
    nodes = {}
    for key, facts in graph.nodes(data=True):
        variable, percept = facts["kind"] != "literal", bool(facts.get("percept"))
        fill = tint(colour(4), 0.6) if percept else tint(colour(0), 0.2) if facts["kind"] == "head" else None
        fill = fill or (WHITE if variable else FLOOR)
        nodes[key] = Node(
            shorten(facts["label"]), fill=fill, rounded=variable, bold=percept, tooltip=facts["label"]
        )
    return draw_diagram(nodes, [Edge(*ends) for ends in graph.edges()])


def _wrong_moves_chart(explorations: Sequence[Exploration]) -> Markup:
    with chart("Attempts", f"Wrong moves a {'board' if explorations[0].is_sorter else 'state'}") as axes:
        axes.set_yscale("symlog", linthresh=1, linscale=0.5)
        _plot(axes, explorations, "wrong_moves")
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.set_ylim(-0.15, 2 * max(1, *(point.wrong_moves for run in explorations for point in run.curve)))
        return to_svg(axes)


def _accuracy_chart(explorations: Sequence[Exploration]) -> Markup:
    with chart("Attempts", "Accuracy") as axes:
        _plot(axes, explorations, "accuracy")
        for strategy, accuracy in PAPER_ACCURACY.items():
            axes.axhline(accuracy, color=MUTED, linestyle=":", linewidth=1)
            place = axes.get_yaxis_transform()
            axes.text(1, accuracy, f"paper, {strategy}", transform=place, ha="right", va="bottom", size=8)
        axes.set_ylim(min(0.985, *(run.curve[-1].accuracy - 0.002 for run in explorations)), 1.0005)
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=1))
        return to_svg(axes)


def _share_chart(explorations: Sequence[Exploration], measure: str) -> Markup:
    with chart("Attempts", measure.capitalize()) as axes:
        _plot(axes, explorations, measure)
        axes.set_ylim(-0.03, 1.03)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        return to_svg(axes)


def _plot(axes: Axes, explorations: Sequence[Exploration], measure: str) -> None:
    """A theory holds until the next one, so each curve is a staircase."""
    for index, run in enumerate(explorations):
        attempts = [point.attempts for point in run.curve]
        values = [math.nan if (value := getattr(point, measure)) is None else value for point in run.curve]
        axes.step(attempts, values, where="post", color=colour(index), label=run.session.strategy)
        axes.plot(attempts[-1], values[-1], "o", color=colour(index), markersize=4)
        first_rule = next((n for n, point in enumerate(run.curve) if point.recall > 0), None)
        if first_rule is not None:
            axes.plot(
                attempts[first_rule], values[first_rule], "D", color=colour(index), markerfacecolor=WHITE
            )
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))

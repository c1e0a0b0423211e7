"""The report of `evaluate` and `cross-validate`: confusions, accuracy by length, and the worst windows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from markupsafe import Markup
from matplotlib.ticker import MaxNLocator, PercentFormatter

from induction_lab.reports.charts import chart, to_svg
from induction_lab.reports.strings import Spelling, spell
from induction_lab.reports.templates import render
from lab_common.outputs import REPORT, write_output
from lab_common.pictures.colours import colour
from lab_common.room import Room
from mdl_learner.recognition import Evaluation, Explanation, Outcome
from mdl_learner.recordings import RATE, Alphabet, Window

MAX_MATRIX = 50  # behaviours
WORST = 8  # windows


@dataclass(frozen=True)
class Mistake:
    outcome: Outcome
    explanation: Explanation
    spelling: Spelling
    suspect: bool  # it looks mislabelled


def write_evaluation_report(
    path: Path, evaluation: Evaluation, alphabet: Alphabet, source: str, cross_validated: bool = False
) -> None:
    room = alphabet if isinstance(alphabet, Room) else None
    suspects = {outcome.window for outcome in evaluation.suspects}
    mistakes = [
        Mistake(outcome, outcome.explain(), spell(alphabet, _as_read(outcome)), outcome.window in suspects)
        for outcome in evaluation.worst(WORST)
    ]
    errors = np.array(evaluation.confusion)
    np.fill_diagonal(errors, 0)
    most_confused = np.argsort(-(errors.sum(axis=0) + errors.sum(axis=1)), kind="stable")
    commonest = np.argsort(-errors, axis=None, kind="stable")[:5].tolist()
    page = render(
        "evaluation.html",
        source=source,
        evaluation=evaluation,
        cross_validated=cross_validated,
        room=room,
        in_matrix=sorted(most_confused[:MAX_MATRIX].tolist()),
        confusions=[divmod(cell, len(errors)) for cell in commonest if errors.flat[cell]],
        length_chart=_length_chart(evaluation.by_length, timed=room is not None),
        mistakes=mistakes,
    )
    write_output(path, REPORT, page)


def _as_read(outcome: Outcome) -> Window:
    return outcome.window if outcome.model.motion else replace(outcome.window, positions=None)


def _length_chart(by_length: Sequence[tuple[int, float]], timed: bool) -> Markup:
    lengths = [readings / RATE if timed else readings for readings, _ in by_length]
    with chart(f"{'Seconds' if timed else 'Symbols'} kept of each window", "Accuracy") as axes:
        axes.plot(lengths, [accuracy for _, accuracy in by_length], "o-", color=colour(0), markersize=4)
        axes.set(xlim=(0, None), ylim=(0, 1.03))
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        return to_svg(axes)

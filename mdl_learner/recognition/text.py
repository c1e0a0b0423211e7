"""Models and results as plain text."""

from collections.abc import Iterable, Iterator, Sequence
from string import ascii_uppercase
from textwrap import indent, wrap
from typing import Any

import numpy as np

from lab_common.text import printable
from mdl_learner.recognition.alphabet import describe, symbol_name
from mdl_learner.recognition.classification import Explanation, classify
from mdl_learner.recognition.concept import Prototype
from mdl_learner.recognition.evaluation import Evaluation
from mdl_learner.recognition.graph import Graph, Transitions, weight_text
from mdl_learner.recognition.model import SENTENCES, Model
from mdl_learner.recognition.stays import runs_of
from mdl_learner.recognition.storage import FORMAT, VERSION
from mdl_learner.recordings import RATE, Alphabet

MAX_LISTED = 10
ARCS = 40  # of the paper's automaton, unless the user says
WIDTH = 100


def summary_text(model: Model) -> str:
    rows = [
        (
            name,
            f"{count:,}",
            f"{count / RATE / 60:.1f}",
            f"{concept.model_bits:,.0f}",
            f"{concept.data_bits:,.0f}",
        )
        for (name, concept), count in zip(model.concepts.items(), model.readings.values(), strict=True)
    ]
    return table([("behaviour", "readings", "minutes", "model bits", "data bits"), *rows])


def model_text(
    model: Model, names: Sequence[str] | None = None, k: int = 3, max_arcs: int | None = None
) -> str:
    """Each behaviour's sentences, k prototypes, and weightiest machines."""
    reads = "motion in " * model.motion + describe(model.alphabet)
    lines = [f"Method {model.method}, for {reads}", "", summary_text(model), "", *wrap(model.legend, WIDTH)]
    for name in map(model.find, names or model.behaviours):
        concept = model.concepts[name]
        lines += ["", printable(name), *(printable(f"  - {sentence}") for sentence in model.sentences(name))]
        prototypes = concept.prototypes(k)
        lines += ["  Prototypes:"] if prototypes else ["  It has no good example."] * bool(k)
        for prototype, answer in zip(prototypes, classify(model, prototypes), strict=True):
            good = answer.bits[name] <= min(answer.bits.values())
            verdict = "a good example" if good else f"cheaper as {answer.behaviour}"
            lines.append(
                printable(f"    {prototype.bits:5.1f} bits  {_example(model, prototype)}  ({verdict})")
            )
        if tables := concept.tables(max_arcs):
            lines += wrap(concept.shown(), WIDTH, initial_indent="  ", subsequent_indent="  ")
            lines += [f"    {line}" for n, each in enumerate(tables, 1) for line in _table_lines(n, each)]
        else:
            lines += [
                "  Arcs:",
                *(f"    {line}" for line in _arc_lines(concept.graph().likely(max_arcs or ARCS))),
            ]
    return "\n".join(lines)


def _example(model: Model, prototype: Prototype) -> str:
    if prototype.positions is None:
        return string_text(model.alphabet, prototype.symbols)
    return f"{len(prototype.symbols) / RATE:g} s of {prototype.place or 'a window'}"


def _table_lines(number: int, machine: Transitions) -> list[str]:
    heading = printable(f"{number}. {machine.title}" + f" ({machine.note})" * bool(machine.note))
    weights = [list(map(weight_text, row)) for row in machine.bits.tolist()]
    if not machine.states:
        return [heading, *indent(table(zip(machine.symbols, weights[0], strict=True)), "   ").splitlines()]
    letters = ascii_uppercase[: len(machine.symbols)]
    key = "; ".join(f"{letter}: {symbol}" for letter, symbol in zip(letters, machine.symbols, strict=True))
    rows = [("", *letters), *((state, *row) for state, row in zip(machine.states, weights, strict=True))]
    return [heading, *indent("\n".join([*wrap(printable(key), WIDTH), table(rows)]), "   ").splitlines()]


def evaluation_text(evaluation: Evaluation) -> str:
    names, recall = evaluation.behaviours, evaluation.recall
    rows = [
        (
            f"{index:2} {name}",
            *(count or "." for count in counts),
            f"{recall[name]:.0%}" if name in recall else "",
        )
        for index, (name, counts) in enumerate(zip(names, evaluation.confusion, strict=True), 1)
    ]
    lines = [
        f"Accuracy {evaluation.accuracy:.1%} on {evaluation.count:,} windows; "
        f"mean confidence {evaluation.confidence:.1%}; {evaluation.unknown_rate:.1%} unknown",
        "",
        table([("label \\ taken for", *range(1, len(names) + 1), "right"), *rows]),
    ]
    if evaluation.needs_data:
        lines += ["", printable(f"Needs more data: {', '.join(evaluation.needs_data)}")]
    if suspects := evaluation.suspects:
        lines += ["", "Windows that look mislabelled:"]
        lines += [
            printable(f"  {o.window.place}: labelled {o.truth}, looks like {o.classification.behaviour}")
            for o in suspects[:MAX_LISTED]
        ]
        if len(suspects) > MAX_LISTED:
            lines.append(f"  and {len(suspects) - MAX_LISTED:,} more, which --json lists")
    return "\n".join(lines)


def explanation_text(explanation: Explanation, k: int = 5) -> str:
    lines = [f"  {explanation.margin:+7.1f} bits against {explanation.rival}, of which"]
    lines += [f"  {r.bits:+7.1f} {r.text} (x{r.count})" for r in explanation.reasons[:k]]
    return "\n".join(map(printable, lines))


def string_text(alphabet: Alphabet, symbols: Sequence[int]) -> str:
    """Such as `ab*12 bb*7`."""
    runs = zip(*runs_of(np.array(symbols)), strict=True)
    return " ".join(
        symbol_name(alphabet, int(symbol)) + f"*{count}" * bool(count > 1) for symbol, count in runs
    )


def table(rows: Iterable[Sequence[object]]) -> str:
    """The first column to the left, and the others to the right."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, rest, widths)]).rstrip() for name, *rest in cells
    )


def _arc_lines(graph: Graph) -> Iterator[str]:
    names = {state.id: state.name for state in graph.states}
    for state in graph.states:
        arcs = sorted((arc for arc in graph.arcs if arc.source == state.id), key=lambda arc: -arc.probability)
        targets = [
            (arc.name if arc.name == names[arc.target] else f"{arc.name} to {names[arc.target]}")
            + f" {arc.probability:.1%}"
            for arc in arcs
        ]
        marks = " (start)" * state.start + " (final)" * state.final
        yield printable(f"{state.name}{marks}: {', '.join(targets)}")


def model_json(model: Model, names: Sequence[str]) -> dict[str, Any]:
    """What `show --json` prints: the model less its training, and these behaviours with their sentences."""
    shown = model.to_json()
    wanted = {*names, *(member for definition in model.definitions for member in definition.members)}
    shown["behaviours"] = {
        name: {"sentences": model.learned[name].rules(SENTENCES), **entry}
        for name, entry in shown["behaviours"].items()
        if name in wanted
    }
    return {"format": f"{FORMAT} shown", "version": VERSION, **shown}

"""Models as Graphviz DOT."""

from collections.abc import Iterator, Sequence

from lab_common.text import printable
from mdl_learner.recognition.graph import Graph
from mdl_learner.recognition.model import Model


def to_dot(model: Model, names: Sequence[str] | None = None, max_arcs: int = 40) -> str:
    """One cluster for each behaviour, with its weightiest machines and their weightiest arcs, in bits."""
    lines = ["digraph model {", "  rankdir=LR; node [shape=circle];"]
    for index, name in enumerate(map(model.find, names or model.behaviours)):
        concept = model.concepts[name]
        lines += [f"  subgraph cluster_{index} {{", f"    label={_quoted(name)};"]
        parts = list(concept.parts().items())[: len(concept.tables())] or [("", concept.graph())]
        for part, (title, graph) in enumerate(parts):
            lines += [f"    subgraph cluster_{index}_{part} {{", f"      label={_quoted(title)};"]
            lines += [
                f"      {line};" for line in _dot_statements(graph.likely(max_arcs), f"c{index}_{part}_")
            ]
            lines.append("    }")
        lines.append("  }")
    return "\n".join([*lines, "}"])


def _quoted(text: str) -> str:
    """Graphviz reads backslashes and HTML entities even inside quotes."""
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'


def _dot_statements(graph: Graph, prefix: str) -> Iterator[str]:
    for state in graph.states:
        marks = ", style=bold" * state.start + ", shape=doublecircle" * state.final
        yield f"{prefix}{state.id} [label={_quoted(state.name)}{marks}]"
    for arc in graph.arcs:
        label = _quoted(f"{arc.name} / {arc.bits:.2f}")
        yield f"{prefix}{arc.source} -> {prefix}{arc.target} [label={label}]"

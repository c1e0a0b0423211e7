"""What a recording holds, for `inspect`."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.recordings.dataset import RATE, DataSet, Window
from mdl_learner.recordings.options import Progress, ReadOptions
from mdl_learner.recordings.reader import is_bag, read


@dataclass
class Summary:
    data: DataSet | None = None  # None for a bag that gives no readings; the notes say why
    topics: dict[str, int] = field(default_factory=dict)  # message counts
    types: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def behaviours(self) -> dict[str, dict[str, int]]:
        """For each label, its windows, the recordings that they come from, and their readings."""
        groups: dict[str, list[Window]] = {}
        for window in self.data.labelled if self.data else ():
            groups.setdefault(str(window.label), []).append(window)
        return {
            label: {
                "windows": len(windows),
                "recordings": len({window.recording for window in windows}),
                "readings": sum(len(window.symbols) for window in windows),
            }
            for label, windows in sorted(groups.items())
        }

    def room_file(self) -> str:
        """The YAML of the room that a model of this recording gets."""
        if not self.data or all(run.positions is None for run in self.data.runs):
            raise InputError("the recording has no positions to fit a room to")
        import yaml

        return yaml.safe_dump(self.to_json()["room"], sort_keys=False, default_flow_style=None)

    def to_json(self) -> dict[str, Any]:
        alphabet = self.data.alphabet if self.data else None
        windows = self.data.windows if self.data else []
        return {
            "topics": self.topics,
            "types": self.types,
            "room": asdict(alphabet) if isinstance(alphabet, Room) else None,
            "symbols": alphabet if isinstance(alphabet, tuple) else None,
            "readings": sum(len(window.symbols) for window in windows),
            "positions": sum(len(window.symbols) for window in windows if window.positions is not None),
            "windows": len(windows),
            "runs": len(self.data.runs) if self.data else 0,
            "behaviours": self.behaviours(),
            "notes": self.notes,
        }

    def to_text(self) -> str:
        facts = self.to_json()
        parts = []
        if self.topics:
            rows = [(count, f"{topic}  {self.types[topic]}") for topic, count in self.topics.items()]
            parts.append(_table(("messages", "topic"), rows))
        if self.data:
            alphabet = self.data.alphabet
            kind = f"Tokens of {alphabet}" if facts["room"] else f"{len(facts['symbols'])} plain symbols"
            if facts["positions"]:
                kind = f"Positions and tokens of {alphabet}"
            readings, windows, runs = (facts[name] for name in ("readings", "windows", "runs"))
            parts.append(
                f"{kind}\n{readings:,} readings ({readings / RATE / 60:,.1f} minutes) in "
                f"{runs:,} unbroken run(s); {len(self.data.labelled):,} of {windows:,} windows have a label"
            )
        if facts["behaviours"]:
            behaviours = [
                (f"{found['readings'] / RATE / 60:.1f}", found["windows"], found["recordings"], label)
                for label, found in facts["behaviours"].items()
            ]
            parts.append(_table(("minutes", "windows", "recordings", "behaviour"), behaviours))
        return "\n\n".join(parts) or "No topics"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Figures, then a name, which is shown escaped if it holds control characters."""
    lines = []
    for *figures, name in (header, *rows):
        shown = name if str(name).isprintable() else repr(name)
        lines.append("".join(f"{figure!s:>10}  " for figure in figures) + str(shown))
    return "\n".join(lines)


def summarise(path: Path, options: ReadOptions, progress: Progress) -> Summary:
    """Any bag that opens has a summary, even one with none of the lab's topics."""
    summary = Summary()
    if is_bag(path):
        from mdl_learner.recordings.bag.storage import open_bag

        with open_bag(path) as bag:
            summary.topics, summary.types = bag.counts(), bag.types
    try:
        summary.data = read(path, options, progress=progress)
        summary.notes = summary.data.notes
    except InputError as error:
        if not is_bag(path) or options.labels or options.token_topic or options.pose_topics:
            raise
        summary.notes = [str(error)]
    return summary

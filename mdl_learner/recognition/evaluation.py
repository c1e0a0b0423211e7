"""How well a model does on labelled windows, and how well one would, judged from training data alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

from lab_common.errors import InputError
from mdl_learner.recognition.classification import Classification, Explanation, classify, explain
from mdl_learner.recognition.concept import Progress
from mdl_learner.recognition.model import Model, learn
from mdl_learner.recognition.training import excerpt
from mdl_learner.recordings import UNKNOWN, Alphabet, Window, behaviour_key
from mdl_learner.recordings.copies import originals

GOOD_RECALL = 0.8  # a behaviour that is recognised less often needs more data
SUSPECT = 0.01  # a window whose label is less likely than this looks mislabelled
LENGTHS = (10, 25, 50, 100, 150, 300, 600, 1500)
MAX_SHORTENED = 1000  # windows that are tried at each length


@dataclass(frozen=True)
class Outcome:
    window: Window
    truth: str  # the window's label, as the model spells it
    classification: Classification
    model: Model  # that classified it; in cross-validation, one that had not seen its recording

    @property
    def right(self) -> bool:
        return self.classification.behaviour == self.truth

    def explain(self) -> Explanation:
        """The answer against the label, or where they agree, against the runner-up."""
        rival = None if self.right or self.classification.behaviour == UNKNOWN else self.truth
        return explain(self.model, self.window, rival=rival)


@dataclass(frozen=True)
class Evaluation:
    outcomes: list[Outcome]
    notes: list[str]
    untested: Sequence[str] = ()  # behaviours with too few recordings to hold one out

    @property
    def count(self) -> int:
        return len(self.outcomes)

    @cached_property
    def behaviours(self) -> list[str]:
        """The order of the confusion matrix's rows and columns."""
        return sorted({name for o in self.outcomes for name in (o.truth, o.classification.behaviour)})

    @cached_property
    def confusion(self) -> list[list[int]]:
        """Windows, by their label and then by what they were taken for."""
        counts = Counter((o.truth, o.classification.behaviour) for o in self.outcomes)
        return [[counts[truth, answer] for answer in self.behaviours] for truth in self.behaviours]

    @property
    def accuracy(self) -> float:
        return fmean(outcome.right for outcome in self.outcomes)

    @property
    def confidence(self) -> float:
        return fmean(max(outcome.classification.probability.values()) for outcome in self.outcomes)

    @property
    def unknown_rate(self) -> float:
        return fmean(not outcome.classification.known for outcome in self.outcomes)

    @property
    def recall(self) -> dict[str, float]:
        rows = enumerate(zip(self.behaviours, self.confusion, strict=True))
        return {name: row[index] / sum(row) for index, (name, row) in rows if any(row)}

    @property
    def needs_data(self) -> list[str]:
        """The neediest first."""
        recall = self.recall
        weak = [name for name in recall if recall[name] < GOOD_RECALL]
        return [*self.untested, *sorted(weak, key=recall.__getitem__)]

    def worst(self, k: int = 10) -> list[Outcome]:
        """The mistakes that the model was surest of."""
        wrong = [outcome for outcome in self.outcomes if not outcome.right]
        return sorted(wrong, key=lambda o: -o.classification.probability.get(o.classification.behaviour, 0))[
            :k
        ]

    @property
    def suspects(self) -> list[Outcome]:
        """Windows that another behaviour explains, and their own hardly at all."""
        return [
            outcome
            for outcome in self.worst(self.count)
            if outcome.classification.known and outcome.classification.probability[outcome.truth] < SUSPECT
        ]

    @cached_property
    def by_length(self) -> list[tuple[int, float]]:
        """Accuracy when no more than the first so many readings of each window are seen."""
        tried = self.outcomes[:: -(-self.count // MAX_SHORTENED)]
        longest = max(len(outcome.window.symbols) for outcome in tried)
        groups = defaultdict(list)
        for outcome in tried:
            groups[outcome.model].append(outcome)
        accuracies = []
        for length in (length for length in LENGTHS if length < longest):
            right = 0
            for model, group in groups.items():
                answers = classify(model, [excerpt(outcome.window, 0, length) for outcome in group])
                right += sum(a.behaviour == o.truth for a, o in zip(answers, group, strict=True))
            accuracies.append((length, right / len(tried)))
        return [*accuracies, (longest, self.accuracy)]

    def to_json(self) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy,
            "windows": self.count,
            "confidence": self.confidence,
            "unknown_rate": self.unknown_rate,
            "behaviours": self.behaviours,
            "confusion": self.confusion,
            "recall": self.recall,
            "needs_data": self.needs_data,
            "suspects": [
                {"place": o.window.place, "label": o.truth, "looks_like": o.classification.behaviour}
                for o in self.suspects
            ],
            "notes": self.notes,
        }


def evaluate(model: Model, windows: Iterable[Window], progress: Progress | None = None) -> Evaluation:
    """Score the model on the labelled windows. Labels that it was never taught are reported apart."""
    labelled = _labelled(windows)
    if not labelled:
        raise InputError("no labelled windows to score")
    outcomes, strangers = _outcomes(model, labelled, progress)
    if not outcomes:
        raise InputError(
            f"no window is labelled as one of the model's: {', '.join(map(repr, model.behaviours))}"
        )
    notes = [
        f"{label!r} is not in the model, so its {len(known)} windows are not scored; "
        f"{known.count(False)} of them came out as unknown"
        for label, known in strangers.items()
    ]
    return Evaluation(outcomes, notes)


def cross_validate(
    windows: Iterable[Window],
    alphabet: Alphabet,
    method: str = "weighted",
    folds: int = 5,
    progress: Progress | None = None,
    input: str | None = None,
) -> Evaluation:
    """Score each window with a model that was learned without its recording."""
    labelled = _labelled(windows)
    if not labelled:
        raise InputError("no labelled windows to learn from")
    if folds < 2:
        raise InputError("cross-validation needs at least 2 folds")
    spelling: dict[str, str] = {}
    labelled = [replace(w, label=spelling.setdefault(_key(w), str(w.label).strip())) for w in labelled]
    fold_of = deal(labelled, folds)
    held_out = sorted(set(fold_of) - {-1})
    outcomes: list[Outcome] = []
    for done, fold in enumerate(held_out, 1):
        taught = [window for window, own in zip(labelled, fold_of, strict=True) if own != fold]
        model = learn(taught, alphabet, method, input=input)
        outcomes += _outcomes(model, [w for w, f in zip(labelled, fold_of, strict=True) if f == fold])[0]
        if progress:
            progress(done, len(held_out))
    if not outcomes:
        raise InputError("no recording can be held out: record each behaviour at least twice")
    order = {window: index for index, window in enumerate(labelled)}
    outcomes.sort(key=lambda outcome: order[outcome.window])
    untested = sorted(set(spelling.values()) - {outcome.truth for outcome in outcomes})
    notes = [f"{name!r} is not scored: it needs a second recording" for name in untested]
    return Evaluation(outcomes, notes, untested)


def deal(windows: Sequence[Window], folds: int) -> list[int]:
    """Each window's fold: the same for a whole recording, and -1 if that is its behaviours' only one."""
    labels, sources = defaultdict(set), _recordings(windows)
    for window, source in zip(windows, sources, strict=True):
        labels[source].add(_key(window))
    recordings = Counter(label for held in labels.values() for label in held)
    rarest = {
        recording: min(spare, key=lambda label: (recordings[label], label))
        for recording, held in labels.items()
        if (spare := [label for label in held if recordings[label] > 1])
    }
    fold = {recording: turn % folds for turn, recording in enumerate(sorted(rarest, key=rarest.__getitem__))}
    return [fold.get(source, -1) for source in sources]


def _recordings(windows: Sequence[Window]) -> list[object]:
    """Each window's recording. One that holds a copy of an earlier window counts as that window's."""
    own = [window.recording or window for window in windows]
    firsts = originals((_key(window), window.symbols, window.positions) for window in windows)
    copied: dict[object, object] = {}
    for recording, first in zip(own, firsts, strict=True):
        if own[first] != recording:
            copied.setdefault(recording, copied.get(own[first], own[first]))
    return [copied.get(recording, recording) for recording in own]


def _key(window: Window) -> str:
    return behaviour_key(window.label or "")


def _labelled(windows: Iterable[Window]) -> list[Window]:
    return [window for window in windows if _key(window) not in ("", UNKNOWN) and len(window.symbols)]


def _outcomes(
    model: Model, windows: Sequence[Window], progress: Progress | None = None
) -> tuple[list[Outcome], dict[str, list[bool]]]:
    """The outcomes, and for each label that the model lacks, whether its windows passed as known."""
    outcomes, strangers = [], defaultdict(list)
    answers = classify(model, windows, progress)
    for window, answer in zip(windows, answers, strict=True):
        if truth := model.answers.get(_key(window)):
            outcomes.append(Outcome(window, truth, answer, model))
        else:
            strangers[str(window.label)].append(answer.known)
    return outcomes, strangers

"""Learning from tracks beside its peers: `python -m benchmarks.motion [PART...]`.

The parts are commands, accuracy, stream, reading and speed. `ours` is accuracy without the peers.
"""

import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import DATA, LAB, print_table, run
from benchmarks.motion_peers import LEARNERS, Learner
from benchmarks.recognition import follows, spread
from mdl_learner.recognition import Model, Recogniser, classify, evaluate, learn, segment, segment_runs
from mdl_learner.recognition.training import excerpt
from mdl_learner.recordings import RATE, DataSet, Window, read
from mdl_learner.weighted.machine import SHOWN

FOLDS = 5
SECONDS = (5, 30)
Split = tuple[DataSet, list[Window], list[Window], int | None]  # the windows to teach and to test


@cache
def room(name: str) -> DataSet:
    return read(DATA / "tracks" / "room" / f"{name}.csv")


@cache
def room_model(minutes: int) -> Model:
    data = room(f"train_{minutes}min")
    return learn(data.labelled, data.alphabet)


def room_split(minutes: int, seconds: int) -> list[Split]:
    data, length = room(f"train_{minutes}min"), int(seconds * RATE)
    return [(data, data.labelled, [excerpt(w, 0, length) for w in room("test").labelled], length)]


@cache
def rats() -> list[Split]:
    data = read(DATA / "tracks" / "rats" / "train.csv")
    fold = {video: n % FOLDS for n, video in enumerate(sorted({window.part for window in data.labelled}))}
    return [
        (data, *([w for w in data.labelled if (fold[w.part] == f) == held] for held in (False, True)), None)
        for f in range(FOLDS)
    ]


@cache
def charades() -> list[Split]:
    path = DATA / "charades" / "tracks.csv"
    data, lines = read(path), path.read_text().splitlines()
    tested = {line.split(",")[1] for line in lines if line.startswith("test,")}
    return [
        (data, *([w for w in data.labelled if (w.part in tested) == held] for held in (False, True)), None)
    ]


def trial(learner: Learner, splits: Sequence[Split]) -> tuple[float, float]:
    """The accuracy, and the CPU seconds to learn and classify one split."""
    right, began = [], time.process_time()
    with threadpool_limits(1):  # or the peers' CPU time would count idle threads
        for data, train, test, length in splits:
            answers = learner(train, data.alphabet, length)([window.positions for window in test])
            right += [answer == window.label for answer, window in zip(answers, test, strict=True)]
    return float(np.mean(right)), (time.process_time() - began) / len(splits)


def accuracy(names: Sequence[str] = tuple(LEARNERS)) -> None:
    sets = {"Rats": rats(), "Charades": charades()}
    sets |= {f"{m} min, {s} s": room_split(m, s) for m in (5, 20) for s in SECONDS}
    rows = ([name, *(f"{trial(LEARNERS[name](), own)[0]:.1%}" for own in sets.values())] for name in names)
    print_table(["Learner", *sets], rows)


def ours() -> None:
    accuracy(["Ours"])


def stream() -> None:
    data = room("stream")
    track = data.runs[0].positions
    truth = np.repeat([w.label for w in data.windows], [len(w.symbols) for w in data.windows])

    def row(minutes: int) -> list[str]:
        model = room_model(minutes)
        live = np.array([verdict.behaviour for verdict in Recogniser(model).steps(track)])
        return [f"{minutes} min", *follows(spread(segment(model, track)), live, truth)]

    header = ["Training", "Right offline", "Right live", "Median delay", "False switches an hour"]
    print_table(header, map(row, (5, 20)))
    right = []
    for data, train, test, _ in rats():
        videos, found = {window.part for window in test}, np.full(data.runs[-1].end, "", object)
        for start, end, name in segment_runs(
            learn(train, data.alphabet), [r for r in data.runs if r.part in videos]
        ):
            found[start:end] = name
        right += [found[window.start : window.end] == window.label for window in test]
    print_table(["Rats", "Right offline"], [["By video", f"{np.concatenate(right).mean():.1%}"]])


def reading() -> None:
    """How honest the confidence is, and how much of the model a person has to read."""

    def row(name: str, data: DataSet, train: list[Window], test: list[Window]) -> list[str]:
        model = learn(train, data.alphabet)
        whole = evaluate(model, test)
        prototypes = [(name, p) for name, concept in model.concepts.items() for p in concept.prototypes(3)]
        answers = classify(model, [prototype for _, prototype in prototypes])
        own = sum(a.known and a.behaviour == name for a, (name, _) in zip(answers, prototypes, strict=True))
        machines = len(model.concepts[model.behaviours[0]].parts())
        for concept in model.learned.values():
            concept.product = concept.product._replace(machines=concept.product.machines[:SHOWN])
        pairs = zip(classify(replace(model), test), whole.outcomes, strict=True)
        agree = np.mean([shown.behaviour == outcome.classification.behaviour for shown, outcome in pairs])
        shares = (f"{share:.1%}" for share in (whole.accuracy, whole.confidence))
        return [name, *shares, str(machines), f"{agree:.1%}", f"{own} of {len(prototypes)}"]

    sets = {f"Room, {m} min, {s} s": room_split(m, s)[0] for m in (5, 20) for s in SECONDS}
    sets |= {"Rats, first fold": rats()[0], "Charades": charades()[0]}
    header = ["Data", "Accuracy", "Confidence", "Machines", f"{SHOWN} agree", "Prototypes recognised"]
    print_table(header, (row(name, *split[:3]) for name, split in sets.items()))


def speed() -> None:
    def beside_the_forest() -> Iterator[list[str]]:
        sets = {f"Room, {m} min": room_split(m, SECONDS[-1]) for m in (5, 20)}
        for name, splits in (sets | {"Rats": rats()[:1], "Charades": charades()}).items():
            learners = [LEARNERS[name]() for name in ("Ours", "Random forest")]
            own, peer = (min(trial(learner, splits)[1] for _ in range(3)) for learner in learners)
            yield [name, f"{own:.2f} s", f"{peer:.2f} s", f"{peer / own:.1f}"]

    print_table(["Learning and classifying", "Ours", "Random forest", "Times ours"], beside_the_forest())
    recogniser, times = Recogniser(room_model(20)), []
    for positions in room("stream").runs[0].positions[:2000]:
        began = time.perf_counter()
        recogniser.step(positions)
        times.append(1000 * (time.perf_counter() - began))
    figures = (f"{ms:.2f} ms" for ms in (median(times), np.mean(times), np.quantile(times, 0.99)))
    print_table(["Live", "Median", "Mean", "99th percentile"], [["`Recogniser.step`", *figures]])


def commands() -> None:
    """Linux charges a child with its parent's memory, so this part comes first."""
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Whole command", "Tracks", "Wall time", "Memory"], _commands(Path(folder)))


def _commands(folder: Path) -> Iterator[list[str]]:
    for hours in (0.5, 2.4, 24):
        data, model = folder / f"{hours}.csv", folder / f"{hours}.json"
        run(*LAB, "simulate", "-o", data, "--minutes", hours * 12)
        for command in (("learn", data, "-o", model), ("classify", model, data), ("segment", model, data)):
            result = run(*LAB, *command)
            yield [f"`{command[0]}`", f"{hours:g} h", f"{result.seconds:.2f} s", f"{result.megabytes:.0f} MB"]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (commands, accuracy, stream, reading, speed, ours)}
    for name in sys.argv[1:] or list(parts)[:-1]:
        parts[name]()

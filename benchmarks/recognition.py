"""Recognition beside its peers: `python -m benchmarks.recognition [PART...]`.

The parts are accuracy, speed, stream, confidence, rooms, plain and paper. By default the last is left out.
"""

import json
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.common import DATA, print_table, run
from benchmarks.recognition_peers import LEARNERS, markov_bits, markov_filter
from benchmarks.recognition_speed import speed
from lab_common.room import Room
from mdl_learner.recognition import Model, Recogniser, classify, evaluate, learn, segment
from mdl_learner.recognition.segmentation import cheapest
from mdl_learner.recordings import RATE, ReadOptions, Window, read
from sensor_bridge.simulation.behaviours import BEHAVIOURS
from sensor_bridge.simulation.recording import record

MINUTES = (5, 20)
CHARADES = ("verbs6_quad", "verbs6_rel", "verbs32_quad")
MARKOV_SWITCH = 1 / 400  # the stream's true rate of change
HELD = 25  # readings for which an answer must be right to count as having followed a change


@cache
def room_windows(name: str) -> list[Window]:
    return read(DATA / "room" / f"{name}.tsv").labelled


@cache
def room_model(minutes: int) -> Model:
    return learn(room_windows(f"train_{minutes}min"), Room())


def accuracy(names: Sequence[str] = tuple(LEARNERS)[:-1]) -> None:
    def trial(name: str, train: str, test: str) -> dict[str, float]:
        files = (DATA / f"{train}.tsv", DATA / f"{test}.tsv")
        result = run(sys.executable, "-m", "benchmarks.recognition_peers", name, *files)
        return json.loads(result.output) | {"memory": result.megabytes}

    def room_row(name: str) -> list[str]:
        small, large = (trial(name, f"room/train_{minutes}min", "room/test") for minutes in MINUTES)
        times = [f"{large[key]:.2f} s" for key in ("learning", "classifying")]
        return [
            name,
            f"{small['accuracy']:.1%}",
            f"{large['accuracy']:.1%}",
            *times,
            f"{large['memory']:.0f} MB",
        ]

    def charades_row(name: str) -> list[str]:
        scores = [trial(name, f"charades/{s}_train", f"charades/{s}_test")["accuracy"] for s in CHARADES]
        return [name, *(f"{score:.1%}" for score in (*scores, np.mean(scores)))]

    header = ["Learner", "From 5 min", "From 20 min", "CPU to learn 20 min", "CPU to classify", "Memory"]
    print_table(header, map(room_row, names))
    print_table(["Learner", *(f"`{name}`" for name in CHARADES), "Mean"], map(charades_row, names))


def stream() -> None:
    data = read(DATA / "room" / "stream.csv")
    tokens = data.runs[0].symbols
    truth = np.repeat([w.label for w in data.windows], [len(w.symbols) for w in data.windows])

    def rows() -> Iterator[list[str]]:
        for minutes in MINUTES:
            model = room_model(minutes)
            recogniser = Recogniser(model)
            online = np.array([recogniser.step(token).behaviour for token in tokens.tolist()])
            yield [f"Ours, {minutes} min", *follows(spread(segment(model, tokens)), online, truth)]
            labels, bits = markov_bits(room_windows(f"train_{minutes}min"))
            costs = bits[np.append(tokens[0], tokens[:-1]), tokens].T
            switch = np.log2(len(labels) / MARKOV_SWITCH)
            offline = spread(cheapest(np.array_split(costs, 20, axis=1), np.zeros(len(labels)), switch))
            online = markov_filter(bits, tokens, MARKOV_SWITCH)
            yield [f"Markov chains, {minutes} min", *follows(*np.take(labels, [offline, online]), truth)]

    header = ["Learner", "Right offline", "Right live", "Median delay", "False switches an hour"]
    print_table(header, rows())


def spread(segments: Sequence[tuple]) -> np.ndarray:
    """Each reading's behaviour."""
    return np.repeat([name for *_, name in segments], [end - start for start, end, _ in segments])


def follows(offline: np.ndarray, online: np.ndarray, truth: np.ndarray) -> list[str]:
    """A false switch is one to a wrong answer. A change never followed counts as its whole length."""
    delays = []
    for start, end in pairwise([*np.flatnonzero(truth[1:] != truth[:-1]) + 1, len(truth)]):
        held = np.convolve(online[start:end] == truth[start], np.ones(HELD, int), "valid") == HELD
        delays.append(held.argmax() if held.any() else end - start)
    false = np.sum((online[1:] != online[:-1]) & (online[1:] != truth[1:])) * 3600 * RATE / len(truth)
    right = (f"{np.mean(answers == truth):.1%}" for answers in (offline, online))
    return [*right, f"{np.median(delays) / RATE:.1f} s", f"{false:.0f}"]


def confidence() -> None:
    test, random = room_windows("test"), np.random.default_rng(0)

    def unknown(model: Model, strings: Sequence[np.ndarray]) -> str:
        return f"{np.mean([not answer.known for answer in classify(model, strings)]):.1%}"

    def mislabelled(windows: list[Window]) -> list[Window]:
        labels, windows = sorted({str(window.label) for window in windows}), list(windows)
        for index in random.choice(len(windows), len(windows) // 10, replace=False):
            wrong = random.choice([label for label in labels if label != windows[index].label])
            windows[index] = replace(windows[index], label=str(wrong))
        return windows

    def row(minutes: int) -> list[str]:
        model, train = room_model(minutes), room_windows(f"train_{minutes}min")
        result = evaluate(model, test)
        misled = [evaluate(learn(mislabelled(train), Room()), test).accuracy for _ in range(5)]
        return [
            f"{minutes} min",
            *(f"{share:.1%}" for share in (result.accuracy, result.confidence, result.unknown_rate)),
            unknown(model, list(random.integers(0, 16, (500, 150)))),
            f"{np.mean(misled):.1%} (worst {min(misled):.1%})",
        ]

    header = ["Training", "Accuracy", "Mean confidence", "Known windows `unknown`", "Random tokens `unknown`"]
    print_table([*header, "Accuracy with a tenth mislabelled"], map(row, MINUTES))


def rooms() -> None:
    def row(
        name: str, train: list[Window], test: list[Window], alphabet: Room | tuple[str, ...]
    ) -> list[str]:
        result = evaluate(learn(train, alphabet, input="tokens"), test)
        return [
            name,
            *(f"{share:.1%}" for share in (result.accuracy, result.confidence, result.unknown_rate)),
        ]

    def simulated(room: Room, runs: int, readings: int, seed: int) -> list[Window]:
        labels = enumerate([behaviour for behaviour in BEHAVIOURS for _ in range(runs)], seed)
        return [Window(next(record(room, [(label, readings)], own)).tokens, label) for own, label in labels]

    def tracks(room: Room, split: str) -> list[Window]:
        header, *lines = (DATA / "charades" / "tracks.csv").read_text().splitlines(keepends=True)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "tracks.csv"
            path.write_text(header + "".join(line for line in lines if line.startswith(f"{split},")))
            return read(path, ReadOptions(room=room)).labelled

    def rows() -> Iterator[list[str]]:
        for name, room in {
            "2 x 2": Room(),
            "4 x 3": Room(columns=4, rows=3),
            "2 x 2, three robots": Room(robots=("robot1", "robot2", "robot3")),
        }.items():
            train, test = simulated(room, 20, 300, 50_000), simulated(room, 50, 150, 60_000)
            yield row(f"Simulated, {name}", train, test, room)
        for columns, rows in ((2, 2), (4, 3), (8, 6), (16, 12)):
            stage = Room(4000, 3000, columns, rows, margin=0)
            yield row(
                f"`tracks.csv`, {columns} x {rows}", tracks(stage, "train"), tracks(stage, "test"), stage
            )

    print_table(["Data", "Accuracy", "Mean confidence", "`unknown`"], rows())


def plain() -> None:
    """The same files, with nothing known of what their symbols mean."""

    def score(name: str, train: str, test: str) -> str:
        taught, tested = (read(DATA / f"{file}.tsv").labelled for file in (train, test))
        if name == "Ours":
            return f"{evaluate(learn(taught, tuple(map(str, range(16)))), tested).accuracy:.1%}"
        answers = LEARNERS[name]()(taught)([window.symbols for window in tested])
        return f"{np.mean([a == window.label for a, window in zip(answers, tested, strict=True)]):.1%}"

    sets = {f"Room, {minutes} min": (f"room/train_{minutes}min", "room/test") for minutes in MINUTES}
    sets |= {f"`{name}`": (f"charades/{name}_train", f"charades/{name}_test") for name in CHARADES}
    names = ("Ours", "Logistic regression")
    print_table(
        ["Plain alphabet", *sets], ([n, *(score(n, *files) for files in sets.values())] for n in names)
    )


def paper() -> None:
    accuracy(tuple(LEARNERS)[-1:])


if __name__ == "__main__":
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    parts = {part.__name__: part for part in (accuracy, speed, stream, confidence, rooms, plain, paper)}
    for name in sys.argv[1:] or list(parts)[:-1]:
        parts[name]()

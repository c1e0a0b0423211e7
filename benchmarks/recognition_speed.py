"""Time and memory of recognition, through the commands and the API."""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import numpy as np

from benchmarks.common import LAB, print_table, run
from mdl_learner import recognition
from mdl_learner.recordings import Window, read

BEHAVIOURS = ["random_walking", "wall_following", "chasing", "avoiding", "patrolling", "circling"]
USUAL, LARGE, HUGE = 36_000, 720_000, 7_200_000


def speed() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _make_inputs(folder)
        print_table(["Readings", "The whole command", "Ours", "AALpy", "Times ours"], _learning(folder))
        print_table(["Plain symbols", "Learning from 9,000 readings"], _alphabets())
        header = ["Whole command", "Readings", "Wall time", "CPU time", "Memory", "Readings a CPU second"]
        print_table(header, _commands(folder))
        print_table(["Python API", "CPU time"], _api(folder))


def _make_inputs(folder: Path) -> None:
    """Simulated one-minute runs. The largest input is the large one ten times over."""
    behaviours = [part for behaviour in BEHAVIOURS for part in ("--behaviour", behaviour)]
    for readings in (USUAL, LARGE):
        minutes = readings // 300 // len(BEHAVIOURS)
        run(*LAB, "simulate", "-o", folder / f"{readings}.tsv", "--minutes", minutes, *behaviours)
    (folder / f"{HUGE}.tsv").write_text((folder / f"{LARGE}.tsv").read_text() * (HUGE // LARGE))
    for readings in (USUAL, LARGE, HUGE):
        with (folder / f"{readings}.tsv").open() as rows, (folder / f"{readings}_run.tsv").open("w") as whole:
            whole.write("run\t")
            whole.writelines(row.split("\t")[1].strip() + " " for row in rows)


def _learning(folder: Path) -> Iterator[list[object]]:
    for readings in (USUAL, LARGE):
        data = folder / f"{readings}.tsv"
        command = run(*LAB, "learn", data, "-o", folder / f"{readings}.json")
        peers = (
            run(sys.executable, "-m", "benchmarks.recognition_peers", n, data) for n in ("Ours", "AALpy")
        )
        ours, theirs = (json.loads(result.output)["learning"] for result in peers)
        times = (f"{seconds:.2f} s" for seconds in (command.cpu_seconds, ours, theirs))
        yield [f"{readings:,}", *times, f"{theirs / ours:.1f}"]


def _alphabets() -> Iterator[list[object]]:
    """Three behaviours, in each of which a symbol has three successors of its own."""
    random = np.random.default_rng(0)
    for size in (16, 160, 1600):
        windows = []
        for label, successors in zip("pqr", random.integers(0, size, (3, size, 3)), strict=True):
            walk = accumulate(random.integers(0, 3, 2999), lambda s, c, to=successors: to[s, c], initial=0)
            windows += [Window(piece, label) for piece in np.split(np.array(list(walk)), 30)]
        began = time.process_time()
        recognition.learn(windows, tuple(map(str, range(size))))
        yield [f"{size:,}", f"{time.process_time() - began:.2f} s"]


def _commands(folder: Path) -> Iterator[list[object]]:
    model = folder / f"{USUAL}.json"
    for command, ending, shape in (
        ("classify", ".tsv", ""),
        ("segment", "_run.tsv", ", one run"),
        ("segment", ".tsv", ", one-minute runs"),
        ("evaluate", ".tsv", ""),
    ):
        for readings in (USUAL, LARGE, HUGE):
            result = run(*LAB, command, model, folder / f"{readings}{ending}", "--json")
            rate = f"{readings / result.cpu_seconds / 1e6:.2f} million"
            yield [f"`{command}`{shape}", f"{readings:,}", *_figures(*result[:3]), rate]
    for command, *arguments in (
        ("cross-validate", folder / f"{USUAL}.tsv"),
        ("show", model),
        ("combine", model, "and", *BEHAVIOURS[:2], "-o", folder / "combined.json"),
    ):
        yield [f"`{command}`", f"{USUAL:,}", *_figures(*run(*LAB, command, *arguments)[:3]), ""]


def _api(folder: Path) -> Iterator[list[object]]:
    path = folder / f"{USUAL}.json"
    model, data = recognition.Model.load(path), read(folder / f"{LARGE}.tsv")
    strings = [window.symbols for window in data.windows]
    whole = read(folder / f"{LARGE}_run.tsv").runs[0].symbols
    recogniser, tokens = recognition.Recogniser(model), iter(whole[:1000].tolist())
    for name, repeats, call in (
        ("`Model.load`", 5, lambda: recognition.Model.load(path)),
        ("`Recogniser.step`, one token", 1000, lambda: recogniser.step(next(tokens))),
        ("`classify`, one window", 20, lambda: recognition.classify(model, strings[:1])),
        ("`explain`, one window", 20, lambda: recognition.explain(model, strings[0])),
        (f"`classify`, {LARGE:,} readings", 3, lambda: recognition.classify(model, strings)),
        (f"`segment`, {LARGE:,} readings", 3, lambda: recognition.segment(model, whole)),
    ):
        times = []
        for _ in range(repeats):
            began = time.process_time()
            call()
            times.append(time.process_time() - began)
        yield [name, f"{statistics.median(times) * 1000:.1f} ms"]


def _figures(seconds: float, cpu_seconds: float, megabytes: float) -> list[str]:
    return [f"{seconds:.2f} s", f"{cpu_seconds:.2f} s", f"{megabytes:.0f} MB"]

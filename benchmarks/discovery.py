"""How well `discover` finds behaviours, beside k-means, an HMM and ClaSP, and how fast.

`python -m benchmarks.discovery [accuracy] [speed] [--clasp PYTHON]` prints the tables of
docs/benchmarks/discovery.md. PYTHON must have claspy.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks import discovery_peers as peers
from benchmarks.common import DATA, LAB, print_table, run
from benchmarks.new_behaviours import ROOM, runs, stream
from benchmarks.novelty import labels_of
from mdl_learner.measures.profiles import SECOND, Tally
from mdl_learner.recognition import Stretch, classify, discover, find_groups, learn, rename, segment_runs
from mdl_learner.recognition.novelty import profiler_for
from mdl_learner.recordings import RATE, Alphabet, ReadOptions, Window, read
from sensor_bridge.simulation.behaviours import BEHAVIOURS

SEEDS = range(950_000, 950_005)
Case = tuple[Sequence[Window], Alphabet, np.ndarray]  # the runs, and each reading's label


def agreement(labels: np.ndarray, clusters: np.ndarray) -> float:
    from sklearn.metrics import adjusted_rand_score

    return float(adjusted_rand_score(labels[labels != ""], clusters[labels != ""]))


def ours(case: Case) -> tuple[int, float]:
    """Scored on the segments that the command prints, in which `unknown` is one more cluster."""
    unlabelled, alphabet, labels = case
    model, groups = discover(unlabelled, alphabet)
    segments = segment_runs(model, unlabelled)
    found = np.repeat([s.behaviour for s in segments], [s.end - s.start for s in segments])
    return len(groups), agreement(labels, found)


def theirs(case: Case, clasp: str | None) -> list[float]:
    """The peers are given our series, as each second's mean over the robots and their spread in speed."""
    unlabelled, alphabet, labels = case
    strings = [run.symbols if run.positions is None else run.positions for run in unlabelled]
    tally = Tally(profiler_for(alphabet, strings), strings)
    seconds = np.arange(tally.lengths.sum())
    means = tally.means(seconds, seconds + 1, list(tally.profiler.grain.precision))
    series = np.hstack([means.mean(axis=2), means[:, :1].std(axis=2)])
    series += np.random.default_rng(0).normal(0, 0.01, series.shape)  # or counts make a covariance singular
    count = len(set(labels) - {""})
    found = [peers.k_means(series, count), peers.hmm(series, count)]
    found += [peers.clasp(series, int((labels[1:] != labels[:-1]).sum()) + 1, clasp)] if clasp else []
    second = np.concatenate(
        [first + np.arange(len(s)) // SECOND for first, s in zip(tally.starts, strings, strict=True)]
    )
    return [agreement(labels, clusters[second.clip(max=len(seconds) - 1)]) for clusters in found]


def accuracy(simulated: Sequence[Case], clasp: str | None) -> Iterator[list[str]]:
    def from_file(name: str) -> Case:
        data = read(DATA / name)
        return data.runs, data.alphabet, labels_of(data)

    def tokens(case: Case) -> Case:
        return [replace(run, positions=None) for run in case[0]], case[1], case[2]

    sets = {
        "Our simulator, five streams": simulated,
        "`tracks/room/stream.csv`": [from_file("tracks/room/stream.csv")],
        "Rats": [from_file("tracks/rats/train.csv")],
        "Our simulator, tokens": list(map(tokens, simulated)),
        "`room/stream.csv`, tokens": [from_file("room/stream.csv")],
    }
    for number, (name, cases) in enumerate(sets.items()):
        counts, scores = zip(*map(ours, cases), strict=True)
        spread = f" ({min(scores):.2f} to {max(scores):.2f})" * (len(cases) > 1)
        first = theirs(cases[0], clasp if number < 2 else None)  # ClaSP takes minutes
        rivals = np.mean([first[:2], *(theirs(case, None) for case in cases[1:])], axis=0)
        yield [
            name,
            f"{', '.join(map(str, counts))} of {len(set(cases[0][2]) - {''})}",
            f"{np.mean(scores):.2f}{spread}",
            *(f"{score:.2f}" for score in (*rivals, *first[2:])),
        ]


def named(case: Case, test: Sequence[Window]) -> list[str]:
    """Each behaviour takes the label that most of its three excerpts show."""
    (whole,), alphabet, labels = case
    model, groups = discover([whole], alphabet)
    seen = {g.name: Counter(np.concatenate([labels[a:b] for _, a, b in g.excerpts]).tolist()) for g in groups}
    model = rename(model, {name: counts.most_common(1)[0][0] for name, counts in seen.items()})
    edges = [0, *(np.flatnonzero(labels[1:] != labels[:-1]) + 1), len(labels)]
    full = learn([Stretch(0, a, b).of([whole], labels[a]) for a, b in pairwise(edges)], alphabet)
    return [
        f"{np.mean([a.behaviour == w.label for a, w in zip(classify(m, test), test, strict=True)]):.1%}"
        for m in (model, full)
    ]


def naming(simulated: Sequence[Case]) -> Iterator[list[str]]:
    test = runs(BEHAVIOURS, 50, 150, 910_000)
    for number, case in enumerate(simulated, 1):
        yield [f"Our simulator, stream {number}", *named(case, test)]
    data = read(DATA / "tracks/room/stream.csv")
    test = read(DATA / "tracks/room/test.csv", ReadOptions(motion=True), data.alphabet).labelled
    yield ["`tracks/room/stream.csv`", *named((data.runs, data.alphabet, labels_of(data)), test)]


def alone() -> Iterator[list[object]]:
    """Half an hour of one behaviour, which draws its speeds, routes and roles afresh every 40 to 120 s."""
    for name in BEHAVIOURS:
        yield [name, *(len(find_groups([stream([name], 0.5, seed)[0]], ROOM)) for seed in SEEDS[:3])]


def speed() -> Iterator[list[str]]:
    """The whole command, on a CSV. The longer files repeat two hours, each time with noise of its own."""
    track = stream(list(BEHAVIOURS), 2, SEEDS[0])[0].positions
    assert track is not None
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for hours in (2, 8, 24):
            rows = np.tile(track.reshape(-1, 4), (hours // 2, 1))
            table = np.column_stack([np.arange(len(rows)) / RATE, rows + random.normal(0, 0.005, rows.shape)])
            np.savetxt(Path(folder, "run.csv"), table, "%.3f", ",", header="time,x1,y1,x2,y2", comments="")
            done = run(*LAB, "discover", "run.csv", "-o", "model.json", "--json", cwd=Path(folder))
            yield [
                f"{hours} h",
                f"{done.seconds:.1f} s",
                f"{done.cpu_seconds:.1f} s",
                f"{done.megabytes:.0f} MB",
            ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["speed", "accuracy"])
    parser.add_argument("--clasp", metavar="PYTHON")
    arguments = parser.parse_args()
    if "speed" in arguments.parts:
        print_table(("`discover --json`", "Time", "CPU", "Memory"), speed())
    if "accuracy" in arguments.parts:
        streams = (stream(list(BEHAVIOURS), 2, seed) for seed in SEEDS)
        simulated: list[Case] = [([whole], ROOM, labels) for whole, labels in streams]
        header = ["Data", "Found", "Ours", "k-means", "HMM"] + ["ClaSP"] * bool(arguments.clasp)
        print_table(header, accuracy(simulated, arguments.clasp))
        print_table(("Taught by", "Naming three excerpts", "Full labels"), naming(simulated))
        print_table(("One behaviour alone", "Found", "", ""), alone())


if __name__ == "__main__":
    main()

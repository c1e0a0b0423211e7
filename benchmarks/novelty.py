"""How often a behaviour that was never taught is `unknown`, and how often a taught one is.

`python -m benchmarks.novelty` prints the tables of docs/benchmarks/discovery.md.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks.common import DATA, print_table
from benchmarks.new_behaviours import NEW, ROOM, runs, stream
from mdl_learner.recognition import UNKNOWN, Model, Recogniser, classify, cross_validate, learn
from mdl_learner.recordings import RATE, Alphabet, DataSet, ReadOptions, Window, read
from sensor_bridge.simulation.behaviours import BEHAVIOURS

ALIKE = ("random_walk", "rendezvous")  # in tracks/room; the second wanders for half of its time
GRACE = 75  # readings after an untaught stretch in which an alarm is late, not false


class Trial(NamedTuple):
    name: str
    alphabet: Alphabet
    training: list[Window]
    test: list[Window]
    run: Window
    labels: np.ndarray  # of the run's readings


def labels_of(data: DataSet) -> np.ndarray:
    return np.concatenate([np.full(len(w.symbols), w.label or "") for w in data.windows])


def trials() -> Iterator[Trial]:
    test, live = runs(BEHAVIOURS, 50, 150, 910_000), stream(list(BEHAVIOURS), 2, 920_000)
    for minutes in (20, 5):
        yield Trial(
            f"Our simulator, {minutes} min", ROOM, runs(BEHAVIOURS, minutes, 300, 900_000), test, *live
        )
    for minutes in (20, 5):
        training = read(DATA / f"tracks/room/train_{minutes}min.csv")
        tested, streamed = (
            read(DATA / f"tracks/room/{name}.csv", ReadOptions(motion=True), training.alphabet)
            for name in ("test", "stream")
        )
        name = f"`tracks/room`, {minutes} min"
        yield Trial(
            name, training.alphabet, training.labelled, tested.labelled, streamed.runs[0], labels_of(streamed)
        )


def flagged(model: Model, windows: Sequence[Window]) -> np.ndarray:
    return np.array([not answer.known for answer in classify(model, windows)])


def alarms(model: Model, run: Window, new: np.ndarray) -> tuple[list[float], int]:
    """The seconds from the start of each `new` stretch to the alarm, and the number of false alarms."""
    verdicts = Recogniser(model).steps(run.symbols, run.positions)
    on = np.array([verdict.behaviour == UNKNOWN for verdict in verdicts])
    stretches = np.flatnonzero(np.diff(new, prepend=False, append=False)).reshape(-1, 2)
    delays = [(on[a:b].argmax() + 1) / RATE if on[a:b].any() else np.inf for a, b in stretches]
    raised = np.flatnonzero(on[1:] & ~on[:-1]) + 1
    return delays, sum(not new[max(0, at - GRACE) : at + 1].any() for at in raised)


def left_out(trial: Trial, given: str) -> list[str]:
    truth, caught, false, delays, false_alarms = np.array([w.label for w in trial.test]), {}, [], [], 0
    for name in sorted(set(truth.tolist()) - set(ALIKE)):
        model = learn([w for w in trial.training if w.label != name], trial.alphabet, input=given)
        unknown = flagged(model, trial.test)
        caught[name] = unknown[truth == name].mean()
        false.append(unknown[truth != name].mean())
        own, wrong = alarms(model, trial.run, trial.labels == name)
        delays, false_alarms = delays + own, false_alarms + wrong
    missed = ", ".join(f"{name} {share:.0%}" for name, share in caught.items() if share < 0.9)
    hours = sum((trial.labels != name).sum() for name in caught) / RATE / 3600
    delay = np.median(delays)
    return [
        trial.name + ", tokens" * (given == "tokens"),
        f"{np.mean(list(caught.values())):.0%}",
        missed if given == "motion" else "",
        f"{np.mean(false):.1%} ({max(false):.1%})",
        f"{delay:.0f} s" if np.isfinite(delay) else "none",
        f"{false_alarms / hours:.1f}",
    ]


def confused(trial: Trial) -> str:
    """The pair that is most often mixed up when everything is taught."""
    answers = classify(learn(trial.training, trial.alphabet), trial.test)
    pairs = [(str(w.label), answer.behaviour) for w, answer in zip(trial.test, answers, strict=True)]
    worst = max((pair for pair in pairs if pair[0] != pair[1]), key=pairs.count)
    share = pairs.count(worst) / sum(label == worst[0] for label, _ in pairs)
    return f"{share:.0%} of {worst[0]} taken for {worst[1]}"


def strangers(simulated: Sequence[Trial]) -> Iterator[list[str]]:
    models = [learn(trial.training, ROOM) for trial in simulated]
    moving = [name for name in BEHAVIOURS if name != "standing_still"]
    tests = {name: runs([name], 50, 150, 930_000) for name in NEW}
    for name, windows in (tests | {"three times as fast": runs(moving, 10, 150, 940_000, faster=3)}).items():
        yield [name, *(f"{flagged(model, windows).mean():.0%}" for model in models)]


def real() -> Iterator[list[str]]:
    for name, file in (("Rats", "tracks/rats/train.csv"), ("Charades", "charades/tracks.csv")):
        data = read(DATA / file)
        windows = [replace(window, recording=window.part) for window in data.labelled]
        yield [name, f"{cross_validate(windows, data.alphabet).unknown_rate:.1%}"]


def main() -> None:
    each = list(trials())
    print_table(
        (
            "Taught",
            "Left out: `unknown`",
            "Under 90%",
            "Taught: `unknown` (worst)",
            "Alarm",
            "False alarms an hour",
        ),
        (
            left_out(trial, given)
            for given, some in (("motion", each), ("tokens", each[::2]))
            for trial in some
        ),
    )
    print_table(("Taught", "Commonest mistake with all taught"), ([t.name, confused(t)] for t in each[::2]))
    print_table(("Never taught", "From 20 min", "From 5 min"), strangers(each[:2]))
    print_table(("Real tracks, cross-validated", "`unknown`"), real())


if __name__ == "__main__":
    main()

"""`induce` beside Aleph on the four tasks of the benchmark data. SWI-Prolog scores both on held-out examples.

python -m benchmarks.induction [--aleph path/to/aleph.pl]
"""

import argparse
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import DATA, LAB, Run, print_table, run

TASKS = ("zendo1", "trains2", "imdb3", "sorter")
REPEATS = 3

# Counts the answers for the examples of a file, or for all moves of each board of the sorter.
_SCORER = r"""
load(File) :- read_file_to_terms(File, Terms, []), forall((member(T, Terms), T \= (:- _)), assertz(T)).
proved(File) :- read_file_to_terms(File, Goals, []), length(Goals, All),
    aggregate_all(count, (member(G, Goals), once(G)), Proved), format("~d ~d~n", [Proved, All]).
board(X, B) :- sub_atom(X, Before, _, _, x), sub_atom(X, 0, Before, _, B).
all_moves :- setof(c(X, Y, Z), E^(position(E, X, Y, Z) ; free_position(X, Y, Z)), Cells),
    findall(move(X, Y, Z, U, V, W),
        (member(c(X, Y, Z), Cells), board(X, B), member(c(U, V, W), Cells), board(U, B)), Moves),
    length(Moves, All), aggregate_all(count, (member(M, Moves), once(M)), Proved),
    format("~d ~d~n", [Proved, All]).
"""


def score(task: Path, theory: str) -> tuple[float, float]:
    """Accuracy and F1 on the task's test files."""
    whole_boards = (task.parent / "test.b").exists()
    with tempfile.TemporaryDirectory() as folder:
        scorer, rules = Path(folder, "scorer.pl"), Path(folder, "theory.pl")
        scorer.write_text(_SCORER)
        rules.write_text(theory)
        goal = "load('test.b')" if whole_boards else f"load('{task.name}')"
        goal += f", consult('{rules}'), proved('test.f'), " + (
            "all_moves" if whole_boards else "proved('test.n')"
        )
        output = run("swipl", "-q", "-g", goal, "-t", "halt", scorer, cwd=task.parent).output
    hits, positives, false_alarms, negatives = map(int, output.split())
    if whole_boards:
        false_alarms, negatives = false_alarms - hits, negatives - positives
    accuracy = (hits + negatives - false_alarms) / (positives + negatives)
    return accuracy, 2 * hits / (hits + false_alarms + positives)


def run_aleph(aleph: Path, task: Path) -> Run:
    with tempfile.NamedTemporaryFile("r", suffix=".pl") as rules:
        goal = f"read_all({task.stem}), induce, write_rules('{rules.name}')"
        measured = run("swipl", "-q", "-g", goal, "-t", "halt", aleph, cwd=task.parent)
        return measured._replace(output=rules.read())


def rows(aleph: Path | None) -> Iterator[list[str]]:
    for name in TASKS:
        task = DATA / "ilp" / name / f"{name}.b"
        ours = [run(*LAB, "induce", task) for _ in range(REPEATS)]
        seconds = statistics.median(each.cpu_seconds for each in ours)
        row = [f"`{name}`", *_cells(task, ours[0].output, seconds)]
        if aleph:
            theirs = run_aleph(aleph, task)
            row += [*_cells(task, theirs.output, theirs.cpu_seconds), f"{theirs.cpu_seconds / seconds:.1f}"]
        yield row


def _cells(task: Path, theory: str, seconds: float) -> list[str]:
    accuracy, f1 = score(task, theory)
    return [f"{accuracy:.2%}", f"{f1:.3f}", f"{seconds:.2f} s"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--aleph", type=lambda path: Path(path).resolve(), help="Aleph 5 for SWI-Prolog")
    aleph = parser.parse_args().aleph
    header = ["Task", "Accuracy", "F1", "CPU"]
    print_table(header + ["Aleph: accuracy", "F1", "CPU", "Times Aleph's speed"] * bool(aleph), rows(aleph))


if __name__ == "__main__":
    main()

"""`induce` beside Aleph. SWI-Prolog scores both printed theories on held-out examples.

python -m benchmarks.induction [TASK...] [--aleph aleph_orig.pl] [--sml SML-Bench] [--popper Popper]
"""

import argparse
import statistics
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import LAB, print_table, run
from benchmarks.induction_tasks import UNSEEN, families, tasks

ALEPH_SECONDS = 30  # of CPU time. Aleph is then stopped, and scored on the clauses that it has

# Counts the answers for the examples of a file, or for all moves of each board of the sorter.
_SCORER = r"""
load(File) :- read_file_to_terms(File, Terms, []),
    forall((member(T, Terms), T \= (:- _)), catch(assertz(T), _, true)).
proves(G) :- catch(call_with_inference_limit(once(G), 1000000, R), _, fail), R \== inference_limit_exceeded.
count(Goals) :- length(Goals, All), aggregate_all(count, (member(G, Goals), proves(G)), Proved),
    format("~d ~d~n", [Proved, All]).
proved(File) :- read_file_to_terms(File, Goals, []), count(Goals).
board(X, B) :- sub_atom(X, Before, _, _, x), sub_atom(X, 0, Before, _, B).
all_moves :- setof(c(X, Y, Z), E^(position(E, X, Y, Z) ; free_position(X, Y, Z)), Cells),
    findall(move(X, Y, Z, U, V, W),
        (member(c(X, Y, Z), Cells), board(X, B), member(c(U, V, W), Cells), board(U, B)), Moves),
    count(Moves).
:- op(500, fy, #).
"""
_ALEPH = """
watch(Main) :- repeat, sleep(0.5), thread_statistics(Main, cputime, T), T > {seconds}, !,
    ignore(catch(write_rules('{rules}'), _, true)), halt.
go :- thread_create(watch(main), _, [detached(true)]), read_all('{task}'), induce, write_rules('{rules}').
"""


class Result(NamedTuple):
    accuracy: float
    f1: float
    seconds: float  # CPU time of the whole command


def score(task: Path, theory: str) -> tuple[float, float]:
    """Accuracy and F1 on the task's test files."""
    whole_boards = (task.parent / "test.b").exists()
    with tempfile.TemporaryDirectory() as folder:
        scorer, rules = Path(folder, "scorer.pl"), Path(folder, "theory.pl")
        scorer.write_text(_SCORER)
        rules.write_text(theory)
        goal = f"load('{'test.b' if whole_boards else task.name}'), consult('{rules}'), proved('test.f'), "
        goal += "all_moves" if whole_boards else "proved('test.n')"
        command = ["swipl", "-q", "-g", goal, "-t", "halt", str(scorer)]
        output = subprocess.run(command, cwd=task.parent, capture_output=True, check=True).stdout
    hits, positives, false_alarms, negatives = map(int, output.split())
    if whole_boards:
        false_alarms, negatives = false_alarms - hits, negatives - positives
    accuracy = (hits + negatives - false_alarms) / (positives + negatives)
    return accuracy, 2 * hits / (hits + false_alarms + positives)


def run_ours(task: Path) -> Result:
    measured = run(*LAB, "induce", task)
    return Result(*score(task, measured.output), measured.cpu_seconds)


def run_aleph(aleph: Path, task: Path) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        rules, script = Path(folder, "theory.pl"), Path(folder, "go.pl")
        rules.touch()
        script.write_text(_ALEPH.format(seconds=ALEPH_SECONDS, rules=rules, task=task.stem))
        measured = run("swipl", "-q", "-g", "go", "-t", "halt", aleph, script, cwd=task.parent)
        return Result(*score(task, rules.read_text()), measured.cpu_seconds)


def rows(chosen: Sequence[Path], aleph: Path | None) -> Iterator[list[str]]:
    results = {}
    for task in chosen:
        results[task.stem] = [run_ours(task), *([run_aleph(aleph, task)] if aleph else [])]
        yield [f"`{task.stem}`" + " (unseen)" * (task.stem in UNSEEN), *_cells(results[task.stem])]
    for title, names in (("All", results.keys()), ("Unseen", results.keys() & UNSEEN)):
        if names:
            yield [
                f"{title} {len(names)}",
                *_cells([*map(_mean, zip(*map(results.get, names), strict=True))]),
            ]


def _family_row(task: Path) -> list[str]:
    runs = [run(*LAB, "induce", task) for _ in range(5)]
    theory = " ".join(line.strip() for line in runs[0].output.splitlines() if not line.startswith("%"))
    return [f"`{task.stem}`", f"{statistics.median(each.cpu_seconds for each in runs):.2f} s", theory.strip()]


def _mean(results: Sequence[Result]) -> Result:
    accuracies, f1s, seconds = zip(*results, strict=True)
    return Result(statistics.mean(accuracies), statistics.mean(f1s), statistics.geometric_mean(seconds))


def _cells(results: Sequence[Result]) -> list[str]:
    cells = [cell for r in results for cell in (f"{r.accuracy:.1%}", f"{r.f1:.2f}", f"{r.seconds:.2f} s")]
    return cells + [f"{theirs.seconds / results[0].seconds:.1f}" for theirs in results[1:]]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="TASK", help="by default, all")
    parser.add_argument("--aleph", type=lambda path: Path(path).resolve(), help="Aleph 5 for SWI-Prolog")
    parser.add_argument("--sml", type=Path, help="a checkout of SmartDataAnalytics/SML-Bench")
    parser.add_argument("--popper", type=Path, help="a checkout of logic-and-learning-lab/Popper")
    given = parser.parse_args()
    header = ["Task", "Accuracy", "F1", "CPU"]
    header += ["Aleph: accuracy", "F1", "CPU", "Times Aleph's speed"] * bool(given.aleph)
    with tempfile.TemporaryDirectory() as folder:
        found = tasks(Path(folder), given.sml, given.popper)
        chosen = [task for task in found if not given.names or task.stem in given.names]
        print_table(header, rows(chosen, given.aleph))
        print_table(["Task", "CPU", "Theory"], map(_family_row, families(Path(folder))))


if __name__ == "__main__":
    main()

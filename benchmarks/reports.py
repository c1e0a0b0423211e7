"""What a report adds to its command, in time and size: python -m benchmarks.reports"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import DATA, LAB, print_table, run

RECORDINGS = {"short.csv": (5, 0), "other.csv": (5, 1), "long.csv": (96, 2)}  # minutes a behaviour, seed
VERBS = DATA / "charades"


def jobs() -> Iterator[tuple[str, list[object]]]:
    yield "`learn`, 25 minutes", ["learn", "short.csv", "-o", "model.json"]
    yield "`evaluate`, 25 minutes", ["evaluate", "model.json", "other.csv"]
    yield "`cross-validate`, 25 minutes", ["cross-validate", "short.csv"]
    yield "`segment`, 25 minutes", ["segment", "model.json", "other.csv"]
    yield "`learn`, 8 hours", ["learn", "long.csv", "-o", "long.json"]
    yield "`evaluate`, 8 hours", ["evaluate", "model.json", "long.csv"]
    yield "`segment`, 8 hours", ["segment", "model.json", "long.csv"]
    if VERBS.is_dir():
        yield "`learn`, 32 behaviours", ["learn", VERBS / "verbs32_quad_train.tsv", "-o", "verbs.json"]
        yield "`evaluate`, 32 behaviours", ["evaluate", "verbs.json", VERBS / "verbs32_quad_test.tsv"]
    yield "`explore`, 400 attempts", ["explore", "--attempts", 400]


def measure(folder: Path, name: str, command: list[object]) -> list[str]:
    alone = run(*LAB, *command, cwd=folder)
    reported = run(*LAB, *command, "--report", "report.html", cwd=folder)
    size = (folder / "report.html").stat().st_size
    return [name, f"{alone.cpu_seconds:.1f}", f"{reported.cpu_seconds:.1f}", f"{size / 1000:,.0f}"]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, (minutes, seed) in RECORDINGS.items():
            run(*LAB, "simulate", "-o", file, "--minutes", minutes, "--seed", seed, cwd=folder)
        print_table(
            ["Command", "CPU alone (s)", "CPU with `--report` (s)", "Report (kB)"],
            (measure(folder, *job) for job in jobs()),
        )


if __name__ == "__main__":
    main()

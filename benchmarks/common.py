"""What the benchmarks share: the data folder, timing a whole command, and printing a table."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

DATA = Path(os.environ.get("INDUCTION_LAB_DATA", Path(__file__).parents[2] / "shared" / "data"))
LAB = [sys.executable, "-m", "induction_lab"]


class Run(NamedTuple):
    seconds: float  # wall clock, start-up included
    cpu_seconds: float
    megabytes: float  # peak resident memory; Linux counts at least what the caller held when it forked
    output: str


def run(*command: object, cwd: Path | None = None) -> Run:
    """Run a command to its end, and measure it."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, cwd=cwd)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        output.seek(0)
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, a row as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)

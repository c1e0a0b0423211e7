"""Options and output that the commands share."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
RoomOption = Annotated[
    Path | None, typer.Option("--room", metavar="FILE.yaml", help="Another size, grid or set of robots.")
]
SeedOption = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
ReportOption = Annotated[
    Path | None, typer.Option("--report", metavar="FILE.html", help="Also write a report with pictures.")
]


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, allow_nan=False))


def note(message: str) -> None:
    """Tell the user something that is not the result."""
    print(message, file=sys.stderr)


@contextmanager
def progress(description: str) -> Iterator[Callable[[float, float], None]]:
    """Yield `advance(done, total)`. A bar appears on a terminal once the work has taken half a second."""
    start = time.monotonic()
    bar: Any = None
    with ExitStack() as stack:

        def advance(done: float, total: float) -> None:
            nonlocal bar
            if bar is None:
                if time.monotonic() - start < 0.5 or not sys.stderr.isatty():
                    return
                from rich.console import Console
                from rich.markup import escape
                from rich.progress import Progress

                bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
                stack.enter_context(bar).add_task(escape(description))
            bar.update(bar.task_ids[0], completed=done, total=total)

        yield advance

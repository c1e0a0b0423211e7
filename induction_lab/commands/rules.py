"""Learning rules from Progol and Aleph files."""

import gc
from pathlib import Path
from typing import Annotated

import typer

from induction_lab.commands.common import SeedOption, note, progress

app = typer.Typer()


@app.command()
def induce(
    task: Annotated[
        Path,
        typer.Argument(
            metavar="TASK", help="Modes and background, with the examples inside or in TASK.f and TASK.n."
        ),
    ],
    effort: Annotated[int, typer.Option(min=1, max=1000, help="Search this many times as long.")] = 1,
    seed: SeedOption = 0,
) -> None:
    """Learn Prolog clauses from Progol or Aleph files.

    Prints only Prolog, with each clause in English as a % comment.
    """
    from cospal_agent.ilp.inducer import induction
    from cospal_agent.ilp.task import read_task

    gc.disable()  # facts hold no cycles, and to look for some would take a third of the time
    problem = read_task(task)
    gc.freeze()
    gc.enable()
    for message in problem.notes:
        note(f"warning: {message}")
    with progress("Searching") as advance:
        results = induction.induce(problem, seed, effort, advance)
    if any(result.truncated for result in results):
        note(f"warning: {task}: some clauses were not tried, because their variables have too many values")
    print("\n".join(result.text for result in results), end="")

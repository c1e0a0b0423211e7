"""Learning rules from Progol and Aleph files."""

from pathlib import Path
from typing import Annotated

import typer

from induction_lab.commands.common import SeedOption, note

app = typer.Typer()


@app.command()
def induce(
    task: Annotated[
        Path,
        typer.Argument(
            metavar="TASK.b", help="Modes and ground facts. TASK.f and TASK.n beside it hold the examples."
        ),
    ],
    seed: SeedOption = 0,
) -> None:
    """Learn Prolog clauses from Progol or Aleph files.

    Prints only Prolog, with each clause in English as a % comment.
    """
    from cospal_agent.ilp import induction
    from cospal_agent.ilp.printing import WrittenClause, comment, program
    from cospal_agent.ilp.task import read_task

    problem = read_task(task)
    for message in problem.notes:
        note(f"warning: {message}")
    result = induction.induce(problem, seed)
    if result.truncated:
        note(f"warning: {task}: some clauses were not tried, because their variables have too many values")
    print(program([WrittenClause(clause, problem.bias) for clause in result.clauses], problem.bias))
    print(
        comment(
            "Covers {} of {} positive and {} of {} negative examples.".format(
                *result.positives, *result.negatives
            )
        )
    )

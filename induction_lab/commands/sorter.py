"""`explore` and `solve`: the shape sorter, in the grid world."""

import re
from contextlib import ExitStack, closing
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from induction_lab.commands.common import JsonOption, ReportOption, SeedOption, note, print_json, progress
from lab_common.errors import InputError
from lab_common.outputs import REPORT, TRIAL_LOG, check_outputs

if TYPE_CHECKING:
    from cospal_agent.exploration import Exploration
    from cospal_agent.games.sorter.board import Board

app = typer.Typer()

ATTEMPTS = 2000


class Strategy(StrEnum):
    CURIOUS = "curious"
    BOOTSTRAP = "bootstrap"
    PASSIVE = "passive"


class SorterName(StrEnum):
    PAPER = "paper"
    NO_STACKING = "no-stacking"
    SAME_ROW = "same-row"


BoardOption = Annotated[
    Path | None, typer.Option("--board", metavar="FILE.yaml", help="Use this board instead of random ones.")
]
ShapeOption = Annotated[
    str | None, typer.Option("--shape", metavar="XxYxZ", help="Cells of a random board.  [default: 3x8x5]")
]
SorterOption = Annotated[SorterName, typer.Option(help="The true rules, which the agent is not told.")]
ModesOption = Annotated[
    Path | None, typer.Option("--modes", metavar="FILE", help="Progol modes to use instead of the paper's.")
]


@app.command()
def explore(
    strategies: Annotated[
        list[Strategy] | None,
        typer.Option(
            "--strategy",
            metavar="NAME",
            help="curious (the default), bootstrap or passive; repeat it to compare.",
        ),
    ] = None,
    attempts: Annotated[
        int, typer.Option(min=1, help="Stop after this many, or when curious has nothing left to test.")
    ] = ATTEMPTS,
    log: Annotated[
        Path | None,
        typer.Option("--log", "-o", metavar="FILE.jsonl", help="Keep the trials here, and resume from them."),
    ] = None,
    board_file: BoardOption = None,
    shape: ShapeOption = None,
    sorter: SorterOption = SorterName.PAPER,
    fixed: Annotated[
        bool, typer.Option("--fixed", help="Moves leave the board as it is, as in the paper.")
    ] = False,
    noise: Annotated[
        float, typer.Option(min=0, max=0.5, help="The share of outcomes to report wrongly.")
    ] = 0.0,
    modes: ModesOption = None,
    seed: SeedOption = 0,
    report: ReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Learn the shape sorter's rules by trying moves, and print them as Prolog."""
    from cospal_agent import exploration
    from cospal_agent.grid_world import SORTERS, GridWorld
    from cospal_agent.running.session import Session, resumed_seed
    from cospal_agent.running.trial_log import TrialLog

    chosen = list(dict.fromkeys(strategies or [Strategy.CURIOUS]))
    if log and len(chosen) > 1:
        raise InputError("--log takes one strategy: the second would start from the trials of the first")
    check_outputs((log, TRIAL_LOG), (report, REPORT))
    board, cells = _board_and_shape(board_file, shape)
    rules = SORTERS[sorter]
    unseen = exploration.unseen_worlds(cells, rules)
    runs = []
    for strategy in chosen:
        with ExitStack() as stack:
            trials = stack.enter_context(closing(TrialLog(log, _world_name(sorter)))) if log else None
            earlier = trials.earlier if trials else []
            if earlier:
                note(f"resuming from {len(earlier)} trials in {log}")
            run_seed = resumed_seed(seed, earlier)
            world = GridWorld(board, shape=cells, seed=run_seed, fixed=fixed, rules=rules, noise=noise)
            session = Session(world, strategy.value, run_seed, modes, earlier, trials)
            advance = stack.enter_context(progress(strategy))
            runs.append(exploration.explore(session, attempts, unseen, seed, advance))
        _print_run(runs[-1], as_json)
    if report:
        from induction_lab.reports.exploration import write_exploration_report

        write_exploration_report(report, runs)


@app.command()
def solve(
    log: Annotated[
        Path | None,
        typer.Argument(
            metavar="[LOG]", help="Trials from `explore --log` or from the node. Without them, explore first."
        ),
    ] = None,
    board_file: BoardOption = None,
    shape: ShapeOption = None,
    sorter: SorterOption = SorterName.PAPER,
    modes: ModesOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Put every piece that can go into a hole there, by learned rules alone.

    The exit status is 1 if a piece is left beside an empty hole of its outline.
    """
    from random import Random

    from cospal_agent import solving
    from cospal_agent.games.sorter.random_boards import random_board
    from cospal_agent.grid_world import SORTERS, GridWorld
    from cospal_agent.running.session import Session
    from cospal_agent.running.trial_log import read_log

    board, cells = _board_and_shape(board_file, shape)
    earlier = read_log(log) if log else []
    if log and not any(entry.legal for entry in earlier):
        raise InputError(f"{log}: holds no legal move to learn a rule from; explore for longer")
    world = GridWorld(seed=seed, rules=SORTERS[sorter])
    session = Session(world, seed=seed, modes=modes, earlier=earlier)
    if not log:
        while not session.finished and session.tally.attempts < ATTEMPTS:
            session.step()
        note(f"no log was given, so the rules were learned first, in {session.tally.attempts} attempts")
    world.board = board or random_board(Random(seed), cells, solvable=True)
    solution = solving.solve(world, session)
    if as_json:
        print_json({**solution.to_json(), "steps": [step._asdict() for step in solution.steps]})
    else:
        for number, step in enumerate(solution.steps, 1):
            print(f"{number:3}. {step}")
        print(solution)
        for piece, why in solution.left.items():
            print(f"{piece} stays out: {why}")
    if not solution.complete:
        raise typer.Exit(1)


def _board_and_shape(
    board_file: Path | None, shape: str | None
) -> tuple["Board | None", tuple[int, int, int]]:
    from cospal_agent.games.sorter.board import PAPER_SHAPE, Board, check_shape

    if board_file and shape:
        raise InputError("give --board or --shape, not both: a board file has its own shape")
    if board_file:
        board = Board.load(board_file)
        return board, board.shape
    if not shape:
        return None, PAPER_SHAPE
    if not (sizes := re.fullmatch(r"(\d{1,9})[x, ]+(\d{1,9})[x, ]+(\d{1,9})", shape.strip().lower())):
        raise InputError(f"--shape: write three numbers of cells, such as 3x8x5, not {shape!r}")
    cells = int(sizes[1]), int(sizes[2]), int(sizes[3])
    check_shape(cells)
    return None, cells


def _world_name(sorter: SorterName) -> str:
    return "grid" if sorter == SorterName.PAPER else f"grid/{sorter}"


def _print_run(run: "Exploration", as_json: bool) -> None:
    result = run.result
    if as_json:
        about = {name: getattr(run, name) for name in ("strategy", "seed", "legal", "finished", "seconds")}
        print_json({**about, **result._asdict(), "theory": run.theory.to_prolog()})
        return
    ending = "nothing left to test" if run.finished else "stopped"
    print(f"% {run.strategy}: {ending} after {run.attempts} attempts, {run.legal} of them legal.")
    print(
        f"% On {len(run.unseen)} unseen boards: {result.wrong_moves:g} wrong moves a board, precision "
        f"{result.precision:.3f}, recall {result.recall:.3f}, accuracy {result.accuracy:.3%}."
    )
    print(run.theory.to_prolog().rstrip())

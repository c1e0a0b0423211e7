"""`explore` and `solve`: the shape sorter and other games, simulated."""

import re
import textwrap
from contextlib import ExitStack, closing
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from induction_lab.commands.common import JsonOption, ReportOption, SeedOption, note, print_json, progress
from lab_common.errors import InputError
from lab_common.outputs import REPORT, TRIAL_LOG, Kind, check_outputs, write_output

if TYPE_CHECKING:
    from cospal_agent.exploration import Exploration
    from cospal_agent.games.simulation import Simulation

app = typer.Typer()

ATTEMPTS = 2000
DOMAIN = Kind("a PDDL domain", "; Learned by induction-lab")


class Strategy(StrEnum):
    CURIOUS = "curious"
    BOOTSTRAP = "bootstrap"
    PASSIVE = "passive"


class SorterName(StrEnum):
    PAPER = "paper"
    NO_STACKING = "no-stacking"
    SAME_ROW = "same-row"


GameOption = Annotated[
    str,
    typer.Option(
        "--game", metavar="NAME", help="sorter, hanoi, stacking, DOMAIN.pddl, FILE.py:CLASS or MODULE:CLASS."
    ),
]
ProblemOption = Annotated[
    Path | None, typer.Option("--problem", metavar="FILE.pddl", help="The problem for a PDDL domain.")
]
TurningOption = Annotated[
    bool | None,
    typer.Option(
        "--turning/--moves-only",
        help="Whether the sorter's pieces can be turned; in the paper they cannot.  "
        "[default: as in the log, or else turning]",
        show_default=False,
    ),
]
BoardOption = Annotated[
    Path | None, typer.Option("--board", metavar="FILE.yaml", help="Use this board instead of random ones.")
]
ShapeOption = Annotated[
    str | None, typer.Option("--shape", metavar="XxYxZ", help="Cells of a random board.  [default: 3x8x5]")
]
SorterOption = Annotated[SorterName, typer.Option(help="The true rules, which the agent is not told.")]
ModesOption = Annotated[
    Path | None,
    typer.Option("--modes", metavar="FILE", help="Progol modes to use instead of the game's own."),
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
    game: GameOption = "sorter",
    problem: ProblemOption = None,
    board_file: BoardOption = None,
    shape: ShapeOption = None,
    sorter: SorterOption = SorterName.PAPER,
    turning: TurningOption = None,
    fixed: Annotated[
        bool, typer.Option("--fixed", help="Moves only, which leave the board as it is, as in the paper.")
    ] = False,
    noise: Annotated[
        float, typer.Option(min=0, max=0.5, help="The share of outcomes to report wrongly.")
    ] = 0.0,
    modes: ModesOption = None,
    seed: SeedOption = 0,
    pddl: Annotated[
        Path | None,
        typer.Option("--pddl", metavar="FILE.pddl", help="Also write the rules as a PDDL domain."),
    ] = None,
    durative: Annotated[
        bool, typer.Option("--durative", help="Give that domain durative actions, for PlanSys2.")
    ] = False,
    report: ReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Learn a game's rules by trying actions, and print them in words and as Prolog."""
    from cospal_agent import exploration
    from cospal_agent.running.session import Session, resumed_seed, with_turning
    from cospal_agent.running.trial_log import TrialLog

    chosen = list(dict.fromkeys(strategies or [Strategy.CURIOUS]))
    if (log or pddl) and len(chosen) > 1:
        raise InputError(f"{'--log' if log else '--pddl'} takes one strategy: the file holds one run")
    check_outputs((log, TRIAL_LOG), (report, REPORT), (pddl, DOMAIN))
    simulation = replace(_simulation(game, problem, board_file, shape, sorter), fixed=fixed, noise=noise)
    runs = []
    for strategy in chosen:
        with ExitStack() as stack:
            trials = stack.enter_context(closing(TrialLog(log, simulation.world_name()))) if log else None
            earlier = trials.earlier if trials else []
            simulation = replace(simulation, turning=not fixed and with_turning(turning, earlier, modes))
            cases = exploration.cases_of(simulation)
            run_seed = resumed_seed(seed, earlier)
            session = Session(simulation.make(run_seed), strategy.value, run_seed, modes, earlier, trials)
            for message in session.notes:
                note(message)
            if earlier:
                note(f"resuming from {session.tally.attempts} trials in {log}")
            advance = stack.enter_context(progress(strategy))
            runs.append(exploration.explore(session, attempts, cases, seed, advance))
        _print_run(runs[-1], as_json)
    if pddl:
        write_output(pddl, DOMAIN, runs[0].session.theory.to_pddl(durative))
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
    game: GameOption = "sorter",
    problem: ProblemOption = None,
    goals: Annotated[
        list[str] | None,
        typer.Option(
            "--goal", metavar="FACT", help="Reach this, such as 'on a b', instead; may be repeated."
        ),
    ] = None,
    board_file: BoardOption = None,
    shape: ShapeOption = None,
    sorter: SorterOption = SorterName.PAPER,
    turning: TurningOption = None,
    modes: ModesOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Reach the game's goal by learned rules alone. The sorter's is every piece in a hole that it can enter.

    The exit status is 1 if the goal is not reached.
    """
    from cospal_agent import solving
    from cospal_agent.games.choice import read_goal
    from cospal_agent.running.session import Session, with_turning
    from cospal_agent.running.trial_log import read_log

    earlier = read_log(log, note) if log else []
    if log and not any(entry.legal for entry in earlier):
        raise InputError(f"{log}: holds no legal move to learn a rule from; explore for longer")
    simulation = _simulation(game, problem, board_file, shape, sorter)
    simulation = replace(simulation, turning=with_turning(turning, earlier, modes))
    puzzle = simulation.puzzle(seed)
    session = Session(simulation.practice(seed), seed=seed, modes=modes, earlier=earlier)
    for message in session.notes:
        note(message)
    goal = read_goal(goals, puzzle) if goals else None
    if not (goal or solving.has_goal(puzzle)):
        raise InputError(f"{game} has no goal of its own: give one with --goal")
    if not any(entry.legal and entry.after for entry in earlier):
        while not session.finished and session.tally.attempts < len(earlier) + ATTEMPTS:
            session.step()
        why = "the log does not show what actions do" if log else "no log was given"
        note(f"{why}, so the rules were learned first, in {session.tally.attempts - len(earlier)} attempts")
    solution = solving.solve(puzzle, session, goal)
    summary = solution.to_json()
    if as_json:
        print_json({**summary, "steps": [step.to_json() for step in solution.steps]})
    else:
        for number, step in enumerate(solution.steps, 1):
            print(f"{number:3}. {step}")
        print(solution)
        for left in summary.get("left", ()):
            print(f"{left['piece']} stays out: {left['why']}")
    if not solution.complete:
        raise typer.Exit(1)


def _simulation(
    game: str, problem: Path | None, board_file: Path | None, shape: str | None, sorter: SorterName
) -> "Simulation":
    from cospal_agent.games.simulation import Simulation
    from cospal_agent.games.sorter.board import Board

    board = Board.load(board_file) if board_file else None
    cells = _cells(shape) if shape else None
    return Simulation(game, problem, board, cells, sorter.value)


def _cells(shape: str) -> tuple[int, int, int]:
    from cospal_agent.games.sorter.board import check_shape

    if not (sizes := re.fullmatch(r"(\d{1,9})[x, ]+(\d{1,9})[x, ]+(\d{1,9})", shape.strip().lower())):
        raise InputError(f"--shape: write three numbers of cells, such as 3x8x5, not {shape!r}")
    cells = int(sizes[1]), int(sizes[2]), int(sizes[3])
    check_shape(cells)
    return cells


def _print_run(run: "Exploration", as_json: bool) -> None:
    session, result = run.session, run.result
    attempts, legal, theory = session.tally.attempts, session.tally.legal, session.theory
    if as_json:
        about = {"strategy": session.strategy, "seed": run.seed, "attempts": attempts, "legal": legal}
        about |= {
            "finished": session.finished,
            "seconds": run.seconds,
            **(result._asdict() if result else {}),
        }
        print_json({**about, "sentences": theory.sentences(), "theory": theory.to_prolog()})
        return
    ending = "nothing left to test" if session.finished else "stopped"
    print(f"% {session.strategy}: {ending} after {attempts} attempts, {legal} of them legal.")
    if result:
        where, one = ("unseen boards", "board") if run.is_sorter else ("states of random play", "state")
        precision = "undefined" if result.precision is None else f"{result.precision:.3f}"
        print(
            f"% On {len(run.cases)} {where}: {result.wrong_moves:g} wrong moves a {one}, precision "
            f"{precision}, recall {result.recall:.3f}, accuracy {result.accuracy:.3%}."
        )
    for sentence in theory.sentences():
        print("%\n" + textwrap.fill(sentence, 100, initial_indent="% ", subsequent_indent="% "))
    print(f"\n{theory.to_prolog().rstrip()}")

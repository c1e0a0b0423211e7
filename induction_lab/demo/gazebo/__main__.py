"""The command behind `make gazebo`."""

import os
import signal
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Annotated

import typer

from cospal_agent import Agent, Trial
from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.solving import solve
from cospal_agent.world import Interrupted
from induction_lab.demo.gazebo.exam import examine, explore
from induction_lab.demo.gazebo.node import GazeboLab
from lab_common.errors import InputError, describe


def main(
    config: Annotated[Path, typer.Argument(help="The parameters: config/gazebo.yaml.")],
    board: Annotated[Path, typer.Argument(help="A board, such as config/turned_board.yaml.")],
    attempts: Annotated[int, typer.Option(min=1, help="Explore for at most this many attempts.")] = 500,
    fresh: Annotated[int, typer.Option(min=0, help="Then try the theory on this many.")] = 100,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the agent, and where the camera hangs.")] = 0,
    camera: Annotated[bool, typer.Option("--camera/--poses", help="What the agent sees by.")] = True,
    speed: Annotated[float, typer.Option(help="The real-time factor to aim for.")] = 8.0,
    window: Annotated[bool, typer.Option(help="Open Gazebo's window.")] = bool(os.environ.get("DISPLAY")),
) -> None:
    """Learn the sorter's rules with the arm in Gazebo, test them, and finish the board."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    typer.echo("Starting Gazebo. The arm will first look under the stacks." if camera else "Starting Gazebo.")
    try:
        lab = GazeboLab(config, board, seed if camera else None, seed, speed=speed, window=window)
        with suppress(KeyboardInterrupt), lab:
            if camera:
                typer.echo(f"The camera's picture is at {lab.serve_page()}")
            _tell(lab, attempts, fresh, seed, camera)
    except (InputError, Interrupted, OSError) as error:
        typer.echo(f"error: {error if isinstance(error, Interrupted) else describe(error)}", err=True)
        raise typer.Exit(2) from None


def _tell(lab: GazeboLab, attempts: int, fresh: int, seed: int, camera: bool) -> None:
    game = SorterGame(lab.world)
    agent, last_surprise = Agent(game, seed=seed), 0
    typer.echo("\nExploring:")
    for number, trial in enumerate(explore(agent, attempts), 1):
        last_surprise = last_surprise if trial.predicted == trial.legal else number
        _show(number, trial, game, trial.predicted == trial.legal)
    typer.echo("\n" + "\n".join(agent.theory.sentences()))

    if camera:
        lab.call("knock")
    typer.echo(f"\nFresh attempts{', with the camera knocked to another place' * camera}:")
    predicted = 0
    for number, (trial, is_right) in enumerate(examine(game, agent, fresh, Random(seed)), 1):
        predicted += is_right
        _show(number, trial, game, is_right)

    typer.echo("\nThe pieces go back to where the board's file has them. Solving:")
    explored = agent.attempts
    lab.deal()
    solution = solve(game, agent)
    typer.echo("\n".join(f"{number:5}  {step}" for number, step in enumerate(solution.steps, 1)))

    status = lab.status()
    typer.echo(f"\nExplored: {explored} attempts, with the last surprise at {last_surprise}")
    typer.echo(f"Predicted: {predicted} of {fresh} fresh attempts")
    typer.echo(f"Board {solution}")
    typer.echo(f"Contacts with the board: {status['gripper contacts with the board']}")
    typer.echo(f"Pieces lost: {int(status['resets']) - 1}")  # one reset was the deal
    typer.echo(f"Simulated minutes: {float(status['simulated seconds']) / 60:.0f}")


def _show(number: int, trial: Trial, game: SorterGame, was_foreseen: bool) -> None:
    name, *args = trial.action
    piece = game.tried_on and game.piece(game.tried_on, trial.action)
    end = tuple(args[3:]) if name == "move" else f"orientation {args[3]}"
    verdict = f"{'legal' if trial.legal else 'illegal'}{'' if was_foreseen else ', a surprise'}"
    typer.echo(f"{number:5}  {name} {piece or 'nothing':12} {tuple(args[:3])} to {end}: {verdict}")


if __name__ == "__main__":
    typer.run(main)

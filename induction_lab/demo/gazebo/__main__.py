"""What `make gazebo` does: the agent learns the sorter's rules with the simulated arm, then solves it."""

import os
import signal
import tempfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Annotated

import typer
import yaml

from induction_lab.demo.node import Operator
from induction_lab.demo.processes import Processes
from lab_common.errors import InputError, describe
from lab_common.loopback import private_network


def main(
    config: Annotated[Path, typer.Argument(help="The parameters: config/gazebo.yaml.")],
    board: Annotated[Path, typer.Argument(help="A board, such as config/gazebo_board.yaml.")],
    attempts: Annotated[int, typer.Option(min=1, help="Explore for at most this many attempts.")] = 300,
    speed: Annotated[float, typer.Option(help="The real-time factor to aim for.")] = 8.0,
    window: Annotated[bool, typer.Option(help="Open Gazebo's window.")] = bool(os.environ.get("DISPLAY")),
) -> None:
    """Learn the sorter's rules with the arm in Gazebo, then solve the board."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt), ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="induction_lab_")))
            os.environ.update(private_network(), ROS_HOME=str(folder))
            processes = stack.enter_context(closing(Processes(folder)))
            agent = yaml.safe_load(config.read_text())["/**/cospal_agent"]["ros__parameters"]
            processes.start("cospal_agent.robot.gazebo", {"board": board, "speed": speed, "window": window})
            processes.start("cospal_agent", {**agent, "board": board, "log": "", "max_attempts": attempts})
            _tell(stack.enter_context(closing(Operator(processes.check))))
    except (InputError, OSError) as error:
        typer.echo(f"error: {describe(error)}", err=True)
        raise typer.Exit(2) from None


def _tell(operator: Operator) -> None:
    typer.echo("Starting Gazebo and cospal_agent.")
    operator.wait(lambda: operator.latest.get("cospal_agent/board", "null") != "null", "Gazebo's pieces")
    _watch(operator, "start", until=("learned", "stopped"))
    for rule in operator.agent["rules"]:
        typer.echo(f"  - {rule['english']}")
    _watch(operator, "solve", until=("solved", "stuck"))


def _watch(operator: Operator, service: str, until: tuple[str, ...]) -> None:
    """Call one of the agent's services, and print its attempts until it is in one of the states."""
    shown = operator.agent.get("attempts", 0)
    typer.echo(f"\ncospal_agent/{service}: {operator.call(f'cospal_agent/{service}')}")
    state = None
    while state not in until:
        operator.spin()
        progress = operator.agent
        for attempt in progress.get("recent", ()):
            if attempt["number"] > shown:
                shown, move = attempt["number"], attempt["move"]
                what = f"{attempt['piece'] or 'nothing':12} {tuple(move[:3])} to {tuple(move[3:])}"
                surprise = ", a surprise" if attempt["predicted"] == (not attempt["legal"]) else ""
                typer.echo(f"{shown:5}  {what}  {'legal' if attempt['legal'] else 'illegal'}{surprise}")
        if (state := progress.get("state")) in ("paused", "fault"):
            raise InputError(progress["message"])
    typer.echo(operator.agent["message"])


if __name__ == "__main__":
    typer.run(main)
